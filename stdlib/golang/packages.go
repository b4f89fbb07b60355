package golang

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"reflect"
	"syscall"

	yaegi "github.com/traefik/yaegi/interp"
	"github.com/traefik/yaegi/stdlib/unsafe"

	"github.com/clrepl/clrepl/stdlib/golang/internal/rewrite"
	"github.com/clrepl/clrepl/stdlib/golang/internal/symbols"
)

const guardPath = "clrepl/guard"

// usePackages gives yaegi the compiled packages, and then the session's own versions of what would reach past it.
func (s *session) usePackages(args []string) error {
	own := yaegi.Exports{
		"lisp/lisp":             s.lispPackage(),
		"flag/flag":             s.flagPackage(args),
		"log/log":               s.logPackage(),
		"os/os":                 reflected(map[string]any{"Exit": s.exit}),
		"time/time":             reflected(map[string]any{"Sleep": s.sleep, "AfterFunc": s.afterFunc}),
		"syscall/syscall":       reflected(map[string]any{"SIGHUP": syscall.SIGHUP, "SIGINT": syscall.SIGINT, "SIGTERM": syscall.SIGTERM}),
		bindingPath + "/opencl": s.bindingPackage(),
		guardPath + "/guard": reflected(map[string]any{rewrite.Enter: s.enter, rewrite.Spawn: s.spawn, rewrite.Recovered: s.recovered,
			rewrite.Epoch: &s.epoch, rewrite.Stop: func() { s.leave(errStopped) },
			rewrite.NotNil:    func(x any) any { return cmp.Or(x, any(struct{}{})) },
			rewrite.IsPointer: func(x any) bool { return reflect.ValueOf(x).Kind() == reflect.Pointer }}),
	}
	return errors.Join(s.yaegi.Use(interfaceHints(symbols.All())), s.yaegi.Use(symbols.All()), s.yaegi.Use(unsafe.Symbols),
		s.yaegi.Use(interfaceHints(own)), s.yaegi.Use(own))
}

func reflected(values map[string]any) map[string]reflect.Value {
	all := map[string]reflect.Value{}
	for name, x := range values {
		all[name] = reflect.ValueOf(x)
	}
	return all
}

// interfaceHints tells yaegi which methods of an interpreted value matter to the functions that take it as an any.
func interfaceHints(packages yaegi.Exports) yaegi.Exports {
	hints := map[reflect.Value][]reflect.Type{}
	for _, key := range []string{"fmt/fmt", "log/log"} {
		for _, f := range packages[key] {
			if f.Kind() == reflect.Func && f.Type().IsVariadic() {
				hints[f] = []reflect.Type{reflect.TypeFor[fmt.Formatter](), reflect.TypeFor[error](), reflect.TypeFor[fmt.Stringer]()}
			}
		}
	}
	if functions := packages["encoding/json/json"]; functions != nil {
		marshalers := []reflect.Type{reflect.TypeFor[json.Marshaler](), reflect.TypeFor[encoding.TextMarshaler]()}
		hints[functions["Marshal"]], hints[functions["MarshalIndent"]] = marshalers, marshalers
		hints[functions["Unmarshal"]] = []reflect.Type{reflect.TypeFor[json.Unmarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()}
	}
	return yaegi.Exports{".": {"MapTypes": reflect.ValueOf(hints)}}
}

// methodsAs gives, for each function of a package that receiver has as a method too, that method.
func methodsAs(key string, receiver any) map[string]reflect.Value {
	methods := map[string]reflect.Value{}
	for name, f := range symbols.All()[key] {
		if method := reflect.ValueOf(receiver).MethodByName(name); method.IsValid() && method.Type() == f.Type() {
			methods[name] = reflect.ValueOf(method.Interface())
		}
	}
	return methods
}

// flagPackage parses the script's arguments, and not the process's.
func (s *session) flagPackage(args []string) map[string]reflect.Value {
	set := flag.NewFlagSet(args[0], flag.ContinueOnError)
	set.SetOutput(s.stream(s.in.Stderr))
	own := methodsAs("flag/flag", set)
	own["CommandLine"], own["Usage"] = reflect.ValueOf(&set).Elem(), reflect.ValueOf(&set.Usage).Elem()
	own["Parse"] = reflect.ValueOf(func() {
		if err := set.Parse(args[1:]); errors.Is(err, flag.ErrHelp) {
			s.exit(0)
		} else if err != nil {
			s.exit(2)
		}
	})
	return own
}

// logPackage writes to the script's error port, and its Fatal ends the script and not the process.
func (s *session) logPackage() map[string]reflect.Value {
	logger := log.New(s.stream(s.in.Stderr), "", log.LstdFlags)
	own := methodsAs("log/log", logger)
	own["Default"] = reflect.ValueOf(func() *log.Logger { return logger })
	own["Fatal"] = reflect.ValueOf(func(v ...any) { logger.Print(v...); s.exit(1) })
	own["Fatalf"] = reflect.ValueOf(func(format string, v ...any) { logger.Printf(format, v...); s.exit(1) })
	own["Fatalln"] = reflect.ValueOf(func(v ...any) { logger.Println(v...); s.exit(1) })
	return own
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// stream is a writer to one of the script's ports, for any goroutine. Code that is being stopped prints nothing more.
func (s *session) stream(port func() io.Writer) io.Writer {
	return writerFunc(func(text []byte) (n int, err error) {
		if s.stopping.Load() {
			return 0, errStopped
		}
		s.onLisp(func() {
			w := port()
			n, err = w.Write(text)
			// Go has no buffer, and a script may also write to os.Stdout.
			if buffered, ok := w.(interface{ Flush() error }); ok && err == nil {
				err = buffered.Flush()
			}
		})
		return n, err
	})
}
