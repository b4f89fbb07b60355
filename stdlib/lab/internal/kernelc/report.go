package kernelc

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
)

// reporting is what turns the report of a launch back into Lisp.
type reporting struct {
	positions []interp.Position // of each ir.Place, less one
	places    map[interp.Position]ir.Place
	messages  map[int]message // by site
	sites     []ir.Site
	layout    ir.ReportLayout
}

func newReporting() reporting {
	return reporting{places: map[interp.Position]ir.Place{}, messages: map[int]message{}}
}

func (r *reporting) placeOf(pos interp.Position) ir.Place {
	if r.places[pos] == 0 {
		r.positions = append(r.positions, pos)
		r.places[pos] = ir.Place(len(r.positions))
	}
	return r.places[pos]
}

func (r *reporting) positionOf(place ir.Place) interp.Position {
	if place == 0 {
		return interp.Position{}
	}
	return r.positions[place-1]
}

// A message explains the records of one site: either in words, or as a call for the host to make.
type message struct {
	pos      interp.Position
	describe func(values []int) string

	proc    interp.Value
	args    *tuple // a pattern, whose holes the record fills
	symbols *[]interp.Value
}

// fault reports a mistake that checked code has found, with some integers for describe.
func (u *unit) fault(describe func(values []int) string, values ...*number) {
	exprs := make([]*ir.Expr, len(values))
	for i, n := range values {
		exprs[i] = u.convert(n, dtype.Long).AsSafe()
	}
	u.messages[u.b.Tell(ir.Fault, exprs...)] = message{pos: u.pos, describe: describe}
}

func (t builtins) addReports() {
	t.add("printf eprintf", builtin{least: 1, most: variadic, write: func(u *unit, c invocation) value {
		if format, ok := c.args[0].(datum); !ok || format.Kind() != interp.KindString {
			u.mismatch(c.args[0], "a format string")
		}
		u.b.If(u.mayWrite(ir.Bool(true)), func() { u.deferToHost(ir.Output, c) }, nil)
		return void
	}})
	t.add("error raise-user-error raise-argument-error raise-arguments-error",
		builtin{least: 1, most: variadic, write: (*unit).raise})
	t["%no-match"] = builtin{least: 2, most: variadic, write: func(u *unit, c invocation) value {
		u.needInline()
		if u.decisions == nil || u.isGuessedShape(c.args[1]) {
			u.fail("%s: no matching clause for %s", c.args[0].(datum).Text(), c.args[1].describe())
		}
		return u.raise(c)
	}}
}

// isGuessedShape reports whether v is the shape of an array that may have more dimensions than was guessed.
func (u *unit) isGuessedShape(v value) bool {
	shape, ok := v.(*tuple)
	a := u.measured
	return ok && a != nil && a.isGuessed && len(shape.items) > 0 && shape.items[0] == value(a.dims[0])
}

// raise ends the work-item, and has the host raise the error.
func (u *unit) raise(c invocation) value {
	u.needInline() // only the outermost function can stop
	u.deferToHost(ir.Fault, c)
	u.raises = true
	if u.persists && u.fn.isRoot {
		u.b.Assign(u.failed, ir.Bool(true))
	} else {
		u.b.Return()
	}
	panic(deadEnd{})
}

// deferToHost sends the arguments of a call to the host, which makes it after the launch.
func (u *unit) deferToHost(kind ir.SiteKind, c invocation) {
	given := listOf(c.args...)
	pattern := u.printable(given).(*tuple)
	values := u.flatten(nil, given, pattern)
	if len(values) > ir.MaxValues {
		u.failIn("on a device it takes at most %d numbers", ir.MaxValues)
	}
	u.messages[u.b.Tell(kind, values...)] = message{pos: u.pos, proc: c.proc, args: pattern, symbols: u.symbols}
}

// printable is the pattern of v whose holes are all that the host does not know.
func (u *unit) printable(v value) value {
	if t, ok := v.(*tuple); ok {
		return t.mapItems(func(_ int, item value) value { return u.printable(item) })
	}
	if _, isKnown := constantOf(v); isKnown {
		return v
	}
	if b, ok := v.(*boolean); !isData(v) || ok && b.onlyTest {
		u.mismatch(v, "something that it can print")
	}
	pattern := u.loosen(v)
	if n, ok := pattern.(*number); ok { // a fraction prints as the float that it is
		return &number{numberType: n.numberType}
	}
	return pattern
}

// A decoder fills the holes of a pattern from a record.
type decoder struct {
	values  [][]byte
	symbols []interp.Value
}

