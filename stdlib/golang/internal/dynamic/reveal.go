package dynamic

import (
	"encoding/json"
	"reflect"
	"slices"
)

// Reveal takes x out of its box, for compiled code that looks at values by reflection. An error stays one.
// Boxes within x are opened too, in a copy; what lies behind a pointer is shared, and so is left as it is.
func Reveal(x any) any { return RevealWith(x, Box.Open) }

// Open gives the value in b, or b as an error if it is one.
func (b Box) Open() any {
	if err, isError := b.Any().(error); isError {
		return err
	}
	return b.Value
}

// RevealWith is Reveal with open to say what becomes of each box.
func RevealWith(x any, open func(Box) any) any { return revealer{open: open}.whole(x) }

// RevealForJSON is RevealWith, but leaves alone the fields that encoding/json skips.
func RevealForJSON(x any, open func(Box) any) any {
	return revealer{open: open, isForJSON: true}.whole(x)
}

func (r revealer) whole(x any) any {
	if x == nil {
		return nil
	}
	revealed, _ := r.reveal(reflect.ValueOf(&x).Elem())
	return revealed.Interface()
}

type revealer struct {
	open      func(Box) any
	isForJSON bool
	// within has the maps and slices around the value at hand, to end the search in data that contains itself.
	within []uintptr
}

// reveal gives v, or a copy of it if there was a box to open.
func (r revealer) reveal(v reflect.Value) (result reflect.Value, changed bool) {
	if !mayHoldBox(v.Type()) {
		return v, false
	}
	if v.Kind() == reflect.Map || v.Kind() == reflect.Slice {
		if slices.Contains(r.within, v.Pointer()) {
			return v, false
		}
		r.within = append(r.within, v.Pointer())
	}
	result = v
	visit := func(part reflect.Value, replace func(reflect.Value)) {
		revealed, differs := r.reveal(part)
		if !differs {
			return
		}
		if !changed {
			result, changed = shallowCopy(v), true
		}
		replace(revealed)
	}
	switch v.Kind() {
	case reflect.Interface:
		if v.IsNil() {
			break
		}
		content := v.Elem()
		if box, isBox := Unbox(v.Interface()); isBox {
			content = reflect.ValueOf(r.open(box))
			result, changed = shallowCopy(v), true
			result.Set(content)
		}
		if _, stillBoxed := Unbox(content.Interface()); !stillBoxed {
			visit(content, func(part reflect.Value) { result.Set(part) })
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			visit(v.Index(i), func(part reflect.Value) { result.Index(i).Set(part) })
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			visit(item, func(part reflect.Value) { result.SetMapIndex(key, part) })
		}
	case reflect.Struct:
		for field, item := range v.Fields() {
			if field.IsExported() && (!r.isForJSON || field.Tag.Get("json") != "-") {
				visit(item, func(part reflect.Value) { result.FieldByIndex(field.Index).Set(part) })
			}
		}
	}
	return result, changed
}

// mayHoldBox spares reveal a walk over numbers and strings.
func mayHoldBox(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Interface:
		return t.NumMethod() == 0
	case reflect.Slice, reflect.Array, reflect.Map:
		return t.Elem().Kind() == reflect.Interface || isComposite(t.Elem().Kind())
	}
	return t.Kind() == reflect.Struct
}

func shallowCopy(v reflect.Value) reflect.Value {
	duplicate := reflect.New(v.Type()).Elem()
	switch v.Kind() {
	case reflect.Slice:
		duplicate.Set(reflect.AppendSlice(duplicate, v))
	case reflect.Map:
		duplicate.Set(reflect.MakeMap(v.Type()))
		for key, item := range v.Seq2() {
			duplicate.SetMapIndex(key, item)
		}
	default:
		duplicate.Set(v)
	}
	return duplicate
}

// MarshalJSON encodes the value in b, as the script's own method says if there is one.
func (b Box) MarshalJSON() ([]byte, error) {
	if marshal := MethodOf[func() ([]byte, error)](b, "MarshalJSON"); marshal != nil {
		return marshal()
	}
	marshal := MethodOf[func() ([]byte, error)](b, "MarshalText")
	if marshal == nil {
		return json.Marshal(b.Value)
	}
	text, err := marshal()
	if err != nil {
		return nil, err
	}
	return json.Marshal(string(text))
}

// ForHost gives a value of a script to Lisp or the host. Only an empty interface is revealed: in any other the methods
// matter, and the box can come back.
func ForHost(v reflect.Value) any {
	if v.Type() == reflect.TypeFor[Interface]() {
		return v.Interface()
	}
	if v.Kind() == reflect.Interface && v.NumMethod() > 0 {
		return v.Interface()
	}
	return Reveal(v.Interface())
}
