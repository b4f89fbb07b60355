package kernelc

import (
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
)

// An exit is where the results of an expression go. Two forms are in the same tail position if they have the same exit.
type exit struct {
	decisions *decision // those that were in force when the expression began
}

// An arrival is the end of one path through the code: at an exit, at the next turn of a loop, or in an error. What the
// path must do there is known only once all have arrived, so it leaves an empty block.
type arrival struct {
	exit *exit
	// repeats is the turn that it starts again, and leaves the turn after which it needs a new one.
	repeats, leaves *turn
	err             error

	value     value
	block     *ir.Stmt
	pos       interp.Position
	decisions *decision
}

// A decision is a test that the present path has passed, and that only the device can make.
type decision struct {
	sources sources
	earlier *decision
}

// sourcesOfAll gives the captured variables on which some arrivals depend, by their values or by the decisions that
// they made after since.
func sourcesOfAll(arrivals []arrival, since *decision) (all sources) {
	seen := map[*decision]bool{}
	for _, a := range arrivals {
		all = all.with(sourcesOf(a.value))
		for d := a.decisions; d != nil && d != since && !seen[d]; d = d.earlier {
			seen[d] = true
			all = all.with(d.sources)
		}
	}
	return all
}

func (u *unit) arrive(a arrival) {
	a.block, a.pos, a.decisions = u.b.Block(), u.pos, u.decisions
	u.arrivals = append(u.arrivals, a)
}

// give hands v to tail, if there is one, and otherwise gives it back.
func (u *unit) give(tail *exit, v value) value {
	if tail == nil {
		return v
	}
	u.arrive(arrival{exit: tail, value: v})
	return nil
}

// take removes some of the arrivals that came after the first so many, and gives them.
func (u *unit) take(since int, wanted func(*arrival) bool) (taken []arrival) {
	kept := u.arrivals[:since]
	for i := since; i < len(u.arrivals); i++ {
		if a := &u.arrivals[i]; wanted(a) {
			taken = append(taken, *a)
		} else {
			kept = append(kept, *a)
		}
	}
	u.arrivals = kept
	return taken
}

// fill has write add to the end of the path of a.
func (u *unit) fill(a arrival, write func()) {
	pos, decisions := u.pos, u.decisions
	defer func() { u.decisions = decisions }()
	u.at(a.pos)
	u.decisions = a.decisions
	u.b.Within(a.block, write)
	u.at(pos)
}

// arrivalsOf gives what arrives at the exit that write is given.
func (u *unit) arrivalsOf(write func(*exit)) []arrival {
	x, since := &exit{u.decisions}, len(u.arrivals)
	write(x)
	return u.take(since, func(a *arrival) bool { return a.exit == x })
}

// into calls write with tail. If there is none, it makes an exit, and gives the value that comes of that.
func (u *unit) into(tail *exit, write func(*exit)) value {
	if tail != nil {
		write(tail)
		return nil
	}
	arrivals := u.arrivalsOf(write)
	if len(arrivals) == 0 {
		panic(deadEnd{})
	}
	pattern := u.patternOf(arrivals)
	vars := u.variablesFor(pattern)
	for _, a := range arrivals {
		u.fill(a, func() { u.assignFresh(vars, u.flatten(nil, a.value, pattern)) })
	}
	return u.assemble(pattern, refsTo(vars), sourcesOfAll(arrivals, u.decisions))
}

// assignFresh sets variables that none of the values reads.
func (u *unit) assignFresh(vars []*ir.Var, values []*ir.Expr) {
	for i, v := range vars {
		u.b.Assign(v, values[i])
	}
}

// patternOf joins the values of some arrivals.
func (u *unit) patternOf(arrivals []arrival) (pattern value) {
	pos := u.pos
	for _, a := range arrivals {
		u.pos = a.pos
		pattern = u.join(pattern, a.value)
	}
	u.pos = pos
	return pattern
}

// branch writes both arms of a test that only the device can make.
func (u *unit) branch(test *boolean, then, otherwise func(*exit), tail *exit) value {
	return u.into(tail, func(x *exit) {
		earlier := u.decisions
		u.decisions = &decision{test.sources, earlier}
		u.b.If(test.expr, func() { u.try(func() { then(x) }) }, func() { u.try(func() { otherwise(x) }) })
		u.decisions = earlier
	})
}

// choose gives what one of two functions gives.
func (u *unit) choose(test *boolean, then, otherwise func() value) value {
	switch truth, isKnown := test.known(); {
	case isKnown && truth:
		return then()
	case isKnown:
		return otherwise()
	}
	return u.branch(test, func(x *exit) { u.give(x, then()) }, func(x *exit) { u.give(x, otherwise()) }, nil)
}

func always(v value) func() value { return func() value { return v } }
