package device

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/advice"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/paramtype"
	"github.com/clrepl/clrepl/internal/wording"
)

// This file has the rules for a launch that a user wrote.

// WrongCount is the error for a launch with too few or too many arguments.
func WrongCount(wanted, given int, paramName func(int) string) error {
	missing := ""
	if given < wanted {
		missing = ", so " + paramName(given) + " is missing"
	}
	return fmt.Errorf("it takes %s and got %d%s", wording.Count(wanted, "argument"), given, missing)
}

// CheckPointee fails unless the pointer parameter p points to a t. given describes the argument, and hint may be added
// where p points to a built-in type.
func (k *Kernel) CheckPointee(p *Param, t *dtype.Type, given func() (description, hint string)) error {
	err := k.Program.Types.CheckElements(p, t)
	if !errors.Is(err, paramtype.ErrOtherType) {
		return err
	}
	description, hint := given()
	switch {
	case p.Type != nil:
		return fmt.Errorf("it points to %s, and got %s%s", p.Type, description, hint)
	case p.Named.Name == "bool":
		return fmt.Errorf("it points to bool, which takes integers of %s, and got %s",
			wording.Count(p.Named.Size, "byte"), description)
	}
	return advice.Errorf("it points to %s, and got %s; describe that type with %s",
		p.Named.Name, description, advice.Struct)
}

// AppendRangeOver appends the global size that has a work-item for each element of a shape. The last index is
// dimension 0. A range has three dimensions at most, so the third runs over all the indices that are left.
func AppendRangeOver(global []int, shape dtype.Shape) []int {
	for len(shape) > 1 && len(global) < 2 {
		global = append(global, shape[len(shape)-1])
		shape = shape[:len(shape)-1]
	}
	return append(global, shape.Len())
}

// DefaultGlobal gives the global size of a launch whose range has none. It is the length of the first array, where
// that cannot be mistaken.
func DefaultGlobal(r Range, args []Arg) (int, error) {
	for i := range args {
		switch a := args[i].Array; {
		case a == nil && args[i].Object != nil && args[i].Object.Kind() != opencl.KindSampler:
			return 0, advice.Errorf("give %s, since a buffer or image of the raw API comes before any array",
				advice.Global)
		case a == nil:
		case r.Offset != nil:
			return 0, advice.Errorf("give %s with %s", advice.Global, advice.Offset)
		case len(a.Shape) != 1:
			return 0, notOneDimension(a.Shape)
		default:
			return a.Shape[0], nil
		}
	}
	return 0, advice.Errorf("give %s, since there is no array to take it from", advice.Global)
}

// notOneDimension also warns of the order of a launch's dimensions, which is the reverse of a shape's.
func notOneDimension(shape dtype.Shape) error {
	err := advice.Errorf("give %s, since the first array has the shape %v and not one dimension", advice.Global, shape)
	if len(shape) < 2 || len(shape) > 3 {
		return err
	}
	reversed := slices.Clone([]int(shape))
	slices.Reverse(reversed)
	return advice.Errorf("%w; %s has get_global_id(0) run along a row, and so has %s with that array",
		err, advice.Sizes.With(reversed), advice.Over)
}
