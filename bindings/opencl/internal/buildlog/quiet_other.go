//go:build !unix

package buildlog

// Quiet does nothing on this system.
func Quiet() (end func()) { return func() {} }
