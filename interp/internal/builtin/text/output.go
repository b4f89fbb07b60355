package text

import (
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/port"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// outputOf is the port that an optional argument names.
func outputOf(m *vm.Machine, v value.Value) *port.Output {
	if out, ok := value.As[*port.Output](v); ok {
		return out
	}
	return port.CurrentOutput(m)
}

// captured makes an example of what an expression prints.
func captured(expression, printed string) string {
	return "(with-output-to-string (lambda () " + expression + ")) => " + string(printer.AppendString(nil, printed))
}

type printStyle struct {
	name, how string
	mode      printer.Mode
	sample    string // how '(1 "a") prints
}

var printStyles = [...]printStyle{
	{"display", "for people: strings and characters without quotes", printer.Display, `(1 a)`},
	{"write", "so that read gives it back", printer.Write, `(1 "a")`},
	{"print", "as an expression that would make it", printer.Print, `'(1 "a")`},
}

func (s printStyle) declare(suffix, end, endDoc string) library.Decl {
	parameters := " v [out:output-port]"
	if s.mode == printer.Print {
		parameters += " [quote-depth:index=0]"
	}
	return fn("("+s.name+suffix+parameters+") -> void", "Prints v "+s.how+endDoc+".", captured("("+s.name+suffix+` '(1 "a"))`, s.sample+end),
		func(m *vm.Machine, args []value.Value) (value.Value, error) {
			out := outputOf(m, args[1])
			if s.mode == printer.Display && end == "" && args[0].Is(value.KindString) {
				_, err := out.WriteString(args[0].Text())
				return value.Void, err
			}
			options := port.Options(m, s.mode)
			options.Quoted = len(args) > 2 && intOr(args[2], 0) > 0
			return value.Void, port.PrintWith(m, out, args[0], options, end)
		})
}

func outputDecls() []library.Decl {
	decls := []library.Decl{
		fn("(newline [out:output-port]) -> void", "Ends the line.", captured("(newline)", "\n"),
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				_, err := outputOf(m, args[0]).WriteString("\n")
				return value.Void, err
			}),
		fn("(write-string s:string [out:output-port] [start:index] [end:index]) -> integer",
			"Writes the characters of s, and counts them.", captured(`(write-string "hello" (current-output-port) 1 3)`, "el"), writeString),
		fn("(write-bytes b:bytes [out:output-port] [start:index] [end:index]) -> integer",
			"Writes the bytes of b, and counts them.", captured(`(write-bytes #"hi")`, "hi"), writeBytes),
		fn("(write-char c:char [out:output-port]) -> void", "Writes one character, in UTF-8.", captured(`(write-char #\a)`, "a"),
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				_, err := outputOf(m, args[1]).WriteString(charText(args[0].Char()))
				return value.Void, err
			}),
		fn("(write-byte b:byte [out:output-port]) -> void", "Writes one byte.", captured(`(write-byte 65)`, "A"),
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				_, err := outputOf(m, args[1]).Write([]byte{byte(args[0].Int())})
				return value.Void, err
			}),
		fn("(flush-output [out:output-port]) -> void", "Sends on what is waiting in the port's buffer.", captured(`(display 1) (flush-output)`, "1"),
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Void, outputOf(m, args[0]).Flush()
			}),
		fn("(format pattern:string v ...) -> string",
			"Fills in the pattern: ~a displays, ~s writes, ~v prints, ~e and ~.a ~.s ~.v cut long text short, ~c is a character, "+
				"~b ~o ~x are binary, octal and hexadecimal, ~n and ~% end the line, ~~ is a tilde, and a tilde before whitespace skips it.",
			`(format "~a is ~s" "x" "y") => "x is \"y\""`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				text, err := port.Format(m, args[0].Text(), args[1:])
				return value.NewString(text), err
			}),
		fn("(printf pattern:string v ...) -> void", "Prints what format would make.", captured(`(printf "~a items~n" 3)`, "3 items\n"),
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return printFormatted(m, port.CurrentOutput(m), args)
			}),
		fn("(eprintf pattern:string v ...) -> void", "Is printf to the current error port.",
			`(call-with-output-string (lambda (out) (parameterize ([current-error-port out]) (eprintf "~a!" 1)))) => "1!"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return printFormatted(m, port.CurrentError(m), args)
			}),
		fn("(fprintf out:output-port pattern:string v ...) -> void", "Is printf to out.",
			`(call-with-output-string (lambda (out) (fprintf out "~x" 255))) => "ff"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return printFormatted(m, outputOf(m, args[0]), args[1:])
			}),
	}
	for _, style := range printStyles {
		decls = append(decls, style.declare("", "", ""), style.declare("ln", "\n", "; then ends the line"))
	}
	return decls
}

