package lisptext

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// SplitCommand takes apart text that starts with a comma, and so is a command of the prompt and no form.
func SplitCommand(text string) (name, rest string, ok bool) {
	text, ok = strings.CutPrefix(strings.TrimLeft(text, " \t\uFEFF"), ",")
	end := strings.IndexFunc(text, func(c rune) bool { return unicode.IsSpace(c) || c == '(' })
	if end < 0 {
		end = len(text)
	}
	return text[:end], text[end:], ok
}

// IsCommand reports whether text starts with a command of the prompt.
func IsCommand(text string) bool {
	_, _, ok := SplitCommand(text)
	return ok
}

// IsScript reports whether path is named as a file of Lisp is.
func IsScript(path string) bool {
	return slices.Contains([]string{".clscript", ".rkt", ".scm", ".ss"}, strings.ToLower(filepath.Ext(path)))
}
