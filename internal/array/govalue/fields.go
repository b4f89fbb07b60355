package govalue

import (
	"reflect"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
)

// A part is a field or a lane, with the scalars that it covers.
type part struct {
	name         string
	start, count int
	t            *dtype.Type
}

var laneNames = map[dtype.Kind][]string{dtype.KindVector: {"x", "y", "z", "w"}, dtype.KindComplex: {"real", "imag"}}

// partsOf lists what has a name within t.
func partsOf(t *dtype.Type) (parts []part) {
	lanes := laneNames[t.Kind]
	for i, name := range lanes[:min(len(lanes), t.Len)] {
		parts = append(parts, part{name, i, 1, t.Elem})
	}
	start := 0
	for _, f := range t.Fields {
		parts = append(parts, part{f.Name, start, len(f.Type.Leaves()), f.Type})
		start += len(f.Type.Leaves())
	}
	return parts
}

var noSeparators = strings.NewReplacer("-", "", "_", "")

// sameName takes MaxSpeed, max_speed and max-speed for one name.
func sameName(a, b string) bool {
	return strings.EqualFold(noSeparators.Replace(a), noSeparators.Replace(b))
}

// misplacedField finds a field of a Go struct, at any depth, whose name t has for other scalars. Scalars pair in their
// order, so that field would get the value of another. It gives "" if there is none.
func misplacedField(item reflect.Type, t *dtype.Type) string {
	item, _ = itemOf(item)
	for t.Kind == dtype.KindArray {
		t = t.Elem
	}
	if item.Kind() != reflect.Struct {
		return ""
	}
	parts, start := partsOf(t), 0
	for field := range item.Fields() {
		leaves, _ := leavesOf(nil, field.Type, 0)
		isNamesake := func(p part) bool { return sameName(p.name, field.Name) }
		same := slices.IndexFunc(parts, func(p part) bool { return p.start == start && p.count == len(leaves) })
		if slices.ContainsFunc(parts, isNamesake) && (same < 0 || !isNamesake(parts[same])) {
			return field.Name
		}
		if same >= 0 {
			if inner := misplacedField(field.Type, parts[same].t); inner != "" {
				return field.Name + "." + inner
			}
		}
		start += len(leaves)
	}
	return ""
}
