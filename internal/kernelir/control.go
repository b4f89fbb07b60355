package kernelir

import "slices"

// simplifyJumps removes unreachable statements, needless jumps, and the blocks that then have no jumps.
func simplifyJumps(body []*Stmt) []*Stmt {
	return flatten(dropFinalBreaks(flatten(body), nil))
}

func flatten(body []*Stmt) []*Stmt {
	f := flattener{broken: map[*Stmt]bool{}, continued: map[*Stmt]bool{}}
	flat, _ := f.append(nil, body)
	return flat
}

// A flattener remembers the blocks that a reachable jump leads to.
type flattener struct{ broken, continued map[*Stmt]bool }

// append adds the reachable stmts to out, and reports whether control can reach their end.
func (f flattener) append(out, stmts []*Stmt) (_ []*Stmt, goesOn bool) {
	for _, s := range stmts {
		switch s.Kind {
		case Break:
			f.broken[s.Target] = true
			return append(out, s), false
		case Continue:
			f.continued[s.Target] = true
			return append(out, s), false
		case Return:
			return append(out, s), false
		case If:
			out, goesOn = f.appendIf(out, s)
		case Block:
			out, goesOn = f.appendBlock(out, s)
		default:
			out, goesOn = append(out, s), true
		}
		if !goesOn {
			return out, false
		}
	}
	return out, true
}

func (f flattener) appendIf(out []*Stmt, s *Stmt) (_ []*Stmt, goesOn bool) {
	if s.Args[0].isBool(true) {
		return f.append(out, s.Body)
	}
	if s.Args[0].isBool(false) {
		return f.append(out, s.Else)
	}
	var thenGoesOn, elseGoesOn bool
	s.Body, thenGoesOn = f.append(nil, s.Body)
	s.Else, elseGoesOn = f.append(nil, s.Else)
	return append(out, s), thenGoesOn || elseGoesOn
}

func (f flattener) appendBlock(out []*Stmt, s *Stmt) (_ []*Stmt, goesOn bool) {
	start := len(out)
	out, goesOn = f.append(out, s.Body)
	if !f.broken[s] && !f.continued[s] {
		return out, goesOn
	}
	s.Body = slices.Clone(out[start:])
	return append(out[:start], s), goesOn || f.broken[s]
}

// dropFinalBreaks removes each Break that stands at the end of its block. ending are the blocks that end where
// stmts do.
func dropFinalBreaks(stmts, ending []*Stmt) []*Stmt {
	if n := len(stmts); n >= 2 && stmts[n-1].Kind == Break && endsInSomeJump(stmts[:n-1]) {
		stmts = sinkJump(stmts[:n-1], stmts[n-1])
	}
	if n := len(stmts); n > 0 && stmts[n-1].Kind == Break && slices.Contains(ending, stmts[n-1].Target) {
		stmts = stmts[:n-1]
	}
	for i, s := range stmts {
		var within []*Stmt
		if i == len(stmts)-1 {
			within = ending
		}
		if s.Kind == Block {
			within = append(within, s)
		}
		s.Body = dropFinalBreaks(s.Body, within)
		s.Else = dropFinalBreaks(s.Else, within)
	}
	return stmts
}

// endsInSomeJump reports whether stmts, or an arm of the branch that they end in, end in a jump.
func endsInSomeJump(stmts []*Stmt) bool {
	if len(stmts) == 0 {
		return false
	}
	last := stmts[len(stmts)-1]
	return last.Kind >= Break || last.Kind == If && (endsInSomeJump(last.Body) || endsInSomeJump(last.Else))
}

// sinkJump appends jump to those arms of a final branch that have none, so that the others' jumps come last too.
func sinkJump(stmts []*Stmt, jump *Stmt) []*Stmt {
	if !endsInSomeJump(stmts) {
		copied := *jump
		return append(stmts, &copied)
	}
	if last := stmts[len(stmts)-1]; last.Kind == If {
		last.Body = sinkJump(last.Body, jump)
		last.Else = sinkJump(last.Else, jump)
	}
	return stmts
}

