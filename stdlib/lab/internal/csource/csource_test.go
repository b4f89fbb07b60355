package csource

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
)

func request(main string, files map[string]string) Request {
	return Request{Main: File{"k.cl", main}, Dir: ".", Include: []string{"lib"}, Read: func(path string) (string, error) {
		if text, ok := files[path]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	}}
}

func TestJoin(t *testing.T) {
	files := map[string]string{
		"a.h": "a", "lib/a.h": "lib a\n", "lib/b.h": "#include \"a.h\"\nb", "once.h": "#pragma once\n#include \"once.h\"\nonce",
		"open.h": "#define X \\",
	}
	for main, want := range map[string]string{
		"#include \"a.h\"\nend":           "a\nend",
		" # include <a.h> // why\n":       "lib a\n",
		"#include \"b.h\"\n":              "lib a\nb\n",
		"#include \"lib\\a.h\"\n":         "lib a\n",
		"#include NAME\n":                 "a\n",
		"#include \"absent.h\"\n":         "#include \"absent.h\"\n",
		"// #include \"a.h\"\n":           "// #include \"a.h\"\n",
		"/*\n#include \"a.h\"\n*/\n":      "/*\n#include \"a.h\"\n*/\n",
		"\"/*\"\n#include \"a.h\"\n":      "\"/*\"\na\n",
		"/*\n*/#include \"a.h\" /*\n*/\n": "/*\n*/\na\n/*\n*/\n",
		"x \\\n#include \"a.h\"\n":        "x \\\n#include \"a.h\"\n",
		"#include \"open.h\"\nend\n":      "#define X \\\n\nend\n",
		"#include \"once.h\"\n":           "#ifndef CLREPL_ONCE_1\n#define CLREPL_ONCE_1\nonce\n#endif\n",
	} {
		r := request(main, files)
		r.Defines = []Define{{"NAME", `"a.h"`}}
		if unit, err := Join(r); err != nil || unit.Text != "#define NAME \"a.h\"\n"+want {
			t.Errorf("%q gave %+v, %v", main, unit, err)
		}
	}
}

func TestDefinesStayOnTheirLine(t *testing.T) {
	for _, d := range []Define{{"A B", "1"}, {"", "1"}, {"A", "1\n2"}, {"A", `1 \ `}, {"A", "1 /*"}, {"A", "??/"}} {
		r := request("", nil)
		r.Defines = []Define{d}
		if unit, err := Join(r); err == nil {
			t.Errorf("%q gave %q", d, unit.Text)
		}
	}
}

func TestAGuardedHeaderIsRepeatedOnlyWhereItMayBeNew(t *testing.T) {
	const include = "#include \"g.h\"\n"
	for _, c := range []struct {
		header, main string
		copies       int
	}{
		{"// why\n#ifndef G\n#define G\n#if 1\n@\n#endif\n#endif // G", include + include, 1},
		{"#pragma once\n@", include + "#if X\n" + include + "#endif\n", 1},
		{"#pragma once\n@", "#if X\n" + include + include + "#else\n" + include + "#endif\n" + include, 3},
		{"#ifndef G\n#define G\n#endif\n@", include + include, 2},
		{"#ifndef G\n#define G\n#else\n@\n#endif", include + include, 2},
		{"#ifndef G\n#define H\n@\n#endif", include + include, 2},
	} {
		if unit, err := Join(request(c.main, map[string]string{"g.h": c.header})); err != nil || strings.Count(unit.Text, "@") != c.copies {
			t.Errorf("%+v gave %+v, %v", c, unit, err)
		}
	}
}

func TestHeadersThatMultiplyAreRefused(t *testing.T) {
	files := map[string]string{}
	for i := range 60 {
		files[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintf("#include \"%d\"\n", i+1), 2)
	}
	if _, err := Join(request(`#include "0"`, files)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("the error is %v", err)
	}
}

// Each line that names itself must be located where it is.
func FuzzJoin(f *testing.F) {
	f.Add("@\n#include \"a.h\"\n@\n/*\n*/ #include \"a.h\" /*\n@", "#pragma once\n@\n#include \"a.h\"\n@ \\")
	f.Fuzz(func(t *testing.T, main, header string) {
		label := func(name, text string) string {
			lines := strings.Split(text, "\n")
			for i, line := range lines {
				if lines[i] = strings.ReplaceAll(line, "@", ""); line == "@" {
					lines[i] = fmt.Sprintf("@%s:%d", name, i+1)
				}
			}
			return strings.Join(lines, "\n")
		}
		unit, err := Join(request(label("k.cl", main), map[string]string{"a.h": label("a.h", header)}))
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(unit.Text, "\n") {
			if file, at, _ := unit.Locate(i + 1); strings.HasPrefix(line, "@") && line != fmt.Sprintf("@%s:%d", file.Name, at) {
				t.Errorf("%s is located at %s:%d", line, file.Name, at)
			}
		}
	})
}
