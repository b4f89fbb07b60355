package control

import (
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Exit is the cause of the error with which (exit) ends a run.
type Exit struct{ Status int }

func (e *Exit) Error() string { return fmt.Sprint("the script exited with status ", e.Status) }

var started = time.Now()

func systemDecls() []library.Decl {
	clock := func(name, doc string, read func() value.Value) library.Decl {
		return fn("("+name+") -> number", doc, "(>= ("+name+") 0) => #t", func(*vm.Machine, []value.Value) (value.Value, error) { return read(), nil })
	}
	return []library.Decl{
		fn("(exit [status]) -> none", "Ends the script, with a status from 1 to 255, or else 0.", "(when #f (exit 1)) (procedure? exit) => #t", exit),
		{Sig: "(current-command-line-arguments [arguments]) -> vector", Doc: "The parameter for the script's arguments, as strings.",
			Example: "(vector? (current-command-line-arguments)) => #t", Make: arguments},
		clock("current-seconds", "Whole seconds since 1970 began, in UTC.", func() value.Value { return value.Int(time.Now().Unix()) }),
		clock("current-milliseconds", "Whole milliseconds since 1970 began.", func() value.Value { return value.Int(time.Now().UnixMilli()) }),
		clock("current-inexact-milliseconds", "Milliseconds since 1970 began, with a fraction.", func() value.Value { return value.Float(float64(time.Now().UnixNano()) / 1e6) }),
		clock("current-inexact-monotonic-milliseconds", "Milliseconds on a clock that is never set back.", func() value.Value { return value.Float(float64(time.Since(started)) / 1e6) }),
		clock("current-process-milliseconds", "The processor time that this process has used.", func() value.Value { return value.Int(processTime().Milliseconds()) }),
		clock("current-gc-milliseconds", "The processor time spent collecting garbage.", func() value.Value { return value.Int(collectionTime().Milliseconds()) }),
		clock("current-memory-use", "The bytes in the heap, garbage included.", func() value.Value { return value.Uint(metric("/memory/classes/heap/objects:bytes").Uint64()) }),
		fn("(sleep [seconds:real=0]) -> void", "Waits.", "(sleep 0.001) 'awake => 'awake", sleep),
		fn("(collect-garbage [request:symbol]) -> void", "Frees what nothing refers to.", "(collect-garbage) 'done => 'done",
			func(m *vm.Machine, _ []value.Value) (value.Value, error) {
				m.DropGarbage()
				runtime.GC()
				return value.Void, nil
			}),
		fn("(time-apply f:procedure arguments:list) -> results cpu real gc", "Calls f, and gives its results as a list and three times in milliseconds.",
			"(let-values ([(results cpu real gc) (time-apply + '(1 2))]) results) => '(3)", timeApply),
		{Sig: "(time body ...+)", Doc: "Evaluates the body and prints how many milliseconds that took. It does not wait for a device: bench does.",
			Example: "(time (+ 1 2)) => 3", Macro: func(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
				if len(form.Items) < 2 {
					return nil, x.Errorf(form, "bad syntax; expected (time body ...+)")
				}
				return x.Build("(%time (lambda () $0))", form.Items[1:]), nil
			}},
		{Sig: "(%time body)", Fn: timeBody},
	}
}

func exit(_ *vm.Machine, args []value.Value) (value.Value, error) {
	if status := args[0]; status.IsFixnum() && status.Int64() > 0 && status.Int64() < 256 {
		return value.Void, ExitError(status.Int())
	}
	return value.Void, ExitError(0)
}

// ExitError ends a run, past every handler.
func ExitError(status int) error {
	e := exn.Plain(exn.Break, "%w", &Exit{status})
	e.Fatal = true
	return e
}

func arguments(m *vm.Machine) value.Value {
	items := make([]value.Value, len(m.Args))
	for i, arg := range m.Args {
		items[i] = value.ImmutableString(port.ValidText(arg))
	}
	p := &vm.Parameter{Current: value.NewVector(items), Guard: func(_ *vm.Machine, v value.Value) (value.Value, error) {
		ok := v.Is(value.KindVector)
		for i := 0; ok && i < len(v.Vector().Items); i++ {
			ok = v.Vector().Items[i].Is(value.KindString)
		}
		if !ok {
			return v, vm.WrongType("(vectorof string?)", v)
		}
		return v, nil
	}}
	return p.Procedure("current-command-line-arguments")
}

func sleep(m *vm.Machine, args []value.Value) (value.Value, error) {
	seconds := number.ToFloat(args[0].Or(value.Int(0)))
	if !(seconds >= 0) {
		return value.Void, vm.WrongType("(>=/c 0)", args[0])
	}
	// It wakes now and then, so that a driver's callbacks run while the script waits for them.
	const nap = 5 * time.Millisecond
	end := time.Now().Add(time.Duration(min(seconds, math.MaxInt32) * float64(time.Second)))
	for {
		time.Sleep(min(time.Until(end), nap))
		if err := m.Stopped(); err != nil {
			return value.Void, err
		}
		if err := m.RunPosted(); err != nil || !time.Now().Before(end) {
			return value.Void, err
		}
	}
}

func metric(name string) metrics.Value {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value
}

func collectionTime() time.Duration {
	return time.Duration(metric("/cpu/classes/gc/total:cpu-seconds").Float64() * float64(time.Second))
}

type timing struct{ cpu, wall, gc int64 }

func timed(m *vm.Machine, f value.Value, args ...value.Value) (value.Value, timing, error) {
	gc, cpu, start := collectionTime(), processTime(), time.Now()
	results, err := m.ApplyAny(f, args...)
	wall := time.Since(start)
	return results, timing{(processTime() - cpu).Milliseconds(), wall.Milliseconds(), (collectionTime() - gc).Milliseconds()}, err
}

func timeApply(m *vm.Machine, args []value.Value) (value.Value, error) {
	results, t, err := timed(m, args[0], args[1].Slice()...)
	return value.Values(value.List(results.Results()...), value.Int(t.cpu), value.Int(t.wall), value.Int(t.gc)), err
}

func timeBody(m *vm.Machine, args []value.Value) (value.Value, error) {
	results, t, err := timed(m, args[0])
	if err == nil {
		_, err = fmt.Fprintf(port.CurrentOutput(m), "cpu time: %d real time: %d gc time: %d\n", t.cpu, t.wall, t.gc)
	}
	return results, err
}
