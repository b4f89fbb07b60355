package vm

import "testing"

// Hosts write signatures too. One that is accepted has a type for each argument that check will meet.
func FuzzParseSignature(f *testing.F) {
	f.Add("(name a b:string [c:index=0] #:key k:symbol [#:other o] rest:number|string ...) -> result")
	f.Add("(f [a] b)")
	f.Add("(f ... #:k)")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ParseSignature(text, nil)
		if err != nil {
			return
		}
		want := s.fixed()
		if s.Rest {
			want++
		}
		if s.Name == "" || s.types != nil && len(s.types) != want {
			t.Errorf("%q gave %+v", text, s)
		}
	})
}
