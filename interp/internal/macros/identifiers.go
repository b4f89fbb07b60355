package macros

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/expand"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func identifierDecls() []library.Decl {
	return []library.Decl{
		{
			Sig: "(identifier? v) -> boolean", Doc: "Whether v is a syntax object that holds a symbol.",
			Example: "(identifier? #'x) => #t", Fn: library.Predicate(isIdentifier),
		},
		{
			Sig:     "(free-identifier=? a:identifier b:identifier) -> boolean",
			Doc:     "Whether a and b refer to one binding.",
			Example: "(free-identifier=? #'car #'car) => #t",
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				same := expand.SameBinding(syntax.Object(args[0]), syntax.Object(args[1]), expand.CurrentPhase(m))
				return value.Bool(same), nil
			},
		},
		{
			Sig:     "(bound-identifier=? a:identifier b:identifier) -> boolean",
			Doc:     "Whether binding a would bind b too.",
			Example: "(bound-identifier=? #'x ((make-syntax-introducer) #'x)) => #f",
			Fn: pure(func(args []value.Value) value.Value {
				return value.Bool(sameIdentifier(syntax.Object(args[0]), syntax.Object(args[1])))
			}),
		},
		{
			Sig:     "(check-duplicate-identifier ids:list) -> identifier or #f",
			Doc:     "The first of ids that repeats an earlier one.",
			Example: "(syntax-e (check-duplicate-identifier (list #'a #'b #'a))) => 'a", Fn: findDuplicate,
		},
		{
			Sig: "(generate-temporaries items:list|syntax) -> list", Doc: "A new identifier for each of items.",
			Example: "(map identifier? (generate-temporaries #'(a 1))) => '(#t #t)", Fn: generateTemporaries,
		},
		{
			Sig: "(make-syntax-introducer) -> procedure",
			Doc: "Makes a procedure that flips a new scope throughout syntax. A second argument can " +
				"be 'add or 'remove.",
			Example: "(let ([mark (make-syntax-introducer)]) (bound-identifier=? #'x (mark (mark #'x)))) => #t",
			Fn:      pure(func([]value.Value) value.Value { return newIntroducer() }),
		},
	}
}

func helperDecls() []library.Decl {
	return []library.Decl{
		{
			Sig: "(format-id context:syntax|false form:string v ... [#:source source:syntax|false]) -> identifier",
			Doc: "Makes an identifier as if it were written where context is. Each ~a in form stands " +
				"for the next v.",
			Example: `(syntax-e (format-id #'here "~a-~a" #'tile 4)) => 'tile-4`,
			Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				name, err := formatName(args[1].Text(), args[3:])
				return value.Object(&node{Datum: name, Context: contextOf(args[0]), Pos: positionOf(args[2])}), err
			},
		},
		{
			Sig: "(format-symbol form:string v ...) -> symbol", Doc: "Like format-id, but makes a symbol.",
			Example: `(format-symbol "make-~a" #'point) => 'make-point`,
			Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return formatName(args[0].Text(), args[1:])
			},
		},
		{
			Sig: "(generate-temporary [name]) -> identifier", Doc: "One new identifier.",
			Example: "(identifier? (generate-temporary 'i)) => #t",
			Fn: func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return temporary(m, args[0].Or(value.Symbol("g"))), nil
			},
		},
		macro("(with-syntax* ([pattern expr] ...) body ...+)", 2, many,
			"Like with-syntax, but each expr sees the pattern variables before it.",
			"(with-syntax* ([a 1] [b #'(a a)]) (syntax->datum #'b)) => '(1 1)", expandWithSyntaxInTurn),
		macro("(define/with-syntax pattern expr)", 2, 2,
			"Defines the variables of a pattern, as with-syntax binds them.",
			"(define/with-syntax (a ...) '(1 2)) (syntax->datum #'(a ... 3)) => '(1 2 3)", expandDefineWithSyntax),
	}
}

func sameIdentifier(a, b *node) bool {
	return a.Datum == b.Datum && a.Lexical().At(nil).Equal(b.Lexical().At(nil))
}

