package kernelir

import "slices"

// trustIndices marks as Safe the sums and products that serve only as indices. If the true value of an index is in
// range, C gives that value with or without wrapping, and otherwise the access is wrong anyway. Drivers need the
// freedom to turn indices into pointers that step, and to vectorize.
func trustIndices(body []*Stmt) {
	t := indexTruster{otherReads: map[*Var]int{}, assignments: map[*Var]int{}}
	var all []*Stmt
	walk(body, func(s *Stmt) {
		all = append(all, s)
		for _, v := range s.Vars {
			t.assignments[v]++
		}
		s.walkExprs(func(e *Expr) {
			if e.Op == OpRef {
				t.otherReads[e.Var]++
			}
		})
	})
	for _, s := range slices.Backward(all) {
		if len(s.Vars) == 1 && t.assignments[s.Vars[0]] == 1 && t.otherReads[s.Vars[0]] == 0 {
			s.rewrite(t.index)
		} else {
			s.rewrite(t.value)
		}
	}
}

type indexTruster struct {
	otherReads  map[*Var]int // those that have not been found to be indices
	assignments map[*Var]int
}

// value looks for the indices within e.
func (t indexTruster) value(e *Expr) *Expr {
	isAccess := e.Op == OpLoad || e.Op == OpStore || e.Op == OpAtomic
	position := -1
	return e.mapArgs(func(arg *Expr) *Expr {
		position++
		if isAccess && position == 1 {
			return t.index(arg)
		}
		return t.value(arg)
	})
}

// index marks e, which is one.
func (t indexTruster) index(e *Expr) *Expr {
	switch {
	case e.Op == OpRef:
		t.otherReads[e.Var]--
		return e
	case e.Op == OpAdd, e.Op == OpSub, e.Op == OpMul:
		return e.mapArgs(t.index).AsSafe()
	case e.Op == OpConvert && isSigned(e.Args[0].Type) && e.Args[0].Type.Size < e.Type.Size:
		return e.mapArgs(t.index)
	}
	return t.value(e)
}
