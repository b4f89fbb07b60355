package regex

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxSource  = 1 << 20
	maxNesting = 1000
	unbounded  = math.MaxInt32
)

// A node is a piece of a pattern: the instruction that it becomes, and the pieces within it.
type node struct {
	instruction
	parts []*node
}

type mode struct{ ignoreCase, lines bool }

type parser struct {
	Pattern
	rest                        string
	groups, highestUse, nesting int
}

// A mistake is what the parser panics with.
type mistake struct{ error }

func refuse(problem string) { panic(mistake{errors.New(problem)}) }

func parse(pattern Pattern) (tree *node, groups int, err error) {
	if len(pattern.Source) > maxSource {
		return nil, 0, fmt.Errorf("the pattern is longer than the limit of %d bytes", maxSource)
	}
	defer func() {
		if caught := recover(); caught != nil {
			err = caught.(mistake).error
		}
	}()
	p := &parser{Pattern: pattern, rest: pattern.Source}
	if tree = p.alternatives(mode{}); p.rest != "" {
		refuse("unmatched `)` in pattern")
	} else if p.highestUse > p.groups {
		refuse("backreference number is larger than the highest-numbered cluster")
	}
	return tree, p.groups, nil
}

func (p *parser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// next takes a character or a byte, and gives atEnd as the problem if there is none.
func (p *parser) next(atEnd string) rune {
	if p.rest == "" {
		refuse(atEnd)
	}
	r, size := rune(p.rest[0]), 1
	if !p.Bytes {
		r, size = utf8.DecodeRuneInString(p.rest)
	}
	p.rest = p.rest[size:]
	return r
}

// number takes digits, and gives fallback if there are none.
func (p *parser) number(fallback int) int {
	after := strings.TrimLeft(p.rest, "0123456789")
	text := p.rest[:len(p.rest)-len(after)]
	if p.rest = after; text == "" {
		return fallback
	}
	n, _ := strconv.Atoi(text) // the largest int, where it is too large
	return min(n, unbounded)
}

func (p *parser) alternatives(m mode) *node {
	if p.nesting++; p.nesting > maxNesting {
		refuse(fmt.Sprintf("parentheses nest deeper than the limit of %d", maxNesting))
	}
	choice := &node{instruction{op: opChoice}, []*node{p.sequence(m)}}
	for p.accept("|") {
		choice.parts = append(choice.parts, p.sequence(m))
	}
	p.nesting--
	return choice
}

func (p *parser) sequence(m mode) *node {
	all := &node{instruction: instruction{op: opSequence}}
	for p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')' {
		all.parts = append(all.parts, p.repeated(p.atom(m)))
	}
	return all
}

func (p *parser) atRepeat() bool {
	return p.rest != "" && (strings.IndexByte("*+?", p.rest[0]) >= 0 || p.Perl && p.rest[0] == '{')
}

func (p *parser) repeated(atom *node) *node {
	if !p.atRepeat() {
		return atom
	}
	loop := &node{instruction{op: opLoop, most: unbounded}, []*node{atom}}
	switch p.next("") {
	case '+':
		loop.least = 1
	case '?':
		loop.most = 1
	case '{':
		if loop.least = p.number(-1); p.accept(",") {
			loop.most = p.number(unbounded)
		} else {
			loop.most = max(loop.least, 0)
		}
		if loop.least = max(loop.least, 0); !p.accept("}") {
			refuse("expected digit, `,`, or `}` to end repetition specification started with `{`")
		}
	}
	if loop.lazy = p.accept("?"); p.atRepeat() {
		refuse("nested `" + p.rest[:1] + "` in pattern")
	}
	return loop
}

func leaf(op opcode) *node { return &node{instruction: instruction{op: op}} }

func (p *parser) oneOf(s *set) *node {
	s.bytes = p.Bytes
	return &node{instruction: instruction{op: opSet, set: s.finish()}}
}

func (p *parser) atom(m mode) *node {
	if p.atRepeat() {
		refuse("`" + p.rest[:1] + "` follows nothing in pattern")
	}
	switch r := p.next(""); {
	case r == '(':
		return p.group(m)
	case r == '[':
		return p.oneOf(p.brackets(m))
	case r == '\\':
		return p.escape(m)
	case r == '.' && m.lines:
		return p.oneOf(&set{ranges: []runeRange{{'\n', '\n'}}, negated: true})
	case r == '.':
		return p.oneOf(&set{negated: true})
	case r == '^':
		return &node{instruction: instruction{op: opStart, lines: m.lines}}
	case r == '$':
		return &node{instruction: instruction{op: opEnd, lines: m.lines}}
	case p.Perl && (r == ']' || r == '}'):
		refuse("unmatched `" + string(r) + "` in pattern")
		return nil
	default:
		return p.literal(r, m)
	}
}

func (p *parser) literal(r rune, m mode) *node {
	n := leaf(opText)
	switch {
	case m.ignoreCase && (unicode.SimpleFold(r) != r || unicode.ToUpper(r) != unicode.ToLower(r)):
		return p.oneOf(&set{ranges: []runeRange{{r, r}}, ignoreCase: true})
	case p.Bytes:
		n.text = string([]byte{byte(r)})
	default:
		n.text = string(r)
	}
	return n
}

func isLetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }

func (p *parser) escape(m mode) *node {
	if p.Perl {
		if group := p.number(-1); group >= 0 {
			return &node{instruction: instruction{op: opBackreference, slot: p.use(group), ignoreCase: m.ignoreCase}}
		}
	}
	if p.rest == "" {
		return p.literal(0, m) // as in Racket
	}
	switch r := p.next(""); {
	case !p.Perl || !isLetter(r):
		return p.literal(r, m)
	case r == 'b' || r == 'B':
		return &node{instruction: instruction{op: opBoundary, negated: r == 'B'}}
	case r == 'p' || r == 'P':
		return &node{instruction: instruction{op: opSet, set: p.property(r == 'P').finish()}}
	default:
		return p.oneOf(mustBeClass(r))
	}
}

