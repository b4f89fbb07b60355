package console

import "context"

type wholeResultsKey struct{}

// WithWholeResults marks the work of ctx as a program's, though it runs at a prompt. Its results print as in a batch:
// whole, on one line, and without a wait for the device. So -e prints the same with -i as without.
func WithWholeResults(ctx context.Context) context.Context {
	return context.WithValue(ctx, wholeResultsKey{}, true)
}

// WantsWholeResults reports whether ctx comes from [WithWholeResults].
func WantsWholeResults(ctx context.Context) bool { return ctx.Value(wholeResultsKey{}) != nil }
