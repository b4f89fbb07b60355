package cl

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp"
)

// Each name of Racket's package is in its module, with its arity, value, members or size.
func TestRacketNames(t *testing.T) {
	data, err := os.ReadFile("testdata/racket-names.tsv")
	if err != nil {
		t.Fatal(err)
	}
	in := newInterp(t, Modules(), nil)
	rows := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	if len(rows) != 1676 {
		t.Fatalf("the list has %d names", len(rows))
	}
	for _, row := range rows {
		fields := strings.Split(row, "\t")
		module, name, kind, fact := fields[0], fields[1], fields[2], fields[3]
		if help, _ := in.Help(name); help.Module != module {
			t.Errorf("%s is in %q, want %s", name, help.Module, module)
			continue
		}
		test := "(procedure-arity-includes? %s %s)"
		switch {
		case kind == "constant", kind == "list":
			test = "(equal? %s '%s)"
		case kind == "ctype":
			test = "(= (ctype-sizeof %s) %s)"
		case fact == "0" && strings.HasSuffix(name, "Info"):
			test = "(equal? (procedure-arity %[1]s) (procedure-arity %[1]s:generic)) #;%[2]s" // there it only raises
		}
		if !eval(t, in, fmt.Sprintf(test, name, fact)).Truthy() {
			t.Errorf("%s: got %v, want the %s %s", name, eval(t, in, name), kind, fact)
		}
	}
}

// Each function of Khronos's header is there, but for those that the manual says are left out.
func TestEveryFunction(t *testing.T) {
	header, err := os.ReadFile("/usr/include/CL/cl.h")
	if err != nil {
		t.Fatal(err)
	}
	in := newInterp(t, Modules(), nil)
	functions := regexp.MustCompile(`(?m)^\s*(cl[A-Z]\w+)\(`).FindAllStringSubmatch(string(header), -1)
	if len(functions) < 110 {
		t.Fatalf("only %d functions were found", len(functions))
	}
	for _, match := range functions {
		leftOut := match[1] == "clEnqueueNativeKernel" || strings.HasPrefix(match[1], "clGetExtensionFunctionAddress")
		if _, ok := in.Lookup(match[1]); ok == leftOut {
			t.Errorf("%s: defined is %t", match[1], ok)
		}
	}
}

// BenchmarkDeclarations is what the library adds to a start.
func BenchmarkDeclarations(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		in := newInterp(b, []*interp.Module{{Name: "opencl/c", Builtins: declareC, Types: enumTypes()}}, nil)
		in.Lookup("clFinish")
	}
}
