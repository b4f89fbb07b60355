package kernelc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/internal/lispstruct"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

// items are those of the list v.
func (u *unit) items(v value) []value {
	t, ok := u.content(v).(*tuple)
	if !ok || t.kind != listKind {
		u.mismatch(v, "a list whose length is known beforehand")
	}
	return slices.Clip(t.items)
}

// newList is a list that may have grown.
func (u *unit) newList(items []value) *tuple {
	if len(items) > maxListLength {
		u.abort(u.errorf("a list on a device has at most %d elements; use an array", maxListLength))
	}
	return listOf(items...)
}

// split gives the first n items of the list v and the others. There must be at least atLeast.
func (u *unit) split(v value, n, atLeast int) (before, after []value) {
	items := u.items(v)
	if n < 0 || len(items) < atLeast {
		u.failIn("the list has %s", wording.Count(len(items), "element"))
	}
	return items[:n:n], items[n:]
}

func (u *unit) item(v value, i int) value {
	_, rest := u.split(v, i, i+1)
	return rest[0]
}

func (u *unit) cons(first, rest value) value {
	if t, ok := rest.(*tuple); ok && t.kind == listKind {
		return u.newList(append([]value{first}, t.items...))
	}
	return &tuple{kind: pairKind, items: []value{first, rest}}
}

func (u *unit) uncons(v value) (first, rest value) {
	v = u.content(v)
	if t, ok := v.(*tuple); ok && t.kind == pairKind {
		return t.items[0], t.items[1]
	}
	head, others := u.split(v, 1, 1)
	return head[0], listOf(others...)
}

func (t builtins) addLists() {
	t["void"] = impure(0, variadic, func(*unit, []value) value { return void })
	t["identity"] = impure(1, 1, func(_ *unit, args []value) value { return args[0] })
	t["values"] = impure(0, variadic, func(_ *unit, args []value) value {
		if len(args) == 1 {
			return args[0]
		}
		return &tuple{kind: severalKind, items: args}
	})
	t["list"] = impure(0, variadic, func(u *unit, args []value) value { return u.newList(args) })
	t.add("cons", impure(2, 2, func(u *unit, args []value) value { return u.cons(args[0], args[1]) }))
	t["list*"] = impure(1, variadic, func(u *unit, args []value) value {
		result := args[len(args)-1]
		for _, item := range slices.Backward(args[:len(args)-1]) {
			result = u.cons(item, result)
		}
		return result
	})
	t["append"] = impure(0, variadic, func(u *unit, args []value) value {
		var all []value
		for _, arg := range args {
			all = append(all, u.items(arg)...)
		}
		return u.newList(all)
	})
	t.add("reverse %reverse!", impure(1, 1, func(u *unit, args []value) value {
		items := slices.Clone(u.items(args[0]))
		slices.Reverse(items)
		return listOf(items...)
	}))
	t["length"] = impure(1, 1, func(u *unit, args []value) value { return u.integer(len(u.items(args[0]))) })
	t["make-list"] = impure(2, 2, func(u *unit, args []value) value {
		return listOf(slices.Repeat(args[1:], u.listLength(args[0]))...)
	})
	t["range"] = pure(1, 3, func(u *unit, args []value) value {
		u.needInline()
		u.specialise(sourcesOf(listOf(args...)), byValue)
		u.failIn("the length of a list must be known before the kernel runs; " +
			"write in-range directly in a clause of for")
		return nil
	})
	t.addSelectors()
	t.addMacroSupport()
}

// listLength is v as the length of a new list.
func (u *unit) listLength(v value) int {
	n := u.knownInt(v, "the length of a list")
	if n < 0 || n > maxListLength {
		u.mismatch(v, fmt.Sprintf("a length from 0 to %d", maxListLength))
	}
	return n
}

func (t builtins) addSelectors() {
	for i, name := range strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth") {
		t[name] = impure(1, 1, func(u *unit, args []value) value { return u.item(args[0], i) })
	}
	for path := range strings.FieldsSeq("a d aa ad da dd add ddd addd") {
		t["c"+path+"r"] = impure(1, 1, func(u *unit, args []value) value {
			v := args[0]
			for _, step := range slices.Backward([]byte(path)) {
				first, rest := u.uncons(v)
				v = rest
				if step == 'a' {
					v = first
				}
			}
			return v
		})
	}
	t["rest"] = t["cdr"]
	t["last"] = impure(1, 1, func(u *unit, args []value) value { return u.item(args[0], len(u.items(args[0]))-1) })
	t["take"] = impure(2, 2, func(u *unit, args []value) value {
		n := u.knownInt(args[1], "the count")
		before, _ := u.split(args[0], n, n)
		return listOf(before...)
	})
	t.add("drop list-tail", impure(2, 2, func(u *unit, args []value) value {
		n := u.knownInt(args[1], "the count")
		_, after := u.split(args[0], n, n)
		return listOf(after...)
	}))
	t["list-ref"] = impure(2, 2, (*unit).listRef)
	t["list-set"] = impure(3, 3, (*unit).listSet)
}

