package golang_test

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang"
)

func TestAPromptAddsMethodsToEarlierTypes(t *testing.T) {
	start(t).gives(
		`type point struct{ x int }; type box[T any] struct{ item T }`, "",
		`var early any = point{1}; b := box[int]{2}`, "",
		`func (p point) String() string { return p.name() }; func (p point) name() string { return "first" }`, "",
		`fmt.Sprint(early, early.(fmt.Stringer))`, "first first",
		`func (p point) String() string { return "second" }`, "",
		`fmt.Sprint(&point{})`, "second",
		`type pair [2]int; func (b box[T]) With(p pair) T { return b.item }`, "",
		`b.With(pair{})`, "2",
		`type point struct{ y int }; _, same := early.(point); same`, "false",
	)
}

func TestAFailedDefinitionLeavesTheOldOne(t *testing.T) {
	p := start(t)
	p.gives(`type T int; func f() int { return 1 }`, "")
	p.fails(`func f() int { return "" }`, "cannot use")
	p.fails(`func (T) M() int { return "" }`, "cannot use")
	p.fails(`T(0).M()`, "M cannot be used, as its last definition failed")
	p.gives(`fmt.Sprint(f(), T(2))`, "1 2")
}

func TestWhatCannotBeCorrectedIsWarnedOf(t *testing.T) {
	const head = `package main
import ("container/list"; "encoding/gob"; "encoding/json"; "flag"; "fmt"; "io"; "io/fs"; "log/slog"; "reflect"; "text/template")
type level int
func (level) MarshalText() ([]byte, error) { return []byte("high"), nil }
func (*level) Set(string) error { return nil }
func (*level) String() string { return "" }
type job struct{ Level level }
type toggle struct{ level }
func (toggle) Open(string) (fs.File, error) { return nil, nil }; func (toggle) Glob(string) {}
func encode(x any) { json.Marshal(x) }
func main() { fmt.Println("began")
`
	const tail = `}
type getter interface{ get() any; again() holder }
type holder struct{ x any }
func (h holder) get() any { return h.x }
func (holder) IsZero() bool { return true }
func (h holder) again() holder { return h }
// The check before the run cannot follow a value through compiled code.
func hidden(x any) any { return list.New().PushBack(x).Value }`
	for statement, want := range map[string]string{
		`json.Marshal([]job{})`:                                                    "job.go:12:1: warning: encoding/json will not find the method MarshalText of main.level",
		`encode(job{})`:                                                            "job.go:10:22: warning: encoding/json will not find",
		`reflect.TypeOf(job{}).NumMethod()`:                                        "job.go:12:1: warning: package reflect sees a script's type as",
		`reflect.TypeOf(toggle{}).Field(0)`:                                        "job.go:12:1: warning: package reflect sees main.toggle.level as exported",
		`gob.NewEncoder(io.Discard).Encode(struct{ n int }{})`:                     "job.go:12:1: warning: encoding/gob will take",
		`template.New("").Funcs(template.FuncMap{"f": func() level { return 0 }})`: "job.go:12:1: warning: text/template",
		`reflect.ValueOf([]any{job{}}).Index(0).SetZero()`:                         "began\njob.go:12:1: warning: package reflect may change only a copy",
		"json.Marshal(struct{ H holder `json:\",omitzero\"` }{})":                  "job.go:12:1: warning: encoding/json will not find the method IsZero",
		`json.Marshal(struct{ H holder }{})`:                                       "",
		`gob.Register(level(0))`:                                                   "job.go:12:1: warning: encoding/gob will decode main.level",
		`var f fs.FS = toggle{}`:                                                   "job.go:12:1: warning: compiled code will not find the method Glob",

		`var x any = job{}; y := x; encode(y)`:                                                                     "job.go:10:22: warning: encoding/json",
		`m := map[string]any{}; m["a"] = job{}; encode(m)`:                                                         "job.go:10:22: warning: encoding/json",
		`for _, x := range []any{1, job{}} { encode(x) }`:                                                          "job.go:10:22: warning: encoding/json",
		`encode(&struct{ Data any }{Data: []job{}})`:                                                               "job.go:10:22: warning: encoding/json",
		`r := new(struct{ Data any }); r.Data = job{}; encode(r)`:                                                  "job.go:10:22: warning: encoding/json",
		`c := make(chan any); go func(out chan any) { out <- job{} }(c); encode(<-c)`:                              "job.go:10:22: warning: encoding/json",
		`f := func() (x any, n int) { return job{}, 1 }; x, _ := f(); encode(x)`:                                   "job.go:10:22: warning: encoding/json",
		`var s struct{ in struct{ all []any } }; p := &s; p.in.all = append(p.in.all, job{}); encode(s.in.all[0])`: "job.go:10:22: warning: encoding/json",
		`var g getter = holder{job{}}; g = g.again(); encode(getter(holder{job{}}).get())`:                         "job.go:10:22: warning: encoding/json",
		`template.Must(template.New("").Parse("")).Execute(io.Discard, []any{&toggle{}})`:                          "job.go:12:1: warning: text/template will not find the method String",

		`encode(&struct{ Data any }{hidden(job{})})`:                                    "began\njob.go:10:22: warning: encoding/json",
		`slog.Any("j", &[]any{hidden(job{})}); _ = slog.NewJSONHandler`:                 "began\njob.go:12:1: warning: log/slog",
		`template.Must(template.New("").Parse("{{.}}")).Execute(io.Discard, &toggle{})`: "began\njob.go:12:1: warning: text/template",
		`slog.New(slog.NewJSONHandler(io.Discard, nil)).Info("", "j", job{})`:           "job.go:12:1: warning: log/slog will not find the method MarshalText",
		`slog.Any("j", func() any { return job{} }()); _ = slog.NewJSONHandler`:         "job.go:12:1: warning: log/slog",

		`a, b := make(chan any, 1), make(chan any, 1); a <- job{}; b <- 1; encode(<-b)`:                                "",
		`a, b := holder{job{}}, holder{1}; fmt.Sprint(a); encode(b.x)`:                                                 "",
		`template.Must(template.New("").Parse("{{.Level}}")).Execute(io.Discard, struct{ Level int; fmt.Stringer }{})`: "",
		`slog.New(slog.NewTextHandler(io.Discard, nil)).Info("", "j", job{})`:                                          "",
		`slog.New(slog.NewJSONHandler(io.Discard, nil)).Info("", "l", level(0))`:                                       "",
		`var x any = job{}; x = 1; encode(x)`:                                                                          "",
		`var x any = job{}; if _, is := x.(job); !is { encode(x) }`:                                                    "",
		`var x any = job{}; fmt.Sprint(x); encode(struct{ hidden any }{x})`:                                            "",
		`json.Marshal(level(0)); json.Unmarshal(nil, &job{}); encode([]any{level(0)})`:                                 "",
		`reflect.TypeOf(job{}).Field(0); flag.Var(new(level), "l", "")`:                                                "",
		`fmt.Sprint(reflect.TypeOf(1))`:                                                                                "",
	} {
		p := start(t, "job.go", head+statement+tail)
		err := golang.RunFile(t.Context(), p.in, "job.go")
		if got := p.out.String(); err != nil || !strings.HasPrefix(got, want) || want == "" && got != "began\n" {
			t.Errorf("%s printed %q, %v; want %q", statement, got, err, want)
		}
	}
}

