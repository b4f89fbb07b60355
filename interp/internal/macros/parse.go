package macros

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/pattern"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

func parseDecls() []library.Decl {
	return []library.Decl{
		macro("(syntax-parse stx option ... [pattern directive ... body ...+] ...+)", 2, many,
			"Like syntax-case, but says what is wrong with input that fits no clause. A pattern can have "+
				"id:class, ...+, ~optional, ~seq, ~or, ~alt, ~once, ~and, ~not, ~var, ~rest, ~literal and ~datum. "+
				"The options are #:literals and #:datum-literals, "+
				"and the directives #:with, #:attr, #:when, #:fail-when, #:fail-unless and #:do.",
			"(syntax-parse #'(tile 16) [(_ n:nat) (syntax-e #'n)]) => 16", expandParse),
		macro("(syntax-parser option ... [pattern directive ... body ...+] ...+)", 1, many,
			"Makes a procedure that gives its argument to syntax-parse.",
			"((syntax-parser [x:id 'name] [_ 'other]) #'a) => 'name",
			rewriting("(lambda (stx) (syntax-parse stx $0))")),
		macro("(define-syntax-class name option ... (pattern shape directive ...) ...+)", 2, many,
			"Defines a class for patterns. With x:name, each variable v of the class's patterns is bound as x.v. "+
				"The options are those of syntax-parse, #:description and #:attributes.",
			"(define-syntax-class size (pattern (w:nat h:nat))) (syntax-parse #'(4 3) [s:size (syntax-e #'s.h)]) => 3",
			expandDefineClass),
		macro("(%class-parser input class operand ...)", 2, many, "", "", expandClassParser),
		macro("(attribute id)", 1, 1,
			"What a pattern variable holds: #f if it did not match, and a list if an ellipsis follows it.",
			"(syntax-parse #'(1 2) [(n ... (~optional k:keyword)) (list (length (attribute n)) "+
				"(attribute k))]) => '(2 #f)",
			expandAttribute),
		keyword("syntax-parse", "this-syntax",
			"In a clause of syntax-parse or of a class, the whole term that is parsed.",
			"(syntax->datum (syntax-parse #'(a b) [_ this-syntax])) => '(a b)"),
	}
}

func parseDefineDecls() []library.Decl {
	rule := macro("(define-syntax-parse-rule (id pattern ...) directive ... template)", 2, many,
		"Like define-syntax-rule, with the patterns and directives of syntax-parse.",
		"(define-syntax-parse-rule (times n:nat body:expr ...+) (for/list ([i n]) body ...)) (times 2 'a) => '(a a)",
		expandDefineRule)
	oldRule := rule.Renamed("define-simple-macro")
	oldRule.Doc = "The older name of define-syntax-parse-rule."
	return []library.Decl{
		rule,
		oldRule,
		macro("(define-syntax-parser id option ... clause ...+)", 2, many,
			"Defines a macro with the clauses of syntax-parse.",
			"(define-syntax-parser kind [(_ x:id) #''name] [(_ x) #''other]) (kind 1) => 'other",
			func(x expansion, _ *node, args []*node) (*node, error) {
				return x.Build("(define-syntaxes ($0) (syntax-parser $1))", args[0], args[1:]), nil
			}),
	}
}

func expandDefineRule(x expansion, _ *node, args []*node) (*node, error) {
	use, last := args[0], len(args)-1
	if use.Shape != syntax.List || len(use.Items) == 0 || !use.Items[0].IsIdentifier() {
		return nil, x.Errorf(use, "expected (id pattern ...)")
	}
	return x.Build("(define-syntaxes ($0) (lambda (stx) (syntax-parse stx [$1 $2 (syntax/loc stx $3)])))",
		use.Items[0], withoutName(x, use), args[1:last], args[last]), nil
}

func expandAttribute(x expansion, _ *node, args []*node) (*node, error) {
	v, ok := x.Static(args[0]).(*patternVariable)
	if !ok {
		return nil, x.Errorf(args[0], "not bound as a pattern variable")
	}
	return x.Build("(%attribute $0 $1)", v.holder, value.Int(v.index)), nil
}

// A parser makes the code of one syntax-parse or class. That code has the variables input and parse.
type parser struct {
	x        expansion
	notation pattern.Notation
	// options has the operand of each keyword that came before the clauses.
	options map[string]*node
}

// newParser reads the options at the start of args, of which those in extra are allowed beside the literals.
func newParser(x expansion, args []*node, extra ...string) (p *parser, clauses []*node, err error) {
	p = &parser{x: x, notation: notation(x, nil), options: map[string]*node{}}
	p.notation.Class = func(id *node) *pattern.Class {
		if class, ok := x.Static(id).(*pattern.Class); ok {
			return class
		}
		return pattern.BuiltinClass(id.Datum.Name())
	}
	for ; len(args) > 1 && args[0].IsKeyword() && err == nil; args = args[2:] {
		name := keywordName(args[0])
		switch {
		case p.options[name] != nil:
			err = x.Errorf(args[0], "duplicate keyword option: #:%s", name)
		case name == "literals":
			p.notation.Literals, err = identifiers(x, args[1])
		case name == "datum-literals":
			p.notation.DatumLiterals, err = identifiers(x, args[1])
		case !slices.Contains(extra, name):
			err = x.Errorf(args[0], "the option #:%s is not supported", name)
		}
		p.options[name] = args[1]
	}
	return p, args, err
}

