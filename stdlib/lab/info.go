package lab

import (
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/array"
	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/array/device"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/extinfo"
	"github.com/clrepl/clrepl/interp"
)

func infoBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(info object [name:symbol]) -> any",
			Doc: "Gives a hash of all that is known of an OpenCL object, an array, a kernel or a type, or the one named fact. " +
				"CL_DEVICE_MAX_COMPUTE_UNITS is named 'max-compute-units. Facts are strings, numbers, booleans, lists and objects.",
			Example: "(info 'float3 'size) => 16", Fn: info},
		{Sig: "(live-objects) -> list",
			Doc:     "Lists the OpenCL objects that are still in use, oldest first, after releasing those that are not.",
			Example: "(live-objects) => '()",
			Fn: func(in *interp.Interp, _ []interp.Value) (interp.Value, error) {
				host := labOf(in).host
				if err := host.Profile(); err != nil {
					return interp.Void, scriptError(err)
				}
				host.Trim()
				return listOf(host.Runtime.Live(), func(live opencl.Live) interp.Value { return interp.Object(live.Object) }), nil
			}},
	}
}

// facts are the things that can be asked of an object, by name.
type facts map[string]func() (interp.Value, error)

func (f facts) set(name string, v interp.Value) {
	f[name] = func() (interp.Value, error) { return v, nil }
}

// add enters OpenCL's queries. Each also answers to its C name, which is not listed.
func (f facts) add(keys []opencl.InfoKey, ask func(opencl.InfoKey) (opencl.Info, error)) {
	for _, key := range keys {
		name := factName(key.String(), key.Constant().Group)
		if f[name] != nil {
			name = strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(key.String(), "CL_"), "_", "-"))
		}
		f[name] = func() (interp.Value, error) {
			answer, err := ask(key)
			if err != nil {
				return interp.Void, scriptError(err)
			}
			return factValue(answer), nil
		}
		f[key.String()] = f[name]
	}
}

// factName leaves out the kind of object, where the query starts with it.
func factName(query, group string) string {
	name := strings.TrimPrefix(query, "CL_")
	kind, rest, _ := strings.Cut(name, "_")
	if rest != "" && strings.Contains(group, "_"+strings.ToLower(kind)+"_") {
		name = rest
	}
	return strings.ToLower(strings.ReplaceAll(name, "_", "-"))
}

func factValue(answer opencl.Info) interp.Value {
	if answer.Key == opencl.DEVICE_EXTENSIONS || answer.Key == opencl.PLATFORM_EXTENSIONS {
		return listOf(strings.Fields(answer.Text()), interp.String)
	}
	switch v := answer.Value().(type) {
	case string:
		return interp.String(strings.TrimSpace(v))
	case bool:
		return interp.Bool(v)
	case uint64:
		return interp.Int(v)
	case []int:
		return listOf(v, interp.Int)
	case []string:
		return listOf(v, interp.String)
	case []opencl.NameVersion:
		return listOf(v, func(n opencl.NameVersion) interp.Value { return interp.String(n.String()) })
	case opencl.Object:
		return interp.Object(v)
	case []opencl.Object:
		return listOf(v, func(o opencl.Object) interp.Value { return interp.Object(o) })
	case [][]byte:
		return listOf(v, interp.Bytes)
	case []byte:
		return interp.Bytes(v)
	}
	return interp.False
}

func info(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	all, err := labOf(in).factsOf(args[0])
	if err != nil {
		return interp.Void, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return strings.HasPrefix(name, "CL_") })
	if name := args[1].Text(); all[name] != nil {
		return all[name]()
	} else if args[1] != interp.Absent {
		if near := interp.Suggest(name, names); near != "" {
			return interp.Void, interp.ContractErrorf("there is no fact %v; did you mean '%s?", args[1], near)
		}
		return interp.Void, interp.ContractErrorf("there is no fact %v; the facts are %s", args[1], strings.Join(names, " "))
	}
	var table []interp.Value
	for _, name := range names {
		// Drivers refuse the queries of later versions.
		v, failed := all[name]()
		if err = failed; err == nil {
			table = append(table, interp.Symbol(name), v)
		}
	}
	if table == nil {
		return interp.Void, err
	}
	return interp.Hash(table...), nil
}

func (l *lab) factsOf(v interp.Value) (facts, error) {
	f := facts{}
	switch object := v.Object().(type) {
	case *opencl.Platform:
		f.add(object.Kind().InfoKeys(), object.Info)
		return f, f.addExtensions(extinfo.Platform, object, object.Info)
	case *opencl.Device:
		f.add(object.Kind().InfoKeys(), object.Info)
		return f, f.addExtensions(extinfo.Device, object, object.Info)
	case opencl.Object:
		f.add(object.Kind().InfoKeys(), object.Info)
	case *array.Array:
		a := arrayOf(v)
		if a == nil {
			return nil, interp.ArgumentError("array?", v)
		}
		f["type"] = func() (interp.Value, error) { return l.typeValue(a.Type) }
		f.set("shape", listOf(a.Shape, interp.Int))
		f.set("size", interp.Int(a.Size()))
		f.set("contiguous", interp.Bool(a.Contiguous()))
		f.set("device", interp.Object(a.Session().Device))
	case kernelValue:
		s, err := l.session()
		if err != nil {
			return nil, err
		}
		k, err := object.builtFor(s)
		if err != nil {
			return nil, err
		}
		f.set("name", interp.String(k.Name))
		f.set("parameters", listOf(k.Params, func(p device.Param) interp.Value { return interp.String(p.Declaration) }))
		if lisp, ok := object.(*lispKernel); ok { // its C has hidden parameters too
			f.set("parameters", listOf(lisp.parameters(), interp.String))
		}
		l.addResources(f, k)
		f.add(opencl.KindKernel.InfoKeys(), k.Object.Info)
		f.add([]opencl.InfoKey{opencl.KERNEL_WORK_GROUP_SIZE, opencl.KERNEL_COMPILE_WORK_GROUP_SIZE, opencl.KERNEL_LOCAL_MEM_SIZE,
			opencl.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, opencl.KERNEL_PRIVATE_MEM_SIZE},
			func(key opencl.InfoKey) (opencl.Info, error) { return k.Object.WorkGroupInfo(nil, key) })
	default:
		if !isType(v) {
			return nil, interp.ArgumentError("an OpenCL object, an array, a kernel or a type", v)
		}
		t, err := l.typeOf(v)
		if err != nil {
			return nil, err
		}
		f.addType(t)
	}
	return f, nil
}

func (f facts) addType(t *dtype.Type) {
	f.set("name", interp.String(t.CName()))
	f.set("size", interp.Int(t.Size))
	f.set("alignment", interp.Int(t.Align))
	if t.Kind == dtype.KindStruct {
		f.set("fields", listOf(t.Fields, func(field dtype.Field) interp.Value { return interp.Symbol(field.Name) }))
		f.set("offsets", listOf(t.Fields, func(field dtype.Field) interp.Value { return interp.Int(field.Offset) }))
		f.set("source", interp.String(dtype.Declarations(t)))
	}
}
