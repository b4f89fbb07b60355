//go:build !unix

package native

// QuietCompiler does nothing on this system.
func QuietCompiler() (end func()) { return func() {} }
