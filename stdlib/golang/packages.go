package golang

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"log"
	"maps"
	"reflect"
	"slices"
	"syscall"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
	"github.com/clrepl/clrepl/stdlib/golang/internal/symbols"
)

// A library is a compiled package.
type library struct {
	name    string
	members map[string]reflect.Value
}

// unlisted are the packages that package symbols has no table of. Their paths are their names.
var unlisted = []string{"cmp", "iter", "lisp", "maps", "slices", "syscall", "unsafe"}

// library is the session's check.Library.
func (s *session) library(path string) (name string, members map[string]reflect.Value) {
	l, isKnown := providedTo(s.in).packages[path]
	if !isKnown {
		l, isKnown = s.packages[path]
	}
	if !isKnown {
		l.name, l.members = symbols.Package(path)
		if slices.Contains(unlisted, path) {
			l.name = path
		}
		maps.Copy(l.members, s.ownMembers(path, l.members))
		s.packages[path] = l
	}
	return l.name, l.members
}

// ownMembers gives the session's own versions of those members of a package that would reach past the script, or
// mistake its types. Unexported ones serve the package's generic functions.
func (s *session) ownMembers(path string, compiled map[string]reflect.Value) map[string]reflect.Value {
	switch path {
	case "errors":
		return reflected(map[string]any{"Is": dynamic.ErrorsIs, "As": dynamic.ErrorsAs(symbols.WrappersFor)})
	case "flag":
		return s.flagPackage(compiled)
	case "fmt":
		return s.fmtPackage()
	case "iter":
		return reflected(map[string]any{"pull": pull})
	case "lisp":
		return s.lispPackage()
	case "log":
		return s.logPackage(compiled)
	case "os":
		return map[string]reflect.Value{
			"Exit": reflect.ValueOf(s.exit),
			"Args": reflect.ValueOf(new(slices.Clone(s.args))).Elem(),
		}
	case "syscall":
		return reflected(map[string]any{"SIGHUP": syscall.SIGHUP, "SIGINT": syscall.SIGINT, "SIGTERM": syscall.SIGTERM})
	case "time":
		return reflected(map[string]any{"Sleep": s.sleep, "AfterFunc": s.afterFunc})
	case symbols.BindingPath:
		return s.bindingPackage()
	}
	return nil
}

// pull is iter.Pull for a sequence with no values.
func pull(sequence func(pause func() bool)) (advance func() bool, stop func()) {
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		sequence(func() bool { return yield(struct{}{}) })
	})
	return func() bool {
		_, ok := next()
		return ok
	}, stop
}

// fmtPackage prints to the script's output port.
func (s *session) fmtPackage() map[string]reflect.Value {
	out := s.stream(s.in.Stdout)
	return reflected(map[string]any{
		"Print":   func(a ...any) (int, error) { return fmt.Fprint(out, a...) },
		"Printf":  func(format string, a ...any) (int, error) { return fmt.Fprintf(out, format, a...) },
		"Println": func(a ...any) (int, error) { return fmt.Fprintln(out, a...) },
	})
}

func reflected(values map[string]any) map[string]reflect.Value {
	all := map[string]reflect.Value{}
	for name, x := range values {
		all[name] = reflect.ValueOf(x)
	}
	return all
}

// methodsAs gives, for each function of a package that receiver has as a method too, that method.
func methodsAs(compiled map[string]reflect.Value, receiver any) map[string]reflect.Value {
	methods := map[string]reflect.Value{}
	for name, f := range compiled {
		if method := reflect.ValueOf(receiver).MethodByName(name); method.IsValid() && method.Type() == f.Type() {
			methods[name] = reflect.ValueOf(method.Interface())
		}
	}
	return methods
}

// flagPackage parses the script's arguments, and not the process's.
func (s *session) flagPackage(compiled map[string]reflect.Value) map[string]reflect.Value {
	flags := dynamic.Flags{Recovered: func() { s.takeTrace() }}
	set := flags.NewFlagSet(s.args[0], flag.ContinueOnError)
	set.SetOutput(s.stream(s.in.Stderr))
	own := methodsAs(compiled, set)
	own["CommandLine"], own["Usage"] = reflect.ValueOf(&set).Elem(), reflect.ValueOf(&set.Usage).Elem()
	own["NewFlagSet"] = reflect.ValueOf(flags.NewFlagSet)
	own["PrintDefaults"] = reflect.ValueOf(func() { flags.PrintDefaults(set) })
	own["Parse"] = reflect.ValueOf(func() {
		if err := set.Parse(s.args[1:]); errors.Is(err, flag.ErrHelp) {
			s.exit(0)
		} else if err != nil {
			s.exit(2)
		}
	})
	return own
}

// logPackage writes to the script's error port, and its Fatal ends the script and not the process.
func (s *session) logPackage(compiled map[string]reflect.Value) map[string]reflect.Value {
	logger := log.New(s.stream(s.in.Stderr), "", log.LstdFlags)
	own := methodsAs(compiled, logger)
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