// use notes a reference to a group, and gives the slot of its start.
func (p *parser) use(group int) int {
	if group == 0 {
		refuse("groups are numbered from 1")
	}
	p.highestUse = max(p.highestUse, group)
	return 2 * group
}

func mustBeClass(letter rune) *set {
	s := escapeClass(letter)
	if s == nil {
		refuse("illegal alphabetic escape")
	}
	return s
}

func (p *parser) property(negated bool) *set {
	if !p.accept("{") {
		refuse("expected `{` after `\\p` or `\\P`")
	}
	negated = p.accept("^") != negated
	name, after, closed := strings.Cut(p.rest, "}")
	s := propertyClass(name)
	if !closed {
		refuse("missing `}` to close `\\p{` or `\\P{`")
	} else if s == nil {
		refuse("unrecognized property name in `\\p{}` or `\\P{}`")
	}
	p.rest, s.negated = after, s.negated != negated
	return s
}

func (p *parser) brackets(m mode) *set {
	s := &set{negated: p.accept("^"), ignoreCase: m.ignoreCase}
	for first := true; first || !p.accept("]"); first = false {
		if !first && strings.HasPrefix(p.rest, "-") && len(p.rest) > 1 && p.rest[1] != ']' {
			refuse("misplaced hyphen within square brackets in pattern")
		}
		low, class := p.member()
		if class != nil {
			s.others = append(s.others, class)
			continue
		}
		high := low
		if !strings.HasPrefix(p.rest, "-]") && p.accept("-") {
			if high, class = p.member(); class != nil {
				refuse("misplaced hyphen within square brackets in pattern")
			} else if high < low {
				refuse("invalid range within square brackets in pattern")
			}
		}
		s.ranges = append(s.ranges, runeRange{low, high})
	}
	return s
}

// member takes one character within brackets, or one class of them.
func (p *parser) member() (rune, *set) {
	const unclosed, longestClass = "missing closing square bracket in pattern", len("[:xdigit:]")
	if inside, ok := strings.CutPrefix(p.rest[:min(len(p.rest), longestClass)], "[:"); ok && p.Perl {
		if name, _, _ := strings.Cut(inside, ":]"); posixClasses[name] != "" && p.accept("[:"+name+":]") {
			return 0, setOf(posixClasses[name])
		}
	}
	r := p.next(unclosed)
	if r != '\\' || !p.Perl {
		return r, nil
	} else if r = p.next(unclosed); r == 'p' || r == 'P' {
		return 0, p.property(r == 'P')
	} else if isLetter(r) {
		return 0, mustBeClass(r)
	}
	return r, nil
}

func (p *parser) closed(n *node) *node {
	if !p.accept(")") {
		refuse("missing closing parenthesis in pattern")
	}
	return n
}

func (p *parser) group(m mode) *node {
	switch {
	case !p.accept("?"):
		p.groups++
		capture := instruction{op: opCapture, slot: 2 * p.groups}
		return p.closed(&node{capture, []*node{p.alternatives(m)}})
	case p.accept(">"):
		return p.closed(&node{instruction{op: opAtomic}, []*node{p.alternatives(m)}})
	case p.accept("("):
		return p.closed(p.conditional(m))
	}
	if look := p.look(m); look != nil {
		return look
	}
	for !p.accept(":") {
		switch on := !p.accept("-"); {
		case p.accept("i"):
			m.ignoreCase = on
		case p.accept("m"):
			m.lines = on
		case p.accept("s"):
			m.lines = !on
		default:
			refuse("expected `:`, `=`, `!`, `<=`, `<!`, `i`, `-i`, `m`, `-m`, `s`, or `-s` after `(?`")
		}
	}
	return p.closed(p.alternatives(m))
}

// look takes what follows the "(?" of a lookahead or lookbehind, and is nil at anything else.
func (p *parser) look(m mode) *node {
	for _, sign := range []string{"=", "!", "<=", "<!"} {
		if !p.accept(sign) {
			continue
		}
		n := &node{instruction{op: opAhead, negated: strings.HasSuffix(sign, "!")}, []*node{p.alternatives(m)}}
		if sign[0] == '<' {
			if n.op, n.most = opBehind, longest(n.parts[0]); n.most == unbounded {
				refuse("lookbehind pattern does not match a bounded length")
			}
		}
		return p.closed(n)
	}
	return nil
}

func (p *parser) conditional(m mode) *node {
	var test *node
	if group := p.number(-1); group >= 0 {
		test = p.closed(&node{instruction: instruction{op: opCaptured, slot: p.use(group)}})
	} else if p.accept("?") {
		test = p.look(m)
	}
	if test == nil {
		refuse("expected `(?=`, `(?!`, `(?<`, or digit after `(?(`")
	}
	branches := append(p.alternatives(m).parts, leaf(opSequence))
	if len(branches) > 3 {
		refuse("too many alternatives in a conditional")
	}
	return &node{instruction{op: opIf}, []*node{test, branches[0], branches[1]}}
}

// longest bounds the bytes that n can match.
func longest(n *node) (size int) {
	switch n.op {
	case opText:
		return len(n.text)
	case opSet:
		return utf8.UTFMax
	case opBackreference:
		return unbounded
	case opAhead, opBehind:
		return 0
	case opLoop:
		return min(longest(n.parts[0])*n.most, unbounded)
	}
	for _, part := range n.parts {
		if n.op == opSequence {
			size = min(size+longest(part), unbounded)
		} else {
			size = max(size, longest(part))
		}
	}
	return size
}
