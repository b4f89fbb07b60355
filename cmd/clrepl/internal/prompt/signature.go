package prompt

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/internal/signature"
	"github.com/clrepl/clrepl/interp"
)

// symbolsOf lists the symbols that a parameter of a builtin takes.
func (s *Session) symbolsOf(help interp.Help, p signature.Param) (symbols []string) {
	for _, module := range s.Modules {
		for _, t := range module.Types {
			if module.Name == help.Module && t.Symbols != nil && slices.Contains(p.Types, t.Name) {
				symbols = append(symbols, t.Symbols()...)
			}
		}
	}
	return symbols
}

// A call is one that is being typed.
type call struct {
	help     interp.Help
	params   []signature.Param
	current  signature.Param // that the cursor is at; the zero one if none
	position int             // how many positional arguments come before it
	keywords []string        // given so far
	inQuote  bool            // whether the cursor is in a quoted list that is the argument
}

// callAt is the innermost call of something known that before leaves open. With skipLists, a
// (list ...) counts as an argument of the call around it.
func (s *Session) callAt(before string, skipLists bool) (c call, ok bool) {
	tokens := lisptext.Scan(before)
	lists := lisptext.OpenLists(tokens)
	for i, l := range slices.Backward(lists) {
		if strings.HasSuffix(before[:l.Open], "'") {
			c.inQuote = true
			continue
		}
		if c.help, ok = s.Interp.Help(l.Operator(before)); !ok && len(l.Items) > 1 {
			return c, false
		} else if !ok || skipLists && c.help.Name == "list" {
			continue
		}
		args := l.Items[1:]
		if touching := tokens[len(tokens)-1].End == len(before); len(args) > 0 && (touching || i < len(lists)-1) {
			args = args[:len(args)-1] // the one being typed
		}
		c.params = signature.Parse(c.help.Sig).Params
		c.locate(before, args)
		return c, true
	}
	return c, false
}

// locate finds the parameter that comes after these arguments.
func (c *call) locate(text string, args []lisptext.Token) {
	keyword := ""
	for _, arg := range args {
		switch {
		case keyword != "":
			keyword = ""
		case arg.Kind == lisptext.Keyword:
			keyword = text[arg.Start:arg.End]
			c.keywords = append(c.keywords, keyword)
		default:
			c.position++
		}
	}
	position := c.position
	for _, p := range c.params {
		if p.Keyword != keyword {
			continue
		}
		if position--; keyword != "" || position < 0 || p.Repeats {
			c.current = p
			return
		}
	}
}
