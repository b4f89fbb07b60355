package forms

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func contractDecls() []library.Decl {
	return slices.Concat([]library.Decl{
		{
			Sig:     "(define/contract (name parameter ...) contract body ...)",
			Doc:     "Like define, for a procedure or a variable, with a contract that is checked wherever name is used outside its own definition.",
			Example: "(let () (define/contract (half n) (-> even? integer?) (/ n 2)) (half 8)) => 4",
			Macro:   expandDefineContract,
		},
		{
			Sig: "(provide/contract [name contract] ...)", Doc: "The older way to write (provide (contract-out [name contract] ...)).",
			Example: "(module m racket (provide/contract [n integer?]) (define n 1)) (require 'm) n => 1",
			Macro: func(x expansion, form *node) (*node, error) {
				return x.Build("(provide (contract-out $0))", form.Items[1:]), nil
			},
		},
		{
			Sig: "(-> argument ... range)",
			Doc: "The contract of a procedure. An argument is a contract, after a keyword if it has one; the last may be followed by ... to repeat. " +
				"The range is a contract, (values contract ...) or any.",
			Example: "(-> real? #:scale real? any) => #<chaperone-contract: (-> real? #:scale real? any)>",
			Macro:   expandArrow,
		},
		{
			Sig:     "(->* (required ...) [(optional ...)] [#:rest contract] range)",
			Doc:     "Like ->, with optional arguments and a contract for the list of the rest.",
			Example: "(let () (define/contract (f a [b 1]) (->* (real?) (real?) real?) (+ a b)) (f 2)) => 3",
			Macro:   expandArrowStar,
		},
		keywordOf("the range of a contract", "any", "As the range of -> or ->*, leaves the results unchecked, however many there are.", "(contract? (-> real? any)) => #t"),
		{Sig: "(%arrow operator required optional rest range)", Fn: makeArrow},
		{Sig: "(%contract-export name v contract)", Fn: attach},
		{Sig: "(%contract-define name v contract kind)", Fn: attach},
	}, caseDecls(), recursiveDecls(), combinatorDecls(), flatContractDecls(), blameException.decls())
}

func expandDefineContract(x expansion, form *node) (*node, error) {
	args, err := operands(x, form, 3, "(define/contract (name parameter ...) contract body ...)")
	if err != nil {
		return nil, err
	}
	id, kind := args[0], "definition"
	for len(id.Items) > 0 {
		id, kind = id.Items[0], "function"
	}
	if !id.IsIdentifier() {
		return nil, x.Errorf(id, "expected an identifier")
	}
	checked := x.Build("(%contract-define '$0 (let () (define $1 $2) $0) $3 '$4)", id, args[0], args[2:], args[1], value.Symbol(kind))
	return x.Build("(define $0 $1)", id, located(checked, id)), nil
}

// CheckedExports makes the definitions for [struct id (field ...)] in contract-out, where a field is
// [name contract]. hidden has what to export in place of the names that it lists.
func (s *structInfo) CheckedExports(x expansion, id, fields *node) (definitions []*node, hidden map[string]*node, err error) {
	if !hasLength(fields, len(s.fields)) {
		return nil, nil, x.Errorf(fields, "expected a [field contract] for each of %v", s.fields)
	}
	hidden = map[string]*node{}
	protect := func(name string, contract *node) {
		if slices.ContainsFunc(s.exports, func(export *node) bool { return export.Spelled(name) }) {
			hidden[name] = x.Fresh(name)
			definitions = append(definitions, x.Build("(define $0 (%contract-export '$1 $1 $2))", hidden[name], id.Derive(name), contract))
		}
	}
	contracts, recognizer := temporaries(x, "contract", len(s.fields)), id.Derive(s.name+"?")
	for i, field := range fields.Items {
		if !hasLength(field, 2) || !field.Items[0].Spelled(s.fields[i]) {
			return nil, nil, x.Errorf(field, "expected [%s contract]", s.fields[i])
		}
		definitions = append(definitions, x.Build("(define $0 $1)", contracts[i], field.Items[1]))
		if i >= s.inherited {
			protect(accessorName(s.name, s.fields[i]), x.Build("(-> $0 $1)", recognizer, contracts[i]))
			protect(mutatorName(s.name, s.fields[i]), x.Build("(-> $0 $1 void?)", recognizer, contracts[i]))
		}
	}
	for _, name := range s.constructors {
		protect(name, x.Build("(-> $0 $1)", contracts, recognizer))
	}
	static := x.Fresh(s.name)
	definitions = append(definitions, x.Build("(%define-static $0 $1 $2)", static, value.Object(s), hidden[s.name]))
	hidden[s.name] = static
	return definitions, hidden, nil
}

// domain is the code for a list of contracts, each after its keyword if it has one.
func domain(x expansion, forms []*node) (*node, error) {
	items := slices.Clone(forms)
	for i, form := range forms {
		if isEllipsis(form) {
			return nil, x.Errorf(form, "only the last argument can be repeated")
		}
		if !form.IsKeyword() {
			continue
		}
		if i+1 == len(forms) || forms[i+1].IsKeyword() {
			return nil, x.Errorf(form, "expected a contract after the keyword")
		}
		items[i] = x.Build("'$0", form)
	}
	return x.Build("(list $0)", items), nil
}

