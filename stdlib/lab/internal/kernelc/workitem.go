package kernelc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
)

var queries = map[string]ir.Query{
	"global-id": ir.GlobalID, "local-id": ir.LocalID, "group-id": ir.GroupID, "global-size": ir.GlobalSize,
	"local-size": ir.LocalSize, "group-count": ir.GroupCount, "global-offset": ir.GlobalOffset,
}

// undefinedAdvice says what to do about a name that has no value, and may be that of OpenCL C.
func undefinedAdvice(undefined string) string {
	for name, query := range queries {
		if strings.ReplaceAll(undefined, "-", "_") == query.String() {
			return "in Lisp it is " + name
		}
	}
	return "define it before it is used on a device"
}

func (t builtins) addWorkItems() {
	for name, query := range queries {
		t[name] = impure(0, 1, func(u *unit, args []value) value {
			u.needWorkItem()
			dim := u.integer(0)
			if len(args) == 1 {
				dim = u.exactInteger(args[0])
			}
			if dim.isKnown && (!dim.fits(dtype.UChar) || dim.constant.Int() > 2) {
				u.mismatch(dim, "a dimension: 0, 1 or 2")
			}
			s := indexType(u.request.kernel.Wide)
			return u.newNumber(natural(s), ir.WorkItem(query, s, dim.expr))
		})
	}
	t["barrier"] = impure(0, 0, func(u *unit, _ []value) value {
		u.needWorkItem()
		u.barriers++
		u.b.Do(ir.Apply(ir.Barrier, nil))
		return void
	})
	t["group-reduce"] = combining((*ir.Program).GroupReduce)
	t["group-scan"] = combining((*ir.Program).GroupScan)
	t["group-broadcast"] = impure(2, 2, (*unit).broadcast)
}

func (u *unit) needWorkItem() {
	if u.request.kernel == nil {
		u.failIn("works only within define-kernel; a procedure over whole arrays has no work-item of its own")
	}
}

// groupPattern starts a group operation on v, and gives the pattern for it.
func (u *unit) groupPattern(v value) value {
	u.needWorkItem()
	u.usesGroup = true
	u.barriers++
	pattern := u.loosen(v)
	if !isData(pattern) {
		u.mismatch(v, "a number, a boolean, or a list or struct of those")
	}
	return pattern
}

func (u *unit) broadcast(args []value) value {
	pattern, from := u.groupPattern(args[0]), u.exactInteger(args[1])
	if u.request.Checked {
		u.checkIndex(from, u.integer(u.program.GroupSize), func(index, length int) string {
			return fmt.Sprintf("group-broadcast from work-item %d of a group of %d", index, length)
		})
	}
	scalars := u.flatten(nil, args[0], pattern)
	var types []*dtype.Type
	for _, e := range scalars {
		types = append(types, e.Type)
	}
	results := u.b.Call(u.program.GroupBroadcast(types), append(scalars, u.convert(from, dtype.Int))...)
	return u.assemble(pattern, results, nil)
}

// combining is a group operation that takes a procedure and a value.
func combining(operation func(*ir.Program, *ir.Func) *ir.Func) builtin {
	return builtin{least: 2, most: 2, write: func(u *unit, c invocation) value {
		f, v, who := c.args[0], c.args[1], u.who
		pattern := u.groupPattern(v)
		for {
			combine, wider := u.combiner(f, pattern, c.at)
			if combine != nil {
				results := u.b.Call(operation(u.program, combine), u.flatten(nil, v, pattern)...)
				return u.assemble(pattern, results, nil)
			}
			if x := firstUnusable(wider); x != nil {
				u.fail("%s: the procedure must give what it takes, but there is %s", who, x.describe())
			}
			pattern = wider
		}
	}}
}

// combiner writes f as a function of two values of a pattern. If its results do not fit, it gives a wider one instead.
func (u *unit) combiner(f, pattern value, at callSite) (combine *ir.Func, wider value) {
	since, barriers, who := len(u.arrivals), u.barriers, u.who
	u.withinFunction(&function{}, func() {
		left, right := u.variablesFor(pattern), u.variablesFor(pattern)
		a, b := u.assemble(pattern, refsTo(left), nil), u.assemble(pattern, refsTo(right), nil)
		nameParts(a, "a", true)
		nameParts(b, "b", true)
		results := u.arrivalsOf(func(x *exit) { u.apply(f, []value{a, b}, callSite{site: at.nth(0).site}, x) })
		wider = u.loosen(u.patternOf(append([]arrival{{value: pattern}}, results...)))
		if wider == pattern {
			combine = u.finishFunction("combine", slices.Concat(left, right), results, pattern)
		} else {
			u.arrivals = u.arrivals[:since]
		}
	})
	if u.barriers > barriers {
		u.fail("%s: the procedure cannot wait for other work-items", who)
	}
	return combine, wider
}
