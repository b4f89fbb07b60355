package lab

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// The parameters of a kernel's procedure. Its Go side gets the keywords first.
const (
	launchParams   = "[#:global size] [#:local size] [#:offset size] [#:over array] arg ..."
	launchKeywords = 4
	sizeKeywords   = 3 // those that take a size, which come first
)

// The place of each keyword among those.
const (
	globalKeyword = iota
	localKeyword
	offsetKeyword
	overKeyword
)

var launchKeywordNames = [sizeKeywords]string{"#:global", "#:local", "#:offset"}

// A launcher checks and converts a script's arguments. It keeps its memory from call to call.
type launcher struct {
	lab   *lab
	args  []device.Arg
	bytes []byte
	sizes [sizeKeywords][3]int
}

// sessionOf is where a call runs: on the device of its first array, or else on the current one.
func (l *lab) sessionOf(values []interp.Value) (*device.Session, error) {
	for _, v := range values {
		if a := arrayOf(v); a != nil {
			return a.Session(), nil
		}
	}
	return l.session()
}

// launch runs k on values. sizes are the arguments for #:global, #:local, #:offset and #:over.
func (l *launcher) launch(k *device.Kernel, sizes, values []interp.Value) error {
	if len(values) != len(k.Params) {
		return callError(k, device.WrongCount(len(k.Params), len(values), func(i int) string { return k.Params[i].Name }))
	}
	l.args, l.bytes = slices.Grow(l.args[:0], len(values))[:len(values)], l.bytes[:0]
	defer clear(l.args) // or the arrays would stay reachable
	for i, v := range values {
		p := &k.Params[i]
		if p.Kind == device.ArrayParam {
			if a := arrayOf(v); a != nil && a.Type == p.Type {
				l.args[i].Array = a
				continue
			}
		}
		if err := l.bind(k, p, v, &l.args[i]); err != nil {
			return callError(k, fmt.Errorf("parameter %s: %w", p.Name, err))
		}
	}
	r, err := l.rangeOf(sizes)
	if err != nil {
		return callError(k, err)
	}
	return scriptError(k.Launch(r, l.args))
}

func callError(k *device.Kernel, err error) error {
	return interp.ContractErrorf("%w\n  signature: %s", inLisp(err), k.Signature())
}

// describe names a wrong argument, without printing a whole array.
func describe(v interp.Value) string {
	if a := arrayOf(v); a != nil {
		return "an array of " + a.Describe()
	}
	return v.String()
}

func (l *launcher) bind(k *device.Kernel, p *device.Param, v interp.Value, arg *device.Arg) (err error) {
	if p.Kind == device.ValueParam {
		arg.Value, err = l.value(k, p, v)
		return err
	}
	arg.Array = arrayOf(v)
	if arg.Array != nil && p.Kind == device.ArrayParam {
		return suits(k, p, arg.Array.Type, v)
	}
	switch given := v.Object().(type) {
	case *localMemory:
		if arg.Local = max(given.count, 1) * given.element.Size; p.Kind == device.LocalParam {
			return suits(k, p, given.element, v)
		}
	case opencl.Object:
		if p.Kind != device.LocalParam {
			arg.Object, err = l.lab.bridge.Own(given) // the binding knows which objects a parameter takes
			return err
		}
	}
	switch {
	case p.Kind == device.LocalParam:
		return fmt.Errorf("it takes (local-memory type n) of %s, and got %s", p.TypeName(), describe(v))
	case p.TakesObject():
		return fmt.Errorf("it takes an object of the raw API, such as clCreateImage or clCreateSampler makes, and got %s", describe(v))
	}
	if v == interp.False {
		return nil
	} else if _, isList := v.Items(); (isList || v.IsMemory()) && p.Type != nil {
		return fmt.Errorf("it takes an array of %s, and got %v, which is on the host; make one with (array '%[1]s data)", p.Type, v)
	}
	return fmt.Errorf("it takes an array of %s, and got %s", p.TypeName(), describe(v))
}

// suits checks that a pointer parameter points to a t, which is what v holds.
func suits(k *device.Kernel, p *device.Param, t *dtype.Type, v interp.Value) error {
	return k.CheckPointee(p, t, func() (description, hint string) {
		return describe(v), conversionHint(arrayOf(v), p.Type)
	})
}

// conversionHint says how to make an array of t from a, which may be nil.
func conversionHint(a *device.Array, t *dtype.Type) string {
	if a == nil || t == nil || !a.Type.Builtin() || !t.Builtin() {
		return ""
	}
	isScalar := a.Type.Kind == dtype.KindScalar
	switch {
	case isScalar && t.Kind == dtype.KindScalar:
		return fmt.Sprintf("; (array-map values a #:type '%s) converts it, and so does #:type in load-array", t)
	case isScalar && len(a.Shape) == 3 && a.Shape[2] <= 4 && a.Shape[2]*a.Type.Size != t.Size:
		return fmt.Sprintf("; for a picture, give load-array #:type '%s", t) // a view would mix up the channels
	case a.Type.Scalar == t.Scalar:
		return fmt.Sprintf("; (array-view a '%s) gives the same bytes as that", t)
	}
	return ""
}

