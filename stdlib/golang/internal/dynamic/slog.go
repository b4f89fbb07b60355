package dynamic

import "log/slog"

// LogValue lets package slog find the methods of the script's type. A handler asks for this method first, and then
// looks for others in the result. In the types below, a field hides the box's method of the same name.
func (b Box) LogValue() slog.Value {
	if logValue := MethodOf[func() slog.Value](b, "LogValue"); logValue != nil {
		return logValue()
	}
	switch {
	case has[func() ([]byte, error)](b.Type, "MarshalText"):
		return slog.AnyValue(loggedText{logged{Box: b}})
	case has[func() string](b.Type, "Error") && !has[func() ([]byte, error)](b.Type, "MarshalJSON"):
		return slog.AnyValue(loggedError{errorBox: errorBox{b}})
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
