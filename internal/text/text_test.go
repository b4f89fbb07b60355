package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzDecode(f *testing.F) {
	for file, want := range map[string]string{
		"é\n":                              "é\n",
		"\ufeff\ufeffé\r\n\x1a":            "é\n",
		"\xe9\r":                           "é\n",
		"é \xe9\r\r\n":                     "é é\n",
		"\xff\xfe\xe9\x00\n\x00":           "é\n",
		"\x00\xe9\x00\n":                   "é\n",
		"(\x00\xbb\x03":                    "(λ",
		"\xff\xfe\x00\x00\xe9\x00\x00\x00": "é",
		"\x00\x00\xfe\xff\x00\x00\x00\xe9": "é",
		"PK\x03\x04\x00":                   "PK\x03\x04\x00",
	} {
		if got := Decode([]byte(file)); got != want {
			f.Errorf("%q: got %q, want %q", file, got, want)
		}
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if got := Decode(file); !utf8.ValidString(got) || strings.Contains(got, "\r") {
			t.Errorf("got %q", got)
		}
	})
}
