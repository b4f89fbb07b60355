package array

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/array/arrayfile"
	"github.com/clrepl/clrepl/internal/array/closeness"
	"github.com/clrepl/clrepl/internal/array/sorting"
	"github.com/clrepl/clrepl/internal/dtype"
)

// An Option changes what a function does. Each lists the functions that take it, and is an error in any other.
// It is also an error to give one twice. The zero Option changes nothing.
type Option struct {
	name   string
	takers string // the names of those functions, with spaces between
	set    func(*options) error
}

type options struct {
	axes       []int // nil unless given
	keepAxes   bool
	devices    []Device
	descending bool
	combine    *string
	between    *[2]float64
	tolerance  *[2]float64
	equalNaN   bool
	as         *dtype.Type
	file       arrayfile.Options
}

func (o *options) readOptions(function string, given []Option) error {
	for i, option := range given {
		if option.set == nil {
			continue
		}
		if !slices.Contains(strings.Fields(option.takers), function) {
			return fmt.Errorf("it does not take the option %s", option.name)
		}
		if slices.ContainsFunc(given[:i], func(earlier Option) bool { return earlier.name == option.name }) {
			return fmt.Errorf("the option %s is given twice", option.name)
		}
		if err := option.set(o); err != nil {
			return fmt.Errorf("%s: %w", option.name, err)
		}
	}
	return nil
}

// setter is an option that cannot be wrong.
func setter(name, takers string, set func(*options)) Option {
	return Option{name, takers, func(o *options) error {
		set(o)
		return nil
	}}
}

// oneAxis gives the axis of a function that works along one, or else sorting.Whole.
func (o *options) oneAxis(shape dtype.Shape) (int, error) {
	switch {
	case o.axes == nil:
		return sorting.Whole, nil
	case len(o.axes) != 1:
		return 0, fmt.Errorf("it works along one axis, and got %d", len(o.axes))
	}
	return shape.Axis(o.axes[0])
}

const reductions = "Reduce MapReduce Sum Mean Min Max Argmin Argmax"

// Axis names the axes to work along, which count from the end if they are negative. The reductions and the Fourier
// transforms take several. Scan, Sort, Argsort, Take, Put and Append take one.
func Axis(axes ...int) Option {
	axes = append([]int{}, axes...)
	const others = " FFT InverseFFT Scan Sort Argsort Take Put Append"
	return setter("Axis", reductions+others, func(o *options) { o.axes = axes })
}

// KeepAxes has a reduction leave its axes in the result with a length of 1, so that it broadcasts against its input.
func KeepAxes() Option { return setter("KeepAxes", reductions, func(o *options) { o.keepAxes = true }) }

// On shares the work of Map, Assign, Build, MatMul, Dot or a reduction equally among devices of the arrays' runtime.
// A device that is named twice gets two shares. The result is where it would be otherwise.
func On(devices ...Device) Option {
	devices = slices.Clone(devices)
	return Option{"On", reductions + " Map Assign Build MatMul Dot", func(o *options) error {
		if len(devices) == 0 {
			return errors.New("it needs at least one device")
		}
		o.devices = devices
		return nil
	}}
}

// Descending has Sort and Argsort start with the greatest element.
func Descending() Option {
	return setter("Descending", "Sort Argsort", func(o *options) { o.descending = true })
}

// Combine has Put store the value of an associative expression of the old element a and the new one b.
func Combine(expression string) Option {
	return setter("Combine", "Put", func(o *options) { o.combine = &expression })
}

// Between gives Histogram the start of its first bin and the end of its last.
func Between(low, high float64) Option {
	return setter("Between", "Histogram", func(o *options) { o.between = &[2]float64{low, high} })
}

// Tolerance has AllClose and Diff accept a number within absolute + relative × |expected| of the expected one.
func Tolerance(relative, absolute float64) Option {
	return Option{"Tolerance", "AllClose Diff", func(o *options) error {
		if !closeness.IsBound(relative) || !closeness.IsBound(absolute) {
			return fmt.Errorf("both must be finite and not negative, and are %g and %g", relative, absolute)
		}
		o.tolerance = &[2]float64{relative, absolute}
		return nil
	}}
}

// EqualNaN has AllClose and Diff take a NaN for close to a NaN.
func EqualNaN() Option {
	return setter("EqualNaN", "AllClose Diff", func(o *options) { o.equalNaN = true })
}

// As has From and Load convert the elements to t. A vector, or in a file a struct too, takes up the last dimension.
func As(t Type) Option {
	return Option{"As", "From Load", func(o *options) (err error) {
		o.as, err = t.resolve()
		return err
	}}
}
