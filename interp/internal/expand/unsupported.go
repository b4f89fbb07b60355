package expand

import (
	_ "embed"
	"slices"
	"strings"
)

// What Racket has and clrepl leaves out: why, and the names and libraries of which to say so.
var leftOut = []struct{ reason, names string }{
	{"clrepl has no classes; use struct and procedures",
		"racket/class class class* object% new send* send+ make-object instantiate interface mixin super-new define/public define/override define/private init-field is-a?"},
	{"clrepl has no units; use modules",
		"racket/unit unit define-unit define-signature compound-unit invoke-unit define-values/invoke-unit"},
	{"clrepl has no threads, places or futures; a command queue runs beside the script by itself",
		"racket/place racket/future racket/async-channel thread thread-wait thread-send thread-receive kill-thread sync sync/timeout make-channel channel-put channel-get make-semaphore semaphore-wait semaphore-post future touch place make-thread-cell make-custodian"},
	{"clrepl's macros cannot expand other code, lift it, or attach properties to it",
		"local-expand syntax-local-expand-expression syntax-local-lift-expression syntax-property expand expand-once"},
	{"clrepl's macros cannot extend match, for or require, or splice bindings and head patterns",
		"racket/splicing define-match-expander define-sequence-syntax define-splicing-syntax-class define-literal-set"},
	{"clrepl's continuations can only escape; use let/ec",
		"racket/control call-with-composable-continuation call-with-continuation-prompt abort-current-continuation with-continuation-mark shift reset"},
	{"clrepl runs handlers only after leaving the failed expression; use with-handlers",
		"call-with-exception-handler uncaught-exception-handler"},
	{"clrepl's contracts are the flat ones, ->, ->* and case->; check anything else in the procedure itself",
		"->i ->d parametric->/c struct/dc struct/contract define-struct/contract with-contract sequence/c stream/c promise/c parameter/c"},
	{"clrepl's structs cannot be streams or tables, or have generic methods; use prop:sequence, or a field that holds a procedure",
		"racket/generic define-generics gen:stream gen:set gen:dict make-do-sequence make-struct-type make-struct-type-property"},
	{"clrepl's hash tables have no positions; use in-hash or sequence-generate", "hash-iterate-first hash-iterate-next hash-iterate-key hash-iterate-value"},
	{"clrepl waits for each program that it starts; use system* or system",
		"subprocess subprocess-wait subprocess-status subprocess-kill process process* process/ports process*/ports"},
	{"clrepl's ports are on files, strings and pipes",
		"make-input-port make-output-port input-port-append make-limited-input-port combine-output reencode-input-port open-input-output-file"},
	{"clrepl always prints and reads as Racket does by default",
		"print-as-expression print-boolean-long-form print-box print-graph print-hash-table print-mpair-curly-braces print-pair-curly-braces print-reader-abbreviations print-struct print-vector-length " +
			"error-print-width current-print read-case-sensitive read-decimal-as-inexact read-accept-reader read-accept-lang current-readtable"},
	{"clrepl lacks this library of Racket's", "math"},
	{"this interpreter's host has not granted calls into C",
		"ffi/unsafe/define ffi-lib get-ffi-obj _fun define-ffi-definer"},
	{"clrepl has no network or GUI libraries", "racket/tcp racket/udp racket/gui racket/gui/base racket/draw net/url tcp-listen tcp-connect"},
}

// unsupported says why clrepl lacks a name or library that Racket has, or is "".
func unsupported(name string) string {
	for _, group := range leftOut {
		if strings.Contains(group.names, name) && slices.Contains(strings.Fields(group.names), name) {
			return group.reason
		}
	}
	return ""
}

// absentNames are the other names that racket 8.7 exports and clrepl does not.
//
//go:embed absent.txt
var absentNames string

func isAbsent(name string) bool { return slices.Contains(strings.Fields(absentNames), name) }

// foreignWords says what to write for a word from another language.
var foreignWords = map[string]string{
	"return":   "a procedure returns the value of its last expression; to leave early, use let/ec",
	"while":    "write a loop with for, do or a named let",
	"break":    "to leave a for loop, use #:break",
	"continue": "to skip a turn of a for loop, use #:when or #:unless",
	"defun":    "write (define (name parameter ...) body ...)",
	"def":      "write (define (name parameter ...) body ...)",
	"import":   "write (require module); the prompt and a script without #lang have every library already",
	"setq":     "use set!",
	"progn":    "use begin",
	"nil":      "the empty list is '(), and false is #f",
	"!=":       "write (not (= a b))",
	"&&":       "use and",
	"%":        "use modulo or remainder",
}
