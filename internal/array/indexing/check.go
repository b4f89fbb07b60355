package indexing

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/array/parallel"
	"github.com/clrepl/clrepl/internal/dtype"
)

// mostCheckedOnHost is how many indices are read as quickly as a kernel's verdict on them, and with no build.
const mostCheckedOnHost = 4096

// check gives an error for the first index that is out of range, and waits for the device to do so. In a recording,
// each replay checks the indices that it finds.
func (s *selection) check() error {
	if s.indices.Len() == 0 {
		return nil
	}
	return s.session.Host.Enqueue(func() error {
		t, suspects, err := s.suspects()
		if err != nil {
			return err
		}
		for index := range slices.Chunk(suspects, t.Size()) {
			if err := s.checkOne(t, index); err != nil {
				return err
			}
		}
		return nil
	})
}

// suspects gives some indices as bytes, with their type. If any index is out of range, the first such is among them.
func (s *selection) suspects() (dtype.Scalar, []byte, error) {
	if s.indices.Len() <= mostCheckedOnHost {
		all := make([]byte, s.indices.Size())
		return s.indices.Type.Scalar, all, s.indices.Read(0, all)
	}
	wide := dtype.Long
	if s.indices.Type.Scalar.IsUnsigned() {
		wide = dtype.ULong
	}
	in := parallel.Of(s.indices)
	in.Map = closureOf(s.session, strayIndex{wide}, device.Long(s.places()))
	first, err := mapperOf(s.session).Reduce(closureOf(s.session, firstNonzero{wide}), wide.Type(), in, nil)
	return wide, first, err
}

func (s *selection) checkOne(t dtype.Scalar, index []byte) error {
	places := s.places()
	if t.IsUnsigned() && t.Uint(index) < uint64(places) {
		return nil
	}
	if !t.IsUnsigned() && t.Int(index) >= int64(-places) && t.Int(index) < int64(places) {
		return nil
	}
	if s.axis == Whole {
		return device.Misusef("the index %s is out of range for the %d elements of the shape %v",
			t.Text(index), places, s.from)
	}
	return device.OutOfRange(t.Text(index), s.axis, s.from)
}

// strayIndex gives an index that is out of range as it is, and any other as 0.
type strayIndex struct{ wide dtype.Scalar }

func (r strayIndex) function() *parallel.Function {
	const source = "%s stray(%[1]s index, long places)\n" +
		"{ return (ulong)(index < 0 ? ~index : index) < places ? 0 : index; }\n"
	return &parallel.Function{
		Name: "stray", Source: fmt.Sprintf(source, r.wide), Result: r.wide.Type(),
		Params: []parallel.Param{valueParam("long", "stray_places")},
	}
}

// firstNonzero gives the first of two numbers that is not 0, if either is.
type firstNonzero struct{ wide dtype.Scalar }

func (r firstNonzero) function() *parallel.Function {
	const source = "%s first_nonzero(%[1]s a, %[1]s b) { return a ? a : b; }\n"
	return &parallel.Function{Name: "first_nonzero", Source: fmt.Sprintf(source, r.wide), Result: r.wide.Type()}
}
