package paramtype

import "testing"

func TestClassify(t *testing.T) {
	for _, c := range []struct {
		declared    Declared
		kind        Kind
		typeName    string
		size        int
		declaration string
	}{
		{Declared{Type: "unsigned int", Space: "private"}, Value, "uint", 4, "unsigned int x"},
		{Declared{Type: "float3", Space: "private"}, Value, "float3", 16, "float3 x"},
		{Declared{Type: "real", Space: "private"}, Value, "real", 0, "real x"},
		{Declared{Type: "float*", Space: "global", Const: true}, Array, "float", 4, "global const float *x"},
		{Declared{Type: "atomic_int*", Space: "local"}, Local, "int", 4, "local atomic_int *x"},
		{Declared{Type: "void*", Space: "global"}, Array, "any type", 0, "global void *x"},
		{Declared{Type: "struct globals*", Space: "constant"}, Array, "struct globals", 0, "constant struct globals *x"},
		{Declared{Type: "__global float[2][3]*", Space: "global"}, Array, "float", 24, "global float (*x)[2][3]"},
		{Declared{Type: "float __global [3]*", Space: "global"}, Array, "float", 12, "global float (*x)[3]"},
		{Declared{Type: "short (*)[3]", Space: "local"}, Local, "short", 6, "local short (*x)[3]"},
		{Declared{Type: "picture", Space: "global", ReadWrite: true}, Image, "any type", 0, "picture x"},
		{Declared{Type: "sampler_t", Space: "private"}, Sampler, "any type", 0, "sampler_t x"},
		{Declared{Type: "int", Space: "global", Pipe: true, ReadOnly: true}, Pipe, "any type", 0, "int x"},
	} {
		c.declared.Name = "x"
		p := Classify(c.declared)
		if p.Kind != c.kind || p.TypeName() != c.typeName || p.Size() != c.size || p.Declaration != c.declaration {
			t.Errorf("%q is %q, of kind %d, type %s and size %d",
				c.declared.Type, p.Declaration, p.Kind, p.TypeName(), p.Size())
		}
	}
}

func FuzzClassify(f *testing.F) {
	f.Add("__global float[2][3]*")
	f.Fuzz(func(t *testing.T, text string) {
		if p := Classify(Declared{Type: text, Space: "global"}); p.Type != nil && p.Named != nil {
			t.Errorf("%q has two types", text)
		}
	})
}
