package port

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// ErrorPrintWidth is how many characters ~e shows.
const ErrorPrintWidth = 256

// printing is what a machine keeps between prints, so that printing an atom allocates nothing.
type printing struct {
	options printer.Options
	spare   []byte
}

func newPrinting(m *vm.Machine) *printing {
	options := m.PrintOptions(printer.Display)
	options.Custom = func(v value.Value, mode printer.Mode, quoted bool) (string, error) {
		how := value.Bool(mode == printer.Write)
		if mode == printer.Print {
			if how = value.Int(0); quoted {
				how = value.Int(1)
			}
		}
		out := NewStringOutput(m)
		_, err := m.ApplyAny(*v.Struct().Type.CustomWrite, v, value.Object(out), how)
		return out.Content(), err
	}
	return &printing{options: options}
}

// Options is m.PrintOptions, and also lets structs with gen:custom-write print themselves.
func Options(m *vm.Machine, mode printer.Mode) printer.Options {
	options := vm.Local(m, newPrinting).options
	options.Mode = mode
	return options
}

// Print writes v to w as display, write or print would.
func Print(m *vm.Machine, w io.Writer, v value.Value, mode printer.Mode) error {
	if mode == printer.Display && v.Is(value.KindString) {
		_, err := io.WriteString(w, v.Text())
		return err
	}
	return PrintWith(m, w, v, Options(m, mode), "")
}

// PrintWith writes v and then suffix to w, in one write.
func PrintWith(m *vm.Machine, w io.Writer, v value.Value, options printer.Options, suffix string) error {
	state := vm.Local(m, newPrinting)
	text, err := printer.Append(state.borrow(), v, options)
	if err == nil {
		text = append(text, suffix...)
		_, err = w.Write(text)
	}
	state.giveBack(text)
	return err
}

// borrow takes the spare buffer away, since a custom writer may print meanwhile.
func (p *printing) borrow() (text []byte) {
	text, p.spare = p.spare, nil
	return text
}

func (p *printing) giveBack(text []byte) {
	const mostKept = 4096
	if cap(text) <= mostKept {
		p.spare = text[:0]
	}
}

// PrintFormatted is Racket's fprintf. If it fails, it writes nothing.
func PrintFormatted(m *vm.Machine, w io.Writer, format string, args []value.Value) error {
	state := vm.Local(m, newPrinting)
	text, err := appendFormat(state.borrow(), format, args, state.options)
	if err == nil {
		_, err = w.Write(text)
	}
	state.giveBack(text)
	return err
}

// Format is Racket's format.
func Format(m *vm.Machine, format string, args []value.Value) (string, error) {
	state := vm.Local(m, newPrinting)
	text, err := appendFormat(state.borrow(), format, args, state.options)
	defer state.giveBack(text)
	return ValidText(string(text)), err
}

func appendFormat(text []byte, format string, args []value.Value, options printer.Options) ([]byte, error) {
	if err := checkFormat(format, args); err != nil {
		return nil, err
	}
	for {
		literal, rest, found := strings.Cut(format, "~")
		if text = append(text, literal...); !found {
			return text, nil
		}
		var d directive
		switch d, format = cutDirective(rest); d.letter {
		case '~':
			text = append(text, '~')
		case 'n':
			text = append(text, '\n')
		case ' ':
		default:
			var err error
			if text, err = d.append(text, args[0], options); err != nil {
				return nil, err
			}
			if args = args[1:]; len(text) > printer.MaxBytes {
				return nil, exn.New(exn.OutOfMemory, "out of memory: the text would be more than %d bytes", printer.MaxBytes)
			}
		}
	}
}

// A directive is what follows a tilde. Its letter is a space for skipped whitespace, and 0 if it is
// not allowed.
type directive struct {
	letter byte
	short  bool
}

func cutDirective(s string) (d directive, rest string) {
	s, d.short = strings.CutPrefix(s, ".")
	r, size := utf8.DecodeRuneInString(s)
	switch letter := unicode.ToLower(r); {
	case letter == 'a', letter == 's', letter == 'v':
		d.letter = byte(letter)
	case d.short:
	case letter == 'e':
		d = directive{'v', true}
	case letter == '%':
		d.letter = 'n'
	case strings.ContainsRune("~ncbox", letter):
		d.letter = byte(letter)
	case unicode.IsSpace(r):
		return directive{letter: ' '}, skipOneLine(s)
	}
	return d, s[size:]
}

// skipOneLine drops leading whitespace, up to a second end of line.
func skipOneLine(s string) string {
	isBlank := func(r rune) bool { return r != '\n' && r != '\r' && unicode.IsSpace(r) }
	s = strings.TrimLeftFunc(s, isBlank)
	s = strings.TrimPrefix(strings.TrimPrefix(s, "\r"), "\n")
	return strings.TrimLeftFunc(s, isBlank)
}

func (d directive) append(text []byte, v value.Value, options printer.Options) ([]byte, error) {
	switch d.letter {
	case 'c':
		if !v.Is(value.KindChar) {
			return nil, wrongArgument("a character", v)
		}
	case 'b', 'o', 'x':
		if !v.IsNumber() || number.IsInexact(v) {
			return nil, wrongArgument("a exact integer", v)
		}
		radix := [...]int{2, 8, 16}[strings.IndexByte("box", d.letter)]
		return append(text, number.Format(v, radix)...), nil
	case 's':
		options.Mode = printer.Write
	case 'v':
		options.Mode = printer.Print
	}
	if d.short {
		options.MaxLength = ErrorPrintWidth
	}
	return printer.Append(text, v, options)
}

func wrongArgument(wanted string, given value.Value) error {
	return exn.New(exn.Contract, "format string requires %s, given something else\n  bad argument: %s", wanted, vm.Describe(given))
}

func checkFormat(format string, args []value.Value) error {
	needed := 0
	for _, rest, found := strings.Cut(format, "~"); found; _, rest, found = strings.Cut(rest, "~") {
		d, after := cutDirective(rest)
		switch d.letter {
		case 0:
			problem := "tag `~" + rest[:len(rest)-len(after)] + "` not allowed"
			if rest == "" {
				problem = "cannot end in `~`"
			}
			return exn.New(exn.Contract, "ill-formed pattern string\n  explanation: %s\n  pattern string: %s",
				problem, vm.Describe(value.NewString(format)))
		case '~', 'n', ' ':
		default:
			needed++
		}
		rest = after
	}
	if needed == len(args) {
		return nil
	}
	const mostListed = 50
	listed := ""
	if len(args) > 0 && len(args) <= mostListed {
		listed = "; arguments were:"
		for _, arg := range args {
			listed += " " + vm.Describe(arg)
		}
	}
	if needed == 0 && strings.Contains(format, "%") {
		listed += "\n  a value goes where ~a stands; % is only text"
	}
	return exn.New(exn.Contract, "format string requires %d arguments, given %d%s", needed, len(args), listed)
}
