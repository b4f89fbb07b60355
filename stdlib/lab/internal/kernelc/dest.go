package kernelc

import (
	"slices"

	"github.com/clrepl/clrepl/interp"
)

// A site is a procedure's body in one place of use. It keeps what passes have learnt of it there.
type site struct {
	loops  bool // the procedure calls itself
	inline bool // it cannot be a C function
	facts  map[factKey]*fact
	calls  map[[2]*interp.Code]*site
}

// A factKey is a variable, or an expression whose value needs one.
type factKey struct {
	variable interp.Variable
	code     *interp.Code
}

// A fact is what is known of a C variable that is assigned more than once.
type fact struct {
	typ   typ
	name  string // if the user's code has a better one than the macro that made it
	why   string // it is unusable
	where interp.Position
	parts []*fact
}

func newSite() *site { return &site{facts: map[factKey]*fact{}, calls: map[[2]*interp.Code]*site{}} }

func (u *unit) siteOf(key instanceKey) *site {
	if u.sites[key] == nil {
		u.sites[key] = newSite()
	}
	return u.sites[key]
}

func (s *site) within(call, lambda *interp.Code) *site {
	key := [2]*interp.Code{call, lambda}
	if s.calls[key] == nil {
		s.calls[key] = newSite()
	}
	return s.calls[key]
}

func (s *site) fact(code *interp.Code) *fact { return s.factFor(factKey{code: code}) }

func (s *site) factFor(key factKey) *fact {
	if s.facts[key] == nil {
		s.facts[key] = &fact{}
	}
	return s.facts[key]
}

// A dest is where the results of an expression go: to a variable, to the function's caller, or
// with no fact, nowhere. Two calls are in the same tail position if they have the same dest.
type dest struct {
	fact          *fact
	returns       bool
	name, present string // of the C variables
	mutable       bool   // by set!
	first         *val   // that was put
	parts         []*dest
}

// declare makes a variable. A first value, if given, saves a separate assignment.
func (u *unit) declare(f *fact, name string, first *val) *dest {
	d := &dest{fact: f}
	if f.name != "" {
		name = f.name
	}
	if first != nil {
		u.widen(d, *first)
	}
	for _, part := range f.parts {
		d.parts = append(d.parts, u.declare(part, name, nil))
	}
	if f.typ.onDevice() {
		d.name = u.localName(name)
		if first != nil && f.typ.isScalar() {
			u.line("%s %s = %s;", f.typ.cName(), d.name, u.fitted(*first, f.typ).c)
			return d
		} else if f.typ.kind == number && f.typ.orFalse {
			d.present = u.localName("has-" + name)
			u.line("%s %s = 0;", f.typ.cName(), d.name)
			u.line("bool %s;", d.present)
		} else {
			u.line("%s %s;", f.typ.cName(), d.name)
		}
	}
	if first != nil {
		u.put(d, *first)
	}
	return d
}

// widen makes d's type hold v too.
func (u *unit) widen(d *dest, v val) {
	f := d.fact
	t := u.join(f.typ, v.typ)
	if d.first == nil {
		d.first = &v
	}
	// Other values may refer to C variables that are out of scope where d is read.
	lasting := v.known || v.kind == nothing || v.kind == array && v.array.space != "" || v.kind == procedure && v.proc.isOutside()
	switch {
	case f.typ.kind == unusable:
	case v.kind == unusable:
		f.why, f.where = v.why, v.pos
	case t.kind == unusable, t.kind == several && len(v.items) != len(d.first.items):
		t.kind, f.why, f.where = unusable, d.first.describe()+" in one case and "+v.describe()+" in another", v.pos
		if v.kind == nothing || d.first.kind == nothing {
			f.why += "\n  cond and case need an else, and when gives no value"
		}
	case !t.onDevice() && t.kind != several && (!lasting || !sameStatic(*d.first, v)):
		t.kind, f.why, f.where = unusable, v.describe()+" that is chosen as the code runs; only numbers and booleans can be", v.pos
	}
	for t.kind == several && len(f.parts) < len(v.items) {
		f.parts = append(f.parts, &fact{})
	}
	if t != f.typ {
		f.typ, u.stale = t, true
	}
}

