package kernelc

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/wording"
)

// gather makes a list or several values. They exist only while compiling.
func gather(k kind, items []val) val {
	return val{typ: typ{kind: k}, items: slices.Clone(items), volatile: slices.ContainsFunc(items, func(v val) bool { return v.volatile })}
}

func (u *unit) items(v val) []val {
	if v.kind != list {
		u.mismatch(v, "a list whose length is known beforehand")
	}
	return v.items
}

func (u *unit) item(v val, i int) val {
	if items := u.items(v); i < 0 || i >= len(items) {
		u.failIn("the list has %s", wording.Count(len(items), "element"))
	}
	return v.items[i]
}

func (t table) addLists() {
	t["void"] = impure(0, -1, func(*unit, []val) val { return void })
	t["identity"] = impure(1, 1, func(_ *unit, args []val) val { return args[0] })
	t["values"] = impure(0, -1, func(_ *unit, args []val) val {
		if len(args) == 1 {
			return args[0]
		}
		return gather(several, args)
	})
	t["list"] = impure(0, -1, func(_ *unit, args []val) val { return gather(list, args) })
	for i, names := range []string{"car first", "cadr second", "caddr third", "cadddr fourth"} {
		for name := range strings.FieldsSeq(names) {
			t[name] = impure(1, 1, func(u *unit, args []val) val { return u.item(args[0], i) })
		}
	}
	t["cdr"] = impure(1, 1, func(u *unit, args []val) val {
		u.item(args[0], 0)
		return gather(list, args[0].items[1:])
	})
	t["rest"] = t["cdr"]
	t["list-ref"] = impure(2, 2, func(u *unit, args []val) val {
		if i := u.exactInteger(args[1]); !i.known {
			elem, name := u.tabulate(u.items(args[0]))
			return val{typ: elem, expr: index(name, i.expr)}
		}
		return u.item(args[0], args[1].constant.Int())
	})
	t["length"] = impure(1, 1, func(u *unit, args []val) val { return u.integer(len(u.items(args[0]))) })
	t["list?"] = pure(1, 1, func(_ *unit, args []val) val { return knownTruth(args[0].kind == list) })
	t["pair?"] = pure(1, 1, func(_ *unit, args []val) val { return knownTruth(args[0].kind == list && len(args[0].items) > 0) })
	t["null?"] = pure(1, 1, func(_ *unit, args []val) val { return knownTruth(args[0].kind == list && len(args[0].items) == 0) })
	t["empty?"] = t["null?"]

	// What the for family expands to.
	t["%check-range"] = impure(3, 4, func(u *unit, args []val) val {
		u.who = "in-range"
		for _, limit := range args[:3] {
			u.number(limit)
		}
		return void
	})
	t["%check-natural"] = t["void"]
	t["%check-list"] = impure(1, 1, func(u *unit, args []val) val {
		u.who = "in-list"
		return gather(list, u.items(args[0]))
	})
	t["%iterate"] = builtin{}
	t["%done?"] = impure(1, 1, func(u *unit, _ []val) val {
		counters := u.frames[len(u.frames)-1].counters
		c := counters[len(counters)-1]
		return negation(u.compare(c.position, "<", c.end))
	})
}

// A counter is the state of a for clause over a number or a list.
type counter struct {
	position, end, element val
}

// iterate starts a clause whose sequence the macro could not tell from its form.
func (u *unit) iterate(args []val, f *fact) val {
	u.who = "for"
	sequence, c := args[0], &counter{}
	switch {
	case args[1].constant.Int() != 1 || sequence.kind != list && sequence.kind != number:
		u.mismatch(sequence, "a count, in-range, in-naturals or a list of numbers")
	case sequence.kind == list:
		c.end = u.integer(len(sequence.items))
	default:
		c.end = u.settle(u.exactInteger(sequence), "count")
	}
	start := integerOf(u.promoted(c.end.scalar), true, atom("0"))
	c.position = u.get(u.declare(f, "i", &start))
	if c.element = c.position; sequence.kind == list {
		elem, name := u.tabulate(sequence.items)
		c.element = val{typ: elem, expr: index(name, c.position.expr), unread: true}
	}
	return val{typ: typ{kind: iterator}, iter: c}
}

// tabulate puts numbers in a C array.
func (u *unit) tabulate(items []val) (elem typ, name string) {
	if len(items) == 0 {
		items = []val{u.integer(0)}
	}
	for _, item := range items {
		elem = u.join(elem, u.number(item).typ)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = u.convert(item, elem.scalar).c
	}
	name = u.localName("items")
	u.line("const %s %s[] = {%s};", elem.cName(), name, strings.Join(texts, ", "))
	return elem, name
}

// fetch is the present element of c, which the loop that asks for it will move on.
func (u *unit) fetch(c *counter) val {
	f := u.frames[len(u.frames)-1]
	f.counters = append(f.counters, c)
	return c.element
}

func (u *unit) advance(f *frame) {
	for _, c := range f.counters {
		u.line("%s++;", c.position.c)
	}
}
