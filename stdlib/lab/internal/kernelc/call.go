package kernelc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

// A closure is a procedure written in Lisp.
type closure struct {
	lambda *interp.Code
	env    *env
	value  interp.Value // if it is from outside
}

// isOutside reports whether the host made p, so that it refers to no C variable.
func (p *closure) isOutside() bool { return p.env.vars == nil }

func nameOf(lambda *interp.Code) string { return cmp.Or(lambda.Name, "lambda") }

// A frame is a call whose body is being written.
type frame struct {
	proc     *closure
	args     []val
	site     *site
	fn       *function
	dest     *dest
	loop     *loop
	vars     []*dest // of a loop, for each argument that is on the device
	counters []*counter
}

// An instanceKey is a procedure with the types of its arguments.
type instanceKey struct {
	proc  interp.Value
	types string
}

// An instance is a procedure as a C function.
type instance struct {
	*function
	name   string
	result typ
	params []*Param
}

// apply calls f from the expression at, within the site s.
func (u *unit) apply(f val, args []val, keywords []string, s *site, at *interp.Code, d *dest) val {
	switch f.kind {
	case datum:
		return u.applyBuiltin(f.constant, args, keywords, s, at, d)
	case iterator:
		return u.give(d, u.fetch(f.iter))
	case procedure:
	default:
		u.who = "application"
		u.mismatch(f, "a procedure")
	}
	p := f.proc
	args = u.arrange(p.lambda, args, keywords)
	for _, running := range slices.Backward(u.frames) {
		if running.proc == p && slices.EqualFunc(running.args, args, sameStatic) {
			u.again(running, args, d)
			return val{}
		}
	}
	if len(u.frames) >= maxDepth {
		u.failRecursion(p)
	}
	if at != nil && p.isOutside() && !slices.ContainsFunc(args, func(v val) bool { return !v.isScalar() }) {
		if callee := u.instantiate(p, args); callee != nil {
			return u.give(d, u.callInstance(callee, args, d))
		}
	}
	return u.inline(p, args, s.within(at, p.lambda), d)
}

// arrange gives the argument for each variable of lambda.
func (u *unit) arrange(lambda *interp.Code, args []val, keywords []string) []val {
	given := len(args) - len(keywords)
	positional, keyed := args[:given], args[given:]
	for _, keyword := range keywords {
		if !slices.ContainsFunc(lambda.Params, func(p interp.Param) bool { return p.Keyword == keyword }) {
			u.fail("%s: takes no argument #:%s", nameOf(lambda), keyword)
		}
	}
	arranged := make([]val, len(lambda.Params))
	for i, p := range lambda.Params {
		switch k := slices.Index(keywords, p.Keyword); {
		case p.Rest:
			arranged[i], positional = gather(list, positional), nil
		case k >= 0:
			arranged[i] = keyed[k]
		case p.Keyword == "" && len(positional) > 0:
			arranged[i], positional = positional[0], positional[1:]
		case p.Optional:
			arranged[i] = u.literal(interp.Absent)
		default:
			u.fail("%s: arity mismatch; given %s, and none for %s", nameOf(lambda), wording.Count(given, "argument"), lambda.Vars[i].Name())
		}
	}
	if len(positional) > 0 {
		u.fail("%s: arity mismatch; given %s, which is %d too many", nameOf(lambda), wording.Count(given, "argument"), len(positional))
	}
	return arranged
}

// inline writes the body of p in place, as a loop if it calls itself.
func (u *unit) inline(p *closure, args []val, s *site, d *dest) val {
	args = u.leaveTurn(p, args)
	e := &env{vars: map[interp.Variable]binding{}, site: s, parent: p.env, assigned: p.env.assigned}
	if p.isOutside() {
		e.assigned = u.assignments(p.lambda, map[interp.Variable]bool{})
	}
	f := &frame{proc: p, args: args, site: s, fn: u.fn, dest: d}
	u.frames = append(u.frames, f)
	defer func() { u.frames = u.frames[:len(u.frames)-1] }()
	if !s.loops {
		for i, x := range p.lambda.Vars {
			u.bind(x, args[i], e)
		}
		return u.eval(p.lambda.Parts[0], e, d)
	}

	if f.loop = new(loop); d == nil {
		f.dest = u.declare(s.fact(p.lambda), "result", nil)
	}
	f.vars = make([]*dest, len(args))
	for i, x := range p.lambda.Vars {
		if !args[i].onDevice() {
			u.bind(x, args[i], e)
			continue
		}
		fact := s.factFor(factKey{variable: x})
		if !slices.Contains(macroNames, x.Name()) {
			fact.name = x.Name()
		}
		f.vars[i] = u.declare(fact, x.Name(), &args[i])
		f.vars[i].mutable = e.assigned[x]
		e.vars[x] = binding{variable: f.vars[i]}
	}
	u.emitLoop(f.loop, nameOf(p.lambda), u.aside(func() { u.eval(p.lambda.Parts[0], e, f.dest) }))
	if d == nil {
		return u.give(nil, u.get(f.dest))
	}
	return val{}
}

