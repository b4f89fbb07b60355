package kernelc

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/internal/dtype"
	ir "github.com/clrepl/clrepl/internal/kernelir"
)

// A CFunction is a function in OpenCL C that device code can call. It is the data of the procedure that stands for it.
type CFunction struct {
	routine *ir.Routine
	params  []cParam
	result  *dtype.Type // nil for void
}

// A cParam is a parameter, or the result.
type cParam struct {
	typ *dtype.Type
	// space is that of a pointer.
	space   ir.Space
	isConst bool
}

// Name is the function's name in C.
func (c *CFunction) Name() string { return c.routine.Name }

func (c *CFunction) String() string { return "#<c-function " + c.Name() + ">" }

// cTokens matches what hides other text, and then the tokens that matter.
var cTokens = sync.OnceValue(func() *regexp.Regexp {
	const comments = `//(?:\\\n|.)*|/\*(?s:.*?)\*/`
	return regexp.MustCompile(comments + `|(?m:^)[ \t]*#(?:\\\r?\n|.)*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S`)
})

// cHeaders gives the tokens before the body of each function that source defines, without its attributes.
func cHeaders(source string) (headers [][]string) {
	var header []string
	braces, attributeDepth := 0, -1
	for _, token := range cTokens().FindAllString(source, -1) {
		token = strings.TrimSpace(token)
		switch {
		case strings.HasPrefix(token, "#") || len(token) > 1 && token[0] == '/':
		case token == "{":
			if braces == 0 && len(header) > 0 && header[len(header)-1] == ")" && slices.Index(header, "(") > 1 {
				headers = append(headers, header)
			}
			header = nil
			braces++
		case token == "}":
			braces--
		case braces > 0:
		case token == ";":
			header = nil
		case token == "__attribute__":
			attributeDepth = 0
		case attributeDepth < 0:
			header = append(header, token)
		case token == "(":
			attributeDepth++
		case token == ")" && attributeDepth <= 1:
			attributeDepth = -1
		case token == ")":
			attributeDepth--
		}
	}
	return headers
}

// ParseCFunction finds the function of this name in source, or with no name the only one. Its header must spell its
// types as OpenCL C's scalars and vectors, or as pointers to those.
func ParseCFunction(source, name string) (*CFunction, error) {
	var names, header []string
	for _, h := range cHeaders(source) {
		own := h[slices.Index(h, "(")-1]
		if !slices.Contains(h, "kernel") && !slices.Contains(h, "__kernel") && !slices.Contains(names, own) {
			names = append(names, own)
			if own == name || name == "" {
				header = h
			}
		}
	}
	switch {
	case len(names) == 0:
		return nil, errors.New("the source defines no function, such as \"float twice(float x) { return 2 * x; }\"")
	case header == nil:
		return nil, fmt.Errorf("the source has no function %s; it has %s", name, strings.Join(names, ", "))
	case name == "" && len(names) > 1:
		return nil, fmt.Errorf("the source has the functions %s; name one after it", strings.Join(names, ", "))
	}
	open := slices.Index(header, "(")
	// Nothing is known of what it does, so its calls stay where they are.
	c := &CFunction{routine: &ir.Routine{Name: header[open-1], Source: source,
		Effects: ir.ReadsMemory | ir.WritesMemory}}
	if result := header[:open-1]; !slices.Contains(result, "void") || slices.Contains(result, "*") {
		p, ok := parseCParam(result)
		if !ok || p.space != ir.Register {
			return nil,
				fmt.Errorf("%s gives %s; it must give a scalar, a vector or void", c.Name(), strings.Join(result, " "))
		}
		c.result = p.typ
	}
	list := strings.Join(header[open+1:len(header)-1], " ")
	if list == "" || list == "void" {
		return c, nil
	}
	for declaration := range strings.SplitSeq(list, " , ") {
		p, ok := parseCParam(strings.Fields(declaration))
		if !ok {
			return nil, fmt.Errorf("%s takes %s; a parameter must be a scalar, a vector or a pointer to those, "+
				"with no typedef or macro", c.Name(), declaration)
		}
		c.params = append(c.params, p)
	}
	return c, nil
}

var cSpaces = map[string]ir.Space{"global": ir.Global, "local": ir.Local, "private": ir.Private}

func parseCParam(tokens []string) (p cParam, ok bool) {
	base, prefix, pointers, space := "", "", 0, ir.Private
	for _, token := range tokens {
		_, isType := dtype.Lookup(token)
		switch word := strings.TrimPrefix(token, "__"); {
		case cSpaces[word] != ir.Register:
			space = cSpaces[word]
		case word == "constant":
			return p, false
		case token == "*" || token == "[":
			pointers++
		case token == "const":
			p.isConst = p.isConst || pointers == 0
		case token == "unsigned":
			prefix, base = "u", cmp.Or(base, "int")
		case (isType || token == "bool") && (base == "" || base == "int"):
			base = token
		}
	}
	p.typ, ok = dtype.Named(prefix + base)
	if pointers > 0 {
		p.space = space
	}
	return p, ok && pointers <= 1 && (pointers == 1 || p.typ.Scalar != dtype.Half)
}

func (c *CFunction) write(u *unit, args []value) value {
	exprs := make([]*ir.Expr, len(args))
	for i, p := range c.params {
		if p.typ.Uses(dtype.Double) {
			u.admitDouble()
		}
		if p.space == ir.Register {
			exprs[i] = u.pack(args[i], p.typ)
			continue
		}
		v := u.array(args[i]).variable
		if v.Type.Storage() != p.typ || v.Space != p.space {
			u.failIn("parameter %d points to %s in %s memory, and gets an array of %s in %s memory",
				i+1, p.typ, p.space, v.Type, v.Space)
		}
		exprs[i] = ir.Writable(v)
		if p.isConst {
			exprs[i] = ir.Ref(v)
		}
	}
	call := ir.Apply(c.routine, c.result, exprs...)
	if c.result == nil {
		u.b.Do(call)
		return void
	}
	if c.result.Uses(dtype.Double) {
		u.admitDouble()
	}
	return u.unpack(u.b.Copy(call), c.result)
}
