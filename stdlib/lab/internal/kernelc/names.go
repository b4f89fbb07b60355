package kernelc

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/internal/dtype"
)

const maxNameLength = 40 // PoCL names files after kernels

// claimed matches the functions that generated code calls, and what drivers define as macros or types.
// Macros in capitals need no listing, as our names have none.
var claimed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((cl|cles|clk|pocl|get|convert|as|atom|atomic|memory)_.*|v(load|store).*|.*_t|` +
		`(bool|quad|u?char|u?short|u?int|u?long|half|float|double)\d+x\d+|` +
		`abs|fabs|min|max|sqrt|exp|log|pow|pown|a?(sin|cos|tan)h?|atan2|floor|ceil|rint|trunc|fmod|fma|isnan|isinf|isfinite|` +
		`clz|popcount|degrees|radians|barrier|linux|unix|i386|defined|main|printf|accel)$`)
})

func isWordRune(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// words is name in lower case, with one underscore for each run of what C does not allow.
func words(name string) string {
	name = strings.ToLower(strings.ReplaceAll(name, "->", "-to-"))
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '_' || !isWordRune(r) }), "_")
	if name == "" {
		return "v"
	}
	return name[:min(len(name), maxNameLength)]
}

// identifier spells name so that it hides nothing that the code needs.
func (u *unit) identifier(name string) string {
	id := dtype.Identifier(words(name))
	if id == u.request.Name || strings.HasPrefix(id, u.request.Name+"_") {
		id = "my_" + id
	}
	if claimed().MatchString(id) {
		id += "_"
	}
	return id
}

func numbered(base string, n int) string {
	if n == 1 {
		return base
	}
	return strings.TrimSuffix(base, "_") + "_" + strconv.Itoa(n)
}

// share takes base, or base with a number, for the whole source.
func (u *unit) share(base string) string {
	for n := 1; ; n++ {
		if id := numbered(base, n); !u.shared[id] {
			u.shared[id] = true
			return id
		}
	}
}

// localName is a new name within the function that is being written.
func (u *unit) localName(name string) string {
	base := u.identifier(name)
	for {
		u.fn.counts[base]++
		if id := numbered(base, u.fn.counts[base]); !u.fn.names[id] && !u.reserved[id] {
			u.fn.names[id] = true
			return id
		}
	}
}

// sharedName is a new name that means the same in every function.
func (u *unit) sharedName(name string) string {
	id := u.share(u.identifier(name))
	if !u.reserved[id] {
		u.reserved[id], u.stale = true, true // a local may have it already
	}
	return id
}

// fileName is a new name for a function.
func (u *unit) fileName(name string) string { return u.share(u.request.Name + "_" + words(name)) }
