package stdlib

import (
	_ "embed"
	"errors"
	"strings"

	"github.com/clrepl/clrepl/internal/testlog"
	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/rackunit.rkt
var rackunitSource string

const textUISource = `(define (run-tests test [verbosity 'normal]) (%run-tests test verbosity))`

func logOf(in *interp.Interp) *testlog.Log {
	return interp.Local(in, func(*interp.Interp) *testlog.Log { return &testlog.Log{} })
}

// TestCounts tells how many of rackunit's tests have passed and failed in an interpreter. A test
// is a test case, or a check outside of one. Each failure was reported on the error port.
func TestCounts(in *interp.Interp) (passed, failed int) { return logOf(in).Counts() }

// reported makes an example of the line that says what a failure is about.
func reported(code, line string) string {
	return `(string-contains? (call-with-output-string (λ (out) (parameterize ([current-error-port out]) ` + code + `))) "` + line + `") => #t`
}

func rackunitBuiltins() []interp.Builtin {
	check := func(name, parameters, doc, passing string) interp.Builtin {
		return lisp("("+name+" "+parameters+" [message]) -> void", "Checks that "+doc+".", "("+name+" "+passing+") => #<void>")
	}
	builtins := []interp.Builtin{
		check("check", "compare a b", "(compare a b) is true", "< 1 2"),
		check("check-eq?", "actual expected", "the two are eq?", "'a 'a"),
		check("check-eqv?", "actual expected", "the two are eqv?", "1.5 1.5"),
		check("check-equal?", "actual expected", "the two are equal?", "(list 1) '(1)"),
		check("check-not-eq?", "a b", "the two are not eq?", "'a 'b"),
		check("check-not-eqv?", "a b", "the two are not eqv?", "1 1.0"),
		check("check-not-equal?", "a b", "the two are not equal?", `"a" "b"`),
		check("check-true", "v", "v is #t", "(even? 2)"),
		check("check-false", "v", "v is #f", "(even? 1)"),
		check("check-not-false", "v", "v is not #f", "(memq 'a '(a))"),
		check("check-pred", "test v", "v passes the test", "even? 2"),
		check("check-=", "a b tolerance", "two numbers differ by the tolerance at most", "1.0 1.01 0.1"),
		check("check-within", "actual expected tolerance", "the two are equal?, but for numbers in them that differ by the tolerance at most", "'(1.0 a) '(1.01 a) 0.1"),
		check("check-exn", "test-or-regexp thunk", "thunk raises a value that passes the test, or an error whose message matches", "exn:fail? (λ () (/ 1 0))"),
		check("check-not-exn", "thunk", "thunk raises nothing", "void"),
		check("check-regexp-match", "pattern s", "the pattern matches s", `"a+" "caat"`),
		lisp("(check-match v pattern [test])", "Checks that v matches the pattern, and that test is then true.", "(check-match '(1 2) (list a b) (< a b)) => #<void>"),
		lisp("(fail [message]) -> void", "A check that always fails.", reported(`(fail "not yet")`, "not yet")),
		lisp("(define-check (name param ...) body ...+)", "Defines a check, which fails if its body calls fail-check or another check that fails.",
			`(define-check (check-odd n) (unless (odd? n) (fail-check))) `+reported("(check-odd 2)", "check-odd")),
		lisp("(define-simple-check (name param ...) body ...+)", "Defines a check, which fails if its body gives #f.", "(define-simple-check (check-odd n) (odd? n)) (check-odd 3) => #<void>"),
		lisp("(define-binary-check (name actual expected) body ...+) or (define-binary-check (name test actual expected))", "Is define-simple-check for an actual and an expected value.",
			"(define-binary-check (check-less < a b)) "+reported("(check-less 2 1)", "actual")),
		lisp("(fail-check [message]) -> none", "Makes the check that is running fail.", reported(`(test-begin (fail-check "why"))`, "why")),
		lisp("(exn:test:check? v) -> boolean", "Tells whether v is what a failed check raises.", "(with-handlers ([exn:test:check? (λ (e) 'failed)]) (fail-check)) => 'failed"),
		lisp("(with-check-info ([name expr] ...) body ...+)", "Adds lines to the report of a check that fails in the body.", reported("(with-check-info (['size 64]) (fail))", "64")),
		lisp("(with-check-info* infos thunk) -> any", "Is with-check-info for a list from make-check-info.", reported("(with-check-info* (list (make-check-info 'size 64)) fail)", "size")),
		lisp("(make-check-info name value) -> check-info", "Makes a line for a report.", reported("(with-check-info* (list (make-check-info 'n 77)) fail)", "77")),
		lisp("(string-info s) -> string-info", "Has a report show s without quotes.", reported(`(with-check-info (['note (string-info "plain")]) (fail))`, " plain")),
		lisp("(test-case name body ...)", "Runs checks as one test, which ends at the first that fails.", reported(`(test-case "sums" (check-eq? 1 2))`, "sums")),
		lisp("(test-begin body ...)", "Is test-case without a name.", "(test-begin (check-true #t)) => #<void>"),
		lisp("(test-suite name [#:before thunk] [#:after thunk] test ...)", "Groups checks, test cases and suites, for run-tests to run later.", `(test-suite? (test-suite "all" (fail))) => #t`),
		lisp("(define-test-suite id test ...)", "Defines a suite that is named as id.", "(define-test-suite sums (check-eq? 1 1)) (run-tests sums 'quiet) => 0"),
		lisp("(define/provide-test-suite id test ...)", "Is define-test-suite, and provides id.",
			"(module m racket/base (require rackunit) (define/provide-test-suite sums)) (require 'm) (test-suite? sums) => #t"),
		lisp("(test-suite? v) -> boolean", "Tells whether v is a suite.", "(test-suite? 1) => #f"),
		lisp("(before setup body ...+)", "Evaluates setup, and then the body.", "(before (void) 1) => 1"),
		lisp("(after body ...+ cleanup)", "Evaluates the body, and cleanup however that ends.", "(after 1 (void)) => 1"),
		lisp("(around setup body ...+ cleanup)", "Is before and after at once.", "(around (void) 1 (void)) => 1"),
		{Sig: "(%run-tests test verbosity)"},
		{Sig: "(%log-test passed?)", Fn: func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
			logOf(in).Count(args[0].Truthy())
			return interp.Void, nil
		}},
		{Sig: "(%keeping-tests?)", Fn: func(in *interp.Interp, _ []interp.Value) (interp.Value, error) {
			return interp.Bool(logOf(in).Detailed), nil
		}},
		{Sig: "(%keep-test name:string status:symbol location:string seconds:real message:string)", Fn: keepTest},
		{Sig: "(%here)", Fn: func(in *interp.Interp, _ []interp.Value) (interp.Value, error) { return here(in), nil }},
		{Sig: "(%located name count proc)", Fn: locatedCheck},
		{Sig: "(%error-report e)", Fn: func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
			if e, ok := errors.AsType[*interp.Error](args[0].Err()); ok {
				return interp.String(strings.TrimSuffix(e.Report(), "\n")), nil
			}
			return interp.False, nil
		}},
	}
	for _, short := range []struct{ name, parameters, passing string }{
		{"check", "compare a b", "< 1 2"}, {"pred", "test v", "even? 2"}, {"equal?", "actual expected", "1 1"}, {"eq?", "actual expected", "1 1"},
		{"eqv?", "actual expected", "1 1"}, {"=", "a b tolerance", "1 1 0"}, {"within", "actual expected tolerance", "1 1 0"}, {"true", "v", "#t"}, {"false", "v", "#f"},
		{"not-false", "v", "1"}, {"exn", "test thunk", "number? (λ () (raise 1))"}, {"not-exn", "thunk", "void"},
	} {
		builtins = append(builtins, lisp("(test-"+short.name+" name "+short.parameters+")", "A test case of one "+strings.TrimSuffix("check-"+short.name, "-check")+".",
			"(test-"+short.name+` "sample" `+short.passing+") => #<void>"))
	}
	return builtins
}

func keepTest(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	logOf(in).Add(testlog.Test{
		Name: args[0].Text(), Status: testlog.Status(args[1].Text()), Location: args[2].Text(),
		Seconds: args[3].Float(), Message: args[4].Text(),
	})
	return interp.Void, nil
}

// here is the place of the user's call. It prints as file:line:column.
func here(in *interp.Interp) interp.Value { return interp.Object(new(in.Site())) }

// locatedCheck makes a check that calls proc with the place of the call, count arguments as a list,
// and a message or #f. It is Go because a call in tail position would leave no place in Lisp.
func locatedCheck(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	count, proc := args[1].Int(), args[2]
	name := strings.Join(strings.Fields(args[0].Text()), "-")
	return interp.Procedure("("+name+strings.Repeat(" v", count)+" [message])", nil, func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		return in.Apply(proc, here(in), interp.List(args[:count]...), args[count].Or(interp.False))
	})
}

func textUIBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(run-tests suite [verbosity]) -> integer", "Runs a suite, reports on it unless verbosity is 'quiet, and counts the tests that did not pass.",
			`(run-tests (test-suite "all" (check-eq? 1 2)) 'quiet) => 1`),
	}
}
