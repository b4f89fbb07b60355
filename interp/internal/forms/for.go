package forms

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A forForm is a member of the for family together with its starred twin.
type forForm struct {
	suffix  string // of the name
	options string // what the signature has before the clauses
	doc     string
	// example has a single clause, so that it holds for the twin too.
	example string
	expand  forExpander
}

// A forExpander is given the form's operands. nested is set for the starred twin.
type forExpander func(x expansion, form *node, args []*node, nested bool) (*node, error)

func declareLoops(family ...forForm) []library.Decl {
	var decls []library.Decl
	for _, f := range family {
		for _, prefix := range []string{"for", "for*"} {
			nested := prefix == "for*"
			d := library.Decl{
				Sig:     "(" + prefix + f.suffix + " " + f.options + "(clause ...) body ...)",
				Doc:     f.doc,
				Example: strings.Replace(f.example, "(for", "("+prefix, 1),
				Macro: func(x expansion, form *node) (*node, error) {
					args, err := operands(x, form, 1, "clauses and a body")
					if err != nil {
						return nil, err
					}
					return f.expand(x, form, args, nested)
				},
			}
			if nested {
				d.Doc = "Like for" + f.suffix + ", but each clause is a loop inside the one before it."
			}
			decls = append(decls, d)
		}
	}
	return decls
}

func forDecls() []library.Decl {
	family := []forForm{
		{"", "", "Runs body for each element. A clause is [id sequence], [(id ...) sequence], #:when test, #:unless test, " +
			"#:break test, #:final test or #:do [form ...]. Sequences run side by side until one ends; those after a keyword run inside.",
			"(let ([n 0]) (for ([i 4] #:when (odd? i)) (set! n (+ n i))) n) => 4", expandFor},
		{"/list", "", "Loops as for does, and lists the values of body.",
			"(for/list ([i 3]) (* i i)) => '(0 1 4)", collect("'()", "(cons $1 $0)", "(%reverse! $0)")},
		{"/vector", "[#:length n [#:fill v]] ", "Loops as for does, and makes a vector of the values of body.",
			"(for/vector #:length 4 ([i 3]) (+ i 1)) => '#(1 2 3 0)", vectorLoop("vector", "0")},
		{"/sum", "", "Loops as for does, and adds up the values of body.",
			"(for/sum ([i 5]) i) => 10", collect("0", "(+ $0 $1)", "$0")},
		{"/product", "", "Loops as for does, and multiplies the values of body.",
			"(for/product ([i '(2 3 4)]) i) => 24", collect("1", "(* $0 $1)", "$0")},
		{"/last", "", "Loops as for does, and gives the last value of body, or #f if it never ran.",
			"(for/last ([i 5]) i) => 4", collect("#f", "$1", "$0")},
		{"/first", "", "Gives the value of body in the first turn that reaches it, or #f if none does.",
			"(for/first ([i '(1 2 3)] #:when (even? i)) i) => 2", expandForFirst},
		{"/and", "", "Loops until body gives #f. The result is body's last value, or #t if it never ran.",
			"(for/and ([i '(1 2 3)]) (< i 3)) => #f", search("#t", "(if $0 $1 #f)")},
		{"/or", "", "Loops until body gives a true value, which is the result; otherwise the result is #f.",
			"(for/or ([i '(1 2 3)]) (and (> i 1) i)) => 2", search("#f", "(if $0 $0 $1)")},
		{"/fold", "([id init] ... [#:result expr]) ", "Loops as for does. The values of body become the ids in the next turn, and are the result after the last.",
			"(for/fold ([sum 0] [n 0] #:result (/ sum n)) ([x '(1 2 6)]) (values (+ sum x) (+ n 1))) => 3", expandForFold},
		{"/foldr", "([id init] ... [#:result expr] [#:delay]) ", "Like for/fold, but body runs for the last element first. With #:delay the ids are promises.",
			"(for/foldr ([rest '()]) ([i 3]) (cons i rest)) => '(0 1 2)", expandForFoldr},
		{"/lists", "(id ... [#:result expr]) ", "Like for/list with one list for each id, where body gives as many values.",
			"(for/lists (a b #:result (list a b)) ([i 2]) (values i (- i))) => '((0 1) (0 -1))", expandForLists},
	}
	for _, table := range []string{"hash", "hasheq", "hasheqv"} {
		family = append(family, forForm{"/" + table, "", "Loops as for does, and makes an immutable " + table + " table of the keys and values that body gives.",
			"(for/" + table + " ([i 1]) (values i 'a)) => '#" + table + "((0 . a))",
			collect("("+table+")", "(let-values ([(key item) $1]) (%fill! $0 key item))", "$0")})
	}
	return append(declareLoops(family...),
		library.Decl{Sig: "(%reverse! unshared)", Fn: reverseInPlace},
		library.Decl{Sig: "(%fill! unshared key v)", Fn: fillTable},
		library.Decl{Sig: "(%unshared-vector)", Fn: pure(func([]value.Value) value.Value { return value.NewVector(nil) })},
		library.Decl{Sig: "(%push! unshared v)", Fn: push, Quick: pushWithin})
}

