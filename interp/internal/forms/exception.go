package forms

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// An exception is a struct type of package exn, and what it stands for.
type exception struct {
	*value.StructType
	meaning string
}

var (
	baseExceptions = []exception{
		{exn.Base, "any exception"},
		{exn.Fail, "an error"},
		{exn.Contract, "a wrong use of a procedure"},
		{exn.Arity, "a wrong number of arguments or results"},
		{exn.DivideByZero, "a division by exact zero"},
		{exn.NonFixnum, "a fixnum operation that overflowed"},
		{exn.Continuation, "a jump to a continuation that has ended"},
		{exn.Variable, "a variable that was used before its definition"},
		{exn.Syntax, "a malformed form"},
		{exn.Read, "text that cannot be read"},
		{exn.ReadEOF, "text that ends inside a form"},
		{exn.Filesystem, "a failed file operation"},
		{exn.FileExists, "a file that exists already"},
		{exn.OutOfMemory, "a lack of memory"},
		{exn.Unsupported, "a feature that is not there"},
		{exn.User, "an error that is meant for the program's user"},
		{exn.Break, "an interruption"},
	}
	blameException = exception{exn.Blame, "a broken contract"}
)

// exceptionType is the struct type whose constructor is the builtin with this name, or nil.
func exceptionType(name string) *value.StructType {
	if name == blameException.Name {
		return blameException.StructType
	}
	for _, e := range baseExceptions {
		if e.Name == name {
			return e.StructType
		}
	}
	return nil
}

func exceptionDecls() []library.Decl {
	decls := []library.Decl{
		{
			Sig:     "(current-continuation-marks) -> continuation-mark-set",
			Doc:     "Gives the second argument for the constructor of an exception. The trace is recorded when it is raised.",
			Example: "(continuation-mark-set? (current-continuation-marks)) => #t",
			Fn:      pure(func([]value.Value) value.Value { return value.Object(&exn.Marks{}) }),
		},
		{
			Sig: "(continuation-mark-set? v) -> boolean", Doc: "Tells whether v is what current-continuation-marks and exn-continuation-marks give.",
			Example: "(continuation-mark-set? '()) => #f",
			Fn:      pure(func(args []value.Value) value.Value { return value.Bool(value.Holds[*exn.Marks](args[0])) }),
		},
	}
	for _, e := range baseExceptions {
		decls = append(decls, e.decls()...)
	}
	return decls
}

// decls are the names that struct would define for e.
func (e exception) decls() []library.Decl {
	t := e.StructType
	arguments := ` "oops" (current-continuation-marks)` + strings.Repeat(" '()", len(t.Fields)-len(exn.Base.Fields))
	sample := "(" + t.Name + arguments + ")"
	decls := []library.Decl{
		{
			Sig: "(" + t.Name + "? v) -> boolean", Doc: "Tells whether v is an exception that stands for " + e.meaning + ".",
			Example: "(" + t.Name + "? " + sample + ") => #t", Fn: predicate(t),
		},
		{
			Sig: "struct:" + t.Name, Doc: "The struct type of " + t.Name + ".",
			Example: fmt.Sprintf("struct:%s => #<struct-type:%[1]s>", t.Name), Make: library.Constant(describe(t)),
		},
	}
	for _, name := range []string{t.Name, "make-" + t.Name} {
		decls = append(decls, library.Decl{
			Sig: "(" + name + " " + strings.Join(t.Fields, " ") + ") -> " + t.Name, Doc: "Makes an exception that stands for " + e.meaning + ".",
			Example: "(exn-message (" + name + arguments + `)) => "oops"`, Fn: constructor(t),
		})
	}
	for i := inheritedFields(t); i < len(t.Fields); i++ {
		name := accessorName(t.Name, t.Fields[i])
		shown := []string{`"oops"`, "#<continuation-mark-set>", "'()"}[i]
		decls = append(decls, library.Decl{
			Sig: "(" + name + " e)", Doc: "Gives the " + t.Fields[i] + " field of an " + t.Name + ".",
			Example: "(" + name + " " + sample + ") => " + shown, Fn: orRefuse(t, accessor(t, i)),
		})
	}
	return decls
}

// guardException checks the fields that every exception has, on which handlers rely.
func guardException(fields []value.Value) error {
	if !fields[0].Is(value.KindString) {
		return vm.WrongType("string?", fields[0])
	}
	if !value.Holds[*exn.Marks](fields[1]) {
		return vm.WrongType("continuation-mark-set?", fields[1])
	}
	fields[0] = value.ImmutableString(fields[0].Text())
	return nil
}