// sameStatic reports whether a and b are alike in all that is not left to the device.
func sameStatic(a, b val) bool {
	switch {
	case a.onDevice() || b.onDevice():
		return a.onDevice() && b.onDevice()
	case a.kind == list && b.kind == list:
		return slices.EqualFunc(a.items, b.items, func(a, b val) bool { return a.c == b.c && sameStatic(a, b) })
	}
	return a.kind == b.kind && a.proc == b.proc && a.array == b.array && a.iter == b.iter &&
		(a.kind != datum || a.constant == b.constant)
}

// fitted is v as a value of the type t, which holds it.
func (u *unit) fitted(v val, t typ) expr {
	if t.kind == number {
		return u.convert(v, t.scalar)
	}
	return u.truth(v).expr
}

// put hands v to d, if there is a d, and otherwise gives it back.
func (u *unit) put(d *dest, v val) val {
	if d == nil {
		return v
	}
	if d.fact == nil || v.kind == never {
		return val{}
	}
	if d.returns && u.fn.isRoot {
		if v = u.conform(v); !u.join(d.fact.typ, v.typ).isScalar() && d.first != nil {
			u.fail("on a device the result must have one type, but it is %s in one case and %s in another", d.first.describe(), v.describe())
		}
	}
	u.widen(d, v)
	switch t := d.fact.typ; {
	case d.returns && t.isScalar():
		u.emit(statement{op: opReturn, text: "return " + u.fitted(v, t).c + ";"})
	case d.returns && t.kind != nothing:
		u.needInline()
	case t.kind == several:
		for len(d.parts) < len(v.items) { // the pass is stale
			d.parts = append(d.parts, &dest{fact: d.fact.parts[len(d.parts)]})
		}
		for i, item := range v.items {
			u.put(d.parts[i], item)
		}
	case t.kind == number && t.orFalse:
		if v.kind == number {
			u.assign(d.name, u.fitted(v, t))
		}
		u.assign(d.present, u.truth(v).expr)
	case t.onDevice():
		u.assign(d.name, u.fitted(v, t))
	}
	return val{}
}

func (u *unit) assign(name string, e expr) {
	switch e.c {
	case name:
	case name + " + 1":
		u.line("%s++;", name)
	default:
		u.line("%s = %s;", name, e.c)
	}
}

// get reads the variable d.
func (u *unit) get(d *dest) val {
	switch t := d.fact.typ; {
	case t.kind == boolean && t.orFalse:
		return knownTruth(false)
	case t.onDevice():
		return val{typ: t, expr: atom(d.name), present: atom(d.present), volatile: d.mutable, fact: d.fact}
	case t.kind == unusable:
		return val{typ: t, why: d.fact.why, pos: d.fact.where}
	case d.first == nil:
		return val{typ: typ{kind: unusable}, why: "nothing, as that code never ends or has not run yet"}
	case t.kind == several:
		v := val{typ: t}
		for _, part := range d.parts {
			v.items = append(v.items, u.get(part))
		}
		return v
	}
	return *d.first
}

// settle gives v a variable, unless it is cheap to repeat and cannot change.
func (u *unit) settle(v val, name string) val {
	if v.known || v.onDevice() && v.items == nil && !v.volatile && v.prec == precAtom && v.present.prec == precAtom {
		return v
	}
	return u.copyOf(v, name, u.settle)
}

// snapshot gives v a variable of its own in any case.
func (u *unit) snapshot(v val, name string) val {
	if v.known {
		return v
	}
	return u.copyOf(v, name, u.snapshot)
}

func (u *unit) copyOf(v val, name string, each func(val, string) val) val {
	v.items = slices.Clone(v.items)
	for i, item := range v.items {
		v.items[i] = each(item, name)
	}
	v.volatile, v.fact, v.bits = false, nil, expr{}
	if !v.onDevice() {
		return v
	}
	if v.items != nil {
		v.expr = u.ratio(v.items[0], v.items[1]).expr
		return v
	}
	id := u.localName(name)
	u.line("%s %s = %s;", v.cName(), id, v.c)
	if v.expr = atom(id); v.kind == number && v.orFalse {
		id = u.localName("has-" + name)
		u.line("bool %s = %s;", id, v.present.c)
		v.present = atom(id)
	}
	return v
}
