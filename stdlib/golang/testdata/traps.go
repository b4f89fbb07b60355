// What yaegi gets wrong unaided, or the guards could break. It must print the same interpreted and compiled.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"
	"unsafe"
)

var (
	start = pairSum()
	bump  = func(n int) int {
		for range 2 {
			n++
		}
		return n
	}
)

func init() { start++ }

func pair() (int, int) { return 1, 2 }

func pairSum() int {
	a, b := pair()
	return a + b
}

func deferring() {
	for i := range 2 {
		defer fmt.Println("turn", bump(i))
		defer fmt.Println(bump(i))
		defer func() { fmt.Println("closure", i) }()
		w, v := &worker{i}, worker{i + 10}
		defer w.report()
		defer v.report()
		v.n++
	}
	x := 1
	defer fmt.Println("x was", x)
	x = 2
	defer fmt.Println(pair())

	var total func(int) int
	total = func(n int) int {
		if n == 0 {
			return 0
		}
		return n + total(n-1)
	}
	report := func() { fmt.Println("x is", x, total(3)) }
	defer report()
	defer func() { report() }()
	_, cancel := context.WithCancel(context.Background())
	defer cancel()
}

func attempt(f func()) (caught string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
			caught = "nothing"
		case string:
			caught = "string " + r
		case error:
			caught = "error " + r.Error()
		}
	}()
	f()
	return ""
}

type worker struct{ n int }

func (w *worker) run(out chan int, factor float64) { out <- w.n * int(factor) }

func (w *worker) report() { fmt.Println("worker", w.n) }

func describe(x any) string {
	switch v := x.(type) {
	case nil, bool:
		return fmt.Sprint("simple ", v)
	case int:
		if v < 0 {
			break
		}
		return fmt.Sprint(v + 1)
	case *worker:
		return fmt.Sprint("worker ", v.n)
	case error:
		return "error " + v.Error()
	case fmt.Stringer:
		return "stringer " + v.String()
	default:
		return "other"
	}
	return "negative"
}

func send(out chan int, b int8) { out <- int(b) }

func concurrent() {
	var group sync.WaitGroup
	var mutex sync.Mutex
	sum := 0
	for i := 0; i < 10; i++ {
		group.Add(1)
		go func(k int, _ float32) {
			defer group.Done()
			mutex.Lock()
			defer mutex.Unlock()
			sum += k
		}(i, 1)
	}
	group.Wait()

	out, w := make(chan int), &worker{4}
	go w.run(out, 2)
	w = &worker{5}
	fmt.Println(sum, <-out)
	go send(out, math.MaxInt8)
	fmt.Println(<-out)
	go close(out)
	select {
	case _, open := <-out:
		fmt.Println(open)
	case <-time.After(time.Minute):
	}
}

func second(_ string, n int) int { return n }

func (worker) constant(string) int { return 3 }

func swapped(a, b int) (x, y int) {
	x, y = a, b
	return y, x
}

func assigning() {
	a, b := []int{1}, worker{2}
	var c, d = []int{3}, &worker{4}
	fmt.Println(a, b.n, c, d.n)
	a, b = []int{b.n}, worker{a[0]}
	a, e := c, a
	fmt.Println(a, b.n, e)
}

func jumping() {
outer:
	for i := 0; i < 3; i++ {
		for j := 0; j < 3; j++ {
			if j == 1 {
				continue outer
			} else if i == 2 {
				break outer
			}
			fmt.Println(i, j)
		}
	}
	k := 0
again:
	if k++; k < 3 {
		goto again
	}
	switch k {
	case 3:
		fmt.Println("three")
		fallthrough
	case 4:
		fmt.Println("four")
	}
	var closures []func() int
	for i := 0; i < 2; i++ {
		closures = append(closures, func() int { return i })
	}
	fmt.Println(closures[0](), closures[1]())
}

