package data_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// run gives what displaying the value of script prints.
func run(t *testing.T, config interp.Config, script string) (string, error) {
	t.Helper()
	var out strings.Builder
	config.Stdout, config.Stderr = &out, io.Discard
	in, err := interp.New(config)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	_, err = in.Eval(t.Context(), "test", "(display (let () "+script+"))")
	return out.String(), err
}

func TestExcessIsAnErrorThatCanBeCaught(t *testing.T) {
	const tower = "(define (tower wrap s) (for/fold ([s s]) ([i 150000]) (wrap s)))"
	for _, script := range []string{
		"(make-vector (expt 10 30))",
		"(build-vector (expt 10 12) values)",
		"(build-list (expt 10 12) values)",
		"(make-list (expt 2 62) 0)",
		"(range 1e300)",
		"(range 0 +inf.0)",
		"(range 0 1 0)",
		"(range (expt 10 400))",
		"(permutations (range 20))",
		"(combinations (range 2000))",
		"(combinations (range 100) 50)",
		"(apply cartesian-product (make-list 100 '(0 1)))",
		"(apply vector-append (make-list 100000 (make-vector 100000)))",
		"(append* (make-list 40000 (range 10000)))",
		tower + "(sequence->list (tower (λ (s) (sequence-append s)) 1))",
		tower + "(sequence->list (tower (λ (s) (sequence-map values s)) 1))",
		tower + "(stream-first (tower (λ (s) (stream-map values s)) '(1)))",
		tower + "(stream-first (tower (λ (s) (stream-add-between s 0)) '(1)))",
		tower + "(force (tower (λ (p) (delay (+ 1 (force p)))) 1))",
		tower + "((tower negate odd?) 1)",
	} {
		caught := "(with-handlers ([exn:fail:out-of-memory? (λ (e) 'caught)]) " + script + " 'finished)"
		if got, err := run(t, interp.Config{}, caught); got != "caught" {
			t.Errorf("%s: got %s, %v", script, got, err)
		}
	}
}

func TestEndlessWorkIsCounted(t *testing.T) {
	const shared = "(for/fold ([tree '()]) ([i 100]) (cons tree tree))"
	for _, script := range []string{
		"(sequence-length (in-naturals))",
		"(sequence->list (in-naturals))",
		"(sequence-ref (in-naturals) (expt 2 62))",
		"(for ([x (in-cycle '())]) x)",
		"(for ([x (expt 2 62)]) x)",
		"(for ([x (in-slice (expt 2 62) (in-naturals))]) x)",
		"(let ([p (mcons 1 1)]) (set-mcdr! p p) (sequence->list (in-mlist p)))",
		"(define ones (stream-cons 1 ones)) (stream-length ones)",
		"(define ones (stream-cons 1 ones)) (stream->list ones)",
		"(stream-first (stream-filter negative? (in-naturals)))",
		"(force (let again () (lazy (again))))",
		"(flatten " + shared + ")",
		"(let ([l (range 20000)]) (remove* l (map - (cdr l))))",
		"(remove-duplicates (range 20000) =)",
	} {
		if _, err := run(t, interp.Config{MaxSteps: 200_000}, script); !errors.Is(err, vm.ErrStepLimit) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

// Sorting by < or > takes short cuts, which must agree with a plain insertion sort, ties included.
func TestSortAgreesWithInsertion(t *testing.T) {
	const script = `
(random-seed 1)
(define (insertion-sort items less?)
  (for/foldr ([sorted '()]) ([item items])
    (define-values (before after) (splitf-at sorted (λ (other) (less? (car other) (car item)))))
    (append before (cons item after))))
(for*/and ([length '(0 1 2 7 8 9 100 255 256 400)] [less? (list < > (λ (a b) (< a b)))])
  (define items (for/list ([i length]) (cons %s i)))
  (equal? (sort items less? #:key car) (insertion-sort items less?)))`
	for _, key := range []string{
		"(random -3 3)",
		"(* (random -1000 1000) (expt 2 (random 54)))",
		"(- (random) 0.5)",
		"(vector-ref #(0.0 -0.0 +inf.0 -inf.0 5e-324 -5e-324) (random 6))",
		"(vector-ref #(1 1.0 1/2 100000000000000000000) (random 4))",
		"(quotient i 3)",
	} {
		if got, err := run(t, interp.Config{}, fmt.Sprintf(script, key)); got != "#t" {
			t.Errorf("keys %s: got %s, %v", key, got, err)
		}
	}
}

func TestMutableTablesKeepTheirOrder(t *testing.T) {
	const script = `
(define h (make-hash '((c . 1) (a . 2) (b . 3))))
(for ([(key v) h]) (hash-set! h v key))
(hash-remove! h 'a)
(hash-keys h)`
	if got, err := run(t, interp.Config{}, script); got != "(c b 1 2 3)" {
		t.Errorf("got %s, %v", got, err)
	}
}
