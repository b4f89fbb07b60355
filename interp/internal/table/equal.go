package table

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/value"
)

// A Comparable is a Go object that is equal? to others by content, as a path is.
type Comparable interface {
	// EqualTo is given any other Go object.
	EqualTo(other any) bool
	// HashText is the same for objects that are equal.
	HashText() string
}

// Eqv is eqv?: identity, but numbers of the same exactness are compared by value.
func Eqv(a, b value.Value) bool {
	if a == b {
		return true
	}
	if a.Kind() != b.Kind() {
		return false
	}
	switch a.Kind() {
	case value.KindFlonum:
		return sameFloat(a.Float(), b.Float())
	case value.KindBignum:
		return a.BigInt().Cmp(b.BigInt()) == 0
	case value.KindRatnum:
		return a.Rat().Cmp(b.Rat()) == 0
	case value.KindComplex:
		return Eqv(a.Complex().Real, b.Complex().Real) && Eqv(a.Complex().Imag, b.Complex().Imag)
	}
	return false
}

func sameFloat(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// Equal is equal?. It takes time in proportion to the size of the data, which may be cyclic, shared
// or of any depth. It reports that work to spend, which may be nil, and stops at its error.
func Equal(a, b value.Value, spend func(int) error) (bool, error) {
	switch {
	case a == b:
		return true, nil
	case a.Kind() != b.Kind():
		return false, nil
	case a.Kind() < value.KindPair:
		return Eqv(a, b), nil
	case a.Is(value.KindString):
		return a.Text() == b.Text(), nil
	}
	c := comparer{spend: spend}
	return c.run(a, b)
}

const (
	// Recording which containers were met is slow, and only cyclic or shared data needs it. So it is
	// done in stints: a long one without records, then one with them, which lasts until it has
	// joined this many containers in a row. (Adams and Dybvig, ICFP 2008.)
	carelessSteps = 2048
	carefulJoins  = 64

	// Keys of two tables whose hashes collide are matched by trial, in a nested comparison.
	maxTrialDepth   = 1000
	maxNestedTrials = 1 << 20
)

var errTangled = errors.New("the keys of these hash tables are too deeply nested to compare")

// A task is two values still to compare or, where next is not 0, their items from next-1 on.
type task struct {
	a, b value.Value
	next int
}

type comparer struct {
	spend func(int) error
	// While stint is below carelessSteps nothing is recorded.
	stint int
	// assumed is a union-find forest of the containers that are taken to be equal.
	assumed map[value.Value]value.Value
	depth   int
	trials  *int
}

func (c *comparer) run(a, b value.Value) (bool, error) {
	var room [8]task
	for todo := append(room[:0], task{a: a, b: b}); len(todo) > 0; {
		last := &todo[len(todo)-1]
		a, b = last.a, last.b
		if last.next > 0 {
			left := items(a)[last.next-1:]
			a, b = left[0], items(b)[last.next-1]
			if last.next++; len(left) == 1 {
				todo = todo[:len(todo)-1]
			}
		} else {
			todo = todo[:len(todo)-1]
		}
		if a == b {
			continue
		}
		if a.Kind() != b.Kind() {
			return false, nil
		}
		if err := c.charge(1); err != nil {
			return false, err
		}
		if equal, settled := equalLeaves(a, b); settled {
			if !equal {
				return false, nil
			}
			continue
		}
		if c.met(a, b) {
			continue
		}
		switch a.Kind() {
		case value.KindPair:
			todo = push(push(todo, a.Pair().Cdr, b.Pair().Cdr), a.Pair().Car, b.Pair().Car)
		case value.KindBox:
			todo = push(todo, a.Box().Content, b.Box().Content)
		case value.KindObject:
			more, alike, err := c.objectParts(a.Object(), b.Object())
			if !alike {
				return false, err
			}
			todo = append(todo, more...)
		default:
			c.hurry(len(items(a)))
			todo = append(todo, task{a, b, 1})
		}
	}
	return true, nil
}

func push(todo []task, a, b value.Value) []task {
	if a == b {
		return todo
	}
	return append(todo, task{a: a, b: b})
}

func (c *comparer) charge(steps int) error {
	if c.spend == nil {
		return nil
	}
	return c.spend(steps)
}

func items(v value.Value) []value.Value {
	if v.Is(value.KindVector) {
		return v.Vector().Items
	}
	return v.Struct().Fields
}

// equalLeaves settles whatever can be, of two values of one kind, without a look at values inside them.
func equalLeaves(a, b value.Value) (equal, settled bool) {
	switch a.Kind() {
	case value.KindPair, value.KindBox:
		return false, false
	case value.KindString:
		return a.Text() == b.Text(), true
	case value.KindBytes:
		return bytes.Equal(a.Bytes().Data, b.Bytes().Data), true
	case value.KindFlVector:
		return slices.EqualFunc(a.FlVector().Items, b.FlVector().Items, sameFloat), true
	case value.KindStruct:
		if t := a.Struct().Type; t.Equality != nil {
			return t.Equality == b.Struct().Type.Equality && t.Equality.Equal(a, b), true
		} else if !t.Same(b.Struct().Type) || !isTransparent(t) {
			return false, true
		}
		fallthrough
	case value.KindVector:
		m, n := len(items(a)), len(items(b))
		return m == n, m != n || m == 0
	case value.KindObject:
		x, ok := value.As[Comparable](a)
		return ok && x.EqualTo(b.Object()), ok
	}
	return Eqv(a, b), true
}

func isTransparent(t *value.StructType) bool {
	for ; t != nil; t = t.Parent {
		if !t.Transparent {
			return false
		}
	}
	return true
}

// hurry counts a wide container's items against a careless stint.
func (c *comparer) hurry(width int) {
	if c.stint < carelessSteps {
		c.stint = min(c.stint+width, carelessSteps)
	}
}

// met reports whether the containers a and b are taken to be equal already.
func (c *comparer) met(a, b value.Value) bool {
	if c.stint++; c.stint <= carelessSteps {
		return false
	}
	if c.assumed == nil {
		c.assumed = map[value.Value]value.Value{}
	}
	if a, b = c.leader(a), c.leader(b); a == b {
		c.stint = carelessSteps
		return true
	}
	c.assumed[a] = b
	if c.stint >= carelessSteps+carefulJoins {
		c.stint = 0
	}
	return false
}

func (c *comparer) leader(v value.Value) value.Value {
	for {
		parent, ok := c.assumed[v]
		if !ok {
			return v
		}
		grandparent, ok := c.assumed[parent]
		if !ok {
			return parent
		}
		c.assumed[v], v = grandparent, grandparent
	}
}

// objectParts pairs up what two Go objects hold, if they are alike in all else.
func (c *comparer) objectParts(a, b any) (parts []task, alike bool, err error) {
	switch x := a.(type) {
	case *value.MutablePair:
		if y, ok := b.(*value.MutablePair); ok {
			return []task{{a: x.Cdr, b: y.Cdr}, {a: x.Car, b: y.Car}}, true, nil
		}
	case *Table:
		if y, ok := b.(*Table); ok {
			return c.tableParts(x, y)
		}
	case *Set:
		if y, ok := b.(*Set); ok {
			return c.tableParts(x.Members, y.Members)
		}
	}
	return nil, false, nil
}

func (c *comparer) tableParts(a, b *Table) (parts []task, alike bool, err error) {
	if a.by != b.by || a.count != b.count || a.Mutable() != b.Mutable() {
		return nil, false, nil
	}
	c.hurry(a.count)
	var candidates []*entry
	for key, v := range a.All {
		if err := c.charge(1); err != nil {
			return nil, false, err
		}
		if b.Mutable() {
			hash := quickHash(b.by, key) // first, as a hash-proc may replace the store
			candidates = b.store.withHash(candidates[:0], hash)
		} else {
			candidates = b.root.withHash(candidates[:0], Hash(b.by, key))
		}
		if len(candidates) == 1 && b.by == ByEqual {
			parts = push(push(parts, v, candidates[0].value), key, candidates[0].key)
			continue
		}
		match, err := c.choose(b.by, key, candidates)
		if match == nil {
			return nil, false, err
		}
		parts = push(parts, v, match.value)
	}
	return parts, true, nil
}

// choose finds the one of candidates whose key is the same as key.
func (c *comparer) choose(by Comparison, key value.Value, candidates []*entry) (*entry, error) {
	if c.trials == nil {
		c.trials = new(int)
	}
	for _, e := range candidates {
		if by != ByEqual {
			if by.same(key, e.key) {
				return e, nil
			}
			continue
		}
		if c.depth > 0 {
			*c.trials++
		}
		if c.depth > maxTrialDepth || *c.trials > maxNestedTrials {
			return nil, errTangled
		}
		trial := comparer{spend: c.spend, depth: c.depth + 1, trials: c.trials}
		if equal, err := trial.run(key, e.key); err != nil {
			return nil, err
		} else if equal {
			return e, nil
		}
	}
	return nil, nil //nolint:nilnil // no match is no error
}
