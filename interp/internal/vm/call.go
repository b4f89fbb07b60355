package vm

import (
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A call from Go is linked to one of these, and so returns to Go.
var (
	returnOne = Instr{Op: OpHalt}
	returnAny = Instr{Op: OpHalt, Flags: AnyResults}
	// returnScratch is returnOne for a frame of scratchFrame.
	returnScratch = returnOne
)

// Apply calls f, which must give one value.
func (m *Machine) Apply(f value.Value, args ...value.Value) (value.Value, error) {
	return m.apply(&returnOne, f, args)
}

// ApplyAny calls f, which may give any number of values, packed as by value.Values.
func (m *Machine) ApplyAny(f value.Value, args ...value.Value) (value.Value, error) {
	return m.apply(&returnAny, f, args)
}

// ApplyKeywords is ApplyAny where the last len(keywords) of args belong to those keywords.
func (m *Machine) ApplyKeywords(f value.Value, args, keywords []value.Value) (value.Value, error) {
	if len(keywords) == 0 {
		return m.apply(&returnAny, f, args)
	}
	return m.enter(&returnAny, f, args, keywords)
}

// ApplyAside is Apply for code that has no way to fail, such as a table's lookup. After an error
// it gives #f and calls nothing more, and the running builtin fails with that error when it returns.
func (m *Machine) ApplyAside(f value.Value, args ...value.Value) value.Value {
	if m.aside == nil {
		result, err := m.Apply(f, args...)
		if m.aside = err; err == nil {
			return result
		}
	}
	return value.False
}

// Nest runs f as a call through a builtin. Go code whose depth of recursion a script decides uses it.
func (m *Machine) Nest(f func() (value.Value, error)) (value.Value, error) {
	if m.reentries >= MaxReentries {
		return value.Void, tooDeep(MaxReentries, "nested calls through builtins")
	}
	if err := m.Spend(1); err != nil {
		return value.Void, err
	}
	m.reentries++
	result, err := f()
	m.reentries--
	return result, err
}

type pendingCall struct {
	procedure      value.Value
	args, keywords []value.Value
}

var tailCallMarker = value.Tagged(value.KindMarker, unsafe.Pointer(new(byte)))

// TailCall is what a builtin returns to have f called in its place, as by ApplyKeywords.
func (m *Machine) TailCall(f value.Value, args, keywords []value.Value) (value.Value, error) {
	m.pending = pendingCall{f, append(m.pending.args[:0], args...), keywords}
	return tailCallMarker, nil
}

// linkToGo fills in the header of a frame at r, for a call from the running builtin. The register
// below the header leads Site to that builtin.
func (m *Machine) linkToGo(r unsafe.Pointer, link *Instr, f value.Value) {
	*at(r, -headerSize-RegisterSize) = value.Int(m.frame)
	*at(r, -headerSize) = value.Value{P: unsafe.Pointer(link), N: m.stack[m.frame-FrameHeader].N + 1}
	*at(r, -RegisterSize) = f
}

// apply is the short way through enter, for a closure that takes args as they stand. Builtins such as map and sort
// spend much of their time here.
//
//go:nocheckptr
func (m *Machine) apply(link *Instr, f value.Value, args []value.Value) (value.Value, error) {
	if !f.Is(value.KindClosure) || m.reentries >= MaxReentries {
		return m.enter(link, f, args, nil)
	}
	frame, top, proto := m.frame, m.top, (*Closure)(f.P).Proto
	base := top + 1 + FrameHeader
	if int(proto.Exact) != len(args) || base+int(proto.FrameSize/RegisterSize) >= len(m.stack) || !m.tick() {
		return m.enter(link, f, args, nil)
	}
	r := m.address(base)
	m.linkToGo(r, link, f)
	for i := range args {
		set(at(r, int32(i)*RegisterSize), &args[i])
	}
	m.reentries++
	result, err := m.run(unsafe.SliceData(proto.Code), r)
	if m.meter != nil {
		m.meterOutcome(frame, top, result, err)
	}
	m.reentries--
	m.frame, m.top = frame, top
	return result, err
}

// enter is the general way for Go to call a procedure.
func (m *Machine) enter(link *Instr, f value.Value, args, keywords []value.Value) (value.Value, error) {
	frame, top := m.frame, m.top
	base := top + 1 + FrameHeader
	if m.reentries >= MaxReentries {
		return value.Void, tooDeep(MaxReentries, "nested calls through builtins")
	}
	if end := base + len(args); end >= len(m.stack) {
		if err := m.ensure(end); err != nil {
			return value.Void, err
		}
	}
	m.linkToGo(m.address(base), link, f)
	for i := range args {
		set(&m.stack[base+i], &args[i])
	}

	m.reentries++
	result, closure, err := m.dispatch(base, len(args), keywords)
	if closure != nil {
		result, err = m.run(unsafe.SliceData(closure.Proto.Code), m.address(base))
	} else if err == nil && link.Flags&AnyResults == 0 && result.Is(value.KindValues) {
		err = WrongResults(1, len(result.Results()))
	}
	if m.meter != nil {
		m.meterOutcome(frame, top, result, err)
	}
	m.reentries--
	m.frame, m.top = frame, top
	return result, err
}

// meterOutcome tells the meter how a call ended that the builtin with this frame and top made.
func (m *Machine) meterOutcome(frame, top int, result value.Value, err error) {
	switch {
	case isPause(err):
	case err != nil:
		clear(m.stack[top:max(top, m.top)]) // What the failed frames held must not count against the next.
	case frame > FrameHeader:
		m.meter.note(result) // The builtin may keep it, as map does.
	}
}

// dispatch is the general way to call the procedure of the linked frame at base. It gives the
// result of a native, or the closure that the frame is now ready to run.
func (m *Machine) dispatch(base, argc int, keywords []value.Value) (value.Value, *Closure, error) {
	for {
		m.frame, m.top = base, base+argc
		if err := m.Spend(1); err != nil {
			return value.Void, nil, err
		}
		f := m.stack[base-1]
		switch {
		case f.Is(value.KindClosure):
			if err := m.prepare(f, base, argc, keywords); err != nil {
				return value.Void, nil, err
			}
			return value.Void, AsClosure(f), nil
		case f.Is(value.KindNative):
			if len(keywords) == 0 {
				if result, done := AsNative(f).tryQuick(m.stack[base:m.top:m.top]); done {
					return result, nil, nil
				}
			}
			result, err := m.callNative(AsNative(f), base, argc, keywords)
			if err != nil || result != tailCallMarker {
				return result, nil, err
			}
		case f.IsProcedure():
			target, takesSelf := structProcedure(f)
			first := base
			if takesSelf {
				first--
			}
			_, _ = m.TailCall(target, m.stack[first:base+argc], keywords)
		default:
			return value.Void, nil, notAProcedure(f)
		}
		var err error
		if argc, keywords, err = m.loadPending(base); err != nil {
			return value.Void, nil, err
		}
	}
}

func (m *Machine) loadPending(base int) (argc int, keywords []value.Value, err error) {
	call := m.pending
	if err := m.ensure(base + len(call.args)); err != nil {
		return 0, nil, err
	}
	m.stack[base-1] = call.procedure
	copy(m.stack[base:], call.args)
	clear(call.args)
	m.pending.procedure = value.Void
	return len(call.args), call.keywords, nil
}

func (m *Machine) prepare(f value.Value, base, argc int, keywords []value.Value) error {
	if int64(m.stack[base-FrameHeader].N) > m.deepest {
		return tooDeep(m.MaxDepth, "nested calls")
	}
	proto := AsClosure(f).Proto
	argc, err := m.arrange(f, &proto.Params, base, argc, keywords)
	if err != nil {
		return err
	}
	if err := m.ensure(base + int(proto.FrameSize/RegisterSize)); err != nil {
		return err
	}
	if proto.Rest {
		rest := base + proto.fixed()
		m.stack[rest] = value.List(m.stack[rest : base+argc]...)
	}
	return nil
}

func (m *Machine) callNative(n *Native, base, argc int, keywords []value.Value) (result value.Value, err error) {
	if len(keywords) > 0 && n.Forward != nil {
		result, err = n.Forward(m, m.stack[base:base+argc:base+argc], keywords)
	} else if argc, err = m.arrange(n.Value(), &n.Params, base, argc, keywords); err == nil {
		m.top = base + argc
		result, err = n.invoke(m, m.stack[base:m.top:m.top])
	}
	if err != nil {
		return value.Void, m.Blame(n.Name, err)
	}
	return result, nil
}

// tryQuick takes the short way through n, if it has one for args.
func (n *Native) tryQuick(args []value.Value) (result value.Value, done bool) {
	if n.Quick == nil || !n.Exactly(len(args)) {
		return value.Void, false
	}
	return n.Quick(args)
}

func (n *Native) invoke(m *Machine, args []value.Value) (value.Value, error) {
	if n.types != nil {
		if i := n.firstRefused(args); i >= 0 {
			return n.invokeRefused(m, args, i)
		}
	}
	result, err := n.Fn(m, args)
	if m.aside != nil {
		err, m.aside = m.aside, nil
	}
	if result.Is(value.KindNative) {
		m.Adopt(result)
	}
	if m.meter != nil && err == nil {
		m.meter.noteCall(args, result)
	}
	return result, err
}

// Blame puts the name of a builtin on its error. A builtin that gave up because the run was cancelled reports
// just that, which no handler can catch.
func (m *Machine) Blame(name string, err error) error {
	if escape, ok := errors.AsType[*Escape](err); ok {
		return escape
	}
	e := exn.Wrap(err)
	if ended := m.Context().Err(); ended != nil && !e.Fatal {
		stop := exn.Wrap(m.Stopped())
		// The builtin may add what stopping it has cost.
		if errors.Is(err, ended) && strings.HasPrefix(e.Message, stop.Message) {
			stop.Message = e.Message
		}
		return stop
	}
	return e.From(name)
}

// arrange puts the arguments of a call of f in the order that Params describes, and counts them.
func (m *Machine) arrange(f value.Value, p *Params, base, argc int, keywords []value.Value) (int, error) {
	positional := argc - len(keywords)
	if !p.Accepts(positional) {
		return 0, WrongCount(f, positional)
	}
	named := p.Required + p.Optional
	if len(keywords) == 0 && len(p.Keywords) == 0 && positional >= named {
		return argc, nil
	}
	extra := max(positional-named, 0)
	total := p.fixed() + extra
	// The keyword values wait above both the old and the new arguments.
	waiting := base + max(total, argc)
	if err := m.ensure(waiting + len(keywords)); err != nil {
		return 0, err
	}
	args := m.stack[base:]
	given := m.stack[waiting : waiting+len(keywords)]
	copy(given, args[positional:argc])
	copy(args[p.fixed():total], args[positional-extra:positional])
	for i := positional - extra; i < p.fixed(); i++ {
		args[i] = value.Absent
	}
	for i, keyword := range keywords {
		slot := slices.IndexFunc(p.Keywords, func(k KeywordParam) bool { return k.Keyword == keyword })
		if slot < 0 {
			return 0, unknownKeyword(f, p, keyword)
		}
		args[named+slot] = given[i]
	}
	for i, k := range p.Keywords {
		if k.Required && args[named+i] == value.Absent {
			return 0, keywordError(f, "required keyword argument not supplied", "required keyword", k.Keyword, "")
		}
	}
	return total, nil
}

func unknownKeyword(f value.Value, p *Params, keyword value.Value) error {
	var known []string
	for _, k := range p.Keywords {
		known = append(known, k.Keyword.Name())
	}
	hint := ""
	if near := exn.Nearest(keyword.Name(), slices.Values(known)); near != "" {
		hint = "\n  did you mean #:" + near + "?"
	}
	return keywordError(f, "procedure does not expect an argument with given keyword", "given keyword", keyword, hint)
}
