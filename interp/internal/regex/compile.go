package regex

import "strings"

type opcode uint8

const (
	opText opcode = iota
	opSet
	opRun // least to most of set, the most first
	opStart
	opEnd
	opBoundary
	opBackreference
	opCaptured

	// A subroutine follows each of these, and target is what comes after it.
	opAhead
	opBehind
	opAtomic
	opIf // goes to target if the subroutine matches, and else to other
	opReturn

	opChoice // goes on, and later tries target
	opJump
	opMark    // notes the position in slot
	opCapture // sets the group at slot, from the mark in other to here
	opReset   // starts the loop whose count and last position are at slot
	opLoop    // goes on to the body, or to target
	opTurn    // counts a turn of the loop at slot

	opSequence // only of a node
)

type instruction struct {
	op                               opcode
	negated, lazy, lines, ignoreCase bool
	text                             string
	set                              *set
	slot, target, other, least, most int
}

func (re *Regexp) add(i instruction) (at int) {
	re.code = append(re.code, i)
	return len(re.code) - 1
}

// land makes the instruction at from lead to the next one that is added.
func (re *Regexp) land(from int) { re.code[from].target = len(re.code) }

func (re *Regexp) newSlots(n int) (first int) {
	re.slots += n
	return re.slots - n
}

func (re *Regexp) subroutine(n *node) {
	re.emit(n)
	re.add(instruction{op: opReturn})
}

func (re *Regexp) emit(n *node) {
	switch n.op {
	case opSequence:
		re.emitSequence(n.parts)
	case opChoice:
		re.emitChoice(n.parts)
	case opLoop:
		re.emitLoop(n)
	case opCapture:
		mark := re.newSlots(1)
		re.add(instruction{op: opMark, slot: mark})
		re.emit(n.parts[0])
		re.add(instruction{op: opCapture, slot: n.slot, other: mark})
	case opAhead, opBehind, opAtomic:
		at := re.add(n.instruction)
		re.subroutine(n.parts[0])
		re.land(at)
	case opIf:
		at := re.add(n.instruction)
		re.subroutine(n.parts[0])
		re.land(at)
		re.emit(n.parts[1])
		done := re.add(instruction{op: opJump})
		re.code[at].other = len(re.code)
		re.emit(n.parts[2])
		re.land(done)
	default:
		re.add(n.instruction)
	}
}

func (re *Regexp) emitSequence(parts []*node) {
	for len(parts) > 0 {
		var text strings.Builder
		for ; len(parts) > 0 && parts[0].op == opText; parts = parts[1:] {
			text.WriteString(parts[0].text)
		}
		if text.Len() > 0 {
			re.add(instruction{op: opText, text: text.String()})
		} else {
			re.emit(parts[0])
			parts = parts[1:]
		}
	}
}

func (re *Regexp) emitChoice(parts []*node) {
	var jumps []int
	for _, part := range parts[:len(parts)-1] {
		choice := re.add(instruction{op: opChoice})
		re.emit(part)
		jumps = append(jumps, re.add(instruction{op: opJump}))
		re.land(choice)
	}
	re.emit(parts[len(parts)-1])
	for _, jump := range jumps {
		re.land(jump)
	}
}

func (re *Regexp) emitLoop(n *node) {
	body, loop := n.parts[0], n.instruction
	if body.op == opText && len(body.text) == 1 {
		body = &node{instruction: instruction{op: opSet, set: setOf(body.text + body.text).finish()}}
		body.set.bytes = true
	}
	if body.op == opSet && !loop.lazy {
		re.add(instruction{op: opRun, set: body.set, least: loop.least, most: loop.most})
		return
	}
	loop.slot = re.newSlots(2)
	re.add(instruction{op: opReset, slot: loop.slot})
	head := re.add(loop)
	re.add(instruction{op: opTurn, slot: loop.slot})
	re.emit(body)
	re.add(instruction{op: opJump, target: head})
	re.land(head)
}
