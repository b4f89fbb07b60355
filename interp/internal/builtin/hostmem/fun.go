package hostmem

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

// This file expands _fun. Its marks, such as -> and _ptr, are known by their spelling. The form
//
//	(_fun [n : _int = (length xs)] [xs : (_list i _int)] [out : (_ptr o _int)] -> [status : _int] -> (list status out))
//
// becomes a type that wraps the plain call like this:
//
//	(λ (xs)
//	  (let* ([n (length xs)]                                ; computed arguments
//	         [xs-memory (list->cvector xs _int)]            ; memory for pointers
//	         [out-memory (make-cvector _int 1)]
//	         [status (call n xs-memory out-memory)]
//	         [out (cvector-ref out-memory 0)])              ; outputs
//	    (list status out)))

// A funForm gathers the parts of an expansion.
type funForm struct {
	x library.Expansion
	// typeBindings name the element types, which are evaluated once, with the form.
	typeBindings                []*syntax.Node
	types, formals, passed      []*syntax.Node
	computed, prepared, outputs []*syntax.Node
	options                     map[string]*syntax.Node
}

// A typeSpec is an argument or the result: type, [name : type], [type = expr] or [name : type = expr].
type typeSpec struct{ name, ctype, expr *syntax.Node }

func expandFun(x library.Expansion, form *syntax.Node) (*syntax.Node, error) {
	f := &funForm{x: x, options: map[string]*syntax.Node{}}
	items, err := f.readOptions(form.Items[1:])
	if err != nil {
		return nil, err
	}
	var givenFormals *syntax.Node
	if len(items) > 1 && items[1].Spelled("::") {
		givenFormals, items = items[0], items[2:]
	}
	arrow := slices.IndexFunc(items, func(n *syntax.Node) bool { return n.Spelled("->") })
	after := items[arrow+1:]
	hasResultExpr := len(after) == 3 && after[1].Spelled("->")
	if arrow < 0 || len(after) != 1 && !hasResultExpr {
		return nil, x.Errorf(form,
			"expected (_fun argument ... -> result), and perhaps -> and an expression after that")
	}
	for _, item := range items[:arrow] {
		if err := f.addArgument(f.readSpec(item)); err != nil {
			return nil, err
		}
	}
	result := f.readSpec(after[0])
	if result.expr != nil {
		return nil, x.Errorf(after[0], "the result cannot be computed with =; write -> and an expression after it")
	}
	body := result.name
	if hasResultExpr {
		body = after[2]
	}
	if givenFormals == nil {
		givenFormals = x.Build("($0)", f.formals)
	}
	call := x.Fresh("call")
	calling := x.Build("[$0 ($1 $2)]", result.name, call, f.passed)
	bindings := slices.Concat(f.computed, f.prepared, []*syntax.Node{calling}, f.outputs)
	wrap := x.Build("(λ ($0) (procedure-rename (λ $1 (let* ($2) $3)) (object-name $0)))",
		call, givenFormals, bindings, body)
	return x.Build("(let ($0) (%function-type (list $1) $2 $3 $4 $5))",
		f.typeBindings, f.types, result.ctype, f.option("varargs-after"), f.option("save-errno"), wrap), nil
}

// readOptions takes the keywords off the front of items. Those for callbacks and threads have no effect.
func (f *funForm) readOptions(items []*syntax.Node) ([]*syntax.Node, error) {
	known := []string{"save-errno", "varargs-after", "blocking?", "keep", "atomic?", "in-original-place?", "lock-name"}
	for ; len(items) > 1 && items[0].IsKeyword(); items = items[2:] {
		name := items[0].Datum.Name()
		if !slices.Contains(known, name) {
			return nil, f.x.Errorf(items[0], "the option #:%s is not supported", name)
		}
		f.options[name] = items[1]
	}
	return items, nil
}

func (f *funForm) option(name string) *syntax.Node {
	if given := f.options[name]; given != nil {
		return given
	}
	return f.x.Build("$0", value.False)
}

func (f *funForm) readSpec(n *syntax.Node) typeSpec {
	spec := typeSpec{name: f.x.Fresh("argument"), ctype: n}
	if !n.IsList() {
		return spec
	}
	switch items := n.Items; {
	case len(items) == 3 && items[1].Spelled(":"):
		spec.name, spec.ctype = items[0], items[2]
	case len(items) == 3 && items[1].Spelled("="):
		spec.ctype, spec.expr = items[0], items[2]
	case len(items) == 5 && items[1].Spelled(":") && items[3].Spelled("="):
		spec.name, spec.ctype, spec.expr = items[0], items[2], items[4]
	}
	return spec
}

