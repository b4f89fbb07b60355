// Package extinfo describes the info queries that extensions of OpenCL add, some of which OpenCL 3.1 took into
// its core.
//
// They stand apart from the binding's table of constants for two reasons. A driver need not answer one unless it has
// the extension. And programs rely on a key of an extension, given as a number, getting the driver's raw bytes, so
// an answer is only decoded for a caller who asked by name.
package extinfo

import (
	"slices"
	"strings"
)

// An Answer is the C type of a query's answer, spelled as in the binding's table of constants.
type Answer string

// The types of answers.
const (
	Uint  Answer = "cl_uint"
	Ulong Answer = "cl_ulong" // It also stands for size_t and for bitfields.
	Bool  Answer = "cl_bool"
	Text  Answer = "char[]"
	Bytes Answer = "unsigned char[]"
	Uints Answer = "cl_uint[]" // It also stands for a struct of cl_uint.
	Sizes Answer = "size_t[]"
	Texts Answer = "char*[]" // The strings themselves are in the driver's memory.
)

// The groups of queries, named as the types of their keys are in C.
const (
	Platform  = "cl_platform_info"
	Device    = "cl_device_info"
	WorkGroup = "cl_kernel_work_group_info"
	SubGroup  = "cl_kernel_sub_group_info"
)

// A Query is one key of a clGet*Info function.
type Query struct {
	Name      string // It is the name in C, such as "CL_DEVICE_WARP_SIZE_NV".
	Key       uint32
	Group     string
	Answer    Answer
	Extension string
	// Core reports whether OpenCL 3.1 has the query without the extension, under CoreName.
	Core bool
	// Bits has the names of a bitfield's bits, by position.
	Bits map[int]string
}

// CoreName is the query's name in OpenCL 3.1 if that has it, and otherwise its Name.
func (q Query) CoreName() string {
	if q.Core {
		return strings.TrimSuffix(q.Name, "_KHR")
	}
	return q.Name
}

// OfferedBy reports whether a platform or device with these extensions answers q. Its version is ten times the major
// number plus the minor.
func (q Query) OfferedBy(extensions []string, version int) bool {
	return q.Core && version >= 31 || slices.Contains(extensions, q.Extension)
}

// BitNames names the bits that are set in the answer to a bitfield query, and gives what is left without them.
func (q Query) BitNames(answer uint64) (names []string, unnamed uint64) {
	for position := range 64 {
		bit := uint64(1) << position
		if name := q.Bits[position]; name != "" && answer&bit != 0 {
			names = append(names, name)
			answer &^= bit
		}
	}
	return names, answer
}

// Named finds a query by either of its names.
func Named(name string) (Query, bool) {
	return find(func(q Query) bool { return q.Name == name || q.CoreName() == name })
}

// WithKey finds a query by its number.
func WithKey(key uint32) (Query, bool) {
	return find(func(q Query) bool { return q.Key == key })
}

func find(matches func(Query) bool) (Query, bool) {
	i := slices.IndexFunc(All(), matches)
	if i < 0 {
		return Query{}, false
	}
	return All()[i], true
}