func TestAPanicInTheUsageLeavesNoTrace(t *testing.T) {
	p := start(t, "job.go", `package main
import "flag"
type name struct{ text *string }
func (n name) String() string { return *n.text }
func (name) Set(string) error { return nil }
func main() { flag.Var(name{new("a")}, "n", ""); flag.PrintDefaults()
	panic(1) }`)
	p.reports(golang.RunFile(t.Context(), p.in, "job.go"), "job.go:7:2: go: panic: 1")
}

func TestDeepRecursion(t *testing.T) {
	start(t).gives(
		`type v struct{ x float32 }
		func (p v) walk(n int, by float64) v {
			defer func() {}()
			if n == 0 { return p }
			return v{p.x + float32(by)}.walk(n-1, by)
		}
		v{}.walk(100_000, 1).x`, "100000",
		`type summer interface{ sum(int, float64) float64 }
		var again summer
		func (v) sum(n int, x float64) float64 { if n == 0 { return x }; return again.sum(n-1, x+1) }
		again = v{}
		again.sum(33_000, 0)`, "33000",
	)
}

func TestATraceHasEachCallOnce(t *testing.T) {
	p := start(t, "job.go", `package main
func inner(x float64) { defer func() {}(); panic(x) }
func outer(f func(float64)) { defer func() {}()
	f(1) }
func main() { outer(inner) }`)
	e, _ := errors.AsType[*interp.Error](golang.RunFile(t.Context(), p.in, "job.go"))
	var calls []string
	for _, frame := range e.Trace {
		calls = append(calls, fmt.Sprint(frame.Name, " ", frame.Pos))
	}
	if got := strings.Join(calls, ", "); got != "inner job.go:2:44, outer job.go:4:2, main job.go:5:15" {
		t.Errorf("the trace is %s", got)
	}
}

