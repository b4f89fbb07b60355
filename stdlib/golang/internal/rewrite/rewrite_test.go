package rewrite

import (
	"errors"
	"go/parser"
	"reflect"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/stdlib/golang/internal/check"
	"github.com/clrepl/clrepl/stdlib/golang/internal/symbols"
)

// FuzzRewrite checks that whatever has no type error is rewritten, into source that parses. Nothing is run.
func FuzzRewrite(f *testing.F) {
	f.Add("func f(c chan int, x any) { defer print(min(1, <-c)); go func() { recover() }(); l: for { select { case <-c: goto l } } }")
	f.Add("type T[E any] struct{ next *T[E] }; func (t T[E]) M() { switch any(t).(type) { case error, nil: } }; var _ = T[int].M")
	f.Add("func f(s func(func(int, string) bool)) (n int) { for k := range s { n, _ = map[int]int{k: 1}[n]; return }; return 1 }")
	parsed := errors.New("parsed")
	f.Fuzz(func(t *testing.T, text string) {
		universe := check.New(symbols.Package)
		file, err := parser.ParseFile(universe.Files, "f.go", "package main; "+text, 0)
		if err != nil {
			return
		}
		unit, err := universe.Check(check.Text{File: file})
		if err != nil {
			return
		}
		_, err = NewProgram(universe, Host{
			Register: func(Function) int { return 0 },
			Epoch:    new(int),
			Compile: func(source string, _ map[string]reflect.Value) (map[string]reflect.Value, error) {
				if _, err := parser.ParseFile(universe.Files, "", source, parser.SkipObjectResolution); err != nil {
					t.Errorf("%v in\n%s", err, source)
				}
				return nil, parsed
			},
		}).Add(unit, false)
		if strings.Contains(err.Error(), "clrepl cannot interpret this") {
			t.Error(err)
		}
	})
}
