package parallel

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/stdlib/lab/internal/device"
)

//go:embed cl/*.cl
var templates embed.FS

// A writer puts a program together, and lists the parameters that all its kernels have.
type writer struct {
	strings.Builder
	params []device.Param
}

func (w *writer) define(name string, value any) { fmt.Fprintf(w, "#define %s %v\n", name, value) }

func (w *writer) include(names ...string) {
	for _, name := range names {
		text, _ := templates.ReadFile("cl/" + name + ".cl") // a missing one fails every build
		w.Write(text)
	}
}

func (w *writer) takesArray(name string, readOnly bool) {
	w.params = append(w.params, device.Param{Name: name, Kind: device.ArrayParam, ReadOnly: readOnly})
}

func (w *writer) takesValues(names ...string) {
	for _, name := range names {
		w.params = append(w.params, device.Param{Name: name})
	}
}

func (j *job) usesDouble() bool {
	return j.acc == dtype.Double || j.out == dtype.Double || slices.ContainsFunc([]byte(j.operands), func(code byte) bool {
		t, _ := decodeOperand(code)
		return t == dtype.Double
	})
}

func (j *job) source(s shape) (string, []device.Param) {
	var w writer
	if j.usesDouble() {
		w.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
	}
	// The functions come before the macros, which might otherwise change them.
	for _, f := range []*Function{j.mapper, j.op} {
		if f != nil {
			w.WriteString(f.Source)
		}
	}
	w.define("GROUP", s.group)
	w.define("ROUNDS", s.rounds)
	w.define("LANES", s.lanes)
	w.include("common", "group")
	style := "_group"
	if s.serial {
		style = "_serial"
	}
	switch j.task {
	case mapping:
		j.writeElements(&w)
		w.include("elements", "map")
	default:
		j.writeElements(&w)
		w.include("elements", "fold"+style)
	}
	return w.String(), w.params
}

// writeElements defines what elements.cl asks for.
func (j *job) writeElements(w *writer) {
	w.takesValues("arrays")
	w.takesArray("the result", false)
	var declarations, seek, load strings.Builder
	var elements, lanes []string
	var t dtype.Scalar
	arrays := 1
	for i, code := range []byte(j.operands) {
		var isArray bool
		name := fmt.Sprint("in", i)
		if t, isArray = decodeOperand(code); !isArray {
			fmt.Fprintf(&declarations, ", %s %s", t, name)
			w.takesValues(name)
			elements, lanes = append(elements, name), append(lanes, name)
			continue
		}
		fmt.Fprintf(&declarations, ", global const %s *%s", stored(t), name)
		fmt.Fprintf(&seek, "; %s += arrays.at[%d]", name, arrays)
		fmt.Fprintf(&load, "LOAD_PACK(%s, %s_pack, %[2]s + (i)); ", stored(t), name)
		w.takesArray(fmt.Sprint("operand ", i+1), true)
		arrays++
		elements, lanes = append(elements, ifHalf(t, "from_half", name+"[i]")), append(lanes, ifHalf(t, "from_half", name+"_pack.lane[l]"))
	}
	for _, f := range []*Function{j.mapper, j.op} {
		for i := 0; f != nil && i < len(f.Params); i++ {
			declarations.WriteString(", " + f.Params[i].Declaration)
			w.params = append(w.params, f.Params[i].Param)
		}
	}
	acc, item := j.acc.Held(), j.acc.Held()
	element, lane := strings.Join(elements, ", "), strings.Join(lanes, ", ")
	if j.mapper != nil {
		element, lane, t = j.mapper.call(elements...), j.mapper.call(lanes...), j.mapper.Result
	}
	if j.task == filtering {
		item = dtype.UChar
		w.define("FILTER", 1)
	}
	if j.task == filtering || j.task == scanning {
		w.define("SCAN", 1)
	}
	if j.op != nil {
		declarations.WriteString(", global acc *totals")
		w.takesArray("totals", false)
		w.define("COMBINE(a, b)", "(acc)"+j.op.call("a", "b"))
	}
	fmt.Fprintf(w, "typedef %s acc;\ntypedef %s item;\n", acc, item)
	w.define("OPERANDS", &declarations)
	w.define("ARRAYS", arrays)
	w.define("SEEK", "out += arrays.at[0]"+seek.String())
	w.define("LOAD(i)", &load)
	w.define("ELEMENT(i)", convert(element, t, item))
	w.define("LANE(l)", convert(lane, t, item))
	w.define("OUT", stored(j.out))
	w.define("STORED(x)", ifHalf(j.out, "to_half", "(x)"))
}

func (f *Function) call(args ...string) string {
	for _, p := range f.Params {
		args = append(args, p.CName)
	}
	return f.Name + "(" + strings.Join(args, ", ") + ")"
}

func ifHalf(t dtype.Scalar, function, x string) string {
	if t == dtype.Half {
		return function + "(" + x + ")"
	}
	return x
}

// convert wraps an integer. A float loses its fraction and saturates.
func convert(x string, from, to dtype.Scalar) string {
	if from.IsFloat() && !to.IsFloat() {
		return fmt.Sprintf("convert_%s_sat(%s)", to, x)
	}
	return fmt.Sprintf("(%s)%s", to, x)
}
