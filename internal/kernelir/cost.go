package kernelir

// A Cost counts the work that a function holds, with all that it calls. Each statement counts once, so for code with
// no loops it is the most that one work-item does.
type Cost struct {
	// BytesRead and BytesWritten count global memory.
	BytesRead, BytesWritten int
	// FloatOps and OtherOps count operations, each built-in function as one.
	FloatOps, OtherOps int
	// Loops says that some statements may run more than once.
	Loops bool
}

// Cost counts the work of f.
func (f *Func) Cost() Cost { return f.cost(map[*Func]Cost{}) }

func (f *Func) cost(known map[*Func]Cost) Cost {
	total, ok := known[f]
	if ok {
		return total
	}
	walk(f.Body, func(s *Stmt) {
		total.Loops = total.Loops || s.Kind == While
		s.walkExprs(func(e *Expr) {
			if e.Op == OpCall {
				total.add(e.Func.cost(known))
			} else {
				total.add(e.ownCost())
			}
		})
	})
	known[f] = total
	return total
}

// maxCount keeps the counts from overflowing where calls double at each of many levels.
const maxCount = 1 << 30

func (c *Cost) add(more Cost) {
	c.BytesRead = min(c.BytesRead+more.BytesRead, maxCount)
	c.BytesWritten = min(c.BytesWritten+more.BytesWritten, maxCount)
	c.FloatOps = min(c.FloatOps+more.FloatOps, maxCount)
	c.OtherOps = min(c.OtherOps+more.OtherOps, maxCount)
	c.Loops = c.Loops || more.Loops
}

// ownCost leaves out the arguments of e.
func (e *Expr) ownCost() Cost {
	switch e.Op {
	case OpConst, OpRef, OpWritable, OpMember, OpCompose, OpReinterpret, OpWorkItem:
		return Cost{}
	case OpLoad:
		return Cost{BytesRead: globalBytes(e.Args[0].Var)}
	case OpStore:
		return Cost{BytesWritten: globalBytes(e.Args[0].Var)}
	case OpAtomic:
		bytes := globalBytes(e.Args[0].Var)
		return Cost{BytesRead: bytes, BytesWritten: bytes}
	}
	loops := e.Op == OpPow || e.Op == OpApply && e.Routine.Loops
	if isFloat(e.Type) && e.Op != OpSelect && e.Op != OpConvert {
		return Cost{FloatOps: 1, Loops: loops}
	}
	return Cost{OtherOps: 1, Loops: loops}
}

func globalBytes(array *Var) int {
	if array.Space != Global {
		return 0
	}
	return array.Type.Size
}
