package kernelc

import (
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
)

// A frame is a call whose body is being written in place.
type frame struct {
	proc *closure
	fn   *function
	exit *exit
	sets map[interp.Variable]int
	turn *turn // the present one

	// Each turn has a hidden last argument that counts the turns, for the sequences of a for form.
	countType dtype.Scalar
	// needsCount says that the count must be known, so that each turn is written out.
	needsCount bool
	// uncertain counts the turns in which a list grew if the device so decided.
	uncertain int
}

// A turn is one copy of a procedure's body. It serves all the calls whose arguments fit its pattern.
type turn struct {
	pattern   *tuple
	count     *number
	body      *ir.Stmt
	site      *site
	decisions *decision
	earlier   *turn // that led to it
}

// inline writes the body of p in place.
func (u *unit) inline(p *closure, args []value, s *site, x *exit) {
	f := &frame{proc: p, fn: u.fn, exit: x, sets: p.env.sets, countType: dtype.Int}
	if p.isOutside() {
		f.sets = map[interp.Variable]int{}
		u.countSets(p.lambda, f.sets)
	}
	running, outer := p.running, u.frame
	defer func() { p.running, u.frame = running, outer }()
	p.running, u.frame = f, f
	u.runTurn(f, listOf(append(slices.Clip(args), u.integer(0))...), s)
}

// runTurn writes a turn that is entered with args, and the turns that follow from it.
func (u *unit) runTurn(f *frame, args *tuple, s *site) {
	t := &turn{site: s, decisions: u.decisions, earlier: f.turn}
	f.turn = t
	u.depth++
	defer func() {
		f.turn = t.earlier
		u.depth--
	}()
	if u.depth > maxDepth {
		u.abort(u.recursionError(f.proc))
	}
	place, since, barriers := u.b.Block(), len(u.arrivals), u.barriers
	restoreNames := saveNames(args)
	for {
		t.pattern = u.generalise(args, s.pattern).(*tuple)
		vars := u.variablesFor(t.pattern)
		u.b.Within(place, func() {
			u.assignFresh(vars, u.flatten(nil, args, t.pattern))
			t.body = u.b.Block()
		})
		u.b.Within(t.body, func() { u.try(func() { u.evalTurn(f, vars) }) })
		u.runLaterTurns(f, u.take(since, func(a *arrival) bool { return a.leaves == t }))

		repeats := u.take(since, func(a *arrival) bool { return a.repeats == t })
		wider := u.patternOf(append([]arrival{{value: t.pattern}}, repeats...))
		if wider == value(t.pattern) {
			u.closeLoop(t, vars, repeats, u.barriers > barriers)
			return
		}
		if x := firstUnusable(wider); x != nil {
			u.failAt(x, "%s: on a device a variable of a loop cannot be %s", nameOf(f.proc.lambda), x.describe())
		}
		s.pattern, place.Body, u.arrivals = wider, nil, u.arrivals[:since]
		restoreNames()
	}
}

// saveNames gives a function that undoes the naming of the variables of some arguments. A loop's first attempt takes
// those for its own.
func saveNames(args *tuple) (restore func()) {
	var vars []*ir.Var
	for _, arg := range args.items {
		if n, ok := arg.(*number); ok && n.expr.Var != nil && !n.expr.Var.Keep {
			vars = append(vars, n.expr.Var)
		}
	}
	return func() {
		for _, v := range vars {
			v.Keep = false
		}
	}
}

func (u *unit) evalTurn(f *frame, vars []*ir.Var) {
	t, lambda := f.turn, f.proc.lambda
	e := &env{
		values: map[interp.Variable]value{}, sets: f.sets, site: t.site, parent: f.proc.env,
	}
	if len(f.sets) > 0 {
		e.cells = map[interp.Variable]*cell{}
	}
	args := u.assemble(t.pattern, refsTo(vars), nil).(*tuple).items
	t.count = args[len(args)-1].(*number)
	for i, x := range lambda.Vars {
		u.bind(x, args[i], e, x.Name() != "i") // the for forms count in i, and then bind the user's name
	}
	u.eval(lambda.Parts[0], e, f.exit)
}

