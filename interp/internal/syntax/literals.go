package syntax

import (
	"maps"

	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/regex"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// Literals makes equal strings, byte strings, regexps and numbers in source text eq?, as Racket's reader does.
// It keeps none of them alive. The zero Literals is ready to use.
type Literals struct {
	known   map[literalKey]value.Weak
	sweepAt int // the size at which collected literals are next forgotten
}

type literalKey struct {
	kind value.Kind
	text string
}

// Intern gives the first literal that was equal to v, or v itself.
func (l *Literals) Intern(v value.Value) value.Value {
	key := literalKey{kind: v.Kind()}
	switch {
	case v.Is(value.KindString) && v.Str().Immutable:
		key.text = v.Text()
	case v.Is(value.KindBytes) && v.Bytes().Immutable:
		key.text = string(v.Bytes().Data)
	case value.Holds[*regex.Regexp](v):
		key.text = value.PointerTo[regex.Regexp](v).String()
	case v.IsNumber() && !v.IsFixnum() && !v.IsFlonum():
		key.text = number.Format(v, 16)
	default:
		return v
	}
	if first, alive := l.known[key].Value(); alive {
		return first
	}
	if len(l.known) >= l.sweepAt {
		l.sweep()
	}
	l.known[key] = value.MakeWeak(v)
	return v
}

func (l *Literals) sweep() {
	if l.known == nil {
		l.known = map[literalKey]value.Weak{}
	}
	maps.DeleteFunc(l.known, func(_ literalKey, literal value.Weak) bool {
		_, alive := literal.Value()
		return !alive
	})
	const fewLiterals = 256
	l.sweepAt = max(2*len(l.known), fewLiterals)
}
