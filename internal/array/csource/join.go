package csource

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// Limits on what is joined. The depth is Clang's.
const (
	maxDepth    = 200
	maxIncludes = 10_000
	maxBytes    = 64 << 20
)

// A header is a file, with what a join has learned of it.
type header struct {
	File
	dir         string // where its own quoted headers are
	lines       []line
	openComment bool
	onceMacro   string // what stands for its "#pragma once", if it has one
	guard       string // the macro that makes it empty, if it has one
	nextFolder  int    // where #include_next goes on in Source.Include
	written     bool
	inclusions  int // how many are being written now
}

// A joiner writes one Unit.
type joiner struct {
	source *Source
	known  *answers
	// numbered is whether to write #line, so that __LINE__ and __FILE__ are those of the user's files.
	numbered bool

	unit        Unit
	out         strings.Builder
	line        int // the number of the next line of out
	depth       int
	includes    int
	unasked     int                 // the recursive inclusions that were written without a question
	headers     map[string]*header  // by path
	onceMacros  map[string]string   // by a file's identity
	macros      map[string][]string // every body that each macro has been given
	holdsLookup bool                // whether one of those has __has_include
}

func join(s *Source, known *answers) (*Unit, error) {
	unit, err := joinOnce(s, known, false)
	if err != nil || !strings.Contains(unit.Text, "__LINE__") && !strings.Contains(unit.Text, "__FILE__") {
		return unit, err
	}
	return joinOnce(s, known, true)
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?$`)

func joinOnce(s *Source, known *answers, numbered bool) (*Unit, error) {
	j := &joiner{
		source: s, known: known, numbered: numbered, line: 1,
		headers: map[string]*header{}, onceMacros: map[string]string{},
		macros: map[string][]string{},
	}
	if s.Prelude != "" {
		j.emit(strings.TrimSuffix(s.Prelude, "\n"))
	}
	for _, d := range s.Defines {
		if err := checkDefine(d); err != nil {
			return nil, err
		}
		j.emit("#define " + j.noteMacro(d.Name+" "+d.Value))
	}
	if err := j.write(j.parse(s.Main, s.Dir), ""); err != nil {
		return nil, err
	}
	j.unit.Text = j.out.String()
	if !strings.HasSuffix(s.Main.Text, "\n") {
		j.unit.Text = strings.TrimSuffix(j.unit.Text, "\n")
	}
	return &j.unit, nil
}

func checkDefine(d Define) error {
	if !macroName.MatchString(d.Name) {
		return fmt.Errorf("cannot define %q: a macro's name is made of letters, digits and _", d.Name)
	}
	opensComment := stripComments(new(strings.Builder), d.Value, false)
	trimmed := strings.TrimSpace(d.Value)
	goesOn := strings.HasSuffix(trimmed, `\`) || strings.HasSuffix(trimmed, "??/")
	if opensComment || goesOn || strings.ContainsAny(d.Value, "\n\r\x00") {
		return fmt.Errorf("cannot define %s as %q: the value must end on its own line", d.Name, d.Value)
	}
	return nil
}

func (j *joiner) parse(f File, dir string) *header {
	h := &header{File: f, dir: dir}
	h.lines, h.openComment = splitLines(f.Text)
	h.guard = guardOf(h.lines)
	if slices.ContainsFunc(h.lines, isPragmaOnce) {
		identity := j.source.Identify(f.Name)
		if j.onceMacros[identity] == "" {
			j.onceMacros[identity] = fmt.Sprintf("CLREPL_ONCE_%d", len(j.onceMacros)+1)
		}
		h.onceMacro = j.onceMacros[identity]
	}
	return h
}

func isPragmaOnce(l line) bool { return l.directive == "pragma" && l.operand == "once" }

func (j *joiner) emit(text string) {
	j.out.WriteString(text)
	j.out.WriteByte('\n')
	j.line += strings.Count(text, "\n") + 1
}

// resume says that what is written next is h from the line of this number.
func (j *joiner) resume(h *header, number int) {
	if j.numbered {
		name := h.Name
		if j.depth == 1 {
			name = MainName
		}
		j.emit(fmt.Sprintf("#line %d %q", number, name))
	}
	j.unit.spans = append(j.unit.spans, span{j.line, number, h.File})
}

// emitFor writes lines of ours for the line l of h, so that an error in any of them points there.
func (j *joiner) emitFor(h *header, l line, texts ...string) {
	for _, text := range texts {
		j.resume(h, l.number)
		j.emit(text)
	}
}

// write adds one inclusion of a file.
func (j *joiner) write(h *header, at site) error {
	j.includes++
	if j.includes > maxIncludes {
		return fmt.Errorf("headers are included more often than the limit of %d times", maxIncludes)
	}
	if j.out.Len()+len(h.Text) > maxBytes {
		return fmt.Errorf("with its headers, the source is larger than the limit of %d MiB", maxBytes>>20)
	}
	h.written = true
	h.inclusions++
	j.depth++
	defer func() {
		h.inclusions--
		j.depth--
	}()
	j.resume(h, 1)
	for _, l := range h.lines {
		rewritten, err := j.rewrite(h, l, at)
		if err != nil {
			return err
		}
		if !rewritten {
			j.emit(l.text)
		}
		// A #line in a branch that is switched off has no effect, so each branch needs its own.
		endsBranch := strings.HasPrefix(l.directive, "el") || l.directive == "endif"
		if rewritten || j.numbered && endsBranch {
			j.resume(h, l.next())
		}
	}
	if j.depth > 1 {
		j.endHeader(h)
	}
	return nil
}

// endHeader keeps the end of a header from running into the text that follows it.
func (j *joiner) endHeader(h *header) {
	last := h.lines[len(h.lines)-1]
	if splice.MatchString(last.text) {
		j.emit("")
	}
	if h.openComment {
		j.emit("*/")
		j.emitFor(h, last, "#error unterminated comment")
	}
}

// rewrite writes what stands for a directive that bears on headers. It gives false for any other line.
func (j *joiner) rewrite(h *header, l line, inclusion site) (bool, error) {
	if l.directive == "" {
		return false, nil
	}
	at := site(fmt.Sprint(inclusion, "/", l.number))
	switch l.directive {
	case "include", "include_next":
		return j.include(h, l, at)
	case "if", "elif":
		return j.condition(h, l, at), nil
	case "define":
		if definition := j.noteMacro(l.operand); definition != l.operand {
			j.emitFor(h, l, "#define "+definition)
			return true, nil
		}
	case "pragma":
		if isPragmaOnce(l) {
			j.emitFor(h, l, "#define "+h.onceMacro)
			return true, nil
		}
	}
	return false, nil
}

var headerName = regexp.MustCompile(`^(?:"[^"]+"|<[^>]+>)`)

func (j *joiner) include(h *header, l line, at site) (rewritten bool, err error) {
	name := l.operand
	isComputed := name != "" && name[0] != '"' && name[0] != '<'
	if isComputed {
		expansion, answered := j.known.bySite[at]
		if !answered {
			j.askExpansion(h, l, at, name)
			return true, nil
		}
		name = expansion
		at += "+" // The line may need a second answer, on whether it is reached.
	}
	found, err := j.find(h, headerName.FindString(name), l.directive == "include_next")
	switch {
	case err != nil:
		// The line may be switched off, so this is the compiler's error to raise.
		j.emitFor(h, l, "#error "+strings.Join(strings.Fields(err.Error()), " "))
		return true, nil
	case found == nil:
		return false, nil // The driver may have a header of its own, and otherwise it reports the line.
	}
	if found.onceMacro != "" {
		j.emitFor(h, l, "#ifndef "+found.onceMacro)
		defer j.emitFor(h, l, "#endif")
	}
	_, isReached := j.known.bySite[at]
	here := place{h.Name, l.number}
	switch {
	case j.depth >= maxDepth:
		j.emitFor(h, l, fmt.Sprintf("#error headers are nested more than %d deep", maxDepth))
	case isReached || !found.written:
		return true, j.write(found, at)
	case found.guard != "":
		j.emitFor(h, l, "#ifndef "+found.guard, j.ask(question{site: at}), "#endif")
	case found.onceMacro != "":
		j.emitFor(h, l, j.ask(question{site: at}))
	case found.inclusions == 0:
		return true, j.write(found, at)
	case j.known.recursions[here] > 1 && j.unasked < maxDepth:
		// A line that has recurred twice is likely to go on, and a build for each level would be slow.
		j.unasked++
		return true, j.write(found, at)
	default:
		j.emitFor(h, l, j.ask(question{site: at, place: here}))
	}
	return true, nil
}

// find looks for a name in quotes or angle brackets, as a preprocessor does from the file h.
func (j *joiner) find(h *header, name string, isNext bool) (*header, error) {
	if name == "" {
		return nil, nil
	}
	path := strings.ReplaceAll(name[1:len(name)-1], `\`, "/")
	if filepath.IsAbs(path) {
		return j.open(path, 0)
	}
	first := 0
	if isNext {
		first = h.nextFolder
	} else if name[0] == '"' {
		if found, err := j.open(filepath.Join(h.dir, path), 0); found != nil || err != nil {
			return found, err
		}
	}
	for i := first; i < len(j.source.Include); i++ {
		if found, err := j.open(filepath.Join(j.source.Include[i], path), i+1); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// open gives nil if there is no file at path.
func (j *joiner) open(path string, nextFolder int) (*header, error) {
	h := j.headers[path]
	if h == nil {
		text, err := j.source.read(path)
		if IsAbsent(err) || errors.Is(err, syscall.EISDIR) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		h = j.parse(File{path, text}, filepath.Dir(path))
		j.headers[path] = h
	}
	h.nextFolder = max(h.nextFolder, nextFolder)
	return h, nil
}

// ask gives the line that asks a question.
func (j *joiner) ask(q question) string {
	j.unit.questions = append(j.unit.questions, q)
	return fmt.Sprint("#error ", questionMark, len(j.unit.questions)-1)
}

// askExpansion has the compiler print code with its macros expanded. #error expands none, and the pragma does. The
// #error after it stops a compiler that does not know the pragma from going on in silence.
func (j *joiner) askExpansion(h *header, l line, at site, code string) {
	pragma := fmt.Sprintf(`#pragma GCC error "%s%d is " CLREPL_EXPAND(%s)`, questionMark, len(j.unit.questions), code)
	j.emitFor(h, l, "#define CLREPL_QUOTE(x) #x", "#define CLREPL_EXPAND(x) CLREPL_QUOTE(x)", pragma)
	j.emitFor(h, l, j.ask(question{site: at, wantsExpansion: true}))
}

// These stand for __has_include and "defined" while the compiler expands a condition, so that they come back as
// they went.
const (
	heldLookup  = "CLREPL_HAS_INCLUDE"
	heldDefined = "CLREPL_DEFINED_"
)

var (
	identifier     = regexp.MustCompile(`[A-Za-z_]\w*`)
	lookupOperator = regexp.MustCompile(`\b__has_include(_next)?\b`)
	literalLookup  = regexp.MustCompile(`\b__has_include(_next)?\s*\(\s*("[^"]+"|<[^>]+>)\s*\)`)
	definedTest    = regexp.MustCompile(`\bdefined\s*(?:\(\s*(\w+)\s*\)|\s(\w+))`)
	heldTest       = regexp.MustCompile(heldDefined + `(\w+)`)
)

// noteMacro takes the operand of a #define, and gives it with __has_include held back.
func (j *joiner) noteMacro(definition string) string {
	name := identifier.FindString(definition)
	body := strings.TrimPrefix(definition, name)
	if strings.Contains(body, "__has_include") {
		body = lookupOperator.ReplaceAllString(body, heldLookup+"$1")
		definition = name + body
		j.holdsLookup = true
	}
	if !slices.Contains(j.macros[name], body) {
		j.macros[name] = append(j.macros[name], body)
	}
	return definition
}

// condition answers the uses of __has_include in an #if or #elif, and gives false if it has none.
func (j *joiner) condition(h *header, l line, at site) (rewritten bool) {
	code := l.operand
	if !j.holdsLookup && !strings.Contains(code, "__has_include") {
		return false
	}
	if expansion, answered := j.known.bySite[at]; answered {
		code = strings.ReplaceAll(heldTest.ReplaceAllString(expansion, "defined($1)"), heldLookup, "__has_include")
	} else {
		held := definedTest.ReplaceAllString(code, heldDefined+"$1$2")
		if j.mayLookUp(literalLookup.ReplaceAllString(held, ""), map[string]bool{}) {
			j.emitFor(h, l, "#"+l.directive+" 1")
			j.askExpansion(h, l, at, "("+lookupOperator.ReplaceAllString(held, heldLookup+"$1")+")")
			return true
		}
	}
	code = literalLookup.ReplaceAllStringFunc(code, func(lookup string) string {
		m := literalLookup.FindStringSubmatch(lookup)
		if found, err := j.find(h, m[2], m[1] != ""); found == nil && err == nil {
			return lookup // The driver may have a header of its own.
		}
		return "1"
	})
	if code == l.operand {
		return false
	}
	j.emitFor(h, l, "#"+l.directive+" "+code)
	return true
}

// mayLookUp reports whether code uses __has_include, or a macro that may lead to it.
func (j *joiner) mayLookUp(code string, seen map[string]bool) bool {
	for _, name := range identifier.FindAllString(code, -1) {
		if strings.HasPrefix(name, "__has_include") || strings.HasPrefix(name, heldLookup) {
			return true
		}
		if !seen[name] {
			seen[name] = true
			if j.mayLookUp(strings.Join(j.macros[name], " "), seen) {
				return true
			}
		}
	}
	return false
}
