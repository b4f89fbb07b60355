package array

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/csource"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/text"
)

// sourceName is what messages call the text that the caller gave.
const sourceName = "<kernel>"

// A kernelSource is OpenCL C with its options. It reads each header once, and gives the driver one joined text, since
// a driver's cache may not notice that a header has changed.
type kernelSource struct {
	options string

	mutex   sync.Mutex // A kernel may be launched in several runtimes at once.
	request csource.Source
	units   map[*device.Session]*csource.Unit
}

func newKernelSource(source string, options opencl.BuildOptions) *kernelSource {
	s := &kernelSource{units: map[*device.Session]*csource.Unit{}}
	s.request = csource.Source{
		Main: csource.File{Name: sourceName, Text: text.Decode([]byte(source))},
		Dir:  ".", Read: readHeader, Identify: csource.Identify,
	}
	s.options = s.request.TakeOptions(options)
	return s
}

func readHeader(path string) (string, error) {
	data, err := os.ReadFile(path)
	return text.Decode(data), err
}

func (s *kernelSource) withText(joined string) device.Source {
	return device.Source{Name: sourceName, Text: cmp.Or(joined, "\n"), Options: s.options}
}

// unitFor joins the source for one device, whose own macros can choose the headers.
func (s *kernelSource) unitFor(session *device.Session) (unit *csource.Unit, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.units[session] == nil {
		s.units[session], err = s.request.Resolve(func(joined string) ([]string, error) {
			return session.BuildErrors(s.withText(joined))
		})
	}
	return s.units[session], err
}

// build gives the program, with the unit that tells where its lines came from.
func (s *kernelSource) build(session *device.Session) (*device.Program, *csource.Unit, error) {
	unit, err := s.unitFor(session)
	if err != nil {
		return nil, nil, err
	}
	program, err := session.Build(s.withText(unit.Text))
	return program, unit, placed(err, unit)
}

// placed moves what the compiler or checked mode found from the joined text to the user's files.
func placed(err error, unit *csource.Unit) error {
	var lines []string
	for _, f := range device.Findings(err) {
		place(&f.Position, unit)
		place(&f.Other, unit)
		lines = append(lines, f.Error())
	}
	if failure, failed := errors.AsType[*opencl.BuildError](err); failed {
		for _, log := range failure.Logs {
			for i := range log.Diagnostics {
				place(&log.Diagnostics[i].Position, unit)
			}
		}
		for _, d := range failure.Diagnostics() {
			lines = append(lines, d.String())
		}
	}
	if lines == nil {
		return err
	}
	return reworded(err, strings.Join(lines, "\n")) // Its own text has the old places.
}

func place(p *opencl.Position, unit *csource.Unit) {
	switch {
	case filepath.Base(p.File) == csource.MainName:
		p.File = sourceName
	case p.File == sourceName && p.Line > 0:
		file, line, _ := unit.Locate(p.Line)
		p.File, p.Line = cmp.Or(file.Name, "<options>"), line
	}
}
