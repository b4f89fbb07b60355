package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzDecode(f *testing.F) {
	for _, file := range []string{"é\n", "\ufeffé\r\n", "\xe9\r", "\xff\xfe\xe9\x00\n\x00", "\x00\xe9\x00\n", "\xff\xfe\x00\x00\xe9\x00\x00\x00\n\x00\x00\x00"} {
		if got, err := Decode([]byte(file)); got != "é\n" {
			f.Errorf("%q: got %q, %v", file, got, err)
		}
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if got, _ := Decode(file); !utf8.ValidString(got) || strings.ContainsAny(got, "\r\x00") {
			t.Errorf("got %q", got)
		}
	})
}
