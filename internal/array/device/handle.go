package device

import (
	"context"

	"github.com/clrepl/clrepl/internal/array/govalue"
	"github.com/clrepl/clrepl/internal/hidden"
)

// A Handle is an Array as users hold it. The public array.Array is defined as a Handle, so a pointer converts between
// the two at no cost, and it has none of the fields and methods here. Scripts hold that same public pointer.
type Handle struct{ slot } //nolint:unused // Package hidden uses it.

type slot = hidden.Slot //nolint:unused // It is embedded in Handle.

// Handle gives the one Handle of a.
func (a *Array) Handle() *Handle {
	if a.handle.Array() != a {
		hidden.Set(&a.handle, a)
	}
	return &a.handle
}

// Array gives the array of h. It is nil for a nil or a zero Handle.
func (h *Handle) Array() *Array {
	if h == nil {
		return nil
	}
	a, _ := hidden.Get(h).(*Array)
	return a
}

// Decode reads the elements into a Go value, as [govalue.Decode] does. The interpreter finds it through the Handle.
// It takes the Host's turn, and so is not for use within [Host.Do].
func (a *Array) Decode(ctx context.Context, target any) error {
	return a.Session().Host.Do(ctx, func() error {
		return govalue.Decode(target, a.Type, a.Shape, func(data []byte) error { return a.Read(0, data) })
	})
}
