package array_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/bindings/array"
)

// The tests here build few kernels.

type Particle struct {
	Alive bool
	Pos   [3]float32 `array:"float3"`
	Tags  [2]int16
}

func roundTrip[T any](t *testing.T, d array.Device, elements T, as array.Type, shape ...int) {
	t.Helper()
	a := must(d.From(t.Context(), elements, array.As(as)))
	if a.Type() != as || !slices.Equal(a.Shape(), shape) {
		t.Errorf("%v became %s %v", elements, a.Type(), a.Shape())
	}
	holds(t, a, elements)
}

func TestGoValuesComeBackAsTheyWent(t *testing.T) {
	d := newDevice(t)
	roundTrip(t, d, [][]float32{{1, 2, 3}, {4, 5, 6}}, array.Float, 2, 3)
	roundTrip(t, d, [2][1]int{{math.MinInt64}, {7}}, array.Long, 2, 1)
	roundTrip(t, d, []float64{0.5, 65504, math.Inf(-1)}, array.Half, 3)
	roundTrip(t, d, []bool{true, false}, array.Bool, 2)
	roundTrip(t, d, []complex128{1 + 2i}, array.Complex64, 1)
	roundTrip(t, d, [][3]int8{{1, 2, 3}, {4, 5, 6}}, "int3", 2)
	roundTrip(t, d, []float32{1, 2, 3, 4, 5, 6}, "float2", 3)
	roundTrip(t, d, uint64(math.MaxUint64), array.ULong)
	roundTrip(t, d, [][]uint8{{}, {}}, array.UChar, 2, 0)

	particle := must(array.TypeOf(Particle{}))
	if particle != "particle{alive bool; pos float3; tags [2]short}" || particle.Size() != 48 {
		t.Errorf("got %s of %d bytes", particle, particle.Size())
	}
	roundTrip(t, d, []Particle{{true, [3]float32{1, 2, 3}, [2]int16{4, 5}}, {}}, particle, 2)
	if got := must(d.From(t.Context(), []Particle{})).Type(); got != particle {
		t.Errorf("got %s", got)
	}
}

func TestReadingAndWriting(t *testing.T) {
	ctx, d := t.Context(), newDevice(t)
	a := must(d.Zeros(ctx, array.Int, 2, 2))
	check(a.Write(ctx, []int{1, 2, 3, 4}))
	check(must(a.Section(array.At(-1))).Write(ctx, 9))
	rows := [][]float64{{0, 0}, {0, 0}}
	check(a.Read(ctx, rows))
	if !slices.Equal(slices.Concat(rows...), []float64{1, 2, 9, 9}) || a.String() != "[[1 2]\n [9 9]]" {
		t.Errorf("got %v and %v", rows, a)
	}
	check(a.Write(ctx, must(d.Range(ctx, array.Int, 2, 2))))
	holds(t, must(a.Reshape(ctx, -1)), []int32{0, 1, 2, 3})
	holds(t, must(d.Full(ctx, "short2", []int{2}, []int{1, -1})), [][]int{{1, -1}, {1, -1}})
	holds(t, must(a.CopyTo(ctx, newDevice(t))), []int32{0, 1, 2, 3})
	if diff := must(a.Diff(ctx, []float64{0, 1, 2.5, 3})); diff != "1 of 4 elements differ (rtol 1e-05, atol 1e-08)\n"+
		"  first at (1 0): 2, expected 2.5\n  worst at (1 0): 2, expected 2.5" {
		t.Error(diff)
	}
	if got := must(d.From(ctx, []bool{true, false})).String(); got != "[true false]" {
		t.Error(got)
	}
	if must(a.AllClose(ctx, 1)) || !must(a.AllClose(ctx, 1, array.Tolerance(0, 2))) {
		t.Error("the tolerance is not heeded")
	}
}

