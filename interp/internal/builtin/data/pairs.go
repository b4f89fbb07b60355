package data

import (
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func isNull(v value.Value) bool { return v == value.Null }

func isBox(v value.Value) bool { return v.Is(value.KindBox) }

func isMutableBox(v value.Value) bool { return isBox(v) && !v.Box().Immutable }

func isMutablePair(v value.Value) bool {
	_, ok := v.Object().(*value.MutablePair)
	return ok
}

func mutablePair(v value.Value) *value.MutablePair { return v.Object().(*value.MutablePair) }

func pairDecls() []library.Decl {
	decls := []library.Decl{
		predicate("pair?", "a pair", "'(1)", value.Value.IsPair),
		predicate("null?", "the empty list", "'()", isNull),
		constant("null", "The empty list.", "null => '()", value.Null),
		simple("(cons a d) -> pair", "Makes a pair. If d is a list, that is the list with a in front.", "(cons 1 '(2)) => '(1 2)",
			func(args []value.Value) value.Value { return value.Cons(args[0], args[1]) }),
		simple("(car p:pair)", "The first part of a pair.", "(car '(1 2)) => 1",
			func(args []value.Value) value.Value { return args[0].Pair().Car }),
		simple("(cdr p:pair)", "The second part of a pair: the rest of a list.", "(cdr '(1 2)) => '(2)",
			func(args []value.Value) value.Value { return args[0].Pair().Cdr }),

		predicate("mpair?", "a mutable pair", "(mcons 1 2)", isMutablePair),
		direct("(mcons a d) -> mpair", "Makes a mutable pair, which is no pair.", "(mcons 1 2) => (mcons 1 2)",
			func(args []value.Value) value.Value {
				return value.Object(&value.MutablePair{Car: args[0], Cdr: args[1]})
			}),
		directOn(isMutablePair, "(mcar p:mpair)", "The first part of a mutable pair.", "(mcar (mcons 1 2)) => 1",
			func(args []value.Value) value.Value { return mutablePair(args[0]).Car }),
		directOn(isMutablePair, "(mcdr p:mpair)", "The second part of a mutable pair.", "(mcdr (mcons 1 2)) => 2",
			func(args []value.Value) value.Value { return mutablePair(args[0]).Cdr }),
		directOn(isMutablePair, "(set-mcar! p:mpair v) -> void", "Replaces the first part of p.", "(let ([p (mcons 1 2)]) (set-mcar! p 3) p) => (mcons 3 2)",
			func(args []value.Value) value.Value { mutablePair(args[0]).Car = args[1]; return value.Void }),
		directOn(isMutablePair, "(set-mcdr! p:mpair v) -> void", "Replaces the second part of p.", "(let ([p (mcons 1 2)]) (set-mcdr! p 3) p) => (mcons 1 3)",
			func(args []value.Value) value.Value { mutablePair(args[0]).Cdr = args[1]; return value.Void }),
	}
	for paths := []string{"aa", "ad", "da", "dd"}; len(paths) > 0; paths = paths[1:] {
		decls = append(decls, pathAccessor(paths[0]))
		if len(paths[0]) < 4 {
			paths = append(paths, paths[0]+"a", paths[0]+"d")
		}
	}
	return decls
}

// pathAccessor declares one of cadr and its like.
func pathAccessor(path string) library.Decl {
	name, sample, meaning := "c"+path+"r", "1", ""
	for _, step := range path {
		if step == 'a' {
			sample, meaning = "("+sample+" . 0)", meaning+"(car "
		} else {
			sample, meaning = "(0 . "+sample+")", meaning+"(cdr "
		}
	}
	return checked("("+name+" p)", "Short for "+meaning+"p"+strings.Repeat(")", len(path))+".", "("+name+" '"+sample+") => 1",
		func(args []value.Value) (value.Value, bool) {
			v := args[0]
			for i := len(path) - 1; i >= 0; i-- {
				switch {
				case !v.IsPair():
					return value.Void, false
				case path[i] == 'a':
					v = v.Pair().Car
				default:
					v = v.Pair().Cdr
				}
			}
			return v, true
		},
		func(v value.Value) error { return vm.WrongType(pathContract(path), v) })
}

func pathContract(path string) string {
	contract := "pair?"
	for _, step := range path[1:] {
		if step == 'a' {
			contract = "(cons/c " + contract + " any/c)"
		} else {
			contract = "(cons/c any/c " + contract + ")"
		}
	}
	return contract
}

func boxDecls() []library.Decl {
	return []library.Decl{
		predicate("box?", "a box", "(box 1)", isBox),
		direct("(box v) -> box", "Makes a mutable box that holds v.", "(box 1) => '#&1",
			func(args []value.Value) value.Value { return value.NewBox(args[0]) }),
		simple("(box-immutable v) -> box", "Makes a box that holds v for good.", "(immutable? (box-immutable 1)) => #t",
			func(args []value.Value) value.Value { return (&value.Box{Content: args[0], Immutable: true}).Value() }),
		directOn(isBox, "(unbox b:box)", "What b holds.", "(unbox (box 1)) => 1",
			func(args []value.Value) value.Value { return args[0].Box().Content }),
		directOn(isMutableBox, "(set-box! b:mutable-box v) -> void", "Replaces what b holds.", "(let ([b (box 1)]) (set-box! b 2) b) => '#&2",
			func(args []value.Value) value.Value { args[0].Box().Content = args[1]; return value.Void }),
		simple("(box-cas! b:mutable-box old new) -> boolean", "Puts new in b if b holds old, and tells whether it did.", "(box-cas! (box 1) 1 2) => #t",
			func(args []value.Value) value.Value {
				if args[0].Box().Content != args[1] {
					return value.False
				}
				args[0].Box().Content = args[2]
				return value.True
			}),
	}
}
