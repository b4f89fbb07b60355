package text

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/printer"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func charDecls() []library.Decl {
	decls := []library.Decl{
		kindPredicate("char?", "a character", `#\a`, value.KindChar),
		fn("(char->integer c:char) -> integer", "Gives the code point of c.", `(char->integer #\A) => 65`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) { return value.Int(args[0].Char()), nil }),
		fn("(integer->char code) -> char", "Gives the character with this code point.", `(integer->char 955) => #\λ`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				if code := intOr(args[0], -1); code == int(rune(code)) && utf8.ValidRune(rune(code)) {
					return value.Char(rune(code)), nil
				}
				return value.Void, vm.WrongType("(and/c (integer-in 0 #x10FFFF) (not/c (integer-in #xD800 #xDFFF)))", args[0])
			}),
		unary("(char-utf-8-length c:char) -> integer", "Counts the bytes of c in UTF-8.", `(char-utf-8-length #\λ) => 2`,
			func(c value.Value) value.Value { return value.Int(utf8.RuneLen(c.Char())) }),
		unary("(char-general-category c:char) -> symbol", "Gives the Unicode category of c.", `(char-general-category #\a) => 'll`, generalCategory),
		charMapping("upcase", "the capital form of c", 'a', unicode.ToUpper),
		charMapping("downcase", "the small form of c", 'A', unicode.ToLower),
		charMapping("titlecase", "the form of c that starts a word", 'a', unicode.ToTitle),
		charMapping("foldcase", "the form of c that is compared without regard to case", 'A', foldChar),
		charClass("alphabetic", "a letter", "a", func(r rune) bool {
			return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Nl, unicode.Other_Alphabetic)
		}),
		charClass("lower-case", "a small letter", "a", isLowerCase),
		charClass("upper-case", "a capital", "A", isUpperCase),
		charClass("title-case", "a title-case letter", "u01C5", unicode.IsTitle),
		charClass("numeric", "a digit or another numeral", "7", unicode.IsNumber),
		charClass("symbolic", "a mathematical, currency or other sign", "+", unicode.IsSymbol),
		charClass("punctuation", "punctuation", "!", unicode.IsPunct),
		charClass("graphic", "visible", "a", printer.IsGraphic),
		charClass("whitespace", "whitespace", "newline", unicode.IsSpace),
		charClass("blank", "a space or a tab", "space", func(r rune) bool { return r == '\t' || unicode.Is(unicode.Zs, r) }),
		charClass("iso-control", "a control character", "nul", unicode.IsControl),
	}
	for _, r := range relations {
		decls = append(decls,
			r.declare("char", "char", "", `#\a #\b`, func(a, b value.Value) int { return cmp.Compare(a.Char(), b.Char()) }),
			r.declare("char-ci", "char", ", whatever their case", `#\a #\B`,
				func(a, b value.Value) int { return cmp.Compare(foldChar(a.Char()), foldChar(b.Char())) }))
	}
	return decls
}

func charMapping(name, what string, sample rune, mapping func(rune) rune) library.Decl {
	const caseBit = 'a' - 'A'
	return unary("(char-"+name+" c:char) -> char", "Gives "+what+".", fmt.Sprintf(`(char-%s #\%c) => #\%c`, name, sample, sample^caseBit),
		func(c value.Value) value.Value { return value.Char(mapping(c.Char())) })
}

func charClass(name, what, sample string, test func(rune) bool) library.Decl {
	return fn("(char-"+name+"? c:char) -> boolean", "Tells whether c is "+what+".", "(char-"+name+`? #\`+sample+") => #t",
		func(_ *vm.Machine, args []value.Value) (value.Value, error) {
			return value.Bool(test(args[0].Char())), nil
		})
}

func isLowerCase(r rune) bool { return unicode.IsLower(r) || unicode.Is(unicode.Other_Lowercase, r) }
func isUpperCase(r rune) bool { return unicode.IsUpper(r) || unicode.Is(unicode.Other_Uppercase, r) }

func foldChar(r rune) rune {
	switch {
	case unicode.SimpleFold(r) == r: // such as the Turkish forms of i
		return r
	case unicode.Is(unicode.Cherokee, r): // the one script that folds to its capitals
		return unicode.ToUpper(r)
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

func generalCategory(c value.Value) value.Value {
	for name, members := range unicode.Categories {
		if len(name) == 2 && name != "LC" && unicode.Is(members, c.Char()) {
			return value.Symbol(strings.ToLower(name))
		}
	}
	return value.Symbol("cn")
}
