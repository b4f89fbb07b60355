package kernelc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
)

// Limits on one procedure, with all that it calls.
const (
	maxSteps   = 1_000_000 // forms evaluated, in all attempts together; a loop takes some hundreds
	maxDepth   = 2_500     // of calls and of turns that are written out
	maxNesting = 20_000    // of forms, through calls
)

// A unit is one procedure being compiled, with all that it calls.
type unit struct {
	*Compiler
	request Request
	steps   int
	// expression is the request's Expression as a lambda.
	expression *interp.Code

	// What passes have learnt about all of the code.
	real          dtype.Scalar // the type of all arithmetic on floats
	longIntegers  bool         // arithmetic on integers has 64 bits
	persists      bool         // a work-item goes on after an error, since others wait for it
	constantLists bool         // no captured list is passed, so that a loop over one need not be written out
	details       map[interp.Variable]detail
	unrolled      map[*interp.Code]bool // loops that are written out turn by turn
	ranks         map[int]int           // guessed, for a kernel's arrays
	sites         map[instanceKey]*site

	pass
}

// A pass is one attempt to write all the code.
type pass struct {
	program *ir.Program
	b       *ir.Builder
	fn      *function

	stale          bool // a variable got a wider type after code had read it
	unwinding      bool // a panic is on its way past all calls of try
	isGivingUp     bool // that panic ends only the function that is being written
	nesting, depth int
	pos            interp.Position
	who            string // the builtin that is being applied

	operands  []value // the arguments, where they stand for parts of an Expression
	arrivals  []arrival
	decisions *decision
	narrowed  map[value]value
	frame     *frame // the innermost
	instances map[instanceKey]*instance
	symbols   *[]interp.Value // by their numbers on the device

	capturing
	reporting
	warnings  []Warning
	measured  *array  // the last whose shape was asked for
	barriers  int     // written so far
	raises    bool    // some code raises an error
	failed    *ir.Var // where work-items persist: whether this one has raised an error
	usesGroup bool
}

// A function is a function of the IR that is being written.
type function struct {
	isRoot bool
	// isOptional says that its body could be written in place of its call instead.
	isOptional bool
}

// Evaluation ends early by a panic, as in go/parser: any step can fail, and none can do anything about it.
type (
	// A deadEnd ends one path through the code, which try then passes over. It has no error if the path only does
	// not go on, as after a loop without end.
	deadEnd struct{ err error }
	// A restart ends the pass, which has learnt something. With an error it ends the compilation.
	restart struct{ err error }
)

func (u *unit) errorf(format string, args ...any) error {
	return &interp.Error{Pos: u.pos, Message: fmt.Sprintf(format, args...)}
}

func (u *unit) fail(format string, args ...any) { panic(deadEnd{u.errorf(format, args...)}) }

// failIn fails in the name of the builtin that is being applied.
func (u *unit) failIn(format string, args ...any) {
	u.fail("%s: %s", u.who, fmt.Sprintf(format, args...))
}

func (u *unit) unwind(reason any) {
	u.unwinding = true
	panic(reason)
}

// abort ends the compilation, for an error that no other attempt can cure.
func (u *unit) abort(err error) { u.unwind(restart{err}) }

// startOver begins a new pass, in which the types that were inferred no longer hold.
func (u *unit) startOver() {
	clear(u.sites)
	u.unwind(restart{})
}

// needInline has the present function written in place of its call, if it can be.
func (u *unit) needInline() {
	if u.fn.isOptional {
		u.isGivingUp = true
		u.unwind("the function is given up")
	}
}

// try evaluates one path, and notes its error if it has one.
func (u *unit) try(path func()) {
	pos, nesting := u.pos, u.nesting
	defer func() {
		if u.unwinding {
			return
		}
		switch caught := recover().(type) {
		case nil:
		case deadEnd:
			u.nesting = nesting
			u.at(pos)
			if caught.err != nil {
				u.arrivals = append(u.arrivals, arrival{err: caught.err})
			}
		default:
			u.unwind(caught)
		}
	}()
	path()
}

