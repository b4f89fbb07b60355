package lab

import (
	"encoding/hex"
	"errors"
	"math"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

const recordSource = `
(define-syntax-rule (record-launches body more ...) (%record-launches (lambda () body more ...)))

(define describe-launch
  (make-keyword-procedure
   (lambda (keywords options k . args)
     (unless (kernel? k) (raise-argument-error 'describe-launch "kernel?" k))
     (%describe-launch (lambda () (keyword-apply k keywords options args))))))
`

func recordBuiltins() []interp.Builtin {
	const twice = `(define twice (c-kernel "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }")) ` +
		`(define x (array 'int '(1 2 3))) `
	return []interp.Builtin{
		{Sig: "(record-launches body ...+) -> procedure",
			Doc: "Checks the launches, copies and fills of the body without running them, and gives a procedure. " +
				"(replay n) queues them n times over, with the same arrays and numbers, from a loop in C.",
			Example: twice + "(define replay (record-launches (twice x))) (replay 3) x => [ 8 16 24]"},
		{Sig: "(describe-launch k arg ... [#:global size] [#:local size] [#:offset size] [#:over array]) -> jsexpr",
			Doc: "Gives what the driver would get for this launch, without running it: the kernel's name, source and " +
				"options, the device, the sizes and every argument, also those that a Lisp kernel adds.",
			Example: twice + "(hash-ref (describe-launch twice x) 'global) => '(3)"},
		{Sig: "(%record-launches work:procedure)", Fn: recordLaunches},
		{Sig: "(%describe-launch launch:procedure)", Fn: describeLaunch},
	}
}

type recording struct{ *device.Recording }

func (r recording) String() string {
	return "#<replay of " + wording.Count(r.Launches(), "kernel call") + ">"
}

func recordLaunches(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	work := args[0]
	var workErr error
	r, err := labOf(in).host.Record(func() error {
		_, workErr = in.Apply(work)
		return workErr
	})
	if workErr != nil {
		return interp.Void, workErr
	} else if err != nil {
		return interp.Void, scriptError(err)
	}
	replay := func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
		return interp.Void, scriptError(r.Replay(args[0].Or(interp.Int(1)).Int()))
	}
	return interp.Procedure("(replay [times:index=1])", &recording{r}, replay)
}

var errDescribed = errors.New("the launch was only to be described")

func describeLaunch(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	var call *device.Call
	stop := labOf(in).host.Observe(device.Observer{Launch: func(c *device.Call) error {
		call = c
		return errDescribed
	}})
	_, err := in.Apply(args[0])
	stop()
	if call == nil {
		if err == nil {
			err = interp.ContractErrorf("the launch has no work-items, so the driver would not get it")
		}
		return interp.Void, err
	}
	k := call.Kernel
	sizes := func(lengths []int) interp.Value {
		if len(lengths) == 0 {
			return interp.Symbol("null")
		}
		return listOf(lengths, interp.Int)
	}
	arguments := make([]interp.Value, len(call.Args))
	for i, arg := range call.Args {
		arguments[i] = describeArgument(&k.Params[i], arg)
	}
	return symbolHash(map[string]interp.Value{
		"name": interp.String(k.Session().Quirks.AsWritten(k.Object.Name())), "device": interp.String(k.Session().Name),
		"source": interp.String(k.Program.Text), "options": interp.String(k.Program.Options),
		"global": sizes(call.Range.Global), "local": sizes(call.Range.Local), "offset": sizes(call.Range.Offset),
		"arguments": interp.List(arguments...),
	}), nil
}

func describeArgument(p *device.Param, arg device.Arg) interp.Value {
	entries := map[string]interp.Value{
		"name": interp.String(p.Name), "declaration": interp.String(p.Declaration), "type": interp.String(p.TypeName()),
	}
	kind := "null"
	switch {
	case p.Kind == device.ValueParam:
		kind, entries["hex"] = "value", interp.String(hex.EncodeToString(arg.Value))
		if p.Type != nil {
			entries["value"] = asJSON(decode(arg.Value, p.Type))
		}
	case p.Kind == device.LocalParam:
		kind, entries["bytes"] = "local", interp.Int(arg.Local)
	case arg.Array != nil:
		kind, entries["bytes"] = "array", interp.Int(arg.Array.Size())
		entries["type"], entries["shape"] = interp.String(arg.Array.Type.Name), listOf(arg.Array.Shape, interp.Int)
	case arg.Object != nil:
		kind, entries["value"] = "object", interp.String(interp.Object(arg.Object).String())
	}
	entries["kind"] = interp.String(kind)
	return symbolHash(entries)
}

// asJSON turns the numbers that JSON lacks into text.
func asJSON(v interp.Value) interp.Value {
	if items, isList := v.Items(); isList {
		return listOf(items, asJSON)
	}
	isNotFinite := v.Kind() == interp.KindFloat && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0))
	if isNotFinite || v.Kind() == interp.KindComplex {
		return interp.String(v.String())
	}
	return v
}
