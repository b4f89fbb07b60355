package stdlib

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/srfi1.rkt
var srfi1Definitions string

// linearUpdates are the names of SRFI 1 that also come with a !, which lets them reuse their argument's pairs.
var linearUpdates = strings.Fields(`take drop-right split-at append concatenate reverse append-reverse append-map map
	filter partition remove take-while span break delete delete-duplicates alist-delete lset-union lset-intersection
	lset-difference lset-xor lset-diff+intersection`)

func srfi1Source() string {
	source := srfi1Definitions
	for _, name := range linearUpdates {
		source += fmt.Sprintf("(define %s! %[1]s)\n", name)
	}
	return source
}

// requiring starts each example with a require, which makes the module's names hide Racket's.
func requiring(module string, builtins []interp.Builtin) []interp.Builtin {
	for i := range builtins {
		builtins[i].Example = "(require " + module + ") " + builtins[i].Example
	}
	return builtins
}

func srfi1Builtins() []interp.Builtin {
	all := slices.Concat(srfi1Structure(), srfi1Traversals(), srfi1Searches())
	for _, name := range linearUpdates {
		all = append(all, lisp("("+name+"! argument ...)", "Is "+name+", since pairs cannot be changed.",
			fmt.Sprintf("(eq? %s! %[1]s) => #t", name)))
	}
	for n := 1; n <= 5; n++ {
		all = append(all,
			lisp(fmt.Sprintf("(unzip%d rows)", n), fmt.Sprintf("The first %d columns of rows, as values.", n),
				fmt.Sprintf("(length %s) => %d", bothValues(fmt.Sprintf("(unzip%d '((a b c d e)))", n)), n)))
	}
	return requiring("srfi/1", all)
}

func srfi1Structure() []interp.Builtin {
	return []interp.Builtin{
		lisp("(xcons rest first) -> pair", "Is cons with its arguments swapped.", "(xcons '(b) 'a) => '(a b)"),
		lisp("(cons* v ... tail)", "Puts each v in front of tail.", "(cons* 1 2 '(3)) => '(1 2 3)"),
		lisp("(list-tabulate n f) -> list", "Lists (f 0) to (f (- n 1)).", "(list-tabulate 3 -) => '(0 -1 -2)"),
		lisp("(list-copy l) -> list", "Copies the pairs of l.", "(list-copy '(1 2)) => '(1 2)"),
		lisp("(iota n [start=0] [step=1]) -> list", "Lists n numbers from start.", "(iota 3 1 2) => '(1 3 5)"),
		lisp("(unfold stop? element next seed [tail]) -> list",
			"Lists the element of each seed, until one passes stop?.",
			"(unfold zero? - sub1 3) => '(-3 -2 -1)"),
		lisp("(unfold-right stop? element next seed [tail]) -> list", "Is unfold, but builds the list from its end.",
			"(unfold-right zero? - sub1 3) => '(-1 -2 -3)"),
		lisp("(proper-list? v) -> boolean", "Is list?.", "(proper-list? '(1 . 2)) => #f"),
		lisp("(dotted-list? v) -> boolean", "Tells whether v is anything but a list.", "(dotted-list? '(1 . 2)) => #t"),
		lisp("(circular-list? v) -> boolean", "Gives #f, since pairs cannot form a cycle here.",
			"(circular-list? '(1)) => #f"),
		lisp("(not-pair? v) -> boolean", "Tells whether v is anything but a pair.", "(not-pair? '()) => #t"),
		lisp("(null-list? l) -> boolean", "Tells whether the list l is empty.", "(null-list? '(1)) => #f"),
		lisp("(list= same? l ...) -> boolean", "Compares lists element by element.", "(list= = '(1) '(1.0)) => #t"),
		lisp("(length+ l) -> integer", "Is length.", "(length+ '(a b)) => 2"),
		lisp("(car+cdr p)", "The two parts of a pair, as values.", bothValues("(car+cdr '(1 . 2))")+" => '(1 2)"),
		lisp("(concatenate lists) -> list", "Appends a list of lists.", "(concatenate '((1) (2 3))) => '(1 2 3)"),
		lisp("(append-reverse head tail)", "Puts head, reversed, in front of tail.",
			"(append-reverse '(2 1) '(3)) => '(1 2 3)"),
		lisp("(zip l ...+) -> list", "Lists the first elements, the second ones and so on.",
			"(zip '(1 2) '(a b)) => '((1 a) (2 b))"),
	}
}

