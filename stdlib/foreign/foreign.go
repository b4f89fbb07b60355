// Package foreign lets scripts call C libraries, with Racket's ffi-lib, get-ffi-obj and _fun.
//
// C can do whatever the process can, so granting these modules means trusting the script. No other module reaches them.
//
// A call that takes or gives OpenCL objects runs in the process of the interpreter's OpenCL driver, which may be an
// isolated one, and any other call in this process. Calls need the system's libffi.
package foreign

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/cabi"
	"github.com/clrepl/clrepl/internal/cabi/libffi"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// Modules returns the libraries for [interp.Config].
func Modules() []*interp.Module { return modules }

var modules = []*interp.Module{
	{Name: "ffi/unsafe", Fallback: true, Builtins: callBuiltins, Source: callSource + vectorTypeSource()},
	{Name: "ffi/unsafe/define", Doc: "Defining many functions of a C library.", Fallback: true,
		Builtins: definerBuiltins, Source: definerSource},
	{Name: "ffi/unsafe/define/conventions", Doc: "Ways from a Lisp name to a C name.", Fallback: true,
		Builtins: conventionBuiltins},
	{Name: "opencl/c", Fallback: true, Builtins: extensionBuiltins, Source: extensionSource},
}

//go:embed call.rkt
var callSource string

//go:embed define.rkt
var definerSource string

var vectorFamilies = strings.Fields("s8 u8 s16 u16 s32 u32 s64 u64 f32 f64")

func vectorTypeSource() (source string) {
	for _, family := range vectorFamilies {
		source += fmt.Sprintf("(define _%svector (vector-type '%[1]svector? %[1]svector?))\n", family)
	}
	return source
}

func lisp(sig, doc, example string) interp.Builtin {
	return interp.Builtin{Sig: sig, Doc: doc, Example: example}
}

func callBuiltins() []interp.Builtin {
	strlen := func(ctype, argument string) string {
		return fmt.Sprintf(`((get-ffi-obj "strlen" #f (_fun %s -> _size)) %s) => 2`, ctype, argument)
	}
	all := []interp.Builtin{
		lisp("(ffi-lib name [versions] [#:fail fail] [#:global? global?]) -> ffi-lib",
			"Loads a C library, with the system's suffix and each of the versions in turn. #f is the process itself. "+
				"If there is none, it calls fail or raises an error.",
			`(ffi-lib "libabsent" '("1" #f) #:fail (λ () 'none)) => 'none`),
		lisp("(ffi-lib? v) -> boolean", "Tells whether v is a library.", "(ffi-lib? (ffi-lib #f)) => #t"),
		lisp("(ffi-lib-name library)", "The file name that the library was loaded by, or #f.",
			"(ffi-lib-name (ffi-lib #f)) => #f"),
		lisp("(get-ffi-obj name library type [fail])",
			"Gives a function of a library as a procedure, or the value of a variable. If there is none, "+
				"it calls fail or raises an error.",
			`((get-ffi-obj "abs" #f (_fun _int -> _int)) -3) => 3`),
		lisp("(set-ffi-obj! name library type v) -> void", "Sets a variable of a library.",
			`(set-ffi-obj! "optind" #f _int 1) (get-ffi-obj "optind" #f _int) => 1`),
		lisp("(ffi-obj-ref name library [fail]) -> cpointer", "The address of a symbol.",
			`(ffi-obj-ref "absent" #f (λ () 'none)) => 'none`),
		lisp("(_fun option ... argument ... -> result [-> expr])",
			"The type of a C function. An argument is a type, [name : type] or [name : type = expr]. Within it, "+
				"(_ptr mode type), (_box type), (_list mode type [n]), (_vector mode type [n]), "+
				"(_cvector mode type n) and (_bytes o n) pass memory, "+
				"where mode is i, o or io. The options are #:save-errno 'posix and #:varargs-after n.",
			`((get-ffi-obj "sscanf" #f (_fun #:varargs-after 2 _string [_string = "%d"] [n : (_ptr o _int)] -> _int -> n)) "42") => 42`),
		lisp("(_cprocedure types result [#:save-errno kind] [#:varargs-after n] [#:wrapper wrap]) -> ctype",
			"Is _fun as a procedure, for plain types.",
			`((get-ffi-obj "abs" #f (_cprocedure (list _int) _int)) -3) => 3`),
		lisp("(function-ptr pointer type)", "Gives the function at a pointer as a procedure.",
			`((function-ptr (ffi-obj-ref "abs" #f) (_fun _int -> _int)) -3) => 3`),
		lisp("(saved-errno [new])", "Gives or sets the errno of the last call whose type has #:save-errno.",
			`((get-ffi-obj "close" #f (_fun #:save-errno 'posix _int -> _int)) -1) (saved-errno) => 9`),
		lisp("_fpointer", "The C type of a pointer to a function.",
			`(cpointer? (get-ffi-obj "abs" #f _fpointer)) => #t`),
		lisp("_bytes", "The C type of a byte string, or #f. C sees a zero after it.", strlen("_bytes", `#"ab"`)),
		lisp("_bytes/nul-terminated", "Is _bytes.", strlen("_bytes/nul-terminated", `#"ab"`)),
		lisp("_string", "The C type of a string in UTF-8, or #f.", strlen("_string", `"é"`)),
		lisp("_string/utf-8", "Is _string.", strlen("_string/utf-8", `"é"`)),
		lisp("_symbol", "The C type of a symbol, as its name.", strlen("_symbol", "'ab")),
		lisp("_path", "The C type of a path, or #f.", strlen("_path", `(string->path "/a")`)),
		lisp("_cvector", "The C type of a cvector, as a pointer to its elements.",
			strlen("_cvector", "(cvector _byte 1 1 0)")),
		lisp("(_cpointer tag) -> ctype", "The type of a pointer that is not NULL. The tag is not checked.",
			strlen("(_cpointer 'text)", `#"ab"`)),
		lisp("(_cpointer/null tag) -> ctype", "Is _cpointer, with #f for NULL.",
			strlen("(_cpointer/null 'text)", `#"ab"`)),
		{Sig: "%c-grant", Make: func(in *interp.Interp) interp.Value { return interp.Object(&grant{in}) }},
		{Sig: "(%library-file name:string version:string)", Go: libraryFile},
	}
	for _, family := range vectorFamilies {
		all = append(all, lisp("_"+family+"vector", "The C type of such a vector, as a pointer to its elements.",
			"(ctype-sizeof _"+family+"vector) => 8"))
	}
	return all
}

