package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// A routine is a top-level function of the rewritten code.
type routine struct {
	name      string
	signature *types.Signature // with any receiver as its first parameter
	key       []types.Type     // which tells it from the others that are listed with it
	variable  reflect.Value    // points to the function, once it is compiled
	unit      *unit            // until then
	write     func(*routine)
}

func (u *unit) newRoutine(name string, signature *types.Signature, write func(*routine)) *routine {
	r := &routine{name: name, signature: signature, variable: reflect.New(u.stored(signature)), unit: u, write: write}
	u.made = append(u.made, r)
	return r
}

// cached gives the routine that is listed under list with key, which create makes if there is none yet.
func (u *unit) cached(list any, key []types.Type, create func() *routine) *routine {
	for _, r := range u.routines[list] {
		if slices.EqualFunc(r.key, key, types.Identical) {
			return r
		}
	}
	r := create()
	r.key = key
	u.routines[list] = append(u.routines[list], r)
	return r
}

func numberedName(number int) string { return "F" + strconv.Itoa(number) }

// declared gives the routine of a function or method that has source, or nil if it is compiled.
func (u *unit) declared(object *types.Func, arguments []types.Type) *routine {
	if decl := u.Declarations[object.Origin()]; decl != nil {
		return u.instance(decl, arguments)
	}
	if object.Pos().IsValid() {
		u.refuse("%s cannot be used, as its last definition failed", object.Name())
	}
	return nil
}

// instance gives the routine for decl with these type arguments.
func (u *unit) instance(decl *ast.FuncDecl, arguments []types.Type) *routine {
	return u.cached(decl, arguments, func() *routine {
		signature := u.Info.Defs[decl.Name].(*types.Func).Signature()
		var generic *substitution
		if len(arguments) > 0 {
			params := slices.AppendSeq(
				slices.Collect(signature.TypeParams().TypeParams()),
				signature.RecvTypeParams().TypeParams(),
			)
			generic = &substitution{program: u.Program, decl: decl, params: params, arguments: arguments}
		}
		flat := signature
		if receiver := signature.Recv(); receiver != nil {
			flat = withReceiver(receiver.Type(), signature)
		}
		number := u.host.Register(Function{decl.Name.Name, decl.Pos()})
		return u.newRoutine(numberedName(number), generic.apply(flat).(*types.Signature), func(r *routine) {
			u.pos = decl.Pos()
			if decl.Body == nil {
				u.refuse("missing function body")
			}
			f := u.newFunction(nil, generic)
			f.name = decl.Name.Name
			params, results := f.activate(number, signature, decl.Body, func() { f.statements(decl.Body.List) })
			f.finishRoutine(r, params, results)
		})
	})
}

// In a call by name, yaegi does not pass an argument that is zero, so -0.0 would lose its sign. A call of a function
// value has no such fault, but takes four times the stack. So a routine that takes floats is two functions: one is
// called by name, with pointers to those arguments, and the other is the routine's value, and calls the first.

func (r *routine) takesFloats() bool {
	return slices.ContainsFunc(typesOf(r.signature.Params()), hasFloat)
}

func (r *routine) nameForPointers() string { return r.name + "_pointers" }

func hasFloat(t types.Type) bool {
	return isBasic(t, types.IsFloat|types.IsComplex) ||
		isRecord(t) && slices.ContainsFunc(parts(t.Underlying()), hasFloat)
}

// finishRoutine adds f to the unit as the routine r.
func (f *function) finishRoutine(r *routine, params, results []operand) {
	variadic := r.signature.Variadic()
	if !r.takesFloats() {
		f.finish(r.name, f.header(params, results, variadic), results)
		return
	}
	body := f.code.String()
	f.code.Reset()
	pointers := slices.Clone(params)
	for i, param := range params {
		if hasFloat(param.typ) {
			pointers[i] = f.newNames([]types.Type{types.NewPointer(param.typ)})[0]
			f.reserve(param)
			f.assign(param, f.target(pointers[i]))
		}
	}
	f.code.WriteString(body)
	f.finish(r.nameForPointers(), f.header(pointers, results, variadic), results)

	value := f.newFunction(nil, nil)
	call := value.direct(r)
	call.args = params
	results = value.perform(call)
	value.finish(r.valueName(), value.header(params, results, variadic), results)
}