func (u *unit) listRef(args []value) value {
	items, i := u.items(args[0]), u.exactInteger(args[1])
	if i.fits(dtype.Int) {
		return u.item(listOf(items...), i.constant.Int())
	}
	u.item(listOf(items...), 0) // It fails for an empty list.
	i = u.listIndex(i, len(items))
	if t := u.tabulate(items); t != nil {
		return u.lookUpIn(t, i.expr)
	}
	// The items are in registers, which have no index. Halving keeps the branches shallow.
	var pick func(start, end int) value
	pick = func(start, end int) value {
		middle := (start + end) / 2
		if middle == start {
			return items[start]
		}
		isBefore := u.compare(ir.OpLess, i, u.integer(middle))
		isBefore.sources = i.sources
		return u.choose(isBefore,
			func() value { return pick(start, middle) },
			func() value { return pick(middle, end) })
	}
	return pick(0, len(items))
}

func (u *unit) listSet(args []value) value {
	items, i := slices.Clone(u.items(args[0])), u.exactInteger(args[1])
	if i.fits(dtype.Int) {
		u.item(listOf(items...), i.constant.Int()) // It fails for an index out of range.
		items[i.constant.Int()] = args[2]
		return listOf(items...)
	}
	i = u.listIndex(i, len(items))
	for k, item := range items {
		items[k] = u.choose(u.compare(ir.OpEqual, i, u.integer(k)), always(args[2]), always(item))
	}
	return listOf(items...)
}

// listIndex is i. In checked code, one that is out of range is a fault, and becomes 0.
func (u *unit) listIndex(i *number, length int) *number {
	if !u.checksIndices() {
		return i
	}
	who := u.who
	inRange := u.checkIndex(i, u.integer(length), func(index, length int) string {
		return fmt.Sprintf("%s at index %d of a list that has %s", who, index, wording.Count(length, "element"))
	})
	checked := u.newNumber(i.numberType, ir.Select(inRange.expr, i.expr, ir.Int(i.held(), 0)))
	checked.sources = i.sources
	return checked
}

// addMacroSupport adds what the for and match forms expand to.
func (t builtins) addMacroSupport() {
	t["%check-range"] = impure(3, 4, func(u *unit, args []value) value {
		u.who = "in-range"
		for _, limit := range args[:3] {
			u.number(limit)
		}
		if step := u.number(args[2]); step.isInteger() && step.expr.Op == ir.OpRef {
			u.specialise(step.sources, asStep)
		}
		return void
	})
	t["%check-natural"] = t["void"]
	t["%check-list"] = impure(1, 1, func(u *unit, args []value) value {
		u.who = "in-list"
		return listOf(u.items(args[0])...)
	})
	t["%iterate"] = impure(2, 2, (*unit).iterate)
	t["%instance?"] = impure(2, 2, func(u *unit, args []value) value {
		descriptor, _ := constantOf(args[0])
		_, record, _ := lispStructs.RoleOf(descriptor)
		return u.isInstance(args[1], record)
	})
	t["%field"] = impure(2, 2, func(u *unit, args []value) value {
		instance, ok := u.content(args[0]).(*tuple)
		i := u.knownInt(args[1], "the field")
		if !ok || i >= len(instance.items) {
			u.mismatch(args[0], "a struct with this field")
		}
		return instance.items[i]
	})
}

func (u *unit) isInstance(v value, record lispstruct.Type) value {
	return u.testKind(v, func(_ *unit, v value) *boolean {
		t, ok := v.(*tuple)
		return knownTruth(ok && t.kind == recordKind && t.record.Is(record))
	})
}

// structProcedure is builtinFor a procedure that struct defined.
func (u *unit) structProcedure(f interp.Value) (b builtin, ok bool) {
	role, record, field := lispStructs.RoleOf(f)
	if role == lispstruct.NoRole {
		return b, false
	}
	u.who = record.Name()
	switch role {
	case lispstruct.Constructor:
		if record.HasGuard() {
			u.failIn("a struct with a guard cannot be made on a device")
		}
		n := len(record.Fields())
		return impure(n, n, func(_ *unit, args []value) value {
			return &tuple{kind: recordKind, record: record, items: args}
		}), true
	case lispstruct.Predicate:
		return impure(1, 1, func(u *unit, args []value) value { return u.isInstance(args[0], record) }), true
	case lispstruct.Mutator:
		u.failIn("a struct cannot be changed on a device; make another with struct-copy")
	}
	u.who += "-" + record.Fields()[field]
	return impure(1, 1, func(u *unit, args []value) value {
		t, ok := u.content(args[0]).(*tuple)
		if !ok || t.kind != recordKind || !t.record.Is(record) {
			u.mismatch(args[0], "a struct "+record.Name())
		}
		return t.items[field]
	}), true
}
