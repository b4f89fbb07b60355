package forms

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func matchDecls() []library.Decl {
	// form declares a macro that needs at least least operands.
	form := func(sig string, least int, doc, example string, expand func(matchForm, []*node) (*node, error)) library.Decl {
		d := library.Decl{Sig: sig, Doc: doc, Example: example}
		who := value.Symbol(d.Name())
		d.Macro = func(x expansion, form *node) (*node, error) {
			args, err := operands(x, form, least, sig)
			if err != nil {
				return nil, err
			}
			return expand(matchForm{x, who}, args)
		}
		return d
	}
	return []library.Decl{
		form("(match expr [pattern [#:when test] [(=> fail)] body ...] ...)", 1,
			"Runs the first clause whose pattern fits the value of expr, with the pattern's variables bound. A pattern is _, a variable, a literal, "+
				"a quasiquotation, a struct's name with a pattern for each field, or one of list, list-rest, list*, list-no-order, cons, mcons, vector, box, "+
				"hash-table, struct, struct*, ?, app, and, or, not, ==, regexp, pregexp and var. In a list or vector, ... repeats a pattern and ..k does so at least k times.",
			"(match '(1 (2 3 4)) [(list a (list b ...)) (cons a b)]) => '(1 2 3 4)", matchForm.match),
		form("(match* (expr ...) [(pattern ...) body ...] ...)", 1, "Like match, for several values at once.",
			"(match* (1 2) [(a a) 'same] [(_ _) 'different]) => 'different", matchForm.matchSeveral),
		form("(match/values expr [(pattern ...) body ...] ...)", 2, "Like match*, for the values of one expression.",
			"(match/values (quotient/remainder 7 2) [(q 1) q]) => 3", matchForm.matchValues),
		form("(match-lambda [pattern body ...] ...)", 0, "Makes a procedure that matches its one argument.",
			"(map (match-lambda [(cons a b) (+ a b)]) '((1 . 2))) => '(3)", matchLambda("(lambda ($1) $0)")),
		form("(match-lambda* [pattern body ...] ...)", 0, "Makes a procedure that matches the list of its arguments.",
			"((match-lambda* [(list a b) (+ a b)]) 1 2) => 3", matchLambda("(lambda $1 $0)")),
		form("(match-lambda** [(pattern ...) body ...] ...)", 1, "Makes a procedure that matches its arguments as match* does.",
			"((match-lambda** [(0 b) b] [(a _) a]) 0 2) => 2", matchForm.lambdaSeveral),
		form("(define/match (name parameter ...) [(pattern ...) body ...] ...)", 1, "Defines a procedure that matches its arguments as match* does.",
			"(let () (define/match (f n) [(0) 1] [(_) (* n (f (- n 1)))]) (f 5)) => 120", matchForm.defineProcedure),
		form("(match-define pattern expr)", 2, "Defines the variables of pattern, which must fit the value of expr.",
			"(let () (match-define (list a b) '(1 2)) (+ a b)) => 3", onePattern.define),
		form("(match-define-values (pattern ...) expr)", 2, "Like match-define, for several values.",
			"(let () (match-define-values ((box a) b) (values (box 1) 2)) (+ a b)) => 3", patternList.define),
		form("(match-let ([pattern expr] ...) body ...)", 2, "Like let, with patterns in place of variables.",
			"(match-let ([(cons a b) '(1 . 2)] [c 3]) (+ a b c)) => 6", onePattern.let),
		form("(match-let* ([pattern expr] ...) body ...)", 2, "Like let*, with patterns in place of variables.",
			"(match-let* ([(list a) '((1))] [(list b) a]) b) => 1", onePattern.letInTurn),
		form("(match-letrec ([pattern expr] ...) body ...)", 2, "Like letrec, with patterns in place of variables.",
			"(match-letrec ([(list f n) (list (λ () n) 5)]) (f)) => 5", onePattern.letrec),
		form("(match-let-values ([(pattern ...) expr] ...) body ...)", 2, "Like let-values, with patterns in place of variables.",
			"(match-let-values ([((list a) b) (values '(1) 2)]) (+ a b)) => 3", patternList.let),
		form("(match-let*-values ([(pattern ...) expr] ...) body ...)", 2, "Like let*-values, with patterns in place of variables.",
			"(match-let*-values ([(a b) (values '(1) 2)] [((list c)) a]) (+ b c)) => 3", patternList.letInTurn),
		keywordOf("a pattern", "==", "The pattern (== expr [same?]) fits what is equal? to the value of expr, or the same by same?.",
			"(let ([n 2]) (match 2 [(== n) 'yes] [_ 'no])) => 'yes"),
		keywordOf("a pattern", "struct*", "The pattern (struct* name ([field pattern] ...)) matches only the fields that it names.",
			"(let () (struct point (x y)) (match (point 1 2) [(struct* point ([y b])) b])) => 2"),
		{
			Sig: "(exn:misc:match? v) -> boolean", Doc: "Tells whether v is the exception that is raised when no pattern fits.",
			Example: "(with-handlers ([exn:misc:match? (λ (e) 'none)]) (match 1 [2 'two])) => 'none", Fn: predicate(exn.NoMatch),
		},
		{Sig: "(%no-match who v ...)", Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
			shown := value.List(args[1:]...)
			if len(args) == 2 {
				shown = args[1]
			}
			return value.Void, exn.New(exn.NoMatch, "no matching clause for %s", vm.Describe(shown)).From(args[0].Name())
		}},
	}
}

