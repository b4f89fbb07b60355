package philox

import (
	_ "embed" // for Source
	"fmt"
)

// Source defines the OpenCL C functions that an [Expression] calls. It needs no doubles, its names start with
// clrepl_, and a program may hold it more than once.
//
//go:embed philox.cl
var Source string

// A Function is one of the methods of [Block], by its name in [Source].
type Function string

// The functions. Bits gives a uint, and the others a float.
const (
	Bits    Function = "clrepl_random_bits"
	Uniform Function = "clrepl_random_uniform"
	Normal  Function = "clrepl_random_normal"
)

// Expression is OpenCL C for f of [Draw]. The seed and the integers are C expressions of any integer type, and each
// appears once.
func Expression(f Function, seed string, integers ...string) string {
	missing := fmt.Sprintf("%#xUL", uint64(absent))
	for key := seed; ; {
		counter := [2]string{missing, missing}
		taken := copy(counter[:], integers)
		integers = integers[taken:]
		block := fmt.Sprintf("clrepl_philox(%s, %s, %s)", key, counter[0], counter[1])
		if len(integers) == 0 {
			return fmt.Sprintf("%s(%s)", f, block)
		}
		key = "clrepl_philox_key(" + block + ")"
	}
}
