// Package display prints arrays as NumPy does.
package display

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
)

// NumPy's default print options.
const (
	threshold = 1000 // more elements than this are summarised
	edgeItems = 3
	lineWidth = 75
	precision = 8
)

// maxNumbers bounds the output for shapes such as (2 2 2 ...), which have no long dimension to shorten.
const maxNumbers = 50000

// Fetch reads count elements from the one that comes start-th in row-major order.
type Fetch func(start, count int) ([]byte, error)

// Print writes an array as NumPy's str does, with vectors and structs as tuples. It fetches only what it shows.
func Print(t *dtype.Type, shape dtype.Shape, fetch Fetch) (string, error) {
	return printer{shape: shape, summarise: shape.Len() > threshold}.print(t, fetch)
}

// briefLines is the most that an array takes of a screen, unless it has no dimension to shorten.
const briefLines = 20

// Brief is Print for a prompt. It summarises whatever would fill the screen, under its type and shape.
func Brief(t *dtype.Type, shape dtype.Shape, fetch Fetch) (string, error) {
	p := printer{shape: shape, summarise: true}
	if !slices.ContainsFunc(shape, p.shortens) {
		return Print(t, shape, fetch)
	} else if shape.Len() <= threshold {
		if whole, err := Print(t, shape, fetch); strings.Count(whole, "\n") < briefLines {
			return whole, err
		}
	}
	text, err := p.print(t, fetch)
	return fmt.Sprintf("#<array %s %v>\n%s", t, shape, text), err
}

func (p printer) print(t *dtype.Type, fetch Fetch) (string, error) {
	shape := p.shape
	if shape.Len() == 0 {
		return "[]", nil
	}
	shown := len(t.Leaves())
	for _, n := range shape {
		if p.shortens(n) {
			n = 2 * edgeItems
		}
		shown *= n
	}
	if shown > maxNumbers {
		return "[...]", nil
	}
	data, err := p.collect(nil, 0, 0, fetch)
	if err != nil {
		return "", err
	}
	p.words = format(t, slices.Collect(slices.Chunk(data, t.Size)))
	return p.block(0), nil
}

type printer struct {
	shape     dtype.Shape
	summarise bool
	words     []string // the elements that are yet to be placed
}

func (p *printer) shortens(n int) bool { return p.summarise && n > 2*edgeItems }

// collect appends the shown elements of the block at start, with one fetch for each unbroken run.
func (p *printer) collect(data []byte, axis, start int, fetch Fetch) (_ []byte, err error) {
	if !slices.ContainsFunc(p.shape[axis:], p.shortens) {
		run, err := fetch(start, p.shape[axis:].Len())
		return append(data, run...), err
	}
	n, stride := p.shape[axis], p.shape[axis+1:].Len()
	for i := 0; i < n && err == nil; i++ {
		if i == edgeItems && p.shortens(n) {
			i = n - edgeItems
		}
		if slices.ContainsFunc(p.shape[axis+1:], p.shortens) {
			data, err = p.collect(data, axis+1, start+i*stride, fetch)
			continue
		}
		var run []byte
		run, err = fetch(start+i*stride, edgeItems*stride)
		data, i = append(data, run...), i+edgeItems-1
	}
	return data, err
}

func (p *printer) block(axis int) string {
	rank := len(p.shape)
	if axis == rank {
		word := p.words[0]
		p.words = p.words[1:]
		return word
	}
	var parts []string
	for i, n := 0, p.shape[axis]; i < n; i++ {
		if i == edgeItems && p.shortens(n) {
			parts, i = append(parts, "..."), n-edgeItems
		}
		parts = append(parts, p.block(axis+1))
	}
	indent := strings.Repeat(" ", axis+1)
	if axis < rank-1 {
		return "[" + strings.Join(parts, strings.Repeat("\n", rank-axis-1)+indent) + "]"
	}
	text, line := "", indent+parts[0]
	for _, word := range parts[1:] {
		// Each closing bracket needs a column too.
		if len(line)+1+len(word) > lineWidth-rank {
			text, line = text+strings.TrimRight(line, " ")+"\n", indent+word
		} else {
			line += " " + word
		}
	}
	return "[" + (text + line)[len(indent):] + "]"
}

