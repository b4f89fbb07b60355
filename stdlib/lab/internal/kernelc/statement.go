package kernelc

import (
	"fmt"
	"slices"
	"strings"
)

// A block is C statements in order. A jump is always the last of its block.
type block []statement

type statement struct {
	op         statementOp
	text       string // of a line or a return
	body, rest block  // rest is what else does
	test       expr   // of a branch, or of a loop that has one
	loop       *loop
}

type statementOp uint8

const (
	opLine statementOp = iota
	opReturn
	opBranch
	opRepeat
	opAgain // start the next turn of loop
	opBreak
)

type loop struct {
	label string // set if a loop within jumps to this one's next turn
	ends  bool   // by its test or a break
}

func (u *unit) emit(s statement) { u.fn.block = append(u.fn.block, s) }

func (u *unit) line(format string, args ...any) {
	u.emit(statement{text: fmt.Sprintf(format, args...)})
}

// aside gives the statements that f emits, without adding them to the block.
func (u *unit) aside(f func()) block {
	outer := u.fn.block
	u.fn.block = nil
	f()
	inner := u.fn.block
	u.fn.block = outer
	return inner
}

func (u *unit) emitBranch(test expr, then, otherwise block) {
	if len(then) > 0 || len(otherwise) > 0 {
		u.emit(statement{op: opBranch, test: test, body: then, rest: otherwise})
	}
}

// emitLoop adds a loop that goes round where body says opAgain, and ends where body does.
func (u *unit) emitLoop(l *loop, name string, body block) {
	repeat, after := statement{op: opRepeat, loop: l}, block(nil)
	if len(body) == 1 && body[0].op == opBranch {
		test, turn, exit := body[0].test, body[0].body, body[0].rest
		if exit.repeats(l) {
			test, turn, exit = not(test), exit, turn
		}
		if !exit.repeats(l) && (len(exit) == 0 || !turn.fallsThrough()) {
			repeat.test, body, after, l.ends = test, turn, exit, true
		}
	}
	if repeat.body = body.closed(l); repeat.body.repeats(l) {
		l.label = u.localName("next-" + name)
	}
	u.emit(repeat)
	u.fn.block = append(u.fn.block, after...)
}

// closed is b as the body of the C loop l, where reaching the end starts the next turn.
func (b block) closed(l *loop) block {
	switch last := len(b) - 1; {
	case last >= 0 && b[last].op == opAgain && b[last].loop == l:
		return b[:last]
	case last >= 0 && b[last].op == opBranch && b[last:].repeats(l):
		b[last].body, b[last].rest = b[last].body.closed(l), b[last].rest.closed(l)
		steps := b[last].takeSharedSteps()
		return append(b, steps...)
	case b.fallsThrough():
		l.ends = true
		return append(b, statement{op: opBreak})
	}
	return b
}

// takeSharedSteps removes the increments with which both arms of a branch end, and gives them.
func (s *statement) takeSharedSteps() (steps block) {
	for len(s.body) > 0 && len(s.rest) > 0 {
		i, j := len(s.body)-1, len(s.rest)-1
		if step := s.body[i]; !strings.HasSuffix(step.text, "++;") || step.text != s.rest[j].text {
			break
		}
		steps = slices.Insert(steps, 0, s.body[i])
		s.body, s.rest = s.body[:i], s.rest[:j]
	}
	return steps
}

func (b block) repeats(l *loop) bool {
	return slices.ContainsFunc(b, func(s statement) bool {
		return s.op == opAgain && s.loop == l || s.body.repeats(l) || s.rest.repeats(l)
	})
}

func (b block) fallsThrough() bool {
	if len(b) == 0 {
		return true
	}
	switch last := b[len(b)-1]; last.op {
	case opBranch:
		return last.body.fallsThrough() || last.rest.fallsThrough()
	case opRepeat:
		return last.loop.ends
	default:
		return last.op == opLine
	}
}

func (b block) write(out *strings.Builder, indent string) {
	inner := indent + "    "
	for _, s := range b {
		out.WriteString(indent)
		switch s.op {
		case opLine, opReturn:
			out.WriteString(s.text + "\n")
		case opBreak:
			out.WriteString("break;\n")
		case opAgain:
			out.WriteString("goto " + s.loop.label + ";\n")
		case opBranch:
			s.writeBranch(out, indent)
		case opRepeat:
			if s.test.c == "" {
				out.WriteString("for (;;) {\n")
			} else {
				out.WriteString("while (" + s.test.c + ") {\n")
			}
			s.body.write(out, inner)
			if s.loop.label != "" {
				out.WriteString(indent + s.loop.label + ":;\n")
			}
			out.WriteString(indent + "}\n")
		}
	}
}

func (s statement) writeBranch(out *strings.Builder, indent string) {
	test, then, otherwise := s.test, s.body, s.rest
	if len(then) == 0 {
		test, then, otherwise = not(test), otherwise, nil
	}
	out.WriteString("if (" + test.c + ") {\n")
	then.write(out, indent+"    ")
	if len(otherwise) == 1 && otherwise[0].op == opBranch {
		out.WriteString(indent + "} else ")
		otherwise[0].writeBranch(out, indent)
		return
	}
	if len(otherwise) > 0 {
		out.WriteString(indent + "} else {\n")
		otherwise.write(out, indent+"    ")
	}
	out.WriteString(indent + "}\n")
}
