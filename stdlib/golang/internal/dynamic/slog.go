package dynamic

import (
	"log/slog"
	"reflect"
)

// LogValue lets package slog find the methods of the script's type. A handler asks for this method first, and then
// looks for others in the result. In the types below, a field hides the box's method of the same name.
func (b Box) LogValue() slog.Value {
	if logValue := MethodOf[func() slog.Value](b, "LogValue"); logValue != nil {
		return logValue()
	}
	hasJSON := has[func() ([]byte, error)](b.Type, "MarshalJSON")
	switch stored := b.Type.Stored; {
	case has[func() ([]byte, error)](b.Type, "MarshalText"):
		return slog.AnyValue(loggedText{logged{Box: b}})
	case has[func() string](b.Type, "Error") && !hasJSON:
		return slog.AnyValue(loggedError{errorBox: errorBox{b}})
	case stored.Kind() == reflect.Slice && stored.Elem().Kind() == reflect.Uint8 && !hasJSON:
		return slog.AnyValue(b.Value) // The text handler quotes bytes, which it knows by their kind.
	}
	return slog.AnyValue(logged{Box: b})
}

type logged struct {
	Box
	LogValue struct{}
}

type loggedText struct{ logged }

func (t loggedText) MarshalText() ([]byte, error) {
	return MethodOf[func() ([]byte, error)](t.Box, "MarshalText")()
}

type loggedError struct {
	errorBox
	LogValue, MarshalJSON struct{}
}
