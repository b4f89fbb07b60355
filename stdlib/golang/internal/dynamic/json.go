package dynamic

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
)

// NameTypesIn gives the script's names to the types in an error that came of decoding JSON into target.
func NameTypesIn(err error, target any) {
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	box, isBox := Unbox(target)
	if !isMismatch || !isBox || mismatch.Struct != "" {
		return
	}
	t, isPromoted := box.Type, false
	var path []string
	for key := range strings.FieldsFuncSeq(mismatch.Field, func(c rune) bool { return c == '.' }) {
		t = t.element(func(t *Type) bool { return t.Fields != nil })
		at := t.fieldForKey(key)
		if at < 0 {
			return
		}
		if !isPromoted {
			mismatch.Struct = t.BareName
		}
		field := t.Fields[at]
		isPromoted = field.IsEmbedded && key == t.Stored.Field(at).Name
		if isPromoted {
			key = field.Name
		}
		t, path = field.Type, append(path, key)
	}
	mismatch.Field = strings.Join(path, ".")
	t = t.element(func(t *Type) bool { return t.Stored == mismatch.Type })
	if t.Stored == mismatch.Type && t.IsOwn {
		mismatch.Type = namedType{t.Stored, t}
	}
}

// element goes from t to its elements, and on to theirs, until one is wanted or there are no more.
func (t *Type) element(isWanted func(*Type) bool) *Type {
	var passed []*Type
	for !isWanted(t) && t.Elem != nil && !slices.Contains(passed, t) {
		t, passed = t.Elem, append(passed, t)
	}
	return t
}

// fieldForKey gives the index of the field that has this name in JSON, or -1.
func (t *Type) fieldForKey(key string) int {
	for i := range t.Fields {
		stored := t.Stored.Field(i)
		if name, _, _ := strings.Cut(stored.Tag.Get("json"), ","); cmp.Or(name, stored.Name) == key {
			return i
		}
	}
	return -1
}

// A namedType is a stored type that prints as the script's does.
type namedType struct {
	reflect.Type
	own *Type
}

func (t namedType) String() string { return t.own.Name }

func (t namedType) Name() string { return t.own.BareName }
