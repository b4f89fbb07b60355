package text

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// inputOf is the port that an optional argument names.
func inputOf(m *vm.Machine, v value.Value) *port.Input {
	if in, ok := value.As[*port.Input](v); ok {
		return in
	}
	return port.CurrentInput(m)
}

const anyLineEnd = port.Linefeed | port.Return | port.ReturnLinefeed

func lineMode(v value.Value, fallback port.LineMode) port.LineMode {
	switch symbolName(v) {
	case "linefeed":
		return port.Linefeed
	case "return":
		return port.Return
	case "return-linefeed":
		return port.ReturnLinefeed
	case "any":
		return anyLineEnd
	case "any-one":
		return port.Linefeed | port.Return
	}
	return fallback
}

// A wrapper makes a string or a byte string of a copy of data.
type wrapper func(data []byte) value.Value

func asString(data []byte) value.Value { return value.NewString(port.ValidText(string(data))) }
func asBytes(data []byte) value.Value  { return value.NewBytes(bytes.Clone(data)) }

// A readFunc takes one item from a port, or gives value.EOF.
type readFunc func(m *vm.Machine, in *port.Input) (value.Value, error)

func (read readFunc) fromArgument(m *vm.Machine, args []value.Value) (value.Value, error) {
	return read(m, inputOf(m, args[0]))
}

func (read readFunc) sequence(m *vm.Machine, args []value.Value) (value.Value, error) {
	return value.Object(&portSequence{m, inputOf(m, args[0]), read}), nil
}

// A portSequence is what in-lines and its kin make.
type portSequence struct {
	m    *vm.Machine
	in   *port.Input
	read readFunc
}

func (*portSequence) String() string { return "#<sequence>" }

func (s *portSequence) Iterate() func() (value.Value, error) {
	return func() (value.Value, error) {
		v, err := s.read(s.m, s.in)
		if v == value.EOF {
			v = value.Absent
		}
		return v, err
	}
}

