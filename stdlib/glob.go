package stdlib

import (
	_ "embed"

	"github.com/clrepl/clrepl/interp"
)

//go:embed lisp/glob.rkt
var globSource string

func globBuiltins() []interp.Builtin {
	const dotfiles = " [#:capture-dotfiles? dotfiles?=#f])"
	return []interp.Builtin{
		lisp("(glob pattern"+dotfiles+" -> list",
			"Lists the complete paths that match a pattern, or a list of patterns. * is any part of a name, "+
				"** that at any depth, "+
				"? one character, [abc] one of those and {a,b} either text.",
			`(display-to-file "" "k.glob" #:exists 'replace) (map file-name-from-path (glob "*.glob")) => '(#<path:k.glob>)`),
		lisp("(in-glob pattern"+dotfiles+" -> sequence", "The paths that glob lists.",
			`(for/list ([path (in-glob "*.none")]) path) => '()`),
		lisp("(glob-match? pattern path"+dotfiles+" -> boolean",
			"Tells whether path matches, whether or not it exists.",
			`(glob-match? "src/**.{cl,h}" "src/a/b/k.cl") => #t`),
		lisp("(glob-quote pattern) -> string or path", "Makes the wildcards in pattern stand for themselves.",
			`(glob-quote "a*") => "a\\*"`),
	}
}
