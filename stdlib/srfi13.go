package stdlib

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/srfi13.rkt
var srfi13Source string

// The optional parameters that pick a part of one string, or of two.
const (
	oneRange  = " [start] [end])"
	twoRanges = " [start-a] [end-a] [start-b] [end-b])"
)

func srfi13Builtins() []interp.Builtin {
	all := slices.Concat(srfi13Makers(), srfi13Parts(), srfi13Searches(), srfi13Comparisons(), srfi13Traversals())
	return append(requiring("srfi/13", all), pure("(%string-search text:string part:string)", "", "", searchString))
}

// searchString gives the index of the first character of part in text, or #f.
func searchString(args []interp.Value) interp.Value {
	before, _, found := strings.Cut(args[0].Text(), args[1].Text())
	if !found {
		return interp.False
	}
	return interp.Int(utf8.RuneCountInString(before))
}

// changing is an example of a procedure that changes the string s, which starts as "aB".
func changing(call, result string) string {
	return fmt.Sprintf(`(define s (string #\a #\B)) %s s => %q`, call, result)
}

func srfi13Makers() []interp.Builtin {
	return []interp.Builtin{
		lisp("(string-null? s) -> boolean", "Tells whether s is empty.", `(string-null? "") => #t`),
		lisp("(string-tabulate f n) -> string", "Is build-string with its arguments swapped.",
			`(string-tabulate (λ (i) #\a) 2) => "aa"`),
		lisp("(reverse-list->string l) -> string", "Makes a string of characters in reverse.",
			`(reverse-list->string '(#\a #\b)) => "ba"`),
		lisp("(string->list s"+oneRange, "Lists the characters.", `(string->list "abc" 2) => '(#\c)`),
		lisp("(string-copy s"+oneRange, "Makes a new string of the characters.", `(string-copy "abc" 1) => "bc"`),
		lisp("(substring/shared s start [end]) -> string", "Is substring.", `(substring/shared "abc" 1) => "bc"`),
		lisp("(string-fill! s c"+oneRange, "Sets each character to c.", changing(`(string-fill! s #\x 1)`, "ax")),
		lisp("(string-reverse s"+oneRange, "The characters in reverse.", `(string-reverse "abc") => "cba"`),
		lisp("(string-reverse! s"+oneRange, "Reverses s in place.", changing("(string-reverse! s)", "Ba")),
		lisp("(string-concatenate strings) -> string", "Appends a list of strings.",
			`(string-concatenate '("a" "b")) => "ab"`),
		lisp("(string-concatenate/shared strings) -> string", "Is string-concatenate.",
			`(string-concatenate/shared '("a" "b")) => "ab"`),
		lisp("(string-append/shared s ...) -> string", "Is string-append.", `(string-append/shared "a" "b") => "ab"`),
		lisp("(string-concatenate-reverse strings [final] [end]) -> string",
			"Appends strings in reverse, and then final up to end.",
			`(string-concatenate-reverse '("b" "a") "cd" 1) => "abc"`),
		lisp("(string-join strings [delimiter] [grammar='infix]) -> string",
			"Joins strings. With 'prefix or 'suffix each has a delimiter, and 'strict-infix refuses an empty list.",
			`(string-join '("a" "b") ";" 'suffix) => "a;b;"`),
		lisp("(string-unfold stop? character next seed [base] [final]) -> string",
			"Appends the character of each seed, until one passes stop?.",
			`(string-unfold null? car cdr '(#\a #\b)) => "ab"`),
		lisp("(string-unfold-right stop? character next seed [base] [final]) -> string",
			"Is string-unfold, but builds the string from its end.",
			`(string-unfold-right null? car cdr '(#\a #\b)) => "ba"`),
		lisp("(xsubstring s from [to]"+oneRange, "A part of s repeated without end.",
			`(xsubstring "abc" 1 6) => "bcabc"`),
		lisp("(string-replace s replacement from to"+oneRange,
			"Puts replacement in the place of the characters from one index to another.",
			`(string-replace "abcd" "X" 1 3) => "aXd"`),
	}
}

func srfi13Parts() []interp.Builtin {
	return []interp.Builtin{
		lisp("(string-take s n) -> string", "The first n characters.", `(string-take "abc" 2) => "ab"`),
		lisp("(string-drop s n) -> string", "All but the first n characters.", `(string-drop "abc" 2) => "c"`),
		lisp("(string-take-right s n) -> string", "The last n characters.", `(string-take-right "abc" 2) => "bc"`),
		lisp("(string-drop-right s n) -> string", "All but the last n characters.",
			`(string-drop-right "abc" 2) => "a"`),
		lisp("(string-pad s width [c]"+oneRange, "Pads or cuts s on the left.", `(string-pad "7" 3 #\0) => "007"`),
		lisp("(string-pad-right s width [c]"+oneRange, "Pads or cuts s on the right.",
			`(string-pad-right "abc" 2) => "ab"`),
		lisp("(string-trim s [criterion]"+oneRange,
			"Drops white space, or what meets a criterion, on the left. A criterion is a character or a predicate.",
			`(string-trim " a ") => "a "`),
		lisp("(string-trim-right s [criterion]"+oneRange, "Is string-trim on the right.",
			`(string-trim-right " a ") => " a"`),
		lisp("(string-trim-both s [criterion]"+oneRange, "Is string-trim on both sides.",
			`(string-trim-both "-a-" #\-) => "a"`),
		lisp("(string-filter criterion s"+oneRange, "Keeps the characters that meet criterion.",
			`(string-filter char-numeric? "a1") => "1"`),
		lisp("(string-delete criterion s"+oneRange, "Drops the characters that meet criterion.",
			`(string-delete #\a "a1") => "1"`),
		lisp("(string-tokenize s [criterion]"+oneRange,
			"Lists the runs of visible characters, or of those that meet criterion.",
			`(string-tokenize " a bc") => '("a" "bc")`),
	}
}

