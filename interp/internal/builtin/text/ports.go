package text

import (
	"bytes"
	"io"
	"math"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// anyPort is what input and output ports share.
type anyPort interface {
	io.Closer
	IsClosed() bool
	Position() int64
	MoveTo(position int64) error
}

func isPort(v value.Value) bool { return value.Holds[*port.Input](v) || value.Holds[*port.Output](v) }

func isStringPort(v value.Value) bool {
	in, isInput := value.As[*port.Input](v)
	out, isOutput := value.As[*port.Output](v)
	return isInput && in.Stream() == nil || isOutput && out.Stream() == nil
}

func portParameter(name, doc, test string, pick func(*port.Current) *vm.Parameter) library.Decl {
	return library.Decl{
		Sig: "(" + name + " [port]) -> port", Doc: doc + ": a parameter.", Example: "(" + test + " (" + name + ")) => #t",
		Make: func(m *vm.Machine) value.Value { return pick(port.Parameters(m)).Procedure(name) },
	}
}

func portDecls() []library.Decl {
	return []library.Decl{
		portParameter("current-input-port", "Where reading takes from unless told", "input-port?", func(c *port.Current) *vm.Parameter { return &c.Input }),
		portParameter("current-output-port", "Where printing goes unless told", "output-port?", func(c *port.Current) *vm.Parameter { return &c.Output }),
		portParameter("current-error-port", "Where eprintf prints", "output-port?", func(c *port.Current) *vm.Parameter { return &c.Error }),
		predicate("port?", "Tells whether v is an input or output port.", "(port? (current-input-port)) => #t", isPort),
		predicate("input-port?", "Tells whether v is an input port.", "(input-port? (current-output-port)) => #f", value.Holds[*port.Input]),
		predicate("output-port?", "Tells whether v is an output port.", "(output-port? (current-output-port)) => #t", value.Holds[*port.Output]),
		predicate("string-port?", "Tells whether v is a port on a string or byte string.", "(string-port? (open-output-string)) => #t", isStringPort),
		unary("(port-closed? p:port) -> boolean", "Tells whether p was closed.", "(port-closed? (open-output-string)) => #f",
			func(p value.Value) value.Value { return value.Bool(p.Object().(anyPort).IsClosed()) }),
		fn("(close-input-port in:input-port) -> void", "Closes the port.",
			`(let ([in (open-input-string "")]) (close-input-port in) (port-closed? in)) => #t`, closePort),
		fn("(close-output-port out:output-port) -> void", "Flushes and closes the port.",
			`(let ([out (open-output-string)]) (close-output-port out) (port-closed? out)) => #t`, closePort),
		fn("(file-position p:port [position]) -> integer or void", "Gives the port's position in bytes, or sets it. eof stands for the end.",
			`(let ([in (open-input-string "abc")]) (file-position in 2) (read-char in)) => #\c`, filePosition),
		fn("(open-input-string s:string [name]) -> input-port", "Makes a port that reads s.", `(read (open-input-string "12")) => 12`, openInput),
		fn("(open-input-bytes b:bytes [name]) -> input-port", "Makes a port that reads a copy of b.", `(read-byte (open-input-bytes #"A")) => 65`, openInput),
		fn("(open-output-string [name]) -> output-port", "Makes a port that keeps what is written to it.", `(get-output-string (open-output-string)) => ""`, openOutput),
		fn("(make-pipe) -> input-port output-port", "Makes two ports: the first reads what was written to the second.",
			`(let-values ([(in out) (make-pipe)]) (displayln "hi" out) (read-line in)) => "hi"`,
			func(m *vm.Machine, _ []value.Value) (value.Value, error) {
				in, out := port.NewPipe(m)
				return value.Values(value.Object(in), value.Object(out)), nil
			}),
		fn("(open-output-bytes [name]) -> output-port", "Is open-output-string.", `(get-output-bytes (open-output-bytes)) => #""`, openOutput),
		fn("(get-output-string out:output-port) -> string", "Gives what was written to a string port.",
			`(let ([out (open-output-string)]) (write 'a out) (get-output-string out)) => "a"`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				out, err := stringOutput(args[0])
				return writtenString(out), err
			}),
		fn("(get-output-bytes out:output-port [reset?=#f] [start:index] [end:index|false]) -> bytes", "Gives the bytes written to a string port; with reset?, empties it.",
			`(let ([out (open-output-bytes)]) (write-byte 65 out) (get-output-bytes out)) => #"A"`, getOutputBytes),
	}
}

