package stdlib

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp"
)

// Paths keep the form in which they were written, as Racket's do: filepath would clean them.

const separator = string(filepath.Separator)

var (
	up, same  = interp.Symbol("up"), interp.Symbol("same")
	pathTypes = []interp.Type{
		{Name: "path", Test: isPath},
		symbolType("step", "up", "same"),
	}
)

func isPath(v interp.Value) bool {
	_, ok := v.Path()
	return ok && v.Kind() == interp.KindObject
}

func isPathString(v interp.Value) bool {
	name := nameOf(v)
	return name != "" && !strings.Contains(name, "\x00")
}

// nameOf is the text of a path, a string, 'up or 'same.
func nameOf(v interp.Value) string {
	switch name, _ := v.Path(); v {
	case up:
		return ".."
	case same:
		return "."
	default:
		return name
	}
}

func isSeparator(r rune) bool { return r == '/' || r == filepath.Separator }

func endsWithSeparator(name string) bool { return name != "" && os.IsPathSeparator(name[len(name)-1]) }

func asDirectory(name string) string {
	if name == "" || endsWithSeparator(name) {
		return name
	}
	return name + separator
}

// split gives the last element of name and what stands before it. The root has no last element.
func split(name string) (base, element string, isDirectory bool) {
	base, element = filepath.Split(strings.TrimRightFunc(name, isSeparator))
	return base, element, endsWithSeparator(name) || element == "" || element == "." || element == ".."
}

func elementValue(element string) interp.Value {
	switch element {
	case "..":
		return up
	case ".":
		return same
	}
	return interp.Path(element)
}

func explode(name string) []string {
	volume := filepath.VolumeName(name)
	elements := strings.FieldsFunc(name[len(volume):], isSeparator)
	if filepath.IsAbs(name) {
		return slices.Insert(elements, 0, volume+separator)
	}
	return elements
}

// complete is name from the root, or under Config.FS from the top of that.
func complete(in *interp.Interp, name string) string {
	if name = in.Resolve(name); !filepath.IsAbs(name) && hasSystem(in) {
		if here, err := os.Getwd(); err == nil {
			return asDirectory(here) + name
		}
	}
	return name
}

func simplify(name string) string {
	if _, _, isDirectory := split(name); isDirectory {
		return asDirectory(filepath.Clean(name))
	}
	return filepath.Clean(name)
}

// onName declares a function of one path's text.
func onName(sig, doc, example string, f func(name string) interp.Value) interp.Builtin {
	return pure(sig, doc, example, func(args []interp.Value) interp.Value { return f(nameOf(args[0])) })
}

