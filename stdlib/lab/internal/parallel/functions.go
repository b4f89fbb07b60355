package parallel

import (
	"fmt"
	"sync"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Sum adds values of a type that is float, double or 64 bits wide. Integers wrap.
func Sum(t dtype.Scalar) Closure { return formula{"sum", "a + b", wrapping(t)}.closure() }

// Product multiplies as Sum adds.
func Product(t dtype.Scalar) Closure { return formula{"product", "a * b", wrapping(t)}.closure() }

// Least gives the lesser of two values, or a NaN if there is one.
func Least(t dtype.Scalar) Closure {
	return formula{"least", "a < b || a != a ? a : b", t.Held()}.closure()
}

// Greatest gives the greater of two values, or a NaN if there is one.
func Greatest(t dtype.Scalar) Closure {
	return formula{"greatest", "a > b || a != a ? a : b", t.Held()}.closure()
}

// wrapping is a type with the same bits as t, whose overflow C defines.
func wrapping(t dtype.Scalar) dtype.Scalar {
	if t == dtype.Long {
		return dtype.ULong
	}
	return t
}

type formula struct {
	name, body string
	of         dtype.Scalar
}

// formulas has the one *Function for each formula, since plans are found by that pointer.
var formulas sync.Map

func (f formula) closure() Closure {
	made, ok := formulas.Load(f)
	if !ok {
		name := "fold_" + f.name
		source := fmt.Sprintf("%s %s(%[1]s a, %[1]s b) { return %[3]s; }\n", f.of, name, f.body)
		made, _ = formulas.LoadOrStore(f, &Function{Name: name, Source: source, Result: f.of})
	}
	return Closure{Function: made.(*Function)}
}
