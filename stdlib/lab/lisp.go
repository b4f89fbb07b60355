package lab

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/kernelir"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// This file joins the compiler of Lisp procedures to devices, for kernels and for whole arrays alike.

func compilerOf(in *interp.Interp) *kernelc.Compiler { return interp.Local(in, newCompiler) }

func newCompiler(in *interp.Interp) *kernelc.Compiler {
	return kernelc.New(in, compilerHost{labOf(in)})
}

// compilerHost explains the library's values to the compiler.
type compilerHost struct{ lab *lab }

func (compilerHost) Array(v interp.Value) (*dtype.Type, dtype.Shape, bool) {
	if a := arrayOf(v); a != nil {
		return a.Type, a.Shape, true
	}
	return nil, nil, false
}

func (h compilerHost) Type(v interp.Value) (*dtype.Type, bool) {
	t, err := h.lab.typeOf(v)
	return t, err == nil
}

func (h compilerHost) TypeValue(t *dtype.Type) interp.Value {
	v, _ := h.lab.typeValue(t) // the type exists, so it has a name that a procedure can have
	return v
}

// targetOf is what to compile for, as things are now.
func targetOf(s *device.Session) kernelc.Target {
	return kernelc.Target{
		NoDouble: !s.HasDouble, Checked: s.Host.Runtime.Checking(),
		NoBaseAtomics64:     !s.Extensions["cl_khr_int64_base_atomics"],
		NoExtendedAtomics64: !s.Extensions["cl_khr_int64_extended_atomics"],
	}
}

// deviceParams describes the parameters of compiled code. They have no Declaration, as the caller does not pass them.
func deviceParams(params []kernelc.Param) []device.Param {
	all := make([]device.Param, len(params))
	for i, p := range params {
		all[i] = device.Param{Name: p.Label, Type: p.Type}
		if p.Array {
			all[i].Kind, all[i].ReadOnly = device.ArrayParam, !p.Written
		}
	}
	return all
}

// givenWarnings are those that a script has had.
type givenWarnings map[kernelc.Warning]bool

// warnOnce writes the warnings about compiled code that have not been given for their places.
func (l *lab) warnOnce(who string, warnings ...kernelc.Warning) {
	for _, w := range warnings {
		given := *interp.Local(l.in, func(*interp.Interp) *givenWarnings { return &givenWarnings{} })
		if !w.Pos.IsValid() { // the procedure is a builtin
			w.Pos = l.in.Site()
		}
		if !given[w] {
			given[w] = true
			fmt.Fprintf(l.in.Stderr(), "%v: warning: %s: %s\n", w.Pos, who, w.Message)
		}
	}
}

// canSimulate reports whether checked mode can look for races. Lisp's other checks need no simulator, so its absence
// is only a warning.
func (l *lab) canSimulate(who string) bool {
	if _, err := exec.LookPath("oclgrind"); err == nil {
		return true
	}
	l.warnOnce(who, kernelc.Warning{
		Message: "races and divergent barriers are not looked for, since Oclgrind is not on the PATH",
	})
	return false
}

func reportIndex(f *kernelc.Function) int {
	return slices.IndexFunc(f.Params, func(p kernelc.Param) bool { return p.Report })
}

// withReport calls launch, which passes values for the Params of f. If f reports, one of those is first set to an
// array for that, and the launch is waited for. Its output and warnings are written, and a fault is an error in the
// name of who.
func (l *lab) withReport(
	s *device.Session, who string, f *kernelc.Function, values []interp.Value, launch func() error,
) error {
	l.warnOnce(who, f.Warnings...)
	i := reportIndex(f)
	if i < 0 {
		return launch()
	}
	array, err := s.Alloc(dtype.ULong.Type(), dtype.Shape{f.ReportLayout().Len()})
	if err != nil {
		return scriptError(err)
	}
	if !s.Host.IsRecording() { // A replay reads it again.
		defer array.Free()
	}
	if err := array.Write(0, f.ReportLayout().Blank()); err != nil {
		return scriptError(err)
	}
	values[i] = arrayValue(array)
	if err := launch(); err != nil {
		return err
	}
	return s.Host.Enqueue(func() error { return l.readReport(who, f, array) })
}

func (l *lab) readReport(who string, f *kernelc.Function, array *device.Array) error {
	report, err := f.ReadReport(array.Read)
	if err != nil {
		return scriptError(err)
	}
	for _, call := range report.Output {
		if _, err := l.in.Apply(call.Proc, call.Args...); err != nil {
			return l.errorOfCall(call, err, who+": "+kernelc.MessageOf(err))
		}
	}
	if report.Dropped {
		fmt.Fprintf(l.in.Stderr(), "%v: warning: %s: some output is lost, since a launch has room for %d MiB of it\n",
			l.in.Site(), who, kernelir.OutputBytes>>20)
	}
	l.warnOnce(who, report.Warnings...)
	if report.Fault == nil {
		return nil
	}
	return l.faultError(who, report.Fault)
}

// errorOfCall rewords the error of a call that the device left to the host, unless that was interrupted.
func (l *lab) errorOfCall(call kernelc.Call, err error, message string) error {
	if errors.Is(err, interp.ErrStepLimit) || l.in.Context().Err() != nil {
		return err
	}
	return &interp.Error{Pos: call.Pos, Message: message}
}

func (l *lab) faultError(who string, fault *kernelc.Fault) error {
	item := strings.ReplaceAll(dtype.Shape(fault.WorkItem).String(), " ", ", ")
	if !fault.Pos.IsValid() {
		fault.Pos, fault.Raise.Pos = l.in.Site(), l.in.Site()
	}
	if call := fault.Raise; fault.What == "" {
		_, err := l.in.Apply(call.Proc, call.Args...)
		return l.errorOfCall(call, err,
			fmt.Sprintf("%s\n  raised at %v, by work-item %s of %s", kernelc.MessageOf(err), call.Pos, item, who))
	}
	if l.host.Runtime.Checking() {
		l.host.Runtime.AddFinding()
	}
	finding := &opencl.Finding{
		Position: clbridge.Position(fault.Pos), Kernel: who, Message: fault.What + ", by work-item " + item,
	}
	return findingError(fault.Pos, finding)
}

// placeSimulated makes what the simulator found in a launch of generated code point into the script. positionOf gives
// the form of a line of that code, if it can. Any other error stays as it is.
func (l *lab) placeSimulated(who string, err error, positionOf func(line int) interp.Position) error {
	place := func(p *opencl.Position) interp.Position {
		at := positionOf(p.Line)
		if !at.IsValid() {
			at = l.in.Site()
		}
		*p = clbridge.Position(at)
		return at
	}
	l.bridge.ShowWarningsOf(who, func(p *opencl.Position) { place(p) })
	findings := device.Findings(err)
	if findings == nil {
		return err
	}
	var first interp.Position
	for _, f := range slices.Backward(findings) {
		f.Kernel = who
		first = place(&f.Position)
		if f.Other.Line > 0 {
			place(&f.Other)
		}
	}
	return findingError(first, findings...)
}
