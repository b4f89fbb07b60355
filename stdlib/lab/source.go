package lab

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/csource"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/internal/clbridge"
)

// Reading a kernel's files costs several launches. So each call looks for edits until a burst of looks is spent, and
// a loop that goes on gets one look in each interval.
const (
	lookBurst    = 32
	lookInterval = 10 * time.Millisecond
)

// A kernelSource is OpenCL C with all that its build depends on.
type kernelSource struct {
	lab     *lab
	request csource.Source
	options string
	isFile  bool
	origin  interp.Position // of the main text

	units     map[*device.Session]*csource.Unit // of this version; a device's own macros can choose other headers
	unit      *csource.Unit                     // the last that was used
	version   int                               // counts the edits
	stale     bool                              // an edit could not be read
	lookedFor time.Duration                     // the time since started up to which looks are spent
}

var started = time.Now()

func (l *lab) textSource(text interp.Value, options []interp.Value) (*kernelSource, error) {
	clean, origin, err := l.in.Origin("<kernel>", []byte(text.Text()))
	if err != nil {
		return nil, err
	} else if strings.HasSuffix(clean, ".cl") && !strings.Contains(clean, "\n") {
		return nil, interp.ContractErrorf("%v is the name of a file, and this takes OpenCL C; use load-kernel", text)
	}
	s := &kernelSource{lab: l, origin: origin}
	s.request.Main, s.request.Dir = csource.File{Name: origin.File(), Text: clean}, l.besideScript(".")
	if _, column := origin.LineColumn(); column == 1 && origin.File() != "<kernel>" {
		s.request.Dir = filepath.Dir(origin.File())
	}
	return s, s.start(options)
}

func (l *lab) fileSource(path interp.Value, options []interp.Value) (*kernelSource, error) {
	name, _ := path.Path()
	if strings.Contains(name, "kernel ") && strings.Contains(name, "{") {
		return nil, interp.ContractErrorf("it takes the name of a file, and this is OpenCL C; use c-kernel")
	}
	s := &kernelSource{lab: l, isFile: true}
	s.request.Main.Name = l.besideScript(name)
	s.request.Dir = filepath.Dir(s.request.Main.Name)
	return s, l.explainAbsence(s.start(options), name, name, "a kernel's path starts at the script's folder, and this file is in the current one")
}

func (s *kernelSource) title() string {
	if s.isFile {
		return s.request.Main.Name
	}
	return "the source"
}

// besideScript resolves a path against the folder of the script that names it. At the prompt that is the current one.
func (l *lab) besideScript(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(l.in.Site().File()), path)
}

// start takes the arguments for buildParams, and reads the files.
func (s *kernelSource) start(args []interp.Value) error {
	macros, folders, structs := args[0].Or(interp.Null), args[1].Or(interp.Null), args[3].Or(interp.Null)
	options, err := clbridge.BuildOptions(args[2])
	if err != nil {
		return err
	}
	defines, declared, err := definesOf(macros)
	if err != nil {
		return err
	}
	for _, v := range oneOrMany(structs) {
		t, err := s.lab.typeOf(v)
		if err != nil {
			return err
		}
		declared = append(declared, t)
	}
	for _, v := range oneOrMany(folders) {
		folder, ok := v.Path()
		if !ok {
			return interp.ArgumentError("a folder or a list of folders for #:include", folders)
		}
		options.Includes = append(options.Includes, folder)
	}
	for i, folder := range options.Includes {
		options.Includes[i] = s.lab.besideScript(folder)
	}
	options.Defines = append(options.Defines, defines...)
	s.options = s.request.TakeOptions(options)
	s.request.Identify = func(path string) string { return csource.Identify(s.lab.in.Resolve(path)) }
	s.request.Prelude, s.request.Read = dtype.Declarations(declared...), s.lab.in.ReadText
	return s.read()
}

func oneOrMany(v interp.Value) []interp.Value {
	if items, ok := v.Items(); ok {
		return items
	}
	return []interp.Value{v}
}

// definesOf reads macros, and lists the structs that are their values.
func definesOf(macros interp.Value) (defines []opencl.Define, structs []*dtype.Type, err error) {
	entries, isList := macros.Items()
	if !isList && macros.Kind() != interp.KindHash {
		return nil, nil, interp.ArgumentError("a list such as '((TILE . 16)), or a hash, for #:define", macros)
	}
	for name, value := range macros.Entries {
		entries = append(entries, interp.Cons(name, value))
	}
	for _, entry := range entries {
		name, value, isPair := entry.Pair()
		if only, rest, ok := value.Pair(); !isPair {
			name, value = entry, interp.True
		} else if ok && rest == interp.Null {
			value = only
		}
		if s, isStruct := value.Object().(*structType); isStruct {
			value, structs = interp.String(s.CName()), append(structs, s.Type)
		}
		define, err := clbridge.Define(name, value)
		if err != nil {
			return nil, nil, err
		}
		defines = append(defines, define)
	}
	if !isList {
		slices.SortFunc(defines, func(a, b opencl.Define) int { return cmp.Compare(a.Name, b.Name) })
	}
	return defines, structs, nil
}

