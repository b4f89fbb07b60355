package kernelc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

// A closure is a procedure written in Lisp.
type closure struct {
	lambda  *interp.Code
	env     *env
	outside interp.Value // the procedure itself, if the host made it
	running *frame       // its innermost call that is being written
}

// isOutside reports whether the host made p, so that it refers to no variable of the device.
func (p *closure) isOutside() bool { return p.env.parent == nil }

func nameOf(lambda *interp.Code) string { return cmp.Or(lambda.Name, "lambda") }

// A site is a procedure's body in one place of use. It keeps what attempts have learnt of it there.
type site struct {
	pattern value // of its arguments, if it is a loop
	cells   map[interp.Variable]value
	within  map[siteKey]*site
}

// A siteKey is a call within a body, or with no code a later turn. The ordinal tells apart the calls that one builtin
// makes, and the turns.
type siteKey struct {
	call, lambda *interp.Code
	ordinal      int
}

func (s *site) at(key siteKey) *site {
	if s.within == nil {
		s.within = map[siteKey]*site{}
	}
	if s.within[key] == nil {
		s.within[key] = &site{}
	}
	return s.within[key]
}

func (s *site) noteCell(x interp.Variable, pattern value) {
	if s.cells == nil {
		s.cells = map[interp.Variable]value{}
	}
	s.cells[x] = pattern
}

func (u *unit) siteOf(key instanceKey) *site {
	if u.sites[key] == nil {
		u.sites[key] = &site{}
	}
	return u.sites[key]
}

// A callSite is where a procedure is applied. The outermost call has no code.
type callSite struct {
	site     *site
	code     *interp.Code
	keywords []string // of the last arguments
}

// nth is the place of one of the calls that a builtin makes.
func (c callSite) nth(n int) callSite {
	return callSite{site: c.site.at(siteKey{call: c.code, ordinal: n + 1}), code: c.code}
}

// apply calls f. Its results go to tail; with no tail it gives them.
func (u *unit) apply(f value, args []value, at callSite, tail *exit) value {
	switch f := f.(type) {
	case datum:
		return u.applyBuiltin(f.Value, args, at, tail)
	case *sequence:
		return u.give(tail, u.nextElement(f))
	case *closure:
		return u.applyClosure(f, u.arrange(f.lambda, args, at.keywords), at, tail)
	}
	u.who = "application"
	u.mismatch(f, "a procedure")
	return nil
}

func (u *unit) applyClosure(p *closure, args []value, at callSite, tail *exit) value {
	switch running := p.running; {
	case running == nil && at.code != nil && p.isOutside() && !u.persists:
		if callee := u.instantiate(p, args); callee != nil {
			return u.give(tail, u.callInstance(callee, args))
		}
	case running == nil:
	case running.fn != u.fn:
		u.needInline()
	case running.exit == tail:
		u.jump(running, args)
		return nil
	default:
		u.checkProgress(running, args)
	}
	s := at.site.at(siteKey{call: at.code, lambda: p.lambda})
	return u.into(tail, func(x *exit) { u.inline(p, args, s, x) })
}

// checkProgress lets a procedure call itself other than in tail position, if something that is known has changed: a
// list has become shorter, or a count is another. Such calls are written out, and must end while compiling.
func (u *unit) checkProgress(running *frame, args []value) {
	var counts sources
	for i, arg := range args {
		earlier := running.turn.pattern.items[i]
		if n, ok := arg.(*number); ok && n.isInteger() {
			if n.isKnown && !sameConstant(earlier, n) {
				return
			}
			counts = counts.with(n.sources)
		}
		if firstUnusable(u.join(earlier, arg)) != nil {
			return
		}
	}
	u.specialise(counts, byValue)
	panic(deadEnd{u.recursionError(running.proc)})
}

func (u *unit) recursionError(p *closure) error {
	return u.errorf("%s: a device has no stack, so a procedure can call itself there only in tail position, "+
		"or to a depth that is known beforehand\n  write it as a loop with an accumulator", nameOf(p.lambda))
}

// arrange gives the argument for each variable of lambda.
func (u *unit) arrange(lambda *interp.Code, args []value, keywords []string) []value {
	given := len(args) - len(keywords)
	positional, keyed := args[:given], args[given:]
	for _, keyword := range keywords {
		if !slices.ContainsFunc(lambda.Params, func(p interp.Param) bool { return p.Keyword == keyword }) {
			u.fail("%s: takes no argument #:%s", nameOf(lambda), keyword)
		}
	}
	arranged := make([]value, len(lambda.Params))
	for i, p := range lambda.Params {
		switch k := slices.Index(keywords, p.Keyword); {
		case p.Rest:
			arranged[i], positional = listOf(positional...), nil
		case k >= 0:
			arranged[i] = keyed[k]
		case p.Keyword == "" && len(positional) > 0:
			arranged[i], positional = positional[0], positional[1:]
		case p.Optional:
			arranged[i] = datum{interp.Absent}
		default:
			u.fail("%s: arity mismatch; given %s, and none for %s",
				nameOf(lambda), wording.Count(given, "argument"), lambda.Vars[i].Name())
		}
	}
	if len(positional) > 0 {
		u.fail("%s: arity mismatch; given %s, which is %d too many",
			nameOf(lambda), wording.Count(given, "argument"), len(positional))
	}
	return arranged
}

