package kernelc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/cname"
	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
)

// An entry describes the outermost function, whose body has been written.
type entry struct {
	params []*ir.Var
	result *dtype.Type // nil for a kernel
	// narrow is the type that the result would have if integers did not compute in 64 bits, where that differs.
	narrow *dtype.Type
}

func (u *unit) root(proc interp.Value) entry {
	f := u.capture(source{}, proc)
	if u.request.kernel != nil {
		return u.kernel(f)
	}
	return u.mapped(f)
}

func argumentName(f value, i int) string {
	if p, ok := f.(*closure); ok && i < len(p.lambda.Vars) {
		return p.lambda.Vars[i].Name()
	}
	return string(rune('a' + i%26))
}

// mapped writes f as a function of elements.
func (u *unit) mapped(f value) (top entry) {
	r := &u.request
	if r.Result != nil {
		u.admit(r.Result)
	}
	var args []value
	for i, t := range r.Args {
		u.admit(t)
		v := &ir.Var{Name: cmp.Or(r.Expression.operandName(i), argumentName(f, i)), Type: ir.Held(t), Keep: true}
		top.params = append(top.params, v)
		arg := u.unpack(ir.Ref(v), t)
		if i >= len(r.Args)-r.Naturals {
			arg.(*number).isNatural = true
		} else {
			arg = asElement(arg)
		}
		args = append(args, arg)
	}
	if r.Expression.Code != nil {
		f, u.operands, args = u.expressionClosure(), args, nil
	}
	results := u.arrivalsOf(func(x *exit) {
		if isDatum(f, Identity) {
			u.give(x, args[0])
		} else {
			u.apply(f, args, callSite{site: u.siteOf(instanceKey{})}, x)
		}
	})
	top.result = u.resultType(results)
	if n, ok := u.patternOf(results).(*number); ok && n.growth == grown && r.Result == nil && !r.Test {
		top.narrow = n.scalar.Type()
	}
	for _, a := range results {
		u.fill(a, func() {
			if r.Test {
				u.b.Return(u.truth(a.value).expr)
			} else {
				u.b.Return(u.pack(a.value, top.result))
			}
		})
	}
	return top
}

// resultType is the type that was requested, or else one that holds all the results.
func (u *unit) resultType(results []arrival) *dtype.Type {
	r := &u.request
	switch {
	case len(results) == 0 && !u.raises:
		u.failIn("the procedure never returns")
	case r.Test:
		return dtype.Bool.Type()
	case r.Result != nil:
		return r.Result
	case len(results) == 0:
		return dtype.Int.Type()
	}
	var all value
	for _, a := range results {
		u.at(a.pos)
		if u.storedType(a.value) == nil {
			u.specialise(sourcesOfAll(results, nil), byValue)
			u.failAt(a.value, "on a device the result must be a number, a boolean, or a list or struct of those, "+
				"but this gives %s", a.value.describe())
		}
		joined := u.join(all, a.value)
		if u.storedType(joined) == nil {
			u.specialise(sourcesOfAll(results, nil), byValue)
			u.fail("on a device the result must have one type, but it is %s in one case and %s in another",
				results[0].value.describe(), a.value.describe())
		}
		all = joined
	}
	t := u.storedType(all)
	if t.Kind == dtype.KindArray { // C has those only within a struct
		return u.ListType(ir.PartTypes(t))
	}
	return t
}

// kernel writes f as a kernel.
func (u *unit) kernel(f value) (top entry) {
	k := u.request.kernel
	u.who = k.Name
	u.program.GroupSize, u.program.Shuffles = k.Group.Size, k.Group.Shuffles
	if u.persists {
		u.failed = u.b.Named("failed", ir.Bool(false)).Var
	}
	args := make([]value, len(k.Params))
	for i, p := range k.Params {
		u.admit(p.Type)
		name, from := argumentName(f, i), origin{isArgument: true, index: i}
		if !p.Array {
			v := u.newParam(name, ir.Held(p.Type), from, itself)
			top.params = append(top.params, v)
			args[i] = u.unpack(ir.Ref(v), p.Type)
			continue
		}
		rank := p.Rank
		if rank == AnyRank {
			rank = max(u.ranks[i], 1)
		}
		a := u.globalArray(name, p.Type, rank, k.Wide, from)
		a.isGuessed, a.argument = p.Rank == AnyRank, i
		top.params = append(top.params, a.variable)
		args[i] = a
	}
	u.arrivalsOf(func(x *exit) { u.apply(f, args, callSite{site: u.siteOf(instanceKey{})}, x) })
	return top
}

// finish runs the passes of the IR, prints it, and lists its parameters.
func (u *unit) finish(top entry) *Function {
	f := &Function{
		Result: top.result, UsesDouble: u.real == dtype.Double, UsesGroup: u.usesGroup, Warnings: u.warnings,
		request: u.request, captures: u.captures, guards: u.guards, reporting: u.reporting,
	}
	var main *ir.Func
	var inputs []*ir.Var
	if k := u.request.kernel; k != nil {
		main = u.b.Finish(k.Name, top.params, nil)
		f.Listing = u.program.PrintKernel(main)
		inputs = slices.Concat(top.params, f.Inputs)
	} else {
		main = u.b.Finish(u.request.Name, top.params, []*dtype.Type{ir.Held(top.result)})
		f.Listing = u.program.PrintFunction(main)
		inputs = f.Inputs
		if top.narrow != nil && main.ResultFits(top.narrow.Scalar) {
			f.Result = top.narrow
		}
	}
	f.main = main
	f.Cost, f.sites, f.layout = main.Cost(), u.program.Sites, u.program.ReportLayout()
	for i, v := range inputs {
		p := u.params[v]
		p.variable, p.Label, p.Type, p.Report = v, v.Name, v.Type, v == u.program.Report
		p.Name = fmt.Sprintf("%s_arg%d_%s", u.request.Name, i, cname.Words(v.Name))
		p.Array, p.Written = v.Space == ir.Global, main.Writes(v)
		f.Params = append(f.Params, p)
	}
	return f
}

// raiseRank gives a more dimensions from the next pass on, if their number is only a guess.
func (u *unit) raiseRank(a *array, rank int) bool {
	if !a.isGuessed || rank <= len(a.dims) {
		return false
	}
	u.ranks[a.argument] = rank
	clear(u.sites)
	return true
}

// guessAgain follows an error, which may come from taking apart a shape that was guessed too short.
func (u *unit) guessAgain() bool {
	const mostGuessed = 4
	return u.measured != nil && u.raiseRank(u.measured, min(len(u.measured.dims)+1, mostGuessed))
}
