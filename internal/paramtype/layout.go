package paramtype

import (
	"errors"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/cname"
	"github.com/clrepl/clrepl/internal/dtype"
)

// ErrOtherType says that a parameter is of quite another type than its argument.
var ErrOtherType = errors.New("the types differ")

// A LayoutError says where two structs differ.
type LayoutError string

func (e LayoutError) Error() string { return string(e) }

func layoutErrorf(format string, args ...any) error { return LayoutError(fmt.Sprintf(format, args...)) }

// CheckElements fails unless p points to, or is, a t. The error is [ErrOtherType], a [LayoutError], or one of
// Evaluate's. Only the first check of a pair of types can take a build.
func (s Source) CheckElements(p *Param, t *dtype.Type) error {
	switch {
	case p.Type == nil && p.Named == nil, t.Equal(p.Type), t.Storage() == p.Type:
		return nil
	case p.Named == nil:
		return ErrOtherType
	}
	verdict, known := p.Named.verdicts[t]
	if known {
		return verdict
	}
	verdict = s.checkNamed(p.Named, t)
	if verdict == nil || isMismatch(verdict) {
		if p.Named.verdicts == nil {
			p.Named.verdicts = map[*dtype.Type]error{}
		}
		p.Named.verdicts[t] = verdict
	}
	return verdict
}

func isMismatch(err error) bool {
	_, inLayout := errors.AsType[LayoutError](err)
	return inLayout || errors.Is(err, ErrOtherType)
}

func (s Source) checkNamed(n *Named, t *dtype.Type) error {
	verdict := ErrOtherType
	if t.Kind == dtype.KindStruct {
		verdict = s.compareStructs(n, t)
	}
	if !isMismatch(verdict) {
		return verdict
	}
	// The specification leaves the size of bool to the compiler, and any integers of that size can hold it.
	if t.Kind == dtype.KindScalar && !t.Scalar.IsFloat() && t.Size == n.Size {
		isBool, err := s.ask("0" + term(1, n.Name, "bool"))
		if err != nil || isBool != nil && isBool[0] == 1 {
			return err
		}
	}
	// The name may be that of a row, as after "typedef float row[3]". If not, the compiler refuses this.
	if n.Size == 0 || n.Size%t.Size != 0 {
		return verdict
	}
	elementType := "__typeof__(**(" + n.Name + " *)0)"
	answers, err := s.ask(identify(elementType), "sizeof("+elementType+")")
	if err != nil {
		return err
	}
	if answers == nil {
		return verdict
	}
	element := Param{Named: &Named{Name: elementType}}
	element.learn(answers[0], answers[1])
	if err := s.CheckElements(&element, t); !isMismatch(err) {
		return err
	}
	return verdict
}

// A member is a scalar or vector within a struct, or the first of a fixed array of them.
type member struct {
	path          string // as C would select it: ".position[0].x"
	t             *dtype.Type
	offset, count int
}

func members(t *dtype.Type, path string, offset, count int) []member {
	switch t.Kind {
	case dtype.KindArray:
		return members(t.Elem, path+"[0]", offset, count*t.Len)
	case dtype.KindStruct:
		var all []member
		for _, f := range t.Fields {
			all = append(all, members(f.Type, path+"."+cname.Identifier(f.Name), offset+f.Offset, 1)...)
		}
		return all
	}
	return []member{{path, t, offset, count}}
}

// compareStructs compares the size, and the offset and type of every field. Where the fields have other names in
// the source, only size and alignment can be compared.
func (s Source) compareStructs(n *Named, t *dtype.Type) error {
	if n.Size != 0 && n.Size != t.Size {
		return layoutErrorf("%s has %d bytes in the source, and %s has %d", n.Name, n.Size, t, t.Size)
	}
	if n.Name == t.CName() && strings.Contains(s.Text, dtype.Declarations(t)) {
		return nil
	}
	all := members(t, "", 0, 1)
	value := "(*(" + n.Name + " *)0)"
	var questions []string
	for _, m := range all {
		whole := m.path
		for strings.HasSuffix(whole, "[0]") {
			whole = strings.TrimSuffix(whole, "[0]")
		}
		questions = append(questions,
			fmt.Sprintf("__builtin_offsetof(%s, %s)", n.Name, m.path[1:]),
			identify("__typeof__("+value+m.path+")"),
			"sizeof("+value+whole+")")
	}
	answers, err := s.ask(questions...)
	if err != nil {
		return err
	}
	if answers == nil {
		return s.compareAlignment(n, t)
	}
	for i, m := range all {
		field := strings.ReplaceAll(m.path[1:], "[0]", "")
		offset, identity, size := answers[3*i], answers[3*i+1], answers[3*i+2]
		switch {
		case offset != m.offset:
			return layoutErrorf("the field %s is at byte %d of the source's %s, and at byte %d of %s",
				field, offset, n.Name, m.offset, t)
		case identity != isOther && builtins()[identity-1] != m.t.Storage():
			return layoutErrorf("the field %s is %s in the source's %s, and %s in %s",
				field, builtins()[identity-1], n.Name, m.t, t)
		case size != m.count*m.t.Size:
			return layoutErrorf("the field %s has %d bytes in the source's %s, and %d in %s",
				field, size, n.Name, m.count*m.t.Size, t)
		}
	}
	return nil
}

func (s Source) compareAlignment(n *Named, t *dtype.Type) error {
	answers, err := s.ask("__alignof__(" + n.Name + ")")
	if answers != nil && answers[0] != t.Align {
		return layoutErrorf("%s is aligned to %d bytes in the source, and %s to %d", n.Name, answers[0], t, t.Align)
	}
	return err
}
