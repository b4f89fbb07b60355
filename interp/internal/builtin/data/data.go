// Package data declares builtins.
package data

import "github.com/clrepl/clrepl/interp/internal/library"

// Libraries are what this package adds to the language.
var Libraries = []*library.Library{}
