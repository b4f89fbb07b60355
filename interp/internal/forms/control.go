package forms

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

func controlDecls() []library.Decl {
	return []library.Decl{
		{
			Sig:     "(case expr [(datum ...) body ...] ... [else body ...])",
			Doc:     "Runs the first clause that has a datum equal? to the value of expr. The data are not evaluated.",
			Example: "(case (* 2 3) [(2 3 5 7) 'prime] [(4 6 8 9) 'composite] [else 'large]) => 'composite",
			Macro:   expandCase,
		},
		{
			Sig:     "(do ([id init [step]] ...) (stop? result ...) body ...)",
			Doc:     "Runs body and then sets each id to its step, until stop? is true. The last result is the value.",
			Example: "(do ([i 0 (+ i 1)] [sum 0 (+ sum i)]) ((= i 5) sum)) => 10",
			Macro:   expandDo,
		},
	}
}

// equalsDatum is the test that the value of the variable v is equal? to datum, quoted.
func equalsDatum(x expansion, v, datum *node) *node {
	if datum.Shape == syntax.Atom {
		switch datum.Datum.Kind() {
		case value.KindSymbol, value.KindKeyword, value.KindFixnum, value.KindChar, value.KindBool:
			return x.Build("(eq? $0 '$1)", v, datum)
		}
	}
	if hasLength(datum, 0) {
		return x.Build("(null? $0)", v)
	}
	return x.Build("(equal? $0 '$1)", v, datum)
}

func expandCase(x expansion, form *node) (*node, error) {
	args, err := operands(x, form, 1, "(case expr [(datum ...) body ...] ...)")
	if err != nil {
		return nil, err
	}
	key, clauses := x.Fresh("key"), args[1:]
	var branches []*node
	for i, clause := range clauses {
		if !clause.IsList() || len(clause.Items) < 2 {
			return nil, x.Errorf(clause, "bad syntax; expected a clause [(datum ...) body ...]")
		}
		var test *node
		switch data := clause.Items[0]; {
		case x.Builtin(data) == "else" && i == len(clauses)-1:
			test = x.Build("else")
		case x.Builtin(data) == "else":
			return nil, x.Errorf(clause, "bad syntax (`else' clause must be last)")
		case data.IsList():
			var tests []*node
			for _, datum := range data.Items {
				tests = append(tests, equalsDatum(x, key, datum))
			}
			test = x.Build("(or $0)", tests)
		default:
			return nil, x.Errorf(data, "bad syntax (not a datum sequence)")
		}
		branches = append(branches, x.Build("[$0 (let () $1)]", test, clause.Items[1:]))
	}
	return x.Build("(let ([$0 $1]) (cond $2))", key, args[0], branches), nil
}

func expandDo(x expansion, form *node) (*node, error) {
	const usage = "(do ([id init step] ...) (stop? result ...) body ...)"
	args, err := operands(x, form, 2, usage)
	if err != nil {
		return nil, err
	}
	if !args[0].IsList() || !args[1].IsList() || len(args[1].Items) == 0 {
		return nil, x.Errorf(form, "bad syntax; expected %s", usage)
	}
	var variables, steps []*node
	for _, v := range args[0].Items {
		if !hasLength(v, 2) && !hasLength(v, 3) || !v.Items[0].IsIdentifier() {
			return nil, x.Errorf(v, "bad variable syntax; expected [id init step]")
		}
		step := v.Items[0]
		if len(v.Items) == 3 {
			step = v.Items[2]
		}
		variables, steps = append(variables, x.Build("[$0]", v.Items[:2])), append(steps, step)
	}
	result := x.Build("(void)")
	if results := args[1].Items[1:]; len(results) > 0 {
		result = x.Build("(begin $0)", results)
	}
	return x.Build("(let do-loop ($0) (if $1 $2 (begin $3 (do-loop $4))))", variables, args[1].Items[0], result, args[2:], steps), nil
}
