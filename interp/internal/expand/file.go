package expand

import (
	"slices"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
)

var languages = []string{"racket", "racket/base", "scheme", "scheme/base"}

// readFile gives the forms of file, and the language if it is a Racket module.
func (w *World) readFile(file *source.File) (language *syntax.Node, forms []*syntax.Node, err error) {
	r := w.NewReader(file)
	name, pos := r.Lang()
	if name != "" && !slices.Contains(languages, name) {
		return nil, nil, exn.Plain(exn.Unsupported, "#lang: clrepl has racket, racket/base and scheme, not %s", name).At(pos)
	}
	if forms, err = readAll(r); err != nil {
		return nil, nil, err
	}
	if name != "" {
		return syntax.NewAtom(value.Symbol(name), pos), forms, nil
	}
	return nil, forms, nil
}

// isModuleForm reports whether forms are one (module name language form ...).
func isModuleForm(forms []*syntax.Node) bool {
	return len(forms) == 1 && forms[0].IsList() && len(forms[0].Items) >= 3 && forms[0].Items[0].Spelled("module")
}

// compileFile compiles m from a file's forms. With no language it sees every library.
func (w *World) compileFile(m *Module, language *syntax.Node, forms []*syntax.Node) (err error) {
	if language == nil && isModuleForm(forms) {
		language, forms = forms[0].Items[2], forms[0].Items[3:]
	}
	m.scope, m.complete, m.prints = &Scope{top: &top{}}, true, language != nil
	defer recoverBailout(&err)
	x := &expander{World: w, module: m}
	if language == nil {
		m.scope.top.libraries = w.libraries
	} else {
		x.require(x.coreName("module", language), language)
	}
	x.compileModule(forms)
	return nil
}

// fileModule is the module in the file that path names from within the file from.
func (w *World) fileModule(path, from string) (*Module, error) {
	name, key := w.files.Locate(path, from)
	if m := w.modules[key]; m != nil {
		if !m.compiled {
			return nil, exn.New(exn.Fail, "cycle in loading: %s requires itself, directly or not", name).From("require")
		}
		return m, nil
	}
	file, err := w.files.Read(name)
	if err != nil {
		return nil, exn.Wrap(err).From("require")
	}
	language, forms, err := w.readFile(file)
	if err != nil {
		return nil, err
	}
	m := &Module{name: name}
	put(&w.modules, key, m)
	if err := w.compileFile(m, language, forms); err != nil {
		delete(w.modules, key)
		return nil, err
	}
	return m, nil
}

// ForgetFiles has each file loaded anew when it is next required.
func (w *World) ForgetFiles() { clear(w.modules) }

// RunFile runs file in the namespace, and gives the results of its last form. A Racket module's
// names are then copied there. If complete, an unbound name is reported before anything runs.
func (w *World) RunFile(file *source.File, namespace *Scope, complete bool) (*Module, value.Value, error) {
	language, forms, err := w.readFile(file)
	if err != nil {
		return nil, value.Void, err
	}
	if language != nil || complete && isModuleForm(forms) {
		m, err := w.runModule(file.Name, language, forms, namespace)
		return m, value.Void, err
	}
	// What a load defines is not known until it has run, so the forms after it wait.
	for {
		end := 1 + slices.IndexFunc(forms, func(n *syntax.Node) bool {
			return n.IsList() && len(n.Items) > 0 && n.Items[0].Spelled("load")
		})
		if end == 0 || end == len(forms) {
			m := &Module{name: file.Name, scope: namespace, complete: complete && end == 0}
			result, err := w.compileAndRun(m, forms)
			return m, result, err
		}
		if _, err := w.Eval(file.Name, namespace, forms[:end]...); err != nil {
			return nil, value.Void, err
		}
		forms = forms[end:]
	}
}

func (w *World) runModule(name string, language *syntax.Node, forms []*syntax.Node, namespace *Scope) (*Module, error) {
	m := &Module{name: name}
	_, key := w.files.Locate(name, "")
	put(&w.modules, key, m)
	if err := w.compileFile(m, language, forms); err != nil {
		delete(w.modules, key)
		return nil, err
	}
	_, err := w.Run(m)
	for symbol, b := range m.scope.top.imports {
		namespace.importName(symbol, b)
	}
	for _, e := range m.scope.entries {
		if b := e.binding; e.name.Alias == nil && (b.global == nil || b.global.cell.Value != value.Absent) {
			namespace.bind(e.name, b)
		}
	}
	return m, err
}

// Eval runs forms, which are from the file of this name, in the namespace. It gives the results of the last.
func (w *World) Eval(name string, namespace *Scope, forms ...*syntax.Node) (value.Value, error) {
	return w.compileAndRun(&Module{name: name, scope: namespace}, forms)
}

func (w *World) compileAndRun(m *Module, forms []*syntax.Node) (value.Value, error) {
	if err := w.compile(m, forms); err != nil {
		return value.Void, err
	}
	return w.Run(m)
}
