package expand

import (
	"maps"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/regex"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// This file has the require specs of racket/require. Like only-in, they are known by their spelling.

func requireLibraryDecls() []library.Decl {
	decls := []library.Decl{
		{Sig: "(matching-identifiers-in regexp spec)", Doc: "In a require, imports the names of spec that match.",
			Example: `(require (prefix-in l: (matching-identifiers-in #rx"^s" racket/list))) (l:second '(1 2)) => 2`},
		{Sig: "(subtract-in spec excluded ...)", Doc: "In a require, imports the names of spec that no other spec has.",
			Example: "(require (prefix-in l: (subtract-in racket/list racket/base))) (l:second '(1 2)) => 2"},
		{Sig: "(filtered-in rename spec)",
			Doc: "In a require, imports each name of spec as the string that rename gives for it, " +
				"and not if that is #f.",
			Example: "(require (filtered-in string-upcase racket/list)) (SECOND '(1 2)) => 2"},
		{Sig: "(multi-in part ...)",
			Doc:     "In a require, imports each path that has one of each part, which is a name or a list of names.",
			Example: "(require (prefix-in r: (multi-in racket (list math)))) (r:sqr (r:first '(3))) => 9"},
		{Sig: "(path-up file ...)", Doc: "In a require, imports each file from this folder or the nearest above it.",
			Example: "(require (path-up)) => #<void>"},
	}
	for i := range decls {
		decls[i].Macro = func(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
			return nil, x.Errorf(form, "it works only within a require")
		}
	}
	return decls
}

// libraryImports gives the imports of spec, if it is one of racket/require's forms.
func (x *expander) libraryImports(form, spec *syntax.Node, phase int) (sets []importSet, ok bool) {
	switch kind, args := spec.Items[0].Datum.Name(), spec.Items[1:]; {
	case kind == "matching-identifiers-in" && len(args) == 2:
		return x.renameImports(x.importSets(form, args[1], phase), x.matching(spec, args[0])), true
	case kind == "filtered-in" && len(args) == 2:
		return x.renameImports(x.importSets(form, args[1], phase), x.filtering(spec, args[0])), true
	case kind == "subtract-in" && len(args) > 0:
		excluded := map[string]bool{}
		for _, set := range x.importSetsOfAll(form, args[1:], phase) {
			for name := range maps.Keys(x.list(set)) {
				excluded[name.text] = true
			}
		}
		keep := func(name string) (string, bool) { return name, !excluded[name] }
		return x.renameImports(x.importSets(form, args[0], phase), keep), true
	case kind == "multi-in" && len(args) > 0:
		return x.importSetsOfAll(form, x.combinedPaths(spec, args), phase), true
	case kind == "path-up":
		for _, file := range args {
			sets = append(sets, x.importSets(form, x.nearestFile(spec, file), phase)...)
		}
		return sets, true
	}
	return nil, false
}

// A renamer gives the new name of an import, and whether to keep it.
type renamer func(name string) (string, bool)

func (x *expander) renameImports(sets []importSet, rename renamer) []importSet {
	for i, set := range sets {
		all, kept := x.list(set), nameTable{}
		for _, name := range sortedNames(all) {
			if text, keep := rename(name.text); keep {
				kept[phasedName{text, name.phase}] = all[name]
			}
		}
		sets[i].libraries, sets[i].names = nil, kept
	}
	return sets
}

func (x *expander) matching(spec, pattern *syntax.Node) renamer {
	re, ok := value.As[*regex.Regexp](pattern.Datum)
	if !ok {
		fail(spec, pattern, "expected a regular expression")
	}
	return func(name string) (string, bool) {
		found, err := re.Matcher(name, x.machine).Find(0)
		check(err, spec)
		return name, found != nil
	}
}

func (x *expander) filtering(spec, expr *syntax.Node) renamer {
	procedure := x.compileTimeValues(spec, expr, spec.Items[:1], x.module.scope)[0]
	return func(name string) (string, bool) {
		result, err := x.machine.Apply(procedure, value.NewString(name))
		check(err, spec)
		if result.Is(value.KindString) {
			return result.Text(), true
		}
		if !result.Is(value.KindBool) {
			fail(spec, expr, "the procedure must give a string or a boolean")
		}
		return name, result.Truthy()
	}
}

// combinedPaths joins one name of each part with slashes, in every way.
func (x *expander) combinedPaths(spec *syntax.Node, parts []*syntax.Node) []*syntax.Node {
	paths := []*syntax.Node{nil}
	for _, part := range parts {
		choices := []*syntax.Node{part}
		if part.IsList() {
			choices = part.Items
		}
		x.spend(len(paths)*len(choices), spec)
		var longer []*syntax.Node
		for _, path := range paths {
			for _, choice := range choices {
				longer = append(longer, joinPath(spec, path, choice))
			}
		}
		paths = longer
	}
	return paths
}

// joinPath puts next after path, which may be nil.
func joinPath(spec, path, next *syntax.Node) *syntax.Node {
	switch {
	case path == nil && (next.IsString() || next.IsIdentifier()):
		return next
	case path != nil && path.IsString() && next.IsString():
		return withText(path, path.Datum.Text()+"/"+next.Datum.Text())
	case path != nil && path.IsIdentifier() && next.IsIdentifier():
		return path.Derive(path.Datum.Name() + "/" + next.Datum.Name())
	}
	fail(spec, next, "expected only identifiers or only strings")
	return nil
}

func withText(n *syntax.Node, text string) *syntax.Node {
	changed := *n
	changed.Datum = value.ImmutableString(text)
	return &changed
}

// nearestFile gives the path to file from the module's folder, or from the nearest one above that has it.
func (x *expander) nearestFile(spec, file *syntax.Node) *syntax.Node {
	const mostLevels = 64 // No real folder lies deeper.
	if !file.IsString() {
		fail(spec, file, "expected a file's name as a string")
	}
	for level := range mostLevels {
		if path := strings.Repeat("../", level) + file.Datum.Text(); !x.loader.IsMissing(path, x.module.Name) {
			return withText(file, path)
		}
	}
	fail(spec, file, "there is no %q in this folder or one above it", file.Datum.Text())
	return nil
}
