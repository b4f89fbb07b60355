package macros

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/pattern"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// A class of the script's is a name with a pattern.Class attached. As an expression the name stands for the class's
// parser, which gives the matches of the attributes, or else its failed parse.
//
// The parser's patterns are read only when its body is expanded. By then every class of the module is known, so
// classes can refer to each other in any order.

func newClassParser(x expansion, args []*node) (*parser, []*node, error) {
	return newParser(x, args, "description", "attributes")
}

// variant reads (pattern shape directive ...).
func (p *parser) variant(written *node) (clause, error) {
	if !written.IsList() || len(written.Items) < 2 || !written.Items[0].Spelled("pattern") {
		return clause{}, p.x.Errorf(written, "expected (pattern shape directive ...)")
	}
	c, err := p.clause(written.Items[1:])
	if err == nil && len(c.body) > 0 {
		err = p.x.Errorf(c.body[0], "expected a directive")
	}
	return c, err
}

// variable is the last variable of c that has the name and the depth of attribute, or nil.
func (c clause) variable(attribute pattern.Variable) *node {
	var found *node
	for _, s := range c.steps {
		for _, v := range s.variables {
			if v.ID.Datum == attribute.ID.Datum && v.Depth == attribute.Depth {
				found = v.ID
			}
		}
	}
	return found
}

func expandDefineClass(x expansion, _ *node, args []*node) (*node, error) {
	name := args[0]
	if !name.IsIdentifier() {
		return nil, x.Errorf(name, "expected a name; clrepl's syntax classes take no arguments")
	}
	p, variants, err := newClassParser(x, args[1:])
	if err != nil {
		return nil, err
	}
	class := &pattern.Class{Description: name.Datum.Name()}
	if description := p.options["description"]; description != nil {
		if !description.IsString() {
			return nil, x.Errorf(description, "expected a literal string")
		}
		class.Description = description.Datum.Text()
	}
	if declared := p.options["attributes"]; declared != nil {
		class.Attributes, err = declaredAttributes(x, declared)
	} else {
		class.Attributes, err = p.commonVariables(variants)
	}
	if err != nil {
		return nil, err
	}
	return x.Build("(begin (%define-static $0 $1 $2) (define ($2 term) (%class-parser term $1 $3)))",
		name, value.Object(class), x.Fresh(name.Datum.Name()), args[1:]), nil
}

func declaredAttributes(x expansion, list *node) ([]pattern.Variable, error) {
	if !list.IsList() {
		return nil, x.Errorf(list, "expected a list of attributes")
	}
	attributes := make([]pattern.Variable, len(list.Items))
	for i, item := range list.Items {
		var ok bool
		if attributes[i], ok = pattern.ParseAttribute(item); !ok {
			return nil, x.Errorf(item, "expected id or (id depth)")
		}
	}
	return attributes, nil
}

// commonVariables lists the variables that every variant binds, which are the attributes unless those are declared.
func (p *parser) commonVariables(variants []*node) ([]pattern.Variable, error) {
	p.notation.Class = func(*node) *pattern.Class { return pattern.BuiltinClass("expr") } // Any class will do here.
	var common []pattern.Variable
	for i, written := range variants {
		c, err := p.variant(written)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			for _, s := range c.steps {
				common = append(common, s.variables...)
			}
			// A directive may have bound a name again.
			common = slices.DeleteFunc(common, func(v pattern.Variable) bool { return c.variable(v) != v.ID })
		}
		common = slices.DeleteFunc(common, func(v pattern.Variable) bool { return c.variable(v) == nil })
	}
	return common, nil
}

func expandClassParser(x expansion, _ *node, args []*node) (*node, error) {
	class := value.PointerTo[pattern.Class](args[1].Datum)
	p, variants, err := newClassParser(x, args[2:])
	if err != nil {
		return nil, err
	}
	p.notation.Errorf = classError
	return p.whole(args[0], variants, x.Build("parse"), func(written, next *node) (*node, error) {
		c, err := p.variant(written)
		if err != nil {
			return nil, err
		}
		var values []*node
		for _, attribute := range class.Attributes {
			id := c.variable(attribute)
			if id == nil {
				return nil, classError(written,
					"the pattern has no variable %s of depth %d", attribute.ID.Text(), attribute.Depth)
			}
			values = append(values, x.Build("(attribute $0)", id), x.Build("$0", value.Int(attribute.Depth)))
		}
		return p.code(c, x.Build("(%attributes $0)", values), next), nil
	})
}

func classError(n *node, format string, args ...any) error {
	return exn.New(exn.Syntax, format, args...).From("define-syntax-class").At(n.Pos)
}
