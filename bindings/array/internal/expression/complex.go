package expression

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
)

// To C a complex number is a vector of two lanes. So it accepts z * w, z + 1 and exp(z), computes each lane by itself,
// and gives a wrong number with no word. This file finds such places before the compiler sees them.

// lexeme matches a number, a literal, a word or an operator, in code that has no comments.
var lexeme = regexp.MustCompile(`\.?\d(?:[eEpP][+-]|[\w.])*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|` +
	`<<=?|>>=?|->|\+\+|--|&&|\|\||[-+*/%&|^<>=!]=|\S`)

// The precedences that the checker tells apart by name. A higher one binds more tightly.
const (
	assignment = 1
	condition  = 2
)

// precedences has C's operators that stand between two operands, but for the comma.
var precedences = func() map[string]int {
	levels := []string{
		assignment: "= += -= *= /= %= &= |= ^= <<= >>=", condition: "?",
		"||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %",
	}
	all := map[string]int{}
	for level, operators := range levels {
		for operator := range strings.FieldsSeq(operators) {
			all[operator] = level
		}
	}
	return all
}()

// partFunction matches the functions whose work on two lanes is also right for a complex number.
var partFunction = regexp.MustCompile(`^(?:(?:fast_)?(?:length|distance|normalize)|dot|mix|complex_(?:mul|div)|` +
	`isnan|isinf|isfinite|printf|sizeof|vec_step|(?:convert|as)_\w+)$`)

// Of those, pairFunction matches the ones that give a complex number, and typeKeeper the ones that do if they get one.
var (
	pairFunction = regexp.MustCompile(`^complex_|_(?:float|double)2`)
	typeKeeper   = regexp.MustCompile(`normalize$|^mix$`)
)

// likeOperands matches the ones whose first two arguments are of one type, to which C widens a real number.
var likeOperands = regexp.MustCompile(`distance$|^dot$|^mix$|^complex_`)

// twoLanes matches the selectors that give two lanes of a vector.
var twoLanes = regexp.MustCompile(`^(?:[xyzw]{2}|[sS][[:xdigit:]]{2})$`)

// A term is what the checker knows of a part of the text.
type term struct {
	t *dtype.Type // nil if it is not known, and then it is not complex
	// isNeutral is set for a zero and a list in braces, which mean the same for a complex number as for a vector.
	isNeutral bool
	name      string // if the term is a variable alone
}

var complexTerm = term{t: dtype.Complex64}

func (x term) isComplex() bool {
	return x.t != nil && x.t.Builtin() && x.t.Len == 2 && x.t.Scalar.IsFloat()
}

func (x term) isReal() bool { return !x.isComplex() && !x.isNeutral }

// A complexChecker follows the types through a text, as far as it takes to know which terms are complex. It passes over
// whatever it does not understand, since the compiler judges the syntax.
type complexChecker struct {
	text, code string
	rest       [][]int // the starts and ends of the lexemes that are left
	variables  map[string]*dtype.Type
	structs    map[string]*dtype.Type
	pair       string // the name in C of the complex type, for messages
	err        error  // the first one
}

// checkComplex refuses what C would compute wrongly for complex numbers. In a request that has those, each vector of
// two floats counts as one. code is the text with spaces in place of its comments.
func (r Request) checkComplex(code string) error {
	c := complexChecker{text: r.Text, code: code, variables: map[string]*dtype.Type{}}
	widest := widestComplex(r.types()...)
	if widest == nil {
		return nil
	}
	for _, v := range r.variables() {
		c.variables[v.Name] = v.Type
	}
	c.structs = map[string]*dtype.Type{}
	for _, t := range r.namedStructs() {
		c.structs[t.CName()] = t
	}
	c.pair, c.rest = widest.CName(), lexeme.FindAllStringIndex(code, -1)
	c.sequence("")
	return c.err
}

// widestComplex gives the widest complex type among types and their fields, or nil. It passes over nil.
func widestComplex(types ...*dtype.Type) (widest *dtype.Type) {
	for _, t := range types {
		switch {
		case t == nil:
		case t == dtype.Complex128:
			return t
		case t == dtype.Complex64:
			widest = t
		case t.Kind == dtype.KindArray:
			widest = widestComplex(widest, t.Elem)
		default:
			for _, f := range t.Fields {
				widest = widestComplex(widest, f.Type)
			}
		}
	}
	return widest
}

// peek gives the next lexeme, or "" at the end.
func (c *complexChecker) peek() string {
	if len(c.rest) == 0 {
		return ""
	}
	return c.code[c.rest[0][0]:c.rest[0][1]]
}

// next takes a lexeme, and also gives where it starts.
func (c *complexChecker) next() (word string, at int) {
	if len(c.rest) == 0 {
		return "", len(c.code)
	}
	word, at = c.peek(), c.rest[0][0]
	c.rest = c.rest[1:]
	return word, at
}

func (c *complexChecker) typeNamed(word string) (t *dtype.Type, isType bool) {
	if t := c.structs[word]; t != nil {
		return t, true
	}
	return dtype.Lookup(word)
}

func (c *complexChecker) refuse(at int, message string) {
	if c.err == nil {
		c.err = errorAt(c.text, at, message)
	}
}

func (c *complexChecker) refuseReal(at int) {
	c.refuse(at, "C would take a real number r here for both parts of a complex one; write ("+c.pair+")(r, 0)")
}