// format writes values so that they line up.
func format(t *dtype.Type, values [][]byte) []string {
	words := make([]string, len(values))
	if t.Kind == dtype.KindScalar {
		if t.Scalar.IsFloat() {
			return formatFloats(t.Scalar, values)
		}
		for i, v := range values {
			words[i] = t.Text(v)
		}
		return padLeft(words)
	}
	if t.Kind == dtype.KindComplex {
		return formatComplex(t.Scalar, values)
	}
	members := t.Fields
	for i := 0; t.Elem != nil && i < t.Len; i++ {
		members = append(members, dtype.Field{Type: t.Elem, Offset: i * t.Elem.Size})
	}
	for m, member := range members {
		column := make([][]byte, len(values))
		for i, v := range values {
			column[i] = v[member.Offset:]
		}
		for i, word := range format(member.Type, column) {
			if m > 0 {
				words[i] += ", "
			}
			words[i] += word
		}
	}
	for i := range words {
		if t.Kind == dtype.KindArray {
			words[i] = "[" + words[i] + "]"
		} else {
			words[i] = "(" + words[i] + ")"
		}
	}
	return words
}

// formatComplex lines up the real parts and the imaginary parts apart, as NumPy does, but with Lisp's i for its j.
func formatComplex(part dtype.Scalar, values [][]byte) []string {
	sizes, signs := make([][]byte, len(values)), make([]string, len(values))
	for i, v := range values {
		imaginary := part.Float(v[part.Size():])
		signs[i] = "+"
		if math.Signbit(imaginary) && !math.IsNaN(imaginary) {
			signs[i] = "-"
		}
		sizes[i] = make([]byte, part.Size())
		_ = part.PutFloat(sizes[i], math.Abs(imaginary)) // it came from that type
	}
	words := formatFloats(part, values)
	for i, size := range formatFloats(part, sizes) {
		digits := strings.TrimSpace(size)
		before := strings.Index(size, digits)
		words[i] += size[:before] + signs[i] + digits + "i" + size[before+len(digits):]
	}
	return words
}

func formatFloats(s dtype.Scalar, values [][]byte) []string {
	numbers := make([]float64, len(values))
	least, greatest := math.Inf(1), 0.0
	for i, v := range values {
		numbers[i] = s.Float(v)
		if size := math.Abs(numbers[i]); isFinite(size) && size != 0 {
			least, greatest = min(least, size), max(greatest, size)
		}
	}
	style := byte('f')
	if greatest >= 1e8 || least < 1e-4 || greatest/least > 1000 {
		style = 'e'
	}
	type parts struct{ whole, fraction, exponent string }
	split := func(v float64, digits int) (p parts) {
		p.whole, p.exponent, _ = strings.Cut(strconv.FormatFloat(v, style, digits, 64), "e")
		p.whole, p.fraction, _ = strings.Cut(p.whole, ".")
		return p
	}
	all := make([]parts, len(values))
	fractionWidth, exponentWidth := 0, 0
	for i, v := range numbers {
		if all[i] = split(s.Shortest(v), -1); len(all[i].fraction) > precision {
			all[i] = split(v, precision)
			all[i].fraction = strings.TrimRight(all[i].fraction, "0")
		} else if style == 'f' && all[i].fraction == "" {
			all[i] = split(v, 0) // every digit of a whole number: 65504, not 65500
		}
		fractionWidth, exponentWidth = max(fractionWidth, len(all[i].fraction)), max(exponentWidth, len(all[i].exponent))
	}
	words := make([]string, len(values))
	for i, p := range all {
		switch {
		case !isFinite(numbers[i]):
			words[i] = strings.ToLower(strings.TrimPrefix(p.whole, "+"))
		case style == 'f':
			words[i] = p.whole + "." + p.fraction + strings.Repeat(" ", fractionWidth-len(p.fraction))
		default:
			if len(p.fraction) < fractionWidth {
				p = split(numbers[i], fractionWidth)
			}
			words[i] = p.whole + "." + p.fraction + "e" + p.exponent[:1] + strings.Repeat("0", exponentWidth-len(p.exponent)) + p.exponent[1:]
		}
	}
	return padLeft(words)
}

func padLeft(words []string) []string {
	width := 0
	for _, word := range words {
		width = max(width, len(word))
	}
	for i, word := range words {
		words[i] = strings.Repeat(" ", width-len(word)) + word
	}
	return words
}

func isFinite(v float64) bool { return v-v == 0 }
