package editor

import (
	"strings"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// press acts on a key and gives keyTaken, or gives the key that readline should act on.
func (e *Editor) press(k key) rune {
	if e.search != nil && e.searchKey(k) {
		return keyTaken
	}
	if k.code != readline.CharTab && k.code != keyBackTab {
		e.menu = nil
	}
	start, end := e.lineBounds()
	atStart, atEnd := e.cursor == start && start > 0, e.cursor == end && end < len(e.text)
	switch code := k.code; {
	case code == keyText:
		e.insert(k.text)
	case code == readline.CharEnter && e.language.Finished(e.text):
		e.leave("")
		return code
	case code == readline.CharEnter || code == keyNewline:
		if e.insert("\n"); !k.hurried {
			e.reindent()
		}
	case code == '}' && start > 0 && strings.TrimSpace(e.text[start:e.cursor]) == "":
		if e.insert("}"); e.reindent() {
			e.cursor++
		}
	case code == readline.CharInterrupt:
		e.leave("^C")
		return code
	case code == readline.CharDelete && e.text == "":
		e.leave("")
		return code
	case code == readline.CharDelete || code == keyDelete || code == readline.CharKill && atEnd:
		_, size := utf8.DecodeRuneInString(e.text[e.cursor:])
		e.replace(e.cursor, e.cursor+size, "")
	case (code == readline.CharBackspace || code == readline.CharCtrlH) && atStart:
		e.replace(start-1, start, "")
	case (code == readline.CharBackward || code == readline.MetaBackward) && atStart:
		e.cursor--
	case (code == readline.CharForward || code == readline.MetaForward) && atEnd:
		e.cursor++
	case (code == readline.CharCtrlW || code == readline.MetaBackspace) && isFirstWord(e.text[start:e.cursor]):
		return readline.CharCtrlU // readline would drop the rest of the line too
	case code == readline.CharPrev && start > 0:
		e.moveToLine(start - 1)
	case code == readline.CharNext && end < len(e.text):
		e.moveToLine(end + 1)
	case code == readline.CharPrev || code == keyOlder:
		e.recallEntry(older)
	case code == readline.CharNext || code == keyNewer:
		e.recallEntry(newer)
	case code == readline.CharBckSearch || code == readline.CharFwdSearch:
		e.search = &search{at: len(e.history), was: e.draft}
	case code == readline.CharTab:
		e.tab(k.hurried)
	case code == keyBackTab && e.menu != nil:
		e.choose(-1)
	case code == keyUndo && len(e.undo) > 0:
		e.draft, e.undo = e.undo[len(e.undo)-1], e.undo[:len(e.undo)-1]
	case code == readline.CharCtrlL:
		e.screen.clear()
	case code >= ' ' || code < 0 && code > keyText || strings.ContainsRune(lineKeys, code):
		return code
	}
	return keyTaken
}

// lineKeys are the control keys that readline acts on: Ctrl-A, B, E, F, H, K, T, U, W and Y.
const lineKeys = "\x01\x02\x05\x06\x08\x0b\x14\x15\x17\x19"

// isFirstWord reports whether no word of text starts after its first character.
func isFirstWord(text string) bool {
	rest := strings.TrimLeftFunc(text, func(c rune) bool { return !readline.IsWordBreak(c) })
	return strings.TrimLeftFunc(rest, readline.IsWordBreak) == ""
}

// moveToLine moves the cursor to its column in the line that holds offset.
func (e *Editor) moveToLine(offset int) {
	start, _ := e.lineBounds()
	column := utf8.RuneCountInString(e.text[start:e.cursor])
	e.cursor = offset
	start, end := e.lineBounds()
	line := []rune(e.text[start:end])
	e.cursor = start + len(string(line[:min(column, len(line))]))
}

// reindent gives the cursor's line the space that belongs before it, and reports whether any does.
func (e *Editor) reindent() bool {
	start, end := e.lineBounds()
	indent, ok := e.language.Indent(e.text[:start], e.text[start:end])
	if ok {
		e.replace(start, end-len(strings.TrimLeft(e.text[start:end], " \t")), indent)
	}
	return ok
}

// tab completes, indents, or within a string of several lines is itself.
func (e *Editor) tab(hurried bool) {
	start, _ := e.lineBounds()
	_, inCode := e.language.Indent(e.text[:start], "")
	switch {
	case e.menu != nil:
		e.choose(1)
	case !inCode:
		e.insert("\t")
	case strings.TrimSpace(e.text[start:e.cursor]) == "" && !hurried:
		e.reindent()
	case strings.TrimSpace(e.text[start:e.cursor]) == "" || !e.complete() && hurried:
		e.insert("\t")
	}
}
