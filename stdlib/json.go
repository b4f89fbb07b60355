package stdlib

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/json.rkt
var jsonSource string

const (
	maxJSONDepth  = 10_000    // also what encoding/json reads
	maxJSONText   = 256 << 20 // of what is written
	byteOrderMark = "\ufeff"
)

func jsonBuiltins() []interp.Builtin {
	const null, encode = " [#:null null]", " [#:encode encode] [#:indent indent]"
	return []interp.Builtin{
		lisp("(json-null [v]) -> any", "What stands for JSON's null: a parameter.", "(json-null) => 'null"),
		lisp("(jsexpr? v"+null+") -> boolean", "Tells whether v is made of booleans, strings, integers, finite floats, null, lists, and hash tables with symbols for keys.",
			`(jsexpr? (hasheq 'a '(1 "b"))) => #t`),
		lisp("(read-json [in]"+null+") -> jsexpr or eof", "Reads one JSON value. An object becomes a hasheq with symbols for keys.",
			`(read-json (open-input-string "[1, 2.5, null]")) => '(1 2.5 null)`),
		lisp("(string->jsexpr s"+null+") -> jsexpr or eof", "Reads the JSON value at the start of s.", `(string->jsexpr "{\"a\": true}") => '#hasheq((a . #t))`),
		lisp("(bytes->jsexpr b"+null+") -> jsexpr or eof", "Reads the JSON value at the start of b.", `(bytes->jsexpr #"[]") => '()`),
		lisp("(write-json v [out]"+null+encode+") -> void", "Writes v as JSON, with keys in order. With #:encode 'all it writes only ASCII. "+
			"An indent, which is a number of spaces or #\\tab, gives each element a line.",
			`(with-output-to-string (λ () (write-json '(1 #f)))) => "[1,false]"`),
		lisp("(jsexpr->string v"+null+encode+") -> string", "The text that write-json writes.", `(jsexpr->string (hasheq 'a 1)) => "{\"a\":1}"`),
		lisp("(jsexpr->bytes v"+null+encode+") -> bytes", "The bytes that write-json writes.", `(jsexpr->bytes 'null) => #"null"`),
		{Sig: "(%read-json in null make-table parse-number)", Fn: readJSON},
		{Sig: "(%json-bytes v null ascii? indent:string|false)", Fn: jsonBytes},
	}
}

// A trickle lets a json.Decoder see one byte at a time, and consumes it only when the next is
// asked for. So what follows a value stays in the port.
type trickle struct {
	in    *interp.Interp
	port  interp.PortReader
	shown int
}

func (t *trickle) Read(p []byte) (int, error) {
	const bytesPerCheck = 1 << 20
	if t.shown > 0 {
		if _, err := t.port.Read(p[:1]); err != nil {
			return 0, err
		}
	}
	if t.shown++; t.shown%bytesPerCheck == 0 {
		const decodedSize = 16 // for each byte, roughly
		if err := t.in.Reserve(t.shown, decodedSize); err != nil {
			return 0, err
		}
	}
	next, err := t.port.Peek(1)
	if err == nil && len(next) == 0 {
		err = io.EOF
	}
	return copy(p, next), err
}

// readJSON gives a value and #f, or #f and what is wrong with the text.
func readJSON(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	source := &trickle{in: in, port: in.Reader(args[0])}
	if first, err := source.port.Peek(1); err != nil {
		return interp.Void, err
	} else if bytes.Equal(first, []byte{0xff}) || bytes.Equal(first, []byte{0xfe}) {
		return interp.Values(interp.False, interp.String("the text is in UTF-16; save it as UTF-8")), nil
	} else if len(first) > 0 && first[0] == byteOrderMark[0] {
		if mark, _ := source.port.Peek(len(byteOrderMark)); string(mark) == byteOrderMark {
			_, _ = source.port.Read(make([]byte, len(mark))) // it is in the port's buffer
		}
	}
	decoder := json.NewDecoder(source)
	decoder.UseNumber()
	var decoded any
	err := decoder.Decode(&decoded)
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		return interp.Values(interp.False, interp.String(fmt.Sprintf("%v, at byte %d", err, syntaxErr.Offset))), nil
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return interp.Values(interp.False, interp.String("unexpected end of file within a value")), nil
	case errors.Is(err, io.EOF):
		return interp.Values(interp.EOF, interp.False), nil
	case err != nil:
		return interp.Void, err
	case decoder.InputOffset() == int64(source.shown):
		_, _ = source.port.Read(make([]byte, 1)) // the value's last byte, which is in the port's buffer
	}
	v, err := jsonReader{in, args[1], args[2], args[3]}.convert(decoded)
	return interp.Values(v, interp.False), err
}

type jsonReader struct {
	in                           *interp.Interp
	null, makeTable, parseNumber interp.Value
}

func (r jsonReader) convert(decoded any) (v interp.Value, err error) {
	switch decoded := decoded.(type) {
	case bool:
		return interp.Bool(decoded), nil
	case string:
		return interp.String(decoded), nil
	case json.Number:
		if n, err := decoded.Int64(); err == nil {
			return interp.Int(n), nil
		} else if !strings.ContainsAny(decoded.String(), ".eE") {
			return r.in.Apply(r.parseNumber, interp.String(decoded.String()))
		}
		f, _ := decoded.Float64() // infinite where it is too large, as in Racket
		return interp.Float(f), nil
	case []any:
		items := make([]interp.Value, len(decoded))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = r.convert(decoded[i])
		}
		return interp.List(items...), err
	case map[string]any:
		entries := interp.Null
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(decoded))) {
			if v, err = r.convert(decoded[key]); err != nil {
				return interp.Void, err
			}
			entries = interp.Cons(interp.Cons(interp.Symbol(key), v), entries)
		}
		return r.in.Apply(r.makeTable, entries)
	}
	return r.null, nil
}