func (s *kernelSource) read() error {
	s.stale = true
	changed := s.units == nil
	if main := &s.request.Main; s.isFile {
		text, err := s.request.Read(main.Name)
		if err != nil {
			return err
		}
		changed = changed || text != main.Text
		main.Text = text
	}
	if s.request.Refresh() || changed {
		s.version++
		s.units = map[*device.Session]*csource.Unit{}
	}
	s.stale = false
	return nil
}

// refresh reads the files again, so that a call runs what they say now.
func (s *kernelSource) refresh() error {
	if !s.isFile && !s.request.LooksAtFiles() {
		return nil
	}
	now := time.Since(started)
	if s.lookedFor > now && !s.stale {
		return nil
	}
	s.lookedFor = max(s.lookedFor, now-lookBurst*lookInterval) + lookInterval
	err := s.read()
	if csource.IsAbsent(err) {
		s.stale = false
		return nil // an editor may be replacing it, or it was a temporary file
	}
	return err
}

func (s *kernelSource) withText(text string) device.Source {
	return device.Source{Name: s.request.Main.Name, Text: cmp.Or(text, "\n"), Options: s.options}
}

// join sets s.unit to the source with its headers, as they are for one device.
func (s *kernelSource) join(session *device.Session) error {
	if s.units[session] == nil {
		unit, err := s.request.Resolve(func(text string) ([]string, error) {
			return session.BuildErrors(s.withText(text))
		})
		if err != nil {
			return scriptError(err)
		}
		s.units[session] = unit
	}
	s.unit = s.units[session]
	return nil
}

func (s *kernelSource) build(session *device.Session) (*device.Program, error) {
	if err := s.join(session); err != nil {
		return nil, err
	}
	program, err := session.Build(s.withText(s.unit.Text))
	if err != nil {
		return nil, clbridge.BuildErrorAt(err, s.locate)
	} else if !program.Warned {
		program.Warned = true
		err = s.lab.bridge.Warn(program.Object, s.locate)
	}
	return program, err
}

func (s *kernelSource) locate(d opencl.Diagnostic) interp.Position {
	if isMainName(d.Position.File) {
		return s.positionIn(s.request.Main, d.Position.Line, d.Position.Column)
	} else if d.Line == 0 {
		return s.lab.bridge.Locate(nil, d) // in a header that the driver read
	}
	return s.position(d.Line, d.Column)
}

func isMainName(file string) bool { return filepath.Base(file) == csource.MainName }

// position finds a place of the joined text in the user's files. What the options added is at the call.
func (s *kernelSource) position(line, column int) interp.Position {
	file, line, ok := s.unit.Locate(line)
	if !ok {
		return s.lab.in.Site()
	}
	return s.positionIn(file, line, column)
}

func (s *kernelSource) positionIn(file csource.File, line, column int) interp.Position {
	start := s.origin
	if s.isFile || file != s.request.Main {
		s.lab.in.NoteOrigin(file.Name, []byte(file.Text))
		_, start, _ = s.lab.in.Origin(file.Name, []byte(file.Text)) // the text is clean already
	}
	return start.Within(line, column)
}

// placeFindings makes what checked mode found in a launch point into the user's files. Any other error stays as it is.
func (s *kernelSource) placeFindings(err error) error {
	findings := device.Findings(err)
	if findings == nil {
		return err
	}
	at := s.place(&findings[0].Position)
	s.place(&findings[0].Other)
	for _, f := range findings[1:] {
		s.place(&f.Position)
		s.place(&f.Other)
	}
	return findingError(at, findings...)
}

// place moves a position in the joined text to the user's files. For any other it gives the call.
func (s *kernelSource) place(p *opencl.Position) interp.Position {
	var at interp.Position
	switch {
	case isMainName(p.File):
		at = s.positionIn(s.request.Main, p.Line, p.Column)
	case p.File == s.request.Main.Name && p.Line > 0:
		at = s.position(p.Line, p.Column)
	default:
		return s.lab.in.Site()
	}
	*p = clbridge.Position(at)
	return at
}

// findingError points at the first finding, and has a line for each of the others.
func findingError(at interp.Position, findings ...*opencl.Finding) error {
	first := findings[0]
	_, message, _ := strings.Cut(first.Error(), ": "+first.Kernel+": ")
	message = first.Kernel + ": " + message + "\n  at " + first.Position.String()
	for _, f := range findings[1:] {
		message += "\n  " + f.Error()
	}
	return &interp.Error{Pos: at, Message: message, Err: first}
}
