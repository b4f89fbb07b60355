package cl

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// An enum is a group of the binding's constants. Scripts give and get its values as symbols.
type enum struct {
	cType
	group    string
	bitfield bool
	members  []opencl.Constant
}

type enumTable struct {
	ordered []*enum
	byGroup map[string]*enum
}

var enums = sync.OnceValue(func() enumTable {
	table := enumTable{byGroup: map[string]*enum{}}
	add := func(group string, bitfield bool) {
		e := &enum{group: group, bitfield: bitfield}
		e.cType = e.newCType()
		table.ordered, table.byGroup[group] = append(table.ordered, e), e
	}
	for c := range opencl.Constants() {
		if table.byGroup[c.Group] == nil {
			add(c.Group, c.Bitfield)
		}
		e := table.byGroup[c.Group]
		e.members = append(e.members, c)
	}
	add("cl_device_address_info", true) // OpenCL 1.0 has the type, and no values of it
	return table
})

func enumOf(group string) *enum { return enums().byGroup[group] }

var constantsByName = sync.OnceValue(func() map[string]opencl.Constant {
	byName := map[string]opencl.Constant{}
	for c := range opencl.Constants() {
		byName[c.Name] = c
	}
	return byName
})

func (e *enum) newCType() cType {
	base, what := "int32", "a symbol of "+e.group
	if e.bitfield {
		base, what = "int64", "a symbol of "+e.group+", or a list of them"
	}
	toC := func(v value) (value, error) {
		n, err := e.parse(v)
		return interp.Int(n), err
	}
	fromC := func(v value) (value, error) { return e.show(int64(v.Int())), nil }
	return cType{interp.Scalar(base).Derive(e.group, toC, fromC), "_" + e.group, what, func(v value) bool {
		_, err := e.parse(v)
		return err == nil
	}}
}

func (e *enum) names() []string {
	names := each(e.members, func(c opencl.Constant) string { return c.Name })
	return append(names, extensionNames(e.group)...)
}

// parse reads a symbol, an integer, a boolean for cl_bool, or for a bitfield a list of them.
func (e *enum) parse(v value) (n int64, err error) {
	items, isList := v.Items()
	if !isList || !e.bitfield {
		return e.parseOne(v)
	}
	for _, item := range items {
		bits, err := e.parseOne(item)
		if err != nil {
			return 0, err
		}
		n |= bits
	}
	return n, nil
}

func (e *enum) parseOne(v value) (int64, error) {
	switch n, isInteger := v.Int64(); {
	case isInteger && (e.bitfield && n >= 0 || !e.bitfield && math.MinInt32 <= n && n <= math.MaxInt32):
		return n, nil
	case v.Kind() == interp.KindBool && e.group == "cl_bool":
		if v.Truthy() {
			return opencl.TRUE, nil
		}
		return opencl.FALSE, nil
	case v.Kind() != interp.KindSymbol:
		return 0, interp.ContractErrorf("contract violation\n  expected: %s\n  given: %v", e.what, v)
	}
	c, known := constantsByName()[v.Text()]
	if c.Group == e.group {
		return c.Value, nil
	}
	problem := " is not a " + e.group
	if known {
		problem = " is a " + c.Group + ", not a " + e.group
	}
	return 0, interp.ContractErrorf("%v%s%s", v, problem, hint(v.Text(), e.names()))
}

// hint suggests what name was meant to be, also where it lacks its prefix or its capitals.
func hint(name string, names []string) string {
	upper := strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	near := interp.Suggest(upper, names)
	if i := slices.IndexFunc(names, func(n string) bool { return strings.HasSuffix("_"+n, "_"+strings.TrimPrefix(upper, "CL_")) }); i >= 0 {
		near = names[i]
	}
	switch {
	case near != "":
		return "\n  did you mean '" + near + "?"
	case len(names) > 0 && len(names) <= 12:
		return "\n  expected one of: " + strings.Join(names, " ")
	}
	return ""
}

