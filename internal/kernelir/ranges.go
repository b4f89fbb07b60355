package kernelir

import (
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/internal/dtype"
)

// An interval holds the values that an integer may have. Nothing is known of a ulong, or of what is no integer.
type interval struct{ low, high int64 }

var anything = interval{math.MinInt64, math.MaxInt64}

func isTracked(t *dtype.Type) bool { return isInteger(t) && t.Scalar != dtype.ULong }

func rangeOf(t *dtype.Type) interval {
	if !isTracked(t) {
		return anything
	}
	least, greatest := t.Scalar.Range()
	return interval{least, int64(greatest)}
}

func (a interval) union(b interval) interval { return interval{min(a.low, b.low), max(a.high, b.high)} }
func (a interval) within(b interval) bool    { return b.low <= a.low && a.high <= b.high }
func (a interval) has(n int64) bool          { return a.low <= n && n <= a.high }

// corners applies op to the ends of two intervals, and reports whether all four results fit 64 bits.
func corners(op Op, a, b interval) (result interval, fits bool) {
	result = interval{math.MaxInt64, math.MinInt64}
	for _, x := range [...]int64{a.low, a.high} {
		for _, y := range [...]int64{b.low, b.high} {
			n, fits := exactly(op, x, y)
			if !fits {
				return anything, false
			}
			result = result.union(interval{n, n})
		}
	}
	return result, true
}

// exactly adds, subtracts or multiplies, and reports whether the result fits 64 bits.
func exactly(op Op, x, y int64) (n int64, fits bool) {
	switch op {
	case OpAdd:
		n = x + y
		return n, (n > x) == (y > 0)
	case OpSub:
		n = x - y
		return n, (n < x) == (y > 0)
	}
	n = x * y
	return n, x == 0 || n/x == y && (x != -1 || y != math.MinInt64)
}

const (
	// maxRounds bounds the passes over one function. Nested loops settle in three or four.
	maxRounds = 8
	// maxGroupSize is far beyond the work-groups of any device.
	maxGroupSize = 1 << 20
)

// proveSafe marks the operations whose operands keep them from overflowing or losing digits. It also makes a
// remainder of each modulo whose operands are not negative.
//
// It follows the code, and knows the present range of each variable, narrowed by the tests that led here. Where paths
// meet, a variable that was assigned falls back to its overall range: that of everything ever assigned to it. The
// overall ranges grow from round to round, and a last round does the marking. The result is the range of
// what the function returns, if that is one integer.
func proveSafe(body []*Stmt, params []*Var) interval {
	r := ranger{overall: map[*Var]interval{}, present: map[*Var]interval{}, grew: true}
	for _, v := range params {
		r.overall[v] = declaredRange(v)
	}
	for round := 0; r.grew; round++ {
		if round == maxRounds {
			for v := range r.overall {
				r.overall[v] = rangeOf(v.Type)
			}
		}
		r.grew = false
		r.scoped(func() { r.block(body) })
	}
	r.marking, r.returned = true, interval{}
	r.block(body)
	return r.returned
}

type ranger struct {
	overall, present map[*Var]interval
	trail            []change // of present
	returned         interval // it includes the 0 of a return with no value
	grew, marking    bool
}

// A change is what a variable's present range was before an assignment or a test.
type change struct {
	v                  *Var
	old                interval
	hadOne, isAssigned bool
}

func declaredRange(v *Var) interval {
	if v.Limit > 0 {
		return interval{0, v.Limit}
	}
	return rangeOf(v.Type)
}

func (r *ranger) get(v *Var) interval {
	if known, ok := r.present[v]; ok {
		return known
	}
	if known, ok := r.overall[v]; ok {
		return known
	}
	return declaredRange(v)
}

func (r *ranger) remember(v *Var, isAssigned bool) {
	old, hadOne := r.present[v]
	r.trail = append(r.trail, change{v, old, hadOne, isAssigned})
}

// forget has variables fall back to their overall ranges.
func (r *ranger) forget(vars []*Var) {
	for _, v := range vars {
		if _, ok := r.present[v]; ok {
			r.remember(v, true)
			delete(r.present, v)
		}
	}
}

// scoped undoes what follow learns, and gives the variables that it assigned.
func (r *ranger) scoped(follow func()) (assigned []*Var) {
	start := len(r.trail)
	follow()
	for i := len(r.trail) - 1; i >= start; i-- {
		c := r.trail[i]
		if c.hadOne {
			r.present[c.v] = c.old
		} else {
			delete(r.present, c.v)
		}
		if c.isAssigned {
			assigned = append(assigned, c.v)
		}
	}
	r.trail = r.trail[:start]
	return assigned
}