func srfi1Traversals() []interp.Builtin {
	const shortest = " It stops at the end of the shortest list."
	return []interp.Builtin{
		lisp("(fold f init l ...+)", "Is foldl."+shortest, "(fold cons* '() '(a b) '(1 2 3)) => '(b 2 a 1)"),
		lisp("(fold-right f init l ...+)", "Is foldr."+shortest,
			"(fold-right cons* '() '(a b) '(1 2 3)) => '(a 1 b 2)"),
		lisp("(pair-fold f init l ...+)", "Is fold over the tails of the lists.",
			"(pair-fold cons '() '(a b)) => '((b) (a b))"),
		lisp("(pair-fold-right f init l ...+)", "Is fold-right over the tails of the lists.",
			"(pair-fold-right cons '() '(a b)) => '((a b) (b))"),
		lisp("(pair-for-each f l ...+) -> void", "Calls f with each tail of the lists.",
			`(with-output-to-string (λ () (pair-for-each display '(a b)))) => "(a b)(b)"`),
		lisp("(reduce f none l)", "Folds l, starting from its first element. An empty list gives none.",
			"(reduce max 0 '(-3 -1)) => -1"),
		lisp("(reduce-right f none l)", "Is reduce from the other end.",
			"(reduce-right append '() '((1) (2))) => '(1 2)"),
		lisp("(map f l ...+) -> list", "Is Racket's map."+shortest, "(map + '(1 2) '(10 20 30)) => '(11 22)"),
		lisp("(map-in-order f l ...+) -> list", "Is map, which goes from left to right.",
			"(map-in-order - '(1 2)) => '(-1 -2)"),
		lisp("(for-each f l ...+) -> void", "Is Racket's for-each."+shortest, "(for-each + '(1) '(1 2)) => #<void>"),
		lisp("(append-map f l ...+) -> list", "Appends the results of f."+shortest,
			"(append-map list '(1) '(a b)) => '(1 a)"),
		lisp("(filter-map f l ...+) -> list", "Lists the true results of f."+shortest,
			"(filter-map < '(1 5) '(2 3 4)) => '(#t)"),
		lisp("(count ok? l ...+) -> integer", "Counts the true results of ok?."+shortest,
			"(count < '(1 5) '(2 3 4)) => 1"),
		lisp("(any ok? l ...+)", "Is ormap."+shortest, "(any even? '(1 2)) => #t"),
		lisp("(every ok? l ...+)", "Is andmap."+shortest, "(every even? '(1 2)) => #f"),
		lisp("(list-index ok? l ...+)", "The index of the first element that passes ok?, or #f.",
			"(list-index even? '(1 2)) => 1"),
	}
}

func srfi1Searches() []interp.Builtin {
	return []interp.Builtin{
		lisp("(remove unwanted? l) -> list", "Leaves out the elements that pass unwanted?.",
			"(remove even? '(1 2 3)) => '(1 3)"),
		lisp("(find ok? l)", "The first element that passes ok?, or #f.", "(find even? '(1 2 4)) => 2"),
		lisp("(find-tail ok? l)", "The tail from the first element that passes ok?, or #f.",
			"(find-tail even? '(1 2 3)) => '(2 3)"),
		lisp("(take-while keep? l) -> list", "The elements before the first that fails keep?.",
			"(take-while odd? '(1 2 3)) => '(1)"),
		lisp("(drop-while drop? l) -> list", "The tail from the first element that fails drop?.",
			"(drop-while odd? '(1 2 3)) => '(2 3)"),
		lisp("(span keep? l)", "Both take-while and drop-while, as values.",
			bothValues("(span odd? '(1 2 3))")+" => '((1) (2 3))"),
		lisp("(break stop? l)", "Splits l before the first element that passes stop?.",
			bothValues("(break even? '(1 2 3))")+" => '((1) (2 3))"),
		lisp("(delete v l [same?]) -> list", "Leaves out each element that is the same as v.",
			"(delete 1 '(1 2 1)) => '(2)"),
		lisp("(delete-duplicates l [same?]) -> list", "Keeps the first of the elements that are the same.",
			"(delete-duplicates '(1 2 1.0) =) => '(1 2)"),
		lisp("(alist-cons key v alist) -> list", "Puts a pair of key and v in front.",
			"(alist-cons 'a 1 '()) => '((a . 1))"),
		lisp("(alist-copy alist) -> list", "Copies a list and its pairs.", "(alist-copy '((a . 1))) => '((a . 1))"),
		lisp("(alist-delete key alist [same?]) -> list", "Leaves out each pair with that key.",
			"(alist-delete 'a '((a) (b))) => '((b))"),
		lisp("(lset<= same? l ...) -> boolean", "Tells whether each list is a subset of the next.",
			"(lset<= eq? '(a) '(b a)) => #t"),
		lisp("(lset= same? l ...) -> boolean", "Tells whether the lists are one set.",
			"(lset= eq? '(a b) '(b a a)) => #t"),
		lisp("(lset-adjoin same? l v ...) -> list", "Adds each v that l lacks.",
			"(lset-adjoin eq? '(a) 'a 'b) => '(b a)"),
		lisp("(lset-union same? l ...) -> list", "The elements of any list.",
			"(lset-union eq? '(a b) '(b c)) => '(c a b)"),
		lisp("(lset-intersection same? l ...+) -> list", "The elements of all lists.",
			"(lset-intersection eq? '(a b) '(b c)) => '(b)"),
		lisp("(lset-difference same? l ...+) -> list", "The elements of the first list alone.",
			"(lset-difference eq? '(a b) '(b c)) => '(a)"),
		lisp("(lset-xor same? l ...) -> list", "The elements of an odd number of lists.",
			"(lset-xor eq? '(a b) '(b c)) => '(c a)"),
		lisp("(lset-diff+intersection same? l ...+)",
			"The elements of the first list that no other has, and the rest, as values.",
			bothValues("(lset-diff+intersection eq? '(a b) '(b c))")+" => '((a) (b))"),
	}
}