func closePort(_ *vm.Machine, args []value.Value) (value.Value, error) {
	return value.Void, args[0].Object().(anyPort).Close()
}

func filePosition(_ *vm.Machine, args []value.Value) (value.Value, error) {
	switch p, position := args[0].Object().(anyPort), args[1]; {
	case position == value.Absent:
		return value.Int(p.Position()), nil
	case position == value.EOF:
		return value.Void, p.MoveTo(port.End)
	case intOr(position, -1) >= 0:
		return value.Void, p.MoveTo(position.Int64())
	}
	return value.Void, vm.WrongType("(or/c exact-nonnegative-integer? eof-object?)", args[1])
}

func portName(name value.Value, fallback string) string {
	if name == value.Absent {
		return fallback
	}
	text, _ := printer.String(name, printer.Options{MaxLength: 1024})
	return text
}

func inputFrom(content, name value.Value) value.Value {
	if content.Is(value.KindString) {
		return value.Object(port.NewBytesInput(portName(name, "string"), []byte(content.Text())))
	}
	return value.Object(port.NewBytesInput(portName(name, "string"), bytes.Clone(content.Bytes().Data)))
}

func openInput(_ *vm.Machine, args []value.Value) (value.Value, error) {
	return inputFrom(args[0], args[1]), nil
}

func openOutput(m *vm.Machine, args []value.Value) (value.Value, error) {
	out := port.NewStringOutput(m)
	out.Name = portName(args[0], out.Name)
	return value.Object(out), nil
}

func stringOutput(v value.Value) (out *port.Output, err error) {
	if out = v.Object().(*port.Output); out.Stream() != nil {
		err = vm.WrongType("(and/c output-port? string-port?)", v)
	}
	return out, err
}

func writtenString(out *port.Output) value.Value {
	return value.NewString(port.ValidText(out.Content()))
}
func writtenBytes(out *port.Output) value.Value { return value.NewBytes([]byte(out.Content())) }

func getOutputBytes(_ *vm.Machine, args []value.Value) (value.Value, error) {
	out, err := stringOutput(args[0])
	if err != nil {
		return value.Void, err
	}
	data, err := bytesSpan(writtenBytes(out), args[2], args[3])
	if err == nil && args[1].IsSet() {
		out.Reset()
	}
	return value.NewBytes(data), err
}

// A contentKind is one of the two things that procedures of racket/port come in.
type contentKind struct {
	name, prefix, lines string
	wrap                wrapper
	written             func(*port.Output) value.Value
}

func portLibraryDecls() []library.Decl {
	decls := []library.Decl{
		fn("(port->list [read:procedure=read] [in:input-port]) -> list", "Collects what read gives from the port, up to eof.",
			`(port->list read (open-input-string "1 a")) => '(1 a)`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return readerOf(args[0]).all(m, inputOf(m, args[1]))
			}),
		fn("(copy-port in:input-port out:output-port more:output-port ...) -> void", "Writes all that is left in the port to each output.",
			captured(`(copy-port (open-input-string "abc") (current-output-port))`, "abc"), copyPort),
		fn("(display-lines items:list [out:output-port] [#:separator separator]) -> void", "Displays each item, and a newline or the separator after it.",
			captured(`(display-lines '(1 2))`, "1\n2\n"), displayLines),
		fn("(open-output-nowhere [name]) -> output-port", "Makes a port that discards what is written to it.", `(write-string "a" (open-output-nowhere)) => 1`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Object(port.NewOutput(portName(args[0], "nowhere"), io.Discard)), nil
			}),
	}
	for _, kind := range []contentKind{{"string", "", "lines", asString, writtenString}, {"bytes", "#", "bytes-lines", asBytes, writtenBytes}} {
		decls = append(decls, kind.decls()...)
	}
	return decls
}

