// Calls that defer, take floats or are variadic, and a script's types as keys, in formats and logs, and as flags.
// It must print the same interpreted and compiled.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math"
	"os"
	"runtime"
	"strings"
)

type vector struct{ x, y float64 }

func (v vector) Signs(z float32, rest ...float64) string {
	v.x++
	return fmt.Sprint(v, z, rest)
}

type outer struct{ vector }

func kept(x float64) (y float64, later func() float64) {
	defer func() { y = -y }()
	return x, func() float64 { return x }
}

func floats() {
	zero := math.Copysign(0, -1)
	v := vector{1, zero}
	var signer interface {
		Signs(float32, ...float64) string
	} = outer{v}
	fmt.Println(v.Signs(float32(zero), zero), signer.Signs(2), vector.Signs(v, 0), v)
	y, later := kept(zero)
	zero = 5
	fmt.Println(y, later())
}

func rescued(n int) (sum int, err error) {
	defer func() {
		if caught := recover(); caught != nil {
			err = fmt.Errorf("%v", caught)
		}
	}()
	sum += n
	return sum + 6/n, nil
}

func unnamed() func() int {
	defer func() { recover() }()
	defer panic("second")
	panic("first")
}

func deferring() {
	for _, n := range []int{2, 0, 3} {
		fmt.Println(rescued(n))
	}
	fmt.Println(unnamed() == nil)
	done := make(chan bool)
	go func() {
		defer close(done)
		defer func() { fmt.Println("left", recover()) }()
		runtime.Goexit()
	}()
	<-done
}

type nest []nest

func count(items ...nest) int { return len(items) }

type chain func(...chain) int

func variadic() {
	var c chain = func(rest ...chain) int { return len(rest) }
	fmt.Println(count(nil, nil), count(nest{nil}...), count(), c(c, nil), c())
}

type names []string

func (n *names) String() string { return strings.Join(*n, ",") }

func (n *names) Set(name string) error {
	*n = append(*n, name)
	return nil
}

func keys() {
	var key any = names{}
	m := map[any]int{vector{}: 1, nil: 2}
	for _, fail := range []func(){
		func() { m[key]++ },
		func() { _, _ = m[names{}] },
		func() { _ = map[any]int{key: 1} },
		func() { _ = key == key },
		func() { fmt.Println(key == any(nest{}), m[vector{}], m[nil]) },
	} {
		func() {
			defer func() { fmt.Println(recover()) }()
			fail()
		}()
	}
}

type secret string

func (secret) LogValue() slog.Value { return slog.StringValue("hidden") }

type level int

func (level) MarshalText() ([]byte, error) { return []byte("high"), nil }

type failure struct{ Cause error }

func (f failure) Error() string { return "failed" }
func (f failure) Unwrap() error { return f.Cause }

func logging() {
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		switch x := a.Value.Any().(type) {
		case error:
			fmt.Println(errors.Is(x, os.ErrClosed))
		case vector:
			return slog.Float64(a.Key, x.y)
		}
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}
	var log strings.Builder
	for _, handler := range []slog.Handler{slog.NewTextHandler(&log, options), slog.NewJSONHandler(&log, options)} {
		slog.New(handler).With("password", secret("x")).
			Info("m", "l", level(1), "err", failure{os.ErrClosed}, slog.Any("v", vector{1, 2}), "n", names{"a"})
	}
	fmt.Print(&log)
}

func usage() {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	var text strings.Builder
	flags.SetOutput(&text)
	flags.Var(new(names), "empty", "names")
	flags.Var(&names{"a"}, "given", "names")
	flags.PrintDefaults()
	fmt.Print(&text)
}

type day int

func (d day) String() string { return []string{"Monday"}[d] }

func main() {
	fmt.Printf("%*.*f %s %v\n", day(6), day(1), 0.25, []day{1, 0}, (*day)(nil))
	floats()
	deferring()
	variadic()
	keys()
	logging()
	usage()
}
