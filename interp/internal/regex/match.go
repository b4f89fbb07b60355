package regex

import (
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// A Budget is told of a match's work and memory, and ends it with an error.
type Budget interface {
	Spend(steps int) error
	Reserve(count, size int) error
}

// A Matcher looks for one Regexp in one text.
type Matcher struct {
	*Regexp
	Text string
	// SawEnd is set once a search has reached the end of Text, so that more of it could change the result.
	SawEnd bool
	// EndAfter, unless negative, is a position that a match must end beyond.
	EndAfter int

	budget    Budget
	unspent   int
	err       error
	positions []int // by slot
	trail     []crumb
}

// A crumb is a way on that is left to try: pc at each position from position down to floor.
// With a negative pc it is instead the earlier value of the slot ^pc.
type crumb struct{ pc, position, floor int }

// Matcher prepares to search text.
func (re *Regexp) Matcher(text string, budget Budget) *Matcher {
	return &Matcher{Regexp: re, Text: text, EndAfter: -1, budget: budget, positions: make([]int, re.slots)}
}

// Find gives the first match that starts at from or later, as the start and end of the whole and
// of each group, with -1 for one that took no part. The next Find overwrites them. No match is nil.
func (m *Matcher) Find(from int) ([]int, error) {
	for i := range m.positions {
		m.positions[i] = -1
	}
	m.trail = m.trail[:0]
	m.work(len(m.positions))
	first := &m.code[0]
	anchored := first.op == opStart && !first.lines
	for start := from; start <= len(m.Text) && m.err == nil; start = m.After(start) {
		if first.op == opText {
			skip := strings.Index(m.Text[start:], first.text)
			if skip < 0 {
				m.work((len(m.Text) - start) / bytesPerStep)
				break
			}
			start += skip
			m.work(skip / bytesPerStep)
		}
		if end, ok := m.run(0, start, -1); ok && m.err == nil {
			m.positions[0], m.positions[1] = start, end
			return m.positions[:2*(m.Groups+1)], nil
		} else if anchored {
			return nil, m.err
		}
	}
	m.SawEnd = true
	return nil, m.err
}

// After is the position one character or byte on.
func (m *Matcher) After(position int) int {
	if m.Bytes || position == len(m.Text) || m.Text[position] < utf8.RuneSelf {
		return position + 1
	}
	_, size := utf8.DecodeRuneInString(m.Text[position:])
	return position + size
}

const bytesPerStep = 16

func (m *Matcher) work(steps int) {
	const batch = 256
	if m.unspent += steps; m.unspent >= batch && m.err == nil {
		m.err, m.unspent = m.budget.Spend(m.unspent), 0
	}
}

func (m *Matcher) leave(c crumb) {
	const unchecked = 1 << 12
	if n := len(m.trail); n == cap(m.trail) && n > unchecked && m.err == nil {
		m.err = m.budget.Reserve(2*n, int(unsafe.Sizeof(c)))
	}
	m.trail = append(m.trail, c)
}

func (m *Matcher) store(slot, n int) {
	m.leave(crumb{pc: ^slot, position: m.positions[slot]})
	m.positions[slot] = n
}

// run matches the subroutine at pc, which must end at mustEnd unless that is negative. After a
// match, only the crumbs that undo its captures are left.
func (m *Matcher) run(pc, position, mustEnd int) (end int, matched bool) {
	base := len(m.trail)
	for m.err == nil {
		m.work(1)
		in, ok := &m.code[pc], true
		switch pc++; in.op {
		case opText:
			position, ok = m.text(position, in.text, false)
		case opSet:
			position, ok = m.step(in.set, position)
		case opRun:
			position, ok = m.repeat(in, pc, position)
		case opStart:
			ok = position == 0 || in.lines && m.Text[position-1] == '\n'
		case opEnd:
			ok = m.atEnd(position) || in.lines && m.Text[position] == '\n'
		case opBoundary:
			before, after := position > 0 && wordSet.hasByte(m.Text[position-1]), !m.atEnd(position) && wordSet.hasByte(m.Text[position])
			ok = before != after != in.negated
		case opCaptured:
			ok = m.positions[in.slot] >= 0
		case opBackreference:
			if ok = m.positions[in.slot] >= 0; ok {
				position, ok = m.text(position, m.Text[m.positions[in.slot]:m.positions[in.slot+1]], in.ignoreCase)
			}
		case opAhead, opBehind:
			ok, pc = m.look(in, pc, position) != in.negated, in.target
		case opAtomic:
			position, ok = m.run(pc, position, -1)
			pc = in.target
		case opIf:
			if _, holds := m.run(pc, position, -1); holds {
				pc = in.target
			} else {
				pc = in.other
			}
		case opReturn:
			if ok = (mustEnd < 0 || position == mustEnd) && (pc < len(m.code) || position > m.EndAfter); ok {
				m.work(len(m.trail) - base)
				m.trail = m.trail[:base+len(slices.DeleteFunc(m.trail[base:], func(c crumb) bool { return c.pc >= 0 }))]
				return position, true
			}
		case opChoice:
			m.leave(crumb{in.target, position, position})
		case opJump:
			pc = in.target
		case opMark:
			m.store(in.slot, position)
		case opCapture:
			m.store(in.slot, m.positions[in.other])
			m.store(in.slot+1, position)
		case opReset:
			m.store(in.slot, 0)
			m.store(in.slot+1, -1)
		case opLoop:
			pc = m.loop(in, pc, position)
		case opTurn:
			m.store(in.slot, m.positions[in.slot]+1)
			m.store(in.slot+1, position)
		}
		if !ok {
			if pc, position, ok = m.backtrack(base); !ok {
				break
			}
		}
	}
	return 0, false
}

func (m *Matcher) backtrack(base int) (pc, position int, ok bool) {
	for len(m.trail) > base {
		last := &m.trail[len(m.trail)-1]
		pc, position = last.pc, last.position
		if pc >= 0 && position > last.floor {
			// The crumb of a run: it gives up one more step next time.
			for last.position--; !m.code[pc-1].set.bytes && !utf8.RuneStart(m.Text[last.position]); {
				last.position--
			}
			return pc, position, true
		}
		if m.trail = m.trail[:len(m.trail)-1]; pc >= 0 {
			return pc, position, true
		}
		m.positions[^pc] = position
	}
	return 0, 0, false
}

var wordSet = setOf(wordCharacters).finish()

func (m *Matcher) atEnd(position int) bool {
	m.SawEnd = m.SawEnd || position == len(m.Text)
	return position == len(m.Text)
}

func (m *Matcher) text(position int, wanted string, ignoreCase bool) (end int, ok bool) {
	if end = position + len(wanted); end > len(m.Text) {
		m.SawEnd = true
		return 0, false
	}
	m.unspent += len(wanted) / bytesPerStep
	found := m.Text[position:end]
	return end, found == wanted || ignoreCase && equalIgnoringASCIICase(found, wanted)
}

// equalIgnoringASCIICase compares texts of one length as Racket's backreferences do, byte by byte.
func equalIgnoringASCIICase(a, b string) bool {
	const caseBit = 'a' - 'A'
	for i := range len(a) {
		if a[i] != b[i] && (a[i]^b[i] != caseBit || !isLetter(rune(a[i]))) {
			return false
		}
	}
	return true
}

func (m *Matcher) step(s *set, position int) (end int, ok bool) {
	if m.atEnd(position) {
		return 0, false
	} else if b := m.Text[position]; b < utf8.RuneSelf {
		return position + 1, s.hasByte(b)
	}
	if m.work(len(s.ranges) + len(s.others)); s.bytes {
		return position + 1, s.contains(rune(m.Text[position]))
	}
	r, size := utf8.DecodeRuneInString(m.Text[position:])
	m.SawEnd = m.SawEnd || !utf8.FullRuneInString(m.Text[position:])
	return position + size, size > 1 && s.contains(r)
}

// repeat takes as many steps as it can, and leaves one crumb for all the shorter runs.
func (m *Matcher) repeat(in *instruction, next, position int) (end int, ok bool) {
	count, floor := 0, position
	for (count < in.most || in.most == unbounded) && m.err == nil {
		after, ok := m.step(in.set, position)
		if !ok {
			break
		}
		if count, position = count+1, after; count == in.least {
			floor = position
		}
		if count%bytesPerStep == 0 {
			m.work(1)
		}
	}
	if count > in.least {
		m.leave(crumb{next, position, floor})
		_, position, _ = m.backtrack(0)
	}
	return position, count >= in.least
}

// loop chooses between another turn, at body, and the way out. A turn that took nothing is the last.
func (m *Matcher) loop(in *instruction, body, position int) (pc int) {
	switch count := m.positions[in.slot]; {
	case count < in.least:
		return body
	case count >= in.most, position == m.positions[in.slot+1]:
		return in.target
	case in.lazy:
		m.leave(crumb{body, position, position})
		return in.target
	}
	m.leave(crumb{in.target, position, position})
	return body
}

func (m *Matcher) look(in *instruction, pc, position int) (found bool) {
	if in.op == opAhead {
		_, found = m.run(pc, position, -1)
		return found
	}
	for start := position; start >= max(position-in.most, 0) && !found && m.err == nil; start-- {
		_, found = m.run(pc, start, position)
	}
	return found
}
