// The standard library finds the optional methods, the zero values and the names of a script's types.
// It must print the same interpreted and compiled.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"strings"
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

type indirect struct{ text *string }

func (i indirect) String() string   { return *i.text }
func (i indirect) Set(string) error { return nil }

func defaults() {
	var out strings.Builder
	for _, set := range []*flag.FlagSet{flag.NewFlagSet("own", flag.ContinueOnError), flag.CommandLine} {
		set.SetOutput(&out)
		set.Var(new(level), "zero", "usage")
		set.Var(new(level(2)), "two", "usage")
		set.Var(indirect{new("text")}, "panics", "usage")
		set.PrintDefaults()
		if set.Name() == "own" {
			fmt.Println(set.Parse([]string{"-h"}), set.Lookup("zero").DefValue)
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

func main() {
	shortcuts()
	defaults()
	extras()
}
