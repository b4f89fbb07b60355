package cl

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
)

// dataHelpers are the part of opencl/utils that needs no device.
func dataHelpers() []builtin {
	return []builtin{
		{Sig: "(fill-random:_cl_uint memory count:index [most:index=255]) -> void", Doc: "Fills memory with count random uints from 0 to most. It obeys random-seed.",
			Example: "(let ([v (u32vector 9 9)]) (fill-random:_cl_uint v 2 0) (u32vector->list v)) => '(0 0)",
			Fn: func(in *interp.Interp, args []value) (value, error) {
				return fillIntegers(in, scalarOf(dtype.UInt), args, newGenerator(in))
			}},
		{Sig: "(fill-random:_cl_uchar memory count:index [most:index=255] [seed:index=123]) -> void", Doc: "Fills memory with count random bytes from 0 to most, the same for the same seed.",
			Example: `(let ([b (make-bytes 2 9)]) (fill-random:_cl_uchar b 2 0) (bytes->list b)) => '(0 0)`,
			Fn: func(in *interp.Interp, args []value) (value, error) {
				return fillIntegers(in, scalarOf(dtype.UChar), args, rand.New(rand.NewPCG(uint64(args[3].Or(interp.Int(123)).Int()), 0)))
			}},
		{Sig: "(fill-random:_cl_float memory count:index [most:real=10]) -> void", Doc: "Fills memory with count random floats between 0 and most. It obeys random-seed.",
			Example: "(let ([v (f32vector -1)]) (fill-random:_cl_float v 1 5) (<= 0 (f32vector-ref v 0) 5)) => #t", Fn: fillFloats},
		{Sig: "(compare reference data count:index [epsilon:real=0.001]) -> boolean", Fn: compare,
			Doc:     "Tells whether count floats of data match those of reference: whether the L2 norm of their difference is at most epsilon times that of reference. A NaN never matches.",
			Example: "(compare (f32vector 3 4) (f32vector 3 4.001) 2) => #t"},
		{Sig: "(convert-argb-to-rgba pixels) -> void", Doc: "Moves the first byte of each four to their end, in place.", Fn: rotatePixels(1),
			Example: `(let ([p (bytes-copy #"argb")]) (convert-argb-to-rgba p) p) => #"rgba"`},
		{Sig: "(convert-rgba-to-argb pixels) -> void", Doc: "Moves the last byte of each four to their start, in place.", Fn: rotatePixels(3),
			Example: `(let ([p (bytes-copy #"rgba")]) (convert-rgba-to-argb p) p) => #"argb"`},
		{Sig: "(print-array title memory count:index [most:index=256]) -> void", Doc: "Prints a title and count uints, or the first most of them.",
			Example: `(with-output-to-string (λ () (print-array "n" (u32vector 7 8) 2 1))) => "\nn:\n7 ...\n"`,
			Fn:      printArray(func(word uint32) value { return interp.Int(word) })},
		{Sig: "(print-array:_cl_float title memory count:index [most:index=256]) -> void", Doc: "Prints a title and count floats, or the first most of them.",
			Example: `(with-output-to-string (λ () (print-array:_cl_float "x" (f32vector 0.5) 1))) => "\nx:\n0.5 \n"`,
			Fn:      printArray(func(word uint32) value { return interp.Float(float64(math.Float32frombits(word))) })},
		{Sig: "(time-real work:procedure) -> real", Doc: "Calls work and gives the seconds that it took by the wall clock.", Example: "(< (time-real void) 60) => #t",
			Fn: func(in *interp.Interp, args []value) (value, error) {
				start := time.Now()
				_, err := in.Apply(args[0])
				return interp.Float(time.Since(start).Seconds()), err
			}},
		{Sig: "(cvector->vector cvector) -> vector", Doc: "Copies the elements of a cvector into a vector.", Example: "(cvector->vector (cvector _int 1 2)) => '#(1 2)",
			Fn: func(in *interp.Interp, args []value) (value, error) {
				items, err := elements(in, "cvector", args[0])
				return interp.Vector(append([]value(nil), items...)...), err
			}},
	}
}

