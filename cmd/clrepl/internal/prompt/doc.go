package prompt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp"
)

func (s *Session) doc(_ context.Context, arg argument) error { return s.Doc(arg.text) }

// Doc describes a builtin, a definition, a module or a command.
func (s *Session) Doc(name string) error {
	out := s.Console.Out
	name = strings.TrimPrefix(name, "'")
	if help, ok := s.Interp.Help(name); ok {
		s.showHelp(help)
		return nil
	}
	if v, ok := s.Interp.Lookup(name); ok {
		fmt.Fprintf(out, "%s is %s\n", out.Paint(console.Bold, name), v)
		return nil
	}
	for _, module := range s.Interp.Modules() {
		if module.Name == name {
			s.showModule(module)
			return nil
		}
	}
	if i := slices.IndexFunc(commands(), func(c command) bool { return c.name == strings.TrimPrefix(name, ",") }); i >= 0 {
		c := commands()[i]
		fmt.Fprintf(out, "%s\n  At the prompt: %s.\n", out.Paint(console.Bold, strings.TrimSpace(","+c.name+" "+c.takes)), c.does)
		return nil
	}
	if near := interp.Suggest(name, s.Interp.Names()); near != "" {
		return commandErrorf("nothing is named %s; did you mean %s?", name, near)
	}
	return commandErrorf("nothing is named %s; ,apropos at the prompt searches the descriptions", name)
}

func (s *Session) showModule(module interp.ModuleHelp) {
	about := module.Doc
	if len(module.Includes) > 0 {
		about += " It provides all of " + strings.Join(module.Includes, ", ") + "."
	}
	fmt.Fprintln(s.Console.Out, console.Wrap(about, 0, s.Console.Out.Width()))
	s.list(slices.DeleteFunc(s.Interp.Builtins(), func(h interp.Help) bool { return h.Module != module.Name }))
}

func (s *Session) showHelp(help interp.Help) {
	out := s.Console.Out
	fmt.Fprintln(out, out.Paint(console.Bold, indent(console.Wrap(help.Sig, 0, out.Width()-4), "    ")))
	if help.Doc != "" {
		fmt.Fprintln(out, "  "+console.Wrap(help.Doc, 2, out.Width()))
	}
	if at := strings.LastIndex(help.Example, " => "); at >= 0 {
		code, printed := help.Example[:at], help.Example[at+len(" => "):]
		fmt.Fprintf(out, "\n  > %s\n  %s\n\n", indent(lisptext.LayOut(code, out.Width()-4), "    "), indent(printed, "  "))
	}
	if help.Module != "" {
		s.say("  from %s", help.Module)
	} else if help.Pos.IsValid() {
		s.say("  defined at %s", help.Pos)
	}
}

// indent puts margin before each line but the first.
func indent(text, margin string) string { return strings.ReplaceAll(text, "\n", "\n"+margin) }

func (s *Session) apropos(_ context.Context, arg argument) error {
	words := strings.Fields(strings.ToLower(strings.Trim(arg.text, `"'`)))
	hasWords := func(text string) bool {
		text = strings.ToLower(text)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	var named, described []interp.Help
	for _, name := range s.Interp.Names() {
		help, _ := s.Interp.Help(name)
		if help.Name = name; hasWords(name) {
			named = append(named, help)
		} else if hasWords(name + " " + help.Doc) {
			described = append(described, help)
		}
	}
	const screenful = 40
	switch {
	case len(named)+len(described) == 0:
		s.say("no name or description has %q", arg.text)
	case len(named) > 0 && len(named)+len(described) > screenful && len(described) > 0:
		s.list(named)
		s.say("%d more have it in their descriptions; add a word to narrow the search", len(described))
	default:
		s.list(append(named, described...))
	}
	return nil
}

// list gives each name a line, with the start of its description.
func (s *Session) list(helps []interp.Help) {
	const widestColumn = 30
	out, column := s.Console.Out, 0
	for _, help := range helps {
		column = min(max(column, len(help.Name)), widestColumn)
	}
	for _, help := range helps {
		summary, _, _ := strings.Cut(strings.Join(strings.Fields(help.Doc), " "), ". ")
		name := fmt.Sprintf("%-*s", column, help.Name)
		line := out.Paint(console.Bold, name) + "  " + console.Clip(strings.TrimSuffix(summary, "."), out.Width()-console.TextWidth(name)-2)
		fmt.Fprintln(out, strings.TrimRight(line, " "))
	}
}