// A matchForm is one use of a form of the match family.
type matchForm struct {
	x   expansion
	who value.Value
}

// A patternSpot says how a form writes the patterns of a clause or binding.
type patternSpot bool

const (
	onePattern  patternSpot = false
	patternList patternSpot = true
)

func (spot patternSpot) parse(x expansion, n *node) ([]*pattern, error) {
	forms := []*node{n}
	if spot == patternList {
		if forms = n.Items; !n.IsList() {
			return nil, x.Errorf(n, "expected a list of patterns")
		}
	}
	parser := patternParser{x: x}
	patterns := parser.parseAll(forms)
	return patterns, parser.err
}

func (f matchForm) noMatch(variables []*node) *node {
	return f.x.Build("(%no-match '$0 $1)", f.who, variables)
}

func (f matchForm) try(patterns []*pattern, variables []*node, fail *node, then success) *node {
	m := matcher{f.x, map[syntax.Name]bool{}}
	return m.matchEach(patterns, variables, fail, then)
}

// clauses makes the code that tries each of clauses on variables.
func (f matchForm) clauses(spot patternSpot, variables, clauses []*node) (*node, error) {
	x := f.x
	tries := make([]func(fail *node) *node, len(clauses))
	for i, clause := range clauses {
		if !clause.IsList() || len(clause.Items) < 2 {
			return nil, x.Errorf(clause, "expected a clause with a pattern and a result")
		}
		patterns, err := spot.parse(x, clause.Items[0])
		if err != nil {
			return nil, err
		}
		if len(patterns) != len(variables) {
			return nil, x.Errorf(clause, "wrong number of match clauses, expected %d and got %d", len(variables), len(patterns))
		}
		body, err := f.body(clause)
		if err != nil {
			return nil, err
		}
		tries[i] = func(fail *node) *node { return f.try(patterns, variables, fail, body) }
	}
	code := f.noMatch(variables)
	for _, try := range slices.Backward(tries) {
		code = attempt(x, try, func() *node { return code })
	}
	return code, nil
}

// body parses what follows the patterns of clause.
func (f matchForm) body(clause *node) (success, error) {
	x, forms := f.x, clause.Items[1:]
	var escape, test *node
	for len(forms) > 0 {
		if first := forms[0]; escape == nil && hasLength(first, 2) && first.Items[0].Spelled("=>") {
			escape, forms = first.Items[1], forms[1:]
		} else if test == nil && keywordName(first) == "when" && len(forms) > 1 {
			test, forms = forms[1], forms[2:]
		} else {
			break
		}
	}
	if len(forms) == 0 {
		return nil, x.Errorf(clause, "expected at least one expression on the right-hand side")
	}
	return func(fail *node) *node {
		code := x.Build("(let () $0)", forms)
		if escape != nil {
			code = x.Build(`(let ([results (let/ec leave (let ([$0 (lambda () (leave #f))]) (call-with-values (lambda () $1) list)))])
				(if results (apply values results) $2))`, escape, code, fail)
		}
		if test != nil {
			code = x.Build("(if $0 $1 $2)", test, code, fail)
		}
		return code
	}, nil
}

func (f matchForm) match(args []*node) (*node, error) {
	v := f.x.Fresh("matched")
	return wrap(f.x, "(let ([$1 $2]) $0)", v, args[0])(f.clauses(onePattern, []*node{v}, args[1:]))
}

func (f matchForm) matchSeveral(args []*node) (*node, error) {
	if !args[0].IsList() {
		return nil, f.x.Errorf(args[0], "expected a list of expressions")
	}
	return f.matchAll(args[0].Items, args[1:])
}

func (f matchForm) matchAll(exprs, clauses []*node) (*node, error) {
	variables := temporaries(f.x, "matched", len(exprs))
	return wrap(f.x, "(let ($1) $0)", bindings(f.x, variables, exprs))(f.clauses(patternList, variables, clauses))
}

