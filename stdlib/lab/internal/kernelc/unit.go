package kernelc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// Limits on one procedure, with all that it calls.
const (
	maxSteps   = 250_000 // in one pass
	maxPasses  = 2_000
	maxDepth   = 2_000   // of calls
	maxNesting = 20_000  // of forms, through calls
	maxText    = 1 << 20 // of one expression
)

// A unit is one procedure being compiled, with all that it calls.
type unit struct {
	*Compiler
	request Request

	// What passes have learnt. A change to any of the first four has them start over.
	real         dtype.Scalar // the type of all arithmetic on floats
	wraps        bool         // signed overflow must wrap, as the code looks at low bits
	special      map[interp.Variable]detail
	ranks        map[int]int // guessed, for a kernel's arrays
	sites        map[instanceKey]*site
	reserved     map[string]bool // the names that were ever shared
	writtenNames map[string]bool // of global arrays

	pass
}

// A pass is one attempt to write the code.
type pass struct {
	steps, nesting int
	stale          bool // it learnt something after it had acted on the contrary
	pos            interp.Position
	who            string // the builtin that is being applied
	naming         string // the variable whose value is being computed

	captures []*capture
	seen     []interp.Value // the value of each capture
	captured map[source]val
	closures map[interp.Value]*closure
	params   []*Param
	report   *Param
	measured *arrayRef // the last whose shape was asked for
	accesses []access

	shared    map[string]bool
	pragmas   []string
	defined   map[string]string // the name of each function, by its text without that
	instances map[instanceKey]*instance
	functions []string
	locals    block // the declarations of local arrays
	fn        *function
	frames    []*frame
}

// A function is a C function that is being written.
type function struct {
	site    *site
	block   block
	names   map[string]bool
	counts  map[string]int // of the names with each base
	uses    map[*Param]bool
	effects bool // it writes memory or waits
	reads   bool // an array
	isRoot  bool
}

func newFunction(s *site) *function {
	return &function{site: s, names: map[string]bool{}, counts: map[string]int{}, uses: map[*Param]bool{}}
}

// A bailout ends a pass, as in go/parser: any step can fail, and none can do anything about it.
// It has no error if the pass is to be made again.
type bailout struct {
	err   error
	final bool // whatever else the pass has learnt
}

func (u *unit) fail(format string, args ...any) {
	panic(bailout{err: &interp.Error{Pos: u.pos, Message: fmt.Sprintf(format, args...)}})
}

// failIn fails in the name of the builtin that is being applied.
func (u *unit) failIn(format string, args ...any) {
	u.fail("%s: %s", u.who, fmt.Sprintf(format, args...))
}

func (u *unit) retry() {
	u.stale = true
	panic(bailout{})
}

// startOver is retry, where the types that were inferred no longer hold.
func (u *unit) startOver() {
	clear(u.sites)
	u.retry()
}

func (u *unit) spend() {
	if u.steps++; u.steps > maxSteps {
		u.tooLarge()
	} else if err := u.in.Spend(1); err != nil {
		panic(bailout{err: err, final: true})
	}
}

func (u *unit) tooLarge() { panic(bailout{err: u.sizeError(), final: true}) }

func (u *unit) sizeError() error {
	return &interp.Error{Pos: u.pos, Message: "the procedure is too large for a device once its calls and its loops over lists are written out"}
}

func (c *Compiler) translate(proc interp.Value, r Request) (*Function, error) {
	u := &unit{Compiler: c, request: r, real: dtype.Float, special: map[interp.Variable]detail{},
		ranks: map[int]int{}, sites: map[instanceKey]*site{}, reserved: map[string]bool{}, writtenNames: map[string]bool{}}
	var first error
	for range maxPasses {
		f, stop := u.attempt(proc)
		switch {
		case stop.final, !u.stale && stop.err == nil:
			return f, stop.err
		case !u.stale:
			if first = cmp.Or(first, stop.err); !u.guessAgain() {
				return nil, first
			}
		}
	}
	return nil, u.sizeError()
}

