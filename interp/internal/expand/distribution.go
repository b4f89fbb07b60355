package expand

import (
	_ "embed"
	"slices"
	"strings"
)

// racketLibraries lists the libraries of Racket 8.7 in the collections of which clrepl has some. There a name that is
// not listed is more likely a slip.
//
//go:embed libraries.txt
var racketLibraries string

// otherCollections are those of Racket 8.7 of which clrepl has no library.
const otherCollections = `
	2d 2htdp algol60 browser compatibility compiler contract-profile datalog db deinprogramm drracket
	ds-store dynext eopl errortrace expeditor framework frtime future-visualizer games graphics htdp html images lang
	launcher lazy macro-debugger make mred mrlib mzlib mzscheme net openssl parser-tools pict pkg plai planet plot
	preprocessor profile r5rs r6rs racklog raco readline redex rnrs sasl scribble scriblib setup sgl slideshow swindle
	syntax-color teachpack test-engine trace typed version web-server wxme xml xrepl`

// isInRacket reports whether name is a library of Racket's distribution, or lies under one.
func isInRacket(name string) bool {
	collection, rest, _ := strings.Cut(name, "/")
	library, _, _ := strings.Cut(rest, "/")
	return slices.Contains(strings.Fields(otherCollections), collection) ||
		slices.Contains(strings.Fields(racketLibraries), collection+"/"+library)
}
