package clbridge

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

func switches(o *opencl.BuildOptions) map[string]*bool {
	return map[string]*bool{
		"no-warnings": &o.NoWarnings, "warnings-as-errors": &o.WarningsAsErrors,
		"single-precision-constant": &o.SinglePrecisionConstant, "denorms-are-zero": &o.DenormsAreZero, "opt-disable": &o.OptDisable,
		"strict-aliasing": &o.StrictAliasing, "mad-enable": &o.MadEnable, "no-signed-zeros": &o.NoSignedZeros,
		"unsafe-math-optimizations": &o.UnsafeMathOptimizations, "finite-math-only": &o.FiniteMathOnly, "fast-relaxed-math": &o.FastRelaxedMath,
	}
}

// Switches lists the symbols that build options can be.
func Switches() []string { return slices.Sorted(maps.Keys(switches(new(opencl.BuildOptions)))) }

// BuildOptions reads a compiler's options: #f or Absent for none, one option, or a list of them.
// An option is text for the command line, one of Switches, (define NAME [value]), (include folder) or (std version).
func BuildOptions(v interp.Value) (options opencl.BuildOptions, err error) {
	items, isList := v.Items()
	if v == interp.False || v == interp.Absent {
		return options, nil
	} else if !isList {
		items = []interp.Value{v}
	}
	for _, item := range items {
		if err := addOption(&options, item); err != nil {
			return options, err
		}
	}
	return options, nil
}

func addOption(o *opencl.BuildOptions, v interp.Value) error {
	switch v.Kind() {
	case interp.KindString, interp.KindBytes:
		o.Raw = strings.TrimSpace(o.Raw + " " + strings.TrimRight(v.Text(), "\x00"))
		return nil
	case interp.KindSymbol:
		if on := switches(o)[v.Text()]; on != nil {
			*on = true
			return nil
		} else if near := interp.Suggest(v.Text(), Switches()); near != "" {
			return interp.ContractErrorf("%v is not a build option\n  did you mean '%s?", v, near)
		}
	}
	form, _ := v.Items()
	is := func(name string, length int) bool { return len(form) == length && form[0] == interp.Symbol(name) }
	switch {
	case is("define", 2), is("define", 3):
		define, err := Define(form[1], append(slices.Clip(form), interp.True)[2])
		o.Defines = append(o.Defines, define)
		return err
	case is("include", 2):
		if folder, ok := form[1].Path(); ok {
			o.Includes = append(o.Includes, folder)
			return nil
		}
	case is("std", 2) && form[1].Text() != "":
		o.Standard = form[1].Text()
		return nil
	}
	return interp.ContractErrorf("%v is not a build option\n  expected: text, (define NAME [value]), (include folder), (std version) or one of\n   %s",
		v, strings.Join(Switches(), " "))
}

// Define makes a macro. A number or boolean is written as C has it, and text or a symbol stands as it is.
func Define(name, v interp.Value) (opencl.Define, error) {
	d := opencl.Define{Name: name.Text()}
	if d.Name == "" {
		return d, interp.ContractErrorf("%v is not the name of a macro", name)
	}
	switch x := v.Float(); v.Kind() {
	case interp.KindInteger:
		d.Value = v.String()
	case interp.KindFloat, interp.KindRational:
		if d.Value = interp.Float(x).String(); math.IsNaN(x) {
			d.Value = "NAN"
		} else if math.IsInf(x, 0) {
			d.Value = strings.TrimPrefix(d.Value[:1], "+") + "INFINITY"
		}
	case interp.KindBool:
		if d.Value = "0"; v.Truthy() {
			d.Value = "1"
		}
	case interp.KindString, interp.KindBytes, interp.KindSymbol:
		if d.Value = v.Text(); d.Value == "" {
			d.Value = " " // the binding takes no value at all for 1
		}
	default:
		return d, interp.ContractErrorf("the value of %s must be a number, a boolean, a symbol or text\n  given: %v", d.Name, v)
	}
	return d, nil
}
