package interp

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// The limits of one conversion, in either direction.
const (
	maxNesting = 10_000
	maxItems   = 1 << 26
)

// A traversal keeps a conversion finite. What is shared is converted once, and a cycle is refused.
type traversal[Key comparable, Result any] struct {
	depth, items int
	seen         map[Key]*Result // nil while it is being converted
}

func (t *traversal[Key, Result]) once(key Key, convert func() (Result, error)) (result Result, err error) {
	if t.depth == 0 {
		return t.deeper(convert) // flat data needs no map; a cycle is seen on its second turn
	}
	if done, seen := t.seen[key]; done != nil {
		return *done, nil
	} else if seen {
		return result, faultf("it contains itself")
	}
	if t.seen == nil {
		t.seen = map[Key]*Result{}
	}
	t.seen[key] = nil
	result, err = t.deeper(convert)
	t.seen[key] = new(result)
	return result, err
}

func (t *traversal[Key, Result]) deeper(convert func() (Result, error)) (result Result, err error) {
	if t.depth >= maxNesting {
		return result, faultf("it is nested more than %d deep", maxNesting)
	}
	t.depth++
	result, err = convert()
	t.depth--
	return result, err
}

// count is told of n more items before they are copied. in may be nil.
func (t *traversal[Key, Result]) count(in *Interp, n int) error {
	if t.items += n; t.items > maxItems {
		return faultf("it has more than %d items", maxItems)
	} else if in == nil {
		return nil
	}
	return in.Reserve(n, int(vm.RegisterSize))
}

// A fault is why a value cannot be converted, and where in it, from the inside out.
type fault struct {
	problem string
	places  []string
}

func faultf(format string, args ...any) error { return &fault{problem: fmt.Sprintf(format, args...)} }

func (f *fault) Error() string {
	places := slices.Clone(f.places)
	slices.Reverse(places)
	const mostShown = 6
	if len(places) > mostShown {
		places = append(places[:mostShown], "...")
	}
	return strings.Join(places, ", ") + ": " + f.problem
}

// within adds to a fault the place around it. Other errors, such as a cancellation, pass as they are.
func within(err error, format string, args ...any) error {
	if f, ok := errors.AsType[*fault](err); ok {
		f.places = append(f.places, fmt.Sprintf(format, args...))
	}
	return err
}

// located is within for the outermost place. It makes a fault the error that scripts see.
func located(err error, format string, args ...any) error {
	if err == nil {
		return nil
	} else if f, ok := errors.AsType[*fault](within(err, format, args...)); ok {
		return exn.New(exn.Contract, "%s", f.Error())
	}
	return err
}

func argumentFault(procedure value.Value, i int, err error) error {
	return exn.Wrap(located(err, "argument %d", i+1)).From(vm.NameOf(procedure))
}

// isNumeric reports whether a slice of t can be shared with scripts.
func isNumeric(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Float64 }

// A field is a field of a Go struct, under its name in Lisp.
type field struct {
	name  string
	index []int
}

var fieldsByType sync.Map

// fieldsOf lists the exported fields of the struct t. Those of an embedded struct count as its own.
func fieldsOf(t reflect.Type) []field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]field)
	}
	var own, promoted []field
	for f := range t.Fields() {
		switch tag := f.Tag.Get("lisp"); {
		case tag == "-":
		case tag == "" && f.Anonymous && f.Type.Kind() == reflect.Struct && len(fieldsOf(f.Type)) > 0:
			for _, inner := range fieldsOf(f.Type) {
				promoted = append(promoted, field{inner.name, slices.Concat(f.Index, inner.index)})
			}
		case f.IsExported():
			own = append(own, field{cmp.Or(tag, hyphenated(f.Name)), f.Index})
		}
	}
	for _, f := range promoted {
		if findField(own, f.name) == nil {
			own = append(own, f)
		}
	}
	fieldsByType.Store(t, own)
	return own
}

func findField(fields []field, name string) *field {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.name == name }); i >= 0 {
		return &fields[i]
	}
	return nil
}

// startsWord reports whether the last of several capitals belongs to the letters after it. In IDs and IPv4 it does not.
func startsWord(after []rune) bool {
	isLower := func(i int) bool { return i < len(after) && unicode.IsLower(after[i]) }
	return isLower(0) && (isLower(1) || after[0] != 's' && after[0] != 'v')
}

// hyphenated spells MaxHTTPSize as max-http-size, and UserIDs as user-ids.
func hyphenated(name string) string {
	var text strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(letters[i-1]) || startsWord(letters[i+1:])) {
			text.WriteByte('-')
		}
		text.WriteRune(unicode.ToLower(r))
	}
	return text.String()
}
