// Package gotext understands Go as it is being typed, for colour, indentation and completion.
package gotext

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// A Token is a token of Go, and its bytes in the text.
type Token struct {
	token.Token
	Start, End int
}

// Scan splits text into tokens. It also reports whether the text ends within a raw string or a comment.
func Scan(text string) (tokens []Token, open bool) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), func(_ token.Position, problem string) {
		open = open || problem == "raw string literal not terminated" || problem == "comment not terminated"
	}, scanner.ScanComments)
	for {
		pos, kind, literal := s.Scan()
		if kind == token.EOF {
			return tokens, open
		}
		start := file.Offset(pos)
		tokens = append(tokens, Token{kind, start, min(start+len(literal), len(text))})
	}
}

// LastString finds the opening quote of the string that text ends in, if it does.
func LastString(text string) (quote int, ok bool) {
	tokens, _ := Scan(text)
	if len(tokens) < 2 {
		return 0, false
	}
	last := tokens[len(tokens)-2] // The scanner adds a semicolon after it.
	return last.Start, last.Token == token.STRING && last.End == len(text)
}

// Indent is what a line should start with, after the text above it. It is false where space is part of a string.
func Indent(above, line string) (string, bool) {
	tokens, open := Scan(above)
	var openers []int // It has the line of each open bracket. Those that share a line share a level.
	for _, t := range tokens {
		switch t.Token {
		case token.LBRACE, token.LPAREN, token.LBRACK:
			openers = append(openers, strings.LastIndexByte(above[:t.Start], '\n'))
		case token.RBRACE, token.RPAREN, token.RBRACK:
			openers = openers[:max(len(openers)-1, 0)]
		}
	}
	levels := len(slices.Compact(openers))
	if strings.HasPrefix(strings.TrimSpace(line), "}") {
		levels = max(levels-1, 0)
	}
	return strings.Repeat("    ", levels), !open
}
