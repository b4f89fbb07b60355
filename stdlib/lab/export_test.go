package lab

import "github.com/clrepl/clrepl/interp"

// ForgetDoubles makes the current device count as one without double precision.
func ForgetDoubles(in *interp.Interp) error {
	s, err := labOf(in).session()
	if err == nil {
		s.HasDouble = false
	}
	return err
}
