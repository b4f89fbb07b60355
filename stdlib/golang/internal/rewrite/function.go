package rewrite

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// An operand is a rewritten expression that has no effect and cannot fail: a name, or a field, an element
// or the target of one.
type operand struct {
	text string
	typ  types.Type
	form form
	// pointer, if not nil, is the name of the pointer that the operand is the target of.
	pointer *operand
	// address, if not nil, gives the operand's address, where yaegi would not take & of it.
	address func() operand
}

type form uint8

const (
	compound  form = iota
	variable       // which a later statement may change
	temporary      // which keeps its value until the statement ends
	symbol         // a compiled value, which yaegi treats as a constant
)

func (x operand) String() string { return x.text }

func (x operand) isNil() bool { return x.typ == types.Typ[types.UntypedNil] }

// as gives x another type that is stored in the same way.
func (x operand) as(t types.Type) operand {
	x.typ = t
	return x
}

func joined(operands []operand) string {
	texts := make([]string, len(operands))
	for i, x := range operands {
		texts[i] = x.text
	}
	return strings.Join(texts, ", ")
}

// A function is a rewritten function while it is being written.
type function struct {
	*unit
	*activation // nil in an adapter
	name        string
	parent      *function // of a closure
	generic     *substitution

	declarations, code strings.Builder
	variables          map[*types.Var]operand
	captured           []*types.Var
	zeros              map[reflect.Type]operand

	// yaegi makes every variable anew at each call, so temporaries are used again once their statement has ended.
	busy  []operand
	spare map[reflect.Type][]operand

	// evaluated has the values of expressions that have been computed ahead of those around them.
	evaluated map[ast.Expr][]operand
	// recorded is the position that *at is known to have here.
	recorded token.Pos
	targets  []target
	// loopBody is set if the function is the body of a loop over a function.
	loopBody *loopBody
	// namesResults is set if the function's results are set by a deferred call, and not by its return statement.
	namesResults bool
}

func (u *unit) newFunction(parent *function, generic *substitution) *function {
	return &function{
		unit: u, parent: parent, generic: generic, variables: map[*types.Var]operand{},
		zeros: map[reflect.Type]operand{}, spare: map[reflect.Type][]operand{}, evaluated: map[ast.Expr][]operand{},
	}
}

// nested makes a closure for a part of the body of f.
func (f *function) nested() *function {
	inner := f.newFunction(f, f.generic)
	inner.activation, inner.name, inner.targets = f.activation, f.name, slices.Clone(f.targets)
	return inner
}

func (f *function) typeOf(e ast.Expr) types.Type { return f.generic.apply(f.Info.TypeOf(e)) }

func (f *function) emit(format string, args ...any) { fmt.Fprintf(&f.code, format+"\n", args...) }

// A header is the parameters and the results of a function, as they are spelled. The zero one has neither.
type header struct{ params, results string }

func (f *function) header(params, results []operand, variadic bool) header {
	var ins, outs []string
	for i, param := range params {
		if variadic && i == len(params)-1 {
			ins = append(ins, param.text+" ..."+f.spell(elem(param.typ)))
		} else {
			ins = append(ins, param.text+" "+f.spell(param.typ))
		}
	}
	for _, result := range results {
		if f.namesResults {
			outs = append(outs, result.text+" "+f.spell(result.typ))
		} else {
			outs = append(outs, f.spell(result.typ))
		}
	}
	return header{strings.Join(ins, ", "), strings.Join(outs, ", ")}
}

// text is the function after the word func and any name. yaegi zeroes a call's variables as it begins, so the
// declarations need not run.
func (f *function) text(h header, results []operand) string {
	if f.namesResults {
		results = nil
	}
	return fmt.Sprintf("(%s) (%s) {\ngoto Start\n%sStart: ;\n%sreturn %s\n}",
		h.params, h.results, &f.declarations, &f.code, joined(results))
}

// finish adds f to the unit as a top-level function.
func (f *function) finish(name string, h header, results []operand) {
	fmt.Fprintf(&f.source, "func %s%s\n", name, f.text(h, results))
}

