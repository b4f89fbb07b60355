package kernelc_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
)

// A writer makes random procedures of two integers a, b and two floats x, y. Every integer that they
// keep is below 128 and every float an eighth of one, so the device must agree with the host exactly.
type writer struct {
	*rand.Rand
	bits             bool
	scope            map[byte][]string
	names, firstName int
}

// In a template, I, F and B stand for an expression that gives an integer, a float or a boolean,
// D for a divisor, L for a list of three integers, S for a struct of an integer, a float and a list, O for such a
// struct or #f, Y for a symbol and Z for a complex number. <I:n> adds an integer variable, for the rest of the template; <n> is its name.
var templates = map[byte][]string{
	'I': {
		"(remainder (+ I I I) 101)", "(modulo (- I I) 97)", "(modulo (* I I) -89)", "(- I)", "(abs I)", "(sgn I)",
		"(quotient I D)", "(remainder I D)", "(modulo I D)", "(min I I)", "(max I I I)", "(gcd I I)", "(remainder (lcm I I) 113)",
		"(floor (/ I D))", "(ceiling (/ I D))", "(round (/ I D))", "(truncate (/ I D))", "(exact-round F)", "(exact-floor F)",
		"(inexact->exact (ceiling F))", "(integer-sqrt (abs I))", "(remainder (expt I 3) 127)", "(remainder (expt 3 (modulo I 9)) 127)",
		"(if B I I)", "(cond [B I] [B I] [else I])", "(case (modulo I 4) [(0) I] [(1 2) I] [else I])", "(or (and B I) I)",
		"(let ([<1> I] [<2> I]) <I:1><I:2>(max I I))", "(let ([<1> I]) <I:1>(when B (set! <1> I)) (min <1> (begin (set! <1> I) I)))",
		"(remainder (for/sum ([<1> (modulo I 5)]) <I:1>I) 109)", "(remainder (for*/sum ([<1> 3] <I:1>[<2> (in-range <1> -2 -1)] <I:2>#:when B) I) 107)",
		"(for/fold ([<1> I]) ([<2> (in-range 4)] <I:1><I:2>#:break B) I)", "(or (for/first ([<1> (in-range 5)] <I:1>#:when B) I) -1)",
		"(for/fold ([<1> I] [<2> I] #:result (min <1> (- <2>))) ([<3> '(2 -3 5)]) <I:1><I:2><I:3>(values <2> I))",
		"(let <1> ([<2> 0] [<3> I] [<4> I]) <I:2><I:3><I:4>(cond [(= <2> 3) I] [B <4>] [else (<1> (add1 <2>) <4> (max <3> I))]))",
		"(let ([<1> (λ (<2>) (min <2> I))]) (max (<1> I) (<1> I)))", "(let ([<2> I]) (twice (λ (<1>) <I:1>I) <2>))", "(clamp I #:high I)", "(euclid I I)",
		"(let-values ([(<1> <2>) (if B (values I I) (quotient/remainder I D))]) <I:1><I:2>I)", "(array-ref table (modulo I 3) (modulo I 2))",
		"(let ([<1> I] [<2> I]) <I:1><I:2>(swap! <1> <2>) I)",
		"(first L)", "(list-ref L (modulo I 3))", "(remainder (vec-dot L L) 101)", "(foldl max I L)", "(thing-n S)",
		"(match L [(list 0 <1> _) <1>] [(list _ (? odd?) (or 1 2)) I] [(list _ _ <2>) <I:2>I])", "(argmin abs L)",
		"(match O [(thing <1> _ (list _ <2> _)) #:when B (min <1> <2>)] [_ I])", "(case Y [(red) I] [(green) I] [else I])",
		"(remainder (for/sum ([<1> L] <I:1>#:when B) I) 103)", "(cdr (if B (cons F I) (cons F I)))", "(count odd? L)",
	},
	'F': {
		"(eighths (+ F F))", "(eighths (- F I))", "(eighths (* F F))", "(- F)", "(abs F)", "(min F F)", "(max F (* 0.125 I))", "(sgn F)",
		"(round F)", "(floor F)", "(ceiling F)", "(truncate F)", "(* 0.125 (exact->inexact I))", "(modulo (round F) 5.0)", "(quotient (floor F) -3.0)",
		"(if B F F)", "(let ([<1> F]) <F:1>F)", "(eighths (for/sum ([<1> (in-range 3)]) <I:1>F))", "(let ([<2> F]) (twice (λ (<1>) <F:1>F) <2>))", "(clamp F)",
		"(do ([<1> 0 (+ <1> 1)] [<2> F <I:1><F:2>F]) ((> <1> 2) <2>))",
		"(thing-x S)", "(real-part Z)", "(imag-part Z)", "(eighths (fma F F F))", "(let ([<1> O]) (if <1> (thing-x <1>) F))",
	},
	'B': {
		"(< I I)", "(<= I I I)", "(= I I)", "(> F F)", "(>= F I)", "(eqv? I I)", "(even? I)", "(odd? I)", "(zero? F)", "(negative? I)",
		"(not B)", "(and B B)", "(or B B B)", "(if B B B)", "(eq? B B)", "(xor B B)", "(natural? I)", "(integer? F)", "(integer? (/ I D))", "(= (/ I D) 3)",
		"(for/and ([<1> 3]) <I:1>B)", "(for/or ([<1> (in-list '(1 -1))] [<2> (abs I)]) <I:1><I:2>B)",
		"(equal? L L)", "(thing? O)", "(eq? Y Y)", "(= Z Z)", "(ormap negative? L)", "(array-ref mask (modulo I 2))",
	},
	'L': {
		"(list I I I)", "(if B L L)", "(map min L L)", "(reverse L)", "(small (vec- L L I))", "(small (vec-cross L L))", "(thing-l S)",
		"(for/list ([<1> 3]) <I:1>I)", "(for/list ([<1> L]) <I:1>I)", "(list-set L (modulo I 3) I)", "(cons I (rest L))",
		"(for/fold ([<1> L]) ([<2> (modulo I 4)]) <L:1><I:2>L)", "(let ([<1> L]) <L:1>(when B (set! <1> L)) L)",
		"(array-ref triples (modulo I 2))", "(call-with-values (λ () (if B (values I I I) (apply values L))) list)",
	},
	'S': {
		"(thing I F L)", "(if B S S)", "(or O S)", "(struct-copy thing S [n I])", "(turned S)",
		"(do ([<1> 0 (+ <1> 1)] [<2> S <S:2>S]) ((> <1> 1) <2>))",
	},
	'O': {"(and B S)", "(if B O O)", "(for/first ([<1> 3] <I:1>#:when B) S)", "(for/last ([<1> (modulo I 3)]) <I:1>S)"},
	'Y': {"(if B Y Y)", "(list-ref '(red green blue) (modulo I 3))"},
	'Z': {
		"(make-rectangular F F)", "(if B Z Z)", "(tidy (* Z Z))", "(tidy (- Z F Z))", "(conjugate Z)",
		"(for/fold ([<1> Z]) ([<2> 2]) <Z:1>Z)",
	},
}

