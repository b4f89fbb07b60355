package text

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func isByte(v value.Value) bool { return v.IsFixnum() && v.Int64()>>8 == 0 }

func bytesDecls() []library.Decl {
	decls := []library.Decl{
		kindPredicate("bytes?", "a byte string", `#"a"`, value.KindBytes),
		predicate("byte?", "Tells whether v is an exact integer from 0 to 255.", "(byte? 256) => #f", isByte),
		fn("(bytes b:byte ...) -> bytes", "Makes a byte string of the arguments.", `(bytes 72 105) => #"Hi"`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				data := make([]byte, len(args))
				for i, b := range args {
					data[i] = byte(b.Int())
				}
				return value.NewBytes(data), nil
			}),
		fn("(make-bytes length:index [fill:byte=0]) -> bytes", "Makes a byte string of one byte, repeated.", `(make-bytes 3 65) => #"AAA"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if err := m.Reserve(args[0].Int(), 1); err != nil {
					return value.Void, err
				}
				data := make([]byte, args[0].Int())
				if b := intOr(args[1], 0); b != 0 {
					fill(data, byte(b))
				}
				return value.NewBytes(data), nil
			}),
		fn("(bytes-length b:bytes) -> integer", "Counts the bytes of b.", `(bytes-length #"abc") => 3`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				return value.Int(len(args[0].Bytes().Data)), nil
			}),
		fn("(bytes-ref b:bytes i:index) -> byte", "Gives byte i of b, counting from 0.", `(bytes-ref #"ABC" 1) => 66`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				if data, i := args[0].Bytes().Data, args[1].Int(); i < len(data) {
					return value.Int(data[i]), nil
				}
				return value.Void, badIndex(args[0], args[1])
			}),
		fn("(bytes-set! b:mutable-bytes i:index v:byte) -> void", "Replaces byte i of b.", `(let ([b (bytes 65 65)]) (bytes-set! b 1 66) b) => #"AB"`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				if data, i := args[0].Bytes().Data, args[1].Int(); i < len(data) {
					data[i] = byte(args[2].Int())
					return value.Void, nil
				}
				return value.Void, badIndex(args[0], args[1])
			}),
		fn("(subbytes b:bytes start:index [end:index]) -> bytes", "Copies the bytes of b from start up to end.", `(subbytes #"hello" 1 3) => #"el"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				data, err := bytesSpan(args[0], args[1], args[2])
				if err != nil {
					return value.Void, err
				}
				return asBytes(data), spendOn(m, len(data))
			}),
		fn("(bytes-append b:bytes ...) -> bytes", "Joins the byte strings into a new one.", `(bytes-append #"ab" #"c") => #"abc"`, appendBytes),
		fn("(bytes-copy b:bytes) -> bytes", "Makes a mutable copy of b.", `(bytes-copy #"abc") => #"abc"`, appendBytes),
		unary("(bytes->immutable-bytes b:bytes) -> bytes", "Gives b, or a copy of it, that cannot be changed.", `(immutable? (bytes->immutable-bytes (bytes 1))) => #t`,
			func(b value.Value) value.Value {
				if b.Bytes().Immutable {
					return b
				}
				return (&value.Bytes{Data: bytes.Clone(b.Bytes().Data), Immutable: true}).Value()
			}),
		fn("(bytes-copy! target:mutable-bytes at:index source:bytes [start:index] [end:index]) -> void", "Copies bytes of source into target.",
			`(let ([b (make-bytes 3 45)]) (bytes-copy! b 1 #"ab") b) => #"-ab"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				start, end, err := copySpan(m, args)
				if err == nil {
					copy(args[0].Bytes().Data[args[1].Int():], args[2].Bytes().Data[start:end])
				}
				return value.Void, err
			}),
		fn("(bytes-fill! b:mutable-bytes v:byte) -> void", "Replaces every byte of b.", `(let ([b (make-bytes 2)]) (bytes-fill! b 65) b) => #"AA"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				fill(args[0].Bytes().Data, byte(args[1].Int()))
				return value.Void, spendOn(m, lengthOf(args[0]))
			}),
		fn("(bytes->list b:bytes) -> list", "Lists the bytes of b.", `(bytes->list #"AB") => '(65 66)`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				if err := m.Reserve(lengthOf(args[0]), pairSize); err != nil {
					return value.Void, err
				}
				var items value.ListBuilder
				for _, b := range args[0].Bytes().Data {
					items.Add(value.Int(b))
				}
				return items.Finish(value.Null), nil
			}),
		fn("(list->bytes items:list) -> bytes", "Makes a byte string of a list of bytes.", `(list->bytes '(65 66)) => #"AB"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				var data []byte
				for b := range args[0].Elements {
					if !isByte(b) {
						return value.Void, vm.WrongType("(listof byte?)", args[0])
					}
					data = append(data, byte(b.Int()))
				}
				return value.NewBytes(data), spendOn(m, len(data))
			}),
	}
	for _, r := range relations[:3] {
		decls = append(decls, r.declare("bytes", "bytes", "", `#"ab" #"b"`,
			func(a, b value.Value) int { return bytes.Compare(a.Bytes().Data, b.Bytes().Data) }))
	}
	return decls
}

