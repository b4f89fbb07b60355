package tests

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp"
)

func TestReferenceIsFresh(t *testing.T) {
	folder, pages := filepath.Join(root, "docs/reference"), reference(t)
	for _, path := range glob(t, "docs/reference/*") {
		if _, wanted := pages[filepath.Base(path)]; !wanted && (!*regenerate || os.Remove(path) != nil) {
			t.Errorf("%s is left over: run scripts/generate", path)
		}
	}
	for name, text := range pages {
		seen := map[string]bool{}
		for _, anchor := range ownAnchor.FindAllString(text, -1) {
			if seen[anchor] {
				t.Errorf("%s has %s twice", name, anchor)
			}
			seen[anchor] = true
		}
		if path := filepath.Join(folder, name); *regenerate {
			writeFile(t, path, text)
		} else if readFile(t, path) != text {
			t.Errorf("%s is stale: run scripts/generate", path)
		}
	}
}

// A module goes on the first page that matches its name.
var referencePages = []struct{ file, title, modules string }{
	{"opencl-lab.md", "Arrays and kernels", `^opencl/lab`},
	{"opencl-c.md", "OpenCL under its C names", `^opencl/c$`},
	{"opencl-racket.md", "OpenCL in Racket's style", `^opencl`},
	{"base.md", "The core language", `^racket/base$`},
	{"ffi.md", "Host memory", `^ffi/|foreign`},
	{"racket.md", "Racket's libraries", `^(racket|scheme)\b`},
	{"libraries.md", "Other libraries", ``},
}

// The headings within a large module, by the name that each comes before.
var referenceHeadings = map[string]string{
	"quote": "Core forms and modules", "+": "Numbers", "pair?": "Pairs and lists", "vector-length": "Vectors and boxes",
	"eq?": "Equality", "hash?": "Hash tables", "sequence?": "Sequences", "compose": "Procedures", "raise": "Errors and control",
	"exit": "The process and its clocks", "for": "Loops", "struct": "Structs", "current-continuation-marks": "Exceptions",
	"case": "Derived forms", "newline": "Ports", "string?": "Strings", "char?": "Characters", "symbol?": "Symbols and keywords",
	"bytes?": "Bytes", "regexp-quote": "Regular expressions", "current-directory": "Paths", "file-exists?": "Files",
	"getenv": "The system, digests and dates", "syntax-rules": "Macros and syntax objects",

	"clGetPlatformIDs": "Platforms and devices", "clCreateContext": "Contexts, samplers and queues", "clCreateBuffer": "Buffers and pipes",
	"clGetSupportedImageFormats": "Images", "clSVMAlloc": "Shared virtual memory", "clCreateProgramWithSource": "Programs",
	"clCreateKernelsInProgram": "Kernels", "clWaitForEvents": "Events", "clGetPlatformInfo": "Queries",
	"clRetainDevice": "Lifetimes", "exn:fail:opencl?": "Errors, versions and types",

	"array": "Arrays", "c-kernel": "Kernels", "info": "Devices, objects and types", "array-close?": "Judging",
	"define-kernel": "Lisp kernels", "array-map": "Whole arrays",
}

const vectorType = `(?P<T>u?(?:char|short|int|long)|float|double|half)(?P<N>2|3|4|8|16)`

