package forms

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/table"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func quasiquoteDecls() []library.Decl {
	return []library.Decl{
		{
			Sig:     "(quasiquote datum)",
			Doc:     "Like quote, but parts of datum marked with unquote or unquote-splicing are evaluated. It is written `datum.",
			Example: "`(1 ,(+ 1 1) ,@(list 3 4)) => '(1 2 3 4)",
			Macro:   expandQuasiquote,
		},
		keywordOf("quasiquote (a comma means unquote: separate things with spaces)", "unquote", "Inside quasiquote, ,expr stands for the value of expr.", "`(1 . ,(+ 1 1)) => '(1 . 2)"),
		keywordOf("quasiquote", "unquote-splicing", "Inside quasiquote, ,@expr stands for the elements of the list that expr gives.", "`#(1 ,@(list 2 3)) => '#(1 2 3)"),
		{Sig: "(%check-splice items)", Fn: func(_ *vm.Machine, args []value.Value) (value.Value, error) {
			if !args[0].IsList() {
				return value.Void, vm.WrongType("list?", args[0]).From("unquote-splicing")
			}
			return args[0], nil
		}},
	}
}

func expandQuasiquote(x expansion, form *node) (*node, error) {
	if !hasLength(form, 2) {
		return nil, x.Errorf(form, "bad syntax; expected one datum")
	}
	code, _, err := quasi(x, form.Items[1], 0)
	return code, err
}

// quasiMark is quasiquote, unquote or unquote-splicing if n is that with one operand, and else "".
func quasiMark(x expansion, n *node) string {
	if hasLength(n, 2) {
		switch name := head(x, n); name {
		case "quasiquote", "unquote", "unquote-splicing":
			return name
		}
	}
	return ""
}

// splitTail gives the elements of the list n and what follows its dot, or nil. The reader stores
// (a . ,b) as (a unquote b).
func splitTail(x expansion, n *node) (items []*node, tail *node) {
	if count := len(n.Items) - 2; n.IsList() && count > 0 && quasiMark(x, n.Rest(count)) != "" {
		return n.Items[:count], n.Rest(count)
	}
	return n.Items, n.Tail
}

// quasi makes the code for n inside depth further quasiquotes, and tells whether it evaluates nothing.
func quasi(x expansion, n *node, depth int) (code *node, constant bool, err error) {
	switch mark := quasiMark(x, n); {
	case mark == "quasiquote":
		code, constant, err = quasiList(x, n.Items, nil, depth+1)
	case mark != "" && depth > 0:
		code, constant, err = quasiList(x, n.Items, nil, depth-1)
	case mark == "unquote":
		return n.Items[1], false, nil
	case mark == "unquote-splicing":
		return nil, false, x.Errorf(n, "unquote-splicing is in an invalid context within quasiquote")
	case head(x, n) == "unquote", head(x, n) == "unquote-splicing":
		return nil, false, x.Errorf(n, "%s expects exactly one expression", head(x, n))
	case n.Shape == syntax.List:
		items, tail := splitTail(x, n)
		code, constant, err = quasiList(x, items, tail, depth)
	case n.Shape == syntax.Vector:
		code, constant, err = quasiList(x, n.Items, nil, depth)
		code, err = wrap(x, "(list->vector $0)")(code, err)
	case n.Content != nil:
		code, constant, err = quasiList(x, n.Content.Items, nil, depth)
		code, err = refilled(x, n.Datum)(code, err)
	default:
		constant = true
	}
	if constant {
		code = x.Build("'$0", n)
	}
	return code, constant, err
}

// refilled wraps the code for a list in code that puts it into a container like this one.
func refilled(x expansion, container value.Value) func(*node, error) (*node, error) {
	switch container.Kind() {
	case value.KindBox:
		return wrap(x, "(apply box $0)")
	case value.KindStruct:
		return wrap(x, "(apply make-prefab-struct '$1 $0)", value.Symbol(container.Struct().Type.Name))
	}
	return wrap(x, "($1 $0)", builtin(x, "make-immutable-hash"+container.Object().(*table.Table).Comparison().Suffix()))
}

func quasiList(x expansion, items []*node, tail *node, depth int) (code *node, constant bool, err error) {
	var lists, elements []*node // what is appended, and the elements since the last of those
	var last *node
	constant = true
	for i, item := range items {
		if depth > 0 || quasiMark(x, item) != "unquote-splicing" {
			element, isConstant, err := quasi(x, item, depth)
			if err != nil {
				return nil, false, err
			}
			elements, constant = append(elements, element), constant && isConstant
			continue
		}
		if constant = false; i == len(items)-1 && tail == nil {
			last = item.Items[1]
			break
		}
		if len(elements) > 0 {
			lists = append(lists, x.Build("(list $0)", elements))
		}
		lists, elements = append(lists, located(x.Build("(%check-splice $0)", item.Items[1]), item)), nil
	}
	if tail != nil {
		var isConstant bool
		if last, isConstant, err = quasi(x, tail, depth); err != nil {
			return nil, false, err
		}
		constant = constant && isConstant
	}
	if last == nil {
		code = x.Build("(list $0)", elements)
	} else {
		code = x.Build("(list* $0 $1)", elements, last)
	}
	if len(lists) > 0 {
		code = x.Build("(append $0 $1)", lists, code)
	}
	return code, constant, nil
}
