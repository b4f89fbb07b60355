// Package lisptext understands Lisp as it is being typed: unfinished, and perhaps wrong. It serves
// colour, indentation and completion; what the text means is for the interpreter's reader.
package lisptext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind is a sort of Token.
type Kind int

// The kinds.
const (
	Name    Kind = iota
	Literal      // a number, boolean or character
	Keyword
	String
	HereString
	Comment
	Open
	Close
	Prefix // a quote or the like, which belongs to the next form
)

// A Token is a span of bytes.
type Token struct {
	Kind       Kind
	Start, End int
	// Awaits is what would finish a string or comment that runs to the end of the text.
	Awaits string
}

// Scan splits text into tokens, leaving out the space between them.
func Scan(text string) []Token {
	var tokens []Token
	rest := strings.TrimLeftFunc(text, isSpace)
	for rest != "" {
		kind, size, awaits := next(rest)
		start := len(text) - len(rest)
		tokens = append(tokens, Token{kind, start, start + size, awaits})
		rest = strings.TrimLeftFunc(rest[size:], isSpace)
	}
	return tokens
}

// next gives the kind, the size and the Awaits of the token that text starts with.
func next(text string) (kind Kind, size int, awaits string) {
	switch c := text[0]; {
	case c == '(' || c == '[' || c == '{':
		return Open, 1, ""
	case c == ')' || c == ']' || c == '}':
		return Close, 1, ""
	case c == ';' || strings.HasPrefix(text, "#!/") || strings.HasPrefix(text, "#! "):
		return Comment, lineLength(text), ""
	case c == '"':
		return quoted(text)
	case strings.HasPrefix(text, ",@") || strings.HasPrefix(text, "#;") || strings.HasPrefix(text, "#&"):
		return Prefix, 2, ""
	case c == '\'' || c == '`' || c == ',':
		return Prefix, 1, ""
	case strings.HasPrefix(text, "#|"):
		return blockComment(text)
	case strings.HasPrefix(text, "#<<"):
		return hereString(text)
	}
	return word(text)
}

// lineLength is the size of the first line of text, without its ending.
func lineLength(text string) int {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return end
	}
	return len(text)
}

func quoted(text string) (Kind, int, string) {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return String, i + 1, ""
		}
	}
	return String, len(text), `"`
}

func blockComment(text string) (Kind, int, string) {
	for i, depth := 0, 0; i < len(text)-1; i++ {
		switch text[i : i+2] {
		case "#|":
			i++
			depth++
		case "|#":
			i++
			depth--
			if depth == 0 {
				return Comment, i + 1, ""
			}
		}
	}
	return Comment, len(text), "|#"
}

func hereString(text string) (Kind, int, string) {
	end := lineLength(text)
	terminator := text[len("#<<"):end]
	for end < len(text) {
		start := end + 1
		if strings.HasPrefix(text[end:], "\r\n") {
			start++
		}
		end = start + lineLength(text[start:])
		if text[start:end] == terminator && start < len(text) {
			return HereString, end, ""
		}
	}
	if terminator == "" {
		terminator = "\n"
	}
	return HereString, len(text), terminator
}

func word(text string) (kind Kind, size int, awaits string) {
	for barred := false; ; {
		c, n := utf8.DecodeRuneInString(text[min(size, len(text)):])
		if n == 0 && barred {
			return Name, len(text), "|"
		} else if n == 0 || !barred && isDelimiter(c) {
			break
		}
		size += n
		if c == '|' {
			barred = !barred
		} else if c == '\\' && !barred {
			_, n = utf8.DecodeRuneInString(text[size:])
			size += n
		}
	}
	spelling, rest := text[:size], text[size:]
	digits := strings.TrimLeft(spelling, "+-.")
	switch {
	case strings.HasPrefix(spelling, "#:"):
		return Keyword, size, ""
	case isLiteralPrefix(spelling) && rest != "" && strings.Contains("([{\"'`,", rest[:1]):
		return Prefix, size, ""
	case spelling[0] == '#', digits != "" && digits[0] >= '0' && digits[0] <= '9':
		return Literal, size, ""
	}
	return Name, size, ""
}

func isLiteralPrefix(word string) bool {
	return word == "#" || strings.HasPrefix(word, "#hash") ||
		strings.HasPrefix(word, "#rx") || strings.HasPrefix(word, "#px")
}

func isSpace(c rune) bool { return unicode.IsSpace(c) || c == '\uFEFF' }

func isDelimiter(c rune) bool { return isSpace(c) || strings.ContainsRune("()[]{}\",'`;", c) }

// A Gatherer joins lines until they hold whole forms, in time proportional to their size.
type Gatherer struct {
	text    strings.Builder
	scanned int    // the tokens before here are accounted for
	awaits  string // of the token that starts at scanned
	closers []byte // of the open brackets
	// prefixes are those outside all brackets that still wait for a form.
	// Each is true if it is #;, which drops its form.
	prefixes []bool
	broken   bool // whether a bracket closed the wrong thing
	hasCode  bool
}

// Add appends text that ends with a newline, or is the last.
func (g *Gatherer) Add(lines string) {
	g.text.WriteString(lines)
	if !strings.Contains(strings.ReplaceAll(lines, "\r", "\n"), g.awaits) {
		return
	}
	rest := g.text.String()[g.scanned:]
	g.scanned, g.awaits = g.text.Len(), ""
	for _, t := range Scan(rest) {
		if t.Awaits != "" {
			g.scanned, g.awaits = g.scanned-len(rest)+t.Start, t.Awaits
		}
		if t.Kind != Comment {
			g.hasCode = true
		}
		switch last := len(g.closers) - 1; {
		case t.Kind == Open:
			g.closers = append(g.closers, closerOf(rest[t.Start]))
		case t.Kind == Close && last >= 0 && g.closers[last] == rest[t.Start]:
			g.closers = g.closers[:last]
		case t.Kind == Close:
			g.broken = true
		}
		if len(g.closers) == 0 && t.Kind != Comment && t.Awaits == "" {
			g.matchPrefixes(t.Kind, rest[t.Start:t.End])
		}
	}
}

// matchPrefixes takes a token outside all brackets. The end of a form satisfies the prefixes back to the nearest #;.
func (g *Gatherer) matchPrefixes(kind Kind, spelling string) {
	if kind == Prefix {
		g.prefixes = append(g.prefixes, spelling == "#;")
		return
	}
	for dropped := false; !dropped && len(g.prefixes) > 0; {
		last := len(g.prefixes) - 1
		dropped, g.prefixes = g.prefixes[last], g.prefixes[:last]
	}
}

// Finished reports whether more lines are not needed, or could not help.
func (g *Gatherer) Finished() bool {
	return g.broken || len(g.closers) == 0 && g.awaits == "" && len(g.prefixes) == 0
}

// Broken reports whether a bracket has closed the wrong thing.
func (g *Gatherer) Broken() bool { return g.broken }

// Blank reports whether there is nothing but space and whole comments.
func (g *Gatherer) Blank() bool { return !g.hasCode && g.awaits == "" }

// String is all that was added.
func (g *Gatherer) String() string { return g.text.String() }

func closerOf(opener byte) byte { return ")]}"[strings.IndexByte("([{", opener)] }

// IsModule reports whether text starts with a #lang line, after any comments.
func IsModule(text string) bool {
	if !strings.Contains(text, "#lang") && !strings.Contains(text, "#!") {
		return false
	}
	for _, t := range Scan(text) {
		if t.Kind != Comment {
			word := text[t.Start:t.End]
			return word == "#lang" || strings.HasPrefix(word, "#!")
		}
	}
	return false
}
