package printer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/internal/hidden"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// atom prints a value that has no parts to walk.
func (p *printer) atom(v value.Value, quoted bool) error {
	switch kind := v.Kind(); kind {
	case value.KindFixnum:
		p.text = strconv.AppendInt(p.text, v.Int64(), 10)
	case value.KindFlonum, value.KindBignum, value.KindRatnum, value.KindComplex:
		p.number(v)
	case value.KindBool:
		if v.Truthy() {
			p.write("#t")
		} else {
			p.write("#f")
		}
	case value.KindChar:
		if p.Mode == Display {
			p.text = utf8.AppendRune(p.text, v.Char())
		} else {
			p.text = appendChar(p.text, v.Char())
		}
	case value.KindNull, value.KindSymbol, value.KindKeyword:
		if !quoted {
			p.write("'")
		}
		p.name(v)
	case value.KindVoid:
		p.write("#<void>")
	case value.KindEOF:
		p.write("#<eof>")
	case value.KindString:
		p.string(v.Str())
	case value.KindBytes:
		p.bytes(v.Bytes().Data)
	case value.KindFlVector:
		return p.flvector(v.FlVector().Items, quoted)
	case value.KindStruct:
		return p.opaqueStruct(v, quoted)
	case value.KindClosure, value.KindNative:
		p.procedure(v)
	case value.KindObject:
		p.object(v.Object())
	default:
		p.write("#<undefined>")
	}
	return nil
}

func (p *printer) number(v value.Value) {
	// Finding the digits of a number this long takes longer than a message or a prompt should.
	const mostBits = 1 << 20
	bits := number.Bits(v)
	if bits > mostBits && (p.MaxLength > 0 || p.Brief) {
		p.text = fmt.Appendf(p.text, "#<number of %d bits>", bits)
	} else {
		p.write(number.Format(v, 10))
	}
}

func (p *printer) name(v value.Value) {
	if v == value.Null {
		p.write("()")
		return
	}
	isKeyword := v.Is(value.KindKeyword)
	if isKeyword {
		p.write("#:")
	}
	if name := v.Name(); p.Mode == Display || isKeyword && !strings.ContainsFunc(name, endsSymbol) {
		p.write(name)
	} else {
		p.text = appendSymbol(p.text, name)
	}
}

func (p *printer) string(s *value.String) {
	text, isCut := s.Text(), false
	if len(text) > p.characters {
		count := 0
		for offset := range text {
			if count++; count > p.characters {
				text, isCut = text[:offset], true
				break
			}
		}
	}
	if p.Mode == Display {
		p.write(text)
	} else {
		p.text = AppendString(p.text, text)
	}
	if isCut && p.Brief {
		p.note(s.Len(), "characters")
	}
}

func (p *printer) bytes(data []byte) {
	shown := data[:min(len(data), p.characters)]
	if p.Mode == Display {
		p.text = append(p.text, shown...)
	} else {
		p.text = AppendBytes(p.text, shown)
	}
	if len(shown) < len(data) && p.Brief {
		p.note(len(data), "bytes")
	}
}

func (p *printer) flvector(items []float64, quoted bool) error {
	f := frame{spaced: !quoted}
	if quoted {
		p.write("#fl(")
		p.mark(groupStart)
	} else {
		p.write("(")
		p.mark(groupStart)
		p.write("flvector")
	}
	for _, x := range items[:min(len(items), p.elements)] {
		if err := p.step(); err != nil {
			return err
		}
		p.separate(&f)
		p.number(value.Float(x))
	}
	if len(items) > p.elements {
		p.separate(&f)
		p.note(len(items), "elements")
	}
	p.write(")")
	p.mark(groupEnd)
	return nil
}

func (p *printer) opaqueStruct(v value.Value, quoted bool) error {
	switch s := v.Struct(); {
	case p.isCustom(v):
		text, err := p.Custom(v, p.Mode, quoted)
		p.write(text)
		return err
	case s.Type.Procedure == nil:
		p.write("#<" + s.Type.Name + ">")
	case s.Type.Procedure.IsFixnum() && isPlainProcedure(s.Fields[s.Type.Procedure.Int()]):
		p.procedure(s.Fields[s.Type.Procedure.Int()])
	default:
		p.write("#<procedure:" + s.Type.Name + ">")
	}
	return nil
}

func isPlainProcedure(v value.Value) bool { return v.Is(value.KindClosure) || v.Is(value.KindNative) }

