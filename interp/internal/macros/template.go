package macros

import (
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/pattern"
	"github.com/clrepl/clrepl/interp/internal/value"
)

func templateDecls() []library.Decl {
	return []library.Decl{
		macro("(syntax template)", 1, 1,
			"Makes a syntax object, with pattern variables replaced by what they matched. It is written #'template.",
			"(syntax->datum (with-syntax ([(a ...) #'(1 2)]) #'((- a) ...))) => '((- 1) (- 2))", expandTemplate(false)),
		macro("(quasisyntax template)", 1, 1,
			"Like syntax, but #,expr and #,@expr put values into the template. It is written #`template.",
			"(syntax->datum #`(+ #,(* 2 3) #,@(list 1 2))) => '(+ 6 1 2)", expandTemplate(true)),
		macro("(syntax/loc stx template)", 2, 2, "Like syntax, with the position of stx, so that errors point there.",
			"(let ([place #'here]) (= (syntax-column place) (syntax-column (syntax/loc place (f x))))) => #t",
			expandTemplate(false)),
		macro("(quasisyntax/loc stx template)", 2, 2, "Like quasisyntax, with the position of stx.",
			"(syntax->datum (quasisyntax/loc #'here (f #,(+ 1 2)))) => '(f 3)", expandTemplate(true)),
		keyword("quasisyntax", "(unsyntax expr)", "Inside quasisyntax, #,expr stands for the value of expr.",
			"(syntax->datum #`(a #,(+ 1 1))) => '(a 2)"),
		keyword("quasisyntax", "(unsyntax-splicing expr)",
			"Inside quasisyntax, #,@expr stands for the elements of a list.",
			"(syntax->datum #`(a #,@(range 2))) => '(a 0 1)"),
		keyword("a template", "(~@ template ...)",
			"In a template, stands for its parts, spliced into the list around it.",
			"(with-syntax ([(k ...) #'(a b)]) (syntax->datum #'((~@ k 0) ...))) => '(a 0 b 0)"),
		keyword("a template", "(~? template [otherwise])",
			"In a template, stands for otherwise or for nothing if a variable in template did not match.",
			"(syntax->datum (syntax-parse #'() [((~optional n)) #'(size (~? n 1))])) => '(size 1)"),
	}
}

// A filling is a template, with the place of each of its slots among the matches that it is given at run time.
type filling struct {
	template *pattern.Template
	indices  []int
}

// expandTemplate expands syntax or quasisyntax. With two operands, the first gives the result its position.
func expandTemplate(quasi bool) macroFunc {
	return func(x expansion, _ *node, args []*node) (*node, error) {
		written := args[len(args)-1]
		if err := measure(x, written); err != nil {
			return nil, err
		}
		var f filling
		var holders []*node
		addSlot := func(holder *node, index int) int {
			holders, f.indices = append(holders, holder), append(f.indices, index)
			return len(holders) - 1
		}
		slots := pattern.Slots{Variable: func(id *node) (slot, depth int, ok bool) {
			v, ok := x.Static(id).(*patternVariable)
			if !ok {
				return 0, 0, false
			}
			return addSlot(v.holder, v.index), v.depth, true
		}}
		if quasi {
			slots.Escape = func(expr *node, splicing bool) int {
				escape := x.Build("(%unsyntax $0 $1)", asSyntax(x, expr), value.Bool(splicing))
				escape.Pos = expr.Pos
				return addSlot(escape, 0)
			}
		}
		var err error
		if f.template, err = pattern.ParseTemplate(written, notation(x, nil), slots); err != nil {
			return nil, err
		}
		code := x.Build("(%fill-template '$0 $1)", value.Object(&f), holders)
		switch {
		case len(args) == 1:
			return code, nil
		case f.template.IsVariable(): // What the user wrote keeps its own position.
			return x.Build("(begin $0 $1)", args[0], code), nil
		}
		return x.Build("(%relocate $0 $1)", args[0], code), nil
	}
}
