package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/extinfo"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, err := os.ReadFile(filepath.Join("../..", path)); err != nil || string(got) != want {
			t.Errorf("%s is stale; run go generate (%v)", path, err)
		}
	}
}

// The C compiler reads the header by itself, and so checks the generator's reading of it.
func TestTablesAgreeWithTheCCompiler(t *testing.T) {
	header, err := os.ReadFile(headerPath)
	if err != nil {
		t.Fatal(err)
	}
	var source strings.Builder
	source.WriteString("#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_ext.h>\n")
	for c := range opencl.Constants() {
		fmt.Fprintf(&source, "_Static_assert(%s == %dLL, %q);\n", c.Name, c.Value, c.Name)
	}
	// An older header lacks the newest extensions.
	for _, q := range extinfo.All() {
		fmt.Fprintf(&source, "#ifdef %s\n_Static_assert(%[1]s == %d, %[1]q);\n#endif\n", q.Name, q.Key)
	}
	functions := parseFunctions(string(header))
	for _, f := range functions {
		var args []string
		for _, p := range f.params {
			args = append(args, fmt.Sprintf("*(%s volatile *)0", p.ctype))
		}
		// An argument that is too wide, or of another sign or kind, is a warning.
		call := fmt.Sprintf("%s(%s)", f.name, strings.Join(args, ", "))
		fmt.Fprintf(&source, "void try_%s(void) { %s; _Static_assert(sizeof(%s) == sizeof(%s), \"\"); }\n", f.name, call, call, f.result)
	}
	left := 0
	for _, name := range leftOut {
		if strings.HasPrefix(name, "cl") {
			left++
		}
	}
	if declared := strings.Count(string(header), "CL_API_CALL"); declared != len(functions)+left {
		t.Errorf("the header declares %d functions; %d are bound and %d left out", declared, len(functions), left)
	}
	cc := exec.Command("cc", "-fsyntax-only", "-Wconversion", "-Werror", "-Wno-deprecated-declarations", "-xc", "-")
	cc.Stdin = strings.NewReader(source.String())
	if output, err := cc.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