// closeLoop has the paths that repeat t set its variables and go round.
func (u *unit) closeLoop(t *turn, vars []*ir.Var, repeats []arrival, hasBarrier bool) {
	for _, a := range repeats {
		u.fill(a, func() {
			u.b.AssignAll(vars, u.flatten(nil, a.value, t.pattern))
			if u.persists && !hasBarrier && u.fn.isRoot { // the error may have guarded against a loop without end
				u.b.If(ir.Ref(u.failed), func() { u.b.Break(t.body) }, nil)
			}
			u.b.Continue(t.body)
		})
	}
}

// jump is a call of the procedure of f in tail position. It repeats a turn that led here, if one fits.
func (u *unit) jump(f *frame, args []value) {
	next := listOf(append(slices.Clip(args), u.nextCount(f))...)
	for t := f.turn; t != nil; t = t.earlier {
		if u.canShareTurn(f, t.pattern, next) {
			u.arrive(arrival{repeats: t, value: next})
			return
		}
	}
	if hasLongerList(next, f.turn.pattern) {
		u.checkGrowth(f)
	}
	u.arrive(arrival{leaves: f.turn, value: next})
}

func (u *unit) nextCount(f *frame) *number {
	count := f.turn.count
	if count.isKnown && (f.needsCount || f.countType == dtype.Int) {
		return u.integer(count.constant.Int() + 1)
	}
	sum := ir.Binary(ir.OpAdd, u.convert(count, f.countType), ir.Int(f.countType, 1))
	return &number{numberType: natural(f.countType), expr: sum.AsSafe()}
}

// canShareTurn reports whether one copy of the body can serve two lists of arguments.
func (u *unit) canShareTurn(f *frame, a, b *tuple) bool {
	lambda := f.proc.lambda
	for i, first := range a.items {
		second := b.items[i]
		mustStayKnown := false
		switch first := first.(type) {
		case *tuple:
			if second, ok := second.(*tuple); ok && !first.hasShapeOf(second) {
				return false
			}
		case *closure, *array:
			if first != second {
				return false
			}
		case *number:
			second, ok := second.(*number)
			mustStayKnown = ok && first.isKnown && second.isKnown &&
				(u.unrolled[lambda] || f.needsCount && i == len(lambda.Vars))
		case *boolean: // match jumps to its next clause by a procedure that starts with a test of its argument
			body := lambda.Parts[0]
			_, firstIsKnown := first.known()
			_, secondIsKnown := constantOf(second)
			mustStayKnown = firstIsKnown && secondIsKnown && body.Op == interp.OpIf &&
				isRefTo(body.Parts[0], lambda.Vars[i])
		}
		if mustStayKnown && !sameConstant(first, second) {
			return false
		}
	}
	return firstUnusable(u.join(a, b)) == nil
}

func hasLongerList(args, earlier *tuple) bool {
	for i, arg := range args.items {
		now, isTuple := arg.(*tuple)
		before, wasTuple := earlier.items[i].(*tuple)
		if isTuple && wasTuple && len(now.items) > len(before.items) {
			return true
		}
	}
	return false
}

// maxUncertain is how often a list may grow under tests that the device makes. That can be of use, if the loop may end
// early with another kind of result, but mostly it is a list whose length is not known.
const maxUncertain = 64

// checkGrowth sees to it that a loop which builds a list ends while compiling.
func (u *unit) checkGrowth(f *frame) {
	lambda := f.proc.lambda
	if u.decisions != f.turn.decisions {
		u.needInline()
		u.specialise(sourcesOfAll([]arrival{{decisions: u.decisions}}, f.turn.decisions), byValue)
		f.uncertain++
	}
	if f.uncertain > maxUncertain {
		u.abort(u.errorf("the length of this list depends on what the device computes, and must be known beforehand\n" +
			"  use for/fold, or a private-array"))
	}
	for t := f.turn; t != nil && !u.unrolled[lambda]; t = t.earlier {
		if t.site.pattern != nil { // a turn that added nothing was taken for a loop
			u.unrolled[lambda] = true
			u.startOver()
		}
	}
}

