package rewrite

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"text/template/parse"

	"github.com/clrepl/clrepl/stdlib/golang/internal/dynamic"
)

// A template gets a script's struct with its fields, and so without a String method. That is warned of wherever the
// struct lies within the data. The data itself is nearly always there for its fields, so there the template decides.

func (h handover) isTemplate() bool { return strings.HasSuffix(h.pkg, "/template") }

// warnIfPrintable warns if t is a struct that a template would print by a method.
func (h handover) warnIfPrintable(t *dynamic.Type) {
	if sought := h.soughtIn(t); sought != nil && h.isTemplate() && t.HasStruct {
		h.program.host.Warn(h.pos, fmt.Sprintf("%s will not find the method %s of %s, as the type is interpreted; "+
			"call it yourself, and give the template the string", h.pkg, sought.Method(0).Name, t.Name))
	}
}

// dotAction matches an action that prints all of a template's data, such as {{.}} or {{printf "%v" .}}.
var dotAction = regexp.MustCompile(`^\{\{(print.* )?\.( .*)?\}\}$`)

// printsDot reports whether template, of either package, prints all its data in an action at its top level.
func printsDot(template reflect.Value) bool {
	if template.Kind() != reflect.Pointer || template.IsNil() {
		return false
	}
	tree, _ := reflect.TypeAssert[*parse.Tree](template.Elem().FieldByName("Tree"))
	if tree == nil {
		return false
	}
	for _, node := range tree.Root.Nodes {
		if node.Type() == parse.NodeAction && dotAction.MatchString(node.String()) {
			return true
		}
	}
	return false
}