// sequence reads statements or arguments up to and including a closing bracket.
func (c *complexChecker) sequence(closer string) (terms []term) {
	var declared *dtype.Type // by the statement that is being read
	for c.peek() != closer && c.peek() != "" {
		word := c.peek()
		t, isType := c.typeNamed(word)
		switch {
		case isType:
			declared = t
		case word == ";":
			declared = nil
		case word != ",":
			if declared != nil {
				c.variables[word] = declared
			}
			terms = append(terms, c.expression(assignment))
			continue
		}
		c.next()
	}
	c.next()
	return terms
}

// expression reads operands with operators between them that have at least this precedence.
func (c *complexChecker) expression(least int) term {
	left := c.unary()
	for precedences[c.peek()] >= least {
		operator, at := c.next()
		switch level := precedences[operator]; level {
		case assignment:
			left = c.combine(operator, at, left, c.expression(assignment))
		case condition:
			left = c.expression(assignment)
			_, at = c.next() // the colon
			left = c.combine(":", at, left, c.expression(condition))
		default:
			left = c.combine(operator, at, left, c.expression(level+1))
		}
	}
	return left
}

func (c *complexChecker) combine(operator string, at int, left, right term) term {
	if operator == "=" && left.t == nil && left.name != "" { // It declares a pointer, or uses a typedef.
		c.variables[left.name] = right.t
	}
	if !left.isComplex() && !right.isComplex() {
		return term{}
	}
	switch operator {
	case "*", "*=":
		if left.isComplex() && right.isComplex() {
			c.refuse(at, "C would multiply complex numbers part by part; write complex_mul(a, b)")
		}
	case "/", "/=":
		if right.isComplex() {
			c.refuse(at, "C would divide by each part of a complex number; write complex_div(a, b)")
		}
	case "+", "+=", "-", "-=", ":":
		if left.isReal() || right.isReal() {
			c.refuseReal(at)
		}
	case "=":
		if right.isReal() {
			c.refuseReal(at)
		}
	default:
		c.refuse(at, "C would apply "+operator+" to each part of a complex number; use z.x and z.y, or length(z)")
	}
	return complexTerm
}

func (c *complexChecker) unary() term {
	word, at := c.next()
	switch word {
	case "-", "+", "*", "&", "!", "~", "++", "--":
		return c.unary()
	case "{":
		c.sequence("}")
		return term{isNeutral: true}
	case "if", "for", "while", "switch":
		c.next()
		c.sequence(")")
		return term{}
	case "else", "do":
		return term{}
	case "(":
		return c.postfix(c.parenthesis(at))
	}
	if c.peek() == "(" && c.variables[word] == nil {
		c.next()
		return c.postfix(c.call(word, at, c.sequence(")")))
	}
	number, err := strconv.ParseFloat(strings.TrimRight(word, "fF"), 64)
	return c.postfix(term{t: c.variables[word], isNeutral: err == nil && number == 0, name: word})
}

// parenthesis reads what follows an opening one: a cast, a vector's lanes or an expression.
func (c *complexChecker) parenthesis(at int) term {
	t, isType := c.typeNamed(c.peek())
	isCast := isType || slices.Contains([]string{"unsigned", "signed", "size_t", "bool"}, c.peek())
	inside := c.sequence(")")
	if !isCast {
		return lastOf(inside)
	}
	var operands []term
	if c.peek() == "(" && (term{t: t}).isComplex() {
		c.next()
		operands = c.sequence(")")
	} else {
		operands = []term{c.unary()}
	}
	if (term{t: t}).isComplex() && len(operands) == 1 && operands[0].isReal() {
		c.refuseReal(at)
	}
	return term{t: t}
}

func lastOf(terms []term) term {
	if len(terms) == 0 {
		return term{}
	}
	return terms[len(terms)-1]
}

func (c *complexChecker) call(function string, at int, args []term) term {
	hasComplex := slices.ContainsFunc(args, term.isComplex)
	needsComplex := hasComplex || strings.HasPrefix(function, "complex_")
	hasRealOperand := slices.ContainsFunc(args[:min(len(args), 2)], term.isReal)
	hasComplexWeight := function == "mix" && lastOf(args).isComplex()
	switch {
	case needsComplex && likeOperands.MatchString(function) && hasRealOperand:
		c.refuseReal(at)
	case hasComplex && !partFunction.MatchString(function), hasComplexWeight:
		c.refuse(at, "C would apply "+function+" to each part of a complex number; use z.x and z.y, or length(z)")
	}
	if pairFunction.MatchString(function) || hasComplex && typeKeeper.MatchString(function) {
		return complexTerm
	}
	return term{}
}

// postfix reads the fields, lanes and indices after x.
func (c *complexChecker) postfix(x term) term {
	for {
		switch c.peek() {
		case ".", "->":
			c.next()
			name, _ := c.next()
			x = member(x.t, name)
		case "[":
			c.next()
			c.sequence("]")
			if x.t != nil && x.t.Kind == dtype.KindArray { // A local array has the type of its elements already.
				x = term{t: x.t.Elem}
			}
		case "++", "--":
			c.next()
		default:
			return x
		}
	}
}

func member(t *dtype.Type, name string) term {
	if t == nil {
		return term{}
	}
	for _, f := range t.Fields {
		if name == f.Name || name == f.Name+"_" {
			return term{t: f.Type}
		}
	}
	isHalfOfFour := t.Len == 4 && slices.Contains([]string{"lo", "hi", "even", "odd"}, name)
	if t.Scalar.IsFloat() && (isHalfOfFour || twoLanes.MatchString(name)) {
		return complexTerm
	}
	return term{}
}
