// Package csource joins a kernel's source, its definitions and its headers into one text.
//
// Drivers could read the headers themselves, but some cache a build by its main text alone, some split a folder's
// name at its spaces, none reads UTF-16, and a remote one sees other files. So the host finds the files, and the
// driver's preprocessor still makes every decision: this package evaluates no condition and expands no macro.
//
// A header is written in place of the #include that names it, and the conditions around it stay as they are. Where
// that is not enough, the text gets a question, which is an #error that the compiler raises only if it comes to that
// line. There are three kinds:
//
//   - Is this #include reached? It is asked where a header includes itself, which has no end on the host, and
//     where a guarded header comes again, since a library whose headers include each other would grow without bound.
//   - What does this macro name? It is asked of "#include MACRO".
//   - What does this condition expand to? It is asked where __has_include is used through a macro.
//
// [Source.Resolve] has the text built, reads the answers from the compiler's errors, and joins it again, until the
// compiler comes to no question. For nearly every source that is the first build.
package csource

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"

	"github.com/clrepl/clrepl/bindings/opencl"
)

// File is a piece of source with \n line ends.
type File struct{ Name, Text string }

// Define is one macro. Its name may have a parameter list.
type Define struct{ Name, Value string }

// Source says what to join. It reads each file once, until Refresh.
type Source struct {
	Main    File
	Dir     string // where the main file's own headers are
	Prelude string // whole lines that come first
	Defines []Define
	Include []string // the folders to search, in order
	Read    func(path string) (string, error)
	// Identify gives the same text for all the paths of one file, which is what "#pragma once" goes by.
	Identify func(path string) string

	reads map[string]read // by path, with the paths that led to no file
}

type read struct {
	text string
	err  error
}

// Unit is the joined text.
type Unit struct {
	Text string

	spans     []span
	questions []question // by their numbers in Text
}

// A span says that the text from line start on is that of file from line first.
type span struct {
	start, first int
	file         File
}

// MainName is what "#line" calls the main file. The text has such lines only if it uses __LINE__ or __FILE__, and
// then some compilers report places by that name and the headers' own.
const MainName = "main-source.cl"

// Resolve joins the source. If the text has questions it calls build, which gives the messages of the compiler's
// errors, or none if the text was built.
func (s *Source) Resolve(build func(text string) (messages []string, err error)) (*Unit, error) {
	known := &answers{bySite: map[site]string{}, recursions: map[place]int{}}
	for {
		unit, err := join(s, known)
		if err != nil || len(unit.questions) == 0 {
			return unit, err
		}
		messages, err := build(unit.Text)
		if err != nil {
			return nil, err
		}
		if !known.learn(unit.questions, messages) {
			return unit, nil
		}
	}
}

// LooksAtFiles reports whether any header has been looked for.
func (s *Source) LooksAtFiles() bool { return len(s.reads) > 0 }

// Refresh looks again wherever a header was looked for, and reports whether one has changed, appeared or gone.
// A header whose whole folder has gone was a temporary one, and keeps its text.
func (s *Source) Refresh() (changed bool) {
	for _, path := range slices.Collect(maps.Keys(s.reads)) {
		before := s.reads[path]
		text, err := s.Read(path)
		if text == before.text && (err == nil) == (before.err == nil) {
			continue
		}
		if _, folderErr := s.Read(filepath.Dir(path)); errors.Is(folderErr, fs.ErrNotExist) {
			continue
		}
		s.reads[path] = read{text, err}
		changed = true
	}
	return changed
}

func (s *Source) read(path string) (string, error) {
	r, ok := s.reads[path]
	if !ok {
		r.text, r.err = s.Read(path)
		if s.reads == nil {
			s.reads = map[string]read{}
		}
		s.reads[path] = r
	}
	return r.text, r.err
}

// IsAbsent reports whether an error from reading means that there is no such file.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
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

// -I may be joined to its folder, and the folder may be in quotes.
var includeOption = regexp.MustCompile(`(?:^|\s)-I\s*(?:"([^"]*)"|'([^']*)'|(\S+))`)

// TakeOptions adds the macros and the folders of a build's options to s, and gives the command line for the rest.
func (s *Source) TakeOptions(options opencl.BuildOptions) string {
	// A driver takes the folders of -I from the current one, and looks there too.
	s.Include = slices.Concat(options.Includes, IncludeFolders(options.Raw), []string{"."})
	for _, d := range options.Defines {
		s.Defines = append(s.Defines, Define(d))
	}
	options.Defines, options.Includes = nil, nil
	return options.String()
}

// Identify gives the one path of a file that has no links in it, or else path itself.
func Identify(path string) string {
	absolute, err := filepath.Abs(path)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return path // It may be in a host's fs.FS.
	}
	return absolute
}

// IncludeFolders lists the folders that -I names in the options of a build.
func IncludeFolders(options string) []string {
	var folders []string
	for _, m := range includeOption.FindAllStringSubmatch(options, -1) {
		folders = append(folders, m[1]+m[2]+m[3])
	}
	return folders
}

// A site names one line of one inclusion of a file, by the lines of the #includes that lead to it. Unlike a line of
// the joined text, it stays the same from one join to the next.
type site string

// A place is a line of a file, in any inclusion.
type place struct {
	file string
	line int
}

type question struct {
	site           site
	place          place
	wantsExpansion bool
}

// questionMark starts the message of each question, and the question's number follows it.
const questionMark = "clrepl asks about a header: "

var answerPattern = regexp.MustCompile(`^(?:#error )?"?` + questionMark + `(\d{1,9})(?: is (.*))?`)

// answers is what the compiler has told so far.
type answers struct {
	bySite     map[site]string // an expansion, or "" for an #include that is reached
	recursions map[place]int   // at how many sites an #include is reached
}

// learn takes the answers from a failed build, and reports whether there were any.
func (a *answers) learn(questions []question, messages []string) (learned bool) {
	for _, message := range messages {
		q, expansion, isAnswer := parseAnswer(questions, message)
		if !isAnswer && !learned {
			return false // The source has a mistake before any question.
		}
		if _, answered := a.bySite[q.site]; answered || !isAnswer {
			continue
		}
		// After the first question the compiler has gone on without a header, which may define the macros that a
		// later one is about. To write a header where it is not reached does no harm.
		if q.wantsExpansion && (learned || expansion == "") {
			continue
		}
		a.bySite[q.site] = expansion
		a.recursions[q.place]++
		learned = true
	}
	return learned
}

func parseAnswer(questions []question, message string) (q question, expansion string, ok bool) {
	m := answerPattern.FindStringSubmatch(message)
	if m == nil {
		return q, "", false
	}
	number, _ := strconv.Atoi(m[1]) // The pattern admits only digits.
	if number >= len(questions) {
		return q, "", false
	}
	return questions[number], m[2], true
}