// variablesFor makes a variable for each pattern of clause. A malformed clause is refused later.
func (f matchForm) variablesFor(clause *node) []*node {
	if len(clause.Items) == 0 {
		return nil
	}
	return temporaries(f.x, "matched", len(clause.Items[0].Items))
}

func (f matchForm) matchValues(args []*node) (*node, error) {
	variables := f.variablesFor(args[1])
	return wrap(f.x, "(let-values ([($1) $2]) $0)", variables, args[0])(f.clauses(patternList, variables, args[1:]))
}

func matchLambda(template string) func(matchForm, []*node) (*node, error) {
	return func(f matchForm, args []*node) (*node, error) {
		v := f.x.Fresh("matched")
		return wrap(f.x, template, v)(f.clauses(onePattern, []*node{v}, args))
	}
}

func (f matchForm) lambdaSeveral(args []*node) (*node, error) {
	variables := f.variablesFor(args[0])
	return wrap(f.x, "(lambda ($1) $0)", variables)(f.clauses(patternList, variables, args))
}

func (f matchForm) defineProcedure(args []*node) (*node, error) {
	if args[0].Shape != syntax.List || len(args[0].Items) == 0 {
		return nil, f.x.Errorf(args[0], "expected (name parameter ...)")
	}
	return wrap(f.x, "(define $1 $0)", args[0])(f.matchAll(parametersOf(args[0]), args[1:]))
}

// parametersOf lists the variables of a define's header, curried or not.
func parametersOf(header *node) (ids []*node) {
	if len(header.Items) == 0 {
		return nil
	}
	ids = parametersOf(header.Items[0])
	for _, parameter := range header.Items[1:] {
		if len(parameter.Items) > 0 {
			ids = append(ids, parameter.Items[0])
		} else if !parameter.IsKeyword() {
			ids = append(ids, parameter)
		}
	}
	if header.Tail != nil {
		ids = append(ids, header.Tail)
	}
	return ids
}

// A patternBinding is patterns with the expression whose values they must fit.
type patternBinding struct {
	patterns []*pattern
	expr     *node
}

func (spot patternSpot) parseBindings(x expansion, list *node) ([]patternBinding, error) {
	if !list.IsList() {
		return nil, x.Errorf(list, "expected a list of bindings")
	}
	var parsed []patternBinding
	for _, binding := range list.Items {
		if !hasLength(binding, 2) {
			return nil, x.Errorf(binding, "expected a pattern and an expression")
		}
		patterns, err := spot.parse(x, binding.Items[0])
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, patternBinding{patterns, binding.Items[1]})
	}
	return parsed, nil
}

// within evaluates body where the patterns have matched, all at once.
func (f matchForm) within(body *node, parallel ...patternBinding) *node {
	var receivers, variables []*node
	var patterns []*pattern
	for _, b := range parallel {
		ids := temporaries(f.x, "matched", len(b.patterns))
		receivers = append(receivers, f.x.Build("[($0) $1]", ids, b.expr))
		variables, patterns = append(variables, ids...), append(patterns, b.patterns...)
	}
	return f.x.Build("(let-values ($0) $1)", receivers, attempt(f.x,
		func(fail *node) *node { return f.try(patterns, variables, fail, func(*node) *node { return body }) },
		func() *node { return f.noMatch(variables) }))
}

func (f matchForm) definition(b patternBinding) *node {
	ids := variablesOf(all(b.patterns...))
	return f.x.Build("(define-values ($0) $1)", ids, f.within(several(f.x, ids), b))
}

func (spot patternSpot) define(f matchForm, args []*node) (*node, error) {
	parsed, err := spot.parseBindings(f.x, f.x.Build("([$0])", args))
	if err != nil {
		return nil, err
	}
	return f.definition(parsed[0]), nil
}

func (spot patternSpot) let(f matchForm, args []*node) (*node, error) {
	parsed, err := spot.parseBindings(f.x, args[0])
	return f.within(f.x.Build("(let () $0)", args[1:]), parsed...), err
}

func (spot patternSpot) letInTurn(f matchForm, args []*node) (*node, error) {
	parsed, err := spot.parseBindings(f.x, args[0])
	code := f.x.Build("(let () $0)", args[1:])
	for _, b := range slices.Backward(parsed) {
		code = f.within(code, b)
	}
	return code, err
}

func (spot patternSpot) letrec(f matchForm, args []*node) (*node, error) {
	parsed, err := spot.parseBindings(f.x, args[0])
	var definitions []*node
	for _, b := range parsed {
		definitions = append(definitions, f.definition(b))
	}
	return f.x.Build("(let () $0 (let () $1))", definitions, args[1:]), err
}
