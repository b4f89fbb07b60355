package golang

import (
	"cmp"
	"reflect"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// bindingPackage has what differs from the compiled binding, and what the source of its generic functions calls.
func (s *session) bindingPackage() map[string]reflect.Value {
	return reflected(map[string]any{
		"Open":          s.opener(),
		"newBufferFrom": opencl.NewBufferFrom[byte],
		"readAll":       opencl.ReadAll[byte],
	})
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
