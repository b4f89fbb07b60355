package interp

import (
	"github.com/clrepl/clrepl/interp/internal/library"
)

// Help is what the declaration of a builtin says of it.
type Help struct {
	Name, Module, Sig, Doc, Example string
}

func helpOf(l *library.Library, d *library.Decl) Help {
	return Help{Name: d.Name(), Module: l.Name, Sig: d.Sig, Doc: d.Doc, Example: d.Example}
}

// Help describes the builtin that name refers to at the prompt.
func (in *Interp) Help(name string) (help Help, ok bool) {
	l, d := in.world.Declaration(name)
	if d == nil {
		return Help{}, false
	}
	return helpOf(l, d), true
}

// Builtins describes every builtin of every module, in the order of their declarations.
func (in *Interp) Builtins() []Help {
	var all []Help
	for _, l := range in.world.Libraries() {
		for decls, i := l.All(), 0; i < len(decls); i++ {
			if !library.IsPrivate(decls[i].Name()) {
				all = append(all, helpOf(l, &decls[i]))
			}
		}
	}
	return all
}

// Names lists, in order, what can be written at the prompt: the builtins and the scripts' definitions.
func (in *Interp) Names() []string { return in.world.Names() }
