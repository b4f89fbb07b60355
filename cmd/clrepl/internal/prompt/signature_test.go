package prompt

import (
	"fmt"
	"testing"
)

const sampleSignature = "(f:g a b:string|false [c:index=0] #:key k:symbol [#:other o='(1 2)] rest:number ...) -> (list x)"

func TestParseSignature(t *testing.T) {
	got := ""
	for _, p := range parseSignature(sampleSignature) {
		got += fmt.Sprintf("%s: %s %v %v\n", sampleSignature[p.start:p.end], p.keyword, p.types, p.repeats)
	}
	if want := `a:  [] false
b:string|false:  [string false] false
[c:index=0]:  [index] false
#:key k:symbol: #:key [symbol] false
[#:other o='(1 2)]: #:other [] false
rest:number:  [number] true
`; got != want {
		t.Errorf("got\n%s", got)
	}
}

func FuzzParseSignature(f *testing.F) {
	f.Add(sampleSignature)
	f.Fuzz(func(t *testing.T, sig string) {
		for _, p := range parseSignature(sig) {
			if p.start > p.end || p.end > len(sig) {
				t.Errorf("a parameter spans %d to %d", p.start, p.end)
			}
		}
	})
}