func srfi13Searches() []interp.Builtin {
	return []interp.Builtin{
		lisp("(string-index s criterion"+oneRange, "The index of the first character that meets criterion, or #f.",
			`(string-index "abb" #\b) => 1`),
		lisp("(string-index-right s criterion"+oneRange, "Is string-index from the right.",
			`(string-index-right "abb" #\b) => 2`),
		lisp("(string-skip s criterion"+oneRange, "The index of the first character that fails criterion, or #f.",
			`(string-skip "aab" #\a) => 2`),
		lisp("(string-skip-right s criterion"+oneRange, "Is string-skip from the right.",
			`(string-skip-right "abb" #\b) => 0`),
		lisp("(string-count s criterion"+oneRange, "Counts the characters that meet criterion.",
			`(string-count "abb" #\b) => 2`),
		lisp("(string-any criterion s"+oneRange, "Is ormap over the characters.",
			`(string-any char-numeric? "a1") => #t`),
		lisp("(string-every criterion s"+oneRange, "Is andmap over the characters.",
			`(string-every char-numeric? "a1") => #f`),
	}
}

// srfi13Comparisons declares the procedures that also have a form that ignores case.
func srfi13Comparisons() (all []interp.Builtin) {
	for _, p := range []struct{ pattern, parameters, doc, example string }{
		{"string-contains%s", "a b" + twoRanges, "The index at which b first occurs in a, or #f.", `"abc" "c") => 2`},
		{"string-prefix-length%s", "a b" + twoRanges, "Counts the characters that both start with.",
			`"abc" "abd") => 2`},
		{"string-suffix-length%s", "a b" + twoRanges, "Counts the characters that both end with.", `"abc" "c") => 1`},
		{"string-prefix%s?", "a b" + twoRanges, "Tells whether b starts with a.", `"a" "abc") => #t`},
		{"string-suffix%s?", "a b" + twoRanges, "Tells whether b ends with a.", `"c" "abc") => #t`},
		{"string%s=", "a b" + twoRanges, "Tells whether a equals b.", `"a" "b") => #f`},
		{"string%s<>", "a b" + twoRanges, "Tells whether a differs from b.", `"a" "b") => #t`},
		{"string%s<", "a b" + twoRanges, "Tells whether a comes before b.", `"a" "b") => #t`},
		{"string%s>", "a b" + twoRanges, "Tells whether a comes after b.", `"a" "b") => #f`},
		{"string%s<=", "a b" + twoRanges, "Tells whether a does not come after b.", `"a" "a") => #t`},
		{"string%s>=", "a b" + twoRanges, "Tells whether a does not come before b.", `"a" "b") => #f`},
		{"string-compare%s", "a b less same greater" + twoRanges,
			"Calls one of three procedures with the index at which a first differs.", `"ab" "ac" - + +) => -1`},
		{"string-hash%s", "s [bound]" + oneRange, "A hash code below bound.", `"a" 1) => 0`},
	} {
		exact, caseless := fmt.Sprintf(p.pattern, ""), fmt.Sprintf(p.pattern, "-ci")
		all = append(all, lisp("("+exact+" "+p.parameters, p.doc, "("+exact+" "+p.example),
			lisp("("+caseless+" "+p.parameters, "Is "+exact+" without regard to case.", "("+caseless+" "+p.example))
	}
	return all
}

func srfi13Traversals() []interp.Builtin {
	return []interp.Builtin{
		lisp("(string-map f s"+oneRange, "The string of f of each character.", `(string-map char-upcase "ab") => "AB"`),
		lisp("(string-map! f s"+oneRange, "Is string-map in place.", changing("(string-map! char-upcase s)", "AB")),
		lisp("(string-for-each f s"+oneRange, "Calls f with each character.",
			`(with-output-to-string (λ () (string-for-each write "a"))) => "#\\a"`),
		lisp("(string-for-each-index f s"+oneRange, "Calls f with each index.",
			`(with-output-to-string (λ () (string-for-each-index write "ab"))) => "01"`),
		lisp("(string-fold f init s"+oneRange, "Is foldl over the characters.",
			`(string-fold cons '() "ab") => '(#\b #\a)`),
		lisp("(string-fold-right f init s"+oneRange, "Is foldr over the characters.",
			`(string-fold-right cons '() "ab") => '(#\a #\b)`),
		lisp("(string-upcase s"+oneRange, "Maps each character to upper case.", `(string-upcase "abc" 1) => "BC"`),
		lisp("(string-downcase s"+oneRange, "Maps each character to lower case.", `(string-downcase "ABC" 1) => "bc"`),
		lisp("(string-titlecase s"+oneRange, "Gives each run of letters one capital.",
			`(string-titlecase "an ox") => "An Ox"`),
		lisp("(string-upcase! s"+oneRange, "Is string-upcase in place.", changing("(string-upcase! s)", "AB")),
		lisp("(string-downcase! s"+oneRange, "Is string-downcase in place.", changing("(string-downcase! s)", "ab")),
		lisp("(string-titlecase! s"+oneRange, "Is string-titlecase in place.", changing("(string-titlecase! s)", "Ab")),
	}
}
