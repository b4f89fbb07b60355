package stdlib

import (
	"bufio"
	_ "embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/term"

	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/fileport.rkt
var filePortSource string

var (
	portTypes = []interp.Type{
		symbolType("mode", "binary", "text"),
		symbolType("buffering", "none", "line", "block"),
		symbolType("exists", "error", "append", "update", "can-update", "replace", "truncate", "must-truncate", "truncate/replace"),
	}
	openFlags = map[string]int{
		"error": os.O_CREATE | os.O_EXCL, "replace": os.O_CREATE | os.O_EXCL,
		"append": os.O_CREATE | os.O_APPEND, "update": 0, "can-update": os.O_CREATE,
		"truncate": os.O_CREATE | os.O_TRUNC, "truncate/replace": os.O_CREATE | os.O_TRUNC, "must-truncate": os.O_TRUNC,
	}
)

// openFiles are those that a script has not closed. Closing the interpreter flushes and closes them.
type openFiles map[io.Closer]bool

func filesOf(in *interp.Interp) openFiles {
	return *interp.Local(in, func(in *interp.Interp) *openFiles {
		open := openFiles{}
		in.OnClose(func() (err error) {
			for file := range open {
				err = errors.Join(err, file.Close())
			}
			return err
		})
		return &open
	})
}

type inputFile struct {
	fs.File
	open openFiles
}

func (f *inputFile) Close() error {
	delete(f.open, f)
	return f.File.Close()
}

func (f *inputFile) Seek(offset int64, whence int) (int64, error) {
	if seeker, ok := f.File.(io.Seeker); ok {
		return seeker.Seek(offset, whence)
	}
	return 0, errors.New("the position of this file cannot be set")
}

type outputFile struct {
	*bufio.Writer
	file      *os.File
	buffering string
	open      openFiles
}

func (f *outputFile) Write(p []byte) (int, error) {
	n, err := f.Writer.Write(p)
	if err == nil && f.buffering != "block" {
		err = f.Flush()
	}
	return n, err
}

func (f *outputFile) Seek(offset int64, whence int) (int64, error) {
	return f.file.Seek(offset, whence)
}

func (f *outputFile) Close() error {
	delete(f.open, f)
	return firstError(f.Flush(), f.file.Close())
}

func openForReading(in *interp.Interp, name string) (fs.File, fs.FileInfo, error) {
	file, err := in.Open(name)
	if err == nil {
		var info fs.FileInfo
		if info, err = file.Stat(); err == nil && !info.IsDir() {
			return file, info, nil
		}
		err = firstError(err, file.Close(), syscall.EISDIR)
	}
	return nil, nil, failure(in, "cannot open input file", name, err)
}

func openInputFile(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	name := nameOf(args[0])
	file, _, err := openForReading(in, name)
	if err != nil {
		return interp.Void, err
	}
	stream := &inputFile{file, filesOf(in)}
	stream.open[stream] = true
	return interp.InputPort(complete(in, name), stream), nil
}

func openOutputFile(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	name, exists := nameOf(args[0]), args[2].Or(interp.Symbol("error")).Text()
	open := func(exists string) (*os.File, error) {
		return os.OpenFile(in.Resolve(name), os.O_WRONLY|openFlags[exists], fs.FileMode(args[3].Or(interp.Int(0o666)).Int())&fs.ModePerm)
	}
	file, err := open(exists)
	if exists == "replace" && errors.Is(err, fs.ErrExist) || exists == "truncate/replace" && errors.Is(err, fs.ErrPermission) {
		if syscall.Unlink(in.Resolve(name)) == nil {
			file, err = open("error")
		}
	}
	if exists == "error" && errors.Is(err, fs.ErrExist) {
		return interp.Void, failure(in, "file exists; #:exists 'replace or 'append would write to it", name, err)
	} else if err != nil {
		return interp.Void, failure(in, "cannot open output file", name, err)
	}
	stream := &outputFile{bufio.NewWriter(file), file, "block", filesOf(in)}
	stream.open[stream] = true
	return interp.OutputPort(complete(in, name), stream), nil
}

// callWithPort opens a port with the arguments but the second, calls that with it, and closes it.
// Unless always is set, a call that fails leaves the port open, as in Racket.
func callWithPort(open interp.Func, always bool) interp.Func {
	return func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
		p, err := open(in, append([]interp.Value{args[0]}, args[2:]...))
		if err != nil {
			return interp.Void, err
		}
		result, err := in.Apply(args[1], p)
		if err == nil || always {
			err = firstError(err, p.Object().(io.Closer).Close())
		}
		return result, err
	}
}

