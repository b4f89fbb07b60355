// Package csource joins a kernel's source, its definitions and its headers into one text.
//
// Drivers could read the headers themselves, but some cache a build by its main text alone, some split a folder's
// name at its spaces, none reads UTF-16, and a remote one sees other files.
package csource

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// Limits on what is joined.
const (
	maxDepth    = 200
	maxIncludes = 10_000
	maxBytes    = 64 << 20
)

// File is a piece of source with \n line ends.
type File struct{ Name, Text string }

// Define is one macro. Its name may have a parameter list.
type Define struct{ Name, Value string }

// Request says what to join.
type Request struct {
	Main    File
	Dir     string // where the main file's own headers are
	Prelude string // whole lines that come first
	Defines []Define
	Include []string
	Read    func(path string) (string, error)
}

// Unit is the joined text.
type Unit struct {
	Text    string
	Headers []File

	spans []span
}

// A span says that the text from line start on is that of file from line first.
type span struct {
	start, first int
	file         File
}

var (
	macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?$`)
	include   = regexp.MustCompile(`^\s*#\s*include\s*(?:"([^"]+)"|<([^>]+)>|\s(\w+))`)
	condition = regexp.MustCompile(`^\s*#\s*(if|el|endif)`)
	guard     = regexp.MustCompile(`^\s*#\s*ifndef\s+(\w+)\s*#\s*define\s+(\w+)`)
	once      = regexp.MustCompile(`^\s*#\s*pragma\s+once\b`)
)