// The names that one of these matches share an entry with those that differ only in its named parts.
var referenceFamilies = func() (families []*regexp.Regexp) {
	for _, pattern := range []string{
		`(?:set-)?cl_` + vectorType + `-f(?P<I>\d+)!?`,
		`(?:make-|_|clSetKernelArg:_)cl_` + vectorType + `(?:/c|_vector/c|-pointer)?`,
		`clSetKernelArg:_cl_(?P<T>u?(?:char|short|int|long)|float|double|half)`,
		`clGet(?P<X>\w+)Info(?::generic|:length|/c)`,
		`clGet\w+Info:_(?P<T>.+)`,
		`_(?P<T>(?:cl|command)_\w+?)(?:_vector/c|/c|-values|/null|/null/c|-pointer)?`,
		`(?:set-)?cl_(?:image_desc|image_format|buffer_region)-(?P<F>\w+)!?`,
		`(?:make-|list->)?(?P<T>[suf](?:8|16|32|64))vector(?:\?|-length|-ref|-set!|->list|->cpointer)?`,
		`c(?P<X>[ad]{2,4})r`,
		`(?:make-|struct:)exn:(?P<X>.+)`,
		`unsafe-(?P<X>.+)`,
	} {
		families = append(families, regexp.MustCompile("^"+pattern+"$"))
	}
	return families
}()

const generatedNote = "<!-- Written by scripts/generate from the declarations. -->\n\n"

// reference gives the text of each page by its file's name.
func reference(t *testing.T) map[string]string {
	in, pages, rows := newInterp(t, nil), map[string]string{}, map[string]string{}
	byModule, unused := map[string][]interp.Help{}, maps.Clone(referenceHeadings)
	for _, help := range in.Builtins() {
		byModule[help.Module] = append(byModule[help.Module], help)
		delete(unused, help.Name)
	}
	if len(unused) > 0 {
		t.Errorf("these headings come before no name: %v", unused)
	}
	for _, module := range in.Modules() {
		if module.Doc == "" {
			t.Errorf("the module %s has no description", module.Name)
		}
		for _, page := range referencePages {
			if regexp.MustCompile(page.modules).MatchString(module.Name) {
				pages[page.file] = cmp.Or(pages[page.file], generatedNote+"# "+page.title+"\n") + describeModule(module, byModule[module.Name])
				rows[page.file] += fmt.Sprintf("| [%s](%s#%s) | %s |\n", module.Name, page.file, strings.ReplaceAll(module.Name, "/", ""), prose(module.Doc))
				break
			}
		}
	}
	pages["README.md"] = generatedNote + "# Reference\n\n" +
		"In a signature, brackets mark what is optional, `:` gives a type, `=` a default and `->` the result. An example is followed by\n" +
		"its value. `clrepl doc NAME` shows the same in a terminal. For the Go packages, use `go doc -all`.\n\n" +
		"To link to a name, put `#def-` before it, as in [`opencl-lab.md#def-array-map`](opencl-lab.md#def-array-map).\n\n" +
		"| Module | What it has |\n|---|---|\n"
	for _, page := range referencePages {
		pages["README.md"] += rows[page.file]
	}
	return pages
}

func describeModule(module interp.ModuleHelp, names []interp.Help) string {
	var text strings.Builder
	fmt.Fprintf(&text, "\n## %s\n\n%s\n", module.Name, prose(module.Doc))
	if len(module.Includes) > 0 {
		fmt.Fprintf(&text, "It provides all of `%s`.\n", strings.Join(module.Includes, "`, `"))
	}
	var families, constants groups
	for _, help := range names {
		if heading, ok := referenceHeadings[help.Name]; ok {
			fmt.Fprintf(&text, "\n### %s\n", heading)
		}
		if shape, _ := familyOf(help.Name); shape != "" {
			families.add(shape, help)
		} else if strings.HasPrefix(help.Sig, "CL_") {
			constants.add(help.Doc, help)
		} else {
			text.WriteString(describeName(help))
		}
	}
	families.write(&text, "Families of names", describeFamily)
	constants.write(&text, "Constants", describeConstants)
	return text.String()
}

// anchorFor marks the place of a name. The anchors that GitHub makes of headings would not do, since they lose the
// punctuation that tells list from list? and list*.
func anchorFor(name string) string { return `<a id="def-` + html.EscapeString(name) + `"></a>` }

