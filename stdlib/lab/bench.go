package lab

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/baseline"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/stdlib/lab/internal/measure"
)

const benchSource = `
(define-syntax-rule (bench expr more ...) (%sort-clauses (%bench-sorted) () (expr) more ...))
(define-syntax-rule (%bench-sorted (option ...) body ...) (%bench (lambda () (%work body) ...) option ...))

; A procedure in place of the work is called. To time only its making would give a fine figure for nothing.
(define-syntax %work
  (syntax-rules (lambda λ)
    [(_ (lambda . rest)) ((lambda . rest))]
    [(_ (λ . rest)) ((λ . rest))]
    [(_ (head . tail)) (head . tail)]
    [(_ atom) (%call-if-procedure atom)]))

(define (%call-if-procedure v) (if (procedure? v) (v) v))

; Parts the options from the forms of a body, in whatever order they come, and gives both to the macro next.
(define-syntax %sort-clauses
  (syntax-rules ()
    [(_ (next ...) options (body ...)) (next ... options body ...)]
    [(_ next options (body ...) (head . tail) rest ...) (%sort-clauses next options (body ... (head . tail)) rest ...)]
    [(_ next (option ...) body key value rest ...) (%sort-clauses next (option ... key value) body rest ...)]
    [(_ next options (body ...) last) (%sort-clauses next options (body ... last))]))
`

func benchBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(bench body ...+ [#:bytes n] [#:flops n] [#:runs n] [#:quiet? quiet] [#:cold? cold] [#:name name]) -> hash",
			Doc: "Warms the body up, runs it many times, waiting for the device each time, and prints the median and " +
				"spread of device and wall time, with GB/s and GFLOP/s from the bytes moved and operations done in one " +
				"run. Returns them under the keys runs, device-ms, device-spread-ms, wall-ms, wall-spread-ms, gb/s and " +
				"gflop/s. With cold it empties the device's caches before each run. clrepl bench saves and compares " +
				"the benches that have a name.",
			Example: "(hash-ref (bench (array-zeros 'float 100) #:bytes 400 #:runs 3) 'runs) => 3"},
		{Sig: "(%bench work:procedure [#:bytes n:real] [#:flops n:real] [#:runs n:index] [#:quiet? quiet] " +
			"[#:cold? cold] [#:name name:string|symbol])", Fn: bench},
		{Sig: "%bench-sorted"},
		{Sig: "%sort-clauses"},
		{Sig: "%work"},
		{Sig: "%call-if-procedure"},
	}
}

func bench(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	work, bytes, flops, runs, quiet := args[0], args[1], args[2], args[3], args[4].Or(interp.False).Truthy()
	for _, amount := range []interp.Value{bytes, flops, runs} {
		if n := amount.Float(); amount != interp.Absent && (!(n > 0) || math.IsInf(n, 0)) {
			return interp.Void, interp.ArgumentError("a positive number", amount)
		}
	}
	b := measure.Bench{Host: labOf(in).host, Runs: runs.Int(), Cold: args[5].Or(interp.False).Truthy()}
	b.Work = func() error {
		_, err := in.Apply(work)
		return err
	}
	name := args[6].Text()
	timings, err := runBench(in, b, name)
	if err != nil {
		return interp.Void, err
	}
	entries := map[string]interp.Value{"runs": interp.Int(len(timings.Wall))}
	for clock, times := range map[string][]float64{"device": timings.Device, "wall": timings.Wall} {
		median, spread := interp.False, interp.False
		if len(times) > 0 {
			s := measure.Summarize(times)
			median, spread = milliseconds(s.Median), milliseconds(s.Spread())
		}
		entries[clock+"-ms"], entries[clock+"-spread-ms"] = median, spread
	}
	line := timings.String()
	for _, rate := range []struct {
		key, unit string
		amount    interp.Value
	}{{"gb/s", "GB/s", bytes}, {"gflop/s", "GFLOP/s", flops}} {
		if rate.amount != interp.Absent {
			figure := rate.amount.Float() / timings.Best().Median / 1e9
			line += ", " + measure.Figure(figure) + " " + rate.unit
			entries[rate.key] = interp.Float(figure)
		}
	}
	result := symbolHash(entries)
	if quiet {
		return result, nil
	}
	if name != "" {
		line = name + ": " + line
	}
	_, err = fmt.Fprintf(in.Stdout(), "%s, %s\n", line, wording.Count(len(timings.Wall), "run"))
	return repl.Shown(in, result), err
}

// runBench also adds a bench that has a name to the run of clrepl bench, if there is one.
func runBench(in *interp.Interp, b measure.Bench, name string) (timings measure.Timings, err error) {
	run := interp.Local(in, func(*interp.Interp) *baseline.Slot { return &baseline.Slot{} }).Run
	if run == nil || name == "" {
		return b.Run()
	}
	err = run.Record(name, func() (baseline.Timing, error) {
		again, err := b.Run()
		if err != nil {
			return baseline.Timing{}, err
		}
		if timings.Wall == nil || again.Best().Median < timings.Best().Median {
			timings = again
		}
		return again.Baseline(), nil
	})
	return timings, err
}

// milliseconds keeps whole nanoseconds, as the clocks do.
func milliseconds(seconds float64) interp.Value { return interp.Float(math.Round(seconds*1e9) / 1e6) }
