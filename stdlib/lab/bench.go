package lab

import (
	"fmt"
	"io"
	"math"
	"time"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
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

// How long bench goes on, unless it is told a number of runs.
const (
	warmUpTime                   = 25 * time.Millisecond
	benchTime                    = 250 * time.Millisecond
	leastBenchRuns, maxBenchRuns = 5, 1000
)

func benchBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(bench body ...+ [#:bytes n] [#:flops n] [#:runs n] [#:quiet? quiet]) -> hash",
			Doc: "Warms the body up, runs it many times, waiting for the device each time, and prints the median and spread of " +
				"device and wall time, with GB/s and GFLOP/s from the bytes moved and operations done in one run. Returns them under " +
				"the keys runs, device-ms, device-spread-ms, wall-ms, wall-spread-ms, gb/s and gflop/s.",
			Example: "(hash-ref (bench (array-zeros 'float 100) #:bytes 400 #:runs 3) 'runs) => 3"},
		{Sig: "(%bench work:procedure [#:bytes n:real] [#:flops n:real] [#:runs n:index] [#:quiet? quiet])", Fn: bench},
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
	onDevice, wall, err := labOf(in).timeRuns(work, runs.Int())
	if err != nil {
		return interp.Void, err
	}
	var table []interp.Value
	put := func(key string, v interp.Value) { table = append(table, interp.Symbol(key), v) }
	put("runs", interp.Int(len(wall)))
	line, seconds := "", 0.0
	for _, clock := range []struct {
		name  string
		times []float64
	}{{"device", onDevice}, {"wall", wall}} {
		median, spread := interp.False, interp.False
		if len(clock.times) > 0 {
			s := measure.Summarize(clock.times)
			line += fmt.Sprintf("%s %v, ", clock.name, s)
			if median, spread = milliseconds(s.Median), milliseconds(s.Spread()); seconds == 0 {
				seconds = s.Median
			}
		}
		put(clock.name+"-ms", median)
		put(clock.name+"-spread-ms", spread)
	}
	for _, rate := range []struct {
		key, unit string
		amount    interp.Value
	}{{"gb/s", "GB/s", bytes}, {"gflop/s", "GFLOP/s", flops}} {
		if rate.amount != interp.Absent {
			figure := rate.amount.Float() / seconds / 1e9
			line += measure.Figure(figure) + " " + rate.unit + ", "
			put(rate.key, interp.Float(figure))
		}
	}
	if !quiet {
		_, err = io.WriteString(in.Stdout(), line+wording.Count(len(wall), "run")+"\n")
	}
	return interp.Hash(table...), err
}

// milliseconds keeps whole nanoseconds, as the clocks do.
func milliseconds(seconds float64) interp.Value { return interp.Float(math.Round(seconds*1e9) / 1e6) }

// timeRuns gives the seconds that each run of work took. Where it queued nothing, there is no device time.
func (l *lab) timeRuns(work interp.Value, runs int) (onDevice, wall []float64, err error) {
	run := func() error {
		_, err := l.in.Apply(work)
		return err
	}
	// The first run builds, and a GPU's clock takes some more to rise.
	for start, first := time.Now(), true; first || runs == 0 && time.Since(start) < warmUpTime; first = false {
		if _, err := l.host.Time(run); err != nil {
			return nil, nil, err
		}
	}
	for start := time.Now(); len(wall) < runs ||
		runs == 0 && (len(wall) < leastBenchRuns || len(wall) < maxBenchRuns && time.Since(start) < benchTime); {
		timing, err := l.host.Time(run)
		if err != nil {
			return nil, nil, err
		}
		if wall = append(wall, timing.Wall.Seconds()); timing.Profiled {
			onDevice = append(onDevice, timing.Device.Seconds())
		}
	}
	return onDevice, wall, nil
}