// room is zeroed memory that lasts until the next launch.
func (l *launcher) room(size int) []byte {
	start := len(l.bytes)
	l.bytes = append(l.bytes, make([]byte, size)...)
	return l.bytes[start:]
}

func (l *launcher) value(k *device.Kernel, p *device.Param, v interp.Value) ([]byte, error) {
	t := p.Type
	if extra := extraFor(t, v); extra != nil {
		bytes := l.room(extra.Size)
		return bytes, encode(l.lab.in, bytes, extra, v)
	}
	if t != nil && t.Kind == dtype.KindScalar && isNumber(v) {
		bytes := l.room(t.Size)
		return bytes, encodeScalar(bytes, t.Scalar, v)
	} else if arrayOf(v) != nil || t != nil && t.Kind == dtype.KindScalar {
		return nil, fmt.Errorf("it takes one %s, and got %s", p.TypeName(), describe(v))
	}
	// The raw API's cl_float4 and its like are memory, and so is a struct that is laid out by hand.
	if memory, err := v.Memory(); err == nil && t == nil {
		if size := p.Named.Size; size != 0 && size != len(memory.Bytes) {
			return nil, fmt.Errorf("%s has %d bytes, and the memory has %d", p.Named.Name, size, len(memory.Bytes))
		}
		return memory.Bytes, nil
	} else if err == nil && memory.Element.Name() == "cl_"+t.Name {
		return memory.Bytes, nil
	}
	if t == nil {
		var err error
		if t, err = l.lab.structFor(k, p); err != nil {
			return nil, err
		}
	}
	bytes := l.room(t.Size)
	return bytes, encode(l.lab.in, bytes, t, v)
}

// extraFor is bool if v is a boolean, or a complex type if v is a complex number, where a parameter of type t can
// hold that. Otherwise it is nil.
func extraFor(t *dtype.Type, v interp.Value) *dtype.Type {
	var extra *dtype.Type
	switch kind := v.Kind(); {
	case t == nil:
	case kind == interp.KindBool:
		extra = dtype.Bool.Type()
	case kind == interp.KindComplex:
		extra, _ = t.Scalar.Complex()
	}
	if extra == nil || extra.Storage() != t.Storage() {
		return nil
	}
	return extra
}

// structFor finds the script's description of a struct of the source: the one with its name, in any case and
// with or without _t.
func (l *lab) structFor(k *device.Kernel, p *device.Param) (*dtype.Type, error) {
	plain := func(name string) string {
		return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(name, "struct "), "_t"))
	}
	for _, name := range slices.Sorted(maps.Keys(l.structs)) {
		if t := l.structs[name]; plain(t.CName()) == plain(p.Named.Name) {
			return t, k.Program.Types.CheckElements(p, t)
		}
	}
	return nil, fmt.Errorf("it takes one %s; describe that type with (define-device-struct %s ...)", p.Named.Name, plain(p.Named.Name))
}

func (l *launcher) rangeOf(given []interp.Value) (r device.Range, err error) {
	for i, sizes := range [sizeKeywords]*[]int{&r.Global, &r.Local, &r.Offset} {
		if given[i] != interp.Absent && given[i] != interp.False {
			if *sizes, err = readSizes(l.sizes[i][:0], launchKeywordNames[i], given[i]); err != nil {
				return r, err
			}
		}
	}
	if over := given[overKeyword].Or(interp.False); over != interp.False {
		if r.Global != nil {
			return r, errors.New("give #:global or #:over, and not both")
		}
		a := arrayOf(over)
		if a == nil {
			return r, fmt.Errorf("#:over takes an array, and got %v", over)
		}
		r.Global = device.AppendRangeOver(l.sizes[0][:0], a.Shape)
	}
	if r.Global != nil {
		return r, nil
	}
	global, err := device.DefaultGlobal(r, l.args)
	if err != nil {
		return r, inLisp(err)
	}
	r.Global = append(l.sizes[0][:0], global)
	return r, nil
}

// readSizes appends a number, or a list of up to three.
func readSizes(sizes []int, keyword string, v interp.Value) ([]int, error) {
	if n, ok := lengthOf(v); ok {
		return append(sizes, n), nil
	}
	rest := v
	if v.Kind() == interp.KindVector {
		items, _ := v.Items()
		rest = interp.List(items...)
	}
	for len(sizes) < 3 {
		first, next, _ := rest.Pair()
		n, ok := lengthOf(first)
		if !ok {
			break
		} else if sizes, rest = append(sizes, n), next; rest == interp.Null {
			return sizes, nil
		}
	}
	return nil, fmt.Errorf("%s takes a whole number, or a list of one to three, and got %v%s", keyword, v, quoteHint(v))
}