// valueName names the function that is the routine's value. If that only passes a call on, its name is not
// a numbered one, which keeps it out of traces.
func (r *routine) valueName() string {
	if r.takesFloats() {
		return "V" + r.name
	}
	return r.name
}

// topLevel gives a routine for code that is in no function.
func (u *unit) topLevel(body *ast.BlockStmt, write func(*function)) *routine {
	const name = "Go's top level"
	number := u.host.Register(Function{name, body.Pos()})
	return u.newRoutine(numberedName(number), thunkType, func(r *routine) {
		f := u.newFunction(nil, nil)
		f.name = name
		f.activate(number, thunkType, body, func() { write(f) })
		f.finish(r.name, header{}, nil)
	})
}

// adapter gives a function that takes a receiver of type t and calls its method, which may be promoted.
func (u *unit) adapter(t types.Type, pkg *types.Package, name string) *routine {
	object, path, _ := types.LookupFieldOrMethod(t, true, pkg, name)
	method := object.(*types.Func)
	decl := u.Declarations[method.Origin()]
	if receiver := method.Signature().Recv(); decl != nil && len(path) == 1 && types.Identical(receiver.Type(), t) {
		return u.instance(decl, typeArgumentsOf(t))
	}
	type adapted struct {
		name string
		decl *ast.FuncDecl // which changes when a prompt defines the method again
	}
	return u.cached(adapted{name, decl}, []types.Type{t}, func() *routine {
		return u.newRoutine(u.newName("A"), withReceiver(t, method.Signature()), func(r *routine) {
			f := u.newFunction(nil, nil)
			params := f.newNames(typesOf(r.signature.Params()))
			call := f.method(params[0], pkg, name)
			call.args = append(call.args, params[1:]...)
			results := f.perform(call)
			f.finishRoutine(r, params, results)
		})
	})
}

// typeArgumentsOf gives those of the named type that t is or points to.
func typeArgumentsOf(t types.Type) []types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return slices.Collect(named.TypeArgs().Types())
	}
	return nil
}

// methodsOf gives the method set of an own type.
func (u *unit) methodsOf(t types.Type) map[string]dynamic.Method {
	methods := map[string]dynamic.Method{}
	for selection := range types.NewMethodSet(t).Methods() {
		method := selection.Obj().(*types.Func)
		isAbstract := method.Signature().Recv() == nil || types.IsInterface(method.Signature().Recv().Type())
		if method.Pos().IsValid() && !isAbstract && u.Declarations[method.Origin()] == nil {
			continue // its definition at a prompt failed
		}
		methods[method.Name()] = dynamic.Method{
			Name:      method.Name(),
			Signature: u.describe(method.Type()),
			Func:      u.adapter(t, method.Pkg(), method.Name()).variable.Elem(),
		}
	}
	return methods
}

// An activation is the state of one call of a script's function. The functions that are made for its loops over
// functions share it.
type activation struct {
	results []*types.Var
	end     *label // where a return goes
	labels  map[types.Object]*label

	since   *types.Var // the epoch in which the call began
	at      *types.Var // points to the position of the statement at hand
	claimed *types.Var // the *dynamic.Panic that it may recover
	defers  *types.Var // its *dynamic.Defers
}

func hiddenVariable(t types.Type) *types.Var { return types.NewVar(token.NoPos, nil, "", t) }

// activate writes a function of the script, whose statements write writes.
func (f *function) activate(number int, signature *types.Signature, body *ast.BlockStmt, write func()) (
	params, results []operand,
) {
	a := &activation{
		results: slices.Collect(signature.Results().Variables()), labels: map[types.Object]*label{},
		since: hiddenVariable(intType), at: hiddenVariable(types.NewPointer(intType)), claimed: hiddenVariable(anyType),
	}
	f.activation = a
	if receiver := signature.Recv(); receiver != nil {
		params = append(params, f.parameter(receiver))
	}
	for param := range signature.Params().Variables() {
		params = append(params, f.parameter(param))
	}
	for _, result := range a.results {
		results = append(results, f.declareOnce(result))
	}
	enter := f.host.Enter
	f.emit("%s, %s, %s = %s()", f.declareOnce(a.since), f.declareOnce(a.at), f.declareOnce(a.claimed),
		f.symbol(reflect.ValueOf(func() (since int, at *int, claimed any) {
			since, at = enter(number)
			return since, at, dynamic.ClaimPanic()
		})))
	if defersCalls(body) {
		results = f.deferUnwinding(number, results)
	}
	a.end = f.newLabel()
	write()
	f.place(a.end)
	return params, results
}

