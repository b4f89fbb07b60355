package indexing

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/array/cltemplate"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Take gives the elements of a at the indices along an axis, which is one of a's or [Whole]. The shape of the indices
// takes the place of that axis. A negative index counts from the end.
func Take(e *cltemplate.Engine, a, indices *device.Array, axis int) (*device.Array, error) {
	s, err := newSelection(e, a, indices, axis)
	if err != nil {
		return nil, err
	}
	return s.session.Make(a.Type, s.shape, func(out *device.Array) error {
		if err := s.check(); err != nil || a.Len() == 0 {
			return err
		}
		return s.gather(device.Words(out, a, s.innerToMerge()))
	})
}

// gather is a map over the selection. Its operands are the index, and a counter that runs through the other
// dimensions of a. Both arrays are views of words.
func (s *selection) gather(out, a *device.Array) error {
	offset, strides, _ := a.Layout()
	places := numberingOf(a.Shape[s.first:s.end], strides[s.first:s.end])
	room := max(len(places), 1)
	indices, err := s.indices.ReshapeView(slices.Concat(s.indices.Shape, slices.Repeat([]int{1}, len(a.Shape)-s.end)))
	if err != nil {
		return err
	}
	others := parallel.Counter{
		Start: offset, Steps: slices.Concat(strides[:s.first], make([]int, len(s.indices.Shape)), strides[s.end:]),
	}
	return mapperOf(s.session).Map(out, parallel.Elements{
		Shape:    out.Shape,
		Operands: []parallel.Operand{{Type: indices.Type, Array: indices}, {Type: dtype.Long.Type(), Counter: &others}},
		Map: closureOf(s.session, taker{a.Type, room, s.engine.Checked},
			device.Long(s.places()), device.Longs(places.numbers(room)...), device.Arg{Array: a, Whole: true}),
	}, nil)
}

// A taker loads one word of a selection.
type taker struct {
	word    *dtype.Type
	room    int
	checked bool
}

const takerSource = `%s take(long index, long others, long places, const numbering n, global const %[1]s *from)
{
	return from[others + numbering_locate(n, numbering_of_index(index, places))];
}
`

func (r taker) function() *parallel.Function {
	return &parallel.Function{
		Name: "take", Source: fmt.Sprintf(takerSource, r.word), Preamble: []string{numberingPreamble(r.room)},
		Result: r.word, MayRace: r.checked,
		Params: []parallel.Param{
			valueParam("long", "take_places"), valueParam("numbering", "take_numbering"),
			arrayParam("the elements", r.word.Name, "take_from", true),
		},
	}
}