// show gives the symbol of n, or for a bitfield a list. What has no name stays a number.
func (e *enum) show(n int64) value {
	names := opencl.Names(e.group, n)
	if !e.bitfield {
		if names == nil && n < 0 && e.group == "command_execution_status" {
			names = opencl.Names("cl_error", n)
		}
		if names == nil {
			return interp.Int(n)
		}
		return interp.Symbol(names[0])
	}
	bits := each(names, interp.Symbol)
	for _, name := range names {
		n &^= constantsByName()[name].Value
	}
	if n != 0 {
		bits = append(bits, interp.Int(uint64(n)))
	}
	return interp.List(bits...)
}

// enum reads a value of the group. One that is left out is 0.
func (c *call) enum(i int, group string) int64 {
	n, err := enumOf(group).parse(c.args[i].Or(interp.Int(0)))
	if err != nil {
		check(interp.ContractErrorf("%v\n  argument: %s", err, c.name(i)))
	}
	return n
}

func (c *call) boolean(i int) bool             { return c.enum(i, "cl_bool") != opencl.FALSE }
func (c *call) memFlags(i int) opencl.MemFlags { return opencl.MemFlags(c.enum(i, "cl_mem_flags")) }
func (c *call) mapFlags(i int) opencl.MapFlags { return opencl.MapFlags(c.enum(i, "cl_map_flags")) }

// word reads an entry of a list of properties: an integer, a boolean, any constant's symbol, or a list of bits.
func (c *call) word(i int, v value) (word uint64) {
	bits, isList := v.Items()
	if !isList {
		bits = []value{v}
	}
	for _, bit := range bits {
		n, isInteger := bit.Int64()
		switch constant, known := constantsByName()[bit.Text()]; {
		case isInteger, bit == interp.False:
		case bit == interp.True:
			n = opencl.TRUE
		case known:
			n = constant.Value
		case bit.Kind() == interp.KindSymbol:
			var all []string
			for c := range opencl.Constants() {
				all = append(all, c.Name)
			}
			check(interp.ContractErrorf("%v is not a constant of OpenCL%s\n  argument: %s", bit, hint(bit.Text(), all), c.name(i)))
		default:
			c.refuse(i, "an integer, a boolean or the symbol of a constant", bit)
		}
		word |= uint64(n)
	}
	return word
}

// pairs reads keys and values, up to a closing 0 that may be left out.
func (c *call) pairs(i int, yield func(key uint64, v value)) {
	for items := c.items(i); len(items) > 0 && c.word(i, items[0]) != 0; items = items[2:] {
		c.expect(len(items) > 1, i, "a value after each key", c.args[i])
		yield(c.word(i, items[0]), items[1])
	}
}

func (c *call) properties(i int) (properties []opencl.Property) {
	c.pairs(i, func(key uint64, v value) {
		properties = append(properties, opencl.Property{Key: key, Value: c.word(i, v)})
	})
	return properties
}

func anything(value) bool { return true }

// enumTypes let signatures name a group, for completion. The procedures do the checking, to name the argument.
func enumTypes() (types []interp.Type) {
	for c := range opencl.Constants() {
		if group := c.Group; len(types) == 0 || types[len(types)-1].Name != group {
			types = append(types, interp.Type{Name: group, Test: anything, Symbols: func() []string { return enumOf(group).names() }})
		}
	}
	return types
}

