package data

import (
	"strconv"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A cut finds where to split args[0]: after how many elements.
type cut func(m *vm.Machine, args []value.Value) (int, error)

// A splitter is a way to cut lists or vectors, with the names that give the front, the back and both.
type splitter struct {
	front, back, both string
	params, where     string
	// The example cuts 1 2 3 after the 1.
	operand string
	cut     cut
}

// declare takes the procedures that give the elements before and after a cut. quote starts a literal.
func (s splitter) declare(quote string, before, after func(m *vm.Machine, v value.Value, at int) (value.Value, error)) []library.Decl {
	one := func(name, doc, example string, part func(*vm.Machine, value.Value, int) (value.Value, error)) library.Decl {
		return fn("("+name+" "+s.params+")", doc, example, func(m *vm.Machine, args []value.Value) (value.Value, error) {
			at, err := s.cut(m, args)
			if err != nil {
				return value.Void, err
			}
			return part(m, args[0], at)
		})
	}
	operands := " " + quote + "(1 2 3) " + s.operand + ")"
	return []library.Decl{
		one(s.front, "What comes before a cut "+s.where+".", "("+s.front+operands+" => "+quote+"(1)", before),
		one(s.back, "What comes after a cut "+s.where+".", "("+s.back+operands+" => "+quote+"(2 3)", after),
		one(s.both, "What "+s.front+" and "+s.back+" give, as two values.",
			"(let-values ([(front back) ("+s.both+operands+"]) back) => "+quote+"(2 3)",
			func(m *vm.Machine, v value.Value, at int) (value.Value, error) {
				front, err := before(m, v, at)
				if err != nil {
					return value.Void, err
				}
				back, err := after(m, v, at)
				return value.Values(front, back), err
			}),
	}
}

func splitDecls() []library.Decl {
	decls := []library.Decl{
		fn("(list-prefix? front:list lst:list [same?:binary=equal?]) -> boolean", "Tells whether lst starts with the elements of front.", "(list-prefix? '(1) '(1 2)) => #t",
			commonPrefix(func(_, restA, _ value.Value) value.Value { return value.Bool(restA == value.Null) })),
		fn("(take-common-prefix a:list b:list [same?:binary=equal?]) -> list", "The elements that both lists start with.", "(take-common-prefix '(1 2) '(1 3)) => '(1)",
			commonPrefix(func(common, _, _ value.Value) value.Value { return common })),
		fn("(drop-common-prefix a:list b:list [same?:binary=equal?]) -> list list", "Both lists without the elements that both start with.",
			"(call-with-values (λ () (drop-common-prefix '(1 2) '(1 3))) list) => '((2) (3))",
			commonPrefix(func(_, restA, restB value.Value) value.Value { return value.Values(restA, restB) })),
		fn("(split-common-prefix a:list b:list [same?:binary=equal?]) -> list list list", "What take-common-prefix and drop-common-prefix give, as three values.",
			"(call-with-values (λ () (split-common-prefix '(1 2) '(1 3))) list) => '((1) (2) (3))",
			commonPrefix(func(common, restA, restB value.Value) value.Value { return value.Values(common, restA, restB) })),
	}
	for _, s := range []splitter{
		{"take", "drop", "split-at", "lst n:index", "n elements from the start of a list", "1", cutFromStart},
		{"drop-right", "take-right", "split-at-right", "lst n:index", "n elements from the end of a list", "2", cutFromEnd},
		{"takef", "dropf", "splitf-at", "lst pred:unary", "behind the leading elements that pred holds of", "odd?", cutWhile},
		{"dropf-right", "takef-right", "splitf-at-right", "lst pred:unary", "in front of the trailing elements that pred holds of", "(λ (x) (> x 1))", cutWhileFromEnd},
	} {
		decls = append(decls, s.declare("'", func(m *vm.Machine, list value.Value, at int) (value.Value, error) {
			return prefix(m, list, at, value.Null)
		}, listTail)...)
	}
	return decls
}

func tooShort(args []value.Value) error {
	return vm.WrongType("a list with at least "+strconv.Itoa(args[1].Int())+" elements", args[0])
}

func cutFromStart(_ *vm.Machine, args []value.Value) (int, error) {
	if _, missing := skip(args[0], args[1].Int()); missing > 0 {
		return 0, tooShort(args)
	}
	return args[1].Int(), nil
}

func cutFromEnd(_ *vm.Machine, args []value.Value) (int, error) {
	length, _ := value.ListLength(args[0])
	if args[1].Int() > length {
		return 0, tooShort(args)
	}
	return length - args[1].Int(), nil
}

func cutWhile(m *vm.Machine, args []value.Value) (n int, err error) {
	for item := range args[0].Elements {
		if more, err := holds(m, args[1], item); !more {
			return n, err
		}
		n++
	}
	return n, nil
}

func cutWhileFromEnd(m *vm.Machine, args []value.Value) (int, error) {
	length, _ := value.ListLength(args[0])
	n, err := cutWhile(m, []value.Value{value.Reverse(args[0], length, value.Null), args[1]})
	return length - n, err
}

func commonPrefix(result func(common, restA, restB value.Value) value.Value) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		a, b, n := args[0], args[1], 0
		for t := matcherOf(value.Void, args[2]); a.IsPair() && b.IsPair(); a, b, n = a.Pair().Cdr, b.Pair().Cdr, n+1 {
			t.wanted = a.Pair().Car
			if same, err := t.matches(m, b.Pair().Car); err != nil {
				return value.Void, err
			} else if !same {
				break
			}
		}
		common, err := prefix(m, args[0], n, value.Null)
		return result(common, a, b), err
	}
}
