// A script's own types in interfaces, in generic code and in compiled code.
// It must print the same interpreted and compiled.
package main

import (
	"bufio"
	"container/heap"
	"container/list"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"text/template"
	"time"
	"unicode/utf8"
)

type (
	opened struct{ ID int }
	closed struct{ ID int }
	meters float64
	shape  interface{ Area() meters }
	square struct{ side meters }
)

func (s square) Area() meters    { return s.side * s.side }
func (s *square) Grow(by meters) { s.side += by }

func identity() {
	for _, x := range []any{opened{1}, closed{1}, &closed{2}, meters(3), 3.0, []meters{4}, square{2}, struct{ ID int }{1}, nil} {
		switch x := x.(type) {
		case opened, *closed:
			fmt.Printf("one of two: %T\n", x)
		case closed:
			fmt.Println("closed", x.ID)
		case meters:
			fmt.Println("meters", x+1)
		case shape:
			fmt.Println("shape", x.Area())
		default:
			fmt.Printf("other: %T %v\n", x, x)
		}
	}
	s := &square{1}
	var a, b shape = s, s
	var copies []shape
	for range 3 {
		s.Grow(1)
		copies = append(copies, *s)
	}
	area, grow := s.Area, (*square).Grow
	grow(s, 10)
	fmt.Println(a == b, a == shape(&square{14}), copies, area(), shape.Area(a), slices.Contains(copies, shape(square{3})))
	counts := map[any]int{opened{1}: 1, closed{1}: 2, meters(1): 3, 1.0: 4}
	fmt.Println(counts[opened{1}], counts[closed{1}], counts[meters(1)], counts[1.0], any(opened{1}) == any(closed{1}))

	type userKey struct{}
	type traceKey struct{}
	ctx := context.WithValue(context.WithValue(context.Background(), userKey{}, meters(1)), traceKey{}, "trace")
	queue := list.New()
	queue.PushBack(closed{9})
	_, isOpened := queue.Front().Value.(opened)
	fmt.Println(ctx.Value(userKey{}).(meters), isOpened, reflect.DeepEqual(opened{1}, closed{1}), reflect.DeepEqual(s, &square{14}))
}

type (
	password string
	level    int
	account  struct {
		Name     string
		Password password
		hidden   password
		Levels   map[level][]level
		Next     *account
		Wait     time.Duration
		Err      error
	}
)

func (password) String() string { return "***" }
func (l level) String() string  { return [...]string{"low", "high"}[l] }
func (l level) MarshalText() ([]byte, error) {
	return []byte(l.String()), nil
}

func printing() {
	a := account{"a", "secret", "plain", map[level][]level{1: {0}, 0: nil}, nil, time.Second, io.EOF}
	fmt.Printf("%v\n%+v\n%d %6v|%-6s|%q %x\n", a, &a, level(1), level(1), level(0), password("p"), []level{1})
	fmt.Printf("%#v %#v %[1]T %*T\n", opened{1}, []meters{1}, 16, square{})
	fmt.Print(password("a"), password("b"), level(0), level(1), "\n")
	fmt.Println(reflect.TypeOf(a).Name(), reflect.TypeOf(&a).Name(), reflect.TypeOf(&a).String(), reflect.TypeOf(a.Wait).Name())
	var none *square
	fmt.Println(none, []any{level(1), &tree{}}[0], utf8.RuneError, fmt.Sprintf("%T", utf8.RuneError))
}

type (
	notFound struct{ key string }
	wrapped  struct{ cause error }
	several  []error
	code     int
)

func (e *notFound) Error() string   { return "no " + e.key }
func (e wrapped) Error() string     { return "wrapped " + e.cause.Error() }
func (e wrapped) Unwrap() error     { return e.cause }
func (e several) Error() string     { return "several" }
func (e several) Unwrap() []error   { return e }
func (c code) Error() string        { return "code" }
func (c code) Is(target error) bool { return target == os.ErrExist }
func (c code) Timeout() bool        { return true }

var errMissing = &notFound{"x"}

func failing() {
	var err error = several{fmt.Errorf("a: %w", wrapped{errMissing}), code(3)}
	var found *notFound
	var timeout interface{ Timeout() bool }
	c, isCode := errors.AsType[code](err)
	fmt.Println(errors.Is(err, errMissing), errors.Is(err, os.ErrExist), errors.Is(err, io.EOF), errors.Is(err, several{}))
	fmt.Println(errors.As(err, &found), found == errMissing, errors.As(err, &timeout), timeout.Timeout(), int(c), isCode)
	var typedNil *notFound
	err = typedNil
	fmt.Println(err == nil, errors.Unwrap(wrapped{errMissing}) == errMissing, err)
}

