package kernelir

import "slices"

// removeDeadCode keeps the statements that act or jump, and all that those depend on.
func removeDeadCode(body []*Stmt) []*Stmt {
	l := liveness{
		parents: map[*Stmt]*Stmt{}, assignments: map[*Var][]*Stmt{}, needed: map[*Stmt]bool{}, read: map[*Var]bool{},
	}
	l.index(body, nil)
	for len(l.work) > 0 {
		s := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		l.need(l.parents[s])
		s.walkExprs(l.noteRead)
	}
	return l.sweep(body)
}

type liveness struct {
	parents     map[*Stmt]*Stmt
	assignments map[*Var][]*Stmt
	needed      map[*Stmt]bool
	read        map[*Var]bool
	work        []*Stmt // needed, with dependencies that are yet to be followed
}

func (l *liveness) index(stmts []*Stmt, parent *Stmt) {
	for _, s := range stmts {
		l.parents[s] = parent
		for _, v := range s.Vars {
			l.assignments[v] = append(l.assignments[v], s)
		}
		if s.Kind >= Break || len(s.Args) > 0 && s.Args[0].Effects.Acts() {
			l.need(s)
		}
		l.index(s.Body, s)
		l.index(s.Else, s)
	}
}

func (l *liveness) need(s *Stmt) {
	if s != nil && !l.needed[s] {
		l.needed[s] = true
		l.work = append(l.work, s)
	}
}

func (l *liveness) noteRead(e *Expr) {
	if e.Var == nil || l.read[e.Var] {
		return
	}
	l.read[e.Var] = true
	for _, s := range l.assignments[e.Var] {
		l.need(s)
	}
}

func (l *liveness) sweep(stmts []*Stmt) []*Stmt {
	stmts = slices.DeleteFunc(stmts, func(s *Stmt) bool { return !l.needed[s] })
	for _, s := range stmts {
		if len(s.Vars) == 1 && !l.read[s.Vars[0]] {
			s.Vars = nil
		}
		s.Body = l.sweep(s.Body)
		s.Else = l.sweep(s.Else)
	}
	return stmts
}

// maxExprSize bounds the nodes of an expression that substitution makes. Longer lines are hard to read, and compilers
// limit the nesting of brackets.
const maxExprSize = 48

// substitute moves each unnamed value that is used once to that use, within its block and where nothing between the
// two changes it. It also makes a Select of a branch whose arms only assign one variable.
func substitute(body []*Stmt, params []*Var) []*Stmt {
	t := tidier{usage: map[*Var]*usage{}}
	for _, v := range params {
		t.usageOf(v).assignments++
	}
	walk(body, func(s *Stmt) {
		for _, v := range s.Vars {
			t.usageOf(v).assignments++
		}
		s.walkExprs(func(e *Expr) {
			if e.Var != nil {
				t.usageOf(e.Var).reads++
			}
		})
	})
	return t.block(body)
}

// A tidier goes through a function in order. Its clock counts statements.
type tidier struct {
	usage      map[*Var]*usage
	clock      int
	lastAction int // the time of the last write or wait
}

type usage struct {
	assignments, reads int
	assignedAt         int

	// Of a value that may yet move: its assignment, and the time at which the block of that began.
	movable *Stmt
	block   int
}

func (t *tidier) usageOf(v *Var) *usage {
	u := t.usage[v]
	if u == nil {
		u = &usage{}
		t.usage[v] = u
	}
	return u
}

func (t *tidier) block(stmts []*Stmt) []*Stmt {
	t.clock++
	block := t.clock
	for _, s := range stmts {
		t.pullInto(s, block)
		t.passOver(s)
		s.Body = t.block(s.Body)
		s.Else = t.block(s.Else)
		if t.makeSelect(s) {
			t.pullInto(s, block)
			t.passOver(s)
		}
		if len(s.Vars) != 1 || s.Vars[0].Keep || s.Args[0].Effects.Acts() {
			continue
		}
		if u := t.usage[s.Vars[0]]; u.assignments == 1 && u.reads == 1 {
			u.movable, u.block = s, block
		}
	}
	return slices.DeleteFunc(stmts, func(s *Stmt) bool { return s.Kind == Assign && s.Args == nil })
}

// passOver notes what s itself changes.
func (t *tidier) passOver(s *Stmt) {
	t.clock++
	for _, v := range s.Vars {
		t.usage[v].assignedAt = t.clock
	}
	if len(s.Args) > 0 && s.Args[0].Effects.Acts() {
		t.lastAction = t.clock
	}
}

// pullInto replaces the variables in s by the values that can move there, and empties their assignments.
func (t *tidier) pullInto(s *Stmt, block int) {
	room := maxExprSize
	// C leaves the order of operands open, so a read must not move beside an action within the same expression.
	hasInnerAction := false
	for _, e := range s.Args {
		room -= e.size
		for _, arg := range e.Args {
			hasInnerAction = hasInnerAction || arg.Effects.Acts()
		}
	}
	var pull func(e *Expr) *Expr
	pull = func(e *Expr) *Expr {
		if e.Op != OpRef {
			return resimplified(e, e.mapArgs(pull))
		}
		u := t.usage[e.Var]
		if u.movable == nil || u.block != block {
			return e
		}
		value := u.movable.Args[0]
		fits := value.size == 1 || value.size <= room+1
		if !fits || t.changedSince(value, u.assignedAt) || hasInnerAction && value.Effects != 0 {
			return e
		}
		room -= value.size - 1
		u.movable.Args, u.movable = nil, nil
		return value
	}
	s.rewrite(pull)
}

// resimplified applies the rules of the constructors again to e, if it differs from the original in its arguments.
func resimplified(original, e *Expr) *Expr {
	switch {
	case e == original:
		return e
	case e.Op == OpNot:
		return Not(e.Args[0])
	case e.Op == OpSelect:
		return Select(e.Args[0], e.Args[1], e.Args[2])
	}
	return e
}

// changedSince reports whether value might now be other than it was at that time.
func (t *tidier) changedSince(value *Expr, time int) bool {
	if value.Effects&ReadsMemory != 0 && t.lastAction > time {
		return true
	}
	if value.Op == OpRef {
		return t.usage[value.Var].assignedAt >= time
	}
	return slices.ContainsFunc(value.Args, func(arg *Expr) bool { return t.changedSince(arg, time) })
}

// makeSelect turns s into an assignment, if it is a small branch that chooses a scalar for one variable.
func (t *tidier) makeSelect(s *Stmt) bool {
	if s.Kind != If || len(s.Body) != 1 || len(s.Else) != 1 {
		return false
	}
	then, otherwise := s.Body[0], s.Else[0]
	if len(then.Vars) != 1 || !slices.Equal(then.Vars, otherwise.Vars) || !then.Vars[0].Type.Builtin() {
		return false
	}
	choice := Select(s.Args[0], then.Args[0], otherwise.Args[0])
	if choice.Effects.Acts() || choice.size > maxExprSize {
		return false
	}
	*s = Stmt{Place: s.Place, Vars: then.Vars, Args: []*Expr{choice}}
	t.usage[s.Vars[0]].assignments--
	return true
}