// takeInput gives an argument its value, from its expression or else from the caller.
func (f *funForm) takeInput(spec typeSpec) {
	if spec.expr != nil {
		f.computed = append(f.computed, f.x.Build("[$0 $1]", spec.name, spec.expr))
	} else {
		f.formals = append(f.formals, spec.name)
	}
}

func (f *funForm) addArgument(spec typeSpec) error {
	if t := spec.ctype; t.IsList() && len(t.Items) > 0 && t.Items[0].IsIdentifier() {
		if form, ok := pointerForms[t.Items[0].Datum.Name()]; ok {
			return f.addPointer(spec, form)
		}
	}
	f.takeInput(spec)
	if !spec.ctype.Spelled("_?") {
		f.types, f.passed = append(f.types, spec.ctype), append(f.passed, spec.name)
	}
	return nil
}

// A pointerForm is a kind of argument that is passed through memory, such as (_vector o _int 4). Its parts are
// templates, in which $0 is the argument's value, $1 its memory, $2 the element type and $3 the length.
// $4 is how many elements to read back.
type pointerForm struct {
	usage            string
	hasMode, hasType bool
	// fill makes memory from a value, and blank from nothing. read gives the value after the call.
	fill, blank, read string
}

var pointerForms = func() map[string]pointerForm {
	const (
		blank    = "(make-cvector $2 $3)"
		elements = "(take (cvector->list $1) $4)"
	)
	forms := map[string]pointerForm{
		"_ptr": {"(_ptr mode type)", true, true, "(cvector $2 $0)", "(make-cvector $2 1)", "(cvector-ref $1 0)"},
		"_box": {"(_box type)", false, true, "(cvector $2 (unbox $0))", "",
			"(begin (set-box! $0 (cvector-ref $1 0)) $0)"},
		"_list": {"(_list mode type [length])", true, true, "(list->cvector $0 $2)", blank, elements},
		"_vector": {"(_vector mode type [length])", true, true, "(list->cvector (vector->list $0) $2)", blank,
			"(list->vector " + elements + ")"},
		"_cvector": {"(_cvector mode [type length])", true, true, "$0", blank, "$1"},
		"_bytes":   {"(_bytes o length)", true, false, "$0", "(make-bytes $3)", "$1"},
	}
	for _, family := range families {
		usage := "(_" + family + " mode [length])"
		forms["_"+family] = pointerForm{usage, true, false, "$0", "(make-" + family + " $3)", "$1"}
	}
	return forms
}()

func (f *funForm) addPointer(spec typeSpec, form pointerForm) error {
	x, operands, mode := f.x, spec.ctype.Items[1:], "io"
	misuse := x.Errorf(spec.ctype, "expected %s, where the mode is i, o or io, and o needs all the parts", form.usage)
	if form.hasMode {
		if len(operands) == 0 || !slices.ContainsFunc([]string{"i", "o", "io"}, operands[0].Spelled) {
			return misuse
		}
		mode, operands = operands[0].Datum.Name(), operands[1:]
	}
	memory, element, length := x.Fresh("memory"), x.Fresh("type"), x.Build("#f")
	typeIsMissing := form.hasType && len(operands) == 0
	if form.hasType && !typeIsMissing {
		f.typeBindings = append(f.typeBindings, x.Build("[$0 $1]", element, operands[0]))
		operands = operands[1:]
	}
	count := x.Build("(cvector-length $0)", memory)
	if len(operands) > 0 {
		length = operands[0]
		if mode == "io" {
			count = length // It is evaluated after the call, and so may be an output too.
		}
	}
	create := form.fill
	if mode == "o" {
		create = form.blank
	}
	needsType, needsLength := strings.Contains(create, "$2"), strings.Contains(create, "$3")
	if len(operands) > 1 || needsType && typeIsMissing || needsLength && len(operands) == 0 {
		return misuse
	}
	if mode != "o" {
		f.takeInput(spec)
	}
	build := func(template string) *syntax.Node {
		return x.Build(template, spec.name, memory, element, length, count)
	}
	// An empty list or vector is a null pointer, which C wants beside a count of 0.
	f.prepared = append(f.prepared, build("[$1 "+create+"]"))
	f.types = append(f.types, x.Build("%_memory"))
	f.passed = append(f.passed, build("(if (and (cvector? $1) (eq? (cvector-length $1) 0)) #f $1)"))
	if mode != "i" {
		f.outputs = append(f.outputs, build("[$0 "+form.read+"]"))
	}
	return nil
}