// Join makes the unit. A header that is not found is left to the driver, since the line may be switched off.
func Join(r Request) (*Unit, error) {
	j := joiner{Request: r, line: 1}
	for line := range strings.Lines(r.Prelude) {
		j.emit(strings.TrimSuffix(line, "\n"))
	}
	for _, d := range r.Defines {
		if !macroName.MatchString(d.Name) {
			return nil, fmt.Errorf("cannot define %q: a macro's name is made of letters, digits and _", d.Name)
		}
		_, open := blankComments(d.Value, false)
		if trimmed := strings.TrimSpace(d.Value); open || strings.ContainsAny(d.Value, "\n\r\x00") ||
			strings.HasSuffix(trimmed, `\`) || strings.HasSuffix(trimmed, "??/") {
			return nil, fmt.Errorf("cannot define %s as %q: the value must end on its own line", d.Name, d.Value)
		}
		j.emit("#define " + d.Name + " " + d.Value)
	}
	if err := j.add(r.Main, r.Dir); err != nil {
		return nil, err
	}
	if j.unit.Text = j.out.String(); !strings.HasSuffix(r.Main.Text, "\n") {
		j.unit.Text = strings.TrimSuffix(j.unit.Text, "\n")
	}
	return &j.unit, nil
}

// Locate gives the file and line that a line of Text came from. The prelude and the definitions have none.
func (u *Unit) Locate(line int) (file File, at int, ok bool) {
	for _, s := range slices.Backward(u.spans) {
		if s.start <= line {
			return s.file, s.first + line - s.start, true
		}
	}
	return File{}, 0, false
}

type joiner struct {
	Request
	unit        Unit
	out         strings.Builder
	line, added int
	open        []string
	// settled lists the guarded headers that the compiler is sure to have seen by this line. Leaving out their
	// repeats keeps a library whose headers all include each other from growing without bound.
	settled []string
}

func (j *joiner) emit(line string) {
	j.out.WriteString(line)
	j.out.WriteByte('\n')
	j.line++
}

func (j *joiner) resume(f File, line int) {
	j.unit.spans = append(j.unit.spans, span{j.line, line, f})
}

func (j *joiner) add(f File, dir string) error {
	if j.added++; j.added > maxIncludes {
		return fmt.Errorf("headers are included more often than the limit of %d times", maxIncludes)
	} else if len(j.open) > maxDepth {
		return fmt.Errorf("headers are nested more than %d deep at %s", maxDepth, f.Name)
	} else if j.out.Len()+len(f.Text) > maxBytes {
		return fmt.Errorf("with its headers, the source is larger than the limit of %d MiB", maxBytes>>20)
	}
	j.open = append(j.open, f.Name)
	defer func() { j.open = j.open[:len(j.open)-1] }()
	j.resume(f, 1)
	lines := split(f.Text)
	guarded, wrapped := hasGuard(lines), false
	if guarded {
		j.settled = append(j.settled, f.Name)
	}
	var marks []int // the length of settled at each open #if
	for i, l := range lines {
		if m := condition.FindStringSubmatch(l.directive); m != nil && m[1] == "if" {
			marks = append(marks, len(j.settled))
		} else if last := len(marks) - 1; m != nil && last >= 0 {
			if last > 0 || !guarded {
				j.settled = j.settled[:marks[last]]
			}
			if m[1] == "endif" {
				marks = marks[:last]
			}
		}
		header, err := j.find(l.directive, dir)
		if err != nil {
			return err
		}
		wraps := !wrapped && len(marks) == 0 && once.MatchString(l.directive)
		if header == nil && !wraps {
			j.emit(l.text)
			continue
		}
		if l.startsInComment {
			j.emit("*/")
		}
		if wraps {
			name := fmt.Sprintf("CLREPL_ONCE_%d", j.index(f.Name)+1)
			j.emit("#ifndef " + name)
			j.emit("#define " + name)
			wrapped, j.settled = true, append(j.settled, f.Name)
		} else if !slices.Contains(j.open, header.Name) && !slices.Contains(j.settled, header.Name) {
			if err := j.add(*header, filepath.Dir(header.Name)); err != nil {
				return err
			}
		}
		if l.endsInComment {
			j.emit("/*")
		}
		j.resume(f, i+2)
	}
	if strings.HasSuffix(lines[len(lines)-1].text, `\`) {
		j.emit("")
	}
	if wrapped {
		j.emit("#endif")
	}
	return nil
}

type line struct {
	text, code                     string // code is without comments
	directive                      string // the code, if it is for the preprocessor
	startsInComment, endsInComment bool
}

func split(text string) (lines []line) {
	var before line
	for text := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		l := line{text: text, startsInComment: before.endsInComment}
		l.code, l.endsInComment = blankComments(text, l.startsInComment)
		if l.code = strings.TrimSpace(l.code); strings.HasPrefix(l.code, "#") && !strings.HasSuffix(before.text, `\`) {
			l.directive = l.code
		}
		lines, before = append(lines, l), l
	}
	return lines
}

// hasGuard reports whether all the code is within #ifndef X, #define X and their #endif.
func hasGuard(lines []line) bool {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.code == "" })
	if len(lines) < 3 {
		return false
	} else if m := guard.FindStringSubmatch(lines[0].directive + lines[1].directive); m == nil || m[1] != m[2] {
		return false
	}
	depth := 0
	for i, l := range lines {
		switch m := condition.FindStringSubmatch(l.directive); {
		case m == nil:
		case m[1] == "if":
			depth++
		case depth == 1:
			return m[1] == "endif" && i == len(lines)-1
		case m[1] == "endif":
			depth--
		}
	}
	return false
}

func (j *joiner) index(name string) int {
	return slices.IndexFunc(j.unit.Headers, func(f File) bool { return f.Name == name })
}

// find reads the header that a line includes, if it does.
func (j *joiner) find(code, dir string) (*File, error) {
	m := include.FindStringSubmatch(code)
	if m != nil && m[3] != "" {
		at := slices.IndexFunc(j.Defines, func(d Define) bool { return d.Name == m[3] })
		if at < 0 {
			return nil, nil
		}
		m = include.FindStringSubmatch("#include " + j.Defines[at].Value)
	}
	if m == nil || m[3] != "" {
		return nil, nil
	}
	name, dirs := strings.ReplaceAll(m[1]+m[2], `\`, "/"), append([]string{dir}, j.Include...)
	if filepath.IsAbs(name) {
		dirs = []string{""}
	} else if m[1] == "" {
		dirs = j.Include
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if at := j.index(path); at >= 0 {
			return new(j.unit.Headers[at]), nil
		}
		text, err := j.Read(path)
		if IsAbsent(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		j.unit.Headers = append(j.unit.Headers, File{path, text})
		return &File{path, text}, nil
	}
	return nil, nil
}

// IsAbsent reports whether an error from reading means that there is no such file.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// blankComments turns the comments of a line into spaces, and tells whether one goes on past its end.
func blankComments(line string, inComment bool) (string, bool) {
	if !inComment && !strings.Contains(line, "/") {
		return line, false
	}
	code := []byte(line)
	var quote byte
	for i := 0; i < len(line); i++ {
		switch rest := line[i:]; {
		case inComment && strings.HasPrefix(rest, "*/"), !inComment && quote == 0 && strings.HasPrefix(rest, "/*"):
			inComment, code[i], code[i+1] = !inComment, ' ', ' '
			i++
		case inComment:
			code[i] = ' '
		case quote != 0 && rest[0] == '\\':
			i++
		case quote != 0:
			if rest[0] == quote {
				quote = 0
			}
		case rest[0] == '"', rest[0] == '\'':
			quote = rest[0]
		case strings.HasPrefix(rest, "//"):
			return string(code[:i]), false
		}
	}
	return string(code), inComment
}