func (u *unit) attempt(proc interp.Value) (f *Function, stop bailout) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case bailout:
			stop = caught
		default:
			panic(caught)
		}
	}()
	u.pass = pass{captured: map[source]val{}, closures: map[interp.Value]*closure{}, shared: map[string]bool{},
		defined: map[string]string{}, instances: map[instanceKey]*instance{}, fn: newFunction(u.siteOf(instanceKey{}))}
	u.fn.isRoot, u.who = true, "lambda"
	if code := proc.Code(); code != nil {
		u.pos, u.who = code.Pos, nameOf(code)
	}
	root := u.capture(source{}, proc)
	f = &Function{request: u.request}
	var main string
	if u.request.kernel != nil {
		main = u.kernel(f, root)
	} else {
		main = u.mapped(f, root)
	}
	if f.UsesDouble = u.real == dtype.Double; f.UsesDouble {
		u.require("cl_khr_fp64")
	}
	parts := append(u.functions, main)
	if len(u.pragmas) > 0 {
		parts = slices.Insert(parts, 0, strings.Join(u.pragmas, ""))
	}
	f.Source, f.captures, f.accesses = strings.Join(parts, "\n"), u.captures, u.accesses
	return f, stop
}

func (u *unit) require(extension string) {
	if line := "#pragma OPENCL EXTENSION " + extension + " : enable\n"; !slices.Contains(u.pragmas, line) {
		u.pragmas = append(u.pragmas, line)
	}
}

// mapped writes root as a function of numbers.
func (u *unit) mapped(f *Function, root val) string {
	r := &u.request
	if r.Result != nil {
		u.admit(r.Result.Scalar)
	}
	var args []val
	var declarations []string
	for i, s := range r.Args {
		u.admit(s)
		arg := val{typ: numeric(s), expr: atom(u.localName(argumentName(root, i)))}
		if r.Booleans {
			arg = truthValue(arg.expr)
		}
		args, declarations = append(args, arg), append(declarations, arg.cName()+" "+arg.c)
	}
	result := &dest{returns: true, fact: u.fn.site.fact(nil)}
	u.apply(root, args, nil, u.fn.site, nil, result)
	t := result.fact.typ
	if t.kind == never {
		u.failIn("the procedure never returns")
	}
	if f.Name, f.Result, f.Boolean = r.Name, t.scalar, t.kind == boolean; f.Boolean {
		f.Result = dtype.UChar
	}
	for _, p := range u.usedParams() {
		declarations = append(declarations, p.Declaration())
		outside := *p
		outside.Name = r.Name + "_arg_" + p.Name
		f.Params = append(f.Params, outside)
	}
	return define(t.cName()+" "+f.Name, declarations, u.fn.block)
}

// conform makes v the result that was requested.
func (u *unit) conform(v val) val {
	if v.pos.IsValid() {
		u.pos = v.pos
	}
	switch r := &u.request; {
	case r.Test:
		return u.truth(v)
	case !v.isScalar():
		u.fail("on a device the result must be a number or a boolean, but this gives %s", v.describe())
	case r.Result != nil && v.kind == boolean:
		return val{typ: numeric(r.Result.Scalar), expr: v.expr}
	case r.Result != nil:
		return val{typ: numeric(r.Result.Scalar), expr: u.convert(v, r.Result.Scalar)}
	}
	return v
}

func argumentName(f val, i int) string {
	if f.proc != nil && i < len(f.proc.lambda.Vars) {
		return f.proc.lambda.Vars[i].Name()
	}
	return string(rune('a' + i%26))
}

func (u *unit) usedParams() []*Param {
	return slices.DeleteFunc(slices.Clone(u.params), func(p *Param) bool { return !u.fn.uses[p] })
}

// define is the text of a C function.
func define(head string, params []string, body block) string {
	const width = 100
	var out strings.Builder
	out.WriteString(head + "(")
	if len(params) == 0 {
		out.WriteString("void")
	}
	column := out.Len()
	for i, p := range params {
		if i > 0 && column+len(p) > width {
			out.WriteString(",\n        ")
			column = 8
		} else if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(p)
		column += len(p) + 2
	}
	out.WriteString(")\n{\n")
	body.write(&out, "    ")
	out.WriteString("}\n")
	return out.String()
}

// addFunction adds the function whose text has placeholder for its name, unless there is one like it.
func (u *unit) addFunction(name, text string) string {
	if u.defined[text] == "" {
		u.defined[text] = u.fileName(name)
		u.functions = append(u.functions, strings.Replace(text, placeholder, u.defined[text], 1))
	}
	return u.defined[text]
}

const placeholder = "$F"

// helper calls a function of our own, whose text has $T for the type s, $U for that without a sign,
// and $B for its bits.
func (u *unit) helper(name string, s dtype.Scalar, text string, args ...expr) expr {
	bare := s
	if !s.IsFloat() {
		bare = unsigned(s)
	}
	text = strings.NewReplacer("$T", s.String(), "$U", bare.String(), "$B", fmt.Sprint(bitsOf(s)), "\t", "    ").Replace(text)
	return call(u.addFunction(name+"-"+s.String(), text+"\n"), args...)
}
