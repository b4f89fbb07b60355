package dtype

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestVectorSizes(t *testing.T) {
	for name, size := range map[string]int{"half": 2, "uchar3": 4, "float3": 16, "float4": 16, "double16": 128} {
		if typ, _ := Lookup(name); typ.Size != size || typ.Align != size {
			t.Errorf("%s: size %d, alignment %d; want %d", name, typ.Size, typ.Align, size)
		}
	}
	if _, ok := Float.Vector(5); ok {
		t.Error("float5 exists")
	}
}

func TestStructLayoutAndDeclaration(t *testing.T) {
	x, _ := ArrayOf(UInt.Type(), 2)
	z, _ := ArrayOf(UInt.Type(), 3)
	inner, err := Struct("my-thing", []Field{{Name: "x", Type: x}, {Name: "y", Type: Float.Type()}, {Name: "z", Type: z}})
	if err != nil || inner.Size != 24 || inner.Fields[1].Offset != 8 || inner.Fields[2].Offset != 12 {
		t.Fatalf("got %+v, %v", inner, err)
	}
	float3, _ := Float.Vector(3)
	outer, _ := Struct("outer", []Field{{Name: "ok?", Type: Char.Type()}, {Name: "local", Type: float3}, {Name: "t", Type: inner}})
	if outer.Size != 64 || outer.Leaves()[4] != (Leaf{UInt, 32}) || outer.LeafPath(8) != ".t.z[1]" || outer.LeafPath(3) != ".local_.s2" {
		t.Errorf("got %+v", outer)
	}
	want := "typedef struct my_thing { uint x[2]; float y; uint z[3]; } my_thing;\n" +
		"typedef struct outer { char ok_3f; float3 local_; my_thing t; } outer;\n"
	if got := Declarations(outer, inner, float3); got != want {
		t.Errorf("got\n%s", got)
	}
	again, _ := Struct(inner.Name, inner.Fields)
	shorter, _ := Struct(inner.Name, inner.Fields[:2])
	if !again.Equal(inner) || shorter.Equal(inner) || Int.Type().Equal(UInt.Type()) {
		t.Error("Equal is wrong")
	}
	if _, err := Struct("s", []Field{{Name: "a-b", Type: x}, {Name: "a_b", Type: x}}); err == nil {
		t.Error("two fields with one C name were accepted")
	}
}

func TestHalfRoundsToNearestEven(t *testing.T) {
	for h := range uint16(0x7bff) {
		low, high := halfValue(h), halfValue(h+1)
		middle := (low + high) / 2
		got := []uint16{halfBits(low), halfBits(math.Nextafter(middle, 0)), halfBits(middle), halfBits(math.Nextafter(middle, 1e9)), halfBits(-low)}
		if want := []uint16{h, h, h + h&1, h + 1, h | 0x8000}; !slices.Equal(got, want) {
			t.Fatalf("around %#x: got %#x, want %#x", h, got, want)
		}
	}
	if halfValue(0x3c00) != 1 || halfValue(0x7bff) != maxHalf || Half.Text([]byte{0x66, 0x2e}) != "0.1" {
		t.Error("known values are wrong")
	}
}

func TestRanges(t *testing.T) {
	b := make([]byte, 8)
	for want, err := range map[string]error{
		"outside the range of int":         Int.PutInt(b, 1<<40),
		"range of uint, 0 to 4294967295":   UInt.PutInt(b, -1),
		"-128 to 127":                      Char.PutUint(b, 128),
		"1.5 is not a whole number":        Int.PutFloat(b, 1.5),
		"NaN is not a whole number":        Int.PutFloat(b, math.NaN()),
		"+Inf is outside the range":        ULong.PutFloat(b, math.Inf(1)),
		"1e+39 is too large for float":     Float.PutFloat(b, 1e39),
		"70000 is too large for half":      Half.PutInt(b, 70000),
		"more than the limit of 1 PiB":     Shape{1 << 40, 0, 1 << 40}.Check(1),
		"shape (2 -1) has a negative leng": Shape{2, -1}.Check(1),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for s := Char; s <= ULong; s++ {
		least, greatest := s.Range()
		if s.PutInt(b, least) != nil || s.Float(b) != float64(least) || s.PutUint(b, greatest) != nil || s.Uint(b) != greatest {
			t.Errorf("%s does not hold the ends of its range", s)
		}
	}
}

func TestBoolAndComplex(t *testing.T) {
	for name, storage := range map[string]string{"bool": "uchar", "complex64": "float2", "complex128": "double2"} {
		typ, _ := Named(name)
		stored, _ := Lookup(storage)
		if typ.Storage() != stored || typ.Size != stored.Size || typ.Align != stored.Align || typ.Equal(stored) {
			t.Errorf("%s is not a type of its own with the layout of %s: %+v", name, storage, typ)
		}
		if _, ok := Lookup(name); ok {
			t.Errorf("%s is taken for a name in C, where a typedef may give it any meaning", name)
		}
	}
	b := make([]byte, 8)
	if err := Complex64.PutComplex(b, 1.5-2i); err != nil || Complex64.Complex(b) != 1.5-2i || Float.Float(b[4:]) != -2 {
		t.Errorf("got %v, %v", b, err)
	}
	if Complex64.PutComplex(b, 1e39i) == nil || Bool.PutInt(b, 2) == nil || Bool.Uint([]byte{7}) != 1 {
		t.Error("a value out of range was accepted")
	}
	mixed, _ := Struct("mixed", []Field{{Name: "ok", Type: Bool.Type()}, {Name: "z", Type: Complex64}})
	if got := Declarations(mixed); got != "typedef struct mixed { uchar ok; float2 z; } mixed;\n" || mixed.Size != 16 {
		t.Errorf("got %s", got)
	}
}
