package lab_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/interp"
)

// Each piece defines R, which the kernel stores. All go into one program, since a build is slow.
var headerLookups = []struct {
	source string
	want   int
}{
	{"#if __has_include(\"one.h\") && !__has_include(<absent.h>)\n#define R 1\n#endif", 1},
	{"#define NAME \"one.h\"\n#include NAME\n#define R ONE", 1},
	{"#define QUOTE(x) #x\n#define FOR(t) QUOTE(of_##t.h)\n#include FOR(int)", 4},
	{"#include \"twice.h\"", 2},
	{"#include \"count.h\"\n#define R deepest", 3},
	{"#if 0\n#include \"guarded.h\"\n#include \"binary.h\"\n#endif\n#include \"guarded.h\"", 5},
	{"#undef GUARDED\n#include \"guarded.h\"", 5},
	{"#define R 6\n#include \"once.h\"\n#include \"../inc/once.h\"\n#undef R\n#define R once", 7},
	{"#define HAS(x) __has_include(x)\n#if HAS(\"absent.h\")\n#elif defined(HAS) && HAS(NAME)\n#define R 8\n#endif", 8},
	{"#include <wrapper.h>", 10},
	{"#include \"line.h\"\n#define R line_in_header", 2},
}

func TestHeadersAreThoseOfTheDriversPreprocessor(t *testing.T) {
	p := newPrompt(t)
	count := ""
	for i := 3; i > 0; i-- {
		count += fmt.Sprintf("#elif DEPTH == %d\n#undef DEPTH\n#define DEPTH %d\n#include \"count.h\"\n", i-1, i)
	}
	for name, text := range map[string]string{
		"one.h": "#define ONE 1", "of_int.h": "#define R 4", "binary.h": "\x01\x02\x00\x00\x00\x03",
		"twice.h":   "#ifndef AGAIN\n#define AGAIN\n#include \"twice.h\"\n#else\n#define R 2\n#endif",
		"count.h":   "#ifndef DEPTH\n#define DEPTH 0\n#include \"count.h\"\n" + count + "#else\nint deepest = DEPTH;\n#endif",
		"guarded.h": "#ifndef GUARDED\n#define GUARDED\n#define R 5\n#endif",
		"once.h":    "#pragma once\nint once = 7;",
		"line.h":    "\nint line_in_header = __LINE__;",
		"wrapper.h": "#include_next <wrapper.h>\n#define R (2 * WRAPPED)",
	} {
		p.write("inc/"+name, text+"\n")
	}
	p.write("more/wrapper.h", "#define WRAPPED 5\n")
	source := "kernel void k(global int *out) {\n"
	var want []int
	for i, lookup := range headerLookups {
		source += fmt.Sprintf("%s\nout[%d] = R;\n#undef R\n", lookup.source, i)
		want = append(want, lookup.want)
	}
	p.write("k.cl", source+"}\n")
	p.run(fmt.Sprintf(`(define (run k) (define out (array-zeros 'int %d)) (k out #:global 1) (array->list out))`, len(want)))
	p.gives(`(run (load-kernel "k.cl" #:include '("inc" "more")))`, "'("+fmt.Sprint(want)[1:len(fmt.Sprint(want))-1]+")")
}

func TestAnEditToAnyHeaderTakesEffect(t *testing.T) {
	for _, isolate := range []bool{false, true} {
		p := newPromptWith(t, opencl.Options{Isolate: isolate})
		p.write("inc/name.h", `#define NAME "a.h"`)
		p.write("inc/a.h", "#define V 1")
		p.write("inc/b.h", "#define V 3")
		p.gives(`(define out (array-zeros 'int 1))
		  (define k (c-kernel "#include \"name.h\"\n#include NAME\nkernel void k(global int *o) { *o = V; }" #:options "-I inc"))
		  (k out) out`, "[1]")
		p.write("inc/a.h", "#define V 2")
		p.gives(`(k out) out`, "[2]")
		p.write("inc/name.h", `#define NAME "b.h"`)
		p.gives(`(k out) out`, "[3]")
	}
}

func TestMistakesAroundHeadersAreAtTheirLines(t *testing.T) {
	p := newPrompt(t)
	p.write("bad.h", "\nint f(void) { return missing; }")
	p.write("fine.h", "\n\n\n")
	p.write("self.h", "\n#include \"self.h\"")
	for source, want := range map[string][]string{
		"#define H \"bad.h\"\n#include H":                           {"bad.h:2:22: "},
		"#define H \"fine.h\"\n#include H\nconstant int a = b;":     {"k.cl:3:18: "},
		"#define H \"absent.h\"\n#include H":                        {"k.cl:2:10: ", "absent.h"},
		"#include \"fine.h\"\nconstant int a = __LINE__ + b;":       {"k.cl:2:29: "},
		"#include \"bad.h\"\nconstant int a = __LINE__;":            {"bad.h:2:22: "},
		"#include \"self.h\"":                                       {"self.h:2:", "nested more than 200 deep"},
		"kernel void k(global int *o) {\n\u00a0 *o = 1; o->x = 2;}": {"k.cl:2:", "no-break space (U+00A0)"},
	} {
		p.write("k.cl", source)
		_, err := p.eval(t.Context(), `(load-kernel "k.cl")`)
		if failure, ok := errors.AsType[*interp.Error](err); ok {
			p.has(source, failure.Report(), want...)
		} else {
			t.Errorf("%s\nthe error is %v", source, err)
		}
	}
}