// libraryFile is this system's name for a version of a library. The version may be empty.
func libraryFile(name, version string) string {
	if version != "" {
		version = "." + version
	}
	switch runtime.GOOS {
	case "darwin":
		return name + version + ".dylib"
	case "windows":
		return name + strings.Replace(version, ".", "-", 1) + ".dll"
	}
	return name + ".so" + version
}

func definerBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(define-ffi-definer define-name library [#:default-make-fail make] [#:make-c-id convention] [#:provide provide])",
			"Defines the form (define-name id type [#:c-id name] [#:wrap f] [#:make-fail make] [#:fail fail]), "+
				"which defines id as that symbol of the library.",
			"(define-ffi-definer define-c #f) (define-c absolute (_fun _int -> _int) #:c-id abs) (absolute -3) => 3"),
		lisp("(make-not-available name) -> procedure",
			"For #:make-fail: a missing function is an error only when it is called.",
			"(define-ffi-definer define-c #f) (define-c absent (_fun -> _int) #:make-fail make-not-available) "+
				"(procedure? absent) => #t"),
	}
}

func conventionBuiltins() []interp.Builtin {
	return []interp.Builtin{{
		Sig:     "(convention:hyphen->underscore name:string) -> string",
		Doc:     "For #:make-c-id: C's name has _ for each -.",
		Example: `(convention:hyphen->underscore "a-b") => "a_b"`,
		Go:      func(name string) string { return strings.ReplaceAll(name, "-", "_") },
	}}
}

const extensionSource = `
(define clGetExtensionFunctionAddressForPlatform
  (function-ptr (%c-symbol %c-grant "` + cabi.OpenCLLibrary + `" "clGetExtensionFunctionAddressForPlatform" #f)
                (_fun %_platform _string -> _fpointer)))`

func extensionBuiltins() []interp.Builtin {
	platform := interp.HandleType("cl_platform_id", func(v interp.Value) bool {
		_, ok := v.Object().(*opencl.Platform)
		return ok
	})
	return []interp.Builtin{
		lisp("(clGetExtensionFunctionAddressForPlatform platform name) -> cpointer or #f",
			"Gives a pointer to a function of an extension, which function-ptr makes a procedure of.",
			`(clGetExtensionFunctionAddressForPlatform (cvector-ref (clGetPlatformIDs:vector) 0) "clAbsent") => #f`),
		{Sig: "%_platform", Make: func(*interp.Interp) interp.Value { return platform.Value() }},
	}
}

// A grant is one interpreter's right to call C.
type grant struct{ in *interp.Interp }

func (*grant) Find(library, symbol string, global bool) (uint64, error) {
	return libffi.Find(library, symbol, global)
}

func (*grant) Memory(address uint64) []byte { return libffi.Memory(address) }

func (g *grant) Process(openCL bool) cabi.Process {
	if !openCL {
		return process{in: g.in}
	}
	return process{g.in, cabi.DriverProcess(clbridge.Of(g.in).Runtime())}
}

// A process is the OpenCL driver's or, if driver is nil, this one with no OpenCL.
type process struct {
	in     *interp.Interp
	driver cabi.Process
}

func (p process) Remote() bool { return p.driver != nil && p.driver.Remote() }

func (p process) Call(ctx context.Context, call *cabi.Call, objects []any) (cabi.Reply, error) {
	bridge := clbridge.Of(p.in)
	if flush := bridge.Options().BeforeLaunch; flush != nil {
		flush() // C may print, as a kernel may.
	}
	if p.driver == nil {
		return libffi.Call(call), nil
	}
	for i, given := range objects {
		if object, ok := given.(opencl.Object); ok {
			own, err := bridge.Own(object)
			if err != nil {
				return cabi.Reply{}, clbridge.Error(err)
			}
			objects[i] = own
		}
	}
	reply, err := p.driver.Call(ctx, call, objects)
	return reply, clbridge.Error(err)
}

func (p process) Adopt(typeName string, handle uint64) (any, error) {
	if p.driver == nil {
		return nil, errors.New("an OpenCL object can come only from a call that has one among its types")
	}
	object, err := p.driver.Adopt(typeName, handle)
	return object, clbridge.Error(err)
}