func forSetDecls() []library.Decl {
	var family []forForm
	for _, set := range []string{"set", "seteq", "seteqv", "mutable-set", "mutable-seteq", "mutable-seteqv"} {
		family = append(family, forForm{"/" + set, "", "Loops as for does, and makes a " + set + " of the values of body.",
			"(set-count (for/" + set + " ([i 10]) (modulo i 3))) => 3", collect("("+set+")", "(%fill! $0 $1 #t)", "$0")})
	}
	return declareLoops(family...)
}

func forFlvectorDecls() []library.Decl {
	return declareLoops(forForm{"/flvector", "[#:length n [#:fill x]] ", "Loops as for does, and makes an flvector of the values of body.",
		"(for/flvector ([i 2]) (+ i 0.5)) => (flvector 0.5 1.5)", vectorLoop("flvector", "0.0")})
}

func forFxvectorDecls() []library.Decl {
	return declareLoops(forForm{"/fxvector", "[#:length n [#:fill x]] ", "Loops as for does, and makes an fxvector of the values of body.",
		"(for/fxvector ([i 2]) (+ i 1)) => (fxvector 1 2)", vectorLoop("fxvector", "0")})
}

func forStreamDecls() []library.Decl {
	return declareLoops(forForm{"/stream", "", "Makes a stream of the values of body, running the loop only as far as the stream is read.",
		"(stream-ref (for/stream ([i (in-naturals)]) (* i i)) 5) => 25", expandForStream})
}

func expandFor(x expansion, form *node, args []*node, nested bool) (*node, error) {
	l := loop{x: x, done: x.Build("(void)"), turn: func(body *node, next proceed) *node {
		return x.Build("(begin $0 $1)", body, next())
	}}
	return l.expand(form, args, nested)
}

func expandForFirst(x expansion, form *node, args []*node, nested bool) (*node, error) {
	l := loop{x: x, done: x.Build("#f"), turn: func(body *node, _ proceed) *node { return body }}
	return l.expand(form, args, nested)
}

func expandForStream(x expansion, form *node, args []*node, nested bool) (*node, error) {
	l := loop{x: x, done: x.Build("empty-stream"), turn: func(body *node, next proceed) *node {
		return x.Build("(stream-cons $0 $1)", body, next())
	}}
	return wrap(x, "(stream-rest (stream-cons #f $0))")(l.expand(form, args, nested))
}

// wrap puts the code that another function made in place of the template's $0, unless it failed.
func wrap(x expansion, template string, args ...any) func(*node, error) (*node, error) {
	return func(code *node, err error) (*node, error) {
		if err != nil {
			return nil, err
		}
		return x.Build(template, append([]any{code}, args...)...), nil
	}
}

// oneAccumulator is a loop whose result is its accumulator, which the caller's turn updates.
func oneAccumulator(x expansion, initial string) (l loop, accumulator *node) {
	accumulator = x.Fresh("result")
	return loop{x: x, accumulators: []*node{accumulator}, initial: []*node{x.Build(initial)}, done: accumulator}, accumulator
}

