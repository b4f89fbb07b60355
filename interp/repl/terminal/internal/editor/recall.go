package editor

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// The directions in history.
const (
	older = -1
	newer = 1
)

// recall is a walk through the entries that start with what was typed.
type recall struct {
	at    int
	typed string
	shown string // once the text differs from this, it is the user's again
}

func (e *Editor) recallEntry(direction int) {
	r := &e.recall
	if e.text != r.shown || e.text == "" {
		*r = recall{len(e.history), e.text, e.text}
	}
	for at := r.at + direction; at >= 0 && at <= len(e.history); at += direction {
		entry := r.typed
		if at < len(e.history) {
			entry = e.history[at]
		}
		if strings.HasPrefix(entry, r.typed) && entry != e.text {
			r.at, r.shown, e.draft = at, entry, draft{entry, len(entry)}
			return
		}
	}
}

// search is the state of Ctrl-R.
type search struct {
	query   string
	at      int // the entry that is shown
	matched int // bytes of it, from the cursor
	failed  bool
	was     draft
}

func (s *search) status() string {
	if s.failed {
		return "search (no match): " + s.query
	}
	return "search: " + s.query
}

// searchKey reports whether k was for the search. Any other key ends that, and keeps what it found.
func (e *Editor) searchKey(k key) bool {
	s := e.search
	switch code := k.code; {
	case code == readline.CharBckSearch:
		e.find(s.at+older, older, e.text)
	case code == readline.CharFwdSearch:
		e.find(s.at+newer, newer, e.text)
	case code == readline.CharBackspace || code == readline.CharCtrlH:
		_, size := utf8.DecodeLastRuneInString(s.query)
		s.query = s.query[:len(s.query)-size]
		e.find(len(e.history)-1, older, "")
	case code == keyText || code >= ' ':
		if code != keyText {
			k.text = string(code)
		}
		s.query += k.text
		e.find(min(s.at, len(e.history)-1), older, "")
	case code == readline.CharBell || code == readline.CharInterrupt:
		e.draft, e.search = s.was, nil
	default:
		// readline has the found line, since it is told the cursor's line after every key.
		e.search = nil
		return code == keyEscape
	}
	return true
}

// find shows the first entry from this one on that holds the query, in any case, and is not unwanted.
func (e *Editor) find(from, direction int, unwanted string) {
	s := e.search
	if pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(s.query)); err == nil {
		for at := from; at >= 0 && at < len(e.history); at += direction {
			if match := pattern.FindStringIndex(e.history[at]); match != nil && e.history[at] != unwanted {
				s.at, s.matched, s.failed, e.draft = at, match[1]-match[0], false, draft{e.history[at], match[0]}
				return
			}
		}
	}
	s.failed = true
}
