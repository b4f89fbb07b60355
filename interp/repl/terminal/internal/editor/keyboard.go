package editor

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"github.com/clrepl/clrepl/internal/console"
)

// Keys that readline does not know. They are below its own negative codes.
const (
	keyText rune = -100 - iota // a paste, or characters that came together
	keyNewline
	keyDelete
	keyBackTab
	keyOlder
	keyNewer
	keyEscape
)

const (
	keyUndo  = 0x1f // Ctrl-_
	keyTaken = readline.CharBell
	// standIn, a private-use character, is what readline is given for a key that it does not know.
	standIn = '\uE000'

	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
)

var (
	ownSequences = map[string]rune{"\x1b": keyEscape, "\x1b\r": keyNewline, "\x1b\n": keyNewline, "\x1b[3~": keyDelete,
		"\x1b[Z": keyBackTab, "\x1b[5~": keyOlder, "\x1b[6~": keyNewer}
	// readlineSequences are those that readline is given, some under another spelling.
	readlineSequences = map[string]string{
		"\x1b[1~": "\x01", "\x1b[7~": "\x01", "\x1b[4~": "\x05", "\x1b[8~": "\x05",
		"\x1b[1;5D": "\x1bb", "\x1b[1;3D": "\x1bb", "\x1b[1;5C": "\x1bf", "\x1b[1;3C": "\x1bf",
		"\x1bb": "\x1bb", "\x1bf": "\x1bf", "\x1bd": "\x1bd", "\x1b\x7f": "\x1b\x7f",
	}
)

// A key is one thing that the user did.
type key struct {
	code rune
	text string // of keyText
	// hurried is whether more input came with it, as in a paste that the terminal did not mark.
	hurried bool
}

// A keyboard is readline's input. It gives one key at a time, so readline never holds input that
// is a script's, and it sends round readline what that would lose or misread.
type keyboard struct {
	ctx     context.Context // It ends the input.
	in      *console.Input
	suspend func()
	details chan key // one for each standIn, Enter and Tab that readline was given
}

func newKeyboard(ctx context.Context, in *console.Input, suspend func()) *keyboard {
	const readAhead = 4 // more keys than can be between readline's two goroutines
	return &keyboard{ctx, in, suspend, make(chan key, readAhead)}
}

// explain gives the key that readline got this code for.
func (k *keyboard) explain(code rune) key {
	if code == standIn || code == readline.CharEnter || code == readline.CharTab {
		return <-k.details
	}
	return key{code: code}
}

func (k *keyboard) Read(p []byte) (int, error) {
	for {
		if spelling, err := k.next(); spelling != "" || err != nil {
			return copy(p, spelling), err
		}
	}
}

// next reads a key, and gives what readline should get for it, which may be nothing.
func (k *keyboard) next() (string, error) {
	c, err := k.readByte()
	switch {
	case err != nil || c == 0: // a zero would end readline for good
		return "", err
	case c == readline.CharEsc:
		return k.escape()
	case c == readline.CharCtrlZ:
		k.suspend()
		return "", nil
	case c == '\r' || c == '\n':
		if c == '\r' && k.coming(func(c byte) bool { return c == '\n' }) {
			k.in.Skip(1)
		}
		c = '\r'
		fallthrough
	case c == '\t':
		k.details <- key{code: rune(c), hurried: k.in.Ready(0)}
		return string(c), nil
	case !isPrintable(c):
		return string(c), nil
	}
	text := []byte{c}
	for k.coming(isPrintable) || !utf8.FullRune(lastRune(text)) {
		if c, err = k.readByte(); err != nil {
			return "", err
		}
		text = append(text, c)
	}
	if len(text) == 1 && c < utf8.RuneSelf {
		return string(text), nil
	}
	return k.sendText(string(text)), nil
}

func isPrintable(c byte) bool { return c >= ' ' && c != readline.CharBackspace }

// lastRune is the bytes of the last character of text, which may lack its end.
func lastRune(text []byte) []byte {
	start := len(text) - 1
	for start > 0 && len(text)-start < utf8.UTFMax && !utf8.RuneStart(text[start]) {
		start--
	}
	return text[start:]
}

func (k *keyboard) send(special key) string {
	k.details <- special
	return string(standIn)
}

func (k *keyboard) sendText(text string) string {
	return k.send(key{code: keyText, text: strings.ToValidUTF8(text, string(utf8.RuneError))})
}

func (k *keyboard) readByte() (byte, error) {
	data, err := k.in.Peek(k.ctx)
	if err != nil {
		return 0, err
	}
	k.in.Skip(1)
	return data[0], nil
}

// coming reports whether a byte that passes test has already arrived.
func (k *keyboard) coming(test func(byte) bool) bool {
	if !k.in.Ready(0) {
		return false
	}
	data, err := k.in.Peek(k.ctx)
	return err == nil && test(data[0])
}

// escape reads the rest of an escape sequence.
func (k *keyboard) escape() (string, error) {
	const patience = 100 * time.Millisecond // after which it was the Escape key
	sequence := "\x1b"
	for more := k.in.Ready(patience); more; {
		c, err := k.readByte()
		if err != nil {
			return "", err
		}
		sequence += string(c)
		more = sequence == "\x1b[" || sequence == "\x1bO" || sequence[1] == '[' && c >= ' ' && c < '@'
	}
	if code, ok := ownSequences[sequence]; ok {
		return k.send(key{code: code}), nil
	} else if len(sequence) == 3 && strings.Contains("[O", sequence[1:2]) && strings.Contains("ABCDHF", sequence[2:]) {
		return sequence, nil // the arrows, Home and End
	} else if sequence == pasteStart {
		return k.paste()
	}
	return readlineSequences[sequence], nil
}

func (k *keyboard) paste() (string, error) {
	var pasted strings.Builder
	for !strings.HasSuffix(pasted.String(), pasteEnd) {
		c, err := k.readByte()
		if err != nil {
			return "", err
		} else if pasted.Len() > console.MaxText {
			return "", console.ErrTooLong
		}
		pasted.WriteByte(c)
	}
	// Terminals send each newline as a carriage return.
	return k.sendText(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSuffix(pasted.String(), pasteEnd))), nil
}
