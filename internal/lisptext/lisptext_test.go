package lisptext

import (
	"errors"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp"
)

var finished = map[string]bool{
	"":                              true,
	"(a (b)":                        false,
	"(a [b)":                        true, // more could not help
	`(a #\( #\; #\" #\|)`:           true,
	`(a ")\"" ; )` + "\n":           false,
	"(a |)| b\\) c":                 false,
	"(a #| ) #| ) |# ) |#\n)":       true,
	"#| open\n":                     false,
	"'":                             false,
	"#; ; then\n":                   false,
	"(f #<<END\n)\n END\nEND\n)":    true,
	"(f #<<END\r\n)\r\nEND\r\n)":    true,
	"#<<END\n(\"\nENDING\n":         false,
	"#<<\ntext\n\n":                 true,
	"#<<\ntext":                     false,
	`#rx"(" #hash((a . 1)) #(1 2)`:  true,
	"#;#;(1)\n":                     false,
	"'#;a\n":                        false,
	"#;'#;a\n\"b\nc\"\n":            true,
	"\"two\nlines\\\"\nof text\"\n": true,
}

func gather(text string) *Gatherer {
	var g Gatherer
	for line := range strings.Lines(text) {
		g.Add(line)
	}
	return &g
}

func TestFinishedAgreesWithTheReader(t *testing.T) {
	in, err := interp.New(interp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range finished {
		if got := gather(text).Finished(); got != want {
			t.Errorf("%q: finished is %v", text, got)
		}
		err := in.EvalEach(t.Context(), "test", 1, text, func(string, interp.Value) error { return nil })
		if errors.Is(err, interp.ErrIncomplete) == want {
			t.Errorf("%q: the reader says %v", text, err)
		}
	}
}

func TestIndent(t *testing.T) {
	const want = `(define (f x)
  (let loop ([a 1]
             [b 2])
    (cond [(< a b)
           '(a
             b)]
          [else (list a
                      b)])
    (vector
      a)
    (a-procedure-with-a-long-name a
      b)))
(g)`
	got := ""
	for line := range strings.Lines(want) {
		got += strings.Repeat(" ", Indent(got)) + strings.TrimLeft(line, " ")
	}
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestLayOut(t *testing.T) {
	const want = `(define x 1)
(string-append
  (number->string x #:base 2)
  "and some more text")`
	if got := LayOut(strings.Join(strings.Fields(want), " "), 30); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestPartner(t *testing.T) {
	tokens := Scan(`(a ")" [b]) )`)
	for offset, want := range map[int]int{0: 10, 10: 0, 7: 9, 1: -1, 12: -1} {
		if got := Partner(tokens, offset); got != want {
			t.Errorf("the partner of %d is %d, not %d", offset, want, got)
		}
	}
}

func FuzzScan(f *testing.F) {
	for text := range finished {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, token := range Scan(text) {
			if token.End <= token.Start || strings.TrimFunc(text[end:token.Start], isSpace) != "" {
				t.Fatalf("the token %v follows offset %d", token, end)
			}
			end = token.End
		}
		if strings.TrimFunc(text[end:], isSpace) != "" {
			t.Fatalf("%q is in no token", text[end:])
		}
		var whole Gatherer
		// A backslash can join a name to the next line, where the line-by-line count only errs toward asking the reader.
		if whole.Add(text); whole.Finished() != gather(text).Finished() && !strings.Contains(text, "\\\n") {
			t.Fatal("line by line gives another answer")
		}
		if len(text) < 200 && len(Scan(LayOut(text, 20))) == 0 && end > 0 {
			t.Fatal("laying out lost the text")
		}
	})
}
