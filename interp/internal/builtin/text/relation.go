package text

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A relation is the end of a name such as string<?.
type relation struct {
	sign, words        string
	below, same, above bool
}

var relations = [...]relation{
	{"=?", "the same", false, true, false},
	{"<?", "in rising order", true, false, false},
	{">?", "in falling order", false, false, true},
	{"<=?", "in rising order, or the same", true, true, false},
	{">=?", "in falling order, or the same", false, true, true},
}

// declare makes the procedure prefix+sign for arguments of a type, of which samples are two in rising order.
func (r relation) declare(prefix, argumentType, note, samples string, compare func(a, b value.Value) int) library.Decl {
	name, result := prefix+r.sign, "#f"
	if r.below {
		result = "#t"
	}
	return fn("("+name+" a:"+argumentType+" more:"+argumentType+" ...) -> boolean",
		"Tells whether the arguments are "+r.words+note+".", "("+name+" "+samples+") => "+result,
		func(_ *vm.Machine, args []value.Value) (value.Value, error) {
			for i := 1; i < len(args); i++ {
				if order := compare(args[i-1], args[i]); order < 0 && !r.below || order == 0 && !r.same || order > 0 && !r.above {
					return value.False, nil
				}
			}
			return value.True, nil
		})
}
