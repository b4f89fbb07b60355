package repl

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/interp"
)

const keysHelp = `
Tab completes. Up and Down recall entries that start with what is typed, and
Ctrl-R searches them. Enter runs a whole form; Alt-Enter adds a line to it.
Ctrl-C clears the entry, or stops what is running and keeps your definitions.
`

func (s *Session) help(ctx context.Context, arg Entry, out io.Writer) error {
	if word(arg) != "" {
		return s.doc(ctx, arg, out)
	}
	colours := console.ScreenOf(out).Colours
	for _, c := range s.commands {
		fmt.Fprintf(out, "%s  %s\n", colours.Paint(console.Bold, fmt.Sprintf("%-17s", c.usage())), c.Does)
	}
	if _, isDisplay := out.(Display); isDisplay { // It has keys of its own.
		fmt.Fprintln(out)
	} else {
		fmt.Fprint(out, keysHelp)
	}
	fmt.Fprintln(out, "^, ^^ and ^^^ are the last three results.")
	return nil
}

// doc describes a builtin, a definition, a module or a command.
func (s *Session) doc(_ context.Context, arg Entry, out io.Writer) error {
	name := strings.TrimPrefix(word(arg), "'")
	if help, ok := s.describeName(name); ok {
		return Show(out, help)
	}
	for _, module := range s.in.Modules() {
		if module.Name == name {
			s.showModule(out, module)
			return nil
		}
	}
	if help, ok := s.describeCommand(strings.TrimPrefix(name, ",")); ok {
		return Show(out, help)
	}
	if near := interp.Suggest(name, s.in.Names()); near != "" {
		return commandErrorf("nothing is named %s; did you mean %s?", name, near)
	}
	return commandErrorf("nothing is named %s; ,apropos at the prompt searches the descriptions", name)
}

func (s *Session) describeName(name string) (Help, bool) {
	if help, ok := s.in.Help(name); ok {
		return Help(help), true
	}
	if v, ok := s.in.Lookup(name); ok {
		return Help{Name: name, Doc: v.String()}, true
	}
	return Help{}, false
}

func (s *Session) describeCommand(name string) (Help, bool) {
	i := s.indexOf(name)
	if i < 0 {
		return Help{}, false
	}
	c := s.commands[i]
	return Help{Name: "," + name, Sig: c.usage(), Doc: "At the prompt: " + c.Does + "."}, true
}

func (s *Session) showModule(out io.Writer, module interp.ModuleHelp) {
	about := module.Doc
	if len(module.Includes) > 0 {
		about += " It provides all of " + strings.Join(module.Includes, ", ") + "."
	}
	fmt.Fprintln(out, console.Wrap(about, 0, console.ScreenOf(out).Columns))
	list(out, slices.DeleteFunc(s.in.Builtins(), func(h interp.Help) bool { return h.Module != module.Name }))
}

// A relevance is how well a name and its description answer a search. The best comes first.
type relevance int

const (
	isName relevance = iota
	wordsOfName
	wordsOfDescription
	partsOfName
	partsOfDescription
	irrelevant
)

// relevanceOf judges help by the words that are sought, which are in lower case. All of them must be found.
func relevanceOf(help interp.Help, sought []string) relevance {
	both := help.Name + " " + help.Doc
	switch {
	case !hasParts(both, sought):
		return irrelevant
	case strings.EqualFold(help.Name, strings.Join(sought, "-")):
		return isName
	case hasWords(help.Name, sought):
		return wordsOfName
	case hasWords(both, sought):
		return wordsOfDescription
	case hasParts(help.Name, sought):
		return partsOfName
	}
	return partsOfDescription
}

func hasParts(text string, sought []string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(sought, func(part string) bool { return !strings.Contains(text, part) })
}

// hasWords is hasParts for whole words. A plural or a verb with an "s" counts, as descriptions are written so.
func hasWords(text string, sought []string) bool {
	text = spaceWords(text)
	return !slices.ContainsFunc(sought, func(part string) bool {
		words := strings.TrimSuffix(spaceWords(part), " ")
		return !strings.Contains(text, words+" ") && !strings.Contains(text, words+"s ")
	})
}

// spaceWords gives the words of text in lower case, with a space before and after each. A word ends at a sign, and at
// a capital that follows a small letter, as in clCreateBuffer.
func spaceWords(text string) string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range text {
		if !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			c = ' '
		}
		if unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
		previous = c
	}
	return " " + strings.Join(strings.Fields(spaced.String()), " ") + " "
}

func (s *Session) apropos(_ context.Context, arg Entry, out io.Writer) error {
	sought := strings.Fields(strings.ToLower(strings.Trim(word(arg), `"'`)))
	var ranked [irrelevant + 1][]interp.Help
	for _, name := range s.in.Names() {
		help, _ := s.in.Help(name)
		help.Name = name
		rank := relevanceOf(help, sought)
		ranked[rank] = append(ranked[rank], help)
	}
	found := slices.Concat(ranked[:irrelevant]...)
	named := slices.Concat(ranked[isName], ranked[wordsOfName], ranked[partsOfName])
	const screenful = 40
	switch {
	case len(found) == 0:
		console.Note(out, "no name or description has %q", word(arg))
	case len(found) > screenful && len(named) > 0 && len(named) < len(found):
		list(out, named)
		more := len(found) - len(named)
		console.Note(out, "%d more have it in their descriptions; add a word to narrow the search", more)
	default:
		list(out, found)
	}
	return nil
}

// list gives each name a line, with the start of its description.
func list(out io.Writer, helps []interp.Help) {
	const widestColumn = 30
	screen, column := console.ScreenOf(out), 0
	for _, help := range helps {
		column = min(max(column, len(help.Name)), widestColumn)
	}
	for _, help := range helps {
		summary, _, _ := strings.Cut(strings.Join(strings.Fields(help.Doc), " "), ". ")
		name := fmt.Sprintf("%-*s", column, help.Name)
		summary = console.Clip(strings.TrimSuffix(summary, "."), screen.Columns-console.TextWidth(name)-len(columnGap))
		fmt.Fprintln(out, strings.TrimRight(screen.Paint(console.Bold, name)+columnGap+summary, " "))
	}
}