func TestAScriptMayStartWithAShebang(t *testing.T) {
	p := start(t, "job.go", "#!/usr/bin/env clrepl\npackage main\nfunc main() { panic(1) }")
	p.reports(golang.RunFile(t.Context(), p.in, "job.go"), "job.go:3:15: go: panic: 1")
}

type order struct {
	Items []string
	paid  bool
}

func (o *order) Pay()      { o.paid = true }
func (o order) Paid() bool { return o.paid }

type auditor interface{ Audit(*order) }

func TestAHostProvidesPackages(t *testing.T) {
	p := start(t, "job.go", `package main
import "example.com/shop"
func main() {
	o := &shop.Order{Items: []string{"tea"}}
	o.Pay()
	shop.Latest = o
}`)
	var latest *order
	members := map[string]any{
		"Order": reflect.TypeFor[order](), "Auditor": reflect.TypeFor[auditor](), "Latest": &latest, "Delay": time.Second,
		"Describe": func(x any) string { return fmt.Sprintf("%T", x) },
		"Read":     io.ReadAll,
	}
	if err := golang.Provide(p.in, "example.com/shop", members); err != nil {
		t.Fatal(err)
	}
	if err := golang.RunFile(t.Context(), p.in, "job.go"); err != nil || !latest.paid || latest.Items[0] != "tea" {
		t.Fatalf("got %+v, %v", latest, err)
	}
	p.gives(`type id int; const later = 2 * shop.Delay; fmt.Sprint(later, shop.Latest.Paid(), shop.Describe(id(1)))`, "2s trueint")
	p.fails(`shop.Latest.paid`, "no field or method paid")
	p.fails(`func (id) Audit(*shop.Order) {}; var a shop.Auditor = id(1)`, "only compiled types can implement that")

	for path, members := range map[string]map[string]any{
		"example.com/shop": nil, "fmt": nil, "a/b-c": nil, "lower": {"name": 1}, "none": {"Order": (*order)(nil)},
	} {
		if golang.Provide(p.in, path, members) == nil {
			t.Errorf("%s, with %v, was accepted", path, members)
		}
	}
}

func TestProceduresKeepTheirGoSignatures(t *testing.T) {
	p := start(t)
	if err := p.in.Define("parse-wait", time.ParseDuration); err != nil {
		t.Fatal(err)
	}
	p.gives(
		`wait, err := parseWait("90s"); fmt.Sprint(wait.Minutes(), err)`, "1.5 <nil>",
		`(define twice (go "func(n int) int { return 2 * n }")) 1`, "1",
		`twice(2) + 1`, "5",
		`twice(2).(int)`, "4",
		`type shape interface{ Area() int }; type square int; func (s square) Area() int { return int(s * s) }`, "",
		`((go "shape.Area") (go "shape(square(3))"))`, "9",
		`(go "[]any{square(3)}")`, "'(3)",
	)
	p.fails(`(go "ring := []any{nil, nil}; ring[0], ring[1] = ring, ring; ring")`, "contains itself")
	p.fails(`twice("a") + 1`, `cannot use "a"`)
}
