package tests

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var regenerate = flag.Bool("regenerate", false, "write the interface's snapshot and the reference, in place of checking them")

// What was released is kept for good: each line of the snapshot must still be true. Additions pass.
func TestInterfaceIsKept(t *testing.T) {
	for name, list := range map[string]func(*testing.T) []string{"go": goInterface, "lisp": lispInterface, "command": commandInterface} {
		t.Run(name, func(t *testing.T) {
			path, now := filepath.Join(root, "tests/testdata/interface", name+".txt"), slices.Compact(slices.Sorted(slices.Values(list(t))))
			if *regenerate {
				writeFile(t, path, strings.Join(now, "\n")+"\n")
			}
			for line := range strings.SplitSeq(strings.TrimSpace(readFile(t, path)), "\n") {
				if _, kept := slices.BinarySearch(now, line); !kept {
					t.Errorf("removed or changed: %s", line)
				}
			}
		})
	}
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func lispInterface(t *testing.T) (lines []string) {
	in, keyword := newInterp(t, nil), regexp.MustCompile(`#:[^\s\[\]()]+`)
	for _, module := range in.Modules() {
		lines = append(lines, module.Name)
		for _, included := range module.Includes {
			lines = append(lines, fmt.Sprintf("%s (all-from-out %s)", module.Name, included))
		}
	}
	for _, help := range in.Builtins() {
		lines = append(lines, help.Module+" "+help.Name)
		for _, k := range keyword.FindAllString(help.Sig, -1) {
			lines = append(lines, help.Module+" "+help.Name+" "+k)
		}
	}
	return lines
}

// commandInterface has the subcommands, the flags and the prompt's commands, as the help shows them.
func commandInterface(t *testing.T) (lines []string) {
	help := clrepl(t, root, "", "--help").stdout + clrepl(t, root, "", "-e", ",help").stdout
	for _, match := range regexp.MustCompile(`(?m)^((?:clrepl [a-z]+|[-,]\S+)(?: \S+)?)(?:  |$)`).FindAllStringSubmatch(help, -1) {
		lines = append(lines, match[1])
	}
	return lines
}

// goInterface has what the compiler exports from each package that other modules can import.
func goInterface(t *testing.T) (lines []string) {
	if _, err := exec.LookPath("go"); err != nil && os.Getenv("CLREPL_BINARY") != "" {
		t.Skip("a binary is being tested on a machine that has no Go")
	}
	cmd := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", "./bindings/...", "./interp/...", "./stdlib/...")
	cmd.Dir, cmd.Env, cmd.Stderr = root, append(os.Environ(), buildEnv...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.Contains(path, "/internal/") {
			continue
		}
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(export) }).Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, fact := range goFacts(object) {
					lines = append(lines, strings.TrimPrefix(path, modulePath)+" "+fact)
				}
			}
		}
	}
	return lines
}

// goFacts says what users of an exported object may rely on.
func goFacts(object types.Object) []string {
	name, show := object.Name(), func(t types.Type) string {
		return types.TypeString(withoutParameterNames(t), types.RelativeTo(object.Pkg()))
	}
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprintf("%s const %s = %s", name, show(object.Type()), constant.Val().ExactString())}
	} else if _, ok := object.(*types.Var); ok {
		return []string{name + " var " + show(object.Type())}
	} else if generic, ok := object.Type().(*types.Signature); ok && generic.TypeParams() != nil {
		for parameter := range generic.TypeParams().TypeParams() {
			name += fmt.Sprintf(" [%s %s]", parameter, show(parameter.Constraint()))
		}
	}
	if _, ok := object.(*types.Func); ok {
		return []string{name + " " + show(object.Type())}
	}
	facts := []string{name + " type " + show(object.Type().Underlying())}
	switch shape := object.Type().Underlying().(type) {
	case *types.Struct:
		if facts = []string{name + " type struct"}; types.Comparable(shape) {
			facts = append(facts, name+" comparable")
		}
		for field := range shape.Fields() {
			if field.Exported() {
				facts = append(facts, name+"."+field.Name()+" field "+show(field.Type()))
			}
		}
	case *types.Interface:
		// One that no other package can implement may gain methods.
		if slices.ContainsFunc(slices.Collect(shape.Methods()), func(m *types.Func) bool { return !m.Exported() }) {
			facts = []string{name + " type interface"}
		}
	}
	ofValues := types.NewMethodSet(object.Type())
	for receiver, methods := range map[string]*types.MethodSet{"": ofValues, "pointer ": types.NewMethodSet(types.NewPointer(object.Type()))} {
		for method := range methods.Methods() {
			if m := method.Obj(); m.Exported() && (methods == ofValues || ofValues.Lookup(nil, m.Name()) == nil) {
				facts = append(facts, name+"."+m.Name()+" "+receiver+show(m.Type()))
			}
		}
	}
	return facts
}

func withoutParameterNames(t types.Type) types.Type {
	signature, ok := t.(*types.Signature)
	if !ok {
		return t
	}
	strip := func(named *types.Tuple) *types.Tuple {
		var bare []*types.Var
		for v := range named.Variables() {
			bare = append(bare, types.NewParam(token.NoPos, nil, "", withoutParameterNames(v.Type())))
		}
		return types.NewTuple(bare...)
	}
	return types.NewSignatureType(nil, nil, nil, strip(signature.Params()), strip(signature.Results()), signature.Variadic())
}
