package dynamic

import (
	"bytes"
	"encoding/json"
	"reflect"
)

// Reveal takes x out of its box, for compiled code that looks at values by reflection. An error stays one.
// Boxes within x are opened too, in a copy; what lies behind a pointer is shared, and so is left as it is.
func Reveal(x any) any { return Revealer{Open: Box.Open}.Copy(x) }

// Open gives the value in b, or b as an error if it is one.
func (b Box) Open() any {
	if err, isError := b.Any().(error); isError {
		return err
	}
	return b.Value
}

// A Revealer opens the boxes in a value that compiled code is about to look into.
type Revealer struct {
	// Open is called with each box. Its result takes the box's place, if the interface there can hold it.
	Open func(Box) any
	// Skips, if it is not nil, tells which fields the compiled code does not look at.
	Skips func(reflect.StructTag) bool
	// FollowsPointers is for code that looks behind pointers, and does not care about their identity.
	FollowsPointers bool
}

// Copy gives x with its boxes opened. It copies the parts that lead to a box, and changes nothing.
func (r Revealer) Copy(x any) any {
	revealed, _ := r.walk(nil).reveal(reflect.ValueOf(&x).Elem())
	return revealed.Interface()
}

// InPlace is Copy for a decoder, which writes through the pointers of x, and through those in the interfaces behind
// them. So the boxes there are opened where they are, until restore is called.
func (r Revealer) InPlace(x any) (revealed any, restore func()) {
	var undo []func()
	result, _ := r.walk(&undo).reveal(reflect.ValueOf([1]any{x}).Index(0)) // x itself is no place to lend.
	return result.Interface(), func() {
		for _, f := range undo {
			f()
		}
	}
}

func (r Revealer) walk(undo *[]func()) *walk {
	return &walk{Revealer: r, undo: undo, visited: map[reference]reflect.Value{}}
}

// A walk is one use of a Revealer.
type walk struct {
	Revealer
	undo *[]func() // nil unless it works in place
	// visited ends the search in data that contains itself. It has the copies, and otherwise invalid values.
	visited map[reference]reflect.Value
}

// A reference is the identity of a pointer, a map or a slice.
type reference struct {
	typ     reflect.Type
	address uintptr
	length  int
}

// reveal gives v, or a copy of it if there was a box to open.
func (w *walk) reveal(v reflect.Value) (result reflect.Value, changed bool) {
	if !w.mayHoldBox(v.Type()) {
		return v, false
	}
	var key reference
	switch v.Kind() {
	case reflect.Interface:
		return w.revealInterface(v)
	case reflect.Struct, reflect.Array:
		return w.revealParts(v)
	case reflect.Slice:
		key = reference{v.Type(), v.Pointer(), v.Len()}
	default:
		key = reference{v.Type(), v.Pointer(), 0}
	}
	if _, isVisited := w.visited[key]; !isVisited && !v.IsNil() {
		w.visited[key] = reflect.Value{}
		if result, changed = w.revealParts(v); changed {
			w.visited[key] = result
		}
	}
	if result = w.visited[key]; result.IsValid() {
		return result, true
	}
	return v, false
}

func (w *walk) revealInterface(v reflect.Value) (result reflect.Value, changed bool) {
	if v.IsNil() {
		return v, false
	}
	content := v.Elem()
	if box, isBox := Unbox(v.Interface()); isBox {
		content, changed = reflect.ValueOf(w.Open(box)), true
	}
	if _, isStillBoxed := Unbox(content.Interface()); !isStillBoxed {
		inner, differs := w.reveal(content)
		content, changed = inner, changed || differs
	}
	if !changed || !content.Type().Implements(v.Type()) {
		return v, false
	}
	if w.undo != nil && v.CanSet() && w.lend(v, content) {
		return v, false
	}
	return content.Convert(v.Type()), true
}

// lend puts a pointer in the interface v until the walk is undone, unless a decoder has replaced it by then.
// It does nothing with other content, as a decoder cannot write through that.
func (w *walk) lend(v, content reflect.Value) (isLent bool) {
	if content.Kind() != reflect.Pointer {
		return false
	}
	boxed := v.Elem()
	v.Set(content)
	*w.undo = append(*w.undo, func() {
		if v.Elem().Equal(content) {
			v.Set(boxed)
		}
	})
	return true
}

func (w *walk) revealParts(v reflect.Value) (result reflect.Value, changed bool) {
	result = v
	visit := func(part reflect.Value, replace func(reflect.Value)) {
		revealed, differs := w.reveal(part)
		if !differs || w.undo != nil {
			return
		}
		if !changed {
			result, changed = shallowCopy(v), true
		}
		replace(revealed)
	}
	switch v.Kind() {
	case reflect.Pointer:
		visit(v.Elem(), func(part reflect.Value) { result.Elem().Set(part) })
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
			if field.IsExported() && (w.Skips == nil || !w.Skips(field.Tag)) {
				visit(item, func(part reflect.Value) { result.FieldByIndex(field.Index).Set(part) })
			}
		}
	}
	return result, changed
}

// mayHoldBox spares reveal a walk over numbers and strings.
func (w *walk) mayHoldBox(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map:
		kind := t.Elem().Kind()
		return kind == reflect.Interface || kind == reflect.Pointer && w.FollowsPointers || isComposite(kind)
	case reflect.Pointer:
		return w.FollowsPointers
	case reflect.Interface:
		return t.NumMethod() == 0 || w.FollowsPointers
	}
	return t.Kind() == reflect.Struct
}

func shallowCopy(v reflect.Value) reflect.Value {
	duplicate := reflect.New(v.Type()).Elem()
	switch v.Kind() {
	case reflect.Pointer:
		duplicate.Set(reflect.New(v.Type().Elem())) // Its only part is about to be replaced.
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
		return marshalUnescaped(b.Value)
	}
	text, err := marshal()
	if err != nil {
		return nil, err
	}
	return marshalUnescaped(string(text))
}

// marshalUnescaped leaves it to the encoder that called MarshalJSON whether HTML's characters are escaped.
func marshalUnescaped(x any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(x)
	return bytes.TrimSpace(text.Bytes()), err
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
