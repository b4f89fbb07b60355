package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func caseDecls() []library.Decl {
	decls := []library.Decl{
		shifting('a', 'A', conversion("string-upcase", "Gives s in capitals.", `"Straße"`, `"STRASSE"`, upcase)),
		shifting('A', 'a', conversion("string-downcase", "Gives s in small letters.", `"ABC"`, `"abc"`, downcase)),
		conversion("string-foldcase", "Gives s in the form in which strings are compared without regard to case.", `"Straße"`, `"strasse"`, foldcase),
		conversion("string-titlecase", "Gives s with a capital at the start of each word, and small letters elsewhere.", `"hello wORLD"`, `"Hello World"`, titlecase),
	}
	for i, name := range []string{norm.NFC: "nfc", norm.NFD: "nfd", norm.NFKC: "nfkc", norm.NFKD: "nfkd"} {
		result := [...]string{"\"\u00e9\"", "\"e\u0301\""}[i%2]
		decls = append(decls, conversion("string-normalize-"+name, "Gives s in Unicode's normal form "+strings.ToUpper(name[2:])+".", `"\u00E9"`, result, norm.Form(i).String))
	}
	for _, r := range relations {
		decls = append(decls, r.declare("string-ci", "string", ", whatever their case", `"a" "B"`,
			func(a, b value.Value) int { return strings.Compare(foldcase(a.Text()), foldcase(b.Text())) }))
	}
	return decls
}

func conversion(name, doc, sample, result string, convert func(string) string) library.Decl {
	return fn("("+name+" s:string) -> string", doc, "("+name+" "+sample+") => "+result,
		func(m *vm.Machine, args []value.Value) (value.Value, error) {
			if err := m.Reserve(len(args[0].Text()), 1); err != nil {
				return value.Void, err
			}
			return value.NewString(convert(args[0].Text())), nil
		})
}

// shifting gives a conversion of case its short way for a word in ASCII: the alphabet at from moves to to.
func shifting(from, to byte, d library.Decl) library.Decl {
	d.Quick = func(args []value.Value) (value.Value, bool) {
		if !args[0].Is(value.KindString) || len(args[0].Text()) > value.ShortString || !isASCII(args[0].Text()) {
			return value.Value{}, false
		}
		s, room := value.BlankString(len(args[0].Text()))
		for i, c := range room[:copy(room, args[0].Text())] {
			if c-from < 26 {
				room[i] = c - from + to
			}
		}
		return s, true
	}
	return d
}

func upcase(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

func downcase(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

func foldcase(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Fold().String(s)
}

func titlecase(s string) string {
	var out strings.Builder
	title := cases.Title(language.Und)
	for s != "" {
		start := strings.IndexFunc(s, isCased)
		if start < 0 {
			break
		}
		length := wordLength(s[start:])
		word := s[start : start+length]
		_, first := utf8.DecodeRuneInString(word)
		out.WriteString(s[:start] + title.String(word[:first]) + strings.TrimPrefix(downcase(word), downcase(word[:first])))
		s = s[start+length:]
	}
	return out.String() + s
}

func isCased(r rune) bool { return isLowerCase(r) || isUpperCase(r) || unicode.IsTitle(r) }

// wordLength measures letters, digits and underscores, with an apostrophe or the like between two letters.
func wordLength(s string) int {
	var previous rune
	for i, r := range s {
		next, _ := utf8.DecodeRuneInString(s[i+utf8.RuneLen(r):])
		joins := strings.ContainsRune("'.:·‘’", r) && isCased(previous) && isCased(next)
		if !joins && !isCased(r) && !unicode.In(r, unicode.Nd, unicode.Pc, unicode.M, unicode.Cf, unicode.Lm) {
			return i
		}
		previous = r
	}
	return len(s)
}
