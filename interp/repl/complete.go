package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/lisptext"
)

// Complete gives what could replace before[start:], where before is an entry's text up to the cursor. It completes
// names, keywords, commands, paths in strings, and the symbols that fit an argument.
func (s *Session) Complete(before string) (start int, candidates []string) {
	defer s.lock()()
	offset, inGo := s.lastPart(before)
	if inGo {
		start, candidates = s.completeGo(before[offset:])
	} else {
		start, candidates = s.completeLisp(before[offset:])
	}
	if len(candidates) == 0 {
		return len(before), nil
	}
	return offset + start, candidates
}

func (s *Session) completeLisp(before string) (start int, candidates []string) {
	if start, candidates, ok := s.completeCommand(before); ok {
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
	c, _ := s.callAt(before, true)
	switch {
	case last.Kind == lisptext.String && last.Awaits != "":
		return s.completePath(before, last.Start+1)
	case last.Kind == lisptext.Keyword || word == "#":
		return last.Start, matching(word, c.unusedKeywords())
	case last.Kind != lisptext.Name:
		return 0, nil
	case quoted || c.inQuote:
		return last.Start, s.completeSymbol(c, word)
	case word == "" || strings.HasPrefix(word, "CL_"):
		for _, symbol := range s.completeSymbol(c, word) {
			candidates = append(candidates, "'"+symbol)
		}
		if word == "" || len(candidates) > 0 {
			return last.Start, candidates
		}
	case c.help.Name == "require":
		return last.Start, matching(word, s.moduleNames())
	}
	return last.Start, matching(word, s.in.Names())
}

// completeCommand completes a command's name, or its argument if that is not a name or Lisp.
func (s *Session) completeCommand(before string) (start int, candidates []string, ok bool) {
	name, rest, ok := lisptext.SplitCommand(before)
	if !ok {
		return 0, nil, false
	}
	if rest == "" {
		for _, started := range s.commandsStarting(name) {
			candidates = append(candidates, ","+started)
		}
		return len(before) - len(name) - 1, candidates, true
	}
	c, _ := s.findCommand(name)
	start = len(before) - len(strings.TrimLeft(rest, ` "`))
	if strings.Contains(c.Takes, "FILE") {
		start, candidates = s.completePath(before, start)
		return start, candidates, len(candidates) > 0 || c.Takes == "FILE"
	}
	if choices := strings.Split(strings.Trim(c.Takes, "[]"), "|"); len(choices) > 1 {
		return start, matching(before[start:], choices), true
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
	for _, module := range s.config.Modules {
		for _, t := range module.Types {
			if t.Symbols != nil {
				symbols = append(symbols, t.Symbols()...)
			}
		}
	}
	return matching(word, symbols)
}

func (s *Session) moduleNames() (names []string) {
	for _, help := range s.in.Builtins() {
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
	if s.in.RequireSystem() != nil {
		return 0, nil
	}
	folder, part := filepath.Split(before[start:])
	folder = s.in.Resolve(filepath.Clean(expandHome(folder)))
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