func (r *ranger) assign(v *Var, value interval) {
	if !isTracked(v.Type) {
		return
	}
	r.remember(v, true)
	r.present[v] = value
	overall, ok := r.overall[v]
	if !ok {
		r.overall[v] = value
		return
	}
	if value.within(overall) {
		return
	}
	// A range that grows leaps to zero or to the end of its type, or a counter would take a round for each step.
	all := rangeOf(v.Type)
	if value.high > overall.high {
		overall.high = all.high
	}
	if value.low < overall.low {
		overall.low = all.low
		if value.low >= 0 {
			overall.low = 0
		}
	}
	r.overall[v], r.grew = overall, true
}

func (r *ranger) block(stmts []*Stmt) {
	for _, s := range stmts {
		if s.Kind == While {
			walk(s.Body, func(inner *Stmt) { r.forget(inner.Vars) })
		}
		var value interval
		for i, e := range s.Args {
			s.Args[i], value = r.eval(e)
		}
		if s.Kind == Return {
			r.returned = r.returned.union(value)
		}
		for _, v := range s.Vars {
			if len(s.Vars) > 1 {
				value = rangeOf(v.Type)
			}
			r.assign(v, value)
		}
		assigned := r.arm(s, s.Body, true)
		r.forget(append(assigned, r.arm(s, s.Else, false)...))
	}
}

// arm follows stmts, which run if the test of s has this outcome.
func (r *ranger) arm(s *Stmt, stmts []*Stmt, outcome bool) (assigned []*Var) {
	if len(stmts) == 0 {
		return nil
	}
	return r.scoped(func() {
		if len(s.Args) > 0 {
			r.assume(s.Args[0], outcome)
		}
		r.block(stmts)
	})
}

// assume narrows the variables that test compares.
func (r *ranger) assume(test *Expr, outcome bool) {
	op := test.Op
	opposite, isComparison := opposites[op]
	switch {
	case op == OpNot:
		r.assume(test.Args[0], !outcome)
	case op == OpSelect && test.Args[2].isBool(!outcome):
		r.assume(test.Args[0], true)
		r.assume(test.Args[1], outcome)
	case op == OpSelect && test.Args[1].isBool(!outcome):
		r.assume(test.Args[0], false)
		r.assume(test.Args[2], outcome)
	case isComparison && isTracked(test.Args[0].Type):
		if !outcome {
			op = opposite
		}
		switch a, b := test.Args[0], test.Args[1]; op {
		case OpLess:
			r.assumeBelow(a, b, 1)
		case OpLessEqual:
			r.assumeBelow(a, b, 0)
		case OpGreater:
			r.assumeBelow(b, a, 1)
		case OpGreaterEqual:
			r.assumeBelow(b, a, 0)
		}
	}
}

// assumeBelow narrows a and b, given that a + gap <= b.
func (r *ranger) assumeBelow(a, b *Expr, gap int64) {
	_, lesser := r.eval(a)
	_, greater := r.eval(b)
	if lesser.low >= greater.high {
		return // at most one value is left, and the sums below might overflow
	}
	r.narrow(a, interval{lesser.low, min(lesser.high, greater.high-gap)})
	r.narrow(b, interval{max(greater.low, lesser.low+gap), greater.high})
}

func (r *ranger) narrow(e *Expr, to interval) {
	if e.Op == OpRef {
		r.remember(e.Var, false)
		r.present[e.Var] = to
	}
}

// eval gives the range of e, and in the last round e with its marks.
func (r *ranger) eval(e *Expr) (*Expr, interval) {
	switch {
	case e.Op == OpConst && isTracked(e.Type):
		return e, interval{int64(e.bits), int64(e.bits)}
	case e.Op == OpRef && e.Var.Space == Register && isTracked(e.Type):
		return e, r.get(e.Var)
	}
	var operands [3]interval
	i := 0
	marked := e.mapArgs(func(arg *Expr) *Expr {
		operand := &operands[min(i, len(operands)-1)]
		if e.Op == OpSelect && i > 0 {
			r.scoped(func() {
				r.assume(e.Args[0], i == 1)
				arg, *operand = r.eval(arg)
			})
		} else {
			arg, *operand = r.eval(arg)
		}
		i++
		return arg
	})
	result, isSafe := resultRange(e, operands)
	if !r.marking {
		return marked, result
	}
	if e.Op == OpSelect && r.isNever(e.Args[0]) {
		return marked.Args[2], operands[2]
	}
	if !isSafe {
		return marked, result
	}
	if result.low == result.high && !isDivision(e) && !e.Effects.Acts() {
		return Int(e.Scalar(), result.low), result
	}
	if e.Op == OpMod {
		remainder := *marked
		remainder.Op = OpRem
		marked = &remainder
	}
	return marked.AsSafe(), result
}

