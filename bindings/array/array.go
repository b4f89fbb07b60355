// Package array gives Go programs N-dimensional arrays on OpenCL devices.
package array

import "github.com/clrepl/clrepl/internal/array/device"

// An Array is elements on a device, or a view of those of another Array. Its type and shape never change.
type Array device.Handle
