package chart

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
)

//go:embed thin.cl
var thinSource string

// longestRead is the most elements that are read back whole. Examining them takes less time than a build does.
const longestRead = 1 << 20

// OnDevice is the elements of a one-dimensional array of scalars. A long one stays where it is.
func OnDevice(a *device.Array) (Values, error) {
	if a.Len() > longestRead {
		return deviceValues{a, lanesFor(a.Session())}, nil
	}
	data := make([]byte, a.Size())
	return OnHost(a.Type.Scalar, data), a.Read(0, data)
}

// lanesFor is how many work-items share a run. A GPU wants a warp to read neighbouring elements.
func lanesFor(s *device.Session) int {
	if s.IsCPU {
		return 1
	}
	return 32
}

type deviceValues struct {
	*device.Array
	lanes int
}

// A laneResult is what one work-item of the kernel survey writes. An index is -1 if there is none.
type laneResult struct {
	Least       int64
	Low         uint64
	Greatest    int64
	High        uint64
	Flaw, Flaws int64
}

func (d deviceValues) survey(edges []int, positiveOnly bool) ([]findings, error) {
	flag := make([]byte, dtype.UInt.Size())
	if positiveOnly {
		flag[0] = 1
	}
	count := len(edges) - 1
	results := make([]laneResult, count*d.lanes)
	global := []int{d.lanes, count}
	data, err := d.run("survey", global, edges, dtype.ULong, binary.Size(results), device.Arg{Value: flag})
	if err != nil {
		return nil, err
	}
	if _, err := binary.Decode(data, binary.LittleEndian, results); err != nil {
		return nil, err
	}
	surveyed := make([]findings, count)
	for i := range surveyed {
		surveyed[i] = merge(results[i*d.lanes:][:d.lanes])
	}
	return surveyed, nil
}

// merge combines what the lanes found in one run.
func merge(lanes []laneResult) findings {
	all := lanes[0]
	for _, lane := range lanes[1:] {
		isLower := lane.Low < all.Low || lane.Low == all.Low && lane.Least < all.Least
		if lane.Least >= 0 && (all.Least < 0 || isLower) {
			all.Least, all.Low = lane.Least, lane.Low
		}
		isHigher := lane.High > all.High || lane.High == all.High && lane.Greatest < all.Greatest
		if lane.Greatest >= 0 && (all.Greatest < 0 || isHigher) {
			all.Greatest, all.High = lane.Greatest, lane.High
		}
		if lane.Flaw >= 0 && (all.Flaw < 0 || lane.Flaw < all.Flaw) {
			all.Flaw = lane.Flaw
		}
		all.Flaws += lane.Flaws
	}
	return findings{int(all.Least), int(all.Greatest), int(all.Flaw), int(all.Flaws)}
}

func (d deviceValues) at(wanted []int) ([]float64, error) {
	scalar := d.Type.Scalar
	data, err := d.run("gather", []int{len(wanted)}, wanted, bitsOf(scalar), len(wanted)*scalar.Size())
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(wanted))
	for i := range values {
		values[i] = hostValues{scalar, data}.value(i)
	}
	return values, nil
}

// run launches a kernel of thin.cl on the array, a list of indices and any more arguments, and reads its result.
func (d deviceValues) run(name string, global, list []int, result dtype.Scalar, size int, more ...device.Arg) (
	[]byte, error,
) {
	s := d.Session()
	program, err := s.Build(device.Source{Name: "thin.cl", Text: macrosFor(d.Type.Scalar) + thinSource, Trusted: true})
	if err != nil {
		return nil, err
	}
	kernel, err := program.Kernel(name)
	if err != nil {
		return nil, err
	}
	var packed []byte
	for _, index := range list {
		packed = binary.LittleEndian.AppendUint64(packed, uint64(index))
	}
	given, err := s.Upload(dtype.ULong.Type(), dtype.Shape{len(list)}, packed)
	if err != nil {
		return nil, err
	}
	defer given.Free()
	found, err := s.Temp(result.Type(), dtype.Shape{size / result.Size()})
	if err != nil {
		return nil, err
	}
	defer found.Free()
	args := append([]device.Arg{{Array: d.Array}, {Array: given}}, more...)
	if err := kernel.Launch(device.Range{Global: global}, append(args, device.Arg{Array: found})); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	return data, found.Read(0, data)
}

// bitsOf is the unsigned type with the size of s.
func bitsOf(s dtype.Scalar) dtype.Scalar {
	return map[int]dtype.Scalar{1: dtype.UChar, 2: dtype.UShort, 4: dtype.UInt, 8: dtype.ULong}[s.Size()]
}

// macrosFor defines what thin.cl needs to know of a type.
func macrosFor(s dtype.Scalar) string {
	var sign, infinite uint64
	if !s.IsUnsigned() {
		sign = 1 << (8*s.Size() - 1)
	}
	if s.IsFloat() {
		bits := make([]byte, s.Size())
		_ = s.PutFloat(bits, math.Inf(1)) // Every float type has an infinity.
		infinite = s.Uint(bits)
	}
	return fmt.Sprintf("#define BITS %s\n#define SIGN ((BITS)%#xUL)\n#define INFINITE ((BITS)%#xUL)\n",
		bitsOf(s), sign, infinite)
}