func (p *printer) procedure(v value.Value) {
	if p.Procedure == nil {
		p.write("#<procedure>")
	} else {
		p.write(p.Procedure(v))
	}
}

func (p *printer) object(x any) {
	if behind, ok := hidden.Get(x).(fmt.Stringer); ok {
		x = behind
	}
	if d, ok := x.(interface{ DisplayString() string }); ok && p.Mode == Display {
		p.write(d.DisplayString())
	} else if s, ok := x.(interface{ Summary() string }); ok && p.InError {
		p.write(s.Summary())
	} else if b, ok := x.(interface{ BriefString() string }); ok && p.Brief {
		p.write(b.BriefString())
	} else if s, ok := x.(fmt.Stringer); ok {
		p.write(s.String())
	} else if t, ok := x.(*value.StructType); ok {
		p.write("#<struct-type:" + t.Name + ">")
	} else {
		p.text = fmt.Appendf(p.text, "#<go %T>", x)
	}
}

func endsSymbol(r rune) bool {
	switch r {
	case '(', ')', '[', ']', '{', '}', '"', ',', '\'', '`', ';', '|', '\\', '\uFEFF':
		return true
	}
	return unicode.IsSpace(r)
}

// appendSymbol writes name so that it reads back as a symbol.
func appendSymbol(text []byte, name string) []byte {
	startsBadly := strings.HasPrefix(name, "#") && !strings.HasPrefix(name, "#%")
	if name != "" && name != "." && !startsBadly && !strings.ContainsFunc(name, endsSymbol) && !readsAsNumber(name) {
		return append(text, name...)
	}
	if !strings.Contains(name, "|") {
		return append(append(append(text, '|'), name...), '|')
	}
	for i, r := range name {
		if endsSymbol(r) || i == 0 && startsBadly {
			text = append(text, '\\')
		}
		text = utf8.AppendRune(text, r)
	}
	return text
}

func readsAsNumber(name string) bool {
	if !strings.ContainsRune("0123456789+-.", rune(name[0])) {
		return false
	}
	_, err := number.Read(name, 10)
	return !errors.Is(err, number.ErrSyntax)
}

// IsGraphic is Racket's char-graphic?.
func IsGraphic(r rune) bool {
	if r < utf8.RuneSelf {
		return r > ' ' && r < 0x7F
	}
	return unicode.IsPrint(r)
}

func appendChar(text []byte, r rune) []byte {
	text = append(text, `#\`...)
	names := [...]string{0: "nul", '\b': "backspace", '\t': "tab", '\n': "newline", '\v': "vtab", '\f': "page", '\r': "return", ' ': "space"}
	switch {
	case int(r) < len(names) && names[r] != "":
		return append(text, names[r]...)
	case r == 0x7F:
		return append(text, "rubout"...)
	case IsGraphic(r):
		return utf8.AppendRune(text, r)
	}
	return appendCodePoint(text, r)
}

func appendCodePoint(text []byte, r rune) []byte {
	if r > 0xFFFF {
		return fmt.Appendf(text, "U%08X", r)
	}
	return fmt.Appendf(text, "u%04X", r)
}

// escapeLetter is what stands for r after a backslash in a literal, or 0.
func escapeLetter(r rune) byte {
	switch {
	case r == '"', r == '\\':
		return byte(r)
	case r >= '\a' && r <= '\r':
		return "abtnvfr"[r-'\a']
	case r == 0x1B:
		return 'e'
	}
	return 0
}

// AppendString writes s as a string literal.
func AppendString(text []byte, s string) []byte {
	text = append(text, '"')
	for _, r := range s {
		if letter := escapeLetter(r); letter != 0 {
			text = append(text, '\\', letter)
		} else if r == ' ' || IsGraphic(r) || unicode.Is(unicode.Zs, r) {
			text = utf8.AppendRune(text, r)
		} else {
			text = appendCodePoint(append(text, '\\'), r)
		}
	}
	return append(text, '"')
}

// AppendBytes writes data as a byte string literal.
func AppendBytes(text, data []byte) []byte {
	text = append(text, `#"`...)
	for i, b := range data {
		switch letter := escapeLetter(rune(b)); {
		case letter != 0:
			text = append(text, '\\', letter)
		case b >= ' ' && b < 0x7F:
			text = append(text, b)
		case i+1 < len(data) && data[i+1] >= '0' && data[i+1] <= '7':
			text = fmt.Appendf(text, `\%03o`, b)
		default:
			text = strconv.AppendInt(append(text, '\\'), int64(b), 8)
		}
	}
	return append(text, '"')
}
