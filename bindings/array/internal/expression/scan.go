package expression

import (
	"regexp"
	"strings"
)

// token matches what decides the structure of C: comments and literals, closed or not, words, digraphs and the start of
// a trigraph, and any other character that is not space.
var token = regexp.MustCompile(`(?s)//[^\r\n]*|/\*.*?\*/|/\*|"(?:[^"\\\r\n]|\\[^\r\n])*"|'(?:[^'\\\r\n]|\\[^\r\n])*'|` +
	`\w+|%:|<%|%>|<:|:>|\?\?|\S`)

// refusals has the reason for each token that could reach beyond the text.
var refusals = map[string]string{
	"/*": "this comment is not closed", `"`: "this string is not closed", "'": "this character is not closed",
	"#": noDirectives, "%:": noDirectives, "_Pragma": noDirectives, `\`: "a backslash cannot be used here",
	"<%": noDigraphs, "%>": noDigraphs, "<:": noDigraphs, ":>": noDigraphs, "\x00": "a NUL cannot be used here",
	"return": "leave out return; the value is that of the last expression",
}

const (
	noDirectives = "the preprocessor's directives cannot be used here; pass a constant as an argument"
	noDigraphs   = "digraphs and trigraphs cannot be used here"
)

// workItemFunction matches what depends on how elements are shared among work-items, which differs between devices.
var workItemFunction = regexp.MustCompile(`^(?:get_(?:global|local|group|sub_group|num|work)_\w+|barrier|` +
	`(?:work|sub)_group_(?:barrier|all|any|broadcast|(?:reduce|scan)_\w+))$`)

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// blockStarters are the first tokens of the statements that may end with a brace.
var blockStarters = map[string]bool{"{": true, "if": true, "else": true, "for": true, "while": true, "switch": true}

// A scanned text is safe to put inside a function.
type scanned struct {
	code  string // the text, with spaces in place of its comments
	last  int    // where the last expression starts
	loops bool
}

// scan checks that text is statements and then an expression, as far as its brackets tell. The compiler does the rest.
func scan(text string) (scanned, error) {
	var s scanned
	code := []byte(strings.ReplaceAll(text, "\r", " "))
	var open []int // the brackets that are not yet closed
	first := ""    // the first token since s.last
	for _, span := range token.FindAllStringIndex(text, -1) {
		at, word := span[0], text[span[0]:span[1]]
		switch {
		case refusals[word] != "":
			return s, errorAt(text, at, refusals[word])
		case workItemFunction.MatchString(word):
			return s, errorAt(text, at, "an element has no work-item of its own; pass an Index for its position")
		case strings.HasPrefix(word, "//"), strings.HasPrefix(word, "/*"):
			copy(code[at:], strings.Repeat(" ", len(word)))
			continue
		case strings.Contains(word, "??"):
			return s, errorAt(text, at, noDigraphs)
		case closers[word] != "":
			open = append(open, at)
		case word == ")", word == "]", word == "}":
			if len(open) == 0 || closers[string(text[open[len(open)-1]])] != word {
				return s, errorAt(text, at, "this "+word+" closes nothing")
			}
			open = open[:len(open)-1]
		}
		if first == "" {
			first = word
		}
		if len(open) == 0 && (word == ";" || word == "}" && blockStarters[first]) {
			s.last, first = span[1], ""
		}
		s.loops = s.loops || word == "for" || word == "while"
	}
	if len(open) > 0 {
		at := open[len(open)-1]
		return s, errorAt(text, at, "this "+text[at:at+1]+" is not closed")
	}
	if first == "" {
		return s, errorAt(text, len(text), "the text must end with an expression, and no semicolon after it")
	}
	s.code = string(code)
	return s, nil
}
