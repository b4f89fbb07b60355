package cl

import (
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/extinfo"
	"github.com/clrepl/clrepl/interp"
)

// extensionQuery finds the query of an extension, or of OpenCL 3.1, that a symbol names in a group.
func extensionQuery(group string, key value) (extinfo.Query, bool) {
	if key.Kind() != interp.KindSymbol {
		return extinfo.Query{}, false
	}
	query, found := extinfo.Named(key.Text())
	return query, found && query.Group == group
}

// extensionNames lists the symbols that extensionQuery finds in a group.
func extensionNames(group string) []string {
	var names []string
	for _, query := range extinfo.All() {
		if query.Group == group {
			names = append(names, query.CoreName())
		}
	}
	return names
}

// infoKey reads the key of a query: a number, or the symbol of a core query or of an extension's.
func (c *call) infoKey(i int, group string) opencl.InfoKey {
	if query, ok := extensionQuery(group, c.args[i]); ok {
		return opencl.InfoKey(query.Key)
	}
	if group == extinfo.Device && c.args[i] == interp.Symbol("CL_DEVICE_MAX_WORK_GROUP_SIZES") {
		return opencl.DEVICE_MAX_WORK_GROUP_SIZES
	}
	return opencl.InfoKey(c.enum(i, group))
}

// extensionAnswer converts the answer to an extension's query in the way that those of core queries are.
func (c *call) extensionAnswer(query extinfo.Query, info opencl.Info) value {
	switch {
	case query.Bits != nil:
		names, unnamed := query.BitNames(info.Uint())
		bits := each(names, interp.Symbol)
		if unnamed != 0 {
			bits = append(bits, interp.Int(unnamed))
		}
		return interp.List(bits...)
	case query.Answer == extinfo.Uints:
		return cvector(c, interp.Scalar("uint32"), opencl.Values[uint32](info.Bytes), interp.Int)
	case query.Answer == extinfo.Texts:
		return interp.Vector(each(info.Binaries, interp.Bytes)...)
	}
	return c.answer(info, string(query.Answer))
}

func suggestedLocalSize(c *call) value {
	dimensions := c.dimensions(2)
	r := opencl.Range{Global: c.extent(3, dimensions, nil), Offset: c.extent(4, dimensions, nil)}
	return interp.Vector(each(must(c.queue(0).SuggestedLocalSize(c.kernel(1), r)), interp.Int)...)
}
