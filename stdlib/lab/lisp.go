package lab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
	"github.com/clrepl/clrepl/stdlib/lab/internal/device"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// This file joins the compiler of Lisp procedures to devices, for kernels and for whole arrays alike.

func compilerOf(in *interp.Interp) *kernelc.Compiler { return interp.Local(in, newCompiler) }

func newCompiler(in *interp.Interp) *kernelc.Compiler {
	return kernelc.New(in, func(v interp.Value) (*dtype.Type, dtype.Shape, bool) {
		if a := arrayOf(v); a != nil {
			return a.Type, a.Shape, true
		}
		return nil, nil, false
	})
}

// targetOf is what to compile for, as things are now.
func targetOf(s *device.Session) kernelc.Target {
	return kernelc.Target{NoDouble: !s.HasDouble, Checked: s.Host.Runtime.Checking()}
}

// generated is source that the compiler wrote. It has its own checks, and its warnings are of no use to anyone.
func generated(name, text string) device.Source {
	return device.Source{Name: name, Text: text, Options: "-w", Trusted: true}
}

// deviceParams describes the parameters of compiled code. They have no Declaration, as the caller does not pass them.
func deviceParams(params []kernelc.Param) []device.Param {
	all := make([]device.Param, len(params))
	for i, p := range params {
		all[i] = device.Param{Name: p.Label, Type: p.Type.Type()}
		if p.Array {
			all[i].Kind, all[i].ReadOnly = device.ArrayParam, !p.Written
		}
	}
	return all
}

// withReport calls launch, which passes values for the Params of f. If f checks its indices, one of
// those is first set to a report, and a fault in that is an error in the name of who.
func withReport(s *device.Session, who string, f *kernelc.Function, values []interp.Value, launch func() error) error {
	i := slices.IndexFunc(f.Params, func(p kernelc.Param) bool { return p.Report })
	if i < 0 {
		return launch()
	}
	report, err := s.Alloc(dtype.ULong.Type(), dtype.Shape{kernelc.ReportLen})
	if err != nil {
		return scriptError(err)
	}
	if !s.Host.IsRecording() { // A replay reads it again.
		defer report.Free()
	}
	words := make([]byte, report.Size())
	if err := report.Write(0, words); err != nil {
		return scriptError(err)
	}
	values[i] = interp.Object(report)
	if err := launch(); err != nil {
		return err
	}
	return s.Host.Enqueue(func() error { return readReport(who, f, report) })
}

func readReport(who string, f *kernelc.Function, report *device.Array) error {
	words := make([]byte, report.Size())
	if err := report.Read(0, words); err != nil {
		return scriptError(err)
	}
	fault := f.Fault(words)
	if fault == nil {
		return nil
	}
	report.Session().Host.Runtime.AddFinding()
	item := strings.ReplaceAll(dtype.Shape(fault.WorkItem).String(), " ", ", ")
	finding := &opencl.Finding{Kernel: who, Message: fmt.Sprintf("%s, by work-item %s", fault.What, item)}
	finding.Position = clbridge.Position(fault.Pos)
	return findingError(fault.Pos, finding)
}