func TestFieldsInAnotherOrderAreRefused(t *testing.T) {
	type XY struct{ X, Y float32 }
	type YX struct{ Y, X float32 }
	type Renamed struct{ East, North float64 }
	ctx, d := t.Context(), newDevice(t)
	points := must(d.From(ctx, []XY{{X: 1, Y: 2}}))
	holds(t, points, []Renamed{{1, 2}})
	holds(t, must(points.Field("Y")), 2)
	const words = "Y is not in the same place"
	fails(t, errorOf(array.Fetch[[]YX](ctx, points)), words)
	fails(t, points.Write(ctx, []YX{{Y: 2, X: 1}}), words)
	fails(t, errorOf(d.From(ctx, []YX{{}}, array.As("float2"))), words)
	lines := must(d.From(ctx, []struct{ Ends [2]XY }{{}}))
	fails(t, errorOf(array.Fetch[[]struct{ Ends [2]YX }](ctx, lines)), "Ends."+words)
}

func TestViewsShareTheirElements(t *testing.T) {
	ctx, d := t.Context(), newDevice(t)
	a := must(d.Range(ctx, array.Float, 3, 4))
	// Single elements are read and written with no kernel.
	at := func(a *array.Array, i, j int) *array.Array { return must(a.Section(array.At(i), array.At(j))) }
	holds(t, at(must(a.Section(array.Stride(array.Edge, array.Edge, -2), array.Span(1, -1))), 0, -1), 10)
	holds(t, at(must(a.Transpose()), 1, 2), 9)
	vectors := must(a.ViewAs("float4"))
	check(must(must(vectors.Field("w")).Section(array.At(0))).Write(ctx, -1))
	holds(t, must(must(vectors.Lane(3)).Section(array.At(0))), -1)
	holds(t, must(a.Section(array.At(0))), []int{0, 1, 2, -1})
}

func TestMistakesAreErrors(t *testing.T) {
	type nested []nested
	ctx, d := t.Context(), newDevice(t)
	a := must(d.From(ctx, [][]int64{{1, 1<<24 + 1}, {-1, 0}}))
	freed := must(a.Copy(ctx))
	check(freed.Free(ctx))
	three := must(d.Zeros(ctx, array.Int, 3))
	var none *array.Array
	for words, err := range map[string]error{
		"array: From: the rows differ in length":  errorOf(d.From(ctx, [][]int{{1}, {2, 3}})),
		"at (1): 300 is outside the range":        errorOf(d.From(ctx, []int{1, 300}, array.As(array.UChar))),
		"no type for a Go string":                 errorOf(d.From(ctx, []string{"1"})),
		"no type for a Go array_test.nested":      errorOf(d.From(ctx, nested{})),
		"a Go complex128 does not match float":    errorOf(d.From(ctx, 1i, array.As(array.Float))),
		"needs a last dimension of 4":             errorOf(d.From(ctx, []int{1, 2, 3}, array.As("int4"))),
		`there is no type "float32"`:              errorOf(d.Zeros(ctx, "float32", 1)),
		"negative":                                errorOf(d.Zeros(ctx, array.Int, -1)),
		"16777217 does not fit exactly":           errorOf(array.Fetch[[]float32](ctx, a)),
		"at (1 0): -1 is outside the range":       errorOf(array.Fetch[[][]uint](ctx, a)),
		"long (2 2) does not fit a Go int":        errorOf(array.Fetch[int](ctx, a)),
		"has the length 3, where 4 is needed":     a.Read(ctx, make([]int64, 3)),
		"this is a int":                           a.Read(ctx, 1),
		"the shape (3), and its place has (2 2)":  a.Write(ctx, []int{1, 2, 3}),
		"does not take the option Descending":     errorOf(a.Sum(ctx, array.Descending())),
		"along one axis, and got 2":               errorOf(a.Sort(ctx, array.Axis(0, 1))),
		"the option Axis is given twice":          errorOf(a.Sum(ctx, array.Axis(0), array.Axis(1))),
		"are a mask of bool (2)":                  errorOf(a.Take(ctx, []bool{true, false})),
		"array: Fetch: the array is nil":          errorOf(array.Fetch[int](ctx, none)),
		"write complex_mul(a, b)":                 errorOf(a.Reduce(ctx, array.Complex64, "a * b", 1)),
		"no axis 2":                               errorOf(a.Max(ctx, array.Axis(2))),
		"the array was freed":                     errorOf(freed.Copy(ctx)),
		"array: Sum: the array is nil":            errorOf(none.Sum(ctx)),
		"array: MatMul: the array is nil":         errorOf(a.MatMul(ctx, new(array.Array))),
		"did not come from Open":                  errorOf(array.Device{}.Zeros(ctx, array.Int)),
		"different runtimes":                      errorOf(a.Dot(ctx, must(a.CopyTo(ctx, newDevice(t))))),
		"devices of the arrays' own runtime":      errorOf(a.Sum(ctx, array.On(newDevice(t)))),
		"use Copy first":                          errorOf(must(a.Transpose()).Buffer(ctx)),
		"use Field or ViewAs":                     errorOf(must(a.ViewAs("long2")).FFT(ctx)),
		"long2 cannot be converted to long":       errorOf(must(a.ViewAs("long2")).Convert(ctx, array.Long)),
		"(2 2) and (3)":                           mapError(t, "x + y", array.Args{"x": a, "y": three}),
		"y: it takes an array, a number":          mapError(t, "x + y", array.Args{"x": a, "y": []int{1}}),
		`"int" cannot be the name of a variable`:  mapError(t, "x", array.Args{"x": a, "int": 1}),
		"y must be the same for every element":    errorOf(a.Filter(ctx, "x > y", array.Args{"y": a})),
		"it needs at least one array":             mapError(t, "1", nil),
		"takes halves one at a time, and not hal": mapError(t, "x.x", array.Args{"x": must(a.ViewAs("half4"))}),
	} {
		fails(t, err, words)
	}
}