func (k contentKind) decls() []library.Decl {
	sample := k.prefix + `"a"`
	return []library.Decl{
		fn("(port->"+k.name+" [in:input-port] [#:close? close?=#f]) -> "+k.name, "Reads all that is left in the port.",
			"(port->"+k.name+` (open-input-string "a")) => `+sample,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				in := inputOf(m, args[0])
				data, _, err := peekFunc(peekBytes).take(m, in, math.MaxInt)
				in.PassEnd()
				return k.wrap(data), closeIf(args[1], in, err)
			}),
		fn("(port->"+k.lines+" [in:input-port] [#:line-mode mode:line-mode=any] [#:close? close?=#f]) -> list", "Reads all the lines that are left in the port.",
			"(port->"+k.lines+` (open-input-string "a\na")) => '(`+sample+" "+sample+")",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				in := inputOf(m, args[0])
				lines, err := k.wrap.lineReader(lineMode(args[1], anyLineEnd)).all(m, in)
				return lines, closeIf(args[2], in, err)
			}),
		fn("(with-output-to-"+k.name+" thunk:procedure) -> "+k.name, "Calls thunk, and gives what it printed.",
			"(with-output-to-"+k.name+" (lambda () (display 'a))) => "+sample,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				out := port.NewStringOutput(m)
				_, err := callWith(m, &port.Parameters(m).Output, value.Object(out), args[0])
				return k.written(out), err
			}),
		fn("(call-with-output-"+k.name+" proc:procedure) -> "+k.name, "Calls proc with a new port, and gives what it wrote there.",
			"(call-with-output-"+k.name+" (lambda (out) (display 'a out))) => "+sample,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				out := port.NewStringOutput(m)
				_, err := m.ApplyAny(args[0], value.Object(out))
				return k.written(out), err
			}),
		fn("(with-input-from-"+k.name+" content:"+k.name+" thunk:procedure) -> any", "Calls thunk while the current input port reads content.",
			"(with-input-from-"+k.name+" "+sample+" read) => 'a",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return callWith(m, &port.Parameters(m).Input, inputFrom(args[0], value.Absent), args[1])
			}),
		fn("(call-with-input-"+k.name+" content:"+k.name+" proc:procedure) -> any", "Calls proc with a port that reads content.",
			"(call-with-input-"+k.name+" "+sample+" read) => 'a",
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return m.ApplyAny(args[1], inputFrom(args[0], value.Absent))
			}),
	}
}

func closeIf(wanted value.Value, in *port.Input, err error) error {
	if err == nil && wanted.IsSet() {
		return in.Close()
	}
	return err
}

// callWith is parameterize around a call of thunk.
func callWith(m *vm.Machine, p *vm.Parameter, v, thunk value.Value) (value.Value, error) {
	// The callers have more to do afterwards, so for a generator this is a call through a builtin like any other.
	return m.Nest(func() (value.Value, error) { return m.Parameterize(thunk, vm.Setting{Parameter: p, Value: v}) })
}

func (read readFunc) all(m *vm.Machine, in *port.Input) (value.Value, error) {
	var items value.ListBuilder
	for {
		v, err := read(m, in)
		if err == nil {
			err = m.Spend(1)
		}
		if err != nil || v == value.EOF {
			return items.Finish(value.Null), err
		}
		items.Add(v)
	}
}

func copyPort(m *vm.Machine, args []value.Value) (value.Value, error) {
	var outputs []io.Writer
	for _, out := range args[1:] {
		outputs = append(outputs, outputOf(m, out))
	}
	_, err := io.Copy(io.MultiWriter(outputs...), inputOf(m, args[0]).Reader(m))
	return value.Void, err
}

func displayLines(m *vm.Machine, args []value.Value) (value.Value, error) {
	out, options := outputOf(m, args[1]), port.Options(m, printer.Display)
	separator, err := printer.String(args[2].Or(value.Char('\n')), options)
	for items := args[0]; err == nil && items.IsPair(); items = items.Pair().Cdr {
		if err = m.Spend(1); err == nil {
			err = port.PrintWith(m, out, items.Pair().Car, options, separator)
		}
	}
	return value.Void, err
}

func lineDecls() []library.Decl {
	const example = `(let ([in (open-input-string "a\nbc")]) (port-count-lines! in) (read-string 3 in) (call-with-values (λ () (port-next-location in)) list)) => '(2 1 4)`
	return []library.Decl{
		unary("(port-count-lines! in:input-port) -> void", "Makes the port count lines and columns from here on.", example, func(v value.Value) value.Value {
			v.Object().(*port.Input).CountLines()
			return value.Void
		}),
		unary("(port-next-location in:input-port) -> line column position", "Where the next character stands. Line and column are #f unless port-count-lines! was called.", example,
			func(v value.Value) value.Value {
				in := v.Object().(*port.Input)
				if at := in.Lines; at != nil {
					return value.Values(value.Int(at.Line), value.Int(at.Column), value.Int(at.Position))
				}
				return value.Values(value.False, value.False, value.Int(in.Position()+1))
			}),
	}
}
