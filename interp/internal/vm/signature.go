package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/signature"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// Params is the shape of a parameter list. A procedure receives its arguments in this order:
// required, optional, keywords as declared, then the rest. What was left out is value.Absent.
type Params struct {
	Required, Optional int
	Keywords           []KeywordParam
	Rest               bool
}

// A KeywordParam is one keyword that a procedure takes.
type KeywordParam struct {
	Keyword  value.Value
	Required bool
}

// Accepts reports whether a call may have n positional arguments.
func (p *Params) Accepts(n int) bool {
	return n >= p.Required && (p.Rest || n <= p.Required+p.Optional)
}

// Pads reports whether a call with n arguments and no keywords needs only Absent put after them.
func (p *Params) Pads(n int) bool {
	return p.Accepts(n) && (len(p.Keywords) == 0 ||
		n <= p.Required+p.Optional && !slices.ContainsFunc(p.Keywords, func(k KeywordParam) bool { return k.Required }))
}

// fixed counts the arguments before the rest.
func (p *Params) fixed() int { return p.Required + p.Optional + len(p.Keywords) }

// A Signature is a parameter list with types, which the VM checks before a builtin runs.
type Signature struct {
	Name string
	Text string
	Params
	types []*Type // for the fixed arguments, then one for the rest; nil where all are "any"
}

// ParseSignature reads a builtin's call pattern, which package signature describes. Each type in it is one of types
// or a standard type.
func ParseSignature(text string, types []Type) (*Signature, error) {
	pattern := signature.Parse(text)
	if !pattern.Complete {
		return nil, fmt.Errorf("signature %q is not of the form (name parameter ...)", text)
	}
	s := &Signature{Name: pattern.Name, Text: text}
	var positional, keywords, rest []*Type
	for _, p := range pattern.Params {
		t, err := parameterType(p.Types, types)
		if err != nil {
			return nil, fmt.Errorf("signature %q: %w", text, err)
		}
		keyword, isKeyword := strings.CutPrefix(p.Keyword, "#:")
		switch {
		case isKeyword && p.Name == "":
			return nil, fmt.Errorf("signature %q: #:%s has no parameter", text, keyword)
		case isKeyword && !p.Repeats:
			s.Keywords = append(s.Keywords, KeywordParam{value.Keyword(keyword), !p.Optional})
			keywords = append(keywords, t)
		case s.Rest, isKeyword, p.Name == signature.Repeat:
			return nil, fmt.Errorf("signature %q: ... must follow the last positional parameter", text)
		case p.Repeats:
			s.Rest = true
			rest = []*Type{t}
		case p.Optional:
			s.Optional++
			positional = append(positional, t)
		case s.Optional > 0:
			return nil, fmt.Errorf("signature %q: a required parameter follows an optional one", text)
		default:
			s.Required++
			positional = append(positional, t)
		}
	}
	if all := slices.Concat(positional, keywords, rest); slices.ContainsFunc(all, func(t *Type) bool { return t != anyType }) {
		s.types = all
	}
	return s, nil
}

func parameterType(names []string, types []Type) (*Type, error) {
	if names == nil {
		return anyType, nil
	}
	var choices []*Type
	for _, name := range names {
		t := findType(name, types)
		if t == nil {
			return nil, fmt.Errorf("no type is named %q", name)
		}
		choices = append(choices, t)
	}
	return union(choices), nil
}

// typeAt is the type of the arranged argument i.
func (s *Signature) typeAt(i int) *Type { return s.types[min(i, len(s.types)-1)] }

// firstRefused is the index of the first of the arranged arguments that is of the wrong type, or -1.
func (s *Signature) firstRefused(args []value.Value) int {
	for i, arg := range args {
		t := s.typeAt(i)
		if t.Kinds&(1<<arg.Kind()) == 0 && arg != value.Absent && (t.Test == nil || !t.Test(arg)) {
			return i
		}
	}
	return -1
}