// racketLists are the lists of Racket's package that are not just the values of OpenCL 1.0 in the
// header's order. Programs loop over them, so they never grow.
var racketLists = map[string]string{
	"cl_addressing_mode":       "ADDRESS_REPEAT ADDRESS_CLAMP_TO_EDGE ADDRESS_CLAMP ADDRESS_NONE",
	"cl_build_status":          "BUILD_NONE BUILD_ERROR BUILD_SUCCESS BUILD_IN_PROGRESS",
	"cl_channel_order":         "R A INTENSITY LUMINANCE RG RA RGB RGBA ARGB BGRA",
	"cl_device_type":           "DEVICE_TYPE_CPU DEVICE_TYPE_GPU DEVICE_TYPE_ACCELERATOR DEVICE_TYPE_DEFAULT DEVICE_TYPE_ALL",
	"cl_event_info":            "EVENT_COMMAND_QUEUE EVENT_COMMAND_TYPE EVENT_COMMAND_EXECUTION_STATUS EVENT_REFERENCE_COUNT",
	"cl_program_info":          "PROGRAM_REFERENCE_COUNT PROGRAM_CONTEXT PROGRAM_NUM_DEVICES PROGRAM_DEVICES PROGRAM_SOURCE PROGRAM_BINARY_SIZES",
	"cl_sampler_info":          "SAMPLER_REFERENCE_COUNT SAMPLER_CONTEXT SAMPLER_ADDRESSING_MODE SAMPLER_FILTER_MODE SAMPLER_NORMALIZED_COORDS",
	"command_execution_status": "QUEUED SUBMITTED RUNNING COMPLETE",
	"cl_command_type": `COMMAND_NDRANGE_KERNEL COMMAND_TASK COMMAND_NATIVE_KERNEL COMMAND_READ_BUFFER COMMAND_WRITE_BUFFER COMMAND_COPY_BUFFER
		COMMAND_READ_IMAGE COMMAND_WRITE_IMAGE COMMAND_COPY_IMAGE COMMAND_COPY_BUFFER_TO_IMAGE COMMAND_COPY_IMAGE_TO_BUFFER COMMAND_MAP_BUFFER
		COMMAND_MAP_IMAGE COMMAND_UNMAP_MEM_OBJECT COMMAND_MARKER COMMAND_ACQUIRE_GL_OBJECTS COMMAND_RELEASE_GL_OBJECTS`,
	"cl_mem_object_type": `MEM_OBJECT_BUFFER MEM_OBJECT_IMAGE1D MEM_OBJECT_IMAGE1D_BUFFER MEM_OBJECT_IMAGE1D_ARRAY
		MEM_OBJECT_IMAGE2D MEM_OBJECT_IMAGE2D_ARRAY MEM_OBJECT_IMAGE3D`,
}

// listed gives the symbols in the group's list: those of Racket's package, or all of a newer group.
func (e *enum) listed() value {
	if names, ok := racketLists[e.group]; ok {
		return interp.List(each(strings.Fields(names), func(name string) value { return interp.Symbol("CL_" + name) })...)
	}
	members := slices.DeleteFunc(slices.Clone(e.members), func(c opencl.Constant) bool { return c.Since > 10 })
	if len(members) == 0 {
		members = e.members
	}
	return interp.List(each(members, func(c opencl.Constant) value { return interp.Symbol(c.Name) })...)
}

func (e *enum) declareList(name string) builtin {
	return constant(name, "Lists symbols of "+e.group+". Where Racket's package has this list, later versions add nothing to it.",
		"(andmap _"+e.group+"/c "+name+") => #t", e.listed)
}

// untyped are the groups whose values stand in lists of properties, or alone, and have no C type here.
var untyped = []string{"cl_context_properties", "cl_device_partition_property", "cl_khronos_vendor_id", "cl_error"}

func enumBuiltins(all []builtin) []builtin {
	for _, e := range enums().ordered {
		doc := "The number of a " + e.group + ". The symbol of the same name does as well."
		for i := range e.members {
			c := &e.members[i]
			all = append(all, builtin{Sig: c.Name, Doc: doc, Example: c.Name + " => " + strconv.FormatInt(c.Value, 10),
				Make: func(*interp.Interp) value { return interp.Int(c.Value) }})
		}
		if !slices.Contains(untyped, e.group) {
			all = append(e.declare(all), e.declareList(e.name+"-values"))
		}
	}
	return append(all,
		procedure("(CL_MAKE_VERSION major minor patch) -> integer", "Packs a cl_version.", "(CL_MAKE_VERSION 3 0 1) => 12582913",
			func(c *call) value { return interp.Int(packVersion(c.size(0), c.size(1), c.size(2))) }),
		versionPart("MAJOR", 22, 0x3ff, "3"), versionPart("MINOR", 12, 0x3ff, "2"), versionPart("PATCH", 0, 0xfff, "1"))
}

func packVersion(major, minor, patch int) int { return major&0x3ff<<22 | minor&0x3ff<<12 | patch&0xfff }

func versionPart(part string, shift, mask int, example string) builtin {
	return procedure("(CL_VERSION_"+part+" version) -> integer", "Gives one number of a cl_version.",
		"(CL_VERSION_"+part+" (CL_MAKE_VERSION 3 2 1)) => "+example, func(c *call) value { return interp.Int(c.size(0) >> shift & mask) })
}
