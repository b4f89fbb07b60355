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
	inComment, continued, guarded := false, false, false
	for i, line := range strings.Split(strings.TrimSuffix(f.Text, "\n"), "\n") {
		wasInComment, directive := inComment, !continued
		var code string
		code, inComment = blankComments(line, inComment)
		continued = strings.HasSuffix(line, `\`)
		directive = directive && strings.Contains(code, "#")
		var header *File
		if directive {
			var err error
			if header, err = j.find(code, dir); err != nil {
				return err
			}
		}
		guards := directive && !guarded && once.MatchString(code)
		if header == nil && !guards {
			j.emit(line)
			continue
		}
		if wasInComment {
			j.emit("*/")
		}
		if guards {
			guard := fmt.Sprintf("CLREPL_ONCE_%d", j.index(f.Name)+1)
			j.emit("#ifndef " + guard)
			j.emit("#define " + guard)
			guarded = true
		} else if !slices.Contains(j.open, header.Name) { // A header within itself is empty, thanks to its guard.
			if err := j.add(*header, filepath.Dir(header.Name)); err != nil {
				return err
			}
		}
		if inComment {
			j.emit("/*")
		}
		j.resume(f, i+2)
	}
	if continued {
		j.emit("")
	}
	if guarded {
		j.emit("#endif")
	}
	return nil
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
