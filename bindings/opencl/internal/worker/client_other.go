//go:build !unix

package worker

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Driver cannot be had on this system.
type Driver struct{ driver.Driver }

// Start fails on this system.
func Start(Config) (*Driver, error) {
	return nil, fmt.Errorf("a driver can be isolated only on Linux and macOS: %w", errors.ErrUnsupported)
}

// Kill does nothing.
func (*Driver) Kill(error) {}

// Gone is never closed.
func (*Driver) Gone() <-chan struct{} { return nil }