func sum[T int | float64](xs []T) T {
	var total T
	for _, x := range xs {
		total += x
	}
	return total
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func said(n int) (int, error) {
	fmt.Println("said", n)
	return n, nil
}

func spreading() {
	next := func() int { return must(said(1)) }
	total := next() + must(said(2))*must(said(must(said(3))+1))
	if n := must(said(total)); n > 0 {
		fmt.Println(must(time.ParseDuration("90s")).Minutes(), string(must(json.Marshal([]int{n, next()}))))
	}
	for _, c := range must(json.Marshal(total)) {
		var n = must(said(int(c)))
		fmt.Println(n > 100 && next() > 0, must(said(n)))
	}
	fmt.Println(attempt(func() { must(time.ParseDuration("x")) }))
	words := strings.Fields("b c a")
	fmt.Println(slices.Contains(words, "c"), slices.Index(words, "a"), slices.Max([]string(words)))
}

func generic() {
	spreading()
	a, f := 3, float32(2.5)
	fmt.Println(min(a, 2), max(1, a, 7), min(1, f), max(1, 2.5), max("a", "b"), min(time.Second, time.Minute), max(a), max(0, math.NaN()))
	fmt.Println(sum([]int{1, 2}), sum([]float64{1.5}))

	s := []int{3, 1, 1, 2}
	sorted := slices.Clone(s)
	slices.Sort(sorted)
	fmt.Println(s, sorted, slices.IsSorted(s), slices.Min(s), slices.Max(s), slices.Equal(s, sorted), slices.Index(s, 2), slices.Contains(s, 5))
	fmt.Println(slices.Concat(s, sorted, s), slices.Repeat(s, 2), slices.Insert([]int{1, 2}, 1, 7, 8), slices.Insert([]float32{1}, 1, 2))
	fmt.Println(slices.BinarySearch(sorted, 2))
	fmt.Println(slices.BinarySearch([]float64{0.5, 1.5}, 1))
	slices.Reverse(sorted)
	slices.SortFunc(s, func(a, b int) int { return cmp.Compare(b, a) })
	fmt.Println(slices.Equal(s, sorted), slices.Compact(sorted))
	slices.SortStableFunc(s, func(a, b int) int { return a%2 - b%2 })
	fmt.Println(slices.DeleteFunc(slices.Delete(s, 0, 1), func(n int) bool { return n == 3 }))

	m := map[string]int{"a": 1}
	other := maps.Clone(m)
	maps.Copy(other, map[string]int{"b": 2})
	fmt.Println(other, maps.Equal(m, other), maps.Equal(m, m))
	clear(m)
	clear(s)
	fmt.Println(m, s)
}

type byLength []string

func (b byLength) Len() int           { return len(b) }
func (b byLength) Less(i, j int) bool { return len(b[i]) < len(b[j]) }
func (b byLength) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }

type celsius struct {
	Degrees int `json:"c"`
}

func (c celsius) String() string { return fmt.Sprint(c.Degrees, "°") }

type failure struct{}

func (*failure) Error() string { return "failed" }

func fail() error { return &failure{} }

func main() {
	n := flag.Int("n", 0, "a number")
	flag.Parse()
	fmt.Println(*n, flag.Args(), len(os.Args), start)
	fmt.Println(math.Pi, math.MaxFloat32, math.SmallestNonzeroFloat64, uint64(math.MaxUint64), string(os.PathSeparator), unsafe.Sizeof(int16(0)))

	deferring()
	fmt.Println(attempt(func() {}), attempt(func() { panic("x") }), attempt(func() { panic(errors.New("y")) }))
	for _, x := range []any{nil, true, 1, -1, &worker{2}, os.ErrExist, fail(), time.Second, 2.5} {
		fmt.Println(describe(x))
	}
	fmt.Println(describe(&worker{3}))
	for _, x := range []any{nil, []int{1}, os.ErrExist, fail()} {
		err, ok := x.(error)
		fmt.Println(err, ok)
	}
	fmt.Println(swapped(1, 2))
	fmt.Println(strings.Map(func(rune) rune { return 'x' }, "ab"), strings.Map(func(_ rune) rune { return 'y' }, "ab"), second("a", 2), worker{}.constant("b"))
	concurrent()
	assigning()
	jumping()
	generic()

	words := byLength{"ccc", "a", "bb"}
	sort.Sort(words)
	text, err := json.Marshal(celsius{3})
	fmt.Println(words, celsius{3}, string(text), err, fmt.Errorf("it %w", fail()))

	defer fmt.Println("os.Exit runs no deferred call")
	os.Exit(0)
}
