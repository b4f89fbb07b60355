package golang

import (
	"fmt"
	"go/token"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/symbols"
)

// Provide lets the Go scripts of an interpreter import a package of the host's, whose name is the last element of
// importPath. A member that is a [reflect.Type] is that type, a pointer is the variable that it points to, and
// anything else is a function or a constant. Scripts may call the functions on any of their goroutines.
func Provide(in *interp.Interp, importPath string, members map[string]any) error {
	name := path.Base(strings.TrimSuffix(importPath, "/v2"))
	provided := providedTo(in)
	if !token.IsIdentifier(name) {
		return fmt.Errorf("golang: the path %q does not end in a package's name", importPath)
	}
	if provided.packages[importPath].name != "" ||
		slices.Contains(slices.Concat(symbols.Paths(), unlisted), importPath) {
		return fmt.Errorf("golang: there is a package %q already", importPath)
	}
	values := map[string]reflect.Value{}
	for member, x := range members {
		v := reflect.ValueOf(x)
		if !token.IsIdentifier(member) || !token.IsExported(member) {
			return fmt.Errorf("golang: %q is not an exported name", member)
		}
		if x == nil || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil() {
			return fmt.Errorf("golang: %s.%s is nil; give a type as a reflect.Type", name, member)
		}
		if t, isType := x.(reflect.Type); isType {
			v = reflect.Zero(reflect.PointerTo(t))
		} else if v.Kind() == reflect.Pointer {
			v = v.Elem()
		}
		values[member] = v
	}
	provided.packages[importPath] = library{name, values}
	return nil
}

// provided has the packages that the host has given to one interpreter, by path.
type provided struct{ packages map[string]library }

func providedTo(in *interp.Interp) *provided {
	return interp.Local(in, func(*interp.Interp) *provided { return &provided{map[string]library{}} })
}