// at moves to a place in the script.
func (u *unit) at(pos interp.Position) {
	u.pos = pos
	if u.request.Checked || u.request.kernel != nil { // A kernel's profile points at places too.
		u.b.Place = u.placeOf(pos)
	}
}

func (u *unit) spend() {
	u.steps++
	if u.steps > maxSteps {
		u.tooLarge()
	}
	if err := u.in.Spend(1); err != nil {
		u.abort(err)
	}
}

// enter counts a level of nesting, which the caller takes back.
func (u *unit) enter() {
	u.spend()
	u.nesting++
	if u.nesting > maxNesting {
		u.tooLarge()
	}
}

func (u *unit) tooLarge() {
	if slices.ContainsFunc(u.captures, func(k *capture) bool { return k.class.kind == listClass }) && !u.constantLists {
		u.constantLists, u.steps = true, 0
		u.startOver()
	}
	u.abort(u.errorf("the procedure is too large for a device once its calls and its loops over lists are written out"))
}

func (c *Compiler) newUnit(r Request) *unit {
	return &unit{
		Compiler: c, request: r, real: dtype.Float, longIntegers: r.LongIntegers,
		details: map[interp.Variable]detail{}, unrolled: map[*interp.Code]bool{}, ranks: map[int]int{},
		sites: map[instanceKey]*site{},
	}
}

// translate makes passes until one stands.
func (u *unit) translate(proc interp.Value) (*Function, error) {
	var first error
	for {
		f, err := u.attempt(proc)
		switch {
		case f != nil:
			return f, nil
		case err == nil:
		case u.unwinding || !u.guessAgain():
			return nil, cmp.Or(first, err)
		default:
			first = cmp.Or(first, err)
		}
	}
}

// attempt makes one pass. It gives neither a function nor an error if another is needed.
func (u *unit) attempt(proc interp.Value) (f *Function, err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case restart:
			err = caught.err
		default:
			panic(caught)
		}
	}()
	program := &ir.Program{Prefix: u.request.Name, Checked: u.request.Checked, Zeroed: u.persists}
	u.pass = pass{
		program: program, b: program.NewBuilder(), fn: &function{isRoot: true}, who: "lambda",
		symbols: new([]interp.Value), narrowed: map[value]value{}, instances: map[instanceKey]*instance{},
		capturing: newCapturing(), reporting: newReporting(),
	}
	if code := proc.Code(); code != nil {
		u.at(code.Pos)
		u.who = nameOf(code)
	} else {
		u.at(interp.Position{}) // A builtin has no position, but only operations that have a place are checked.
	}
	var top entry
	u.try(func() { top = u.root(proc) })
	if u.stale {
		return nil, nil
	}
	if err := u.firstError(0); err != nil {
		return nil, err
	}
	if u.raises && u.barriers > 0 && !u.persists {
		u.persists = true
		u.startOver()
	}
	return u.finish(top), nil
}

// firstError is the first that was noted since there were so many arrivals.
func (u *unit) firstError(since int) error {
	for _, a := range u.arrivals[since:] {
		if a.err != nil {
			return a.err
		}
	}
	return nil
}

// admit notes that the code handles data of the type t. One double makes all its floats doubles, and one integer of 64
// bits makes all its integers that wide.
func (u *unit) admit(t *dtype.Type) {
	if len(t.Leaves()) > maxListLength {
		u.fail("%s has more than %d numbers, which is too many for a value on a device; use array-field", t,
			maxListLength)
	}
	if t.Uses(dtype.Double) {
		u.admitDouble()
	}
	if !u.longIntegers && (t.Uses(dtype.Long) || t.Uses(dtype.ULong)) {
		u.longIntegers = true
		u.startOver()
	}
}

func (u *unit) admitDouble() {
	if u.real == dtype.Double {
		return
	}
	if u.request.NoDouble {
		u.fail("this device has no double precision; use float, to which (array-map values a #:type 'float) converts " +
			"an array")
	}
	u.real = dtype.Double
	u.startOver()
}

func (u *unit) warn(format string, args ...any) {
	w := Warning{u.pos, fmt.Sprintf(format, args...)}
	if !slices.Contains(u.warnings, w) {
		u.warnings = append(u.warnings, w)
	}
}
