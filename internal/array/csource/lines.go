package csource

import (
	"regexp"
	"strings"
)

// A line is a logical line of C. Backslashes and comments can spread it over several lines of the file.
type line struct {
	number int    // of its first line in the file
	text   string // as written, without the last newline
	code   string // on one line, trimmed, and with a space for each comment
	// A directive's name, such as "include", and the rest of its code.
	directive, operand string
}

// next is the number of the line in the file that follows l.
func (l line) next() int { return l.number + strings.Count(l.text, "\n") + 1 }

var (
	directivePattern = regexp.MustCompile(`^(?:#|%:)\s*(\w+)\s*(.*)`)
	// A compiler allows spaces after the backslash.
	splice = regexp.MustCompile(`\\[ \t]*$`)
)

// splitLines gives the logical lines of a file, and tells whether it ends within a comment.
func splitLines(text string) (lines []line, inComment bool) {
	physical := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	var code, spliced strings.Builder
	first := 0
	for i, part := range physical {
		isLast := i == len(physical)-1
		if strings.Contains(part, `\`) && splice.MatchString(part) && !isLast {
			spliced.WriteString(splice.ReplaceAllString(part, ""))
			continue
		}
		spliced.WriteString(part)
		inComment = stripComments(&code, spliced.String(), inComment)
		spliced.Reset()
		if inComment && !isLast {
			continue
		}
		l := line{number: first + 1, text: strings.Join(physical[first:i+1], "\n")}
		l.code = strings.Trim(code.String(), " \t\f\v")
		if m := directivePattern.FindStringSubmatch(l.code); m != nil {
			l.directive, l.operand = m[1], m[2]
		}
		lines = append(lines, l)
		code.Reset()
		first = i + 1
	}
	return lines, inComment
}

// stripComments adds text to code with a space for each comment, and tells whether one goes on past its end.
func stripComments(code *strings.Builder, text string, inComment bool) bool {
	var quote byte
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		switch {
		case inComment:
			if strings.HasPrefix(rest, "*/") {
				inComment = false
				i++
			}
			continue
		case quote != 0 && rest[0] == '\\' && len(rest) > 1:
			code.WriteByte('\\')
			i++
		case quote != 0:
			if rest[0] == quote {
				quote = 0
			}
		case rest[0] == '"', rest[0] == '\'':
			quote = rest[0]
		case strings.HasPrefix(rest, "//"):
			return false
		case strings.HasPrefix(rest, "/*"):
			code.WriteByte(' ')
			inComment = true
			i++
			continue
		}
		code.WriteByte(text[i])
	}
	return inComment
}

var guardPattern = regexp.MustCompile(`^(?:ifndef (\w+)|if !\s*defined\s*(?:\(\s*(\w+)\s*\)|\s(\w+)))$`)

// guardOf gives the macro that switches off all the code of a file when it is defined, or "".
func guardOf(lines []line) string {
	guard, depth := "", 0
	for _, l := range lines {
		switch {
		case l.code == "":
		case guard == "":
			m := guardPattern.FindStringSubmatch(l.directive + " " + l.operand)
			if m == nil {
				return ""
			}
			guard, depth = m[1]+m[2]+m[3], 1
		case depth == 0, depth == 1 && strings.HasPrefix(l.directive, "el"):
			return ""
		case strings.HasPrefix(l.directive, "if"):
			depth++
		case l.directive == "endif":
			depth--
		}
	}
	return guard
}
