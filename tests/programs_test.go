package tests

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A programMaker writes integer expressions that mix variables, assignment, closures, loops and
// jumps: what a compiler that keeps variables in registers can get wrong.
type programMaker struct{ *rand.Rand }

func (p programMaker) expr(depth int, vars []string) string {
	pick := func() string { return vars[p.IntN(len(vars))] }
	if depth == 0 || p.IntN(12) == 0 {
		if p.IntN(3) == 0 {
			return fmt.Sprint(p.IntN(19) - 9)
		}
		return pick()
	}
	a, b := string(rune('a'+p.IntN(3))), string(rune('p'+p.IntN(3)))
	inner := append(slices.Clip(vars), a, b)
	// E is an expression here, I one that also sees A and B, and V a variable.
	forms := []string{
		"(+ E E)", "(- E E E)", "(modulo (* E E) 97)", "(max E E)", "(note E)", "(car (cons E E))",
		"(if (< E E) E E)", "(if (or (= E 1) (not (and (> E 0) (odd? E)))) E E)", "(or (and (even? E) E) E)",
		"(begin (set! V E) E)", "(begin0 E (set! V E))", "(let ([A E] [B E]) I)", "(let* ([A E] [B A]) (set! A I) (- A B))",
		"(let-values ([(A B) (if (even? E) (values E E) (two E))]) I)", "(let ([A E] [B E]) (set!-values (A B) (values B I)) I)",
		"((λ (A [B E]) I) E)", "((λ (A #:k B) I) #:k E E)", "(let ([A E]) (define (f B) I) (+ (f E) (f E)))",
		"(let ([A E]) (define (f B) I) (note (apply f (list E))) (f A))",
		"(let loop ([n 0] [A E] [B E]) (if (< n 3) (loop (+ n 1) I I) (+ A B)))",
		"(let loop ([n 0] [A E] [B E]) (if (< n 3) (loop (+ n 1) B A) I))",
		"(let loop ([n 2] [A E] [B E]) (if (= n 0) I (- (loop (- n 1) I A) B)))",
		"(let loop ([A 0] [B E] [n 0]) (if (< A 3) (if (< n 4) (begin (set! B I) (loop (+ A 1) B (+ n 1))) 0) B))",
		"(for/fold ([A E]) ([B (in-range 3)]) I)", "(for*/sum ([A 2] [B (in-list (list E E))] #:when (odd? B)) I)",
		"(let loop ([n 0] [A E] [fs '()]) (if (< n 2) (loop (+ n 1) (+ A E) (cons (λ (B) I) fs)) (for/sum ([f fs]) (f A))))",
		"(let/ec k (+ E (if (even? E) (k E) E)))", "(with-handlers ([number? values]) (when (even? E) (raise E)) E)",
		"(case (modulo E 3) [(0) E] [(1) E] [else E])", "(match (list E E) [(list 0 _) E] [(list A B) I])",
	}
	var text strings.Builder
	for _, c := range forms[p.IntN(len(forms))] {
		switch c {
		case 'E':
			text.WriteString(p.expr(depth-1, vars))
		case 'I':
			text.WriteString(p.expr(depth-1, inner))
		case 'V':
			text.WriteString(pick())
		case 'A':
			text.WriteString(a)
		case 'B':
			text.WriteString(b)
		default:
			text.WriteRune(c)
		}
	}
	return text.String()
}

func TestRandomProgramsAgreeWithRacket(t *testing.T) {
	const count = 400
	p := programMaker{rand.New(rand.NewPCG(1, 3))}
	lines := []string{"#lang racket/base\n(require racket/match) (define g 1) (define (two x) (values x 2))" +
		"(define (note x) (set! g (modulo (+ (* g 31) x) 1009)) x)"}
	for range count {
		lines = append(lines, "((λ (x y) (let ([result "+p.expr(1+p.IntN(4), []string{"x", "y", "g"})+"]) (list result x y g))) 3 -4)")
	}
	path := filepath.Join(t.TempDir(), "random.rkt")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	racket, err := exec.Command("racket", path).CombinedOutput()
	if err != nil {
		t.Fatalf("racket: %v\n%s", err, racket)
	}
	ours := clrepl(t, root, "", path)
	got, want := strings.Split(ours.stdout+ours.stderr, "\n"), strings.Split(string(racket), "\n")
	for i := range count {
		if got[i] != want[i] {
			t.Fatalf("%s\n got %s\nwant %s", lines[i+1], got[i], want[i])
		}
	}
}