// deferUnwinding has yaegi defer a single call, which makes the calls that the script defers and then delivers the
// results, as those calls may change them. It gives the named results that they are delivered to.
func (f *function) deferUnwinding(number int, results []operand) (delivered []operand) {
	f.defers, f.namesResults = hiddenVariable(anyType), true
	defers := f.declareOnce(f.defers)
	f.assign(defers, f.perform(f.native(func() any { return new(dynamic.Defers) }, []types.Type{anyType}))[0])

	unwinder := f.newFunction(nil, nil)
	params, args := unwinder.newNames([]types.Type{anyType}), []operand{defers}
	unwind := func(defers, caught any) { defers.(*dynamic.Defers).Unwind(caught) }
	unwinder.emit("caught := recover()")
	unwinder.perform(f.native(unwind, nil, params[0], operand{text: "caught", typ: anyType}))
	for _, result := range results {
		named := f.newNames([]types.Type{result.typ})[0]
		delivered = append(delivered, named)
		pointer := types.NewPointer(result.typ)
		pair := unwinder.newNames([]types.Type{pointer, pointer})
		unwinder.assign(unwinder.target(pair[0]), unwinder.target(pair[1]))
		// These temporaries belong to no statement, so they keep their values until the deferred call is made.
		params, args = append(params, pair...), append(args, f.addressOf(named), f.addressOf(result))
	}
	name := numberedName(number) + "_unwind" // a panic that leaves it is traced to f
	unwinder.finish(name, unwinder.header(params, nil, false), nil)
	f.emit("defer %s(%s)", name, joined(args))
	return delivered
}

func defersCalls(body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		_, isDefer := n.(*ast.DeferStmt)
		_, isLiteral := n.(*ast.FuncLit)
		found = found || isDefer
		return !isLiteral && !found
	})
	return found
}

func (f *function) functionLiteral(literal *ast.FuncLit) operand {
	inner := f.newFunction(f, f.generic)
	inner.name = f.name + ".func"
	number := f.host.Register(Function{inner.name, literal.Pos()})
	pos := f.pos
	signature := f.Info.TypeOf(literal).(*types.Signature)
	params, results := inner.activate(number, signature, literal.Body, func() { inner.statements(literal.Body.List) })
	f.pos = pos
	return f.closure(inner, numberedName(number), params, results, f.typeOf(literal).(*types.Signature))
}

// initialize sets the variables of a package, in the order that go/types has worked out.
func (f *function) initialize(order []*types.Initializer) {
	for _, initializer := range order {
		f.step(initializer.Rhs.Pos(), func() {
			for i, value := range f.operands([]ast.Expr{initializer.Rhs}) {
				f.assign(f.variable(initializer.Lhs[i]), value)
			}
		})
	}
}

// entry writes the statements of a prompt. If the last is an expression, its values go to results.
func (f *function) entry(statements []ast.Stmt, results *[]any) {
	var final *ast.ExprStmt
	if last := len(statements) - 1; last >= 0 {
		if final, _ = statements[last].(*ast.ExprStmt); final != nil {
			statements = statements[:last]
		}
	}
	f.statements(statements)
	if final == nil {
		return
	}
	f.step(final.Pos(), func() {
		values := f.operands([]ast.Expr{final.X})
		for i, value := range values {
			if value.isNil() {
				values[i] = f.zero(anyType)
			}
		}
		f.perform(f.action(values, func(values []reflect.Value) {
			for _, v := range values {
				*results = append(*results, dynamic.ForHost(v))
			}
		}))
	})
}