// collect makes a loop from templates: add takes the accumulator and the body, and result the loop.
func collect(initial, add, result string) forExpander {
	return func(x expansion, form *node, args []*node, nested bool) (*node, error) {
		l, accumulator := oneAccumulator(x, initial)
		l.turn = func(body *node, next proceed) *node { return next(x.Build(add, accumulator, body)) }
		return wrap(x, result)(l.expand(form, args, nested))
	}
}

// search makes a loop that may end early: decide takes the body's value and the code that goes on.
func search(initial, decide string) forExpander {
	return func(x expansion, form *node, args []*node, nested bool) (*node, error) {
		l, result := oneAccumulator(x, initial)
		l.turn = func(body *node, next proceed) *node {
			return x.Build("(let ([$0 $1]) $2)", result, body, x.Build(decide, result, next(result)))
		}
		return l.expand(form, args, nested)
	}
}

func vectorLoop(kind, zero string) forExpander {
	return func(x expansion, form *node, args []*node, nested bool) (*node, error) {
		if len(args) < 2 || keywordName(args[0]) != "length" {
			result := "$0"
			if kind != "vector" {
				result = "(apply " + kind + " (vector->list $0))"
			}
			return collect("(%unshared-vector)", "(%push! $0 $1)", result)(x, form, args, nested)
		}
		length, fill := args[1], x.Build(zero)
		if args = args[2:]; len(args) >= 2 && keywordName(args[0]) == "fill" {
			fill, args = args[1], args[2:]
		}
		l, index := oneAccumulator(x, "0")
		l.turn = func(body *node, next proceed) *node {
			return x.Build("(begin ($0 items $1 $2) (if (< (+ $1 1) size) $3 $1))",
				builtin(x, kind+"-set!"), index, body, next(x.Build("(+ $0 1)", index)))
		}
		return wrap(x, `(let ([size $1])
			(unless (exact-nonnegative-integer? size) (raise-argument-error '$4 "exact-nonnegative-integer?" size))
			(let ([items ($2 size $3)]) (when (> size 0) $0) items))`,
			length, builtin(x, "make-"+kind), fill, form.Items[0])(l.expand(form, args, nested))
	}
}

// foldOptions splits the first operand of a fold into its items and the operands of its keywords.
// A keyword that takes no operand stands for itself.
func foldOptions(x expansion, list *node, keywords ...string) (items []*node, options map[string]*node, err error) {
	if !list.IsList() {
		return nil, nil, x.Errorf(list, "expected a list of accumulators")
	}
	options = map[string]*node{}
	for i := 0; i < len(list.Items); i++ {
		item := list.Items[i]
		switch keyword := keywordName(item); {
		case keyword == "" && len(options) == 0:
			items = append(items, item)
		case !slices.Contains(keywords, keyword) || options[keyword] != nil:
			return nil, nil, x.Errorf(item, "invalid accumulator binding clause")
		case keyword == "delay":
			options[keyword] = item
		case i+1 == len(list.Items):
			return nil, nil, x.Errorf(item, "missing expression after #:%s", keyword)
		default:
			i++
			options[keyword] = list.Items[i]
		}
	}
	return items, options, nil
}

// parseAccumulators reads ([id init] ... option ...).
func parseAccumulators(x expansion, list *node, keywords ...string) (ids, initial []*node, options map[string]*node, err error) {
	items, options, err := foldOptions(x, list, keywords...)
	for _, item := range items {
		if !hasLength(item, 2) || !item.Items[0].IsIdentifier() {
			return nil, nil, nil, x.Errorf(item, "invalid accumulator binding clause; expected [id init]")
		}
		ids, initial = append(ids, item.Items[0]), append(initial, item.Items[1])
	}
	return ids, initial, options, err
}

// several is the expression that gives the values of exprs.
func several(x expansion, exprs []*node) *node {
	if len(exprs) == 1 {
		return exprs[0]
	}
	return x.Build("(values $0)", exprs)
}

func expandForFold(x expansion, form *node, args []*node, nested bool) (*node, error) {
	ids, initial, options, err := parseAccumulators(x, args[0], "result")
	if err != nil {
		return nil, err
	}
	l := loop{x: x, accumulators: ids, initial: initial, done: several(x, ids), turn: func(body *node, next proceed) *node {
		if len(ids) == 1 {
			return next(body)
		}
		return x.Build("(let-values ([($0) $1]) $2)", ids, body, next(ids...))
	}}
	if result := options["result"]; result != nil {
		return wrap(x, "(let-values ([($1) $0]) $2)", ids, result)(l.expand(form, args[1:], nested))
	}
	return l.expand(form, args[1:], nested)
}

