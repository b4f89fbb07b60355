package rewrite

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string][]bool{
		"// nothing": nil,
		"for i := 0; i < 1; i++ { type T int }; var x int":           {true},
		"import \"a\"; const k = 1\nfunc f() {}\nf()\ntype T int":    {false, true, false},
		"func (t T) M() int { return 1 }":                            {false},
		"func(t T) int { return 1 }":                                 {true},
		"func(t T) (int, error) { return 1, nil }; func() func() {}": {true},
	} {
		var got []bool
		for _, piece := range Split(text) {
			got = append(got, piece.IsStatements)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the pieces are statements: %v, want %v", text, got, want)
		}
	}
}

func TestFinished(t *testing.T) {
	for text, want := range map[string]bool{"": true, "f(1)": true, "x++ // (": true, `"(`: true, ")(": true,
		"f(1,": false, "1 +": false, "func f() {\n": false, "`a\n": false, "/* a": false, "x.": false} {
		if Finished(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("func f() { l: for { select { case <-c: goto l } } }; f()")
	f.Add("type T int; func (T) M() {}; /* a")
	f.Fuzz(func(_ *testing.T, text string) {
		Finished(text)
		Split(text)
	})
}