func pathBuiltins() []interp.Builtin {
	isAbsolute := func(name string) interp.Value { return interp.Bool(filepath.IsAbs(name)) }
	asBytes := func(name string) interp.Value { return interp.Bytes([]byte(name)) }
	return []interp.Builtin{
		pure("(path? v) -> boolean", "Tells whether v is a path.", `(path? "a") => #f`,
			func(args []interp.Value) interp.Value { return interp.Bool(isPath(args[0])) }),
		pure("(path-string? v) -> boolean", "Tells whether v is a path, or a string that can name a file.", `(path-string? "") => #f`,
			func(args []interp.Value) interp.Value {
				return interp.Bool(args[0].Kind() != interp.KindSymbol && isPathString(args[0]))
			}),
		fn("(string->path s:string) -> path", "Makes a path.", `(string->path "a/b") => #<path:a/b>`, toPath),
		fn("(bytes->path b:bytes) -> path", "Makes a path, which need not be UTF-8.", `(bytes->path #"a") => #<path:a>`, toPath),
		fn("(string->path-element s:string) -> path", "Makes a path that must be one name.", `(string->path-element "a") => #<path:a>`,
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				if !isElement(args[0].Text()) {
					return interp.Void, interp.ContractErrorf("cannot be converted to a path element\n  path: %s", args[0])
				}
				return toPath(in, args)
			}),
		onName("(path->string p:path) -> string", "The text of a path.", `(path->string (build-path "a" "b")) => "a/b"`, interp.String),
		onName("(path-element->string p:path) -> string", "The text of a path that is one name.", `(path-element->string (build-path "a")) => "a"`, interp.String),
		onName("(path->bytes p:path) -> bytes", "The bytes of a path.", `(path->bytes (build-path "a")) => #"a"`, asBytes),
		fn("(build-path base:path-string|step more:path-string|step ...) -> path", "Joins paths. 'up and 'same stand for .. and a dot.",
			`(build-path "a" 'up "b.cl") => #<path:a/../b.cl>`, buildPath),
		onName("(absolute-path? p:path|string) -> boolean", "Tells whether p starts at the root.", `(absolute-path? "/a") => #t`, isAbsolute),
		onName("(complete-path? p:path|string) -> boolean", "Tells whether p starts at the root.", `(complete-path? "a") => #f`, isAbsolute),
		onName("(relative-path? p:path|string) -> boolean", "Tells whether p starts at the current directory.", `(relative-path? "a") => #t`,
			func(name string) interp.Value { return interp.Bool(name != "" && !filepath.IsAbs(name)) }),
		fn("(path->complete-path p:path-string [base:path-string]) -> path", "Puts base, or the current directory, before a relative path.",
			`(path->complete-path "b" "/a") => #<path:/a/b>`, completePath),
		onName("(path->directory-path p:path-string) -> path", "Ends p with a separator.", `(path->directory-path "a") => #<path:a/>`,
			func(name string) interp.Value { return interp.Path(asDirectory(name)) }),
		fn("(simplify-path p:path-string [complete?=#t]) -> path", "Removes dots and doubled separators. Unless told not to, it completes a path that has dots.",
			`(simplify-path "/a/./b/../c") => #<path:/a/c>`,
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				name := nameOf(args[0])
				if elements := explode(name); args[1].Truthy() && (slices.Contains(elements, "..") || slices.Contains(elements, ".")) {
					name = complete(in, name)
				}
				return interp.Path(simplify(name)), nil
			}),
		onName("(cleanse-path p:path-string) -> path", "Removes doubled separators.", `(cleanse-path "a//b") => #<path:a/b>`,
			func(name string) interp.Value { return interp.Path(cleanse(name)) }),
		onName("(split-path p:path-string) -> base name directory?", "Takes the last name off p. The base is 'relative where nothing stands before it, and #f for the root.",
			`(split-path "a/b") => #<path:a/> #<path:b> #f`, splitPath),
		onName("(explode-path p:path-string) -> list", "The names in p.", `(explode-path "a/../b") => '(#<path:a> up #<path:b>)`,
			func(name string) interp.Value { return listOf(explode(name), elementValue) }),
		fn("(path-replace-extension p:path-string extension:string|bytes) -> path", "Gives p another extension.",
			`(path-replace-extension "a.cl" ".bin") => #<path:a.bin>`, replaceExtension),
		fn("(path-replace-suffix p:path-string extension:string|bytes) -> path", "The older name of path-replace-extension.",
			`(path-replace-suffix "a.cl" "") => #<path:a>`, replaceExtension),
		fn("(path-add-extension p:path-string extension:string|bytes [separator:string|bytes=_]) -> path", "Adds an extension, and puts the separator for the dot of the old one.",
			`(path-add-extension "a.cl" ".bin") => #<path:a_cl.bin>`,
			func(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
				return withExtension(nameOf(args[0]), func(old string) string {
					return strings.Replace(old, ".", args[2].Or(interp.String("_")).Text(), 1) + args[1].Text()
				})
			}),
		pure("(path<? a:path more:path ...) -> boolean", "Tells whether the paths are in rising order.", `(path<? (build-path "a") (build-path "b")) => #t`,
			func(args []interp.Value) interp.Value {
				for i := 1; i < len(args); i++ {
					if nameOf(args[i-1]) >= nameOf(args[i]) {
						return interp.False
					}
				}
				return interp.True
			}),
	}
}

func listOf(names []string, convert func(string) interp.Value) interp.Value {
	items := make([]interp.Value, len(names))
	for i, name := range names {
		items[i] = convert(name)
	}
	return interp.List(items...)
}

func toPath(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	return checkedPath(args[0].Text())
}

func checkedPath(name string) (interp.Value, error) {
	if name == "" {
		return interp.Void, interp.ContractErrorf("path string is empty")
	} else if strings.Contains(name, "\x00") {
		return interp.Void, interp.ContractErrorf("path string contains a nul character\n  path string: %s", interp.String(name))
	}
	return interp.Path(name), nil
}

