package tests

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/clrepl/clrepl/"

// within reports whether the slash-separated path is folder or lies under it.
func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

// A package may import only its own layer and those before it.
func layerOf(path string) int {
	layers := []string{
		"internal", "bindings/opencl", "internal/array", "bindings/array", "interp",
		"stdlib", "stdlib/cl", "stdlib/lab", "stdlib/golang", "cmd", "examples", "tests",
	}
	for i, folder := range slices.Backward(layers) {
		if within(path, folder) {
			return i
		}
	}
	return -1
}

func TestImportsGoOneWay(t *testing.T) {
	onlyFrom := map[string]string{
		"C":                          "bindings/opencl/internal",
		"gonum.org/v1/plot":          "stdlib/lab/internal/chart",
		"github.com/go-zeromq/zmq4":  "cmd/clrepl/internal/jupyter",
		"github.com/traefik/yaegi":   "stdlib/golang",
		"github.com/chzyer/readline": "interp/repl/terminal",
	}
	documented := map[string]bool{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		} else if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly|parser.ParseComments)
		if err != nil {
			return err
		}
		folder := filepath.ToSlash(strings.TrimPrefix(filepath.Dir(path), root+string(filepath.Separator)))
		documented[folder] = documented[folder] || file.Doc != nil
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			own, isOwn := strings.CutPrefix(imported, modulePath)
			needsDriver := within(own, "bindings") || within(own, "internal/array")
			if isOwn && (layerOf(own) > layerOf(folder) || within(folder, "interp") && needsDriver) {
				t.Errorf("%s imports %s", folder, own)
			}
			for library, home := range onlyFrom {
				if within(imported, library) && !within(folder, home) && (library != "C" || folder != "internal/cabi/libffi") {
					t.Errorf("%s imports %s, which belongs under %s", folder, imported, home)
				}
			}
		}
		return nil
	})
	if err != nil || len(documented) == 0 {
		t.Fatalf("found %d packages: %v", len(documented), err)
	}
	for folder, has := range documented {
		if !has {
			t.Errorf("%s has no package comment", folder)
		}
	}
}

// A program that embeds the interpreter, or a session too, links none of the large libraries.
func TestEmbeddingLinksLittle(t *testing.T) {
	cmd := exec.Command("go", "list", "-deps", "./interp", "./interp/repl")
	cmd.Dir, cmd.Env = root, append(os.Environ(), buildEnv...)
	linked, err := cmd.Output()
	if err != nil || len(linked) == 0 {
		t.Fatal(err)
	}
	for _, library := range []string{"gonum.org", "yaegi", "readline", "zmq4", "bindings/opencl"} {
		if strings.Contains(string(linked), library) {
			t.Errorf("%s is linked", library)
		}
	}
}