type (
	base  struct{ ID int }
	inner struct{ base }
	near  struct{}
	outer struct {
		inner
		near
		sync.Mutex
		*image.Point
		io.Reader `json:"-"`
		Name      string `json:"name"`
		secret    int
	}
	closer struct{ io.Reader }
	ints   []int
)

func (base) Kind() string    { return "base" }
func (b *base) Bump()        { b.ID++ }
func (near) Kind() string    { return "near" }
func (closer) Close() error  { return io.ErrClosedPipe }
func (h ints) Len() int      { return len(h) }
func (h ints) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h ints) Less(i, j int) bool {
	return h[i] < h[j]
}
func (h *ints) Push(x any) { *h = append(*h, x.(int)) }
func (h *ints) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func embedding() {
	o := &outer{Reader: strings.NewReader("line\n"), secret: 1}
	err := json.Unmarshal([]byte(`{"ID": 7, "X": 2, "name": "n"}`), o)
	var locker sync.Locker = o
	locker.Lock()
	any(o).(interface{ Bump() }).Bump()
	text, _ := json.Marshal(map[string]any{"o": o, "level": level(1)})
	line, _ := bufio.NewReader(o).ReadString('\n')
	fmt.Print(o.Kind(), o.Mul(2), o.TryLock(), err, string(text), line)
	var r io.Reader = closer{o}
	fmt.Println(r.(io.Closer).Close())
	h := &ints{5, 2}
	heap.Init(h)
	heap.Push(h, 1)
	fmt.Println(heap.Pop(h), heap.Pop(h))
	var page strings.Builder
	err = template.Must(template.New("").Parse("{{.e.ID}}")).Execute(&page, map[string]any{"e": opened{4}})
	fmt.Println(page.String(), err)
}

type (
	tree struct {
		Label    string
		Children []tree           `json:",omitempty"`
		Named    map[string]*tree `json:",omitempty"`
	}
	state func(n int) (int, state)
	nest  []nest
)

func countDown(n int) (int, state) {
	if n == 0 {
		return 0, nil
	}
	return n - 1, countDown
}

func recursive() {
	var t tree
	err := json.Unmarshal([]byte(`{"Label": "a", "Children": [{"Label": "b", "Named": {"c": {"Label": "c"}}}]}`), &t)
	text, _ := json.Marshal(t)
	fmt.Println(err, t.Children[0].Named["c"].Label, string(text))
	for n, next := 2, state(countDown); next != nil; n, next = next(n) {
		fmt.Print(n)
	}
	n := nest{nil}
	fmt.Println(append(n, n))
}

type stack[T any] struct {
	top *node[T]
}

type node[T any] struct {
	value T
	below *node[T]
}

func (s *stack[T]) Push(values ...T) {
	for _, v := range values {
		s.top = &node[T]{v, s.top}
	}
}

func (s stack[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for n := s.top; n != nil && yield(n.value); n = n.below {
		}
	}
}

func mapped[A, B any](items iter.Seq[A], f func(A) B) (results []B) {
	for item := range items {
		results = append(results, f(item))
	}
	return results
}

func half[T ~int | ~float64](x T) T { return x / 2 }

func generic() {
	var s stack[level]
	s.Push(0, 1)
	fmt.Printf("%T %v %v %v\n", s, mapped(s.All(), level.String), half(3), half(meters(3)))
	next, stop := iter.Pull2(slices.Backward(strings.Fields("a b")))
	defer stop()
	fmt.Println(next())
	m := maps.Collect(slices.All(slices.Collect(strings.SplitSeq("x,y,x", ","))))
	maps.DeleteFunc(m, func(k int, _ string) bool { return k == 1 })
	fmt.Println(slices.Sorted(maps.Keys(m)), slices.Compact(slices.Sorted(maps.Values(m))), slices.Collect(slices.Chunk(ints{1, 2, 3}, 2)))
	list := []int{1, 2, 3, 4}
	fmt.Println(slices.Replace(list, 0, 3, 9), list, slices.Compare(list, []int{9}), slices.MaxFunc(list, func(a, b int) int { return b - a }))
	var p atomic.Pointer[square]
	p.Store(&square{2})
	fmt.Println(p.Load().Area(), sync.OnceValue(func() level { return 1 })(), reflect.TypeFor[int8]().Size())
}

func main() {
	identity()
	printing()
	failing()
	embedding()
	recursive()
	generic()
}
