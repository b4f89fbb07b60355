// Package series makes counted and random arrays. It knows no Lisp.
//
// Number n of a series is a function of n and the seed alone, in integer arithmetic. So the host and every device make
// the same numbers, in any order. A large array is made by a kernel (device.go). A small one, or one of structs, is
// streamed from the host, which needs no build.
package series

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"

	"github.com/clrepl/clrepl/internal/dtype"
)

// rangeStream has the elements of a [Range].
func rangeStream(t *dtype.Type, shape dtype.Shape) (*dtype.Stream, error) {
	if !t.Builtin() {
		return nil, fmt.Errorf("%s is a struct, and a range is of numbers", t)
	} else if t.Kind == dtype.KindComplex {
		return complexRange(t, shape), nil
	} else if err := t.Scalar.PutInt(make([]byte, 8), int64(max(shape.Len()*t.Len-1, 0))); err != nil {
		return nil, err
	}
	return generate(t, shape, func(dst []byte, stride int, s dtype.Scalar, n, step uint64) {
		for at := 0; at < len(dst); at, n = at+stride, n+step {
			switch s {
			case dtype.Float:
				binary.LittleEndian.PutUint32(dst[at:], math.Float32bits(float32(int64(n))))
			case dtype.Int, dtype.UInt:
				binary.LittleEndian.PutUint32(dst[at:], uint32(n))
			default:
				_ = s.PutUint(dst[at:], n) // the last was checked
			}
		}
	}), nil
}

// complexRange counts along the real axis. The even numbers of its series are the real parts.
func complexRange(t *dtype.Type, shape dtype.Shape) *dtype.Stream {
	return generate(t, shape, func(dst []byte, stride int, s dtype.Scalar, n, step uint64) {
		for at := 0; at < len(dst) && n%2 == 0; at, n = at+stride, n+step {
			_ = s.PutUint(dst[at:], n/2) // a float holds any count
		}
	})
}

// NewSeed is a seed for those who gave none.
func NewSeed() uint64 { return rand.Uint64() }

// randomStream has the elements of a [Random] array. Number n is output n of SplitMix64.
func randomStream(t *dtype.Type, shape dtype.Shape, seed uint64) *dtype.Stream {
	start := mix(seed) // or near seeds would give the same numbers, shifted
	return generate(t, shape, func(dst []byte, stride int, s dtype.Scalar, n, step uint64) {
		size := s.Size()
		for at := 0; at < len(dst); at, n = at+stride, n+step {
			switch bits := mix(start + (n+1)*0x9e3779b97f4a7c15); s {
			case dtype.Float:
				binary.LittleEndian.PutUint32(dst[at:], math.Float32bits(float32(int32(bits>>40))*0x1p-24))
			case dtype.Double:
				binary.LittleEndian.PutUint64(dst[at:], math.Float64bits(float64(int64(bits>>11))*0x1p-53))
			case dtype.Bool:
				dst[at] = byte(bits >> 63)
			case dtype.Half:
				_ = s.PutFloat(dst[at:], float64(bits>>53)*0x1p-11)
			default:
				for i := range size {
					dst[at+i] = byte(bits >> (8 * i))
				}
			}
		}
	})
}

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A fill stores an s at every stride bytes of dst: the numbers n, n+step and so on of the series.
type fill func(dst []byte, stride int, s dtype.Scalar, n, step uint64)

func generate(t *dtype.Type, shape dtype.Shape, f fill) *dtype.Stream {
	return &dtype.Stream{Type: t, Shape: shape, Data: &reader{t: t, count: shape.Len(), fill: f}}
}

// leastShare is the fewest numbers that are worth a thread.
const leastShare = 1 << 16

type reader struct {
	t           *dtype.Type
	done, count int
	fill        fill
	pending     []byte // the rest of an element that did not fit
}

func (r *reader) Read(p []byte) (int, error) {
	if len(r.pending) == 0 {
		if r.done == r.count {
			return 0, io.EOF
		} else if len(p) >= r.t.Size {
			return r.next(p), nil
		}
		r.pending = make([]byte, r.t.Size)
		r.next(r.pending)
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

func (r *reader) next(p []byte) int {
	count, leaves := min(len(p)/r.t.Size, r.count-r.done), r.t.Leaves()
	p = p[:count*r.t.Size]
	if r.t.Kind != dtype.KindScalar {
		clear(p)
	}
	part := func(from int, dst []byte) {
		for i, leaf := range leaves {
			r.fill(dst[leaf.Offset:], r.t.Size, leaf.Scalar, uint64((r.done+from)*len(leaves)+i), uint64(len(leaves)))
		}
	}
	share := max(leastShare/len(leaves), count/runtime.GOMAXPROCS(0)) + 1
	var group sync.WaitGroup
	for from := share; from < count; from += share {
		group.Go(func() { part(from, p[from*r.t.Size:min(from+share, count)*r.t.Size]) })
	}
	part(0, p[:min(share, count)*r.t.Size])
	group.Wait()
	r.done += count
	return len(p)
}