// charText is r in UTF-8, and allocates nothing for ASCII.
func charText(r rune) string {
	if r < utf8.RuneSelf {
		return string([]byte{byte(r)})
	}
	return string(r)
}

func writeString(m *vm.Machine, args []value.Value) (value.Value, error) {
	text, err := textSpan(args[0], args[2], args[3])
	if err == nil {
		_, err = outputOf(m, args[1]).WriteString(text)
	}
	return value.Int(intOr(args[3], args[0].Str().Len()) - intOr(args[2], 0)), err
}

func writeBytes(m *vm.Machine, args []value.Value) (value.Value, error) {
	data, err := bytesSpan(args[0], args[2], args[3])
	if err == nil {
		_, err = outputOf(m, args[1]).Write(data)
	}
	return value.Int(len(data)), err
}

func printFormatted(m *vm.Machine, out *port.Output, args []value.Value) (value.Value, error) {
	return value.Void, port.PrintFormatted(m, out, args[0].Text(), args[1:])
}

type prettyState struct{ columns vm.Parameter }

func prettyColumns(m *vm.Machine) *vm.Parameter {
	return &vm.Local(m, func(*vm.Machine) *prettyState {
		return &prettyState{vm.Parameter{Current: value.Int(79), Guard: func(_ *vm.Machine, v value.Value) (value.Value, error) {
			if intOr(v, 0) <= 0 && symbolName(v) != "infinity" {
				return v, vm.WrongType("(or/c exact-positive-integer? 'infinity)", v)
			}
			return v, nil
		}}}
	}).columns
}

func prettyOptions(m *vm.Machine, mode printer.Mode, columns value.Value) printer.Options {
	options := port.Options(m, mode)
	options.Width = max(intOr(columns.Or(prettyColumns(m).Current), printer.MaxBytes), 1)
	return options
}

func prettyDecls() []library.Decl {
	decls := []library.Decl{
		{
			Sig: "(pretty-print-columns [width]) -> integer", Doc: "The width that pretty-print keeps to: a parameter.",
			Example: "(pretty-print-columns) => 79",
			Make:    func(m *vm.Machine) value.Value { return prettyColumns(m).Procedure("pretty-print-columns") },
		},
		fn("(pretty-format v [columns:index] [#:mode mode:symbol=print]) -> string",
			"Gives the text of pretty-print, pretty-write or pretty-display, without the last newline.",
			`(pretty-format '(100 200) 6) => "'(100\n  200)"`, prettyFormat),
	}
	for _, s := range printStyles {
		decls = append(decls, fn("(pretty-"+s.name+" v [out:output-port] [#:newline? newline?=#t]) -> void",
			"Is "+s.name+", with line breaks and indentation where v is wider than pretty-print-columns.",
			captured("(pretty-"+s.name+` '(1 "a"))`, s.sample+"\n"),
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				end := ""
				if args[2].Truthy() && prettyColumns(m).Current.IsFixnum() {
					end = "\n"
				}
				return value.Void, port.PrintWith(m, outputOf(m, args[1]), args[0], prettyOptions(m, s.mode, value.Absent), end)
			}))
	}
	return decls
}

func prettyFormat(m *vm.Machine, args []value.Value) (value.Value, error) {
	for _, s := range printStyles {
		if s.name == args[2].Or(value.Symbol("print")).Name() {
			text, err := printer.String(args[0], prettyOptions(m, s.mode, args[1]))
			return value.NewString(port.ValidText(text)), err
		}
	}
	return value.Void, vm.WrongType("(or/c 'print 'write 'display)", args[2])
}