// leaveTurn moves on the counters of a loop whose next turn is written out anew, as when it also
// walks a list. It gives args as they were before that.
func (u *unit) leaveTurn(p *closure, args []val) []val {
	for _, f := range slices.Backward(u.frames) {
		if f.proc != p {
			continue
		}
		if len(f.counters) > 0 {
			for i, arg := range args {
				args[i] = u.snapshot(arg, p.lambda.Vars[i].Name())
			}
			u.advance(f)
		}
		break
	}
	return args
}

// again calls the procedure of f from within itself.
func (u *unit) again(f *frame, args []val, d *dest) {
	if f.fn != u.fn {
		u.needInline()
	}
	if !f.site.loops {
		f.site.loops = true
		u.retry()
	}
	if d != f.dest {
		u.failRecursion(f.proc)
	}
	// The variables change all at once, so a value that reads one before its own is saved first.
	for i, arg := range args {
		if f.vars[i] != nil && slices.ContainsFunc(f.vars[:i], func(d *dest) bool { return d != nil && arg.reads(d) }) {
			arg.items = nil
			args[i] = u.snapshot(arg, "next-"+f.vars[i].name)
		}
	}
	for i, variable := range f.vars {
		if variable != nil {
			u.put(variable, args[i])
		}
	}
	u.advance(f)
	u.emit(statement{op: opAgain, loop: f.loop})
}

func (v val) reads(d *dest) bool {
	return v.mentions(d.name) || v.mentions(d.present) || v.present.mentions(d.name) || v.present.mentions(d.present)
}

func (u *unit) failRecursion(p *closure) {
	u.fail("%s: a device has no stack, so a procedure can call itself there only in tail position\n"+
		"  write it as a loop with an accumulator", nameOf(p.lambda))
}

// needInline has the present function written in place of its calls, unless it is the outermost.
func (u *unit) needInline() {
	if !u.fn.isRoot {
		u.fn.site.inline = true
		u.retry()
	}
}

// instantiate writes p as a C function for args. It gives nil if p cannot be one.
func (u *unit) instantiate(p *closure, args []val) *instance {
	key := instanceKey{proc: p.value}
	for _, arg := range args {
		key.types += fmt.Sprint(arg.typ)
	}
	s := u.siteOf(key)
	if known := u.instances[key]; known != nil || s.inline {
		return known
	}
	caller := u.fn
	u.fn = newFunction(s)
	var declarations []string
	params := make([]val, len(args))
	for i, arg := range args {
		params[i] = val{typ: arg.typ, expr: atom(u.localName(p.lambda.Vars[i].Name()))}
		params[i].orFalse = false
		declarations = append(declarations, arg.cName()+" "+params[i].c)
	}
	result := &dest{returns: true, fact: s.fact(nil)}
	u.inline(p, params, s.within(nil, p.lambda), result)
	callee := &instance{function: u.fn, result: result.fact.typ, params: u.usedParams()}
	if callee.result.kind == never {
		u.needInline()
	}
	for _, p := range callee.params {
		declarations = append(declarations, p.Declaration())
	}
	callee.name = u.addFunction(nameOf(p.lambda), define(callee.result.cName()+" "+placeholder, declarations, u.fn.block))
	u.fn, u.instances[key] = caller, callee
	return callee
}

func (u *unit) callInstance(callee *instance, args []val, d *dest) val {
	v := val{typ: callee.result, volatile: callee.reads}
	var exprs []expr
	for _, arg := range args {
		exprs, v.volatile, v.sources = append(exprs, arg.expr), v.volatile || arg.volatile, append(v.sources, arg.sources...)
	}
	for _, p := range callee.params {
		u.use(p)
		exprs = append(exprs, atom(p.Name))
	}
	v.expr, u.fn.reads = call(callee.name, exprs...), u.fn.reads || callee.reads
	if callee.effects {
		return u.perform(v, d)
	}
	return v
}

// perform evaluates v, which has a side effect, here and once.
func (u *unit) perform(v val, d *dest) val {
	u.fn.effects = true
	if !v.onDevice() || d != nil && d.fact == nil {
		u.line("%s;", v.c)
		return void
	}
	return u.snapshot(v, "result")
}
