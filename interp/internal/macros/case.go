package macros

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/pattern"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

func rulesDecls() []library.Decl {
	return []library.Decl{
		macro("(syntax-rules (literal ...) [pattern template] ...)", 1, many,
			"A hygienic macro: a use becomes the template of the first pattern that it matches.",
			"(define-syntax pick (syntax-rules (or) [(_ a or b) a])) (pick 1 or 2) => 1",
			func(x expansion, _ *node, args []*node) (*node, error) { return expandRules(x, args, true) }),
	}
}

func caseDecls() []library.Decl {
	return []library.Decl{
		macro("(syntax-case stx (literal ...) [pattern [test] expr] ...)", 2, many,
			"Evaluates the expr of the first clause whose pattern fits stx. Its templates can use the "+
				"pattern's variables.",
			"(syntax->datum (syntax-case #'(1 2 3) () [(a b ...) #'(b ... a)])) => '(2 3 1)",
			func(x expansion, _ *node, args []*node) (*node, error) {
				return expandCase(x, args[0], args[1], x.Build("#f"), args[2:])
			}),
		macro("(syntax-case* stx (literal ...) same? [pattern [test] expr] ...)", 3, many,
			"Like syntax-case, but compares an identifier with a literal by calling same?.",
			"(syntax-case* #'b (a) (λ (id literal) #t) [a 'yes]) => 'yes",
			func(x expansion, _ *node, args []*node) (*node, error) {
				return expandCase(x, args[0], args[1], args[2], args[3:])
			}),
		macro("(with-syntax ([pattern expr] ...) body ...+)", 2, many,
			"Binds pattern variables for the templates in the body. A value that is not syntax is converted.",
			"(with-syntax ([(i ...) (range 3)]) (syntax->datum #'(+ i ...))) => '(+ 0 1 2)", expandWithSyntax),
		macro("(syntax-id-rules (literal ...) [pattern template] ...)", 1, many,
			"Like syntax-rules, but the patterns also see the macro's name alone, and after set!.",
			"(define-syntax tau (syntax-id-rules () [_ (* 2 3)])) tau => 6",
			func(x expansion, _ *node, args []*node) (*node, error) {
				transformer, err := expandRules(x, args, false)
				return x.Build("(make-set!-transformer $0)", transformer), err
			}),
		{Sig: "(%pattern-variable id)", Macro: func(_ expansion, form *node) (*node, error) {
			misused := form.Items[1]
			message := "pattern variable cannot be used outside of a template\n  write #'" + misused.Text()
			return nil, syntaxError(misused.Text(), message, nil, nil).At(form.Pos)
		}},
	}
}

// A patternVariable is what the name of one is bound to.
type patternVariable struct {
	holder       *node // the variable that has the matches at run time
	index, depth int
}

// notation reads patterns and templates where the form of x stands.
func notation(x expansion, literals []*node) pattern.Notation {
	return pattern.Notation{Literals: literals, Close: x.Close, Means: x.Means, Errorf: x.Errorf}
}

// declareVariables makes the definitions of pattern variables whose matches are in holder.
func declareVariables(x expansion, variables []pattern.Variable, holder *node) []*node {
	definitions := make([]*node, len(variables))
	for i, v := range variables {
		meaning := value.Object(&patternVariable{holder, i, v.Depth})
		definitions[i] = x.Build("(%define-static $0 $1 (%pattern-variable $0))", v.ID, meaning)
	}
	return definitions
}

// ifMatched makes code that evaluates matching, and then either body with the variables bound, or otherwise.
func ifMatched(x expansion, variables []pattern.Variable, matching, body, otherwise *node) *node {
	holder := x.Fresh("matches")
	return x.Build("(let ([$0 $1]) (if $0 (let () $2 (let () $3)) $4))",
		holder, matching, declareVariables(x, variables, holder), body, otherwise)
}

// placeOf makes a constant with the context and the position of n.
func placeOf(x expansion, n *node) value.Value {
	return value.Object(&node{Datum: value.False, Context: x.Close(n.Context), Pos: n.Pos})
}

// asSyntax makes code that converts the value of expr to syntax, in the context of expr.
func asSyntax(x expansion, expr *node) *node {
	return x.Build("(datum->syntax '$0 $1 '$0)", placeOf(x, expr), expr)
}

func identifiers(x expansion, list *node) ([]*node, error) {
	if !list.IsList() || slices.ContainsFunc(list.Items, func(n *node) bool { return !n.IsIdentifier() }) {
		return nil, x.Errorf(list, "expected a list of identifiers")
	}
	return list.Items, nil
}

// A clauseFunc makes the code that tries one clause. next is the code that goes on to the clause after it.
type clauseFunc func(clause, next *node) (*node, error)

// inTurn makes code that tries clauses until one succeeds, and otherwise evaluates last.
func inTurn(x expansion, clauses []*node, last *node, try clauseFunc) (*node, error) {
	names, tries := make([]*node, len(clauses)), make([]*node, len(clauses))
	for i, clause := range clauses {
		var err error
		names[i] = x.Fresh("next")
		if tries[i], err = try(clause, x.Build("($0)", names[i])); err != nil {
			return nil, err
		}
	}
	code := last
	for i := range slices.Backward(clauses) {
		code = x.Build("(let ([$0 (lambda () $1)]) $2)", names[i], code, tries[i])
	}
	return code, nil
}