// runLaterTurns writes the turns that some jumps need. One that a single jump leads to stands in the place of that.
func (u *unit) runLaterTurns(f *frame, jumps []arrival) {
	t := f.turn
	for ordinal := 0; len(jumps) > 0; ordinal++ {
		group, pattern := jumps[:1:1], jumps[0].value.(*tuple)
		var others []arrival
		for _, a := range jumps[1:] {
			if u.canShareTurn(f, pattern, a.value.(*tuple)) {
				group, pattern = append(group, a), u.join(pattern, a.value).(*tuple)
			} else {
				others = append(others, a)
			}
		}
		jumps = others
		s := t.site.at(siteKey{ordinal: ordinal})
		if len(group) == 1 {
			u.fill(group[0], func() { u.try(func() { u.runTurn(f, pattern, s) }) })
			continue
		}
		vars, before := u.variablesFor(pattern), u.b.Enclose(t.body)
		for _, a := range group {
			u.fill(a, func() {
				u.assignFresh(vars, u.flatten(nil, a.value, pattern))
				u.b.Break(before)
			})
		}
		u.decisions = &decision{sourcesOfAll(group, t.decisions), t.decisions}
		u.b.Within(t.body, func() {
			u.try(func() { u.runTurn(f, u.assemble(pattern, refsTo(vars), nil).(*tuple), s) })
		})
		u.decisions = t.decisions
	}
}

// A sequence is what a for clause runs over, where the macro could not tell that from its form.
type sequence struct {
	length *number
	list   *tuple // or nil for a count
	table  *table // of the list, if the loop need not be written out
}

// An element is what a sequence has at a position, which may be past its end.
type element struct {
	*sequence
	position *number
}

func (u *unit) iterate(args []value) value {
	u.who = "for"
	if names, _ := constantOf(args[1]); names.Int() == 1 {
		switch v := u.content(args[0]).(type) {
		case *number:
			u.checkCount(v)
			return &sequence{length: u.exactInteger(v)}
		case *tuple:
			if v.kind == listKind {
				return &sequence{length: u.integer(len(v.items)), list: v, table: u.tabulate(v.items)}
			}
		}
	}
	u.mismatch(args[0], "a count, in-range, in-naturals or a list")
	return nil
}

// nextElement is called once in each turn of the loop that s belongs to.
func (u *unit) nextElement(s *sequence) *element {
	f := u.frame
	f.needsCount = f.needsCount || s.list != nil && s.table == nil
	f.countType = max(f.countType, s.length.held())
	return &element{s, f.turn.count}
}

func (u *unit) isDone(e *element) value {
	if e.position.isKnown && e.length.isKnown {
		return knownTruth(e.position.constant.Float() >= e.length.constant.Float())
	}
	done := u.compare(ir.OpGreaterEqual, e.position, e.length)
	done.sources = e.length.sources
	return done
}

// fetched is the value of an element that exists.
func (u *unit) fetched(e *element) value {
	switch {
	case e.list == nil:
		return e.position
	case e.position.isKnown:
		return e.list.items[e.position.constant.Int()]
	}
	return u.lookUpIn(e.table, e.position.expr)
}

// A table is a constant list in memory, with an array for each hole of the pattern of its items.
type table struct {
	pattern value
	columns []*ir.Var
}

// tabulate gives nil unless the items are constants that one pattern covers.
func (u *unit) tabulate(items []value) *table {
	if _, areKnown := constantsOf(items); !areKnown || len(items) == 0 {
		return nil
	}
	t := &table{}
	for _, item := range items {
		t.pattern = u.join(t.pattern, item)
	}
	if firstUnusable(t.pattern) != nil {
		return nil
	}
	t.columns = u.variablesFor(t.pattern)
	for _, item := range items {
		for i, e := range u.flatten(nil, item, t.pattern) {
			column := t.columns[i]
			column.Name, column.Space, column.Values = "items", ir.Constant, append(column.Values, e)
		}
	}
	return t
}

func (u *unit) lookUpIn(t *table, index *ir.Expr) value {
	var parts []*ir.Expr
	for _, column := range t.columns {
		parts = append(parts, u.b.Let(ir.Load(column, index)))
	}
	return u.assemble(t.pattern, parts, nil)
}