func expandForFoldr(x expansion, form *node, args []*node, nested bool) (*node, error) {
	ids, initial, options, err := parseAccumulators(x, args[0], "result", "delay", "delay-as", "delay-with")
	if err != nil {
		return nil, err
	}
	receive := func(rest, then *node) *node { return x.Build("(let-values ([($0) $1]) $2)", ids, rest, then) }
	if promise, delayer := options["delay-as"], options["delay-with"]; options["delay"] != nil || promise != nil || delayer != nil {
		if promise == nil && len(ids) != 1 {
			return nil, x.Errorf(args[0], "#:delay with other than one accumulator needs #:delay-as")
		} else if promise == nil {
			promise = ids[0]
		}
		delayer = cmp.Or(delayer, x.Build("delay"))
		receive = func(rest, then *node) *node { return x.Build("(let ([$0 ($1 $2)]) $3)", promise, delayer, rest, then) }
	}
	l := loop{x: x, done: x.Build("(start)"), turn: func(body *node, next proceed) *node { return receive(next(), body) }}
	code, err := wrap(x, "(let ([start (lambda () $1)]) $0)", several(x, initial))(l.expand(form, args[1:], nested))
	if result := options["result"]; result != nil && err == nil {
		code = receive(code, result)
	}
	return code, err
}

func expandForLists(x expansion, form *node, args []*node, nested bool) (*node, error) {
	ids, options, err := foldOptions(x, args[0], "result")
	if err != nil {
		return nil, err
	}
	if _, err := identifiers(x, x.Build("($0)", ids)); err != nil {
		return nil, err
	}
	elements := temporaries(x, "element", len(ids))
	var empty, longer, reversed []*node
	for i, id := range ids {
		empty = append(empty, x.Build("'()"))
		longer = append(longer, x.Build("(cons $0 $1)", elements[i], id))
		reversed = append(reversed, x.Build("[$0 (reverse $0)]", id))
	}
	l := loop{x: x, accumulators: ids, initial: empty, done: several(x, ids), turn: func(body *node, next proceed) *node {
		return x.Build("(let-values ([($0) $1]) $2)", elements, body, next(longer...))
	}}
	return wrap(x, "(let-values ([($1) $0]) (let ($2) $3))", ids, reversed, cmp.Or(options["result"], l.done))(l.expand(form, args[1:], nested))
}

// reverseInPlace turns round a list that no script has seen. No continuation can re-enter the loop
// that made it.
func reverseInPlace(_ *vm.Machine, args []value.Value) (value.Value, error) {
	reversed := value.Null
	for rest := args[0]; rest.IsPair(); {
		pair := rest.Pair()
		rest, pair.Cdr, reversed = pair.Cdr, reversed, rest
	}
	return reversed, nil
}

// fillTable adds to a hash table or set that no script has seen.
func fillTable(_ *vm.Machine, args []value.Value) (value.Value, error) {
	switch unshared := args[0].Object().(type) {
	case *table.Table:
		unshared.Fill(args[1], args[2])
	case *table.Set:
		unshared.Members.Fill(args[1], args[2])
	}
	return args[0], nil
}

// push lengthens a vector that no script has seen.
func push(m *vm.Machine, args []value.Value) (value.Value, error) {
	vec := args[0].Vector()
	if err := m.Reserve(len(vec.Items)+1, int(unsafe.Sizeof(value.Value{}))); err != nil {
		return value.Void, err
	}
	vec.Items = append(vec.Items, args[1])
	return args[0], nil
}

// pushWithin is push where there is room already.
func pushWithin(args []value.Value) (value.Value, bool) {
	vec := args[0].Vector()
	hasRoom := len(vec.Items) < cap(vec.Items)
	if hasRoom {
		vec.Items = append(vec.Items, args[1])
	}
	return args[0], hasRoom
}