func TestANilArrayPanicsByNameWhereThereIsNoError(t *testing.T) {
	for name, use := range map[string]func(*array.Array){
		"Type":       func(a *array.Array) { a.Type() },
		"Shape":      func(a *array.Array) { a.Shape() },
		"Len":        func(a *array.Array) { a.Len() },
		"Contiguous": func(a *array.Array) { a.Contiguous() },
		"Device":     func(a *array.Array) { a.Device() },
		"Over":       func(a *array.Array) { array.Over(a) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				err, _ := recover().(error)
				fails(t, err, "array: "+name+": the array is nil")
			}()
			use(nil)
		})
	}
}

func mapError(t *testing.T, expression string, args array.Args) error {
	return errorOf(array.Map(t.Context(), array.Float, expression, args))
}

func TestFiles(t *testing.T) {
	ctx, d := t.Context(), newDevice(t)
	t.Chdir(t.TempDir())
	want := [][]float32{{1, 2.5}, {3, 4}}
	a := must(d.From(ctx, want))
	for _, name := range []string{"a.npy", "a.csv"} {
		check(a.Save(ctx, name))
		holds(t, must(d.Load(ctx, name, array.As(array.Float))), want)
	}
	for _, elements := range []any{[]bool{true}, []complex64{1i}, []complex128{1i}} {
		saved := must(d.From(ctx, elements))
		check(saved.Save(ctx, "own.npy"))
		if got := must(d.Load(ctx, "own.npy")); got.Type() != saved.Type() || got.String() != saved.String() {
			t.Errorf("%v came back as %v of %s", saved, got, got.Type())
		}
	}
	check(array.SaveArchive(ctx, "a.npz", map[string]*array.Array{"a": a, "mask": must(d.From(ctx, []bool{true}))}))
	loaded := must(d.LoadArchive(ctx, "a.npz"))
	holds(t, loaded["a"], want)
	holds(t, loaded["mask"], []bool{true})
	fails(t, errorOf(d.Load(ctx, "a.npz")), "a.npz: this is a ZIP archive, such as .npz or .xlsx; use LoadArchive")
	fails(t, a.Save(ctx, filepath.Join("missing", "a.npy")), "no such file")

	check(os.WriteFile("t.csv", []byte("title\nx;y\n# 1;2\n1,5;2\nlost;3\n"), 0o600))
	options := []array.Option{
		array.SkipRows(1), array.Delimiter(';'), array.Decimal(','), array.Header(true), array.Comments(true),
		array.Columns("y", 0), array.As(array.Float),
	}
	fails(t, errorOf(d.Load(ctx, "t.csv", options...)), "LeaveOutRows(5) leaves the row out")
	holds(t, must(d.Load(ctx, "t.csv", append(options, array.LeaveOutRows(5))...)), [][]float32{{2, 1.5}})
}
