package forms

import (
	"cmp"
	"errors"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/number"
	"github.com/clrepl/clrepl/interp/internal/regex"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// A contract checks a value at once if it is flat. Otherwise it also wraps procedures, to check
// their calls.
type contract struct {
	name        string
	higherOrder bool
	depth       int
	apply       projection
	arrow       *arrow // if that is what it is
}

// A projection gives v or its wrapper. With a nil blame it only tests v, and fails with errRejected.
type projection func(m *vm.Machine, v value.Value, b *blame) (value.Value, error)

var errRejected = errors.New("the value does not satisfy the contract")

func (c *contract) String() string {
	if c.higherOrder {
		return "#<chaperone-contract: " + c.name + ">"
	}
	return "#<flat-contract: " + c.name + ">"
}

// value is c as a script holds it. A flat contract is also its own predicate.
func (c *contract) value() value.Value {
	if c.higherOrder {
		return value.Object(c)
	}
	native := vm.NewNative(c.name, 1, 1, func(m *vm.Machine, args []value.Value) (value.Value, error) {
		ok, err := c.admits(m, args[0])
		return value.Bool(ok), err
	})
	native.Data = c
	return native.Value()
}

// admits reports whether v passes what c can check at once.
func (c *contract) admits(m *vm.Machine, v value.Value) (bool, error) {
	_, err := c.apply(m, v, nil)
	if errors.Is(err, errRejected) {
		return false, nil
	}
	return err == nil, err
}

// flat makes the contract of a test. An error says that expected was.
func flat(name, expected string, test func(*vm.Machine, value.Value) (bool, error)) *contract {
	return &contract{name: name, apply: func(m *vm.Machine, v value.Value, b *blame) (value.Value, error) {
		ok, err := test(m, v)
		if err == nil && !ok {
			err = b.reject(m, expected, v)
		}
		return v, err
	}}
}

// simple is flat for a test that runs no Lisp.
func simple(name string, test func(value.Value) bool) *contract {
	return flat(name, name, func(_ *vm.Machine, v value.Value) (bool, error) { return test(v), nil })
}

// asContract is the contract that v stands for, or nil.
func asContract(v value.Value) *contract {
	if c, ok := value.As[*contract](v); ok {
		return c
	}
	if native := vm.AsNative(v); native != nil {
		if c, ok := native.Data.(*contract); ok {
			return c
		}
	}
	switch kind := v.Kind(); {
	case value.Holds[*regex.Regexp](v):
		return flat(vm.Describe(v), vm.Describe(v), func(m *vm.Machine, other value.Value) (bool, error) {
			return matchesText(m, v.Object().(*regex.Regexp), other)
		})
	case v.IsNumber():
		return simple(vm.Describe(v), func(other value.Value) bool { return other.IsNumber() && number.Equal(other, v) })
	case kind == value.KindSymbol, kind == value.KindKeyword, kind == value.KindBool, kind == value.KindChar,
		kind == value.KindNull, kind == value.KindString, kind == value.KindBytes:
		return flat(vm.Describe(v), vm.Describe(v), func(m *vm.Machine, other value.Value) (bool, error) { return table.Equal(v, other, m.Spend) })
	case vm.Accepts(v, 1):
		name := cmp.Or(vm.NameOf(v), "???")
		return flat(name, name, func(m *vm.Machine, other value.Value) (bool, error) {
			result, err := m.Apply(v, other)
			return result.Truthy(), err
		})
	}
	return nil
}

func matchesText(m *vm.Machine, re *regex.Regexp, v value.Value) (bool, error) {
	var text string
	switch v.Kind() {
	case value.KindString:
		text = v.Text()
	case value.KindBytes:
		text = string(v.Bytes().Data)
	default:
		return false, nil
	}
	match, err := re.Matcher(text, m).Find(0)
	return match != nil, err
}

func asContracts(values []value.Value) ([]*contract, error) {
	contracts := make([]*contract, len(values))
	for i, v := range values {
		if contracts[i] = asContract(v); contracts[i] == nil {
			return nil, vm.WrongType("contract?", v)
		}
	}
	return contracts, nil
}

func namesOf(contracts []*contract) []string {
	names := make([]string, len(contracts))
	for i, c := range contracts {
		names[i] = c.name
	}
	return names
}

func parenthesized(words ...string) string { return "(" + strings.Join(words, " ") + ")" }

// maxContractName bounds the size of a contract, which can double with each use of a combinator.
const maxContractName = 1 << 20

// include records that c is made of parts, and refuses it if that is too much to check by recursion.
func (c *contract) include(parts []*contract) error {
	size := 0
	for _, part := range parts {
		c.depth, c.higherOrder, size = max(c.depth, part.depth+1), c.higherOrder || part.higherOrder, size+len(part.name)
	}
	if c.depth > syntax.MaxNesting || size > maxContractName {
		return exn.New(exn.OutOfMemory, "the contract is nested more than %d deep or is longer than %d characters", syntax.MaxNesting, maxContractName)
	}
	return nil
}

// An agreement is a contract as it was attached to one name.
type agreement struct {
	name, contract string
	provider       string
	// client is empty for an export, which blames whichever file makes the call.
	client string
	pos    source.Pos
}

// A blame says where within an agreement a value stands, and so whose fault it is.
type blame struct {
	*agreement
	outer    *blame
	place    string
	atClient bool
}

func (b *blame) within(place string) *blame {
	if b == nil {
		return nil
	}
	return &blame{b.agreement, b, place, b.atClient}
}

// argument is within for a value that goes the other way.
func (b *blame) argument(place string) *blame {
	return &blame{b.agreement, b, place, !b.atClient}
}

// calledFrom settles who the client of an export is, for a procedure that it passes in and that the
// provider may call from anywhere.
func (b *blame) calledFrom(m *vm.Machine) *blame {
	if b.client != "" {
		return b
	}
	settled := *b.agreement
	settled.client = fileOf(m.Site())
	return &blame{&settled, b.outer, b.place, b.atClient}
}

func (b *blame) reject(m *vm.Machine, expected string, v value.Value) error {
	switch {
	case b == nil:
		return errRejected
	case b.atClient:
		return b.fail(m, "\n  expected: "+expected+"\n  given: "+vm.Describe(v))
	}
	return b.fail(m, "\n  promised: "+expected+"\n  produced: "+vm.Describe(v))
}

func (b *blame) fail(m *vm.Machine, details string) error {
	verdict, party := "broke its own contract", b.provider
	if b.atClient {
		verdict, party = "contract violation", cmp.Or(b.client, fileOf(m.Site()))
	}
	var places strings.Builder
	for inner := b; inner.outer != nil; inner = inner.outer {
		places.WriteString(inner.place + "\n      ")
	}
	return exn.New(exn.Blame, "%s%s\n  in: %s%s\n  contract from: %s\n  blaming: %s\n   (assuming the contract is correct)\n  at: %s",
		verdict, details, places.String(), b.contract, b.provider, party, b.pos).From(b.name)
}

func fileOf(pos source.Pos) string {
	if pos.File == nil {
		return "top-level"
	}
	return pos.File.Name
}

// attach applies a contract to a named value, for (%contract-export name v contract) or, with the
// kind of definition as well, for define/contract.
func attach(m *vm.Machine, args []value.Value) (value.Value, error) {
	a := &agreement{name: args[0].Name(), pos: m.Site()}
	a.provider = fileOf(a.pos)
	if len(args) > 3 {
		a.provider, a.client = parenthesized(args[3].Name(), a.name), a.provider
	}
	c := asContract(args[2])
	if c == nil {
		return value.Void, vm.WrongType("contract?", args[2]).From(a.name)
	}
	a.contract = c.name
	return c.apply(m, args[1], &blame{agreement: a})
}

// compares reports whether a and b are ordered, with the sign of a - b from least to most.
func compares(a, b value.Value, least, most int) bool {
	sign, ordered := number.Compare(a, b)
	return ordered && sign >= least && sign <= most
}