func fill(data []byte, b byte) {
	for done := copy(data, []byte{b}); done < len(data); {
		done += copy(data[done:], data[:done])
	}
}

func appendBytes(m *vm.Machine, parts []value.Value) (value.Value, error) {
	size := 0
	for _, part := range parts {
		size += len(part.Bytes().Data)
	}
	if err := m.Reserve(size, 1); err != nil {
		return value.Void, err
	}
	data := make([]byte, 0, size)
	for _, part := range parts {
		data = append(data, part.Bytes().Data...)
	}
	return value.NewBytes(data), nil
}

func bytesLibraryDecls() []library.Decl {
	return []library.Decl{
		fn("(bytes-join parts:byte-strings separator:bytes) -> bytes", "Joins the parts, with the separator between them.", `(bytes-join '(#"a" #"b") #", ") => #"a, b"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				return appendBytes(m, interleave(args[0], args[1]))
			}),
		fn("(bytes-append* b more ...) -> bytes", "Is bytes-append, where the last argument is a list of more.", `(bytes-append* #"a" '(#"b" #"c")) => #"abc"`,
			spreadLast(value.KindBytes, "bytes?", appendBytes)),
	}
}

func encodingDecls() []library.Decl {
	const encoding, decoding = " s:string [fallback:byte|false] [start:index] [end:index]) -> bytes", " b:bytes [fallback:char|false] [start:index] [end:index]) -> "
	encode := fn("(string->bytes/utf-8"+encoding, "Encodes s in UTF-8.", `(string->bytes/utf-8 "é") => #"\303\251"`,
		func(m *vm.Machine, args []value.Value) (value.Value, error) {
			text, err := textSpan(args[0], args[2], args[3])
			if err != nil {
				return value.Void, err
			}
			return value.NewBytes([]byte(text)), spendOn(m, len(text))
		})
	decode := fn("(bytes->string/utf-8"+decoding+"string", "Decodes UTF-8. A byte that is not part of a character becomes fallback, or is an error.",
		`(bytes->string/utf-8 #"\303\251") => "é"`, decodeUTF8)
	return []library.Decl{
		encode, encode.Renamed("string->bytes/locale"), decode, decode.Renamed("bytes->string/locale"),
		fn("(string->bytes/latin-1"+encoding, "Encodes s in Latin-1. A character above 255 becomes fallback, or is an error.",
			`(string->bytes/latin-1 "é") => #"\351"`, encodeLatin1),
		fn("(bytes->string/latin-1"+decoding+"string", "Makes a character of each byte.", `(bytes->string/latin-1 #"\351") => "é"`,
			func(m *vm.Machine, args []value.Value) (value.Value, error) {
				data, err := bytesSpan(args[0], args[2], args[3])
				if err != nil {
					return value.Void, err
				}
				var text strings.Builder
				for _, b := range data {
					text.WriteRune(rune(b))
				}
				return value.NewString(text.String()), spendOn(m, len(data))
			}),
		fn("(string-utf-8-length s:string [start:index] [end:index]) -> integer", "Counts the bytes of s in UTF-8.", `(string-utf-8-length "é") => 2`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				text, err := textSpan(args[0], args[1], args[2])
				return value.Int(len(text)), err
			}),
		fn("(bytes-utf-8-length"+decoding+"integer or #f", "Counts the characters that b encodes; gives #f if it is not UTF-8 and there is no fallback.",
			`(bytes-utf-8-length #"\303\251") => 1`,
			func(_ *vm.Machine, args []value.Value) (value.Value, error) {
				data, err := bytesSpan(args[0], args[2], args[3])
				if !args[1].IsSet() && !utf8.Valid(data) {
					return value.False, nil
				}
				return value.Int(utf8.RuneCount(data)), err
			}),
	}
}

func decodeUTF8(m *vm.Machine, args []value.Value) (value.Value, error) {
	data, err := bytesSpan(args[0], args[2], args[3])
	switch {
	case err != nil:
		return value.Void, err
	case utf8.Valid(data):
		return value.NewString(string(data)), spendOn(m, len(data))
	case !args[1].IsSet():
		return value.Void, exn.New(exn.Contract, "byte string is not a well-formed UTF-8 encoding\n  byte string: %s", vm.Describe(args[0]))
	}
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = args[1].Char()
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return value.NewString(text.String()), spendOn(m, text.Len())
}

func encodeLatin1(m *vm.Machine, args []value.Value) (value.Value, error) {
	text, err := textSpan(args[0], args[2], args[3])
	if err != nil {
		return value.Void, err
	}
	data := make([]byte, 0, len(text))
	for _, r := range text {
		if r > unicode.MaxLatin1 {
			if !args[1].IsSet() {
				return value.Void, exn.New(exn.Contract, "string cannot be encoded in Latin-1\n  string: %s", vm.Describe(args[0]))
			}
			r = rune(args[1].Int())
		}
		data = append(data, byte(r))
	}
	return value.NewBytes(data), spendOn(m, len(data))
}
