package kernelir

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/ints"
)

// Shuffles says how the work-items of a group can pass values without local memory.
type Shuffles uint8

// The ways. Those of sub-groups suit only groups of one dimension, whose sub-groups are runs of work-items in order.
const (
	NoShuffles      Shuffles = iota
	WarpShuffles             // NVIDIA's, in PTX; the group must be whole warps
	IntelShuffles            // cl_intel_subgroups
	KhronosShuffles          // cl_khr_subgroup_shuffle, in OpenCL C 2.0 and later
)

// WarpSize is the work-items in a warp on all of NVIDIA's devices.
const WarpSize = 32

// The functions of this file work on a value that is one or more scalars. All work-items of the group must call them
// together. combine takes the scalars of two values and gives those of one. It must be associative, but need not
// commute and needs no identity: only neighbours are combined, the left one first.

// GroupReduce makes a function that gives every work-item the combination of the values of all.
func (p *Program) GroupReduce(combine *Func) *Func {
	g := p.newGroupOp(combine.Results, combine)
	runs := g.combineRuns(false)
	return g.finish("group-reduce", g.fold(runs, runs.count))
}

// GroupScan makes a function that gives each work-item the combination of the values up to and including its own.
func (p *Program) GroupScan(combine *Func) *Func {
	g := p.newGroupOp(combine.Results, combine)
	runs := g.combineRuns(true)
	g.If(Compare(OpGreater, runs.mine, number(0)), func() {
		g.set(g.value, g.combined(g.fold(runs, runs.mine), g.value))
	}, nil)
	return g.finish("group-scan", g.value)
}

// GroupBroadcast makes a function that takes a value and then an int, and gives the value of the work-item that has
// that number within the group.
func (p *Program) GroupBroadcast(types []*dtype.Type) *Func {
	g := p.newGroupOp(types, nil)
	from := &Var{Name: "from", Type: dtype.Int.Type()}
	g.params = append(g.params, from)
	g.If(Compare(OpEqual, g.me, Ref(from)), func() { g.store(number(0), g.value) }, nil)
	g.barrier()
	return g.finish("group-broadcast", g.load(number(0)))
}

// A scratchKey names the local array for the nth scalar of a type within a value. All operations share those arrays.
type scratchKey struct {
	t   *dtype.Type
	nth int
}

// A groupOp is the function of one operation, while it is built.
type groupOp struct {
	*Builder
	combine *Func
	types   []*dtype.Type
	params  []*Var
	value   []*Expr // the parameters, which are also assigned
	arrays  []*Var
	me      *Expr
}

func number(n int) *Expr         { return Int(dtype.Int, int64(n)) }
func plus(a, b *Expr) *Expr      { return Binary(OpAdd, a, b).AsSafe() }
func minus(a, b *Expr) *Expr     { return Binary(OpSub, a, b).AsSafe() }
func times(a, b *Expr) *Expr     { return Binary(OpMul, a, b).AsSafe() }
func local(q Query, d int) *Expr { return WorkItem(q, dtype.Int, number(d)) }

func (p *Program) newGroupOp(types []*dtype.Type, combine *Func) *groupOp {
	g := &groupOp{Builder: p.NewBuilder(), combine: combine, types: types}
	if p.scratch == nil {
		p.scratch = map[scratchKey]*Var{}
	}
	slots := p.GroupSize
	if p.Shuffles == WarpShuffles {
		slots /= WarpSize
	}
	seen := map[*dtype.Type]int{}
	for _, t := range types {
		key := scratchKey{t, seen[t]}
		seen[t]++
		if p.scratch[key] == nil {
			p.scratch[key] = &Var{Name: "scratch", Type: t, Space: Local, Len: slots}
		}
		v := &Var{Name: "value", Type: t}
		g.params, g.value, g.arrays = append(g.params, v), append(g.value, Ref(v)), append(g.arrays, p.scratch[key])
	}
	row := plus(times(local(LocalID, 2), local(LocalSize, 1)), local(LocalID, 1))
	g.me = g.Named("me", plus(times(row, local(LocalSize, 0)), local(LocalID, 0)))
	return g
}

// finish ends with a barrier, so that the next operation can use the arrays.
func (g *groupOp) finish(name string, result []*Expr) *Func {
	g.barrier()
	g.Return(result...)
	return g.Finish(name, g.params, g.types)
}

func (g *groupOp) barrier() { g.Do(Apply(LocalBarrier, nil)) }

func (g *groupOp) combined(a, b []*Expr) []*Expr { return g.Call(g.combine, slices.Concat(a, b)...) }

func (g *groupOp) load(slot *Expr) (value []*Expr) {
	for _, array := range g.arrays {
		value = append(value, g.Copy(Load(array, slot)))
	}
	return value
}

