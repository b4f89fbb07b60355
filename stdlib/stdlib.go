// Package stdlib is clrepl's libraries in pure Go: files, JSON, unit tests and command lines.
// They reach only what the interpreter's Config allows.
package stdlib

import "github.com/clrepl/clrepl/interp"

// Modules are the libraries, for interp.Config.
func Modules() []*interp.Module { return nil }
