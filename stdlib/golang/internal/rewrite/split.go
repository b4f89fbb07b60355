package rewrite

import (
	"fmt"
	"go/scanner"
	"go/token"
	"strings"
)

// A Piece is a run of declarations, or of statements, in a text that mixes them as a prompt allows.
type Piece struct {
	// Source is a file. Statements are the body of its one function. Lines and columns are those of the text.
	Source       string
	IsStatements bool
}

// Split divides text into what can be compiled at once.
func Split(text string) []Piece {
	var pieces []Piece
	start, isStatements := 0, true
	finish := func(end int) {
		if all := tokens(text[start:end]); len(all) > 0 {
			pieces = append(pieces, piece(text, start+all[0].offset, end, isStatements))
		}
		start = end
	}
	for _, span := range spans(text) {
		if is := !isDeclaration(text[span[0]:span[1]]); is != isStatements {
			finish(span[0])
			isStatements = is
		}
	}
	finish(len(text))
	return pieces
}

func piece(text string, start, end int, isStatements bool) Piece {
	before := text[:start]
	line, column := strings.Count(before, "\n")+1, start-strings.LastIndexByte(before, '\n')
	source := fmt.Sprintf("/*line :%d:%d*/%s\n", line, column, text[start:end])
	if isStatements {
		return Piece{"package main; func _() {" + source + "}", true}
	}
	return Piece{"package main; " + source, false}
}

type lexeme struct {
	token.Token
	offset int
}

func tokens(text string) (all []lexeme) { return scan(text, nil) }

func scan(text string, report scanner.ErrorHandler) (all []lexeme) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), report, 0)
	for {
		pos, kind, _ := s.Scan()
		if kind == token.EOF {
			return all
		}
		all = append(all, lexeme{kind, file.Offset(pos)})
	}
}

func (l lexeme) nesting() int {
	switch l.Token {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
}

// spans are the parts of text between its outermost semicolons.
func spans(text string) (all [][2]int) {
	start, depth := -1, 0
	for _, l := range tokens(text) {
		if depth += l.nesting(); start < 0 {
			start = l.offset
		}
		if l.Token == token.SEMICOLON && depth <= 0 {
			all, start = append(all, [2]int{start, l.offset}), -1
		}
	}
	if start >= 0 {
		all = append(all, [2]int{start, len(text)})
	}
	return all
}

// isDeclaration is false of var, which as a statement runs in its turn.
func isDeclaration(text string) bool {
	all := tokens(text)
	if len(all) < 2 {
		return false
	}
	switch all[0].Token {
	case token.IMPORT, token.TYPE, token.CONST:
		return true
	case token.FUNC:
		return all[1].Token == token.IDENT || isMethod(all[1:])
	}
	return false
}

// isMethod tells "(r T) Name(" from the parameters and result of a function literal.
func isMethod(afterFunc []lexeme) bool {
	depth := 0
	for i, l := range afterFunc {
		if depth += l.nesting(); depth <= 0 {
			rest := afterFunc[i+1:]
			return len(rest) > 1 && rest[0].Token == token.IDENT && rest[1].Token == token.LPAREN
		}
	}
	return false
}

// Finished reports whether text needs no further line: it may be wrong, but not merely cut short.
func Finished(text string) bool {
	open, depth := false, 0
	all := scan(text, func(_ token.Position, message string) {
		open = open || message == "raw string literal not terminated" || message == "comment not terminated"
	})
	for _, l := range all {
		if depth += l.nesting(); depth < 0 {
			return true
		}
	}
	return !open && depth == 0 && (len(all) == 0 || all[len(all)-1].Token == token.SEMICOLON || all[len(all)-1].Token == token.ILLEGAL)
}
