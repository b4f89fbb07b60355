// Package hostmem is memory that scripts share with devices: Racket's ffi/unsafe, ffi/cvector and
// ffi/vector, with every access checked. No address is ever shown to a script, or read from memory that
// C has not had.
package hostmem

import "github.com/clrepl/clrepl/interp/internal/library"

// Libraries are what this package adds to the language.
var Libraries = []*library.Library{
	{Name: "ffi/unsafe", Doc: "Blocks of host memory and C types, with every access checked.", Decls: pointerDecls, Types: types},
	{Name: "ffi/unsafe", Decls: ctypeDecls, Types: types},
	{Name: "ffi/unsafe", Decls: structDecls, Types: types},
	{Name: "ffi/unsafe", Decls: cblockDecls, Types: types},
	{Name: "ffi/unsafe", Decls: functionDecls, Types: types},
	{Name: "ffi/cvector", Doc: "Vectors of one C type in host memory.", Decls: cvectorDecls, Types: types},
	{Name: "ffi/unsafe/cvector", Doc: "Cvectors over memory that is there already.", Includes: []string{"ffi/cvector"}, Decls: overlayDecls, Types: types},
	{Name: "ffi/vector", Doc: "Vectors of unboxed numbers in host memory.", Decls: numericVectorDecls, Types: types},
	{Name: "scheme/foreign", Doc: "The older name of the ffi libraries together.", Includes: []string{"ffi/unsafe", "ffi/unsafe/cvector", "ffi/vector"}, Decls: foreignDecls},
}