// itemsOf is the first count items of size bytes in host memory.
func itemsOf(in *interp.Interp, name string, v, count value, size int, use access) ([]byte, error) {
	if err := in.Spend(count.Int() / 64); err != nil {
		return nil, err
	}
	memory, err := hostMemory(name, v, use)
	if err != nil {
		return nil, err
	} else if count.Int() > len(memory.Bytes)/size {
		return nil, interp.ContractErrorf("%s has %d bytes, too few for %d items of %d bytes", name, len(memory.Bytes), count.Int(), size)
	}
	return memory.Bytes[:count.Int()*size], nil
}

func newGenerator(in *interp.Interp) *rand.Rand {
	return rand.New(rand.NewPCG(math.Float64bits(in.Random()), math.Float64bits(in.Random())))
}

func fillIntegers(in *interp.Interp, s scalar, args []value, generator *rand.Rand) (value, error) {
	most := args[2].Or(interp.Int(255))
	if !s.holds(most) {
		return interp.Void, refuse("most", s.what(), most)
	}
	data, err := itemsOf(in, "memory", args[0], args[1], s.size(), writing)
	for ; len(data) > 0; data = data[s.size():] {
		s.put(data, interp.Int(generator.IntN(most.Int()+1)))
	}
	return interp.Void, err
}

func fillFloats(in *interp.Interp, args []value) (value, error) {
	generator, most := newGenerator(in), float32(args[2].Or(interp.Int(10)).Float())
	data, err := itemsOf(in, "memory", args[0], args[1], 4, writing)
	for ; len(data) > 0; data = data[4:] {
		binary.NativeEndian.PutUint32(data, math.Float32bits(most*generator.Float32()))
	}
	return interp.Void, err
}

func compare(in *interp.Interp, args []value) (value, error) {
	reference, err := itemsOf(in, "reference", args[0], args[2], 4, reading)
	if err != nil {
		return interp.Void, err
	}
	data, err := itemsOf(in, "data", args[1], args[2], 4, reading)
	var squaredError, squaredNorm float64
	for i := 0; i < len(data); i += 4 {
		want := float64(math.Float32frombits(binary.NativeEndian.Uint32(reference[i:])))
		got := float64(math.Float32frombits(binary.NativeEndian.Uint32(data[i:])))
		if got != want {
			squaredError += (got - want) * (got - want)
		}
		// An infinite norm would excuse any error.
		if !math.IsInf(want, 0) {
			squaredNorm += want * want
		}
	}
	return interp.Bool(math.Sqrt(squaredError) <= args[3].Or(interp.Float(0.001)).Float()*math.Sqrt(squaredNorm)), err
}

// rotatePixels moves the first count bytes of each pixel to its end.
func rotatePixels(count int) interp.Func {
	return func(_ *interp.Interp, args []value) (value, error) {
		memory, err := hostMemory("pixels", args[0], writing)
		if err != nil {
			return interp.Void, err
		} else if len(memory.Bytes)%4 != 0 {
			return interp.Void, interp.ContractErrorf("%d bytes are not a whole number of 4-byte pixels", len(memory.Bytes))
		}
		for rest := memory.Bytes; len(rest) > 0; rest = rest[4:] {
			pixel := binary.BigEndian.Uint32(rest)
			binary.BigEndian.PutUint32(rest, pixel<<(8*count)|pixel>>(32-8*count))
		}
		return interp.Void, nil
	}
}

func printArray(decode func(uint32) value) interp.Func {
	return func(in *interp.Interp, args []value) (value, error) {
		count := args[2].Int()
		shown := min(count, args[3].Or(interp.Int(256)).Int())
		data, err := itemsOf(in, "memory", args[1], interp.Int(shown), 4, reading)
		if err != nil {
			return interp.Void, err
		}
		var text strings.Builder
		for ; len(data) > 0; data = data[4:] {
			text.WriteString(decode(binary.NativeEndian.Uint32(data)).String() + " ")
		}
		if shown < count {
			text.WriteString("...")
		}
		title := args[0].Text()
		if title == "" && args[0].Kind() != interp.KindString {
			title = args[0].String()
		}
		_, err = fmt.Fprintf(in.Stdout(), "\n%s:\n%s\n", title, &text)
		return interp.Void, err
	}
}