func arrowCode(x expansion, operator string, required, optional []*node, rest []*node, results *node) (*node, error) {
	requiredCode, err := domain(x, required)
	if err != nil {
		return nil, err
	}
	switch {
	case x.Builtin(results) == "any":
		results = x.Build("#f")
	case head(x, results) == "values":
		results = x.Build("(list $0)", results.Items[1:])
	default:
		results = x.Build("(list $0)", results)
	}
	return wrap(x, "(%arrow '$1 $2 $0 (list $3) $4)", value.Symbol(operator), requiredCode, rest, results)(domain(x, optional))
}

func expandArrow(x expansion, form *node) (*node, error) {
	args, err := operands(x, form, 1, "(-> argument ... range)")
	if err != nil {
		return nil, err
	}
	required, results := args[:len(args)-1], args[len(args)-1]
	var repeated []*node
	if n := len(required); n >= 2 && required[n-1].Spelled("...") {
		required, repeated = required[:n-2], required[n-2:n-1]
	}
	return arrowCode(x, "->", required, nil, repeated, results)
}

func expandArrowStar(x expansion, form *node) (*node, error) {
	const usage = "(->* (required ...) [(optional ...)] [#:rest contract] range)"
	args, err := operands(x, form, 2, usage)
	if err != nil {
		return nil, err
	}
	required, more := args[0], args[1:]
	var optional, rest []*node
	if len(more) > 1 && more[0].IsList() {
		optional, more = more[0].Items, more[1:]
	}
	if len(more) > 2 && keywordName(more[0]) == "rest" {
		rest, more = more[1:2], more[2:]
	}
	if i := slices.IndexFunc(more, (*node).IsKeyword); i >= 0 {
		return nil, x.Errorf(more[i], "#:%s is not supported here; expected %s", keywordName(more[i]), usage)
	}
	if !required.IsList() || len(more) != 1 {
		return nil, x.Errorf(form, "bad syntax; expected %s", usage)
	}
	return arrowCode(x, "->*", required.Items, optional, rest, more[0])
}

// An arrow is the contract of a procedure.
type arrow struct {
	vm.Params
	positional, keywords []*contract
	// rest is for each further argument if repeats is set, and otherwise for the list of them.
	rest    *contract
	repeats bool
	results []*contract // nil for any
}

func makeArrow(_ *vm.Machine, args []value.Value) (value.Value, error) {
	operator := args[0].Name()
	a := &arrow{repeats: operator == "->"}
	c, err := a.parse(operator, args[1], args[2], args[3], args[4])
	if err != nil {
		return value.Void, exn.Wrap(err).From(operator)
	}
	return c.value(), nil
}

func (a *arrow) parse(operator string, required, optional, rest, results value.Value) (*contract, error) {
	words, err := a.addArguments(required, true)
	if err != nil {
		return nil, err
	}
	a.Required = len(a.positional)
	optionalWords, err := a.addArguments(optional, false)
	if err != nil {
		return nil, err
	}
	a.Optional = len(a.positional) - a.Required
	if !a.repeats {
		words = []string{parenthesized(words...), parenthesized(optionalWords...)}
	}
	rests, err := asContracts(rest.Slice())
	if err != nil {
		return nil, err
	}
	if a.Rest = len(rests) > 0; a.Rest && a.repeats {
		a.rest, words = rests[0], append(words, rests[0].name, "...")
	} else if a.Rest {
		a.rest, words = rests[0], append(words, "#:rest", rests[0].name)
	}
	resultWord := "any"
	if results.Truthy() {
		if a.results, err = asContracts(results.Slice()); err != nil {
			return nil, err
		}
		if resultWord = parenthesized(append([]string{"values"}, namesOf(a.results)...)...); len(a.results) == 1 {
			resultWord = a.results[0].name
		}
	}
	c := &contract{name: parenthesized(slices.Concat([]string{operator}, words, []string{resultWord})...), higherOrder: true, apply: a.apply, arrow: a}
	return c, c.include(slices.Concat(a.positional, a.keywords, rests, a.results))
}

// addArguments takes a list as domain makes it, and gives its words in the contract's name.
func (a *arrow) addArguments(list value.Value, required bool) (words []string, err error) {
	for items := list.Slice(); len(items) > 0; items = items[1:] {
		into := &a.positional
		if items[0].Is(value.KindKeyword) && len(items) > 1 {
			a.Keywords = append(a.Keywords, vm.KeywordParam{Keyword: items[0], Required: required})
			into, words, items = &a.keywords, append(words, "#:"+items[0].Name()), items[1:]
		}
		c := asContract(items[0])
		if c == nil {
			return nil, vm.WrongType("contract?", items[0])
		}
		*into, words = append(*into, c), append(words, c.name)
	}
	return words, nil
}

