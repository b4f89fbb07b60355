package value

import (
	"runtime"
	"strings"
	"sync"
	"unsafe"
	"weak"
)

// interned has a weak.Pointer to the one copy of each name that a symbol or a keyword holds.
var interned sync.Map

// intern gives a *string that is the same for equal names, for as long as anything refers to it.
func intern(name string) unsafe.Pointer {
	for {
		entry, found := interned.Load(name)
		if found {
			if canonical := entry.(weak.Pointer[string]).Value(); canonical != nil {
				return unsafe.Pointer(canonical)
			}
			interned.CompareAndDelete(name, entry) // its clean-up has yet to run
		}
		key := strings.Clone(name) // name may be a part of a large text
		canonical := new(key)
		added := weak.Make(canonical)
		if _, lost := interned.LoadOrStore(key, added); !lost {
			runtime.AddCleanup(canonical, func(key string) { interned.CompareAndDelete(key, added) }, key)
			return unsafe.Pointer(canonical)
		}
	}
}
