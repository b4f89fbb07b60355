package interp

import (
	"hash/maphash"

	"github.com/clrepl/clrepl/interp/internal/source"
)

// A version is what a source file held when it was last read.
type version struct {
	digest uint64
	// isModule is set if the interpreter may be keeping a module of it.
	isModule bool
}

var digestSeed = maphash.MakeSeed()

func digestOf(data []byte) uint64 { return maphash.Bytes(digestSeed, data) }

// Edited reports whether a file that the interpreter has read as source has changed or gone since: a script, a file
// that it requires or loads, or a kernel's source or header. A host that wants nothing of the old version to remain
// then makes a new interpreter.
func (in *Interp) Edited() bool {
	for name, old := range in.files.versions {
		if in.files.differs(name, old) {
			return true
		}
	}
	return false
}

func (f *files) differs(resolved string, old version) bool {
	data, _, err := f.readBytes(resolved)
	return err != nil || digestOf(data) != old.digest
}

// forgetEditedModules has every required file loaded anew if one has been edited, as the others may depend on it.
func (in *Interp) forgetEditedModules() {
	isStale := false
	for name, old := range in.files.versions {
		if old.isModule && in.files.differs(name, old) {
			isStale = true
			delete(in.files.versions, name)
		}
	}
	if isStale {
		in.world.ForgetFiles()
	}
}

// moduleFiles is files as the loader sees it, for which any file may become a module.
type moduleFiles struct{ *files }

func (m moduleFiles) Read(name string) (*source.File, error) { return m.read(name, true) }