// closure adds a function that makes inner, and calls it. A closure of yaegi's shares, locks and changes the frame
// that it was made in, so each gets a small one to itself.
func (f *function) closure(inner *function, name string, params, results []operand, t *types.Signature) operand {
	var pointers, addresses []operand
	for _, v := range inner.captured {
		pointers = append(pointers, *inner.variables[v].pointer)
		addresses = append(addresses, f.addressOf(f.variable(v)))
	}
	literal := inner.text(inner.header(params, results, t.Variadic()), results)
	captures := f.header(pointers, nil, false).params
	fmt.Fprintf(&f.source, "func %s(%s) %s {\nreturn func%s\n}\n", name, captures, f.spell(t), literal)
	return f.perform(invocation{callee: operand{text: name}, args: addresses, results: []types.Type{t}})[0]
}

// step writes one statement, whose temporaries are free afterwards.
func (f *function) step(pos token.Pos, write func()) {
	outer, mark := f.pos, len(f.busy)
	f.pos = pos
	write()
	for _, x := range f.busy[mark:] {
		stored := f.stored(x.typ)
		f.spare[stored] = append(f.spare[stored], x)
	}
	f.pos, f.busy = outer, f.busy[:mark]
}

// record comes before anything that may panic, and keeps the position for the trace.
func (f *function) record() {
	if f.activation != nil && f.recorded != f.pos {
		f.emit("%s = %s", f.target(f.variable(f.at)), f.integer(int(f.pos)))
		f.recorded = f.pos
	}
}

// newNames gives a new variable's name for each type.
func (f *function) newNames(all []types.Type) []operand {
	names := make([]operand, len(all))
	for i, t := range all {
		names[i] = operand{text: f.newName("v"), typ: t, form: variable}
	}
	return names
}

func (f *function) parameter(v *types.Var) operand {
	f.variables[v] = operand{text: f.newName("v"), typ: f.generic.apply(v.Type()), form: variable}
	return f.variables[v]
}

// declareOnce declares a variable that lasts for the whole call.
func (f *function) declareOnce(v *types.Var) operand {
	x := f.parameter(v)
	f.reserve(x)
	return x
}

func (f *function) reserve(x operand) { fmt.Fprintf(&f.declarations, "var %s %s\n", x, f.spell(x.typ)) }

// fresh declares a variable that is a new one, and zero, each time that control comes here.
func (f *function) fresh(t types.Type) operand {
	x := operand{text: f.newName("v"), typ: t, form: variable}
	f.emit("var %s %s", x, f.spell(t))
	return x
}

// declare declares a variable of the script.
func (f *function) declare(v *types.Var) operand {
	if f.entryScope == nil || v.Parent() != f.entryScope {
		f.variables[v] = f.fresh(f.generic.apply(v.Type()))
	}
	return f.variable(v)
}

// variable finds v in f, in a function around it, or else in its package.
func (f *function) variable(v *types.Var) operand {
	if x, ok := f.variables[v]; ok {
		return x
	}
	t := f.generic.apply(v.Type())
	for outer := f.parent; outer != nil; outer = outer.parent {
		if _, ok := outer.variables[v]; ok {
			f.captured = append(f.captured, v)
			f.variables[v] = f.target(operand{text: f.newName("p"), typ: types.NewPointer(t), form: temporary})
			return f.variables[v]
		}
	}
	return f.target(f.compiledValue(f.global(v), types.NewPointer(t)))
}

// global gives a pointer to a variable of a package.
func (p *Program) global(v *types.Var) reflect.Value {
	value, isCompiled := p.Values[v]
	if isCompiled && value.CanAddr() {
		return value.Addr()
	}
	if _, ok := p.globals[v]; !ok {
		p.globals[v] = reflect.New(p.stored(v.Type()))
		if isCompiled {
			p.globals[v].Elem().Set(value)
		}
	}
	return p.globals[v]
}

func (f *function) temporary(t types.Type) operand {
	stored := f.stored(t)
	x := operand{typ: t, form: temporary}
	if last := len(f.spare[stored]) - 1; last >= 0 {
		x.text, f.spare[stored] = f.spare[stored][last].text, f.spare[stored][:last]
	} else {
		x.text = f.newName("t")
		f.reserve(x)
	}
	f.busy = append(f.busy, x)
	return x
}

// compute puts the result of one operation in a temporary of type t.
func (f *function) compute(t types.Type, format string, args ...any) operand {
	result := f.temporary(t)
	f.emit("%s = %s", result, fmt.Sprintf(format, args...))
	return result
}

