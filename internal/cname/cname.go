// Package cname spells names in OpenCL C, and knows which ones the language and its drivers have taken.
//
// There are three degrees of being taken. A keyword can name nothing, and [Identifier] avoids those. The name of a
// built-in function suits a field or a variable, but not a type: see [IsFunction]. Generated code must in addition keep
// clear of whatever a driver may define, which [Fresh] sees to.
package cname

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const scalars = `(bool|quad|u?char|u?short|u?int|u?long|half|float|double)`

var keyword = anyOf(`auto break case const continue default do else enum extern for goto if inline register restrict
	return signed sizeof static struct switch typedef union unsigned void volatile while asm typeof true false NULL
	global local constant private generic kernel uniform pipe complex imaginary vec_step (read|write)_only read_write
	(size|ptrdiff|u?intptr|sampler|event|queue|image\w+)_t ` + scalars + `(2|3|4|8|16)?`)

var function = anyOf(`a?(sin|cos|tan)(h|pi)? atan2(pi)? sincos cbrt ceil copysign erfc? exp(2|10|m1)? fabs fdim floor
	fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma(_r)? tgamma log(2|10|1p|b)? mad (max|min)mag modf nan
	nextafter pow[nr]? remainder remquo rint rootn round r?sqrt trunc
	(half|native)_(cos|sin|tan|divide|exp(2|10)?|log(2|10)?|powr|recip|r?sqrt)
	abs(_diff)? (add|sub|mad)_sat r?hadd clamp clz ctz (mad|mul)(_hi|24) max min rotate upsample popcount
	degrees radians mix (smooth)?step sign cross dot (fast_)?(distance|length|normalize)
	is(not)?equal is(greater|less)(equal)? islessgreater is(finite|inf|nan|normal) is(un)?ordered signbit
	any all (bit)?select shuffle2? (work_group_|sub_group_)?barrier (read_|write_)?mem_fence prefetch printf
	async_work_group_(strided_)?copy wait_group_events (read|write)_image(f|h|u?i) v(load|store)(a?_half)?\d*
	get_(work_dim|num_groups|group_id|(global|local)_(id|size)|global_offset)
	atom(ic)?_(add|sub|inc|dec|min|max|and|or|xor|xchg|cmpxchg)`)

// driverName matches what drivers define beyond the standard, or may come to. It leaves out the macros in capitals.
var driverName = anyOf(`(cl|cles|clk|pocl|intel|clrepl|get|convert|as|atom|atomic|memory|(work|sub)_group)_.*
	v(load|store).* .*_t ` + scalars + `\d+x\d+ linux unix i386 defined main accel`)

// anyOf joins patterns that are separated by white space. The result is compiled at its first use.
func anyOf(patterns string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^(" + strings.Join(strings.Fields(patterns), "|") + ")$")
	})
}

func isLetterOrDigit(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// Identifier spells any name as an identifier that the user's own C can refer to. A name that is one already stays as
// it is, a hyphen becomes an underscore, any other character its code, and a keyword gains an underscore.
// Different names may give the same identifier.
func Identifier(name string) string {
	var out strings.Builder
	for _, r := range name {
		switch {
		case r == '-':
			out.WriteByte('_')
		case r == '_', isLetterOrDigit(r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, "_%x", r)
		}
	}
	id := out.String()
	switch {
	case id == "", id[0] <= '9', strings.HasPrefix(id, "__"):
		return "x" + id
	case keyword().MatchString(id):
		return id + "_"
	}
	return id
}

// IsFunction reports whether OpenCL C has a built-in function of this name.
func IsFunction(id string) bool { return function().MatchString(id) }

// maxWords bounds the length of a generated name, since PoCL names files after kernels.
const maxWords = 40

// Words is name in lower case, with one underscore for each run of characters that C does not allow.
func Words(name string) string {
	name = strings.ToLower(strings.ReplaceAll(name, "->", "-to-"))
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !isLetterOrDigit(r) }), "_")
	if name == "" {
		return "v"
	}
	return name[:min(len(name), maxWords)]
}

// Fresh spells name for a variable of generated code, so that it hides nothing of the language's or a driver's.
func Fresh(name string) string {
	id := Identifier(Words(name))
	if IsFunction(id) || driverName().MatchString(id) {
		return id + "_"
	}
	return id
}
