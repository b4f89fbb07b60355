package port

import "unicode/utf8"

// Lines is the place of a port's next character. Line and Position count from 1, and Column from 0.
type Lines struct {
	Line, Column, Position int64
	afterReturn            bool
}

// CountLines makes in keep its Lines from here on.
func (in *Input) CountLines() {
	if in.Lines == nil {
		in.Lines = &Lines{Line: 1, Column: in.position, Position: in.position + 1}
	}
}

func (l *Lines) pass(data []byte) {
	const tabStop = 8
	for _, b := range data {
		switch {
		case b == '\n' && l.afterReturn, !utf8.RuneStart(b): // CR LF is one character
		case b == '\n', b == '\r':
			l.Line, l.Column, l.Position = l.Line+1, 0, l.Position+1
		case b == '\t':
			l.Column, l.Position = l.Column+tabStop-l.Column%tabStop, l.Position+1
		default:
			l.Column, l.Position = l.Column+1, l.Position+1
		}
		l.afterReturn = b == '\r'
	}
}
