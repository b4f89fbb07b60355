// Package stdlib is clrepl's libraries in pure Go: files, paths, programs, dates, JSON, unit tests
// and command lines. They reach only what the interpreter's Config allows.
package stdlib

import (
	"slices"

	"github.com/clrepl/clrepl/interp"
)

// Modules are the libraries, for interp.Config.
func Modules() []*interp.Module { return slices.Clone(modules) }

var modules = []*interp.Module{
	{Name: "racket/base", Types: pathTypes, Builtins: pathBuiltins},
	{Name: "racket/base", Builtins: fileBuiltins},
	{Name: "racket/base", Types: portTypes, Builtins: filePortBuiltins, Source: filePortSource},
	{Name: "racket/base", Builtins: environmentBuiltins},
	{Name: "racket/base", Builtins: digestBuiltins},
	{Name: "racket/base", Builtins: dateStructBuiltins, Source: dateStructSource},
	{Name: "racket/path", Doc: "The parts of paths, and paths between them.", Builtins: pathLibraryBuiltins},
	{Name: "racket/runtime-path", Doc: "Paths relative to the script.", Builtins: runtimePathBuiltins, Source: runtimePathSource},
	{Name: "racket/file", Doc: "Whole files and folders.", Types: portTypes, Builtins: fileLibraryBuiltins, Source: fileLibrarySource},
	{Name: "racket/system", Doc: "Running other programs.", Builtins: systemBuiltins, Source: systemSource},
	{Name: "racket/date", Doc: "Dates as text and as seconds.", Builtins: dateBuiltins, Source: dateSource},
	{Name: "racket/cmdline", Doc: "A script's flags and arguments.", Builtins: cmdlineBuiltins, Source: cmdlineSource},
	{Name: "racket/base", Builtins: baseExtraBuiltins, Source: baseExtraSource},
	{Name: "racket/contract", Builtins: contractBuiltins, Source: contractSource},
	{Name: "racket/dict", Builtins: dictBuiltins, Source: dictSource},
	{Name: "racket/struct", Doc: "Listing and printing the fields of structs.", Builtins: structBuiltins, Source: structSource},
	{Name: "racket/exn", Doc: "Exceptions as text.", Builtins: exnBuiltins, Source: exnSource},
	{Name: "racket/block", Doc: "Definitions among expressions.", Builtins: blockBuiltins, Source: blockSource},
	{Name: "racket/random", Doc: "Random elements of sequences.", Builtins: randomBuiltins, Source: randomSource},
	{Name: "data/queue", Doc: "Mutable queues.", Builtins: queueBuiltins, Source: queueSource},
	{Name: "data/heap", Doc: "Mutable priority queues.", Builtins: heapBuiltins, Source: heapSource},
	{Name: "file/sha1", Doc: "Digests and byte strings in hexadecimal.", Builtins: hexBuiltins, Source: hexSource},
	{Name: "json", Doc: "Reading and writing JSON.", Builtins: jsonBuiltins, Source: jsonSource},
	{Name: "rackunit", Doc: "Unit tests.", Builtins: rackunitBuiltins, Source: rackunitSource},
	{Name: "rackunit/text-ui", Doc: "Running test suites.", Builtins: textUIBuiltins, Source: textUISource},
	{Name: "data/gvector", Doc: "Vectors that grow.", Fallback: true, Builtins: gvectorBuiltins, Source: gvectorSource},
	{Name: "data/bit-vector", Doc: "Vectors of bits.", Fallback: true, Builtins: bitVectorBuiltins, Source: bitVectorSource},
	{Name: "file/glob", Doc: "Finding files by a pattern.", Fallback: true, Builtins: globBuiltins, Source: globSource},
	{Name: "math/base", Doc: "Constants, accurate sums and errors.", Includes: []string{"racket/math"},
		Fallback: true, Shadows: true, Builtins: mathBaseBuiltins, Source: mathBaseSource},
	{Name: "math/statistics", Doc: "Means, spreads, quantiles and bins of samples.",
		Fallback: true, Builtins: statisticsBuiltins, Source: statisticsSource},
	{Name: "math/number-theory", Doc: "Primes, factors, congruences and counting.",
		Fallback: true, Shadows: true, Builtins: numberTheoryBuiltins, Source: numberTheorySource},
	{Name: "srfi/1", Doc: "The list library of SRFI 1.", Includes: []string{"racket/list"},
		Fallback: true, Shadows: true, Builtins: srfi1Builtins, Source: srfi1Source()},
	{Name: "srfi/13", Doc: "The string library of SRFI 13.",
		Fallback: true, Shadows: true, Builtins: srfi13Builtins, Source: srfi13Source},
}

func fn(sig, doc, example string, f interp.Func) interp.Builtin {
	return interp.Builtin{Sig: sig, Doc: doc, Example: example, Fn: f}
}

// pure declares a procedure that needs no interpreter and cannot fail.
func pure(sig, doc, example string, f func(args []interp.Value) interp.Value) interp.Builtin {
	return fn(sig, doc, example, func(_ *interp.Interp, args []interp.Value) (interp.Value, error) { return f(args), nil })
}

// trusted declares a procedure that only works where the Config has System.
func trusted(sig, doc, example string, f interp.Func) interp.Builtin {
	return fn(sig, doc, example, func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		if err := in.RequireSystem(); err != nil {
			return interp.Void, err
		}
		return f(in, args)
	})
}

// lisp declares a name that the module's Source defines.
func lisp(sig, doc, example string) interp.Builtin { return fn(sig, doc, example, nil) }

func hasSystem(in *interp.Interp) bool { return in.RequireSystem() == nil }

// isSet reports whether an optional argument was given, and is true.
func isSet(v interp.Value) bool { return v.Or(interp.False).Truthy() }

// symbolType is the Type of an argument that is one of names.
func symbolType(name string, names ...string) interp.Type {
	contract := "(or/c"
	for _, symbol := range names {
		contract += " '" + symbol
	}
	return interp.Type{Name: name, Contract: contract + ")", Symbols: func() []string { return names }, Test: func(v interp.Value) bool {
		return v.Kind() == interp.KindSymbol && slices.Contains(names, v.Text())
	}}
}