// misfit describes the procedure that a calls for, if f is not one; otherwise it is "".
func (a *arrow) misfit(f value.Value) string {
	if !f.IsProcedure() {
		return "a procedure"
	}
	for n := a.Required; n <= len(a.positional); n++ {
		if !vm.Accepts(f, n) {
			return "a procedure that accepts " + wording.Count(n, "non-keyword argument")
		}
	}
	shapes := vm.ParamsOf(f)
	if a.Rest && !slices.ContainsFunc(shapes, func(p vm.Params) bool { return p.Rest }) {
		return "a procedure that accepts " + wording.Count(a.Required, "non-keyword argument") + " and arbitrarily many more"
	}
	if native := vm.AsNative(f); native != nil && native.Forward != nil {
		return ""
	}
	var taken []vm.KeywordParam
	for _, p := range shapes {
		taken = append(taken, p.Keywords...)
	}
	for _, k := range a.Keywords {
		if !slices.ContainsFunc(taken, func(t vm.KeywordParam) bool { return t.Keyword == k.Keyword }) {
			return "a procedure that accepts the #:" + k.Keyword.Name() + " keyword argument"
		}
	}
	for _, k := range taken {
		if k.Required && !slices.Contains(a.Keywords, k) {
			return "a procedure that does not require the #:" + k.Keyword.Name() + " keyword argument"
		}
	}
	return ""
}

func (a *arrow) apply(m *vm.Machine, f value.Value, b *blame) (value.Value, error) {
	if expected := a.misfit(f); expected != "" {
		return f, b.reject(m, expected, f)
	}
	if b == nil {
		return f, nil
	}
	w := &wrapper{arrow: a, procedure: f, rangeBlame: b.within("the range of"), restBlame: b.argument("the rest argument of")}
	if a.repeats {
		w.restBlame = b.argument("the repeated argument of")
	}
	for i := range a.positional {
		w.positionalBlames = append(w.positionalBlames, b.argument("the "+wording.Ordinal(i+1)+" argument of"))
	}
	for _, k := range a.Keywords {
		w.keywordBlames = append(w.keywordBlames, b.argument("the #:"+k.Keyword.Name()+" argument of"))
	}
	wrapped := &vm.Native{Signature: vm.Signature{Name: vm.NameOf(f), Params: a.Params}, Fn: w.call}
	if native := vm.AsNative(f); native != nil {
		// A constructor must still lead match to its type.
		if t, ok := native.Data.(*value.StructType); ok {
			wrapped.Data = t
		}
	}
	return wrapped.Value(), nil
}

// A wrapper stands for a procedure, and checks its calls.
type wrapper struct {
	*arrow
	procedure                       value.Value
	positionalBlames, keywordBlames []*blame
	restBlame, rangeBlame           *blame
}

func (w *wrapper) call(m *vm.Machine, args []value.Value) (value.Value, error) {
	args, keywords, err := w.checkArguments(m, slices.Clone(args))
	if err != nil {
		return value.Void, err
	}
	if w.results == nil {
		return m.TailCall(w.procedure, args, keywords)
	}
	packed, err := m.ApplyKeywords(w.procedure, args, keywords)
	if err != nil {
		return value.Void, err
	}
	results := slices.Clone(packed.Results())
	if len(results) != len(w.results) {
		return value.Void, w.rangeBlame.fail(m, fmt.Sprintf(";\n expected %s, returned %s", wording.Count(len(w.results), "value"), wording.Count(len(results), "value")))
	}
	for i := 0; i < len(results) && err == nil; i++ {
		results[i], err = w.results[i].apply(m, results[i], w.rangeBlame)
	}
	return value.Values(results...), err
}

func (c *contract) applyToArgument(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
	if c.higherOrder {
		b = b.calledFrom(m)
	}
	return c.apply(m, v, b)
}

// checkArguments takes arguments as the VM arranges them, and gives them as ApplyKeywords takes them.
func (w *wrapper) checkArguments(m *vm.Machine, args []value.Value) (checked, keywords []value.Value, err error) {
	checked = make([]value.Value, 0, len(args))
	add := func(c *contract, v value.Value, b *blame) {
		if v != value.Absent && err == nil {
			v, err = c.applyToArgument(m, v, b)
			checked = append(checked, v)
		}
	}
	for i, c := range w.positional {
		add(c, args[i], w.positionalBlames[i])
	}
	if rest := args[len(w.positional)+len(w.keywords):]; w.repeats {
		for _, v := range rest {
			add(w.rest, v, w.restBlame)
		}
	} else if w.Rest && err == nil {
		var list value.Value
		list, err = w.rest.applyToArgument(m, value.List(rest...), w.restBlame)
		checked = append(checked, list.Slice()...)
	}
	for i, c := range w.keywords {
		if v := args[len(w.positional)+i]; v != value.Absent {
			add(c, v, w.keywordBlames[i])
			keywords = append(keywords, w.Keywords[i].Keyword)
		}
	}
	return checked, keywords, err
}