func findDuplicate(m *vm.Machine, args []value.Value) (value.Value, error) {
	seen := map[value.Value][]*node{}
	for v := range args[0].Elements {
		if !isIdentifier(v) {
			return value.Void, vm.WrongType("(listof identifier?)", args[0])
		}
		id := syntax.Object(v)
		for _, earlier := range seen[id.Datum] {
			if sameIdentifier(earlier, id) {
				return v, nil
			}
		}
		seen[id.Datum] = append(seen[id.Datum], id)
		if err := m.Spend(len(seen[id.Datum])); err != nil {
			return value.Void, err
		}
	}
	return value.False, nil
}

// A temporaryCount numbers an interpreter's temporaries, so that they can be told apart in expanded code.
type temporaryCount struct{ made int }

// temporary makes a new identifier, named after like if that is a symbol, an identifier or a string.
func temporary(m *vm.Machine, like value.Value) value.Value {
	name := "temp"
	if isIdentifier(like) {
		like = syntax.Object(like).Datum
	}
	if like.Is(value.KindSymbol) {
		name = like.Name()
	} else if like.Is(value.KindString) {
		name = like.Text()
	}
	count := vm.Local(m, func(*vm.Machine) *temporaryCount { return &temporaryCount{} })
	count.made++
	return value.Object(&node{Datum: value.Symbol(fmt.Sprint(name, count.made)), Context: scope.Closed(scope.New(nil))})
}

func generateTemporaries(m *vm.Machine, args []value.Value) (value.Value, error) {
	items := args[0]
	if n := syntax.Object(items); n != nil {
		if !n.IsList() {
			return value.Void, vm.WrongType("stx-list?", items)
		}
		items = n.Unwrap()
	}
	var ids value.ListBuilder
	for item := range items.Elements {
		ids.Add(temporary(m, item))
		if err := m.Spend(1); err != nil {
			return value.Void, err
		}
	}
	return ids.Finish(value.Null), nil
}

func newIntroducer() value.Value {
	mark := scope.New(nil)
	return vm.NewNative("syntax-introducer", 1, 2, func(m *vm.Machine, args []value.Value) (value.Value, error) {
		add, remove, flip := value.Symbol("add"), value.Symbol("remove"), value.Symbol("flip")
		n, mode := syntax.Object(args[0]), args[1].Or(flip)
		if n == nil {
			return value.Void, vm.WrongType("syntax?", args[0])
		} else if mode != add && mode != remove && mode != flip {
			return value.Void, vm.WrongType("(or/c 'add 'remove 'flip)", mode)
		}
		marked, err := n.MapContexts(m.Spend, func(c *scope.Context) *scope.Context {
			if mode == flip || c.Has(mark) == (mode == remove) {
				return c.Flip(mark)
			}
			return c
		})
		return value.Object(marked), err
	}).Value()
}

// formatName fills in the ~a directives of form.
func formatName(form string, args []value.Value) (value.Value, error) {
	var name strings.Builder
	used := 0
	for {
		before, after, found := strings.Cut(form, "~")
		name.WriteString(before)
		switch {
		case !found && used == len(args):
			return value.Symbol(name.String()), nil
		case strings.HasPrefix(after, "~"):
			name.WriteByte('~')
		case found && !strings.HasPrefix(after, "a") && !strings.HasPrefix(after, "A"):
			return value.Void, exn.New(exn.Contract, "the format string may have only ~a placeholders")
		case !found || used == len(args):
			return value.Void, exn.New(exn.Contract, "the format string does not have one ~a for each argument")
		default:
			text, err := namePart(args[used])
			if err != nil {
				return value.Void, err
			}
			name.WriteString(text)
			used++
		}
		form = after[1:]
	}
}

func namePart(v value.Value) (string, error) {
	if n := syntax.Object(v); n != nil && n.Shape == syntax.Atom {
		v = n.Datum
	}
	switch {
	case v.Is(value.KindSymbol) || v.Is(value.KindKeyword):
		return v.Name(), nil
	case v.Is(value.KindString):
		return v.Text(), nil
	case v.Is(value.KindChar):
		return string(v.Char()), nil
	case v.IsNumber():
		return number.Format(v, 10), nil
	}
	return "", vm.WrongType("(or/c identifier? symbol? string? keyword? char? number?)", v)
}
