package repl

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp"
)

// A Command is something that is entered with a comma before it.
type Command struct {
	Name string
	// Takes names the argument, in brackets if it is optional, and is empty if there is none. EXPR and FORM are Lisp,
	// which may go on for more lines. FILE completes as a path, and choices such as on|off complete as themselves.
	Takes string
	// Does is the command's line in ,help.
	Does string
	// Run is given the command's text with spaces in place of the name, so that the places in errors are true. It
	// writes to out, and may use the session and its interpreter.
	Run func(ctx context.Context, arg Entry, out io.Writer) error
}

func (c Command) usage() string { return strings.TrimSpace("," + c.Name + " " + c.Takes) }

func (c Command) takesCode() bool { return c.Takes == "EXPR" || c.Takes == "FORM" }

// isAbbreviable is false for a command that destroys something, which must be named in full.
func (c Command) isAbbreviable() bool { return !strings.HasSuffix(c.Name, "!") }

// word is the text of a command's argument.
func word(arg Entry) string { return strings.TrimSpace(arg.Text) }

// Register adds commands. Each replaces any command of the same name.
func (s *Session) Register(commands ...Command) {
	for _, command := range commands {
		if i := s.indexOf(command.Name); i >= 0 {
			s.commands[i] = command
		} else {
			// ,help lists it after the commands that look things up.
			s.commands = slices.Insert(s.commands, s.indexOf("time"), command)
		}
	}
	s.checked = checkedText{}
}

func (s *Session) indexOf(name string) int {
	return slices.IndexFunc(s.commands, func(c Command) bool { return c.Name == name })
}

func (s *Session) ownCommands() []Command {
	commands := []Command{
		{"help", "[NAME]", "this list, or the same as ,doc", s.help},
		{"doc", "NAME", "signature, description and example; or a module's names", s.doc},
		{"apropos", "WORD", "the names that have WORD in them, or in their description", s.apropos},
		{"time", "EXPR", "evaluate, wait for the device, and say how long it took", s.time},
		{"expand", "FORM", "what the macros in FORM turn into", s.expand},
		{"trace", "", "the calls that led to the last error, with their source", s.trace},
		{"load", "FILE", "run a file here, and keep its definitions", s.load},
	}
	if s.in.RequireSystem() == nil { // A session can do no more than its scripts can.
		commands = append(commands,
			Command{"edit", "[FILE|NAME]", "edit the last entry, a file or a definition, then run it", s.edit},
			Command{"save", "FILE", "write the forms that succeeded as a script", s.save},
			Command{"save!", "FILE", "the same, over a file that exists", s.overwrite})
	}
	if s.config.Go != nil {
		commands = append(commands,
			Command{goName, "[CODE]", "switch to Go, or run one line of it", s.useGo},
			Command{lispName, "[CODE]", "switch back to Lisp, or run one line of it", s.useLisp})
	}
	return append(commands, Command{"quit", "", "leave, as Ctrl-D does", quit})
}

func quit(context.Context, Entry, io.Writer) error {
	return &interp.Error{Message: "quit", Err: interp.Exit(0)}
}

// findCommand is the command of this name, or the only one that starts so.
func (s *Session) findCommand(name string) (Command, error) {
	if i := s.indexOf(name); i >= 0 {
		return s.commands[i], nil
	}
	switch name {
	case "", "?":
		return s.findCommand("help")
	case "exit":
		return s.findCommand("quit")
	}
	started := s.commandsStarting(name)
	if len(started) == 1 {
		return s.findCommand(started[0])
	}
	near := cmp.Or(strings.Join(started, " or ,"), interp.Suggest(name, s.commandsStarting("")))
	if near != "" {
		return Command{}, commandErrorf(",%s is not a command; did you mean ,%s?", name, near)
	}
	return Command{}, commandErrorf(",%s is not a command; ,help lists them", name)
}

func (s *Session) commandsStarting(prefix string) (names []string) {
	for _, c := range s.commands {
		if strings.HasPrefix(c.Name, prefix) && c.isAbbreviable() {
			names = append(names, c.Name)
		}
	}
	return names
}

// commandErrorf is an error that is shown as it stands.
func commandErrorf(format string, args ...any) error {
	return &interp.Error{Message: fmt.Sprintf(format, args...)}
}

func (s *Session) runCommand(ctx context.Context, entry Entry) error {
	name, rest, _ := lisptext.SplitCommand(entry.Text)
	command, err := s.findCommand(name)
	if err != nil {
		return err
	}
	arg := entry
	arg.Text = strings.Repeat(" ", len(entry.Text)-len(rest)) + rest
	isOptional := strings.HasPrefix(command.Takes, "[")
	if !isOptional && (word(arg) == "") != (command.Takes == "") {
		return commandErrorf("usage: %s", command.usage())
	}
	return command.Run(ctx, arg, s.stdout)
}

func (s *Session) time(ctx context.Context, arg Entry, out io.Writer) error {
	if err := s.device.finish(ctx); err != nil { // Earlier kernels are not this expression's.
		return err
	}
	var elapsed, busy time.Duration
	start, busyBefore := time.Now(), console.ProcessorTime()
	err := s.in.EvalEach(ctx, arg.Source, arg.Line, arg.Text, func(form string, result interp.Value) error {
		if err := s.device.finish(ctx); err != nil {
			return err
		}
		elapsed, busy = time.Since(start), console.ProcessorTime()-busyBefore // Printing is not counted.
		return s.accept(form, result)
	})
	if err == nil {
		console.EndLine(out)
		console.Note(out, "took %s, with %s of processor time", roughly(elapsed), roughly(busy))
	}
	return err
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

func (s *Session) expand(ctx context.Context, arg Entry, out io.Writer) error {
	placed := strings.Repeat("\n", arg.Line-1) + arg.Text
	text, err := s.in.Expand(ctx, arg.Source, placed, console.ScreenOf(out).Columns)
	fmt.Fprint(out, text)
	return err
}

func (s *Session) trace(_ context.Context, _ Entry, out io.Writer) error {
	e := s.lastError
	if e == nil {
		console.Note(out, "there has been no error")
		return nil
	}
	colours := console.ScreenOf(out).Colours
	fmt.Fprint(out, drawHeading(colours, e))
	if len(e.Trace) == 0 || e.Trace[0].Pos != e.Pos {
		fmt.Fprint(out, drawExcerpt(colours, e.Pos))
	}
	for i, frame := range e.Trace {
		if i == len(e.Trace)/2 && e.Omitted > 0 {
			console.Note(out, "  ... and %d more ...", e.Omitted)
		}
		console.Note(out, "  in %s at %s", cmp.Or(frame.Name, "a lambda"), frame.Pos)
		if i == 0 || frame.Pos != e.Trace[i-1].Pos {
			fmt.Fprint(out, drawExcerpt(colours, frame.Pos))
		}
	}
	return nil
}
