package stdlib

import (
	_ "embed"

	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/cmdline.rkt
var cmdlineSource string

func cmdlineBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(command-line [#:program name] [#:argv arguments] clause ... [#:args (id ... [id default] ... . rest) body ...+])",
			"Parses the script's arguments, and answers --help. A clause is #:once-each, #:once-any, #:multi or #:final before flags, "+
				`or #:usage-help, #:help-labels or #:ps before strings. A flag is [("-n" "--name") id ... "help" body ...+], with an id for each of its arguments.`,
			`(define size 1) (command-line #:argv '("-n" "8" "a.cl") #:once-each [("-n" "--size") n "How many" (set! size (string->number n))] #:args (file) (list size file)) => '(8 "a.cl")`),
	}
}