func inputDecls() []library.Decl {
	const abc = `(open-input-string "abc")`
	const lines = `(open-input-string "a\nb")`
	return []library.Decl{
		{Sig: "eof", Doc: "What reading gives at the end of the input.", Example: "(eof-object? eof) => #t", Make: library.Constant(value.EOF)},
		kindPredicate("eof-object?", "eof", "eof", value.KindEOF),
		fn("(read [in:input-port]) -> any", "Reads one datum, or gives eof.", `(read (open-input-string "(1 a) 2")) => '(1 a)`, readFunc(readDatum).fromArgument),
		fn("(read-char [in:input-port]) -> char or eof", "Reads one character.", `(read-char `+abc+`) => #\a`, readFunc(readChar).fromArgument),
		fn("(read-byte [in:input-port]) -> byte or eof", "Reads one byte.", `(read-byte `+abc+`) => 97`, readFunc(readByte).fromArgument),
		fn("(read-line [in:input-port] [mode:line-mode=linefeed]) -> string or eof",
			"Reads a line, without its end. The mode says what ends one: 'linefeed, 'return, 'return-linefeed, 'any or 'any-one.",
			`(read-line `+lines+`) => "a"`, wrapper(asString).readLine),
		fn("(read-bytes-line [in:input-port] [mode:line-mode=linefeed]) -> bytes or eof", "Is read-line for bytes.",
			`(read-bytes-line `+lines+`) => #"a"`, wrapper(asBytes).readLine),
		fn("(read-string count:index [in:input-port]) -> string or eof", "Reads count characters, or as many as are left.",
			`(read-string 2 `+abc+`) => "ab"`, readCounted(peekChars, asString)),
		fn("(read-bytes count:index [in:input-port]) -> bytes or eof", "Reads count bytes, or as many as are left.",
			`(read-bytes 2 `+abc+`) => #"ab"`, readCounted(peekBytes, asBytes)),
		fn("(read-string! s:mutable-string [in:input-port] [start:index] [end:index]) -> integer or eof", "Fills s from the port, and counts the characters read.",
			`(read-string! (make-string 5) `+abc+`) => 3`, readInto(peekChars)),
		fn("(read-bytes! b:mutable-bytes [in:input-port] [start:index] [end:index]) -> integer or eof", "Fills b from the port, and counts the bytes read.",
			`(read-bytes! (make-bytes 5) `+abc+`) => 3`, readInto(peekBytes)),
		fn("(read-bytes-avail! b:mutable-bytes [in:input-port] [start:index] [end:index]) -> integer or eof", "Is read-bytes!, but waits for one byte only.",
			`(read-bytes-avail! (make-bytes 2) `+abc+`) => 2`, readInto(peekAvailable)),
		fn("(peek-string count:index skip:index [in:input-port]) -> string or eof", "Gives count characters from skip bytes ahead, and leaves them unread.",
			`(peek-string 2 1 `+abc+`) => "bc"`, peekCounted(peekChars, asString)),
		fn("(peek-bytes count:index skip:index [in:input-port]) -> bytes or eof", "Gives count bytes from skip bytes ahead, and leaves them unread.",
			`(peek-bytes 2 1 `+abc+`) => #"bc"`, peekCounted(peekBytes, asBytes)),
		fn("(peek-char [in:input-port] [skip:index=0]) -> char or eof", "Gives the next character, and leaves it unread.", `(peek-char `+abc+`) => #\a`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				r, size, err := inputOf(m, args[0]).PeekRune(m, intOr(args[1], 0))
				if size == 0 {
					return value.EOF, err
				}
				return value.Char(r), nil
			}),
		fn("(peek-byte [in:input-port] [skip:index=0]) -> byte or eof", "Gives the next byte, and leaves it unread.", `(peek-byte `+abc+` 1) => 98`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				data, err := peekBytes(m, inputOf(m, args[0]), intOr(args[1], 0), 1)
				if len(data) == 0 {
					return value.EOF, err
				}
				return value.Int(data[0]), nil
			}),
		fn("(char-ready? [in:input-port]) -> boolean", "Tells whether the port already holds input.", `(char-ready? `+abc+`) => #t`, isReady),
		fn("(byte-ready? [in:input-port]) -> boolean", "Tells whether the port already holds input.", `(byte-ready? `+abc+`) => #t`, isReady),
		fn("(in-lines [in:input-port] [mode:line-mode=any]) -> sequence", "The lines of a port.",
			`(for/list ([line (in-lines `+lines+`)]) line) => '("a" "b")`, wrapper(asString).inLines),
		fn("(in-bytes-lines [in:input-port] [mode:line-mode=any]) -> sequence", "The lines of a port, as byte strings.",
			`(for/list ([line (in-bytes-lines `+lines+`)]) line) => '(#"a" #"b")`, wrapper(asBytes).inLines),
		fn("(in-input-port-chars in:input-port) -> sequence", "The characters of a port.",
			`(for/list ([c (in-input-port-chars `+abc+`)]) c) => '(#\a #\b #\c)`, readFunc(readChar).sequence),
		fn("(in-input-port-bytes in:input-port) -> sequence", "The bytes of a port.",
			`(for/list ([b (in-input-port-bytes `+abc+`)]) b) => '(97 98 99)`, readFunc(readByte).sequence),
		fn("(in-port [read:procedure=read] [in:input-port]) -> sequence", "What read gives from the port, up to eof.",
			`(for/list ([v (in-port read `+lines+`)]) v) => '(a b)`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return readerOf(args[0]).sequence(m, args[1:])
			}),
	}
}

func isReady(m *vm.Machine, args []value.Value) (value.Value, error) {
	return value.Bool(inputOf(m, args[0]).IsReady()), nil
}

// readerOf reads by calling an optional procedure.
func readerOf(procedure value.Value) readFunc {
	if procedure == value.Absent {
		return readDatum
	}
	return func(m *vm.Machine, in *port.Input) (value.Value, error) { return m.Apply(procedure, value.Object(in)) }
}

func readChar(m *vm.Machine, in *port.Input) (value.Value, error) {
	r, size, err := in.PeekRune(m, 0)
	if size == 0 {
		in.PassEnd()
		return value.EOF, err
	}
	in.Take(size)
	return value.Char(r), nil
}

func readByte(m *vm.Machine, in *port.Input) (value.Value, error) {
	if data, err := in.Peek(m, 1); len(data) == 0 {
		in.PassEnd()
		return value.EOF, err
	}
	return value.Int(in.Take(1)[0]), nil
}

func (wrap wrapper) lineReader(mode port.LineMode) readFunc {
	return func(m *vm.Machine, in *port.Input) (value.Value, error) {
		line, ok, err := in.ReadLine(m, mode)
		if !ok {
			return value.EOF, err
		}
		return wrap(line), nil
	}
}

