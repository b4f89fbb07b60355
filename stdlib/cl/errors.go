package cl

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// failure is an error with the status that a driver would give.
func failure(status opencl.Status, format string, args ...any) error {
	return &opencl.Error{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func isOpenCLError(v value) bool {
	_, ok := errors.AsType[*opencl.Error](v.Err())
	return ok
}

func (c *call) caught(i int) *opencl.Error {
	e, ok := errors.AsType[*opencl.Error](c.args[i].Err())
	c.expect(ok, i, "exn:fail:opencl?", c.args[i])
	return e
}

func statusSymbol(status opencl.Status) value { return enumOf("cl_error").show(int64(status)) }

func errorBuiltins(all []builtin) []builtin {
	const emptyBuffer = "(clCreateBuffer (current-context) '() 0 #f)"
	return append(all,
		predicate("exn:fail:opencl?", "Tells whether v is the exn:fail of an OpenCL call. An argument of the wrong type gives an exn:fail:contract instead.",
			"(with-handlers ([exn:fail? exn:fail:opencl?]) "+emptyBuffer+") => #t", isOpenCLError),
		procedure("(exn:fail:opencl-status exn) -> (or symbol integer #f)",
			"Gives the status with which a call failed. It is an integer where it has no name, and #f where there is none, as after a driver's crash.",
			"(with-handlers ([exn:fail:opencl? exn:fail:opencl-status]) "+emptyBuffer+") => 'CL_INVALID_BUFFER_SIZE",
			func(c *call) value {
				if status := c.caught(0).Status; status != opencl.SUCCESS {
					return statusSymbol(status)
				}
				return interp.False
			}),
		procedure("(exn:fail:opencl-build-logs exn) -> list",
			"Gives (device status log) for each device of a build that failed, and an empty list for any other failure.",
			`(with-handlers ([exn:fail:opencl? (λ (e) (map cadr (exn:fail:opencl-build-logs e)))]) (build-program (current-context) "wrong")) => '(CL_BUILD_ERROR)`,
			func(c *call) value {
				build, ok := errors.AsType[*opencl.BuildError](c.caught(0))
				if !ok {
					return interp.Null
				}
				return interp.List(each(build.Logs, func(log opencl.BuildLog) value {
					return interp.List(wrap(log.Device), enumOf("cl_build_status").show(int64(log.Status)), interp.Bytes([]byte(log.Text)))
				})...)
			}))
}