var bitTemplates = []string{
	"(bitwise-and I I)", "(bitwise-ior I I)", "(bitwise-xor I I)", "(bitwise-not I)", "(arithmetic-shift I -2)", "(integer-length I)",
	"(remainder (arithmetic-shift I (remainder I 20)) 103)", "(bitwise-and (* (+ I 3) 1103515245) 127)", "(bitwise-bit-field I 1 (+ 1 (modulo I 7)))",
	"(if (bitwise-bit-set? I (modulo I 70)) I I)",
}

const randomPrelude = `
(define k -17) (define q 2.625) (define flag #t)
(define table (array 'short '((1 -2) (30 4) (-50 6))))
(define triples (array 'char3 '((1 -2 3) (0 5 2)))) (define mask (array 'bool '(#t #f)))
(struct thing (n x l)) (define some (thing 4 0.5 '(7 0 1)))
(define (turned s) (thing (second (thing-l s)) (- (thing-x s)) (reverse (thing-l s))))
(define (small l) (map (λ (v) (remainder v 101)) l))
(define (tidy z) (make-rectangular (eighths (real-part z)) (eighths (imag-part z))))
(define (twice f v) (f (f v)))
(define (eighths v) (* 0.125 (remainder (round (* 8.0 v)) 128.0)))
(define (clamp v [low -9] #:high [high 11]) (max low (min v high)))
(define (euclid m n) (if (zero? n) m (euclid n (remainder m n))))
(define-syntax-rule (swap! m n) (let ([t m]) (set! m n) (set! n t)))
`

