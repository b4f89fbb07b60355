package scope

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/interp/internal/value"
)

type named string

func (named) IsBinding() {}

// Sets in runs must behave as plain sets do.
func TestSetsAgreeWithMaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scopes := []*Scope{New(nil)}
	for range 9 {
		scopes = append(scopes, New(scopes[random.IntN(len(scopes))]))
	}
	randomSet := func() (Set, map[*Scope]bool) {
		start, members := scopes[random.IntN(len(scopes))], map[*Scope]bool{}
		for s := start; s != nil; s = s.parent {
			members[s] = true
		}
		set := start.Set()
		for range random.IntN(4) {
			s := scopes[random.IntN(len(scopes))]
			set = new(set).flipped(s)
			members[s] = !members[s]
		}
		maps.DeleteFunc(members, func(_ *Scope, isMember bool) bool { return !isMember })
		return set, members
	}
	for range 5000 {
		a, inA := randomSet()
		b, inB := randomSet()
		listed := slices.Collect(a.All())
		isSubset := !slices.ContainsFunc(listed, func(s *Scope) bool { return !inB[s] })
		if len(listed) != len(inA) || slices.ContainsFunc(listed, func(s *Scope) bool { return !inA[s] }) {
			t.Fatalf("the set lists %v, want %v", listed, inA)
		}
		if a.subsetOf(b) != isSubset || a.Equal(b) != maps.Equal(inA, inB) {
			t.Fatalf("%v and %v: subset %t, equal %t", inA, inB, a.subsetOf(b), a.Equal(b))
		}
	}
}

// This follows (define-syntax-rule (m id) (lambda (x) (let ([id ...]) ...))) and (m x), by hand.
func TestAUseKeepsTheMacroAndItsUserApart(t *testing.T) {
	x, module := value.Symbol("x"), New(nil)
	var user *Context
	user.Binder(x, 0, module).Bind(named("module"))

	use := NewUse(module, module)
	macro := use.Leave(Closed(module))
	lambda := New(use.Here)
	macro.Binder(x, 0, lambda).Bind(named("lambda"))
	let := New(lambda)
	user.Binder(x, 0, let).Bind(named("let"))

	for _, c := range []struct {
		name    string
		context *Context
		here    *Scope
		phase   int
		want    Binding
	}{
		{"the user's x in the lambda", user, lambda, 0, named("module")},
		{"the user's x in the let", user, let, 0, named("let")},
		{"the macro's x in the let", macro, let, 0, named("lambda")},
		{"input that the macro took apart", use.Leave(use.Enter(user)), let, 0, named("let")},
		{"the user's x in another phase", user, let, 1, nil},
		{"an x with no context", Empty, let, 0, nil},
	} {
		if got := c.context.Resolve(x, c.phase, c.here).Binding; got != c.want {
			t.Errorf("%s is bound by %v, want %v", c.name, got, c.want)
		}
	}
}
