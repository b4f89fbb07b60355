package signature

import (
	"fmt"
	"strings"
	"testing"
)

var samples = map[string]string{
	"(f:g a b:string|false [c:index=0] #:key k:symbol [#:other o='(1 2)] rest:number ...) -> (list x)": `
a: a
b:string|false: b string false
[c:index=0]: c index optional
#:key k:symbol: #:key k symbol
[#:other o='(1 2)]: #:other o optional
rest:number: rest number repeats`,
	"(f [open=(] [a [b]])":           "\n[open=(]: open optional\n[a [b]]: a optional\n[b]: b optional",
	"(f [x (g 1)] #:scale [s 2])":    "\n[x (g 1)]: x optional\n#:scale [s 2]: #:scale s optional",
	"(let ([x v] ...) body ...)":     "\n([x v] ...): ([x v] ...)\nbody: body repeats",
	"(define x v) or (define (f) v)": "\nx: x\nv: v",
	"(f #:k)":                        "\n#:k: #:k",
}

func TestParse(t *testing.T) {
	for text, want := range samples {
		got := ""
		for _, p := range Parse(text).Params {
			words := append([]string{p.Keyword, p.Name}, p.Types...)
			if p.Optional {
				words = append(words, "optional")
			}
			if p.Repeats {
				words = append(words, "repeats")
			}
			got += fmt.Sprintf("\n%s: %s", text[p.Start:p.End], strings.TrimSpace(strings.Join(words, " ")))
		}
		if got != want {
			t.Errorf("%s gave%s", text, got)
		}
	}
}

func TestIncompletePatterns(t *testing.T) {
	for _, text := range []string{"", "f", "(", "()", "(f a", "(f a) result"} {
		if Parse(text).Complete {
			t.Errorf("%q counts as complete", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range Parse(text).Params {
			if p.Start > p.End || p.End > len(text) {
				t.Errorf("a parameter spans %d to %d", p.Start, p.End)
			}
		}
	})
}
