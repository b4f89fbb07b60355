package loader

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/expand"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

var languages = []string{"racket", "racket/base", "scheme", "scheme/base"}

// A program is the forms of a file, and the language if it is a Racket module.
type program struct {
	language *syntax.Node
	forms    []*syntax.Node
}

// NewReader reads file, noting where its string literals are.
func (l *Loader) NewReader(file *source.File) *syntax.Reader {
	r := syntax.NewReader(file)
	r.OnText = l.files.NoteText
	return r
}

func (l *Loader) read(file *source.File) (p program, err error) {
	r := l.NewReader(file)
	if name, pos := r.Lang(); slices.Contains(languages, name) {
		p.language = syntax.NewAtom(value.Symbol(name), pos)
	} else if name != "" {
		const known = "racket, racket/base and scheme, alone or after at-exp"
		return p, exn.Plain(exn.Unsupported, "#lang: clrepl has %s, not %s", known, name).At(pos)
	}
	p.forms, err = r.All()
	return p, err
}

// isModuleForm reports whether p is one (module name language form ...).
func (p program) isModuleForm() bool {
	return p.language == nil && len(p.forms) == 1 && isCall(p.forms[0], "module") && len(p.forms[0].Items) >= 3
}

func isCall(n *syntax.Node, name string) bool {
	return n.IsList() && len(n.Items) > 0 && n.Items[0].Spelled(name)
}

// compile makes and keeps the module of a file.
func (l *Loader) compile(name string, which instance, p program) (*expand.Module, error) {
	if p.isModuleForm() {
		p = program{language: p.forms[0].Items[2], forms: p.forms[0].Items[3:]}
	}
	m := &expand.Module{Name: name, Phase: which.phase}
	l.modules[which], l.compiling[which.key] = m, true
	defer delete(l.compiling, which.key)
	if err := l.CompileModule(m, p.language, p.forms); err != nil {
		delete(l.modules, which)
		return nil, err
	}
	return m, nil
}

// File is part of expand.Loader.
func (l *Loader) File(path, from string, phase int) (*expand.Module, error) {
	name, key := l.files.Locate(path, from)
	which := instance{key, phase}
	if m := l.modules[which]; m != nil && m.Compiled {
		return m, nil
	} else if l.compiling[key] {
		return nil, exn.New(exn.Fail, "cycle in loading: %s requires itself, directly or not", name).From("require")
	}
	file, err := l.files.Read(name)
	if err != nil {
		return nil, exn.Wrap(err).From("require")
	}
	p, err := l.read(file)
	if err != nil {
		return nil, err
	}
	return l.compile(name, which, p)
}

// ForgetFiles has each file loaded anew when it is next required.
func (l *Loader) ForgetFiles() { clear(l.modules) }

// IsMissing is part of expand.Loader.
func (l *Loader) IsMissing(path, from string) bool {
	name, _ := l.files.Locate(path, from)
	_, err := l.files.Read(name)
	return errors.Is(err, fs.ErrNotExist)
}

// RunFile runs file in the namespace, and gives the results of its last form. A Racket module's
// names are then copied there. If complete, an unbound name is reported before anything runs.
func (l *Loader) RunFile(file *source.File, namespace *Scope, complete bool) (*expand.Module, value.Value, error) {
	p, err := l.read(file)
	if err != nil {
		return nil, value.Void, err
	}
	if p.language != nil || complete && p.isModuleForm() {
		m, err := l.runModule(file.Name, p, namespace)
		return m, value.Void, err
	}
	// What a load defines is not known until it has run, so the forms after it wait.
	for forms := p.forms; ; {
		end := 1 + slices.IndexFunc(forms, func(n *syntax.Node) bool { return isCall(n, "load") })
		if end == 0 || end == len(forms) {
			m, err := l.CompileForms(file.Name, namespace, forms, complete && end == 0)
			if err != nil {
				return nil, value.Void, err
			}
			result, err := l.Run(m)
			return m, result, err
		}
		if _, err := l.Eval(file.Name, namespace, forms[:end]...); err != nil {
			return nil, value.Void, err
		}
		forms = forms[end:]
	}
}

func (l *Loader) runModule(name string, p program, namespace *Scope) (*expand.Module, error) {
	_, key := l.files.Locate(name, "")
	m, err := l.compile(name, instance{key: key}, p)
	if err != nil {
		return nil, err
	}
	_, err = l.Run(m)
	m.CopyNames(namespace)
	return m, err
}
