package expression

import (
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/dtype"
)

func complexRequest(t testing.TB, text string) Request {
	fields := []dtype.Field{{Name: "z", Type: dtype.Complex64}, {Name: "r", Type: dtype.Float.Type()}}
	wave, err := dtype.Struct("wave", fields)
	if err != nil {
		t.Fatal(err)
	}
	return Request{Name: "f", Text: text, Result: dtype.Complex64, Elements: []Variable{
		{"z", dtype.Complex64}, {"w", dtype.Complex64}, {"r", dtype.Float.Type()}, {"p", wave},
	}}
}

func TestWhatCGetsWrongForComplexNumbersIsRefused(t *testing.T) {
	const both, product = "both parts", "complex_mul"
	for text, want := range map[string]string{
		"z * w":                                 product + "(a, b)\n  z * w\n    ^",
		"2 * -z * (w - z)":                      product,
		"z * (float2)(cos(r), sin(r))":          product,
		"p.z * w":                               product,
		"wave q = p; q.z * q.z":                 product,
		"float2 t[2] = {z, w}; t[0] * t[1]":     product,
		"float2 a = 0, b = 0; a *= b; a":        product,
		"if (r > 0) z = z * z; z":               product,
		"complex_mul(z, w) * convert_float2(w)": product,
		"r / z":                                 "complex_div",
		"z + 1":                                 both,
		"r - z * 2":                             both,
		"z += z.x; z":                           both,
		"r > 0 ? z : 1":                         both,
		"float2 t = 1; t":                       both,
		"(float2)(r)":                           both,
		"z + (float2)r":                         both,
		"complex_div(1, z)":                     both,
		"distance(z, 1.0f)":                     both,
		"dot(r, z)":                             both,
		"mix(z, 1.0f, r)":                       both,
		"mix(z, z, w)":                          "apply mix",
		"wave q; q.z = z; q.z * w":              product,
		"wave q; q.z = 1; q.z":                  both,
		"((wave){z, r}).z * w":                  product,
		"exp(z)":                                "apply exp",
		"native_sqrt(z + w)":                    "apply native_sqrt",
		"z == w ? z : w":                        "apply ==",
		"float2 t = 0; for (int i = 0; i < 9; i++) { t = t * t + z; } t": product,
	} {
		if _, err := complexRequest(t, text).function(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestWhatCGetsRightForComplexNumbersIsTaken(t *testing.T) {
	for _, text := range []string{
		"z + w - p.z", "r * z / 2 + w * 1e-3f", "z * (float)-r + w", "z * (unsigned int)(r) + w", "r + 1",
		"z.x * w.y + p.r", "-z /* * w */",
		"(float2)(z.x, -z.y) + (float2)(r, 0)", "(float2)(r, 0).x + 1", "length(z) > 1 ? normalize(z) : 0.0f",
		"dot(z, w) + exp(z.x)", "exp(z.x) * (float2)(cos(z.y), sin(z.y))", "complex_div((float2)(1, 0), z.yx) + w",
		"const float2 t = {1, 0}; float s = t.x, u = 2; t * s * u + z", "r > 1 ? z : r < 0 ? w : (float2)(0)",
		"float2 t = 0; int n = 0; while (n++ < 9 && length(t) < 2) t = complex_mul(t, t) + z; n + 1",
		"if (r) z = w; else (z) = -w; z", "mix(z, w, r) + z", "(float2){1, 2} + z", "z * (r > 0) + w * sizeof(float)",
		"distance(z, w) + distance(z, 0) + distance(r, 1.0f)", "mix(r, 1.0f, r) * z", "wave q; q.r = 1; q.r * w",
	} {
		if _, err := complexRequest(t, text).function(); err != nil {
			t.Errorf("%q gave %v", text, err)
		}
	}
	pair, _ := dtype.Float.Vector(2)
	if _, err := (Request{Text: "v * v + 1", Result: pair, Elements: []Variable{{"v", pair}}}).function(); err != nil {
		t.Errorf("vectors with no complex number beside them gave %v", err)
	}
}

// The check ends on any text, and its errors point into that text.
func FuzzComplexCheck(f *testing.F) {
	f.Add("float2 t[2] = {z, (float2)(r, 0)}; for (;;) t[0].x++; r ? exp(p.z) : /* */ -w")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := scan(text)
		if err != nil {
			return
		}
		if err := complexRequest(t, text).checkComplex(s.code); err != nil && !strings.HasSuffix(err.Error(), "^") {
			t.Errorf("%q gave %v", text, err)
		}
	})
}
