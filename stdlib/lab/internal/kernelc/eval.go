package kernelc

import (
	"cmp"
	"slices"

	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
)

// An env is the variables of one call.
type env struct {
	values map[interp.Variable]value
	cells  map[interp.Variable]*cell
	sets   map[interp.Variable]int // how many set! forms each variable has
	site   *site
	parent *env
	owner  int // where there is no parent, the capture whose closure has the other variables
}

// find gives the env that has x, or else the outermost.
func (e *env) find(x interp.Variable) *env {
	for e.parent != nil && e.values[x] == nil && e.cells[x] == nil {
		e = e.parent
	}
	return e
}

// countSets counts the set! forms in code.
func (u *unit) countSets(code *interp.Code, sets map[interp.Variable]int) {
	u.spend()
	if code.Op == interp.OpSet {
		sets[code.Vars[0]]++
	}
	for _, part := range code.Parts {
		u.countSets(part, sets)
	}
}

// eval writes code. Its results go to tail; with no tail it gives them.
func (u *unit) eval(code *interp.Code, e *env, tail *exit) value {
	u.enter()
	outer := u.pos
	var result value
	for code != nil {
		if code.Pos.IsValid() {
			u.at(code.Pos)
		}
		result, code = u.step(code, e, tail)
	}
	u.nesting--
	u.at(outer)
	return result
}

// step evaluates code, or does so up to its last part and gives that as the rest.
func (u *unit) step(code *interp.Code, e *env, tail *exit) (result value, rest *interp.Code) {
	u.spend()
	if arg := u.request.Expression.ArgFor(code); arg >= 0 {
		return u.give(tail, u.operands[arg]), nil
	}
	switch code.Op {
	case interp.OpConst:
		return u.give(tail, u.literal(code.Value)), nil
	case interp.OpRef:
		return u.give(tail, u.lookUp(code.Vars[0], e)), nil
	case interp.OpSet:
		u.set(code.Vars[0], code.Parts[0], e)
		return u.give(tail, void), nil
	case interp.OpIf:
		return u.conditional(code, e, tail)
	case interp.OpLambda:
		return u.give(tail, &closure{lambda: code, env: e}), nil
	case interp.OpCall:
		return u.application(code, e, tail), nil
	case interp.OpLet:
		u.let(code, e)
	case interp.OpLetrec:
		for i, x := range code.Vars {
			e.values[x] = u.eval(code.Parts[i], e, nil)
		}
	case interp.OpBegin:
		for _, part := range code.Parts[:len(code.Parts)-1] {
			u.eval(part, e, nil)
		}
	}
	return nil, code.Parts[len(code.Parts)-1]
}

func (u *unit) lookUp(x interp.Variable, e *env) value {
	e = e.find(x)
	v := e.values[x]
	switch c := e.cells[x]; {
	case c != nil:
		return u.read(c)
	case v == nil:
		v = u.free(e.owner, x)
	case e.sets[x] > 0 && isDatum(v, interp.Absent):
		u.fail("%s: undefined; cannot use before initialization", x.Name())
	}
	switch known := v.(type) {
	case *element:
		return u.fetched(known)
	case *boolean, *optional:
		return cmp.Or(u.narrowed[v], v)
	}
	return v
}

func (u *unit) let(code *interp.Code, e *env) {
	v := u.eval(code.Parts[0], e, nil)
	if len(code.Vars) == 1 {
		u.bind(code.Vars[0], v, e, !isOr(code))
		return
	}
	results, ok := v.(*tuple)
	if !ok || results.kind != severalKind || len(results.items) != len(code.Vars) {
		u.failAt(v, "result arity mismatch; expected %d values, but this gives %s", len(code.Vars), v.describe())
	}
	for i, x := range code.Vars {
		u.bind(x, results.items[i], e, true)
	}
}

func isRefTo(code *interp.Code, x interp.Variable) bool {
	return code.Op == interp.OpRef && code.Vars[0] == x
}

// isOr reports whether let keeps a value in order to give it if it is true, as or does.
func isOr(let *interp.Code) bool {
	body := let.Parts[1]
	return len(let.Vars) == 1 && body.Op == interp.OpIf && isRefTo(body.Parts[0], let.Vars[0]) &&
		isRefTo(body.Parts[1], let.Vars[0])
}

// macroNames are what macros call their variables. They name a variable of the C only for want of a better name.
var macroNames = []string{"result", "element", "sequence", "part", "key", "given", "argument"}

// bind gives x its value. If show is set, the C has a variable of that name.
func (u *unit) bind(x interp.Variable, v value, e *env, show bool) {
	// A definition that is mentioned before it is reached comes as an absent value and one set!.
	isDefinition := e.sets[x] == 1 && isDatum(v, interp.Absent)
	if e.sets[x] > 0 && !isDefinition {
		e.cells[x] = u.newCell(x, v, e.site)
		return
	}
	if a, ok := v.(*array); ok && !a.variable.Keep {
		a.variable.Name, a.variable.Keep = x.Name(), true
	}
	nameParts(v, x.Name(), show && !slices.Contains(macroNames, x.Name()))
	e.values[x] = v
}

func (u *unit) set(x interp.Variable, code *interp.Code, e *env) {
	home := e.find(x)
	if home.parent == nil {
		u.fail("set!: %s lives on the host, where a device cannot change it\n"+
			"  return the value, or write it to an array", x.Name())
	}
	v := u.eval(code, e, nil)
	if c := home.cells[x]; c != nil {
		u.write(c, v)
		return
	}
	nameParts(v, x.Name(), true)
	home.values[x] = v
}

