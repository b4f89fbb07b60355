package table

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/interp/internal/value"
)

func wrapped(v value.Value, depth int) value.Value {
	for range depth {
		v = value.List(v)
	}
	return v
}

// Each makes a new key for a number, equal to the last one that it made for that number.
var keyMakers = map[string]func(int) value.Value{
	"fixnum":    func(i int) value.Value { return value.Int(i * 7919) },
	"wide":      func(i int) value.Value { return value.Int(-i << 40) },
	"string":    func(i int) value.Value { return value.NewString(fmt.Sprint("the key ", i)) },
	"symbol":    func(i int) value.Value { return value.Symbol(fmt.Sprint("s", i)) },
	"list":      func(i int) value.Value { return value.List(value.Int(i/9), value.Float(float64(i%9))) },
	"colliding": func(i int) value.Value { return value.Cons(value.Int(i/5), wrapped(value.Int(i), hashedDepth)) },
}

func TestTablesAgreeWithAMap(t *testing.T) {
	for name, key := range keyMakers {
		for _, table := range []*Table{NewMutable(ByEqual), NewPersistent(ByEqual)} {
			random := rand.New(rand.NewPCG(1, 2))
			model := map[int]int{}
			for step := range 12_000 {
				i := random.IntN(1200)
				// Phases of growth and of shrinking take turns.
				if random.IntN(10) < 1+step/3000%2*8 {
					table.Delete(key(i))
					delete(model, i)
				} else {
					table.Put(key(i), value.Int(step))
					model[i] = step
				}
				i = random.IntN(1200)
				want, present := model[i]
				if got, found := table.Get(key(i)); found != present || found && got.Int() != want || table.Len() != len(model) {
					t.Fatalf("%s, step %d: key %d gives %v %v, want %v %v", name, step, i, got.Int(), found, want, present)
				}
			}
			rebuilt := table.Fresh()
			for i, v := range model {
				rebuilt.Fill(key(i), value.Int(v))
			}
			if !mustEqual(t, table.Value(), rebuilt.Value()) || Hash(ByEqual, table.Value()) != Hash(ByEqual, rebuilt.Value()) {
				t.Errorf("%s: the order of insertion matters", name)
			}
			changed := table.Copy()
			for k := range table.All {
				changed.Put(k, value.False)
				break
			}
			if mustEqual(t, table.Value(), changed.Value()) {
				t.Errorf("%s: changing a copy changed the original", name)
			}
		}
	}
}

func TestAPassSurvivesChanges(t *testing.T) {
	table := NewMutable(ByEq)
	var want, got []int
	for i := range 100 {
		table.Put(value.Int(i), value.Void)
		want = append(want, i)
	}
	for key := range table.All {
		got = append(got, key.Int())
		for range 10 {
			table.Delete(key)
			table.Put(key, value.Void)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("visited %v", got)
	}
	visits := 0
	for range table.All {
		visits++
		table.Clear()
	}
	if visits != 1 {
		t.Errorf("%d visits to a cleared table", visits)
	}
}

func mustEqual(t *testing.T, a, b value.Value) bool {
	t.Helper()
	equal, err := Equal(a, b, nil)
	if err != nil {
		t.Fatal(err)
	}
	return equal
}

func setOf(members ...value.Value) value.Value {
	s := &Set{NewPersistent(ByEqual)}
	for _, member := range members {
		s.Add(member)
	}
	return s.Value()
}

type label struct{ text string }

func (l *label) HashText() string { return l.text }

func (l *label) EqualTo(other any) bool {
	o, ok := other.(*label)
	return ok && *o == *l
}

func TestEqualTellsShapesApart(t *testing.T) {
	point := &value.StructType{Name: "point", Transparent: true}
	shapes := map[string]func(value.Value) value.Value{
		"bignum": func(v value.Value) value.Value { return value.BigInt(new(big.Int).Lsh(big.NewInt(v.Int64()), 99)) },
		"bytes":  func(v value.Value) value.Value { return value.NewBytes([]byte{byte(v.Int())}) },
		"floats": func(v value.Value) value.Value { return value.NewFlVector([]float64{math.NaN(), float64(v.Int())}) },
		"struct": func(v value.Value) value.Value { return point.New(value.Null, v) },
		"mpair":  func(v value.Value) value.Value { return value.Object(&value.MutablePair{Cdr: v}) },
		"opt-in": func(v value.Value) value.Value { return value.Object(&label{fmt.Sprint(v.Int())}) },
		"deep":   func(v value.Value) value.Value { return wrapped(v, 1_000_000) },
		"deep sets": func(v value.Value) value.Value {
			for range 10_000 {
				v = setOf(v)
			}
			return v
		},
		"shared": func(v value.Value) value.Value {
			shared := value.Null
			for range 500 {
				shared = value.Cons(shared, shared)
			}
			return value.Cons(shared, v)
		},
		"cyclic": func(v value.Value) value.Value {
			ring := value.NewVector(make([]value.Value, 3))
			copy(ring.Vector().Items, []value.Value{ring, value.NewBox(ring), v})
			return ring
		},
	}
	for name, shape := range shapes {
		a, b := shape(value.Int(1)), shape(value.Int(1))
		if !mustEqual(t, a, b) || Hash(ByEqual, a) != Hash(ByEqual, b) {
			t.Errorf("%s: two alike differ", name)
		}
		if mustEqual(t, a, shape(value.Int(2))) || mustEqual(t, a, setOf()) {
			t.Errorf("%s: two unlike are equal", name)
		}
	}
}

func TestTangledKeysAreRefused(t *testing.T) {
	tangle := func() value.Value {
		v := value.Null
		for range 2 * maxTrialDepth {
			v = setOf(wrapped(v, hashedDepth+1), wrapped(value.Int(0), hashedDepth+1))
		}
		return v
	}
	if _, err := Equal(tangle(), tangle(), nil); !errors.Is(err, errTangled) {
		t.Errorf("got %v", err)
	}
}

func TestEqualStopsWhenToldTo(t *testing.T) {
	stop := errors.New("stop")
	if _, err := Equal(wrapped(value.Null, 9), wrapped(value.Null, 9), func(int) error { return stop }); !errors.Is(err, stop) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFillAndRead(b *testing.B) {
	for _, name := range []string{"fixnum", "symbol", "string"} {
		keys := make([]value.Value, 500_000)
		for i := range keys {
			keys[i] = keyMakers[name](i)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				table := NewMutable(ByEqual)
				for _, key := range keys {
					table.Put(key, key)
				}
				for _, key := range keys {
					table.Get(key)
				}
			}
		})
	}
}
