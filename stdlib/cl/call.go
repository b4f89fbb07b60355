package cl

import (
	"errors"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/signature"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// A call is the use of a procedure that is in progress. Its methods read an argument by position and end
// the call if that is wrong, so a procedure's body is little more than the binding's function.
// An interpreter has one, which a callback must not keep.
type call struct {
	*clbridge.Bridge
	in   *interp.Interp
	sig  *string
	args []value
}

func newCall(in *interp.Interp) *call { return &call{Bridge: clbridge.Of(in), in: in} }

// ended is the panic with which a call fails. It never leaves procedure.
type ended struct{ err error }

func procedure(sig, doc, example string, body func(c *call) value) builtin {
	return builtin{Sig: sig, Doc: doc, Example: example, Fn: func(in *interp.Interp, args []value) (result value, err error) {
		c := interp.Local(in, newCall)
		outerSig, outerArgs := c.sig, c.args
		c.sig, c.args = &sig, args
		returned := false
		defer func() {
			if c.sig, c.args = outerSig, outerArgs; returned {
				return
			}
			switch caught := recover().(type) {
			case nil: // runtime.Goexit
			case ended:
				result, err = interp.Void, clbridge.Error(caught.err)
			default:
				panic(caught)
			}
		}()
		result, returned = body(c), true
		return result, nil
	}}
}

func check(err error) {
	if err != nil {
		panic(ended{err})
	}
}

func must[T any](result T, err error) T {
	check(err)
	return result
}

// done is the result of a function that has none.
func done(err error) value {
	check(err)
	return interp.Void
}

// made is the result of a function that gives an object.
func made[T opencl.Object](object T, err error) value { return interp.Object(must(object, err)) }

// refuse is the error for a wrong argument. expected is a noun phrase.
func refuse(argument, expected string, given value) error {
	return interp.ContractErrorf("contract violation\n  expected: %s\n  given: %v\n  argument: %s", expected, given, argument)
}

// name is what the signature calls argument i. Signatures here have their keywords last.
func (c *call) name(i int) string {
	params := signature.Parse(*c.sig).Params
	if i >= len(params) {
		return ""
	}
	return params[i].Name
}

// expect ends the call unless ok, over v, which is argument i or a part of it.
func (c *call) expect(ok bool, i int, expected string, v value) {
	if !ok {
		c.refuse(i, expected, v)
	}
}

func (c *call) refuse(i int, expected string, v value) { check(refuse(c.name(i), expected, v)) }

// given reports whether argument i is neither left out nor NULL.
func (c *call) given(i int) bool { return c.args[i] != interp.Absent && c.args[i] != interp.False }

// size reads a size, an offset or an index. One that is left out is 0.
func (c *call) size(i int) int {
	if n, ok := c.args[i].Int64(); ok && n >= 0 || c.args[i] == interp.Absent {
		return int(n)
	}
	return c.sizeIn(i, c.args[i])
}

func (c *call) sizeIn(i int, v value) int {
	n, ok := v.Int64()
	c.expect(ok && n >= 0, i, "an exact integer from 0 to 2^63-1", v)
	return int(n)
}

// items reads a vector, a list or a cvector. NULL has none.
func (c *call) items(i int) []value {
	if !c.given(i) {
		return nil
	} else if items, ok := c.args[i].Items(); ok {
		return items
	}
	return must(elements(c.in, c.name(i), c.args[i]))
}

func elements(in *interp.Interp, name string, v value) ([]value, error) {
	items, err := in.Elements(v)
	if errors.Is(err, interp.ErrNoElements) {
		err = refuse(name, "a vector, a list or a cvector", v)
	}
	return items, err
}

// sizes appends the sizes in argument i to into.
func (c *call) sizes(i int, into []int) []int {
	if _, alone := c.args[i].Int64(); alone {
		return append(into, c.size(i))
	}
	for _, item := range c.items(i) {
		into = append(into, c.sizeIn(i, item))
	}
	return into
}

// triple reads up to three sizes. Those that are left out are rest.
func (c *call) triple(i, rest int) [3]int {
	sizes := c.sizes(i, nil)
	c.expect(len(sizes) <= 3, i, "at most 3 sizes", c.args[i])
	return [3]int(append(sizes, rest, rest, rest))
}

func (c *call) origin(i int) [3]int { return c.triple(i, 0) }
func (c *call) region(i int) [3]int { return c.triple(i, 1) }

func (c *call) text(i int) string { return strings.TrimSuffix(string(c.bytesIn(i, c.args[i])), "\x00") }

func (c *call) bytesIn(i int, v value) []byte {
	if v.Kind() == interp.KindBytes {
		return v.Bytes()
	}
	c.expect(v.Kind() == interp.KindString, i, "bytes or a string", v)
	return []byte(v.Text())
}

// waited is done for a wait, after which the callbacks that are due have run.
func (c *call) waited(err error) value {
	check(err)
	return done(c.in.Spend(0))
}

// callback reads the procedure at i, which is called with what the returned function gets, and then
// with the user data at i+1 if there is any. It is nil for NULL.
func (c *call) callback(i int) func(args ...value) {
	if !c.given(i) {
		return nil
	}
	bridge, f, data := c.Bridge, c.args[i], c.args[i+1]
	c.expect(f.Kind() == interp.KindProcedure, i, "a procedure", f)
	return func(args ...value) {
		if data != interp.Absent {
			args = append(args, data)
		}
		bridge.Notify(f, args...)
	}
}

func (c *call) requiredCallback(i int) func(args ...value) {
	c.expect(c.given(i), i, "a procedure", c.args[i])
	return c.callback(i)
}

// An access is what is done to host memory.
type access bool

const (
	reading access = false
	writing access = true
)

func hostMemory(name string, v value, use access) (interp.Memory, error) {
	if v.Kind() == interp.KindString && use == reading {
		v = interp.Bytes([]byte(v.Text()))
	}
	if !v.IsMemory() {
		return interp.Memory{}, refuse(name, "host memory: a pointer, bytes, a cvector or an ffi vector", v)
	}
	memory, err := v.Memory()
	if err == nil && use == writing && !memory.Writable {
		err = refuse(name, "memory that can be written", v)
	}
	return memory, err
}

func (c *call) memory(i int, use access) interp.Memory {
	if memory, err := hostMemory("", c.args[i], use); err == nil {
		return memory
	}
	return must(hostMemory(c.name(i), c.args[i], use))
}

// span is memory, cut to size bytes from offset.
func (c *call) span(i, offset, size int, use access) interp.Memory {
	memory := c.memory(i, use)
	memory.Bytes = memory.Bytes[min(offset, len(memory.Bytes)):]
	if size > len(memory.Bytes) {
		check(interp.ContractErrorf("%d bytes were asked for, and %s has only %d", size, c.name(i), len(memory.Bytes)))
	}
	memory.Bytes = memory.Bytes[:size]
	return memory
}

// cvector makes a cvector of what convert gives for each of items.
func cvector[T any](c *call, element interp.CType, items []T, convert func(T) value) value {
	return must(c.in.CVector(element, each(items, convert)...))
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