// isNever reports whether test is a < b where that cannot hold, such as a test for a negative step.
func (r *ranger) isNever(test *Expr) bool {
	if test.Op != OpLess || !isTracked(test.Args[0].Type) || test.Effects.Acts() {
		return false
	}
	_, a := r.eval(test.Args[0])
	_, b := r.eval(test.Args[1])
	return a.low >= b.high
}

// resultRange gives the range of e from those of its operands, and whether those make it Safe.
func resultRange(e *Expr, operands [3]interval) (result interval, isSafe bool) {
	a, b, all := operands[0], operands[1], rangeOf(e.Type)
	if e.Op == OpConvert && isFloat(e.Type) && isTracked(e.Args[0].Type) {
		return all, a.within(wholeNumbersOf(e.Scalar()))
	}
	if !isTracked(e.Type) {
		return all, false
	}
	switch e.Op {
	case OpAdd, OpSub, OpMul:
		result, isSafe = corners(e.Op, a, b)
	case OpNeg:
		result, isSafe = corners(OpSub, interval{}, a)
	case OpAbs:
		result, isSafe = interval{0, max(-a.low, a.high)}, a.low > all.low
	case OpShiftLeft:
		if b.within(interval{0, 62}) {
			result, isSafe = corners(OpMul, a, interval{1 << b.low, 1 << b.high})
		}
	case OpConvert:
		result, isSafe = a, isTracked(e.Args[0].Type)
	case OpDiv, OpRem, OpMod:
		return divisionRange(e.Op, a, b, all)
	default:
		return boundedRange(e, operands), false
	}
	if isSafe && result.within(all) {
		return result, true
	}
	return all, false
}

// wholeNumbersOf is the range in which the float type s has every integer.
func wholeNumbersOf(s dtype.Scalar) interval {
	if s == dtype.Double {
		return interval{-1 << 53, 1 << 53}
	}
	return interval{-1 << 24, 1 << 24}
}

// divisionRange is resultRange for a division. Only the least integer divided by -1 overflows.
func divisionRange(op Op, a, b, all interval) (result interval, isSafe bool) {
	natural := a.low >= 0 && b.low >= 0
	switch {
	case natural && op == OpDiv:
		return interval{0, a.high / max(b.low, 1)}, true
	case natural:
		return interval{0, min(a.high, max(b.high-1, 0))}, true
	case op == OpMod && b.low >= 0:
		return interval{0, max(b.high-1, 0)}, false
	case op == OpMod:
		return all, false
	case op == OpRem && b.low >= 0:
		return interval{-b.high, b.high}, true
	}
	return all, a.low > all.low || !b.has(-1)
}

// boundedRange is the range of an operation that cannot overflow.
func boundedRange(e *Expr, operands [3]interval) interval {
	a, b, all := operands[0], operands[1], rangeOf(e.Type)
	switch op := e.Op; {
	case op == OpCall:
		return e.Func.returned
	case op == OpSelect:
		return b.union(operands[2])
	case op == OpMin:
		return interval{min(a.low, b.low), min(a.high, b.high)}
	case op == OpMax:
		return interval{max(a.low, b.low), max(a.high, b.high)}
	case op == OpAnd && b.low >= 0:
		return interval{0, b.high}
	case op == OpAnd && a.low >= 0:
		return interval{0, a.high}
	case (op == OpOr || op == OpXor) && a.low >= 0 && b.low >= 0:
		return interval{0, int64(uint64(1)<<bits.Len64(uint64(a.high|b.high)) - 1)}
	case op == OpShiftRight && b.low == b.high && b.low >= 0:
		return interval{a.low >> b.low, a.high >> b.low}
	case op == OpWorkItem && (Query(e.Index) == LocalID || Query(e.Index) == LocalSize):
		return interval{0, maxGroupSize}
	case op == OpWorkItem:
		return interval{0, MaxSize(e.Scalar())}
	}
	return all
}