func expandCase(x expansion, input, literalList, compare *node, clauses []*node) (*node, error) {
	literals, err := identifiers(x, literalList)
	if err != nil {
		return nil, err
	}
	noMatch := x.Build(`(raise-syntax-error #f "bad syntax" input)`)
	code, err := inTurn(x, clauses, noMatch, func(clause, next *node) (*node, error) {
		if !hasLength(clause, 2) && !hasLength(clause, 3) {
			return nil, x.Errorf(clause, "expected a clause with a pattern, an optional test and one expression")
		}
		p, err := parsePattern(x, clause.Items[0], notation(x, literals))
		if err != nil {
			return nil, err
		}
		body := clause.Items[1]
		if len(clause.Items) == 3 {
			body = x.Build("(if $0 $1)", clause.Items[1:], next)
		}
		return ifMatched(x, p.Variables, x.Build("(%match-syntax '$0 input compare)", value.Object(p)), body, next), nil
	})
	if err != nil {
		return nil, err
	}
	return x.Build("(let ([input $0] [compare $1]) $2)", asSyntax(x, input), compare, code), nil
}

// parsePattern is pattern.Parse for a form that may be huge as a tree.
func parsePattern(x expansion, n *node, notation pattern.Notation) (*pattern.Pattern, error) {
	if err := measure(x, n); err != nil {
		return nil, err
	}
	return pattern.Parse(n, notation)
}

func measure(x expansion, n *node) error {
	if err := n.Measure(func(int) error { return nil }); err != nil {
		return x.Errorf(n, "%v", err)
	}
	return nil
}

// expandRules makes a transformer of (literal ...) [pattern template] ....
func expandRules(x expansion, args []*node, ignoreName bool) (*node, error) {
	var clauses []*node
	for _, clause := range args[1:] {
		if !hasLength(clause, 2) {
			return clause, x.Errorf(clause, "bad syntax (not a pattern and a template)")
		}
		use := clause.Items[0]
		if ignoreName {
			if use.Shape != syntax.List || len(use.Items) == 0 {
				return use, x.Errorf(use, "bad syntax (a pattern is a list that starts with the macro's name)")
			}
			use = withoutName(x, use)
		}
		clauses = append(clauses, x.Build("[$0 (syntax $1)]", use, clause.Items[1]))
	}
	return x.Build("(lambda (use) (syntax-case use $0 $1))", args[0], clauses), nil
}

// withoutName is the pattern (name . rest) with a wildcard for the name.
func withoutName(x expansion, use *node) *node {
	anonymous := *use
	anonymous.Items = slices.Concat([]*node{x.Build("_")}, use.Items[1:])
	return &anonymous
}

// mustMatch makes code that gives the matches of the pattern written as n, and fails if the input does not fit.
func mustMatch(x expansion, n, input *node) (*pattern.Pattern, *node, error) {
	p, err := parsePattern(x, n, notation(x, nil))
	if err != nil {
		return nil, nil, err
	}
	return p, x.Build(`(or (%match-syntax '$0 $1 #f)
		(raise-syntax-error 'with-syntax "binding match failed" (quote-syntax $2)))`, value.Object(p), input, n), nil
}

func syntaxBindings(x expansion, list *node) ([]*node, error) {
	if !list.IsList() || slices.ContainsFunc(list.Items, func(n *node) bool { return !hasLength(n, 2) }) {
		return nil, x.Errorf(list, "expected a list of bindings [pattern expr]")
	}
	return list.Items, nil
}

func expandWithSyntax(x expansion, _ *node, args []*node) (*node, error) {
	clauses, err := syntaxBindings(x, args[0])
	if err != nil {
		return nil, err
	}
	var holders, definitions []*node
	for _, clause := range clauses {
		p, matching, err := mustMatch(x, clause.Items[0], asSyntax(x, clause.Items[1]))
		if err != nil {
			return nil, err
		}
		holder := x.Fresh("matches")
		holders = append(holders, x.Build("[$0 $1]", holder, matching))
		definitions = append(definitions, declareVariables(x, p.Variables, holder)...)
	}
	return x.Build("(let ($0) $1 (let () $2))", holders, definitions, args[1:]), nil
}

func expandWithSyntaxInTurn(x expansion, _ *node, args []*node) (*node, error) {
	clauses, err := syntaxBindings(x, args[0])
	code := x.Build("(let () $0)", args[1:])
	for _, clause := range slices.Backward(clauses) {
		code = x.Build("(with-syntax ($0) $1)", clause, code)
	}
	return code, err
}

func expandDefineWithSyntax(x expansion, _ *node, args []*node) (*node, error) {
	p, matching, err := mustMatch(x, args[0], asSyntax(x, args[1]))
	if err != nil {
		return nil, err
	}
	holder := x.Fresh("matches")
	return x.Build("(begin (define $0 $1) $2)", holder, matching, declareVariables(x, p.Variables, holder)), nil
}
