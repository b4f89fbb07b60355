package lab_test

import (
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
)

func TestCheckWarnsOnceOfUnwrittenMemory(t *testing.T) {
	p := newPromptWith(t, opencl.Options{Check: true})
	p.write("sum.h", "float sum(void) {\n  float s;\n  if (s > 0) return 1;\n  return 2; }\n")
	p.run(`(define k (c-kernel "#include \"sum.h\"\nkernel void k(global float *out) { out[0] = sum(); }"))
	  (define out (array-zeros 'float 1))`)
	p.prints("(k out)", "sum.h:3: warning: k: a value from memory that was never written decides a branch, by work-item (0)\n")
	if again := p.prints("(k out)"); again != "" {
		t.Errorf("the second launch printed %s", again)
	}
	p.gives("(positive? (array-ref out 0))", "#t")
}