// A clause is a pattern with its directives.
type clause struct {
	written *node
	// steps has the pattern first.
	steps []step
	body  []*node
}

// A step is a pattern or a directive.
type step struct {
	keyword   string // "" for the clause's own pattern
	operands  []*node
	pattern   *pattern.Pattern
	variables []pattern.Variable
}

var directiveOperands = map[string]int{"with": 2, "attr": 2, "when": 1, "fail-when": 2, "fail-unless": 2, "do": 1}

// clause reads a pattern, its directives and what follows them.
func (p *parser) clause(items []*node) (clause, error) {
	x, c := p.x, clause{written: items[0]}
	first, err := parsePattern(x, items[0], p.notation)
	if err != nil {
		return c, err
	}
	c.steps = []step{{pattern: first, variables: first.Variables}}
	for c.body = items[1:]; len(c.body) > 0 && c.body[0].IsKeyword(); {
		s := step{keyword: keywordName(c.body[0])}
		count := directiveOperands[s.keyword]
		if count == 0 {
			return c, x.Errorf(c.body[0], "the directive #:%s is not supported", s.keyword)
		} else if len(c.body) <= count {
			return c, x.Errorf(c.body[0], "missing operand after #:%s", s.keyword)
		}
		s.operands, c.body = c.body[1:1+count], c.body[1+count:]
		switch operand := s.operands[0]; s.keyword {
		case "with":
			if s.pattern, err = parsePattern(x, operand, p.notation); err != nil {
				return c, err
			}
			s.variables = s.pattern.Variables
		case "attr":
			attribute, ok := pattern.ParseAttribute(operand)
			if !ok {
				return c, x.Errorf(operand, "expected id or (id depth)")
			}
			s.variables = []pattern.Variable{attribute}
		case "do":
			if !operand.IsList() {
				return c, x.Errorf(operand, "expected a list of definitions and expressions")
			}
		}
		c.steps = append(c.steps, s)
	}
	return c, nil
}

// code makes the code that takes the steps of c and then evaluates body, or else next.
func (p *parser) code(c clause, body, next *node) *node {
	x := p.x
	for i, s := range slices.Backward(c.steps) {
		number := value.Int(i)
		switch s.keyword {
		case "":
			body = ifMatched(x, s.variables, p.matching(s.pattern, x.Build("input"), number), body, next)
		case "with":
			body = ifMatched(x, s.variables, p.matching(s.pattern, asSyntax(x, s.operands[1]), number), body, next)
		case "attr":
			matches := x.Build("(%attributes $0 $1)", s.operands[1], value.Int(s.variables[0].Depth))
			body = ifMatched(x, s.variables, matches, body, next)
		case "do":
			body = x.Build("(let () $0 $1)", s.operands[0].Items, body)
		case "when":
			body = x.Build("(if $0 $1 (begin (%refuse parse $2 #f #f) $3))", s.operands[0], body, number, next)
		case "fail-unless":
			body = x.Build("(if $0 $1 (begin (%refuse parse $2 #f $3) $4))", s.operands[0], body, number,
				s.operands[1], next)
		case "fail-when":
			body = x.Build("(let ([culprit $0]) (if culprit (begin (%refuse parse $1 culprit $2) $3) $4))",
				s.operands[0], number, s.operands[1], next, body)
		}
	}
	return x.Build("(let ([$0 input]) $1)", c.written.Derive("this-syntax"), body)
}

func (p *parser) matching(parsed *pattern.Pattern, input *node, step value.Value) *node {
	var procedures []*node
	for _, procedure := range parsed.Procedures {
		if procedure.IsDefault {
			procedure.Expr = p.x.Build("(lambda () $0)", procedure.Expr)
		}
		procedures = append(procedures, procedure.Expr)
	}
	return p.x.Build("(%parse '$0 $1 parse $2 $3)", value.Object(parsed), input, step, procedures)
}

// whole makes the code that tries clauses on input, and otherwise evaluates last.
func (p *parser) whole(input *node, clauses []*node, last *node, try clauseFunc) (*node, error) {
	code, err := inTurn(p.x, clauses, last, try)
	if err != nil {
		return nil, err
	}
	return p.x.Build("(let* ([input $0] [parse (%start-parse input)]) $1)", input, code), nil
}

func expandParse(x expansion, _ *node, args []*node) (*node, error) {
	p, clauses, err := newParser(x, args[1:])
	if err != nil {
		return nil, err
	}
	noMatch := x.Build("(%parse-error parse)")
	return p.whole(asSyntax(x, args[0]), clauses, noMatch, func(written, next *node) (*node, error) {
		if !written.IsList() || len(written.Items) == 0 {
			return nil, x.Errorf(written, "expected a clause [pattern body ...+]")
		}
		c, err := p.clause(written.Items)
		if err != nil {
			return nil, err
		} else if len(c.body) == 0 {
			return nil, x.Errorf(written, "expected a body after the pattern and its directives")
		}
		return p.code(c, x.Build("(let () $0)", c.body), next), nil
	})
}
