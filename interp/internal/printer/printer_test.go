package printer

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
)

var point = &value.StructType{Name: "p", Fields: []string{"x", "y"}, Transparent: true}

func count(n int) []value.Value {
	items := make([]value.Value, n)
	for i := range items {
		items[i] = value.Int(i)
	}
	return items
}

func show(t *testing.T, v value.Value, o Options) string {
	t.Helper()
	text, err := String(v, o)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

type path struct{}

func (*path) String() string        { return "#<path:a>" }
func (*path) DisplayString() string { return "a" }

type bag struct{ content value.Value }

func (*bag) ConstructorName() string              { return "bag" }
func (b *bag) Parts(yield func(value.Value) bool) { yield(b.content) }

func TestTheThreeModes(t *testing.T) {
	one, a := value.Int(1), value.Symbol("a")
	p := point.New(one, a)
	loop := value.NewVector(count(2))
	loop.Vector().Items[0] = loop
	shared := value.List(one)
	hash := table.NewMutable(0)
	hash.Put(a, p)
	opaque := &value.StructType{Name: "o", Fields: []string{"x"}}
	half := &value.StructType{Name: "h", Parent: opaque, Fields: []string{"x", "y"}, Transparent: true}
	mpair := value.Object(&value.MutablePair{Car: one, Cdr: value.Object(&value.MutablePair{Car: a, Cdr: value.Null})})
	for _, c := range []struct {
		v                     value.Value
		print, write, display string
	}{
		{value.List(one, value.NewString("x\n"), value.Char(' ')), `'(1 "x\n" #\space)`, `(1 "x\n" #\space)`, "(1 x\n  )"},
		{value.List(a, p), `(list 'a (p 1 'a))`, `(a #(struct:p 1 a))`, `(a #(struct:p 1 a))`},
		{value.ListWithTail(count(2), p), `(list* 0 1 (p 1 'a))`, `(0 1 . #(struct:p 1 a))`, `(0 1 . #(struct:p 1 a))`},
		{value.List(shared, shared, loop), `'(#0=(1) #0# #1=#(#1# 1))`, `(#0=(1) #0# #1=#(#1# 1))`, `(#0=(1) #0# #1=#(#1# 1))`},
		{value.List(value.Symbol("quote"), value.Symbol("1")), `''|1|`, `(quote |1|)`, `(quote 1)`},
		{hash.Value(), `(hash 'a (p 1 'a))`, `#hash((a . #(struct:p 1 a)))`, `#hash((a . #(struct:p 1 a)))`},
		{half.New(one, one), `(h ... 1)`, `#(struct:h ... 1)`, `#(struct:h ... 1)`},
		{mpair, `(mcons 1 (mcons 'a '()))`, `{1 a}`, `{1 a}`},
		{value.NewBox(value.Object(&path{})), `'#&#<path:a>`, `#&#<path:a>`, `#&a`},
		{value.Object(&bag{a}), `(bag 'a)`, `#<bag: a>`, `#<bag: a>`},
		{value.Object(new(int)), `#<go *int>`, `#<go *int>`, `#<go *int>`},
	} {
		for mode, want := range map[Mode]string{Print: c.print, Write: c.write, Display: c.display} {
			if got := show(t, c.v, Options{Mode: mode}); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestDataAMillionDeep(t *testing.T) {
	const depth = 1_000_000
	v := value.Null
	for range depth {
		v = value.List(v)
	}
	if got := show(t, v, Options{Mode: Write}); got != strings.Repeat("(", depth+1)+strings.Repeat(")", depth+1) {
		t.Errorf("got %d bytes", len(got))
	}
	if got := show(t, v, Options{Mode: Print, Brief: true, Width: 80}); len(got) > 3*briefValues {
		t.Errorf("the brief form has %d bytes", len(got))
	}
}

func TestSharedDataOfExponentialSize(t *testing.T) {
	v := value.NewString("λ")
	for range 200 {
		v = value.List(v, v)
	}
	if got := show(t, v, Options{MaxLength: 256}); utf8.RuneCountInString(got) != 256 || !strings.HasSuffix(got, "...") {
		t.Errorf("got %s", got)
	}
	stop := errors.New("stop")
	if _, err := String(v, Options{Spend: func(int) error { return stop }}); !errors.Is(err, stop) {
		t.Errorf("got %v", err)
	}
}

func TestBriefNotesWhatItLeavesOut(t *testing.T) {
	hash := table.NewMutable(0)
	for _, key := range count(500) {
		hash.Put(key, key)
	}
	for ending, v := range map[string]value.Value{
		"99 ... [1000 elements])": value.List(count(1000)...),
		"99 ... [101 elements])":  value.NewVector(count(101)),
		"98 99)":                  value.NewVector(count(100)),
		") ... [500 elements])":   hash.Value(),
		"0.0 ... [300 elements])": value.NewFlVector(make([]float64, 300)),
		`λ"... [9000 characters]`: value.NewString(strings.Repeat("λ", 9000)),
	} {
		got := show(t, v, Options{Mode: Print, Brief: true, Width: 60})
		if !strings.HasSuffix(strings.Join(strings.Fields(got), " "), ending) {
			t.Errorf("%s does not end in %s", got, ending)
		}
	}
}

func TestLayout(t *testing.T) {
	row := value.List(count(6)...)
	for _, c := range []struct {
		v     value.Value
		brief bool
		want  string
	}{
		{row, false, "'(0 1 2 3 4 5)"},
		{value.NewVector([]value.Value{row, row}), false, "'#((0 1 2 3 4 5)\n   (0 1 2 3 4 5))"},
		{point.New(row, row), false, "(p\n '(0 1 2 3 4 5)\n '(0 1 2 3 4 5))"},
		{value.List(count(14)...), true, "'(0 1 2 3 4 5 6 7 8\n  9 10 11 12 13)"},
	} {
		if got := show(t, c.v, Options{Mode: Print, Width: 20, Brief: c.brief}); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}