func (u *unit) conditional(code *interp.Code, e *env, tail *exit) (result value, rest *interp.Code) {
	condition := u.eval(code.Parts[0], e, nil)
	u.who = "if"
	test := u.truth(condition)
	switch truth, isKnown := test.known(); {
	case isKnown && truth:
		return nil, code.Parts[1]
	case isKnown:
		return nil, code.Parts[2]
	}
	arm := func(body *interp.Code, outcome bool) func(*exit) {
		return func(x *exit) {
			n := narrowing{unit: u, env: e}
			defer n.undo()
			n.assume(code.Parts[0], outcome)
			u.eval(body, e, x)
		}
	}
	return u.branch(test, arm(code.Parts[1], true), arm(code.Parts[2], false), tail), nil
}

// A narrowing is what one arm of a branch knows about the variables in its test.
type narrowing struct {
	*unit
	env    *env
	values []value
	cells  []*cell
}

// assume notes what follows if test has this outcome. It sees through not, and and or.
func (n *narrowing) assume(test *interp.Code, outcome bool) {
	switch {
	case test.Op == interp.OpRef:
		n.narrow(test.Vars[0], outcome)
	case isCallOf(test, "not") && len(test.Parts) == 2:
		n.assume(test.Parts[1], !outcome)
	case test.Op == interp.OpIf && outcome && test.Parts[2].Op == interp.OpConst && !test.Parts[2].Value.Truthy():
		n.assumeOfValues(test.Parts[0], true)
		n.assume(test.Parts[1], true)
	case test.Op == interp.OpLet && !outcome && isOr(test):
		n.assumeOfValues(test.Parts[0], false)
		n.assume(test.Parts[1].Parts[2], false)
	}
}

// assumeOfValues is assume for a test after which other code has run, and may have set any cell.
func (n *narrowing) assumeOfValues(test *interp.Code, outcome bool) {
	before := len(n.cells)
	n.assume(test, outcome)
	for _, c := range n.cells[before:] {
		c.presentIn = nil
	}
}

func isCallOf(code *interp.Code, builtin string) bool {
	if code.Op != interp.OpCall || code.Parts[0].Op != interp.OpConst {
		return false
	}
	_, name := code.Parts[0].Value.Builtin()
	return name == builtin
}

func (n *narrowing) narrow(x interp.Variable, outcome bool) {
	home := n.env.find(x)
	if c := home.cells[x]; c != nil {
		if outcome {
			c.presentIn = n.frame.turn
			n.cells = append(n.cells, c)
		}
		return
	}
	v := cmp.Or(home.values[x], n.captured[sourceOf(home.owner, x)])
	var narrower value
	switch v := v.(type) {
	case *boolean:
		narrower = &boolean{expr: ir.Bool(outcome), onlyTest: v.onlyTest && outcome, sources: v.sources}
	case *optional:
		narrower = v.content
		if !outcome {
			narrower = knownTruth(false)
		}
	}
	if narrower != nil && n.narrowed[v] == nil {
		n.narrowed[v] = narrower
		n.values = append(n.values, v)
	}
}

func (n *narrowing) undo() {
	for _, v := range n.values {
		delete(n.narrowed, v)
	}
	for _, c := range n.cells {
		c.presentIn = nil
	}
}

func (u *unit) application(code *interp.Code, e *env, tail *exit) value {
	if isCallOf(code, "%done?") { // its argument is an element that may not exist
		x := code.Parts[1].Vars[0]
		return u.give(tail, u.isDone(e.find(x).values[x].(*element)))
	}
	f := u.eval(code.Parts[0], e, nil)
	if d, ok := f.(datum); ok {
		u.builtinFor(d.Value) // the procedure is the cause, whatever is wrong with its arguments
	}
	args := make([]value, len(code.Parts)-1)
	for i, part := range code.Parts[1:] {
		args[i] = u.eval(part, e, nil)
	}
	return u.apply(f, args, callSite{site: e.site, code: code, keywords: code.Keywords}, tail)
}

// A cell is a variable that set! changes.
type cell struct {
	name    interp.Variable
	site    *site
	fn      *function
	pattern value // nil until it has a value
	vars    []*ir.Var
	// presentIn is the turn in which a test has just shown that it is not #f.
	presentIn *turn
}

func (u *unit) newCell(x interp.Variable, first value, s *site) *cell {
	c := &cell{name: x, site: s, fn: u.fn}
	if !isDatum(first, interp.Absent) {
		u.write(c, first)
	}
	return c
}

func (u *unit) write(c *cell, v value) {
	if c.fn != u.fn {
		u.fail("set!: the procedure of a group operation cannot change %s", c.name.Name())
	}
	pattern := u.join(c.pattern, v)
	if c.pattern == nil {
		pattern = u.generalise(u.loosen(v), c.site.cells[c.name])
	}
	if x := firstUnusable(pattern); x != nil {
		u.fail("set!: on a device %s must keep one type and shape, but it is %s", c.name.Name(), x.describe())
	}
	if pattern != c.pattern {
		if c.pattern != nil {
			c.site.noteCell(c.name, pattern)
			u.stale = true
		}
		c.pattern, c.vars = pattern, u.variablesFor(pattern)
		nameParts(u.assemble(pattern, refsTo(c.vars), nil), c.name.Name(), true)
	}
	c.presentIn = nil
	u.b.AssignAll(c.vars, u.flatten(nil, v, pattern))
}

// read copies the cell, so that the value outlasts the next set!.
func (u *unit) read(c *cell) value {
	if c.pattern == nil {
		u.fail("%s: undefined; cannot use before initialization", c.name.Name())
	}
	copies := refsTo(c.vars)
	for i, ref := range copies {
		copies[i] = u.b.Copy(ref)
	}
	v := u.assemble(c.pattern, copies, nil)
	if o, ok := v.(*optional); ok && c.presentIn == u.frame.turn {
		return o.content
	}
	return v
}
