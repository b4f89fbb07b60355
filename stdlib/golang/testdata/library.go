// The standard library finds the optional methods, the zero values and the names of a script's types.
// It must print the same interpreted and compiled.
package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math/rand"
	"net"
	"net/http"
	"os"
	"reflect"
	"sort"
	"strings"
	"text/template"
)

type plain struct{}

func (plain) Read([]byte) (int, error)    { fmt.Println("Read"); return 0, io.EOF }
func (plain) Write(p []byte) (int, error) { fmt.Println("Write"); return len(p), nil }
func (plain) Close() error                { return nil }

type sender struct{ plain }

func (sender) WriteTo(io.Writer) (int64, error) { fmt.Println("WriteTo"); return 1, nil }

type receiver struct{ plain }

func (*receiver) ReadFrom(io.Reader) (int64, error) { fmt.Println("ReadFrom"); return 2, nil }

type texter struct{ plain }

func (texter) WriteString(s string) (int, error) { fmt.Println("WriteString"); return len(s), nil }

func shortcuts() {
	for _, w := range []io.WriteCloser{plain{}, &receiver{}, texter{}} {
		fmt.Println(io.Copy(w, plain{}))
		fmt.Println(io.Copy(w, sender{}))
		fmt.Println(io.WriteString(w, "abc"))
		fmt.Println(io.WriteString(io.MultiWriter(w), "abc"))
		var narrow io.Writer = w
		_, hasShortcut := narrow.(io.StringWriter)
		fmt.Printf("%T %v %v\n", narrow, hasShortcut, narrow == w)
	}
	fmt.Println(bufio.NewReader(sender{}).WriteTo(plain{}))
}

type level int

func (l *level) String() string   { return fmt.Sprint("level ", int(*l)) }
func (l *level) Set(string) error { return nil }

type toggle struct{ level }

func (toggle) IsBoolFlag() bool { return true }

type indirect struct{ text *string }

func (i indirect) String() string   { return *i.text }
func (i indirect) Set(string) error { return nil }

func defaults() {
	var out strings.Builder
	for _, set := range []*flag.FlagSet{flag.NewFlagSet("own", flag.ContinueOnError), {}, flag.CommandLine} {
		set.SetOutput(&out)
		set.Var(new(level), "zero", "usage")
		set.Var(new(level(2)), "two", "usage")
		set.Var(indirect{new("text")}, "panics", "usage")
		set.Var(new(toggle), "toggle", "usage")
		set.PrintDefaults()
		if set != flag.CommandLine {
			fmt.Println(set.Parse([]string{"-toggle", "-h"}), set.Lookup("zero").DefValue, set.Usage == nil)
		}
	}
	flag.PrintDefaults()
	fmt.Print(out.String())
}

func extras() {
	for _, format := range []string{"", "%d%%", "%T\n", "%*d", "%[1]d", "%v %v %v %v"} {
		fmt.Println(fmt.Sprintf(format, level(1), 2, nil, plain{}))
	}
}

func wrongVerbs() {
	type name string
	type pair struct {
		N name
		L *level
		P *plain
	}
	for _, format := range []string{"%d", "%5s", "%t", "%w"} {
		fmt.Println(fmt.Sprintf(format, name("a")), fmt.Sprintf(format, []level{1}), fmt.Sprintf(format, pair{N: "b"}))
	}
	for _, format := range []string{"%p", "%w"} {
		fmt.Println(fmt.Errorf(format, level(1)), fmt.Sprintf(format, late{}))
	}
}

type body struct{ sender }

func (body) Close() error { fmt.Println("Close"); return nil }

type source struct{}

func (source) Int63() int64   { return 1 }
func (source) Seed(int64)     {}
func (source) Uint64() uint64 { return 7 }

type late struct{}

func (late) Error() string   { return "late" }
func (late) Timeout() bool   { return true }
func (late) Temporary() bool { return false }

type response struct{ http.ResponseWriter }

func (response) Flush() { fmt.Println("Flush") }

func optionalMethods() {
	request, _ := http.NewRequest("PUT", "/", body{})
	request.Body.Close()
	request.Body, request.ContentLength = body{}, 0
	fmt.Println(request.ParseForm(), http.NewResponseController(response{}).Flush())
	fmt.Println(rand.New(source{}).Uint64())
	network, isNetwork := errors.AsType[net.Error](fmt.Errorf("dial: %w", late{}))
	_, isAlso := errors.AsType[net.Error](io.EOF)
	fmt.Println(os.IsTimeout(late{}), isNetwork, isAlso, network.Timeout())
}

type count int

type base struct{ ID count }

type item struct {
	base
	Parts []struct{ Of *item } `json:"parts"`
}

type envelope struct {
	XMLName xml.Name `json:"-" xml:"envelope"`
	Data    any
}

func behindPointers() {
	var got item
	around := envelope{Data: &got}
	fmt.Println(json.Unmarshal([]byte(`{"Data": {"ID": 3}}`), &around), got, around.Data.(*item) == &got)
	text, err := xml.Marshal(&around)
	fmt.Println(string(text), err)
	var out strings.Builder
	page := template.Must(template.New("").Parse("{{range .}}{{if .Data}}{{.Data.ID}}{{else}}none{{end}} {{end}}"))
	fmt.Println(page.Execute(&out, []*envelope{&around, {Data: count(0)}, &around}), out.String())
	for _, text := range []string{`{"ID": "a"}`, `{"parts": [{"Of": {"parts": 1}}]}`, `{"parts": [{"Of": 1}]}`, `[]`} {
		fmt.Println(json.Unmarshal([]byte(text), &got))
	}
}

func sharedWithLibrary() {
	counts := []any{count(2), count(3), count(1)}
	sort.Slice(counts, func(i, j int) bool { return counts[i].(count) < counts[j].(count) })
	reflect.Swapper(counts)(0, 1)
	var padded struct {
		A, _, B, _ byte
	}
	_, err := binary.Decode([]byte{1, 2, 3, 4}, binary.BigEndian, &padded)
	fmt.Printf("%v %+v %v\n", counts, padded, err)
	var out strings.Builder
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "sent", envelope{Data: "<"})
	fmt.Print(out.String()[strings.Index(out.String(), "sent"):])
	type raw []byte
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "bytes", raw("a"))
	fmt.Print(out.String()[strings.Index(out.String(), "bytes"):])
}

func orderOfKeys() {
	fmt.Println(map[complex128]count{10: 1, 9: 2, -1: 3, -2: 4, 9 - 1i: 5}, map[any]count{1: 1, nil: 2, 2: 3})
}

func main() {
	orderOfKeys()
	sharedWithLibrary()
	wrongVerbs()
	optionalMethods()
	behindPointers()
	shortcuts()
	defaults()
	extras()
}