// copied gives the present value of x, which later assignments leave as it is.
func (f *function) copied(x operand) operand {
	if x.form == temporary || x.form == symbol || x.isNil() {
		return x
	}
	return f.compute(x.typ, "%s", x)
}

// named gives x as a name.
func (f *function) named(x operand) operand {
	if x.form == compound {
		return f.copied(x)
	}
	return x
}

// unfolded gives x as something that yaegi does not compute with while it compiles, as it does so wrongly.
func (f *function) unfolded(x operand) operand {
	if x.form == symbol {
		return f.compute(x.typ, "%s", x)
	}
	return x
}

func (f *function) zero(t types.Type) operand {
	stored := f.stored(t)
	if _, ok := f.zeros[stored]; !ok {
		f.zeros[stored] = operand{text: f.newName("z"), form: temporary}
		fmt.Fprintf(&f.declarations, "var %s %s\n", f.zeros[stored], f.spell(t))
	}
	return f.zeros[stored].as(t)
}

func (f *function) compiledValue(value reflect.Value, t types.Type) operand {
	return operand{text: f.symbol(value), typ: t, form: symbol}
}

func (f *function) integer(n int) operand { return f.compiledValue(reflect.ValueOf(n), intType) }

func (f *function) boolean(b bool) operand { return f.compiledValue(reflect.ValueOf(b), boolType) }

func (f *function) constant(c constant.Value, t types.Type) operand {
	t = types.Default(t)
	v := reflect.New(f.stored(t)).Elem()
	rounded := func(part constant.Value) float64 {
		if v.Kind() == reflect.Float32 || v.Kind() == reflect.Complex64 {
			single, _ := constant.Float32Val(constant.ToFloat(part))
			return float64(single) + 0 // the sum turns an underflow to -0 into 0
		}
		double, _ := constant.Float64Val(constant.ToFloat(part))
		return double + 0
	}
	switch {
	case v.CanInt():
		n, isExact := constant.Int64Val(constant.ToInt(c))
		if !isExact {
			f.refuse("the constant %s overflows %s", c, t)
		}
		v.SetInt(n)
	case v.CanUint():
		n, _ := constant.Uint64Val(constant.ToInt(c))
		v.SetUint(n)
	case v.CanFloat():
		v.SetFloat(rounded(c))
	case v.CanComplex():
		v.SetComplex(complex(rounded(constant.Real(c)), rounded(constant.Imag(c))))
	case v.Kind() == reflect.Bool:
		v.SetBool(constant.BoolVal(c))
	default:
		v.SetString(constant.StringVal(c))
	}
	return f.compiledValue(v, t)
}

// target gives *pointer, for a pointer that is known not to be nil.
func (f *function) target(pointer operand) operand {
	pointer = f.named(pointer)
	return operand{text: "*" + pointer.text, typ: elem(pointer.typ), pointer: &pointer}
}

func (f *function) addressOf(x operand) operand {
	switch {
	case x.pointer != nil:
		return f.copied(*x.pointer).as(types.NewPointer(x.typ))
	case x.address != nil:
		return x.address()
	}
	return f.compute(types.NewPointer(x.typ), "&%s", x)
}

func (f *function) assign(to, value operand) { f.emit("%s = %s", to, f.convert(value, to.typ)) }

// A label is a place in one rewritten function.
type label struct {
	name  string
	owner *function
}

func (f *function) newLabel() *label { return &label{f.newName("L"), f} }

func (f *function) place(l *label) {
	f.emit("%s: ;", l.name)
	f.recorded = token.NoPos
}

func (f *function) jump(l *label) {
	if l.owner == f {
		f.emit("goto %s", l.name)
	} else {
		f.leaveLoopBody(l)
	}
}

// jumpIf jumps to l, a label of f, if a condition holds.
func (f *function) jumpIf(l *label, format string, args ...any) {
	f.emit("if %s { goto %s }", fmt.Sprintf(format, args...), l.name)
}

// unless writes code that runs unless a condition holds.
func (f *function) unless(write func(), format string, args ...any) {
	after := f.newLabel()
	f.jumpIf(after, format, args...)
	write()
	f.place(after)
}
