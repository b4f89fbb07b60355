package kernelc

import (
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/internal/cname"
)

func isWordRune(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// identifier spells name so that it hides nothing that the code needs.
func (u *unit) identifier(name string) string {
	id := cname.Fresh(name)
	if id == u.request.Name || strings.HasPrefix(id, u.request.Name+"_") {
		id = "my_" + id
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
func (u *unit) fileName(name string) string { return u.share(u.request.Name + "_" + cname.Words(name)) }
