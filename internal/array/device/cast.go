package device

import "github.com/clrepl/clrepl/internal/dtype"

// NeedsHostToCast reports whether a holds doubles on a device without double precision. A file can give it such an
// array, but no kernel there can read one.
func (a *Array) NeedsHostToCast() bool {
	return a.Type == dtype.Double.Type() && !a.Session().HasDouble
}

// CastOnHost makes an array of another type from one of doubles, a piece at a time.
func (a *Array) CastOnHost(to dtype.Scalar) (*Array, error) {
	const piece = 1 << 18 // elements
	return a.Session().Make(to.Type(), a.Shape, func(out *Array) error {
		room := make([]byte, min(piece, out.Len())*dtype.Double.Size())
		for start := 0; start < out.Len(); start += piece {
			count := min(piece, out.Len()-start)
			if err := a.Read(start, room[:count*dtype.Double.Size()]); err != nil {
				return err
			}
			for i := range count { // No type is larger than double, so each result can overwrite what has been read.
				x := dtype.Double.Float(room[i*dtype.Double.Size():])
				to.Cast(room[i*to.Size():], x)
			}
			if err := out.Write(start, room[:count*to.Size()]); err != nil {
				return err
			}
		}
		return nil
	})
}
