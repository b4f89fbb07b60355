package kernelc

import (
	"slices"
	"strings"

	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/internal/wording"
)

// This file has the builtins that call procedures, and the helpers for vectors. All are written out item by item.

// calling makes a builtin whose first argument is a procedure, which it calls through f.
func calling(least, most int, write func(u *unit, f func(args ...value) value, rest []value) value) builtin {
	return builtin{least: least, most: most, write: func(u *unit, c invocation) value {
		calls, who := 0, u.who
		return write(u, func(args ...value) value {
			calls++
			result := u.apply(c.args[0], args, c.at.nth(calls), nil)
			u.who = who
			return result
		}, c.args[1:])
	}}
}

// rows gives the first items of all the lists, then the second ones, and so on.
func (u *unit) rows(lists []value) [][]value {
	rows := make([][]value, len(u.items(lists[0])))
	for _, list := range lists {
		items := u.items(list)
		if len(items) != len(rows) {
			u.failIn("the lists must have one length, and have %s and %d", wording.Count(len(rows), "element"),
				len(items))
		}
		for i, item := range items {
			rows[i] = append(rows[i], item)
		}
	}
	return rows
}

func (t builtins) addListLoops() {
	type procedure = func(args ...value) value
	t["apply"] = builtin{least: 2, most: variadic, write: func(u *unit, c invocation) value {
		last := len(c.args) - 1
		return u.apply(c.args[0], slices.Concat(c.args[1:last], u.items(c.args[last])), c.at, c.tail)
	}}
	t["call-with-values"] = builtin{least: 2, most: 2, write: func(u *unit, c invocation) value {
		results := []value{u.apply(c.args[0], nil, c.at.nth(0), nil)}
		if several, ok := results[0].(*tuple); ok && several.kind == severalKind {
			results = several.items
		}
		return u.apply(c.args[1], results, c.at, c.tail)
	}}
	mapRows := func(u *unit, f procedure, lists []value) value {
		var results []value
		for _, row := range u.rows(lists) {
			results = append(results, f(row...))
		}
		return listOf(results...)
	}
	t["map"] = calling(2, variadic, mapRows)
	t["for-each"] = calling(2, variadic, func(u *unit, f procedure, lists []value) value {
		mapRows(u, f, lists)
		return void
	})
	for name, isBackward := range map[string]bool{"foldl": false, "foldr": true} {
		t[name] = calling(3, variadic, func(u *unit, f procedure, rest []value) value {
			total, rows := rest[0], u.rows(rest[1:])
			if isBackward {
				slices.Reverse(rows)
			}
			for _, row := range rows {
				total = f(append(row, total)...)
			}
			return total
		})
	}
	t["andmap"] = calling(2, variadic, func(u *unit, f procedure, lists []value) value {
		var result value = knownTruth(true)
		for _, row := range u.rows(lists) {
			result = u.choose(u.truth(result), func() value { return f(row...) }, always(knownTruth(false)))
		}
		return result
	})
	t["ormap"] = calling(2, variadic, func(u *unit, f procedure, lists []value) value {
		var result value = knownTruth(false)
		for _, row := range u.rows(lists) {
			found := result
			if o, ok := result.(*optional); ok {
				found = o.content
			}
			result = u.choose(u.truth(result), always(found), func() value { return f(row...) })
		}
		return result
	})
	t["count"] = calling(2, variadic, func(u *unit, f procedure, lists []value) value {
		total := u.integer(0)
		for _, row := range u.rows(lists) {
			total = u.add(total, u.choose(u.truth(f(row...)), always(u.integer(1)), always(u.integer(0))).(*number))
		}
		return total
	})
	for name, order := range map[string]ir.Op{"argmin": ir.OpLess, "argmax": ir.OpGreater} {
		t[name] = calling(2, 2, func(u *unit, f procedure, rest []value) value {
			scored := func(item value) *tuple { return listOf(item, u.number(f(item))) }
			first, others := u.split(rest[0], 1, 1)
			best := scored(first[0])
			for _, item := range others {
				next := scored(item)
				isBetter := u.compare(order, next.items[1].(*number), best.items[1].(*number))
				best = u.choose(isBetter, always(next), always(best)).(*tuple)
			}
			return best.items[0]
		})
	}
	t["build-list"] = builtin{least: 2, most: 2, write: func(u *unit, c invocation) value {
		items := make([]value, u.listLength(c.args[0]))
		for i := range items {
			items[i] = u.apply(c.args[1], []value{u.integer(i)}, c.at.nth(i), nil)
		}
		return listOf(items...)
	}}
}

func (t builtins) addVectors() {
	for name := range strings.FieldsSeq("+ - * /") {
		t["vec"+name] = pure(1, variadic, func(u *unit, args []value) value { return u.laneByLane(name, args...) })
	}
	t["vec-dot"] = pure(2, 2, func(u *unit, args []value) value { return u.dot(args[0], args[1]) })
	t["vec-length"] = pure(1, 1, func(u *unit, args []value) value {
		return u.elementary("sqrt", u.dot(args[0], args[0]))
	})
	t["vec-normalize"] = pure(1, 1, func(u *unit, args []value) value {
		square := u.dot(args[0], args[0])
		if x, ok := square.(*number); ok { // one reciprocal is much cheaper than a division for each lane
			return u.laneByLane("*", args[0], u.call("rsqrt", x))
		}
		return u.laneByLane("/", args[0], u.elementary("sqrt", square))
	})
	t["vec-cross"] = pure(2, 2, func(u *unit, args []value) value {
		a, b := u.items(args[0]), u.items(args[1])
		if len(a) != 3 || len(b) != 3 {
			u.failIn("it takes two lists of three numbers, and they have %d and %d", len(a), len(b))
		}
		determinant := func(i, j int) value {
			return u.operate("-", u.operate("*", a[i], b[j]), u.operate("*", a[j], b[i]))
		}
		return listOf(determinant(1, 2), determinant(2, 0), determinant(0, 1))
	})
}

// laneByLane applies an operator to the first lanes of all operands, then to the second ones, and so on. A number
// stands for each lane.
func (u *unit) laneByLane(operator string, operands ...value) value {
	lists := make([]value, len(operands))
	for i, operand := range operands {
		lists[i] = u.content(operand)
	}
	first := slices.IndexFunc(lists, func(v value) bool { return !isNumeric(v) })
	if first < 0 {
		return u.operate(operator, lists...)
	}
	width := len(u.items(lists[first]))
	for i, v := range lists {
		if isNumeric(v) {
			lists[i] = listOf(slices.Repeat([]value{v}, width)...)
		}
	}
	var lanes []value
	for _, row := range u.rows(lists) {
		lanes = append(lanes, u.operate(operator, row...))
	}
	return listOf(lanes...)
}

func (u *unit) dot(a, b value) value {
	products := u.items(u.laneByLane("*", listOf(u.items(a)...), listOf(u.items(b)...)))
	if len(products) == 0 {
		return u.integer(0)
	}
	return u.operate("+", products...)
}
