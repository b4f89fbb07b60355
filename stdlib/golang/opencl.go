package golang

import (
	"cmp"
	"reflect"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

const bindingPath = "github.com/clrepl/clrepl/bindings/opencl"

// bindingPackage has what differs from the compiled binding. yaegi cannot call its generic functions, so those whose
// type follows from an argument take any slice, and the others are there for each type, as ReadAll[float32].
func (s *session) bindingPackage() map[string]reflect.Value {
	own := map[string]any{
		"Open": s.opener(),
		"Bytes": func(values any) []byte {
			data, err := opencl.BytesOf(values)
			if err != nil {
				panic(err)
			}
			return data
		},
		"NewBufferFrom": func(ctx *opencl.Context, flags opencl.MemFlags, values any) (*opencl.Buffer, error) {
			data, err := opencl.BytesOf(values)
			if err != nil {
				return nil, err
			}
			return opencl.NewBufferFrom(ctx, flags, data)
		},
	}
	for _, instantiate := range []func(map[string]any){instances[int8], instances[int16], instances[int32], instances[int64],
		instances[uint8], instances[uint16], instances[uint32], instances[uint64], instances[float32], instances[float64]} {
		instantiate(own)
	}
	return reflected(own)
}

func instances[T opencl.Scalar](functions map[string]any) {
	of := "[" + reflect.TypeFor[T]().Name() + "]"
	functions["Bytes"+of], functions["Values"+of] = opencl.Bytes[T], opencl.Values[T]
	functions["NewBufferFrom"+of], functions["ReadAll"+of] = opencl.NewBufferFrom[T], opencl.ReadAll[T]
}

// opener gives the scripts' opencl.Open. A program's first runtime, unless it has options of its own, is the
// interpreter's. Any other has the interpreter's options over the script's, and closes with the interpreter.
func (s *session) opener() func(opencl.Options) *opencl.Runtime {
	mayShare := s.isProgram
	return func(options opencl.Options) (rt *opencl.Runtime) {
		s.onLisp(func() {
			bridge := clbridge.Of(s.in)
			if mayShare && reflect.ValueOf(options).IsZero() {
				rt, mayShare = bridge.Runtime(), false
				return
			}
			given := bridge.Options()
			options.Device, options.Log = cmp.Or(given.Device, options.Device), cmp.Or(given.Log, options.Log)
			options.Isolate, options.Check = given.Isolate || options.Isolate, given.Check || options.Check
			options.CrashHint = given.CrashHint || options.CrashHint
			options.QuietCompiler = given.QuietCompiler || options.QuietCompiler
			options.Names = cmp.Or(given.Names, options.Names)
			if given.Remote != nil {
				options.Remote = given.Remote
			}
			rt = opencl.Open(options)
			s.in.OnClose(rt.Close)
		})
		return rt
	}
}
