package prompt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp"
)

// A command is something that is entered with a comma before it.
type command struct {
	name string
	// takes names the argument, in brackets if it is optional.
	takes string
	does  string
	run   func(s *Session, ctx context.Context, arg argument) error
}

// An argument is what follows a command's name.
type argument struct {
	text string
	// code is the whole entry with the command blanked out, so that positions in errors are true.
	code string
	line int
}

func commands() []command {
	return []command{
		{"help", "[NAME]", "this list, or the same as ,doc", (*Session).help},
		{"doc", "NAME", "signature, description and example; or a module's names", (*Session).doc},
		{"apropos", "WORD", "the names that have WORD in them, or in their description", (*Session).apropos},
		{"devices", "", "the devices, numbered", (*Session).devices},
		{"info", "EXPR", "every query of a device, buffer, kernel or other object", (*Session).info},
		{"objects", "", "the OpenCL objects that are alive, with their sizes", (*Session).objects},
		{"check", "[on|off]", "find out-of-range access and races in kernels", (*Session).check},
		{"time", "EXPR", "evaluate, wait for the device, and say how long it took", (*Session).time},
		{"expand", "FORM", "what the macros in FORM turn into", (*Session).expand},
		{"trace", "", "the calls that led to the last error, with their source", (*Session).trace},
		{"load", "FILE", "run a file here, and keep its definitions", (*Session).load},
		{"edit", "[FILE|NAME]", "edit the last entry, a file or a definition, then run it", (*Session).edit},
		{"save", "FILE", "write the forms that succeeded as a script", (*Session).save},
		{"save!", "FILE", "the same, over a file that exists", (*Session).overwrite},
		{"go", "[CODE]", "switch to Go, or run one line of it", (*Session).useGo},
		{"lisp", "[CODE]", "switch back to Lisp, or run one line of it", (*Session).useLisp},
		{"quit", "", "leave, as Ctrl-D does", func(*Session, context.Context, argument) error { return ErrQuit }},
	}
}

// splitCommand takes apart text that starts with a comma, and so cannot be a form.
func splitCommand(text string) (name, rest string, ok bool) {
	text, ok = strings.CutPrefix(strings.TrimLeft(text, " \t\uFEFF"), ",")
	end := strings.IndexFunc(text+" ", func(c rune) bool { return unicode.IsSpace(c) || c == '(' })
	return text[:end], text[end:], ok
}

func isCommand(text string) bool {
	_, _, ok := splitCommand(text)
	return ok
}

// findCommand is the command of this name, or the only one that starts so.
func findCommand(name string) (command, error) {
	var names, started []string
	all := commands()
	for _, c := range all {
		if c.name == name || c.name == "help" && (name == "" || name == "?") || c.name == "quit" && name == "exit" {
			return c, nil
		}
		if names = append(names, c.name); strings.HasPrefix(c.name, name) && !strings.HasSuffix(c.name, "!") {
			started = append(started, c.name)
		}
	}
	if len(started) == 1 {
		return all[slices.Index(names, started[0])], nil
	}
	if near := cmp.Or(strings.Join(started, " or ,"), interp.Suggest(name, names)); near != "" {
		return command{}, commandErrorf(",%s is not a command; did you mean ,%s?", name, near)
	}
	return command{}, commandErrorf(",%s is not a command; ,help lists them", name)
}

// commandErrorf is an error that is shown as it stands.
func commandErrorf(format string, args ...any) error {
	return &interp.Error{Message: fmt.Sprintf(format, args...)}
}

// takesCode reports whether the command's argument is Lisp, which may go on for more lines.
func takesCode(name string) bool {
	c, _ := findCommand(name)
	return c.takes == "EXPR" || c.takes == "FORM"
}

func (s *Session) command(ctx context.Context, line int, text string) error {
	name, rest, _ := splitCommand(text)
	c, err := findCommand(name)
	if err != nil {
		return err
	}
	arg := argument{strings.TrimSpace(rest), strings.Repeat(" ", len(text)-len(rest)) + rest, line}
	if optional := strings.HasPrefix(c.takes, "["); !optional && (arg.text == "") != (c.takes == "") {
		return commandErrorf("usage: %s", strings.TrimSpace(","+c.name+" "+c.takes))
	}
	return c.run(s, ctx, arg)
}

const keysHelp = `
Tab completes. Up and Down recall entries that start with what is typed, and
Ctrl-R searches them. Enter runs a whole form; Alt-Enter adds a line to it.
Ctrl-C clears the entry, or stops what is running and keeps your definitions.
^, ^^ and ^^^ are the last three results.
`

func (s *Session) help(ctx context.Context, arg argument) error {
	if arg.text != "" {
		return s.doc(ctx, arg)
	}
	out := s.Console.Out
	for _, c := range commands() {
		usage := fmt.Sprintf("%-17s", ","+c.name+" "+c.takes)
		fmt.Fprintf(out, "%s  %s\n", out.Paint(console.Bold, usage), c.does)
	}
	fmt.Fprint(out, keysHelp)
	return nil
}

func (s *Session) time(ctx context.Context, arg argument) error {
	if err := s.runtime().Finish(ctx); err != nil { // earlier kernels are not this expression's
		return err
	}
	var elapsed, busy time.Duration
	start, busyBefore := time.Now(), console.ProcessorTime()
	err := s.Interp.EvalEach(ctx, s.source, arg.line, arg.code, func(form string, result interp.Value) error {
		if err := s.runtime().Finish(ctx); err != nil {
			return err
		}
		elapsed, busy = time.Since(start), console.ProcessorTime()-busyBefore // printing is not counted
		return s.accept(form, result)
	})
	if err == nil {
		s.Console.Out.EndLine()
		s.say("took %s, with %s of processor time", roughly(elapsed), roughly(busy))
	}
	return err
}

// say writes a line about what a command did.
func (s *Session) say(format string, args ...any) {
	fmt.Fprintln(s.Console.Out, s.Console.Out.Paint(console.Faint, fmt.Sprintf(format, args...)))
}

// roughly is d to about three figures.
func roughly(d time.Duration) string {
	switch {
	case d >= 100*time.Second:
		return d.Round(time.Second).String()
	case d >= 999500*time.Microsecond:
		return fmt.Sprintf("%.3g s", d.Seconds())
	case d >= 999500*time.Nanosecond:
		return fmt.Sprintf("%.3g ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.3g µs", d.Seconds()*1e6)
}

func (s *Session) expand(ctx context.Context, arg argument) error {
	text, err := s.Interp.Expand(ctx, s.source, strings.Repeat("\n", arg.line-1)+arg.code, s.Console.Out.Width())
	fmt.Fprint(s.Console.Out, text)
	return err
}

func (s *Session) trace(context.Context, argument) error {
	e := s.lastError
	if e == nil {
		s.say("there has been no error")
		return nil
	}
	report := e.Error() + "\n"
	if len(e.Trace) == 0 || e.Trace[0].Pos != e.Pos {
		report += e.Pos.Excerpt()
	}
	for i, frame := range e.Trace {
		if i == len(e.Trace)/2 && e.Omitted > 0 {
			report += fmt.Sprintf("  ... and %d more ...\n", e.Omitted)
		}
		report += fmt.Sprintf("  in %s at %s\n", cmp.Or(frame.Name, "a lambda"), frame.Pos)
		if i == 0 || frame.Pos != e.Trace[i-1].Pos {
			report += frame.Pos.Excerpt()
		}
	}
	fmt.Fprint(s.Console.Out, s.Console.Out.PaintReport(report))
	return nil
}