func (g *groupOp) store(slot *Expr, value []*Expr) {
	for i, array := range g.arrays {
		g.Do(Store(array, slot, value[i]))
	}
}

// set assigns the variables that make up one value.
func (g *groupOp) set(variables, value []*Expr) {
	for i, ref := range variables {
		g.Assign(ref.Var, value[i])
	}
}

// runs describes how the group is cut into runs of neighbours, whose totals are in the arrays.
type runs struct {
	count, mine *Expr
	slot        func(run *Expr) *Expr
}

// combineRuns puts the total of each run in the arrays. If scanning, it makes each work-item's value the total of its
// run up to there.
func (g *groupOp) combineRuns(scanning bool) runs {
	if g.Shuffles != NoShuffles {
		return g.combineSubGroups()
	}
	// With runs of this length, the work within a run and across the runs is about equal.
	length := int(math.Ceil(math.Sqrt(float64(g.GroupSize))))
	count := ints.CeilDiv(g.GroupSize, length)
	start := func(run *Expr) *Expr { return times(run, number(length)) }
	end := func(run *Expr) *Expr { return Binary(OpMin, plus(start(run), number(length)), number(g.GroupSize)) }
	lastSlot := func(run *Expr) *Expr { return minus(end(run), number(1)) }

	g.store(g.me, g.value)
	g.barrier()
	g.If(Compare(OpLess, g.me, number(count)), func() {
		total := g.load(start(g.me))
		g.For(plus(start(g.me), number(1)), end(g.me), func(i *Expr) {
			g.set(total, g.combined(total, g.load(i)))
			g.store(i, total)
		})
	}, nil)
	g.barrier()
	if scanning {
		g.set(g.value, g.load(g.me))
		return runs{number(count), g.Let(Binary(OpDiv, g.me, number(length)).AsSafe()), lastSlot}
	}
	// One work-item combines the runs, which leaves a single run. On a CPU, where they take turns, that is far cheaper.
	g.If(Compare(OpEqual, g.me, number(0)), func() {
		g.store(number(0), g.fold(runs{slot: lastSlot}, number(count)))
	}, nil)
	g.barrier()
	return runs{count: number(1), slot: func(run *Expr) *Expr { return run }}
}

// combineSubGroups is combineRuns where a run is a sub-group.
func (g *groupOp) combineSubGroups() runs {
	ask := func(function string) *Expr { return Convert(dtype.Int, Apply(Builtin(function), dtype.UInt.Type())) }
	r := runs{count: ask("get_num_sub_groups"), mine: ask("get_sub_group_id"),
		slot: func(run *Expr) *Expr { return run }}
	lane, width := ask("get_sub_group_local_id"), ask("get_sub_group_size")
	if g.Shuffles == WarpShuffles {
		width = number(WarpSize)
		lane, r.mine = Binary(OpAnd, g.me, number(WarpSize-1)), Binary(OpDiv, g.me, width).AsSafe()
		r.count = number(g.GroupSize / WarpSize)
	}
	lane = g.Named("lane", lane)
	step := g.Named("distance", number(1))
	g.While(Compare(OpLess, step, width), func() {
		source := g.Named("source", Convert(dtype.UInt, Binary(OpMax, minus(lane, step), number(0))))
		var left []*Expr
		for _, scalar := range g.value {
			left = append(left, g.shuffle(scalar, source))
		}
		g.If(Compare(OpGreaterEqual, lane, step), func() { g.set(g.value, g.combined(left, g.value)) }, nil)
		g.Assign(step.Var, times(step, number(2)))
	})
	g.If(Compare(OpEqual, lane, minus(width, number(1))), func() { g.store(r.mine, g.value) }, nil)
	g.barrier()
	return r
}

// shuffle gives the scalar x of another lane, 32 bits at a time.
func (g *groupOp) shuffle(x, lane *Expr) *Expr {
	pass := func(word *Expr) *Expr {
		return g.Copy(Apply(shuffles[g.Shuffles], dtype.UInt.Type(), Convert(dtype.UInt, word), lane))
	}
	s := x.Scalar()
	switch s.Size() {
	case 4:
		return Reinterpret(s, pass(Reinterpret(dtype.UInt, x)))
	case 8:
		bits := Reinterpret(dtype.ULong, x)
		low, high := pass(bits), pass(Binary(OpShiftRight, bits, number(32)))
		return Reinterpret(s, Apply(Builtin("upsample"), dtype.ULong.Type(), high, low))
	}
	return Convert(s, pass(x))
}

// fold combines the totals of the first count runs.
func (g *groupOp) fold(r runs, count *Expr) []*Expr {
	total := g.load(r.slot(number(0)))
	if !count.isInt(1) {
		g.For(number(1), count, func(run *Expr) { g.set(total, g.combined(total, g.load(r.slot(run)))) })
	}
	return total
}
