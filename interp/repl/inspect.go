package repl

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/internal/signature"
	"github.com/clrepl/clrepl/interp"
)

// Inspect describes the name or command at the cursor, which is a byte offset in text. Failing that, it describes
// the procedure whose call the cursor is in.
func (s *Session) Inspect(text string, cursor int) (help Help, ok bool) {
	defer s.lock()()
	cursor = min(max(cursor, 0), len(text))
	start, inGo := s.lastPart(text[:cursor])
	if inGo {
		return Help{}, false
	}
	text, cursor = text[start:], cursor-start
	if name, rest, isCommand := lisptext.SplitCommand(text); isCommand && cursor <= len(text)-len(rest) {
		return s.describeCommand(name)
	}
	for _, t := range lisptext.Scan(text) {
		if t.Kind == lisptext.Name && t.Start <= cursor && cursor <= t.End {
			if help, ok := s.describeName(text[t.Start:t.End]); ok {
				return help, true
			}
		}
	}
	c, ok := s.callAt(text[:cursor], false)
	return Help(c.help), ok
}

// A Hint shows how to go on with a call that is being typed.
type Hint struct {
	Signature string
	// Start and End are the bytes of Signature that declare the argument at the cursor. They are equal if none does.
	Start, End int
}

// Hint describes the innermost call that is open at the end of before, which is an entry's text up to the cursor.
func (s *Session) Hint(before string) (hint Hint, ok bool) {
	defer s.lock()()
	start, inGo := s.lastPart(before)
	if inGo {
		return Hint{}, false
	}
	c, ok := s.callAt(before[start:], false)
	if !ok {
		return Hint{}, false
	}
	if c.help.Module == "" && c.current.Keyword == "" {
		procedure, _ := s.in.Lookup(c.help.Name)
		if k, isKernel := procedure.Object().(kernel); isKernel {
			return kernelHint(k, c.position), true
		}
	}
	return Hint{c.help.Sig, c.current.Start, c.current.End}, true
}

// A kernel is the data of a procedure whose parameters are declared in a language of their own.
type kernel interface {
	// Declaration gives the kernel's heading, and the parts of it that declare each parameter.
	Declaration() (heading string, params []string)
}

func kernelHint(k kernel, position int) Hint {
	heading, params := k.Declaration()
	hint := Hint{Signature: heading}
	if position >= len(params) {
		return hint
	}
	// The search goes backward, since the kernel's name may look like a parameter.
	hint.Start = len(heading)
	for _, param := range slices.Backward(params[position:]) {
		hint.Start = strings.LastIndex(heading[:hint.Start], param)
		if hint.Start < 0 {
			return Hint{Signature: heading}
		}
		hint.End = hint.Start + len(param)
	}
	return hint
}

// symbolsOf lists the symbols that a parameter of a builtin takes.
func (s *Session) symbolsOf(help interp.Help, p signature.Param) (symbols []string) {
	for _, module := range s.config.Modules {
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
		if c.help, ok = s.in.Help(l.Operator(before)); !ok && len(l.Items) > 1 {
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
