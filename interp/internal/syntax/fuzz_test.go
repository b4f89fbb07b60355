package syntax_test

import (
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/table"
)

// What the reader accepts, the printer writes so that it reads back the same.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		`(a . b) (1 . < . 2) #(1 2.5 -inf.0 1/3 #xFF) #hash((a . 1)) #&x`, `"a\n\u03bb" #"\377" #\space #\λ |a b| #:key`,
		"#lang racket\n#<<E\nline\nE\n#;skip #| a #| b |# |# `(,x ,@y)", "\xFF\xFE(\x00)\x00", "\xEF\xBB\xBF'x\r\n",
		"#lang at-exp racket\n@f[1]{a {b}\n  @|x y|@\"}\" @;c\n @'g|<{ |<@h }>|}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := syntax.Decode("fuzz", data)
		if err != nil {
			return
		}
		r := syntax.NewReader(file)
		for form, err := r.Next(); err == nil; form, err = r.Next() {
			datum := form.Value()
			text, err := printer.String(datum, printer.Options{Mode: printer.Write})
			if err != nil {
				t.Fatal(err)
			}
			again, err := syntax.ReadDatum(strings.NewReader(text))
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			// A table that compares keys by identity equals no copy of itself.
			if same, _ := table.Equal(datum, again, nil); !same && !strings.Contains(text, "#hasheq") {
				t.Fatalf("%s reads back as something else", text)
			}
		}
	})
}
