package lab

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/dtype"
)

// lispPhrases has Lisp's words for what the errors of internal/array advise.
var lispPhrases = map[advice.Phrase]string{
	advice.Copy:        "array-copy",
	advice.CopyTo:      "(array-copy a #:device spec)",
	advice.Convert:     "(array-map values a #:type '%v)",
	advice.MatMul:      "array-matmul",
	advice.FieldOrView: "array-field or array-view",
	advice.OwnContext:  "(current-context)",
	advice.Struct:      "define-device-struct",
	advice.Load:        "load-array",
	advice.LoadArchive: "load-arrays",
	advice.Global:      "#:global",
	advice.Offset:      "#:offset",
	advice.Over:        "#:over",
	advice.Sizes:       "'%v",

	advice.Type:      "#:type",
	advice.Columns:   "#:columns",
	advice.SkipRows:  "#:skip-rows %v",
	advice.LeaveOut:  "#:skip-rows '(%v)",
	advice.Header:    "#:header? %v",
	advice.Comments:  "#:comments? %v",
	advice.Delimiter: "#:delimiter %v",
	advice.Decimal:   "#:decimal %v",
}

// inLisp gives err with its advice in Lisp's words.
func inLisp(err error) error { return advice.Reword(err, sayInLisp) }

func sayInLisp(p advice.Phrase, value any) string {
	switch v := value.(type) {
	case nil:
		return lispPhrases[p]
	case bool:
		value = map[bool]string{true: "#t", false: "#f"}[v]
	case rune:
		value = `#\` + string(v)
		if v == ' ' {
			value = `#\space`
		}
	case []int:
		value = dtype.Shape(v)
	}
	return fmt.Sprintf(lispPhrases[p], value)
}
