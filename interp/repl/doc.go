// Package repl is a session at a prompt, as data in and data out. A terminal, a pipe, a socket and a notebook are
// thin layers over it; package terminal is the first of those.
//
// A [Session] takes an [Entry], which is any number of Lisp forms and of commands that start with a comma, and runs it
// in an interpreter. It remembers what a prompt should: the last results as ^, ^^ and ^^^, the last error for ,trace,
// and the forms that succeeded for ,save. While an entry is being typed, [Session.Check] says whether it is complete,
// and [Session.Complete], [Session.Hint] and [Session.Inspect] help to write it.
//
// Output goes to the writers of the [Config]. Results, errors, tables, pictures and progress are each an [Item]. A
// writer that is a [Display] receives them as they are, and any other receives them as text. Builtins and commands
// make their own with [Show].
//
// The package knows neither OpenCL nor yaegi. A program adds what it has with [Session.Register], [Device] and [Go].
package repl