// A sharedFile is a host's stream whose file a program can be given, so that it sees the terminal.
type sharedFile interface{ File() *os.File }

// systemFile is the file of the operating system under a port, or nil.
func systemFile(p interp.Value) *os.File {
	stream := p.Stream()
	switch wrapper := stream.(type) {
	case *inputFile:
		stream = wrapper.File
	case *outputFile:
		stream = wrapper.file
	case sharedFile:
		stream = wrapper.File()
	}
	file, _ := stream.(*os.File)
	return file
}

func isTerminal(p interp.Value) bool {
	file, ok := p.Stream().(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

const (
	readOptions  = " [#:mode mode:mode=binary]"
	writeOptions = readOptions + " [#:exists exists:exists=error] [#:permissions permissions:index=#o666]"
)

func filePortBuiltins() []interp.Builtin {
	builtins := []interp.Builtin{
		fn("(open-input-file p:path-string"+readOptions+") -> input-port", "Opens a file for reading.", withFile+`(read (open-input-file "a.txt")) => 1`, openInputFile),
		trusted("(open-output-file p:path-string"+writeOptions+") -> output-port",
			"Opens a file for writing. If there is one already, exists says what to do: 'error, 'append, 'update, 'can-update, 'replace, 'truncate, 'must-truncate or 'truncate/replace.",
			withFile+`(close-output-port (open-output-file "a.txt" #:exists 'truncate)) (file-size "a.txt") => 0`, openOutputFile),
		lisp("(with-input-from-file p thunk [#:mode mode]) -> any", "Calls thunk while the current input port reads the file.", withFile+`(with-input-from-file "a.txt" read-line) => "1 2"`),
		lisp("(with-output-to-file p thunk [#:mode mode] [#:exists exists] [#:permissions permissions]) -> any", "Calls thunk while the current output port writes the file.",
			withFile+`(with-output-to-file "b.txt" (λ () (display 'hi))) (file->string "b.txt") => "hi"`),
		lisp("(in-directory [p] [enter?]) -> sequence", "The paths of all that is in a folder, at any depth.",
			withFile+`(for/list ([p (in-directory ".")]) p) => '(#<path:./a.txt>)`),
		pure("(file-stream-port? v) -> boolean", "Tells whether v is a port on a file, a pipe or a terminal.", "(file-stream-port? (open-output-string)) => #f",
			func(args []interp.Value) interp.Value { return interp.Bool(systemFile(args[0]) != nil) }),
		pure("(terminal-port? v) -> boolean", "Tells whether v is a port on a terminal.", "(terminal-port? (open-output-string)) => #f",
			func(args []interp.Value) interp.Value { return interp.Bool(isTerminal(args[0])) }),
		pure("(file-stream-buffer-mode p:input-port|output-port [mode:buffering]) -> symbol, #f or void",
			"Gives or sets when a port on an output file writes: with 'block when its buffer is full, with 'line or 'none at once. Other ports stay as they are.",
			withFile+`(file-stream-buffer-mode (open-output-file "b.txt")) => 'block`, bufferMode),
	}
	for _, variant := range []struct{ star, doc string }{{"", " when proc returns."}, {"*", " however proc ends."}} {
		input, output, always := "call-with-input-file"+variant.star, "call-with-output-file"+variant.star, variant.star != ""
		builtins = append(builtins,
			fn("("+input+" p:path-string proc:procedure"+readOptions+") -> any", "Calls proc with a port that reads the file, and closes it"+variant.doc,
				withFile+"("+input+` "a.txt" read-line) => "1 2"`, callWithPort(openInputFile, always)),
			trusted("("+output+" p:path-string proc:procedure"+writeOptions+") -> any", "Calls proc with a port that writes the file, and closes it"+variant.doc,
				withFile+"("+output+` "a.txt" (λ (out) (write 3 out)) #:exists 'append) (file->list "a.txt") => '(1 2 3)`, callWithPort(openOutputFile, always)))
	}
	return builtins
}

func bufferMode(args []interp.Value) interp.Value {
	file, isFile := args[0].Stream().(*outputFile)
	switch {
	case args[1] == interp.Absent && isFile:
		return interp.Symbol(file.buffering)
	case args[1] == interp.Absent:
		return interp.False
	case isFile:
		file.buffering = args[1].Text()
	}
	return interp.Void
}