func isElement(name string) bool {
	_, element, isDirectory := split(name)
	return element == name && !isDirectory
}

func buildPath(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	var joined strings.Builder
	for i, arg := range args {
		name := nameOf(arg)
		if i > 0 && filepath.IsAbs(name) {
			return interp.Void, interp.ContractErrorf("absolute path cannot be added to a path\n  absolute path: %s\n  base path: %s", name, &joined)
		}
		if i < len(args)-1 {
			name = asDirectory(name)
		}
		if err := in.Reserve(joined.Len()+len(name), 1); err != nil {
			return interp.Void, err
		}
		joined.WriteString(name)
	}
	return interp.Path(joined.String()), nil
}

func completePath(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	name := nameOf(args[0])
	if args[1] == interp.Absent || filepath.IsAbs(name) {
		return interp.Path(complete(in, name)), nil
	} else if !filepath.IsAbs(nameOf(args[1])) && hasSystem(in) {
		return interp.Void, interp.ArgumentError("complete-path?", args[1])
	}
	return interp.Path(asDirectory(nameOf(args[1])) + name), nil
}

func splitPath(name string) interp.Value {
	switch base, element, isDirectory := split(name); {
	case element == "":
		return interp.Values(interp.False, interp.Path(separator), interp.True)
	case base == "":
		return interp.Values(interp.Symbol("relative"), elementValue(element), interp.Bool(isDirectory))
	default:
		return interp.Values(interp.Path(cleanse(base)), elementValue(element), interp.Bool(isDirectory))
	}
}

// cleanse removes doubled separators.
func cleanse(name string) string {
	return string(slices.CompactFunc([]byte(name), func(a, b byte) bool { return os.IsPathSeparator(a) && os.IsPathSeparator(b) }))
}

// extension is that of one name, with its dot. A leading dot starts none.
func extension(element string) string {
	if element == "" || element == ".." {
		return ""
	}
	return filepath.Ext(element[1:])
}

func replaceExtension(_ *interp.Interp, args []interp.Value) (interp.Value, error) {
	return withExtension(nameOf(args[0]), func(string) string { return args[1].Text() })
}

func withExtension(name string, replace func(old string) string) (interp.Value, error) {
	base, element, _ := split(name)
	if !isElement(element) {
		return interp.Void, interp.ContractErrorf("cannot add an extension to a root or a dot\n  path: %s", name)
	}
	old := extension(element)
	return checkedPath(cleanse(base) + strings.TrimSuffix(element, old) + replace(old))
}

func fileName(name string) string {
	if _, element, isDirectory := split(name); !isDirectory {
		return element
	}
	return ""
}

func pathOrFalse(name string) interp.Value {
	if name == "" {
		return interp.False
	}
	return interp.Path(name)
}

func extensionOrFalse(dotted string, skip int) interp.Value {
	if len(dotted) < len(".x") {
		return interp.False
	}
	return interp.Bytes([]byte(dotted[skip:]))
}

