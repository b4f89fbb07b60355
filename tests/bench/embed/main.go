// Embedbench measures what embedding costs a Go program, beside gopher-lua.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib"
)

// A task does its operation n times.
type task func(n int)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func expect(got, want float64) {
	if got != want {
		log.Fatalf("got %v, want %v", got, want)
	}
}

var ctx = context.Background()

func newLisp() *interp.Interp { return must(interp.New(interp.Config{Modules: stdlib.Modules()})) }

func startLisp(code string) task {
	return func(n int) {
		for range n {
			in := newLisp()
			must(in.Eval(ctx, "bench", code))
			check(in.Close())
		}
	}
}

func startLua(code string) task {
	return func(n int) {
		for range n {
			state := lua.NewState()
			check(state.DoString(code))
			state.Close()
		}
	}
}

func callLisp(ctx context.Context) task {
	in := newLisp()
	add := must(in.Eval(ctx, "bench", `(λ (a b) (+ a b))`))
	return func(n int) {
		sum := 0.0
		for range n {
			sum = must(in.Call(ctx, add, sum, 1.0)).Float()
		}
		expect(sum, float64(n))
	}
}

func callLua(ctx context.Context) task {
	state := lua.NewState()
	if ctx.Done() != nil {
		state.SetContext(ctx)
	}
	check(state.DoString(`function add(a, b) return a + b end`))
	add := lua.P{Fn: state.GetGlobal("add"), NRet: 1, Protect: true}
	return func(n int) {
		sum := lua.LNumber(0)
		for range n {
			check(state.CallByParam(add, sum, lua.LNumber(1)))
			sum = state.Get(-1).(lua.LNumber)
			state.Pop(1)
		}
		expect(float64(sum), float64(n))
	}
}

// fromLisp has a script call f, which adds 1 to its first argument given second.
func fromLisp(f any, second string) task {
	in := newLisp()
	check(in.Define("f", f))
	loop := must(in.Eval(ctx, "bench", `(λ (n) (for/fold ([sum 0.0]) ([i (in-range n)]) (f sum `+second+`)))`))
	return func(n int) { expect(must(in.Call(ctx, loop, n)).Float(), float64(n)) }
}

func fromLua(f lua.LGFunction, second string) task {
	state := lua.NewState()
	state.Register("f", f)
	check(state.DoString(`function loop(n) local sum = 0; for i = 1, n do sum = f(sum, ` + second + `) end; return sum end`))
	return func(n int) {
		check(state.CallByParam(lua.P{Fn: state.GetGlobal("loop"), NRet: 1, Protect: true}, lua.LNumber(n)))
		expect(float64(state.Get(-1).(lua.LNumber)), float64(n))
		state.Pop(1)
	}
}

type counter struct{ sum float64 }

func (c *counter) Add(x float64) float64 {
	c.sum += x
	return c.sum
}

func methodFromLisp() task {
	in := newLisp()
	check(interp.Expose[counter](in))
	loop := must(in.Eval(ctx, "bench", `(λ (c n) (for ([i (in-range n)]) (send c add 1.0)) (send c add 0.0))`))
	return func(n int) { expect(must(in.Call(ctx, loop, &counter{}, n)).Float(), float64(n)) }
}

func methodFromLua() task {
	state := lua.NewState()
	meta := state.NewTable()
	state.SetField(meta, "__index", state.SetFuncs(state.NewTable(), map[string]lua.LGFunction{
		"add": func(state *lua.LState) int {
			state.Push(lua.LNumber(state.CheckUserData(1).Value.(*counter).Add(float64(state.CheckNumber(2)))))
			return 1
		},
	}))
	check(state.DoString(`function loop(c, n) for i = 1, n do c:add(1) end; return c:add(0) end`))
	return func(n int) {
		c := &lua.LUserData{Value: &counter{}, Metatable: meta}
		check(state.CallByParam(lua.P{Fn: state.GetGlobal("loop"), NRet: 1, Protect: true}, c, lua.LNumber(n)))
		expect(float64(state.Get(-1).(lua.LNumber)), float64(n))
		state.Pop(1)
	}
}

func addInLua(state *lua.LState) int {
	state.Push(state.CheckNumber(1) + state.CheckNumber(2))
	return 1
}

func addLengthInLua(state *lua.LState) int {
	state.Push(state.CheckNumber(1) + lua.LNumber(len(state.CheckString(2))))
	return 1
}

func addInLisp(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	return interp.Float(args[0].Float() + args[1].Float()), nil
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (t task) time(n int) time.Duration {
	before := processorTime()
	t(n)
	return processorTime() - before
}

// compare gives the median nanoseconds of processor time for each task, which take turns.
func compare(tasks ...task) []float64 {
	const rounds, enough = 7, 60 * time.Millisecond
	counts, samples := make([]int, len(tasks)), make([][]float64, len(tasks))
	for i, t := range tasks {
		t(1) // the first use in a process indexes the libraries
		for counts[i] = 1; t.time(counts[i]) < enough; counts[i] *= 2 {
		}
	}
	for range rounds {
		for i, t := range tasks {
			samples[i] = append(samples[i], float64(t.time(counts[i]))/float64(counts[i]))
		}
	}
	var medians []float64
	for _, times := range samples {
		medians = append(medians, slices.Sorted(slices.Values(times))[rounds/2])
	}
	return medians
}

func main() {
	cancellable, cancel := context.WithCancel(ctx)
	defer cancel()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ns of processor time\tclrepl\tgopher-lua\tratio\ttarget")
	for _, row := range []struct {
		name      string
		lisp, lua task
	}{
		{"new interpreter, 1+2", startLisp(`(+ 1 2)`), startLua(`return 1 + 2`)},
		{"new interpreter, a small script", startLisp(`(define (f n) (for/sum ([i n]) (string-length (format "~a" i)))) (f 3)`),
			startLua(`function f(n) local s = 0; for i = 0, n - 1 do s = s + #string.format("%d", i) end; return s end; return f(3)`)},
		{"script from Go", callLisp(ctx), callLua(ctx)},
		{"script from Go, cancellable", callLisp(cancellable), callLua(cancellable)},
		{"Go from script: a Func", fromLisp(addInLisp, "1.0"), fromLua(addInLua, "1")},
		{"Go from script: plain, numbers", fromLisp(func(a, b float64) float64 { return a + b }, "1.0"), fromLua(addInLua, "1")},
		{"Go from script: plain, mixed", fromLisp(func(a float64, b string) (float64, error) { return a + float64(len(b)), nil }, `"x"`),
			fromLua(addLengthInLua, `"x"`)},
		{"Go from script: plain, with a context", fromLisp(func(_ context.Context, a float64, b int64) (float64, error) { return a + float64(b), nil }, "1"),
			fromLua(addInLua, "1")},
		{"Go from script: an exposed method", methodFromLisp(), methodFromLua()},
		{"Go from script: by reflection", fromLisp(func(a float64, b uint8) float64 { return a + float64(b) }, "1"), fromLua(addInLua, "1")},
	} {
		if len(os.Args) == 1 || strings.Contains(row.name, os.Args[1]) {
			times := compare(row.lisp, row.lua)
			fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.2f\tat most 1\n", row.name, times[0], times[1], times[0]/times[1])
		}
	}
	check(table.Flush())
}
