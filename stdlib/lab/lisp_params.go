package lab

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/kernelc"
)

// A lispParam is a parameter of define-kernel.
type lispParam struct {
	kernelc.KernelParam
	// record names a Racket struct. That declares no types for its fields, so each argument gives Type.
	record string
	spec   string // as the script wrote the type
}

// kernelParam reads type, (array type) or (array type rank).
func (l *lab) kernelParam(spec interp.Value) (p lispParam, err error) {
	p.spec = strings.TrimPrefix(spec.String(), "'")
	if parts, _ := spec.Items(); isForm(spec, "array") && len(parts) >= 2 && len(parts) <= 3 {
		spec, p.Array, p.Rank = parts[1], true, kernelc.AnyRank
		if len(parts) == 3 {
			p.Rank = parts[2].Int()
			if p.Rank < 1 || p.Rank > dtype.MaxRank {
				return p, fmt.Errorf("an array has from 1 to %d dimensions, not %v", dtype.MaxRank, parts[2])
			}
		}
	}
	if parts, _ := spec.Items(); isForm(spec, "struct") && len(parts) == 2 && parts[1].Kind() == interp.KindSymbol {
		p.record = parts[1].Text()
		return p, nil
	}
	p.Type, err = l.elementType(spec)
	return p, err
}

func isForm(v interp.Value, head string) bool {
	first, _, ok := v.Pair()
	return ok && first == interp.Symbol(head)
}

// elementType reads the name of a type, or (list type ...).
func (l *lab) elementType(spec interp.Value) (*dtype.Type, error) {
	items, isList := spec.Items()
	if !isList {
		return l.typeOf(spec)
	}
	if !isForm(spec, "list") || len(items) < 2 {
		return nil, fmt.Errorf("expected a type such as float, (array float) or (array float 2), without a quote, "+
			"and got %v", spec)
	}
	var parts []*dtype.Type
	for _, item := range items[1:] {
		part, err := l.elementType(item)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	if t := compilerOf(l.in).ListType(parts); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("the list is larger than the limit of %d bytes", dtype.MaxSize)
}

func (l *lab) scalarOf(v interp.Value) (dtype.Scalar, error) {
	t, err := l.typeOf(v)
	if err != nil {
		return 0, err
	}
	if t.Kind != dtype.KindScalar {
		return 0, interp.ContractErrorf("it takes a scalar type, and %s is none", t)
	}
	return t.Scalar, nil
}

// accept checks what the code depends on of the argument v, and gives p with that filled in. Floats in a Racket struct
// get the type float.
func (p *lispParam) accept(c *kernelc.Compiler, v interp.Value, float dtype.Scalar) (kernelc.KernelParam, error) {
	known, a := p.KernelParam, arrayOf(v)
	switch {
	case !p.Array && p.record != "":
		known.Type = c.TypeOf(v, float)
	case !p.Array:
	case a == nil && p.record == "":
		return known, fmt.Errorf("it takes an array of %s, and got %s", p.Type, describe(v))
	case a == nil:
	case p.Rank != kernelc.AnyRank && p.Rank != len(a.Shape):
		return known, fmt.Errorf("it takes %s, and got %s", wording.Count(p.Rank, "dimension"), describe(v))
	default:
		known.Rank, known.Type = len(a.Shape), cmp.Or(p.Type, a.Type)
	}
	if p.record != "" && (known.Type == nil || known.Type.Origin == nil || known.Type.Name != p.record) {
		return known, fmt.Errorf("it takes %s, whose fields are numbers, booleans, lists or structs, and got %s",
			p.spec, describe(v))
	}
	return known, nil
}
