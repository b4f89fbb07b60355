package userdir

import "testing"

func TestState(t *testing.T) {
	for _, c := range []struct{ home, variable, want string }{
		{"/home/a", "/state", "/state/clrepl/history"},
		{"/home/a", "", "/home/a/.local/state/clrepl/history"},
		{"/home/a", "relative", "/home/a/.local/state/clrepl/history"},
		{"", "", ""},
	} {
		t.Setenv("HOME", c.home)
		t.Setenv("XDG_STATE_HOME", c.variable)
		if got, err := State("history"); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
