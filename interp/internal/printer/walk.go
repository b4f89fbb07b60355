package printer

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A printer is the state of printing one value.
type printer struct {
	Options
	limits
	text    []byte
	start   int // where this value's text begins
	visited int
	stack   []frame
	marks   []mark

	labels      map[value.Value]*label
	constructed map[value.Value]bool // what print must show as calls
}

// A frame is a value whose opening is printed.
type frame struct {
	cursor
	shape  shape
	closer string
	quoted bool // the parts are data, not expressions
	spaced bool // a space goes before the next part
	dotted bool // a dot goes before the last item
}

func (p *printer) print(root value.Value) error {
	quoted := p.Mode != Print || p.Quoted
	if p.shapeOf(root) == atom {
		return p.atom(root, quoted)
	}
	if err := p.survey(root); err != nil {
		return err
	}
	err := p.begin(root, quoted)
	for err == nil && len(p.stack) > 0 {
		if p.MaxLength > 0 && (len(p.text)-p.start)/utf8.UTFMax > p.MaxLength {
			break
		}
		err = p.advance(&p.stack[len(p.stack)-1])
	}
	return err
}

func (p *printer) write(s string) { p.text = append(p.text, s...) }

// begin prints an atom, or the opening of anything else.
func (p *printer) begin(v value.Value, quoted bool) error {
	if err := p.step(); err != nil {
		return err
	}
	s := p.shapeOf(v)
	if s == atom {
		return p.atom(v, quoted)
	}
	if l := p.labels[v]; l != nil {
		p.text = strconv.AppendInt(append(p.text, '#'), int64(l.number), 10)
		if l.printed {
			p.write("#")
			return nil
		}
		p.write("=")
		l.printed = true
	}
	f := frame{cursor: p.partsOf(v, s), shape: s, closer: ")", quoted: true}
	switch {
	case p.Mode == Print && s.isConstructed(), !quoted && p.constructed[v]:
		p.openCall(v, f)
	case !quoted:
		p.write("'")
		fallthrough
	default:
		p.openData(v, f)
	}
	return nil
}

func (p *printer) openCall(v value.Value, f frame) {
	p.write("(")
	p.mark(groupStart)
	switch f.shape {
	case list:
		p.write(p.listConstructor(v))
	case vector:
		p.write("vector")
	case box:
		p.write("box")
	case record, prefab:
		p.text = appendSymbol(p.text, v.Struct().Type.Name)
	case mutablePair:
		p.write("mcons")
	default:
		p.write(constructorName(v))
	}
	f.quoted, f.spaced = false, true
	p.stack = append(p.stack, f)
}

func (p *printer) listConstructor(v value.Value) string {
	length := 1
	for v = v.Pair().Cdr; v.IsPair() && p.labels[v] == nil && length < p.elements; v = v.Pair().Cdr {
		length++
	}
	switch {
	case v == value.Null, v.IsPair() && p.labels[v] == nil:
		return "list"
	case length == 1:
		return "cons"
	}
	return "list*"
}

func (p *printer) openData(v value.Value, f frame) {
	head := ""
	switch f.shape {
	case list:
		if prefix := p.abbreviation(v); prefix != "" {
			p.write(prefix)
			f.rest, f.closer = v.Pair().Cdr, ""
		} else {
			p.write("(")
		}
	case vector:
		p.write("#(")
	case box:
		p.write("#&")
		f.closer = ""
	case hash:
		p.write("#" + constructorName(v) + "(")
	case prefab:
		p.write("#s(")
		head = string(appendSymbol(nil, v.Struct().Type.Name))
	case record:
		p.write("#(")
		head = "struct:" + v.Struct().Type.Name
	case composite:
		p.write("#<")
		head, f.closer = constructorName(v)+":", ">"
	case mutablePair:
		p.write("{")
		f.closer, f.dotted = "}", true
	}
	p.mark(groupStart)
	p.write(head)
	f.spaced = head != ""
	p.stack = append(p.stack, f)
}

// abbreviation is the reader's short form for the list v, such as ' for (quote x), or "".
func (p *printer) abbreviation(v value.Value) string {
	head, rest := v.Pair().Car, v.Pair().Cdr
	if p.Mode != Print && p.Width <= 0 || !head.Is(value.KindSymbol) || !rest.IsPair() || rest.Pair().Cdr != value.Null || p.labels[rest] != nil {
		return ""
	}
	operand, gap := rest.Pair().Car, ""
	if operand.Is(value.KindSymbol) && operand.Name() != "" && operand.Name()[0] == '@' {
		gap = " "
	}
	switch head.Name() {
	case "quote":
		return "'"
	case "quasiquote":
		return "`"
	case "unquote":
		return "," + gap
	case "unquote-splicing":
		return ",@"
	case "syntax":
		return "#'"
	case "quasisyntax":
		return "#`"
	case "unsyntax":
		return "#," + gap
	case "unsyntax-splicing":
		return "#,@"
	}
	return ""
}

// advance prints the next part of f, or closes it.
func (p *printer) advance(f *frame) error {
	if f.dotted && f.shape == mutablePair && len(f.items) == 1 {
		p.followMutablePair(f)
	}
	if p.Brief && f.closer != "" {
		p.elide(f)
	}
	if f.isDone() {
		p.write(f.closer)
		p.mark(groupEnd)
		p.stack = p.stack[:len(p.stack)-1]
		return nil
	}
	p.separate(f)
	if f.shape == hash && f.quoted {
		p.write("(")
		p.mark(groupStart)
		entry := frame{cursor: cursor{items: f.items[:2], rest: value.Null}, closer: ")", quoted: true, dotted: true}
		f.items, f.taken = f.items[2:], f.taken+2
		p.stack = append(p.stack, entry)
		return nil
	}
	asTail := f.shape == list && f.taken > 0 &&
		(!f.rest.IsPair() || p.labels[f.rest] != nil || f.quoted && p.Mode == Print && p.abbreviation(f.rest) != "")
	if asTail && f.quoted || f.dotted && len(f.items) == 1 {
		p.write(".")
		p.separate(f)
	}
	return p.begin(f.next(asTail), f.quoted)
}

func (p *printer) separate(f *frame) {
	if f.spaced {
		p.mark(gap)
		p.write(" ")
	}
	f.spaced = true
}

// followMutablePair lets a chain of mutable pairs print within one pair of braces.
func (p *printer) followMutablePair(f *frame) {
	switch cdr := f.items[0]; {
	case cdr == value.Null:
		f.items = nil
	case p.shapeOf(cdr) == mutablePair && p.labels[cdr] == nil:
		f.items = p.partsOf(cdr, mutablePair).items
	}
}

// elide ends f with a note of its size once enough of it, or of the whole value, is shown.
func (p *printer) elide(f *frame) {
	shown := f.taken
	if f.shape == hash {
		shown /= 2
	}
	unfinished := !f.isDone() || shown < f.size
	if !unfinished || shown < p.elements && p.visited < p.values {
		return
	}
	p.separate(f)
	remaining, _ := value.ListLength(f.rest)
	if size := max(f.size, shown+remaining); size > briefElements && f.shape != mutablePair {
		p.note(size, "elements")
	} else {
		p.write("...")
	}
	f.items, f.rest = nil, value.Null
}

func (p *printer) note(size int, unit string) {
	p.text = fmt.Appendf(p.text, "... [%d %s]", size, unit)
}