// maxFunctionValues is the most scalars that a function takes or gives. Beyond that it is written in place.
const maxFunctionValues = 32

// An instanceKey is a procedure with a code for the pattern of its arguments.
type instanceKey struct {
	proc      interp.Value
	arguments string
}

// An instance is a procedure as a function of the IR.
type instance struct {
	*ir.Func
	arguments, result value // patterns
}

// appendCode encodes the pattern p, and reports whether a function can take such an argument.
func (u *unit) appendCode(code []byte, p value) ([]byte, bool) {
	switch p := p.(type) {
	case *number:
		code = fmt.Append(code, "n", p.numberType)
		if f := p.fraction; f != nil {
			code = fmt.Append(code, f.numerator.numberType, f.denominator.numberType)
		}
	case *boolean:
		code = fmt.Append(code, "b", p.onlyTest, isFalse(p))
	case *complexNumber:
		code = append(code, 'z')
	case *symbol:
		code = append(code, 's')
	case *optional:
		return u.appendCode(append(code, '?'), p.content)
	case datum:
		if !isSymbol(p) && p.Value != interp.Absent {
			return nil, false
		}
		code = fmt.Appendf(code, "d%t%q", isSymbol(p), p.Text())
	case *tuple:
		code = fmt.Appendf(code, "(%d %d %v %p", p.kind, len(p.items), p.record, p.declared)
		for _, item := range p.items {
			var ok bool
			if code, ok = u.appendCode(code, item); !ok {
				return nil, false
			}
		}
	default:
		return nil, false
	}
	return code, true
}

// isConstantList reports whether v is a list that is better known than passed.
func isConstantList(v value) bool {
	t, ok := v.(*tuple)
	if !ok || t.kind != listKind {
		return false
	}
	_, isKnown := constantsOf(t.items)
	return isKnown && !slices.ContainsFunc(t.items, isFloat)
}

// instantiate writes p as a function for args. It gives nil if p cannot be one, or has an error as one.
func (u *unit) instantiate(p *closure, args []value) *instance {
	if slices.ContainsFunc(args, isConstantList) {
		return nil
	}
	arguments := u.loosen(listOf(args...))
	code, ok := u.appendCode(nil, arguments)
	if !ok {
		return nil
	}
	key := instanceKey{p.outside, string(code)}
	callee, isTried := u.instances[key]
	if !isTried {
		callee = u.writeInstance(p, arguments, u.siteOf(key))
		u.instances[key] = callee
	}
	return callee
}

func (u *unit) writeInstance(p *closure, arguments value, s *site) (callee *instance) {
	params := u.variablesFor(arguments)
	if len(params) > maxFunctionValues {
		return nil
	}
	since := len(u.arrivals)
	defer func() { u.arrivals = u.arrivals[:since] }()
	u.withinFunction(&function{isOptional: true}, func() {
		args := u.assemble(arguments, refsTo(params), nil).(*tuple).items
		for i, arg := range args {
			nameParts(arg, p.lambda.Vars[i].Name(), true)
		}
		results := u.arrivalsOf(func(x *exit) { u.inline(p, args, s, x) })
		result := u.loosen(u.patternOf(results))
		if u.firstError(since) == nil && isData(result) && len(u.variablesFor(result)) <= maxFunctionValues {
			callee = &instance{u.finishFunction(nameOf(p.lambda), params, results, result), arguments, result}
		}
	})
	return callee
}

// withinFunction has write start a function of its own, which it may give up by needInline.
func (u *unit) withinFunction(fn *function, write func()) {
	b, caller, narrowed, decisions, pos, nesting := u.b, u.fn, u.narrowed, u.decisions, u.pos, u.nesting
	defer func() {
		u.b, u.fn, u.narrowed, u.decisions, u.nesting = b, caller, narrowed, decisions, nesting
		if fn.isOptional && u.isGivingUp {
			u.unwinding, u.isGivingUp = false, false
			_ = recover() // it is the one from needInline
		}
		if !u.unwinding {
			u.at(pos)
		}
	}()
	u.b, u.fn, u.narrowed, u.decisions = u.program.NewBuilder(), fn, map[value]value{}, nil
	write()
}

// finishFunction has each path return its value as one of the pattern result.
func (u *unit) finishFunction(name string, params []*ir.Var, results []arrival, result value) *ir.Func {
	var types []*dtype.Type
	for _, v := range u.variablesFor(result) {
		types = append(types, v.Type)
	}
	for _, a := range results {
		if len(types) > 0 {
			u.fill(a, func() { u.b.Return(u.flatten(nil, a.value, result)...) })
		}
	}
	return u.b.Finish(name, params, types)
}

func (u *unit) callInstance(callee *instance, args []value) value {
	given := listOf(args...)
	if callee.Effects&ir.Waits != 0 {
		u.barriers++
	}
	results := u.b.Call(callee.Func, u.flatten(nil, given, callee.arguments)...)
	return u.assemble(callee.result, results, sourcesOf(given))
}