// hasJump reports whether stmts hold a jump of this kind to target.
func hasJump(stmts []*Stmt, kind StmtKind, target *Stmt) bool {
	return slices.ContainsFunc(stmts, func(s *Stmt) bool {
		return s.Kind == kind && s.Target == target || hasJump(s.Body, kind, target) || hasJump(s.Else, kind, target)
	})
}

// reachesEnd reports whether control can pass from the last of stmts to what follows.
func reachesEnd(stmts []*Stmt) bool {
	if len(stmts) == 0 {
		return true
	}
	switch last := stmts[len(stmts)-1]; last.Kind {
	case If:
		return reachesEnd(last.Body) || reachesEnd(last.Else)
	case Block:
		return reachesEnd(last.Body) || hasJump(last.Body, Break, last)
	case While:
		return len(last.Args) > 0 || hasJump(last.Body, Break, last)
	default:
		return last.Kind == Assign
	}
}

// structureLoops makes a While of each block that is continued.
func structureLoops(stmts []*Stmt) []*Stmt {
	var out []*Stmt
	for _, s := range stmts {
		s.Body = structureLoops(s.Body)
		s.Else = structureLoops(s.Else)
		out = append(out, s)
		if s.Kind == Block && hasJump(s.Body, Continue, s) {
			s.Kind = While
			out = append(out, liftTest(s)...)
			s.Body = closeLoop(s.Body, s)
		}
	}
	return out
}

// liftTest makes the branch that is all of a loop's body into the loop's test, if it can.
// It gives the arm that leaves the loop, which belongs after it.
func liftTest(loop *Stmt) (after []*Stmt) {
	if len(loop.Body) != 1 || loop.Body[0].Kind != If {
		return nil
	}
	branch := loop.Body[0]
	test, turn, exit := branch.Args[0], branch.Body, branch.Else
	if hasJump(exit, Continue, loop) {
		test, turn, exit = Not(test), exit, turn
	}
	if hasJump(exit, Continue, loop) || hasJump(exit, Break, loop) {
		return nil
	}
	if len(exit) > 0 && (reachesEnd(turn) || hasJump(turn, Break, loop)) {
		return nil
	}
	loop.Args, loop.Body, loop.Place = []*Expr{test}, turn, branch.Place
	return exit
}

// closeLoop rewrites stmts, whose end left the block, as the end of a While, which starts the next turn.
func closeLoop(stmts []*Stmt, loop *Stmt) []*Stmt {
	if n := len(stmts); n > 0 {
		last := stmts[n-1]
		if last.Kind == Continue && last.Target == loop {
			return stmts[:n-1]
		}
		if last.Kind == If && hasJump(stmts[n-1:], Continue, loop) {
			last.Body = closeLoop(last.Body, loop)
			last.Else = closeLoop(last.Else, loop)
			return append(stmts, takeSharedEnd(last)...)
		}
	}
	if reachesEnd(stmts) {
		return append(stmts, &Stmt{Kind: Break, Target: loop})
	}
	return stmts
}

// takeSharedEnd removes the assignments with which both arms of a branch end, such as a counter's step, and gives them.
func takeSharedEnd(branch *Stmt) []*Stmt {
	then, otherwise := len(branch.Body), len(branch.Else)
	for then > 0 && otherwise > 0 && sameAssignment(branch.Body[then-1], branch.Else[otherwise-1]) {
		then--
		otherwise--
	}
	shared := branch.Body[then:]
	branch.Body, branch.Else = slices.Clip(branch.Body[:then]), branch.Else[:otherwise]
	return shared
}

func sameAssignment(a, b *Stmt) bool {
	return len(a.Vars) == 1 && slices.Equal(a.Vars, b.Vars) && !a.Args[0].Effects.Acts() && Same(a.Args[0], b.Args[0])
}
