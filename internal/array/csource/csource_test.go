package csource

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func source(main string, files map[string]string) *Source {
	read := func(path string) (string, error) {
		if text, ok := files[path]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	}
	return &Source{Main: File{"k.cl", main}, Dir: ".", Include: []string{"lib"}, Read: read, Identify: filepath.Clean}
}

func reachesNone(string) ([]string, error) { return nil, nil }

// reachesAll is a compiler for text without conditions.
func reachesAll(text string) ([]string, error) {
	return regexp.MustCompile(questionMark+`\d+`).FindAllString(text, 20), nil
}

func TestJoin(t *testing.T) {
	files := map[string]string{
		"a.h": "a", "lib/a.h": "lib a\n", "lib/b.h": "#include \"a.h\"\nb", "open.h": "#define X \\",
	}
	for main, want := range map[string]string{
		"#include \"a.h\"\nend":           "a\nend",
		" # include <a.h> // why\n":       "lib a\n",
		"#include \"b.h\"\n":              "lib a\nb\n",
		"#include \"lib\\a.h\"\n":         "lib a\n",
		"#inc\\\nlude \\ \n\"a.h\"\n":     "a\n",
		"#include \"absent.h\"\n":         "#include \"absent.h\"\n",
		"// #include \"a.h\"\n":           "// #include \"a.h\"\n",
		"// \\\n#include \"a.h\"\n":       "// \\\n#include \"a.h\"\n",
		"/*\n#include \"a.h\"\n*/\n":      "/*\n#include \"a.h\"\n*/\n",
		"\"/*\"\n#include \"a.h\"\n":      "\"/*\"\na\n",
		"/*\n*/#include \"a.h\" /*\n*/\n": "a\n",
		"x \\\n#include \"a.h\"\n":        "x \\\n#include \"a.h\"\n",
		"#include \"open.h\"\nend\n":      "#define X \\\n\nend\n",
	} {
		if unit, err := source(main, files).Resolve(reachesNone); err != nil || unit.Text != want {
			t.Errorf("%q gave %+v, %v", main, unit, err)
		}
	}
}

func TestDefinesStayOnTheirLine(t *testing.T) {
	for _, d := range []Define{{"A B", "1"}, {"", "1"}, {"A", "1\n2"}, {"A", `1 \ `}, {"A", "1 /*"}, {"A", "??/"}} {
		s := source("", nil)
		s.Defines = []Define{d}
		if unit, err := s.Resolve(reachesNone); err == nil {
			t.Errorf("%q gave %q", d, unit.Text)
		}
	}
}

func TestGuardedHeadersThatIncludeEachOtherAreWrittenOnce(t *testing.T) {
	const count = 30
	var all string
	for i := range count {
		all += fmt.Sprintf("#include \"%d\"\n", i)
	}
	for _, form := range []string{"#pragma once\n%[2]s@%[1]d", "// why\n#if !defined(G%d)\n#define G%[1]d\n%s@\n#endif"} {
		files := map[string]string{}
		for i := range count {
			files[fmt.Sprint(i)] = fmt.Sprintf(form, i, all)
		}
		if unit, err := source(all, files).Resolve(reachesNone); err != nil || strings.Count(unit.Text, "@") != count {
			t.Errorf("%q gave %v", form, err)
		}
	}
}

func TestEndlessHeadersAreRefusedInFewBuilds(t *testing.T) {
	files := map[string]string{"self": `#include "self"`}
	for i := range 60 {
		files[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintf("#include \"%d\"\n", i+1), 2)
	}
	builds := 0
	counted := func(text string) ([]string, error) {
		builds++
		return reachesAll(text)
	}
	if _, err := source(`#include "0"`, files).Resolve(counted); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("the error is %v", err)
	}
	unit, err := source(`#include "self"`, files).Resolve(counted)
	if err != nil || !strings.Contains(unit.Text, "#error headers are nested") || builds > 3 {
		t.Errorf("%d builds gave %+v, %v", builds, unit, err)
	}
}

func TestRefreshSeesAHeaderChangeAppearAndGo(t *testing.T) {
	files := map[string]string{".": "", "lib": "", "lib/a.h": "first"}
	s := source(`#include "a.h"`, files)
	for _, step := range []struct {
		change  func()
		changed bool
		want    string
	}{
		{func() {}, false, "first"},
		{func() { files["lib/a.h"] = "edited" }, true, "edited"},
		{func() { files["a.h"] = "nearer" }, true, "nearer"},
		{func() { delete(files, "a.h") }, true, "edited"},
		{func() { clear(files) }, false, "edited"},
	} {
		step.change()
		changed := s.Refresh()
		if unit, err := s.Resolve(reachesNone); err != nil || unit.Text != step.want || changed != step.changed {
			t.Errorf("want %q, got %+v, %v, changed: %v", step.want, unit, err, changed)
		}
	}
}

func TestIncludeFolders(t *testing.T) {
	got := IncludeFolders(`-Ia -D X-I -I b -w -I "c d"`)
	if !slices.Equal(got, []string{"a", "b", "c d"}) {
		t.Errorf("got %q", got)
	}
}

// Each line that names itself must be located where it is.
func FuzzJoin(f *testing.F) {
	f.Add("@\n#include \"a.h\"\n@\n/*\n*/ #include \"a.h\" /*\n@", "#pragma once\n@\n#include \"a.h\"\n@ \\")
	f.Add("#if __has_include(H)\n@\n#include H\n#endif\n@\n__LINE__", "#define H __has_include(<a.h>)\n@\n/*")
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
		unit, err := source(label("k.cl", main), map[string]string{"a.h": label("a.h", header)}).Resolve(reachesNone)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(unit.Text, "\n") {
			file, at, _ := unit.Locate(i + 1)
			if strings.HasPrefix(line, "@") && line != fmt.Sprintf("@%s:%d", file.Name, at) {
				t.Errorf("%s is located at %s:%d", line, file.Name, at)
			}
		}
	})
}