func describeName(help interp.Help) string {
	const exampleColumns = 100
	entry := fmt.Sprintf("\n%s\n#### %s\n\n", anchorFor(help.Name), codeSpan(help.Name))
	if help.Sig != help.Name {
		entry += codeSpan(help.Sig) + "\n\n"
	}
	entry += prose(help.Doc) + "\n"
	if code, value := exampleOf(help); strings.Contains(code, help.Name) {
		value = strings.ReplaceAll(value, "\n", "\n;    ")
		entry += fmt.Sprintf("\n```racket\n%s\n; => %s\n```\n", lisptext.LayOut(code, exampleColumns), value)
	}
	return entry
}

// exampleOf takes an example apart. Its code is empty if it states no value.
func exampleOf(help interp.Help) (code, value string) {
	const arrow = " => "
	if at := strings.LastIndex(help.Example, arrow); at >= 0 {
		return help.Example[:at], help.Example[at+len(arrow):]
	}
	return "", ""
}

// familyOf gives name with ‹letters› for the parts that vary in its family, and those parts by letter.
func familyOf(name string) (shape string, parts map[string]string) {
	for _, family := range referenceFamilies {
		if at := family.FindStringSubmatchIndex(name); at != nil {
			shape, parts = name, map[string]string{}
			for i, letter := range slices.Backward(family.SubexpNames()[1:]) {
				start, end := at[2*i+2], at[2*i+3]
				shape, parts[letter] = shape[:start]+"‹"+letter+"›"+shape[end:], name[start:end]
			}
			return shape, parts
		}
	}
	return "", nil
}

func describeFamily(shape string, members []interp.Help) string {
	var anchors strings.Builder
	values := map[string][]string{}
	for _, member := range members {
		anchors.WriteString(anchorFor(member.Name))
		_, parts := familyOf(member.Name)
		for letter, part := range parts {
			if !slices.Contains(values[letter], part) {
				values[letter] = append(values[letter], part)
			}
		}
	}
	entry := fmt.Sprintf("\n%s\n#### %s\n\n", &anchors, codeSpan(shape))
	for _, letter := range slices.Backward(slices.Sorted(maps.Keys(values))) {
		entry += fmt.Sprintf("‹%s› is one of %s.\n", letter, codeSpan(strings.Join(values[letter], " ")))
	}
	return entry + fmt.Sprintf("\nThe first is %s. %s\n", codeSpan(members[0].Sig), prose(members[0].Doc))
}

func describeConstants(doc string, members []interp.Help) string {
	var list []string
	for _, member := range members {
		_, value := exampleOf(member)
		list = append(list, anchorFor(member.Name)+codeSpan(member.Name)+" "+value)
	}
	heading, rest, _ := strings.Cut(prose(doc)+" ", ". ")
	return fmt.Sprintf("\n#### %s\n\n%s%s\n", heading, rest, strings.Join(list, ",\n"))
}

// groups holds names by a key, in the order in which the keys first came.
type groups struct {
	keys    []string
	members map[string][]interp.Help
}

func (g *groups) add(key string, help interp.Help) {
	if g.members == nil {
		g.members = map[string][]interp.Help{}
	}
	if g.members[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.members[key] = append(g.members[key], help)
}

func (g *groups) write(text *strings.Builder, heading string, describe func(string, []interp.Help) string) {
	if len(g.keys) > 0 {
		fmt.Fprintf(text, "\n### %s\n", heading)
	}
	for _, key := range g.keys {
		text.WriteString(describe(key, g.members[key]))
	}
}

var lineBreak = regexp.MustCompile(`\s*\n\s*`)

func oneLine(text string) string { return lineBreak.ReplaceAllString(text, " ") }

// prose keeps Markdown from reading anything in text as markup.
func prose(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "`", "\\`", "~", `\~`, " _", ` \_`, "$", `\$`, "](", `\](`).Replace(oneLine(text))
}

func codeSpan(text string) string {
	if strings.Contains(text, "`") {
		return "`` " + oneLine(text) + " ``"
	}
	return "`" + oneLine(text) + "`"
}
