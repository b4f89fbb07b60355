package lab

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

// This file has the host's versions of clamp and of the helpers for vectors, which are lists. They are builtins, so
// that the kernel compiler knows them by name. They compute with the language's own procedures, so that exact numbers
// stay exact. A script may redefine + and its kin, so the module's source hands over the originals when it is loaded.

const vectorSource = `
(%use-arithmetic + - * / sqrt min max)
(define-values (vec+ vec- vec* vec/ vec-dot vec-cross vec-length vec-normalize clamp)
  (values %vec+ %vec- %vec* %vec/ %vec-dot %vec-cross %vec-length %vec-normalize %clamp))
`

// An operator is one of the procedures that vectorSource hands over, in that order.
type operator int

const (
	plus operator = iota
	minus
	times
	over
	squareRoot
	least
	greatest
	operatorCount
)

type arithmetic [operatorCount]interp.Value

func arithmeticOf(in *interp.Interp) *arithmetic {
	return interp.Local(in, func(*interp.Interp) *arithmetic { return new(arithmetic) })
}

func vectorBuiltins() []interp.Builtin {
	all := []interp.Builtin{{Sig: "(%use-arithmetic operator:procedure ...)",
		Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
			copy(arithmeticOf(in)[:], args)
			return interp.Void, nil
		}}}
	declare := func(sig, doc, example string, compute func(*calculation, []interp.Value) interp.Value) {
		run := func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
			c := calculation{in: in, arithmetic: arithmeticOf(in)}
			result := compute(&c, args)
			return result, c.err
		}
		all = append(all, interp.Builtin{Sig: sig, Doc: doc, Example: example},
			interp.Builtin{Sig: strings.Replace(sig, "(", "(%", 1), Fn: run})
	}
	for _, f := range []struct {
		op                  operator
		name, verb, example string
	}{
		{plus, "vec+", "Adds", "(vec+ '(1 2) '(10 20) 100) => '(111 122)"},
		{minus, "vec-", "Subtracts, or with one argument negates,", "(vec- '(5 5) '(1 2)) => '(4 3)"},
		{times, "vec*", "Multiplies", "(vec* 2 '(1 2.5)) => '(2 5.0)"},
		{over, "vec/", "Divides, or with one argument inverts,", "(vec/ '(1 4) 2) => '(1/2 2)"},
	} {
		declare(fmt.Sprintf("(%s a:list|number b:list|number ...) -> list", f.name),
			f.verb+" lists of numbers lane by lane. A number stands for each lane.", f.example,
			func(c *calculation, args []interp.Value) interp.Value { return c.laneByLane(f.op, args...) })
	}
	declare("(vec-dot a:list b:list) -> number", "Sums the products of the lanes.", "(vec-dot '(1 2) '(3 4)) => 11",
		func(c *calculation, args []interp.Value) interp.Value { return c.dot(args[0], args[1]) })
	declare("(vec-cross a:list b:list) -> list", "Gives the cross product of two lists of three numbers.",
		"(vec-cross '(1 0 0) '(0 1 0)) => '(0 0 1)", (*calculation).cross)
	declare("(vec-length a:list) -> number", "Gives the square root of (vec-dot a a).", "(vec-length '(3 4)) => 5",
		func(c *calculation, args []interp.Value) interp.Value { return c.length(args[0]) })
	declare("(vec-normalize a:list) -> list", "Divides a by its length.", "(vec-normalize '(3.0 4.0)) => '(0.6 0.8)",
		func(c *calculation, args []interp.Value) interp.Value {
			a := args[0]
			return c.laneByLane(over, a, c.length(a))
		})
	declare("(clamp x:real low:real high:real) -> real", "Gives (min (max x low) high).", "(clamp 7 0 5) => 5",
		func(c *calculation, args []interp.Value) interp.Value {
			x, low, high := args[0], args[1], args[2]
			return c.apply(least, c.apply(greatest, x, low), high)
		})
	return all
}

// A calculation is one call of a helper. It keeps the first error, and computes nothing after that.
type calculation struct {
	in         *interp.Interp
	arithmetic *arithmetic
	err        error
}

func (c *calculation) apply(op operator, args ...interp.Value) interp.Value {
	if c.err != nil {
		return interp.Void
	}
	result, err := c.in.Apply(c.arithmetic[op], args...)
	c.err = err
	return result
}

func (c *calculation) fail(err error) interp.Value {
	if c.err == nil {
		c.err = err
	}
	return interp.Void
}

// lanes takes a list of numbers apart.
func (c *calculation) lanes(list interp.Value) []interp.Value {
	items, _ := list.Items()
	for _, item := range items {
		if !isNumber(item) {
			c.fail(interp.ArgumentError("(listof number?)", list))
		}
	}
	return items
}

// laneByLane applies op to the first lanes of all operands, then to the second ones, and so on.
func (c *calculation) laneByLane(op operator, operands ...interp.Value) interp.Value {
	lists := make([][]interp.Value, len(operands))
	width := -1
	for i, operand := range operands {
		if isNumber(operand) {
			continue
		}
		lists[i] = c.lanes(operand)
		if width >= 0 && len(lists[i]) != width {
			return c.fail(interp.ContractErrorf("the lists must have one length, and have %s and %d",
				wording.Count(width, "lane"), len(lists[i])))
		}
		width = len(lists[i])
	}
	if width < 0 {
		return c.apply(op, operands...)
	}
	args := append([]interp.Value(nil), operands...)
	results := make([]interp.Value, width)
	for lane := range results {
		for i, list := range lists {
			if list != nil {
				args[i] = list[lane]
			}
		}
		results[lane] = c.apply(op, args...)
	}
	return interp.List(results...)
}

func (c *calculation) dot(a, b interp.Value) interp.Value {
	products, _ := c.laneByLane(times, a, b).Items()
	return c.apply(plus, products...)
}

func (c *calculation) length(a interp.Value) interp.Value { return c.apply(squareRoot, c.dot(a, a)) }

func (c *calculation) cross(args []interp.Value) interp.Value {
	a, b := c.lanes(args[0]), c.lanes(args[1])
	if len(a) != 3 || len(b) != 3 {
		return c.fail(interp.ContractErrorf("it takes two lists of three numbers, and got %v and %v", args[0], args[1]))
	}
	determinant := func(i, j int) interp.Value {
		return c.apply(minus, c.apply(times, a[i], b[j]), c.apply(times, a[j], b[i]))
	}
	return interp.List(determinant(1, 2), determinant(2, 0), determinant(0, 1))
}
