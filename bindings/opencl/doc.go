// Package opencl is OpenCL 1.0 to 3.0 for Go. It finds the driver at run time, so a program builds
// without OpenCL's headers and starts on a machine that has no driver.
//
// Everything begins at a [Runtime]. Objects are released when they become unreachable, by their Release
// method, or by [Runtime.Close]. All methods may be called from several goroutines. Mistakes that would
// crash a driver, such as using a released object or reading into too small a slice, are errors.
//
// Constants have their C names without the CL_ prefix. Sizes and offsets are in bytes, except in images,
// where they are in pixels. Methods named Enqueue return at once with an [Event], and take the events to
// wait for as their last arguments.
package opencl

//go:generate go run ./internal/gen