func (wrap wrapper) readLine(m *vm.Machine, args []value.Value) (value.Value, error) {
	return wrap.lineReader(lineMode(args[1], port.Linefeed)).fromArgument(m, args)
}

func (wrap wrapper) inLines(m *vm.Machine, args []value.Value) (value.Value, error) {
	return wrap.lineReader(lineMode(args[1], anyLineEnd)).sequence(m, args)
}

// A peekFunc gives the bytes of up to count items, from skip bytes ahead.
type peekFunc func(m *vm.Machine, in *port.Input, skip, count int) ([]byte, error)

func peekBytes(m *vm.Machine, in *port.Input, skip, count int) ([]byte, error) {
	data, err := in.Peek(m, skip+min(count, math.MaxInt-skip))
	return window(data, skip, count), err
}

func window(data []byte, skip, count int) []byte {
	data = data[min(skip, len(data)):]
	return data[:min(count, len(data))]
}

func peekAvailable(m *vm.Machine, in *port.Input, skip, count int) ([]byte, error) {
	data, err := in.Peek(m, skip+min(count, 1))
	return window(data, skip, count), err
}

func peekChars(m *vm.Machine, in *port.Input, skip, count int) ([]byte, error) {
	length := 0
	for range count {
		_, size, err := in.PeekRune(m, skip+length)
		if err != nil {
			return nil, err
		}
		if size == 0 {
			break
		}
		length += size
	}
	return peekBytes(m, in, skip, length)
}

// take consumes count items. At the end of the input, ok is false.
func (peek peekFunc) take(m *vm.Machine, in *port.Input, count int) (data []byte, ok bool, err error) {
	if data, err = peek(m, in, 0, count); err != nil {
		return nil, false, err
	}
	if len(data) == 0 && count > 0 {
		in.PassEnd()
		return nil, false, nil
	}
	return in.Take(len(data)), true, nil
}

func readCounted(peek peekFunc, wrap wrapper) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		data, ok, err := peek.take(m, inputOf(m, args[1]), args[0].Int())
		if !ok {
			return value.EOF, err
		}
		return wrap(data), nil
	}
}

func peekCounted(peek peekFunc, wrap wrapper) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		data, err := peek(m, inputOf(m, args[2]), args[1].Int(), args[0].Int())
		if len(data) == 0 && args[0].Int() > 0 {
			return value.EOF, err
		}
		return wrap(data), err
	}
}

func readInto(peek peekFunc) vm.Func {
	return func(m *vm.Machine, args []value.Value) (value.Value, error) {
		target := args[0]
		start, end, err := span(target, args[2], args[3])
		if err != nil {
			return value.Void, err
		}
		data, ok, err := peek.take(m, inputOf(m, args[1]), end-start)
		if !ok {
			return value.EOF, err
		}
		if target.Is(value.KindBytes) {
			return value.Int(copy(target.Bytes().Data[start:], data)), nil
		}
		setChars(target.Str(), start, string(data))
		return value.Int(utf8.RuneCount(data)), nil
	}
}

// A lookahead scans a port without consuming it, so that an interrupted read loses nothing.
type lookahead struct {
	m                *vm.Machine
	in               *port.Input
	offset, lastSize int
	failed           bool
}

func (l *lookahead) ReadRune() (r rune, size int, err error) {
	if err = l.m.Spend(1); err == nil {
		r, size, err = l.in.PeekRune(l.m, l.offset)
	}
	l.offset, l.lastSize, l.failed = l.offset+size, size, l.failed || err != nil
	if err == nil && size == 0 {
		err = io.EOF
	}
	return r, size, err
}

func (l *lookahead) UnreadRune() error {
	if l.lastSize == 0 {
		return bufio.ErrInvalidUnreadRune
	}
	l.offset, l.lastSize = l.offset-l.lastSize, 0
	return nil
}

func readDatum(m *vm.Machine, in *port.Input) (value.Value, error) {
	scanner := lookahead{m: m, in: in}
	v, err := syntax.ReadDatum(&scanner)
	if !scanner.failed {
		in.Take(scanner.offset)
	}
	if v == value.EOF || err != nil {
		in.PassEnd()
	}
	return v, err
}
