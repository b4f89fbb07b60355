package prompt

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/lisptext"
)

func (l lisp) Complete(before string) (start int, candidates []string) {
	if start, candidates, ok := l.completeCommand(before); ok {
		return start, candidates
	}
	last := lisptext.Token{Start: len(before), End: len(before)}
	if tokens := lisptext.Scan(before); len(tokens) > 0 && tokens[len(tokens)-1].End == len(before) {
		if t := tokens[len(tokens)-1]; t.Kind != lisptext.Open && t.Kind != lisptext.Prefix {
			last = t
		}
	}
	word := before[last.Start:]
	quoted := strings.HasSuffix(before[:last.Start], "'")
	c, _ := l.callAt(before, true)
	switch {
	case last.Kind == lisptext.String && last.Awaits != "":
		return l.completePath(before, last.Start+1)
	case last.Kind == lisptext.Keyword || word == "#":
		return last.Start, matching(word, c.unusedKeywords())
	case last.Kind != lisptext.Name:
		return 0, nil
	case quoted || c.inQuote:
		return last.Start, l.completeSymbol(c, word)
	case word == "" || strings.HasPrefix(word, "CL_"):
		for _, symbol := range l.completeSymbol(c, word) {
			candidates = append(candidates, "'"+symbol)
		}
		if word == "" || len(candidates) > 0 {
			return last.Start, candidates
		}
	case c.help.Name == "require":
		return last.Start, matching(word, l.moduleNames())
	}
	return last.Start, matching(word, l.Interp.Names())
}

// completeCommand completes a command's name, or its argument if that is not a name or Lisp.
func (s *Session) completeCommand(before string) (start int, candidates []string, ok bool) {
	name, rest, ok := splitCommand(before)
	if !ok {
		return 0, nil, false
	}
	if rest == "" {
		for _, c := range commands() {
			if strings.HasPrefix(c.name, name) && !strings.HasSuffix(c.name, "!") {
				candidates = append(candidates, ","+c.name)
			}
		}
		return len(before) - len(name) - 1, candidates, true
	}
	c, _ := findCommand(name)
	start = len(before) - len(strings.TrimLeft(rest, ` "`))
	if c.name == "check" {
		return start, matching(before[start:], []string{"on", "off"}), true
	} else if strings.Contains(c.takes, "FILE") {
		start, candidates = s.completePath(before, start)
		return start, candidates, len(candidates) > 0 || c.takes == "FILE"
	}
	return 0, nil, false
}

func (c call) unusedKeywords() (keywords []string) {
	for _, t := range lisptext.Scan(strings.ReplaceAll(c.help.Sig, "|", " ")) {
		if word := c.help.Sig[t.Start:t.End]; t.Kind == lisptext.Keyword && !slices.Contains(c.keywords, word) {
			keywords = append(keywords, word)
		}
	}
	return keywords
}

// completeSymbol offers the symbols that fit the argument, or where that is not known, any that a builtin takes.
func (s *Session) completeSymbol(c call, word string) []string {
	symbols := s.symbolsOf(c.help, c.current)
	if len(symbols) > 0 || word == "" {
		return matching(word, symbols)
	}
	for _, module := range s.Modules {
		for _, t := range module.Types {
			if t.Symbols != nil {
				symbols = append(symbols, t.Symbols()...)
			}
		}
	}
	return matching(word, symbols)
}

func (s *Session) moduleNames() (names []string) {
	for _, help := range s.Interp.Builtins() {
		names = append(names, help.Module)
	}
	return names
}

// matching lists, in order, the names that start with word; failing that, those that do in another
// case; failing that, those that have it anywhere.
func matching(word string, names []string) []string {
	lower := strings.ToLower(word)
	for _, fits := range []func(string) bool{
		func(name string) bool { return strings.HasPrefix(name, word) },
		func(name string) bool { return strings.HasPrefix(strings.ToLower(name), lower) },
		func(name string) bool { return strings.Contains(strings.ToLower(name), lower) },
	} {
		if found := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fits(name) }); len(found) > 0 {
			slices.Sort(found)
			return slices.Compact(found)
		}
	}
	return nil
}

// completePath completes the last part of the path in before[start:].
func (s *Session) completePath(before string, start int) (partStart int, candidates []string) {
	folder, part := filepath.Split(before[start:])
	folder = s.Interp.Resolve(filepath.Clean(expandHome(folder)))
	entries, _ := os.ReadDir(folder) // what cannot be read offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, part) || part == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.IsDir() {
			name += "/"
		}
		candidates = append(candidates, name)
	}
	return len(before) - len(part), candidates
}
