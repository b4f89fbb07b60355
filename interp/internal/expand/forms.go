package expand

import (
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// Libraries declare the special forms and the languages that a module can be in.
var Libraries = []*library.Library{
	{
		Name: "racket/base", Doc: "The core of the language.",
		Decls: func() []library.Decl { return declare(baseForms()) },
	},
	{Name: "racket/base", Fallback: true, Decls: func() []library.Decl { return declare(phaseForms()) }},
	{Name: "racket/stxparam", Fallback: true, Decls: func() []library.Decl { return declare(parameterForms()) }},
	{Name: "racket/require", Doc: "More ways to choose imports.", Fallback: true, Decls: requireLibraryDecls},
	{Name: "racket/local", Doc: "Definitions inside an expression.", Decls: func() []library.Decl { return declare(localForms()) }},
	{Name: "racket", Doc: "racket/base with the everyday libraries.", ForSyntax: []string{"racket/base"}, Includes: strings.Fields(
		"racket/base racket/bool racket/bytes racket/cmdline racket/contract racket/dict racket/file racket/format racket/function " +
			"racket/list racket/local racket/match racket/math racket/path racket/port racket/pretty racket/promise " +
			"racket/sequence racket/set racket/stream racket/string racket/system racket/vector")},
	{Name: "racket/contract/base", Doc: "Another name for racket/contract.", Includes: []string{"racket/contract"}},
	{Name: "scheme", Doc: "The older name of racket.", Includes: []string{"racket"}},
	{Name: "scheme/base", Doc: "The older name of racket/base.", Includes: []string{"racket/base"}},
}

// A form is the declaration of a special form.
type form struct {
	sig, doc, example string
	expand            special
}

func declare(forms []form) []library.Decl {
	decls := make([]library.Decl, len(forms))
	for i, f := range forms {
		decls[i] = library.Decl{Sig: f.sig, Doc: f.doc, Example: f.example, Special: f.expand}
	}
	return decls
}

func localForms() []form {
	return []form{{"(local [definition ...] body ...+)", "Evaluates the body with the definitions in scope.",
		"(local [(define x 2) (define (twice n) (* x n))] (twice 4)) => 8", expandLocal}}
}

func phaseForms() []form {
	return []form{
		{"(define-syntaxes (id ...) expr)", "Defines a macro for each value of expr.",
			"(define-syntaxes (one two) (values (λ (stx) #'1) (λ (stx) #'2))) (+ one two) => 3", misplacedDefinition},
		{"(let-syntaxes ([(id ...) expr] ...) body ...+)", "Like let-syntax, for expressions with several values.",
			"(let-syntaxes ([(one) (λ (stx) #'1)]) one) => 1", letSyntaxForm(true, false)},
		{"(letrec-syntaxes ([(id ...) expr] ...) body ...+)", "Like letrec-syntax, for expressions with several values.",
			"(letrec-syntaxes ([(a b) (values (λ (stx) #'b) (λ (stx) #'2))]) a) => 2", letSyntaxForm(true, true)},
		{"(begin-for-syntax form ...)", "Runs the forms at expansion time. The code of macros sees their definitions.",
			"(begin-for-syntax (define size 8)) (define-syntax (m stx) #`#,size) (m) => 8", misplacedDeclaration},
		{"(quote-syntax datum)", "The datum as a syntax object. Unlike syntax, it fills in no pattern variables.",
			"(syntax->datum (quote-syntax (a ...))) => '(a ...)", expandQuoteSyntax},
	}
}

func parameterForms() []form {
	return []form{{"(syntax-parameterize ([id expr] ...) body ...+)",
		"Gives syntax parameters other transformers while the body is expanded.",
		"(define-syntax-parameter it #f) (let ([x 5]) (syntax-parameterize ([it (make-rename-transformer #'x)]) it)) => 5",
		expandSyntaxParameterize}}
}

func baseForms() []form {
	return []form{
		{"(quote datum)", "The datum itself, not evaluated. 'datum is short for it.", "(quote (1 a)) => '(1 a)", expandQuote},
		{"(if test then else)", "Evaluates then unless test gives #f, and otherwise else.", "(if (< 1 2) 'yes 'no) => 'yes", expandIf},
		{"(begin form ...)", "Evaluates the forms in order, for the value of the last. In a body, its definitions belong to that body.", "(begin 1 2) => 2", expandBegin},
		{"(begin0 expr more ...)", "Evaluates the expressions in order, for the values of the first.", "(begin0 1 2) => 1", expandBegin0},
		{"(when test body ...+)", "Evaluates the body unless test gives #f.", "(when (odd? 3) 'odd) => 'odd", whenForm(true)},
		{"(unless test body ...+)", "Evaluates the body if test gives #f.", "(unless (odd? 2) 'even) => 'even", whenForm(false)},
		{"(and expr ...)", "Evaluates until one gives #f, for the last value.", "(and 1 2) => 2", connective(value.True, both)},
		{"(or expr ...)", "Evaluates until one gives something other than #f, for that value.", "(or #f 2) => 2", connective(value.False, either)},
		{"(cond [test body ...] ... [else body ...+])", "Evaluates the body of the first clause whose test is true.", "(cond [(> 1 2) 'a] [else 'b]) => 'b", expandCond},
		{"else", "Marks the last clause of cond or case.", "(cond [else 1]) => 1", misplacedKeyword},
		{"=>", "In a clause of cond, passes the value of the test to a procedure.", "(cond [(+ 1 2) => add1]) => 4", misplacedKeyword},
		{"_", "In a pattern, matches anything.", "(define-syntax-rule (second-of _ b) b) (second-of 1 2) => 2", misplacedKeyword},
		{"...", "In a pattern or template, repeats what stands before it.", "(define-syntax-rule (all e ...) (list e ...)) (all 1 2) => '(1 2)", misplacedKeyword},

		{"(lambda (param ...) body ...+)", "Makes a procedure. A param is id, [id default], #:keyword id or #:keyword [id default]; an id after a dot takes the rest.",
			"((lambda (x [y 2] #:by [k 10]) (* k (+ x y))) 1) => 30", expandLambda},
		{"(λ (param ...) body ...+)", "Another name for lambda.", "((λ args args) 1 2) => '(1 2)", expandLambda},
		{"(case-lambda [(param ...) body ...+] ...)", "Makes a procedure that runs the first clause which takes so many arguments.",
			"((case-lambda [(x) 'one] [(x y) 'two]) 1 2) => 'two", expandCaseLambda},
		{"(define id expr) or (define (id param ...) body ...+)", "Defines a variable or a procedure. The head may nest, for a procedure that returns one.",
			"(define ((adder n) x) (+ n x)) ((adder 1) 2) => 3", misplacedDefinition},
		{"(define-values (id ...) expr)", "Defines a variable for each value of expr.", "(define-values (q r) (quotient/remainder 7 2)) (list q r) => '(3 1)", misplacedDefinition},
		{"(set! id expr)", "Changes a variable.", "(define n 1) (set! n (+ n 1)) n => 2", expandSet},
		{"(set!-values (id ...) expr)", "Changes a variable for each value of expr.", "(define-values (a b) (values 1 2)) (set!-values (a b) (values b a)) a => 2", expandSetValues},
		{"(let [name] ([id expr] ...) body ...+)", "Binds variables for the body. With a name, the body can call itself with new values.",
			"(let loop ([i 3] [sum 0]) (if (zero? i) sum (loop (- i 1) (+ sum i)))) => 6", letForm(false, false)},
		{"(let* ([id expr] ...) body ...+)", "Like let, but each expr sees the variables before it.", "(let* ([a 1] [b (+ a 1)]) b) => 2", letForm(false, true)},
		{"(letrec ([id expr] ...) body ...+)", "Like let, but each expr sees all the variables.", "(letrec ([f (λ (n) (if (= n 0) 1 (* n (f (- n 1)))))]) (f 5)) => 120", letrecForm(false)},
		{"(let-values ([(id ...) expr] ...) body ...+)", "Like let, for expressions with several values.", "(let-values ([(a b) (values 1 2)]) (+ a b)) => 3", letForm(true, false)},
		{"(let*-values ([(id ...) expr] ...) body ...+)", "Like let*, for expressions with several values.", "(let*-values ([(a b) (values 1 2)] [(c) (+ a b)]) c) => 3", letForm(true, true)},
		{"(letrec-values ([(id ...) expr] ...) body ...+)", "Like letrec, for expressions with several values.", "(letrec-values ([(f n) (values (λ () n) 1)]) (f)) => 1", letrecForm(true)},

		{"(define-syntax id expr) or (define-syntax (id stx) body ...+)",
			"Defines a macro: a procedure from syntax to syntax, which runs while the code that uses it is expanded.",
			"(define-syntax (count stx) #`#,(length (cdr (syntax->list stx)))) (count a b) => 2", misplacedDefinition},
		{"(define-syntax-rule (id pattern ...) template)", "Defines a macro with one rule.", "(define-syntax-rule (twice e) (begin e e)) (twice 3) => 3", misplacedDefinition},
		{"(let-syntax ([id expr] ...) body ...+)", "Binds macros for the body.", "(let-syntax ([one (syntax-rules () [(_) 1])]) (one)) => 1", letSyntaxForm(false, false)},
		{"(letrec-syntax ([id expr] ...) body ...+)", "Binds macros that can use each other.",
			"(letrec-syntax ([last (syntax-rules () [(_ a) a] [(_ a b ...) (last b ...)])]) (last 1 2)) => 2", letSyntaxForm(false, true)},
		{"(%define-static id object [expr])", "", "", misplacedDefinition},
		{"(%anchor)", "", "", expandAnchor},

		{"(require spec ...)", `Imports names. A spec is a library, a "file" relative to this one, (submod ...), or only-in, except-in, prefix-in, rename-in, combine-in, for-syntax, for-template or for-meta around another.`,
			"(require (prefix-in l: racket/list)) (l:first '(1 2)) => 1", misplacedDeclaration},
		{"(local-require spec ...)", "Like require, among the definitions of a body.", "(let () (local-require (prefix-in l: racket/list)) (l:first '(1 2))) => 1", misplacedDefinition},
		{"(provide spec ...)", "Exports names. A spec is a name, or all-defined-out, all-from-out, rename-out, except-out, prefix-out, combine-out, struct-out, contract-out or for-syntax.",
			"(module m racket/base (provide x) (define x 1)) (require 'm) x => 1", misplacedDeclaration},
		{"(module id language form ...)", "Declares a submodule, which the forms after it can require.",
			"(module m racket/base (provide (all-defined-out)) (define x 2)) (require 'm) x => 2", misplacedDeclaration},
		{"(module* id language form ...)", "Declares a submodule that can require the module around it. With #f for a language it sees all of that.",
			"(module m racket/base (define x 3) (module* inner #f (provide x))) (require (submod 'm inner)) x => 3", misplacedDeclaration},
		{"(module+ id form ...)", "Adds to a submodule that sees the module around it. main runs when the file is the program, and test under clrepl test.",
			"(module m racket/base (module+ extra (provide x) (define x 4))) (require (submod 'm extra)) x => 4", misplacedDeclaration},
	}
}
