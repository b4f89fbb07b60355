package tests

import (
	"io"
	"strings"
	"testing"
)

// Each builtin must be documented, and its example must give what it says.
func TestBuiltinExamples(t *testing.T) {
	t.Chdir(t.TempDir())
	seen, ran := map[string]string{}, map[string]bool{}
	// A second declaration of a name must be one that a require brings in, as its example shows.
	for _, help := range newInterp(t, nil).Builtins() {
		if module, twice := seen[help.Name]; twice && !strings.HasPrefix(help.Example, "(require "+help.Module+")") {
			t.Errorf("%s is declared in both %s and %s", help.Name, module, help.Module)
		}
		seen[help.Name] = help.Module
		code, want := exampleOf(help)
		if help.Doc == "" || code == "" {
			t.Errorf("%s lacks a description, or an example with its result", help.Name)
			continue
		}
		if ran[code] {
			continue
		}
		ran[code] = true
		t.Run(help.Module+"/"+help.Name, func(t *testing.T) { runBuiltinExample(t, code, want) })
	}
}

func runBuiltinExample(t *testing.T, code, want string) {
	if got, err := evalPrinted(t.Context(), newInterp(t, io.Discard), code); err != nil {
		t.Errorf("%s\n%v", code, err)
	} else if got != want {
		t.Errorf("%s\n got %s\nwant %s", code, got, want)
	}
}
