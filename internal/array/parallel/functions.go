package parallel

import (
	"fmt"
	"sync"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/kernelir"
)

// Sum adds values of a type that is float, double, complex or 64 bits wide. Integers wrap.
func Sum(t *dtype.Type) Closure { return formula{"sum", "a + b", wrapping(t)}.closure() }

// Product multiplies as Sum adds.
func Product(t *dtype.Type) Closure {
	if t.Kind == dtype.KindComplex {
		return formula{"product", "(" + stored(t) + ")(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x)", t}.closure()
	}
	return formula{"product", "a * b", wrapping(t)}.closure()
}

// Least gives the lesser of two scalars, or a NaN if there is one.
func Least(t *dtype.Type) Closure {
	return formula{"least", "a < b || a != a ? a : b", kernelir.Held(t)}.closure()
}

// Greatest gives the greater of two scalars, or a NaN if there is one.
func Greatest(t *dtype.Type) Closure {
	return formula{"greatest", "a > b || a != a ? a : b", kernelir.Held(t)}.closure()
}

// wrapping is a type with the same bits as t, whose overflow C defines.
func wrapping(t *dtype.Type) *dtype.Type {
	if t == dtype.Long.Type() {
		return dtype.ULong.Type()
	}
	return t
}

type formula struct {
	name, body string
	of         *dtype.Type
}

// formulas has the one *Function for each formula, since plans are found by that pointer.
var formulas sync.Map

func (f formula) closure() Closure {
	made, ok := formulas.Load(f)
	if !ok {
		name := "fold_" + f.name
		source := fmt.Sprintf("%s %s(%[1]s a, %[1]s b) { return %[3]s; }\n", stored(f.of), name, f.body)
		made, _ = formulas.LoadOrStore(f, &Function{Name: name, Source: source, Result: f.of})
	}
	return Closure{Function: made.(*Function)}
}
