package lab

import (
	"sync"
	"time"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/userdir"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/stdlib/lab/internal/profile"
)

const profileSource = `
(define-syntax-rule (profile expr more ...) (%sort-clauses (%profile-sorted) () (expr) more ...))
(define-syntax-rule (%profile-sorted (option ...) body ...) (%profile (lambda () (%work body) ...) option ...))
`

func assemblyBuiltins() []interp.Builtin {
	const twice = `(define twice (c-kernel "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }")) `
	return []interp.Builtin{
		{Sig: "(kernel-assembly k:kernel) -> string",
			Doc: "Gives the code that the driver has made of a kernel's program for the current device: PTX on NVIDIA's, " +
				"and elsewhere the LLVM intermediate code or the machine code in its binary, as Clang or objdump shows it.",
			Example: twice + `(string-contains? (kernel-assembly twice) "twice") => #t`, Fn: kernelAssembly},
	}
}

func profileBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(profile body ...+ [#:quiet? quiet]) -> list",
			Doc: "Runs the body once, and prints the device time of each kernel and transfer, what share of the device's " +
				"peak the kernels reach, and what bounds the speed. It gives a hash for each row, the longest first, with " +
				"name, calls, device-ms, idle-ms and bytes, and for a kernel also flops, registers, spill-bytes, " +
				"local-bytes, occupancy, bound and verdict. What is not known is #f.",
			Example: "(define x (array-zeros 'int 4)) (hash-ref (first (profile (array->list x) #:quiet? #t)) 'calls) => 1"},
		{Sig: "(%profile work:procedure [#:quiet? quiet])", Fn: runProfile},
		{Sig: "%profile-sorted"},
	}
}

func newProfiler(in *interp.Interp) *profile.Profiler {
	p := &profile.Profiler{Host: labOf(in).host, MayRunTools: in.RequireSystem() == nil}
	if p.MayRunTools {
		p.PeaksPath, _ = userdir.State("peaks.json") // Without a path, each process measures them.
	}
	return p
}

func runProfile(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	work, quiet := args[0], args[1].Or(interp.False).Truthy()
	outcome, err := interp.Local(in, newProfiler).Run(func() error {
		_, err := in.Apply(work)
		return err
	})
	if err != nil {
		return interp.Void, scriptError(err)
	}
	rows := listOf(outcome.Rows, profileRow)
	if quiet {
		return rows, nil
	}
	return repl.Shown(in, rows), showTable(in, outcome.Table())
}

func profileRow(row *profile.Row) interp.Value {
	ms := func(d time.Duration) interp.Value { return ifKnown(row.Timed, milliseconds(d.Seconds())) }
	isExamined := row.Method != ""
	entries := map[string]interp.Value{
		"name": interp.String(row.Name), "device": interp.Object(row.Device), "calls": interp.Int(row.Calls),
		"device-ms": ms(row.Time), "idle-ms": ms(row.Idle),
		"bytes": ifKnown(isExamined || !row.IsKernel, interp.Int(int64(row.Bytes+0.5))),
	}
	if !row.IsKernel {
		return symbolHash(entries)
	}
	for key, v := range map[string]interp.Value{
		"flops":       ifKnown(row.Method != profile.Buffers, interp.Int(int64(row.Flops+0.5))),
		"registers":   countIfKnown(row.Resources.Registers),
		"spill-bytes": countIfKnown(row.Resources.SpillBytes),
		"local-bytes": countIfKnown(row.Resources.LocalBytes),
		"occupancy":   ifKnown(row.Occupancy >= 0, interp.Float(row.Occupancy)),
		"bound":       interp.Symbol(string(row.Verdict.Bound)),
		"verdict":     interp.String(row.Verdict.Text),
	} {
		entries[key] = ifKnown(isExamined, v)
	}
	return symbolHash(entries)
}

func ifKnown(isKnown bool, v interp.Value) interp.Value {
	if !isKnown {
		return interp.False
	}
	return v
}

func countIfKnown(n int) interp.Value { return ifKnown(n >= 0, interp.Int(n)) }

func (l *lab) buildOf(k *device.Kernel) profile.Build {
	return profile.Build{Kernel: k.Object, Device: k.Session().Device, MayRunTools: l.in.RequireSystem() == nil}
}

func kernelAssembly(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	l, kernel := labOf(in), args[0].Object().(kernelValue)
	s, err := l.session()
	if err != nil {
		return interp.Void, err
	}
	k, err := kernel.builtFor(s)
	if err != nil {
		return interp.Void, err
	}
	text, err := l.buildOf(k).Assembly(in.Context())
	return interp.String(text), scriptError(err)
}

// addResources enters what the driver tells of a kernel's registers. It is asked only if they are.
func (l *lab) addResources(f facts, k *device.Kernel) {
	ask := sync.OnceValues(func() (profile.Resources, error) { return l.buildOf(k).Resources(l.in.Context()) })
	f["registers"] = func() (interp.Value, error) {
		r, err := ask()
		return countIfKnown(r.Registers), scriptError(err)
	}
	f["spill-bytes"] = func() (interp.Value, error) {
		r, err := ask()
		return countIfKnown(r.SpillBytes), scriptError(err)
	}
}
