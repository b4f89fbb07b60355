package macros

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func objectDecls() []library.Decl {
	return []library.Decl{
		{
			Sig: "(syntax? v) -> boolean", Doc: "Whether v is a syntax object: code with its scopes and its position.",
			Example: "(syntax? #'(+ 1 2)) => #t", Fn: library.Predicate(value.Holds[*node]),
		},
		{
			Sig:     "(syntax-e stx:syntax) -> any",
			Doc:     "What is directly inside stx. The parts of a list stay syntax objects.",
			Example: "(map syntax-e (syntax-e #'(a 1))) => '(a 1)", Fn: unwrap,
		},
		{
			Sig: "(syntax->list stx:syntax) -> list or #f", Doc: "The parts of stx as syntax objects, if it is a list.",
			Example: "(length (syntax->list #'(a b c))) => 3",
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if !syntax.Object(args[0]).IsList() {
					return value.False, nil
				}
				return unwrap(m, args)
			},
		},
		{
			Sig: "(syntax->datum stx:syntax) -> any", Doc: "The data in stx, without scopes and positions.",
			Example: "(syntax->datum #'(a (b 1))) => '(a (b 1))", Fn: toDatum,
		},
		{
			Sig: "(datum->syntax context:syntax|false v [position:syntax|false] [properties:syntax|false]) -> syntax",
			Doc: "Makes syntax of v, as if it were written where context is. Syntax objects within v stay as they are.",
			Example: "(define-syntax (with-it stx) #`(let ([#,(datum->syntax stx 'it) 5]) #,(cadr (syntax-e stx)))) " +
				"(with-it it) => 5",
			Fn: fromDatum,
		},
		positionDecl("(syntax-source stx:syntax) -> string or #f", "The name of the file in which stx was written.",
			"(syntax-source (datum->syntax #f 1)) => #f",
			func(pos source.Pos) value.Value { return value.ImmutableString(pos.File.Name) }),
		positionDecl("(syntax-line stx:syntax) -> integer or #f", "The line on which stx starts, counted from 1.",
			"(syntax-line (datum->syntax #f 1)) => #f",
			func(pos source.Pos) value.Value {
				line, _ := pos.LineColumn()
				return value.Int(line)
			}),
		positionDecl("(syntax-column stx:syntax) -> integer or #f", "The column at which stx starts, counted from 0.",
			"(- (syntax-column #'a) (syntax-column #'b)) => -20",
			func(pos source.Pos) value.Value {
				_, column := pos.LineColumn()
				return value.Int(column - 1)
			}),
		{
			Sig: "(raise-syntax-error name:symbol|false message:string [form] [part] [others:list] [suffix:string])",
			Doc: "Raises an error that points at part, or else at form. With #f for a name it uses the form's.",
			Example: `(with-handlers ([exn:fail:syntax? exn-message]) (raise-syntax-error #f "too small" #'(tile 0) #'0))` +
				` => "tile: too small\n  at: 0\n  in: (tile 0)"`,
			Fn: raiseSyntaxError,
		},
	}
}

func sequenceDecls() []library.Decl {
	return []library.Decl{{
		Sig: "(in-syntax stx:syntax) -> sequence", Doc: "The parts of stx, which is a list.",
		Example: "(for/list ([part (in-syntax #'(1 2))]) (syntax-e part)) => '(1 2)",
		Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
			if !syntax.Object(args[0]).IsList() {
				return value.Void, vm.WrongType("stx-list?", args[0])
			}
			return unwrap(m, args)
		},
	}}
}

func positionDecl(sig, doc, example string, read func(source.Pos) value.Value) library.Decl {
	return library.Decl{Sig: sig, Doc: doc, Example: example, Fn: pure(func(args []value.Value) value.Value {
		if pos := syntax.Object(args[0]).Pos; pos.File != nil {
			return read(pos)
		}
		return value.False
	})}
}

func unwrap(m *vm.Machine, args []value.Value) (value.Value, error) {
	n := syntax.Object(args[0])
	return n.Unwrap(), m.Spend(len(n.Items))
}

func toDatum(m *vm.Machine, args []value.Value) (value.Value, error) {
	n := syntax.Object(args[0])
	if err := n.Measure(m.Spend); err != nil {
		return value.Void, err
	}
	return n.Value(), nil
}

// contextOf is the context of v if that is a syntax object, and otherwise empty.
func contextOf(v value.Value) *scope.Context {
	if n := syntax.Object(v); n != nil {
		return n.Lexical()
	}
	return scope.Empty
}

// positionOf is the position of v if that is a syntax object, and otherwise unknown.
func positionOf(v value.Value) source.Pos {
	if n := syntax.Object(v); n != nil {
		return n.Pos
	}
	return source.Pos{}
}

// toSyntax is datum->syntax.
func toSyntax(m *vm.Machine, context, v, position value.Value) (*node, error) {
	if n := syntax.Object(v); n != nil {
		return n, nil
	}
	return syntax.Conversion{Context: contextOf(context), Pos: positionOf(position), Spend: m.Spend}.Form(v)
}

func fromDatum(m *vm.Machine, args []value.Value) (value.Value, error) {
	n, err := toSyntax(m, args[0], args[1], args[2])
	return value.Object(n), err
}

func raiseSyntaxError(m *vm.Machine, args []value.Value) (_ value.Value, err error) {
	var shown [2]*node // the form and the part
	for i, v := range args[2:4] {
		if !v.IsSet() {
			continue
		}
		if shown[i], err = toSyntax(m, value.False, v, value.False); err != nil {
			return value.Void, err
		}
	}
	who := syntax.Object(args[2]).FormName()
	if args[0].Truthy() {
		who = args[0].Name()
	}
	e := syntaxError(who, args[1].Text(), shown[0], shown[1])
	if args[4].IsSet() {
		e.Exprs = slices.Concat(e.Exprs, args[4].Slice())
	}
	if args[5].IsSet() {
		e.Message += args[5].Text()
	}
	return value.Void, e
}

// syntaxError makes an error about a part of a form, in Racket's words. Either may be nil.
func syntaxError(who, message string, form, part *node) *exn.Error {
	e := exn.New(exn.Syntax, "%s", message)
	e.Who = who
	for _, shown := range []struct {
		label string
		node  *node
	}{{"at", part}, {"in", form}} {
		if shown.node == nil {
			continue
		}
		e.Message += fmt.Sprintf("\n  %s: %s", shown.label, shown.node.Text())
		e = e.At(shown.node.Pos)
		if e.Exprs == nil {
			e.Exprs = []value.Value{value.Object(shown.node)}
		}
	}
	return e.From(who)
}