type jsonWriter struct {
	bytes.Buffer
	in       *interp.Interp
	null     interp.Value
	ascii    bool
	indented bool
	indent   string // of one level
	reserved int
}

// A notJSON is a part of a value that JSON cannot hold.
type notJSON struct {
	expected string
	given    interp.Value
}

func (e *notJSON) Error() string { return e.expected }

// jsonBytes gives the text, or a pair of what was expected and what stood there.
func jsonBytes(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	w := &jsonWriter{in: in, null: args[1], ascii: args[2].Truthy(), indented: args[3].Truthy(), indent: args[3].Text()}
	err := w.value(args[0], 0)
	if e, ok := errors.AsType[*notJSON](err); ok {
		return interp.Cons(interp.String(e.expected), e.given), nil
	}
	return interp.Bytes(w.Bytes()), err
}

func (w *jsonWriter) value(v interp.Value, depth int) error {
	if w.Len() > maxJSONText {
		return &notJSON{fmt.Sprintf("JSON value of at most %d MiB", maxJSONText>>20), v}
	} else if w.Len() > w.reserved {
		w.reserved = w.Len() + w.Len()/4
		if err := w.in.Reserve(w.reserved, 1); err != nil {
			return err
		}
	}
	switch kind := v.Kind(); {
	case kind == interp.KindBool:
		w.WriteString(strconv.FormatBool(v.Truthy()))
	case v == w.null:
		w.WriteString("null")
	case kind == interp.KindString:
		w.text(v.Text())
	case kind == interp.KindInteger, kind == interp.KindFloat && !math.IsInf(v.Float(), 0) && !math.IsNaN(v.Float()):
		return w.in.Print(w, v, 0)
	case depth == maxJSONDepth:
		return &notJSON{fmt.Sprintf("JSON value of at most %d levels", maxJSONDepth), v}
	case kind == interp.KindHash:
		return w.object(v, depth)
	default:
		items, isList := v.Items()
		if !isList || kind == interp.KindVector {
			return &notJSON{"legal JSON value", v}
		}
		return w.sequence("[]", len(items), depth, func(i int) error { return w.value(items[i], depth+1) })
	}
	return nil
}

func (w *jsonWriter) object(table interp.Value, depth int) error {
	// The copy of a host's map has strings for keys and #f for nil, so it is the map itself that is written.
	if copied, ok := table.Object().(interface{ Origin() any }); ok && isMapOfStrings(copied.Origin()) {
		jsexpr, err := w.in.ValueOf(interp.JSON{Data: copied.Origin()})
		if err != nil {
			return err
		}
		defer func(null interp.Value) { w.null = null }(w.null)
		w.null = interp.Symbol("null")
		return w.value(jsexpr, depth)
	}
	var entries [][2]interp.Value
	for key, held := range table.Entries {
		if key.Kind() != interp.KindSymbol {
			return &notJSON{"legal JSON key value", key}
		}
		entries = append(entries, [2]interp.Value{key, held})
	}
	slices.SortFunc(entries, func(a, b [2]interp.Value) int { return strings.Compare(a[0].Text(), b[0].Text()) })
	return w.sequence("{}", len(entries), depth, func(i int) error {
		w.text(entries[i][0].Text())
		w.WriteByte(':')
		if w.indented {
			w.WriteByte(' ')
		}
		return w.value(entries[i][1], depth+1)
	})
}

func isMapOfStrings(x any) bool {
	t := reflect.TypeOf(x)
	return t != nil && t.Kind() == reflect.Map && t.Key().Kind() == reflect.String && reflect.ValueOf(x).Len() > 0
}

func (w *jsonWriter) sequence(brackets string, length, depth int, item func(i int) error) error {
	w.WriteByte(brackets[0])
	for i := range length {
		if i > 0 {
			w.WriteByte(',')
		}
		w.breakLine(depth + 1)
		if err := firstError(w.in.Spend(1), item(i)); err != nil {
			return err
		}
	}
	if length > 0 {
		w.breakLine(depth)
	}
	return w.WriteByte(brackets[1])
}

func (w *jsonWriter) breakLine(depth int) {
	if w.indented {
		w.WriteByte('\n')
		w.WriteString(strings.Repeat(w.indent, depth))
	}
}

// text escapes what Racket does, which encoding/json cannot be told to.
func (w *jsonWriter) text(s string) {
	const special, escapes, del = "\b\n\r\f\t\\\"", `bnrft\"`, 0x7f
	w.WriteByte('"')
	for _, r := range s {
		if i := strings.IndexRune(special, r); i >= 0 {
			w.Write([]byte{'\\', escapes[i]})
		} else if r < ' ' || r == del || r > del && w.ascii {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(w, `\u%04x`, unit)
			}
		} else {
			w.WriteRune(r)
		}
	}
	w.WriteByte('"')
}