// Names that would be trouble in C.
var awkwardNames = strings.Fields("int kernel global M_PI NAN fmod get_global_id a->b 1st __x é |x\\| float4 lisp_twice i result cl_khr_fp64 */ size_t")

func (w *writer) name() string {
	w.names++
	if w.names <= len(awkwardNames) {
		return awkwardNames[(w.names+w.firstName)%len(awkwardNames)]
	}
	return "v" + strconv.Itoa(w.names)
}

func (w *writer) expression(kind byte, depth int) string {
	switch {
	case kind == 'D':
		return "(let ([d " + w.expression('I', depth) + "]) (if (= d 0) 7 d))"
	case depth > 0:
	case kind == 'I' && w.IntN(5) == 0:
		return strconv.Itoa(w.IntN(41) - 20)
	case kind == 'F' && w.IntN(5) == 0:
		return fmt.Sprintf("%.3f", float64(w.IntN(81)-40)/8)
	case kind == 'B' && w.IntN(8) > 0:
		return "(< " + w.expression('I', 0) + " " + w.expression('I', 0) + ")"
	default:
		return w.scope[kind][w.IntN(len(w.scope[kind]))]
	}
	choices := templates[kind]
	if kind == 'I' && w.bits && w.IntN(3) == 0 {
		choices = bitTemplates
	}
	outer := maps.Clone(w.scope)
	defer func() { w.scope = outer }()
	names := map[byte]string{}
	return templatePart.ReplaceAllStringFunc(choices[w.IntN(len(choices))], func(part string) string {
		if len(part) == 1 {
			return w.expression(part[0], depth-1-w.IntN(2))
		}
		n := part[len(part)-2]
		if names[n] == "" {
			names[n] = w.name()
		}
		if part[2] != ':' {
			return names[n]
		}
		w.scope[part[1]] = append(slices.Clip(w.scope[part[1]]), names[n])
		return ""
	})
}

var templatePart = regexp.MustCompile(`<([A-Z]:)?\d>|[A-Z]`)

func TestRandomProceduresAgreeWithTheHost(t *testing.T) {
	for i, c := range []struct {
		a, b, float string
		bits        bool
	}{
		{"int", "int", "float", false}, {"int", "char", "half", true}, {"uint", "short", "float", true}, {"uchar", "long", "double", false},
	} {
		for round := range *randomRounds {
			t.Run(fmt.Sprint(c.a, "-", c.b, "-", round), func(t *testing.T) {
				if c.float == "double" && !hasDouble(t) {
					c.float = "float"
				}
				w := &writer{Rand: rand.New(rand.NewPCG(uint64(i), uint64(round))), bits: c.bits}
				var bodies []string
				for n := range 40 {
					w.scope = map[byte][]string{'I': {"a", "b", "a", "b", "k"}, 'F': {"x", "y", "x", "q"}, 'B': {"flag", "#f"},
						'L': {"(list a b k)", "'(2 0 -1)", "(list b 1 a)"}, 'S': {"some", "(thing a x (list b b a))"},
						'O': {"#f", "(and (< a b) some)"}, 'Y': {"'red", "'green"}, 'Z': {"(make-rectangular x y)", "0.5-1.0i"}}
					w.names, w.firstName = 0, w.IntN(len(awkwardNames))
					bodies = append(bodies, w.expression("IIF"[n%3], 3))
				}
				var rows []string
				for range 24 {
					a := w.IntN(201) - 100
					if c.a[0] == 'u' {
						a = max(a, -a)
					}
					rows = append(rows, fmt.Sprintf("(%d %d %.3f %.3f)", a, w.IntN(21)-10, float64(w.IntN(201)-100)/8, float64(w.IntN(17)-8)/2))
				}
				comparison{prelude: randomPrelude, names: "a b x y", types: c.a + " " + c.b + " " + c.float + " " + c.float,
					result: "float", rows: strings.Join(rows, " ")}.run(t, bodies...)
			})
		}
	}
}

func hasDouble(t *testing.T) bool {
	return newScript(t, opencl.Options{}).eval(`(member "cl_khr_fp64" (info (current-device) 'extensions))`).Truthy()
}

var randomRounds = flag.Int("rounds", 1, "batches of random procedures for each set of types")
