package stdlib

import (
	_ "embed"

	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/gvector.rkt
var gvectorSource string

func gvectorBuiltins() []interp.Builtin {
	const filled, shown = "(define g (gvector 'a 'b)) ", " (gvector->list g) => "
	return []interp.Builtin{
		lisp("(make-gvector [#:capacity n]) -> gvector", "Makes an empty vector that can grow.",
			"(make-gvector) => #<gvector>"),
		lisp("(gvector v ...) -> gvector", "Makes a gvector of the elements.", "(gvector-count (gvector 1 2)) => 2"),
		lisp("(gvector? v) -> boolean", "Tells whether v is a gvector.", "(gvector? (vector)) => #f"),
		lisp("(gvector-count g) -> integer", "Counts the elements.", filled+"(gvector-count g) => 2"),
		lisp("(gvector-ref g index [default])", "The element at index. Past the end it gives default, or calls it.",
			filled+"(gvector-ref g 5 #f) => #f"),
		lisp("(gvector-add! g v ...) -> void", "Adds each v at the end.",
			filled+"(gvector-add! g 'c)"+shown+"'(a b c)"),
		lisp("(gvector-insert! g index v) -> void", "Adds v before index.",
			filled+"(gvector-insert! g 1 'c)"+shown+"'(a c b)"),
		lisp("(gvector-set! g index v) -> void", "Sets the element at index, which may be one past the last.",
			filled+"(gvector-set! g 0 'c)"+shown+"'(c b)"),
		lisp("(gvector-remove! g index) -> void", "Removes the element at index.",
			filled+"(gvector-remove! g 0)"+shown+"'(b)"),
		lisp("(gvector-remove-last! g)", "Removes the last element, and gives it.",
			filled+"(gvector-remove-last! g) => 'b"),
		lisp("(gvector->vector g) -> vector", "Copies the elements to a vector.",
			filled+"(gvector->vector g) => '#(a b)"),
		lisp("(gvector->list g) -> list", "Lists the elements.", filled+"(gvector->list g) => '(a b)"),
		lisp("(vector->gvector v) -> gvector", "Makes a gvector of a vector's elements.",
			"(gvector-ref (vector->gvector #(7)) 0) => 7"),
		lisp("(list->gvector l) -> gvector", "Makes a gvector of a list's elements.",
			"(gvector-ref (list->gvector '(7)) 0) => 7"),
		lisp("(in-gvector g) -> sequence", "The elements, with those added meanwhile. A gvector is that sequence too.",
			filled+"(for/list ([v (in-gvector g)]) v) => '(a b)"),
		lisp("(for/gvector (clause ...) body ...+)", "Collects all values of each turn in a gvector.",
			"(gvector->list (for/gvector ([i 2]) (values i i))) => '(0 0 1 1)"),
		lisp("(for*/gvector (clause ...) body ...+)", "Is for/gvector with nested clauses.",
			"(gvector->list (for*/gvector ([i 2] [j 2]) (+ i j))) => '(0 1 1 2)"),
	}
}

//go:embed lisp/bit-vector.rkt
var bitVectorSource string

func bitVectorBuiltins() []interp.Builtin {
	const filled = "(define b (bit-vector #t #f #t)) "
	return []interp.Builtin{
		lisp("(make-bit-vector size [fill=#f]) -> bit-vector",
			"Makes a vector of booleans that takes one bit for each.",
			`(bit-vector->string (make-bit-vector 3 #t)) => "111"`),
		lisp("(bit-vector on? ...) -> bit-vector", "Makes a bit vector of the booleans.",
			"(bit-vector-length (bit-vector #t)) => 1"),
		lisp("(bit-vector? v) -> boolean", "Tells whether v is a bit vector.", "(bit-vector? (vector)) => #f"),
		lisp("(bit-vector-length b) -> integer", "Counts the bits.", filled+"(bit-vector-length b) => 3"),
		lisp("(bit-vector-popcount b) -> integer", "Counts the bits that are set.",
			filled+"(bit-vector-popcount b) => 2"),
		lisp("(bit-vector-ref b index [default])", "The bit at index. Past the end it gives default, or calls it.",
			filled+"(bit-vector-ref b 1) => #f"),
		lisp("(bit-vector-set! b index on?) -> void", "Sets the bit at index.",
			filled+"(bit-vector-set! b 1 #t) (bit-vector-ref b 1) => #t"),
		lisp("(bit-vector-copy b [start] [end]) -> bit-vector", "Copies the bits.",
			filled+`(bit-vector->string (bit-vector-copy b 1)) => "01"`),
		lisp("(bit-vector->list b) -> list", "Lists the bits.", filled+"(bit-vector->list b) => '(#t #f #t)"),
		lisp("(list->bit-vector l) -> bit-vector", "Makes a bit vector of a list of booleans.",
			"(bit-vector-ref (list->bit-vector '(#t)) 0) => #t"),
		lisp("(bit-vector->string b) -> string", "Writes the bits as 0 and 1.",
			filled+`(bit-vector->string b) => "101"`),
		lisp("(string->bit-vector s) -> bit-vector", "Reads bits written as 0 and 1.",
			`(bit-vector->list (string->bit-vector "01")) => '(#f #t)`),
		lisp("(in-bit-vector b) -> sequence", "The bits. A bit vector is that sequence too.",
			filled+"(for/list ([on? (in-bit-vector b)]) on?) => '(#t #f #t)"),
		lisp("(for/bit-vector [#:length n [#:fill on?]] (clause ...) body ...+)", "Is for/vector for a bit vector.",
			`(bit-vector->string (for/bit-vector ([i 3]) (odd? i))) => "010"`),
		lisp("(for*/bit-vector [#:length n [#:fill on?]] (clause ...) body ...+)",
			"Is for/bit-vector with nested clauses.",
			`(bit-vector->string (for*/bit-vector #:length 3 ([i 2] [j 2]) (= i j))) => "100"`),
	}
}