func (d *decoder) next(s dtype.Scalar) interp.Value {
	if len(d.values) == 0 { // a kernel has written over the record
		return interp.Int(0)
	}
	bytes := d.values[0]
	d.values = d.values[1:]
	switch {
	case s.IsFloat():
		return interp.Float(s.Float(bytes))
	case s.IsUnsigned():
		return interp.Int(s.Uint(bytes))
	}
	return interp.Int(s.Int(bytes))
}

func (d *decoder) decode(p value) interp.Value {
	if t, ok := p.(*tuple); ok {
		return t.onHost(d.decodeAll(t.items))
	}
	if constant, isKnown := constantOf(p); isKnown {
		return constant
	}
	switch p := p.(type) {
	case *number:
		if f := p.fraction; f != nil {
			return interp.Float(d.decode(f.numerator).Float() / d.decode(f.denominator).Float())
		}
		return d.next(p.held())
	case *complexNumber:
		return interp.Complex(complex(d.decode(p.re).Float(), d.decode(p.im).Float()))
	case *symbol:
		if i := d.next(dtype.Int).Int(); 0 <= i && i < len(d.symbols) {
			return d.symbols[i]
		}
		return interp.Void
	case *optional:
		isPresent, content := d.next(dtype.Bool).Int() != 0, d.decode(p.content)
		if !isPresent {
			return interp.False
		}
		return content
	}
	return interp.Bool(d.next(dtype.Bool).Int() != 0)
}

func (d *decoder) decodeAll(patterns []value) []interp.Value {
	values := make([]interp.Value, len(patterns))
	for i, p := range patterns {
		values[i] = d.decode(p)
	}
	return values
}

// A Call is one of printf or error that a work-item has left to the host.
type Call struct {
	Pos  interp.Position
	Proc interp.Value
	Args []interp.Value
}

// A Fault is what ended a work-item, or what checked code passed over: a bad write is skipped, and a bad read gives 0.
type Fault struct {
	Pos interp.Position
	// What is such as "write to out[100], which has 100 elements". It is empty if there is a call that raises the
	// error.
	What  string
	Raise Call
	// WorkItem has a global id for each dimension of the launch.
	WorkItem []int
}

// A Report is what a launch has told.
type Report struct {
	Output []Call
	// Dropped says that some output did not fit.
	Dropped  bool
	Warnings []Warning
	Fault    *Fault
}

// ReportLayout describes the array for the Param that is a Report.
func (f *Function) ReportLayout() ir.ReportLayout { return f.layout }

// ReadReport reads the report of a launch. read fills its buffer from the start-th element of the array on.
func (f *Function) ReadReport(read func(start int, into []byte) error) (r Report, err error) {
	told, err := f.layout.Read(read)
	if err != nil {
		return r, err
	}
	r.Dropped = told.Dropped
	for _, record := range told.Output {
		if m := f.messages[record.Site]; m.args != nil {
			r.Output = append(r.Output, m.call(record))
		}
	}
	for _, i := range told.Warnings {
		site := f.sites[i]
		r.Warnings = append(r.Warnings, Warning{f.positionOf(site.Place), warningFor(site)})
	}
	if told.Fault != nil {
		r.Fault = f.faultFor(*told.Fault)
	}
	return r, nil
}

func (m message) call(record ir.Record) Call {
	d := decoder{record.Values, *m.symbols}
	return Call{m.pos, m.proc, d.decodeAll(m.args.items)}
}

func warningFor(site ir.Site) string {
	switch {
	case site.Kind == ir.LostDigits:
		return fmt.Sprintf("an integer loses digits as it becomes a %s", site.Type)
	case site.Type == dtype.Long.Type():
		return "signed overflow: a result does not fit a long"
	}
	return fmt.Sprintf("signed overflow: a result does not fit the type %s; widen with (as-type 'long n)", site.Type)
}

func (f *Function) faultFor(record ir.Record) *Fault {
	m, ok := f.messages[record.Site]
	fault := &Fault{Pos: m.pos, WorkItem: record.WorkItem}
	switch {
	case !ok:
		fault.Pos, fault.What = f.positionOf(f.sites[record.Site].Place), "division by zero"
	case m.describe == nil:
		fault.Raise = m.call(record)
	default:
		d := decoder{values: record.Values}
		fault.What = m.describe([]int{d.next(dtype.Long).Int(), d.next(dtype.Long).Int()})
	}
	return fault
}

// PositionOf gives the form that a line of checked source comes from, if there is one.
func (f *Function) PositionOf(line int) interp.Position { return f.positionOf(f.PlaceOf(line)) }

// FarAccess gives the form at which neighbouring work-items use the array of a parameter far apart.
func (f *Function) FarAccess(param int, isStore bool) interp.Position {
	return f.positionOf(f.main.FarAccess(f.Params[param].variable, isStore))
}
