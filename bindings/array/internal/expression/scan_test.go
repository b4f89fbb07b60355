package expression

import (
	"strings"
	"testing"
)

func TestTheLastExpressionIsFound(t *testing.T) {
	for text, want := range map[string]string{
		"x // ; y":                           "x",
		"float t = x; /* ; */ t":             "t",
		"for (;;) { break; } x":              "x",
		"if (x) { x = 1; } else { x = 2; }x": "x",
		"x ? (pair){1, 2} : (pair){3, 4}":    "x ? (pair){1, 2} : (pair){3, 4}",
		`printf("; // #)\""); ';' + x`:       "';' + x",
	} {
		s, err := scan(text)
		if err != nil || strings.TrimSpace(s.code[s.last:]) != want {
			t.Errorf("%q gave %+v, %v", text, s, err)
		}
	}
}

func TestTextThatCouldLeakIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"x /* y":                 "comment is not closed\n  x /* y\n    ^",
		"x + \"y\n\"":            "string is not closed",
		"(x":                     "( is not closed",
		"(x]":                    "] closes nothing",
		"1\n#define LANES 3\n+x": "directives",
		"1\r%:undef x":           "directives",
		`_Pragma("once") x`:      "directives",
		"x \\":                   "backslash",
		"x ??/":                  "trigraphs",
		`"??/" x`:                "trigraphs",
		"x %> float f() <% 1":    "digraphs",
		"return x":               "leave out return",
		"x + get_global_id(0)":   "pass an Index",
		"x;":                     "must end with an expression",
		" // nothing":            "must end with an expression",
	} {
		if _, err := scan(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

// What scan accepts keeps its places, and can be followed by more code.
func FuzzScan(f *testing.F) {
	f.Add("float t = x; /* ) */ if (t) { t = '('; } t // \\")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := scan(text)
		if err != nil {
			return
		}
		const next = "\n;next"
		followed, err := scan(s.code + next)
		if len(s.code) != len(text) || err != nil || followed.code != s.code+next || followed.code[followed.last:] != "next" {
			t.Errorf("%q became %q, and then %+v, %v", text, s.code, followed, err)
		}
	})
}