func pathLibraryBuiltins() []interp.Builtin {
	return []interp.Builtin{
		onName("(file-name-from-path p:path-string) -> path or #f", "The last name in p, unless p is written as a folder.", `(file-name-from-path "a/b.cl") => #<path:b.cl>`,
			func(name string) interp.Value { return pathOrFalse(fileName(name)) }),
		onName("(path-only p:path-string) -> path or #f", "The folder part of p.", `(path-only "a/b.cl") => #<path:a/>`,
			func(name string) interp.Value { return pathOrFalse(strings.TrimSuffix(name, fileName(name))) }),
		onName("(path-get-extension p:path-string) -> bytes or #f", "The extension of p, with its dot.", `(path-get-extension "a.tar.gz") => #".gz"`,
			func(name string) interp.Value {
				_, element, _ := split(name)
				return extensionOrFalse(extension(element), 0)
			}),
		onName("(filename-extension p:path-string) -> bytes or #f", "The extension of p, without its dot.", `(filename-extension "a.cl") => #"cl"`,
			func(name string) interp.Value { return extensionOrFalse(filepath.Ext(fileName(name)), 1) }),
		pure("(path-has-extension? p:path-string extension:string|bytes) -> boolean", "Tells whether the last name in p ends so.", `(path-has-extension? "a.cl" ".cl") => #t`,
			func(args []interp.Value) interp.Value {
				stem, found := strings.CutSuffix(fileName(nameOf(args[0])), args[1].Text())
				return interp.Bool(found && stem != "")
			}),
		pure("(path-element? v) -> boolean", "Tells whether v is a path that is one name.", `(path-element? (build-path "a" "b")) => #f`,
			func(args []interp.Value) interp.Value {
				return interp.Bool(isPath(args[0]) && isElement(strings.TrimRightFunc(nameOf(args[0]), isSeparator)))
			}),
		fn("(simple-form-path p:path-string) -> path", "Completes and simplifies p.", `(simple-form-path "/a/../b") => #<path:/b>`,
			func(in *interp.Interp, args []interp.Value) (interp.Value, error) {
				return interp.Path(simplify(complete(in, nameOf(args[0])))), nil
			}),
		trusted("(normalize-path p:path-string) -> path", "Completes p and follows its links. All but its last name must exist.", `(normalize-path "/./") => #<path:/>`, normalizePath),
		pure("(find-relative-path base:path-string p:path-string [#:more-than-root? more-than-root?=#f] [#:more-than-same? more-than-same?=#t]) -> path",
			"The way from the folder base to p. Both must be simplified.", `(find-relative-path "/a/b" "/a/c") => #<path:../c>`, findRelativePath),
	}
}

func normalizePath(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	name := complete(in, nameOf(args[0]))
	resolved, err := filepath.EvalSymlinks(name)
	if base, element, _ := split(name); os.IsNotExist(err) {
		resolved, err = filepath.EvalSymlinks(base)
		resolved = filepath.Join(resolved, element)
	}
	if endsWithSeparator(name) {
		resolved = asDirectory(resolved)
	}
	return interp.Path(resolved), failure(in, "cannot normalize the path", name, err)
}

func findRelativePath(args []interp.Value) interp.Value {
	name := nameOf(args[1])
	from, to := explode(nameOf(args[0])), explode(name)
	shared := 0
	for shared < min(len(from), len(to)) && from[shared] == to[shared] {
		shared++
	}
	steps := append(slices.Repeat([]string{".."}, len(from)-shared), to[shared:]...)
	switch {
	case shared == 0, shared == 1 && isSet(args[2]), len(steps) == 0 && args[3].Truthy():
		return args[1]
	case len(steps) == 0:
		return interp.Path(".")
	}
	return interp.Path(strings.Join(steps, separator))
}

const runtimePathSource = `
(define-syntax-rule (define-runtime-path id path) (define id (%beside-script path)))
(define-syntax-rule (define-runtime-paths (id ...) paths) (define-values (id ...) (apply values (map %beside-script (call-with-values (λ () paths) list)))))
(define-syntax-rule (define-runtime-path-list id paths) (define id (map %beside-script paths)))`

func runtimePathBuiltins() []interp.Builtin {
	return []interp.Builtin{
		lisp("(define-runtime-path id path)", "Defines id as a complete path, where path is relative to the folder of this source file.",
			`(define-runtime-path source "add.cl") (complete-path? source) => #t`),
		lisp("(define-runtime-paths (id ...) paths)", "Is define-runtime-path for each of several values.",
			`(define-runtime-paths (a b) (values "a" "/b")) b => #<path:/b>`),
		lisp("(define-runtime-path-list id paths)", "Is define-runtime-path for a list of paths.", `(define-runtime-path-list all '("/a")) all => '(#<path:/a>)`),
		{Sig: "(%beside-script p)", Fn: besideScript},
	}
}

func besideScript(in *interp.Interp, args []interp.Value) (interp.Value, error) {
	name := nameOf(args[0])
	if !isPathString(args[0]) {
		return interp.Void, &interp.Error{Message: "define-runtime-path: expected a path or a string, given " + args[0].String()}
	} else if filepath.IsAbs(name) {
		return interp.Path(name), nil
	}
	// A script's name is relative to the process's directory, whatever current-directory is by now.
	folder := filepath.Dir(in.Site().File())
	if absolute, err := filepath.Abs(folder); err == nil && hasSystem(in) {
		folder = absolute
	}
	return interp.Path(asDirectory(folder) + name), nil
}
