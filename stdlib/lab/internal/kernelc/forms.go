package kernelc

import (
	"slices"

	"github.com/clrepl/clrepl/interp"
)

// An env is the variables of one call.
type env struct {
	vars     map[interp.Variable]binding
	assigned map[interp.Variable]bool
	site     *site
	parent   *env
	owner    int // where there is no parent, the capture whose closure has the other variables
}

// A binding is a value, or a variable that is assigned.
type binding struct {
	val
	variable *dest
}

func (e *env) find(x interp.Variable) (b binding, owner int, found bool) {
	for ; ; e = e.parent {
		if b, found = e.vars[x]; found || e.parent == nil {
			return b, e.owner, found
		}
	}
}

// assignments notes the variables that code sets.
func (u *unit) assignments(code *interp.Code, set map[interp.Variable]bool) map[interp.Variable]bool {
	u.spend()
	if code.Op == interp.OpSet {
		set[code.Vars[0]] = true
	}
	for _, part := range code.Parts {
		u.assignments(part, set)
	}
	return set
}

// eval writes code. Its results go to d; with no d it gives them.
func (u *unit) eval(code *interp.Code, e *env, d *dest) val {
	u.spend()
	outer := u.pos
	if code.Pos.IsValid() {
		u.pos = code.Pos
	}
	if u.nesting++; u.nesting > maxNesting {
		u.tooLarge()
	}
	v := u.form(code, e, d)
	u.nesting--
	if len(v.c) > maxText {
		u.tooLarge()
	}
	u.pos = outer
	return v
}

func (u *unit) form(code *interp.Code, e *env, d *dest) val {
	switch code.Op {
	case interp.OpConst:
		return u.give(d, u.literal(code.Value))
	case interp.OpRef:
		b, owner, found := e.find(code.Vars[0])
		if !found {
			b.val = u.free(owner, code.Vars[0])
		} else if b.variable != nil {
			b.val = u.get(b.variable)
		}
		return u.give(d, b.val)
	case interp.OpSet:
		b, _, found := e.find(code.Vars[0])
		if !found {
			u.fail("set!: %s lives on the host, where a device cannot change it\n  return the value, or write it to an array", code.Vars[0].Name())
		}
		u.put(b.variable, u.eval(code.Parts[0], e, nil))
		return u.give(d, void)
	case interp.OpIf:
		return u.conditional(code, u.eval(code.Parts[0], e, nil), e, d)
	case interp.OpLet:
		return u.let(code, e, d)
	case interp.OpLambda:
		return u.give(d, val{typ: typ{kind: procedure}, proc: &closure{lambda: code, env: e}})
	case interp.OpCall:
		return u.application(code, e, d)
	case interp.OpLetrec:
		for i, x := range code.Vars {
			e.vars[x] = binding{val: u.eval(code.Parts[i], e, nil)}
		}
	case interp.OpBegin:
		for _, part := range code.Parts[:len(code.Parts)-1] {
			u.eval(part, e, &dest{})
		}
	}
	return u.eval(code.Parts[len(code.Parts)-1], e, d)
}

// give is put for the value of the present form.
func (u *unit) give(d *dest, v val) val {
	if v.kind != unusable || !v.pos.IsValid() {
		v.pos = u.pos
	}
	return u.put(d, v)
}

func (u *unit) let(code *interp.Code, e *env, d *dest) val {
	if len(code.Vars) == 1 {
		u.naming = code.Vars[0].Name()
	}
	v, body := u.eval(code.Parts[0], e, nil), code.Parts[1]
	u.naming = ""
	switch n := len(code.Vars); {
	case n == 1 && v.kind == boolean && isOr(code):
		e.vars[code.Vars[0]] = binding{val: knownTruth(true)}
		return u.conditional(body, v, e, d)
	case n == 1:
		u.bind(code.Vars[0], v, e)
	case v.kind == several && len(v.items) == n:
		for i, x := range code.Vars {
			u.bind(x, v.items[i], e)
		}
	default:
		u.fail("result arity mismatch; expected %d values, but this gives %s", n, v.describe())
	}
	return u.eval(body, e, d)
}

// isOr reports whether let only keeps a value in order to give it if it is true, as or does.
func isOr(let *interp.Code) bool {
	x, body := let.Vars[0], let.Parts[1]
	isRef := func(c *interp.Code) bool { return c.Op == interp.OpRef && c.Vars[0] == x }
	var mentions func(c *interp.Code) bool
	mentions = func(c *interp.Code) bool { return slices.Contains(c.Vars, x) || slices.ContainsFunc(c.Parts, mentions) }
	return body.Op == interp.OpIf && isRef(body.Parts[0]) && isRef(body.Parts[1]) && !mentions(body.Parts[2])
}

// macroNames are what the for family calls its variables.
var macroNames = []string{"i", "result", "element", "sequence"}

func (u *unit) bind(x interp.Variable, v val, e *env) {
	if v.unread {
		v.unread = false
		e.vars[x] = binding{val: v}
		return
	}
	if e.assigned[x] {
		first := &v
		if v.known && v.constant == interp.Absent {
			first = nil
		}
		d := u.declare(e.site.factFor(factKey{variable: x}), x.Name(), first)
		d.mutable = true
		e.vars[x] = binding{variable: d}
		return
	}
	if v.fact != nil && v.fact.name == "" && !v.volatile && !slices.Contains(macroNames, x.Name()) {
		v.fact.name, u.stale = x.Name(), true
	}
	e.vars[x] = binding{val: u.settle(v, x.Name())}
}

func (u *unit) conditional(code *interp.Code, test val, e *env, d *dest) val {
	u.who = "if"
	if test = u.truth(test); test.known && test.constant.Truthy() {
		return u.eval(code.Parts[1], e, d)
	} else if test.known {
		return u.eval(code.Parts[2], e, d)
	}
	var a, b val
	then := u.aside(func() { a = u.eval(code.Parts[1], e, d) })
	otherwise := u.aside(func() { b = u.eval(code.Parts[2], e, d) })
	if d != nil {
		u.emitBranch(test.expr, then, otherwise)
		return val{}
	}
	if t := u.join(a.typ, b.typ); len(then)+len(otherwise) == 0 && (t.isScalar() || t.kind == truthOf) {
		return val{typ: t, expr: choice(test.expr, u.fitted(a, t), u.fitted(b, t)), pos: u.pos,
			volatile: test.volatile || a.volatile || b.volatile, sources: slices.Concat(test.sources, a.sources, b.sources)}
	}
	d = u.declare(e.site.fact(code), "result", nil)
	then = append(then, u.aside(func() { u.put(d, a) })...)
	otherwise = append(otherwise, u.aside(func() { u.put(d, b) })...)
	u.emitBranch(test.expr, then, otherwise)
	return u.give(nil, u.get(d))
}

func (u *unit) application(code *interp.Code, e *env, d *dest) val {
	f := u.eval(code.Parts[0], e, nil)
	if f.kind == datum {
		u.lookUp(f.constant) // the procedure is the cause, whatever is wrong with its arguments
	}
	args := make([]val, len(code.Parts)-1)
	for i, part := range code.Parts[1:] {
		statements := u.aside(func() { args[i] = u.eval(part, e, nil) })
		for j := range i {
			if len(statements) > 0 && args[j].volatile {
				args[j] = u.settle(args[j], "earlier")
			}
		}
		u.fn.block = append(u.fn.block, statements...)
	}
	return u.apply(f, args, code.Keywords, e.site, code, d)
}
