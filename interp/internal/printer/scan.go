package printer

import (
	"math/bits"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A label is the #0= of a part that is met more than once in cyclic data.
type label struct {
	number  int
	printed bool
}

type scanFrame struct {
	cursor
	node        value.Value
	constructed bool
}

// survey finds what must be known before printing starts: labels, and what cannot be quoted.
func (p *printer) survey(root value.Value) error {
	cyclic, err := p.scan(root, nil)
	if cyclic {
		p.labels, p.constructed = map[value.Value]*label{}, nil
		_, err = p.scan(root, map[value.Value]bool{})
	}
	p.visited = 0
	return err
}

// scan walks root as a tree, which needs no table, and gives up if it proves cyclic. Given seen, it
// walks root as a graph and labels what is shared.
func (p *printer) scan(root value.Value, seen map[value.Value]bool) (cyclic bool, err error) {
	p.visited = 0
	stack := append(make([]scanFrame, 0, 8), scanFrame{cursor: cursor{rest: root}})
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.isDone() || p.visited >= p.values || top.rest.IsPair() && top.taken >= p.elements {
			if stack = stack[:len(stack)-1]; top.constructed && len(stack) > 0 {
				p.markConstructed(top.node)
				stack[len(stack)-1].constructed = true
			}
			continue
		}
		v := top.next(len(stack) == 1 || seen != nil && top.taken > 0)
		if err := p.step(); err != nil {
			return false, err
		}
		s := p.shapeOf(v)
		switch {
		case s == atom:
			continue
		case seen == nil:
			// A walk into a cycle repeats itself, so it comes back to the ancestor at some power of two.
			if stack[1<<bits.Len(uint(len(stack)-1))>>1].node == v {
				return true, nil
			}
		case seen[v]:
			if p.labels[v] == nil {
				p.labels[v] = &label{number: len(p.labels)}
			}
			top.constructed = top.constructed || p.constructed[v]
			continue
		default:
			seen[v] = true
		}
		stack = append(stack, scanFrame{p.partsOf(v, s), v, s.isConstructed()})
	}
	return false, nil
}

func (p *printer) markConstructed(v value.Value) {
	if p.Mode != Print {
		return
	}
	if p.constructed == nil {
		p.constructed = map[value.Value]bool{}
	}
	p.constructed[v] = true
}
