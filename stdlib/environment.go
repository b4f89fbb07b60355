package stdlib

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/clrepl/clrepl/interp"
)

func environmentBuiltins() []interp.Builtin {
	return []interp.Builtin{
		trusted("(getenv name:string) -> string or #f", "The value of an environment variable.", `(getenv "CLREPL_NOT_SET") => #f`,
			func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				if text, ok := os.LookupEnv(args[0].Text()); ok {
					return interp.String(text), nil
				}
				return interp.False, nil
			}),
		trusted("(putenv name:string value:string) -> boolean", "Sets an environment variable of the process.",
			`(putenv "CLREPL_EXAMPLE" "1") (getenv "CLREPL_EXAMPLE") => "1"`,
			func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				if err := os.Setenv(args[0].Text(), args[1].Text()); err != nil {
					return interp.Void, interp.ContractErrorf("a name cannot be empty or hold = or a nul, nor a value a nul\n  name: %s\n  value: %s", args[0], args[1])
				}
				return interp.True, nil
			}),
		trusted("(find-executable-path program:path-string) -> path or #f", "Looks for a program in the folders of PATH.", `(path? (find-executable-path "sh")) => #t`,
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				name := nameOf(args[0])
				if !isElement(name) {
					name = complete(in, name)
				}
				found, _ := exec.LookPath(name)
				return pathOrFalse(found), nil
			}),
		fn("(find-system-path kind:symbol) -> path", "A place that the system knows: 'home-dir, 'temp-dir, 'orig-dir, 'exec-file, or 'run-file for the script.",
			"(directory-exists? (find-system-path 'temp-dir)) => #t", findSystemPath),
		trusted("(expand-user-path p:path-string) -> path", "Puts the home folder for a leading ~.", `(expand-user-path "a/~") => #<path:a/~>`,
			func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				name := nameOf(args[0])
				if explode(name)[0] != "~" {
					return interp.Path(name), nil
				}
				home, err := os.UserHomeDir()
				return interp.Path(asDirectory(home) + strings.TrimLeftFunc(name[1:], isSeparator)), err
			}),
		fn("(system-type [what:symbol=os]) -> symbol or integer", "Describes the system: 'os, 'os*, 'arch or 'word.", "(system-type 'word) => 64", systemType),
	}
}

func findSystemPath(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	find, known := map[string]func() (string, error){
		"home-dir": os.UserHomeDir, "orig-dir": os.Getwd, "exec-file": os.Executable,
		"temp-dir": func() (string, error) { return os.TempDir(), nil },
	}[args[0].Text()]
	if args[0].Text() == "run-file" {
		if script := in.Site().File(); filepath.Ext(script) != "" || strings.ContainsFunc(script, isSeparator) {
			return interp.Path(script), nil
		}
		return interp.Path("clrepl"), nil
	} else if !known {
		return interp.Void, interp.ArgumentError("(or/c 'home-dir 'temp-dir 'orig-dir 'exec-file 'run-file)", args[0])
	} else if err := in.RequireSystem(); err != nil {
		return interp.Void, err
	}
	name, err := find()
	if strings.HasSuffix(args[0].Text(), "-dir") {
		name = asDirectory(name)
	}
	return interp.Path(name), err
}

func systemType(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	inRacket := strings.NewReplacer("darwin", "macosx", "amd64", "x86_64", "arm64", "aarch64")
	switch what := args[0].Or(interp.Symbol("os")).Text(); {
	case what == "os" && runtime.GOOS != "darwin" && runtime.GOOS != "windows":
		return interp.Symbol("unix"), nil
	case what == "os", what == "os*":
		return interp.Symbol(inRacket.Replace(runtime.GOOS)), nil
	case what == "arch":
		return interp.Symbol(inRacket.Replace(runtime.GOARCH)), nil
	case what == "word":
		return interp.Int(64), nil
	}
	return interp.Void, interp.ArgumentError("(or/c 'os 'os* 'arch 'word)", args[0])
}
