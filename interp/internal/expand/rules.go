package expand

import (
	"github.com/clrepl/clrepl/interp/internal/pattern"
	"github.com/clrepl/clrepl/interp/internal/scope"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// rules is a macro that is defined directly by syntax-rules. It needs no code to be compiled or run, and works on the
// expander's own nodes.
type rules struct {
	clauses []rule
	// alone is what the name stands for outside a call. Only a library can say so, in a clause [_ id].
	alone *syntax.Node
}

type rule struct {
	written  *syntax.Node // the pattern, without the macro's name
	pattern  *pattern.Pattern
	template *pattern.Template
}

// immediateRules gives the macro if spec is a syntax-rules form, and otherwise nil.
func (x *expander) immediateRules(spec *syntax.Node, here *Scope) *rules {
	if spec.Shape != syntax.List || len(spec.Items) == 0 || !spec.Items[0].IsIdentifier() {
		return nil
	}
	head := find(spec.Items[0], x.phase+1, here).binding
	if head == nil { // racket/base has syntax-rules for macros' code, without any require.
		if head = x.resolve(spec.Items[0], here); head != nil && head.rules != nil {
			spec, here, head = x.expandHead(spec, here)
		}
	}
	if head.builtinName() != "syntax-rules" {
		return nil
	}
	args := x.operands(spec, here, 1, -1)
	literals := items(spec, args[0], "a list of literals")
	for _, id := range literals {
		identifier(spec, id)
	}
	macro := &rules{}
	for _, clause := range args[1:] {
		if !clause.IsList() || len(clause.Items) != 2 {
			fail(spec, clause, "bad syntax (not a pattern and a template)")
		}
		if clause.Items[0].Spelled("_") && topOf(here.Top()).trusted {
			alone := *identifier(spec, clause.Items[1])
			alone.Context = alone.Context.Close(here)
			macro.alone = &alone
			continue
		}
		macro.clauses = append(macro.clauses, x.parseRule(spec, literals, clause.Items[0], clause.Items[1], here))
	}
	return macro
}

func (x *expander) singleRule(form *syntax.Node, here *Scope) (*syntax.Node, *binding) {
	args := x.operands(form, here, 2, 2)
	macro := &rules{clauses: []rule{x.parseRule(form, nil, args[0], args[1], here)}}
	return identifier(form, args[0].Items[0]), &binding{meaning: meaning{rules: macro}}
}

func (x *expander) parseRule(form *syntax.Node, literals []*syntax.Node, use, template *syntax.Node, here *Scope) rule {
	if use.Shape != syntax.List || len(use.Items) == 0 {
		fail(form, use, "bad syntax (a pattern is a list that starts with the macro's name)")
	}
	x.measure(form, use)
	x.measure(form, template)
	notation := pattern.Notation{
		Literals: literals,
		Close:    func(c *scope.Context) *scope.Context { return c.Close(here) },
		Means:    func(n *syntax.Node, name string) bool { return x.means(n, name, here) },
		Errorf: func(n *syntax.Node, format string, args ...any) error {
			return syntaxError(form, n, format, args...)
		},
	}
	r := rule{written: use.Rest(1)}
	var err error
	r.pattern, err = pattern.Parse(r.written, notation)
	check(err, form)
	slots := make(map[syntax.Name]int, len(r.pattern.Variables))
	for i, v := range r.pattern.Variables {
		slots[v.ID.Name()] = i
	}
	r.template, err = pattern.ParseTemplate(template, notation, pattern.Slots{
		Variable: func(id *syntax.Node) (slot, depth int, ok bool) {
			if slot, ok = slots[id.Name()]; ok {
				depth = r.pattern.Variables[slot].Depth
			}
			return slot, depth, ok
		},
	})
	check(err, form)
	return r
}

// rewrite builds the template of the first clause that form matches. It gives nil if there is none.
func (r *rules) rewrite(form *syntax.Node, matcher *pattern.Matcher, builder *pattern.Builder) (*syntax.Node, error) {
	if form.Shape != syntax.List || len(form.Items) == 0 {
		return nil, nil
	}
	operands := form.Rest(1)
	for _, clause := range r.clauses {
		if matches, fits, err := matcher.Match(clause.pattern, operands); err != nil {
			return nil, err
		} else if fits {
			return builder.Build(clause.template, matches)
		}
	}
	return nil, nil
}

// applyRules rewrites a use of the macro b. It gives the output, and the scope in which to expand that.
func (x *expander) applyRules(b *binding, form *syntax.Node, here *Scope) (*syntax.Node, *Scope) {
	use, spend := scope.NewUse(here, b.home), x.spender(form)
	sameBinding := func(literal, id *syntax.Node) bool {
		return sameReferent(find(literal, x.phase, nil), find(id, x.phase, here))
	}
	output, err := b.rules.rewrite(form,
		&pattern.Matcher{SameBinding: sameBinding, Spend: spend},
		&pattern.Builder{Spend: spend, Use: use, Pos: form.Pos})
	if err != nil {
		check(x.machine.Blame(form.Items[0].Datum.Name(), err), form)
	}
	if output != nil {
		return output, use.Here
	}
	if b.decl == nil && len(b.rules.clauses) == 1 {
		usage := syntax.NewList(form.Items[:1], b.rules.clauses[0].written, form.Pos)
		fail(form, form, "use does not match pattern\n  usage: %s", usage.Text())
	}
	x.badSyntax(form, here)
	return nil, nil
}

// procedure is r as a transformer that Lisp can hold and call.
func (r *rules) procedure(name string) value.Value {
	return vm.NewNative(name, 1, 1, func(m *vm.Machine, args []value.Value) (value.Value, error) {
		form := syntax.Object(args[0])
		if form == nil {
			return value.Void, vm.WrongType("syntax?", args[0])
		}
		sameBinding := func(literal, id *syntax.Node) bool { return SameBinding(literal, id, CurrentPhase(m)) }
		output, err := r.rewrite(form,
			&pattern.Matcher{SameBinding: sameBinding, Spend: m.Spend}, &pattern.Builder{Spend: m.Spend})
		if output == nil && err == nil {
			err = syntaxError(form, form, "bad syntax")
		}
		return value.Object(output), err
	}).Value()
}
