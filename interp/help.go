package interp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/interp/internal/compile"
	"github.com/clrepl/clrepl/interp/internal/ir"
	"github.com/clrepl/clrepl/interp/internal/library"
	"github.com/clrepl/clrepl/interp/internal/source"
	"github.com/clrepl/clrepl/interp/internal/syntax"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

// Help is what the declaration of a builtin, or the definition of a script's procedure, says of it.
type Help struct {
	Name, Module, Sig, Doc, Example string
	// Pos is where a script defined it. Doc is then the comment just above.
	Pos Position
}

func helpOf(l *library.Library, d *library.Decl) Help {
	return Help{Name: d.Name(), Module: l.Name, Sig: d.Sig, Doc: d.Doc, Example: d.Example}
}

// Help describes the builtin or procedure that name refers to at the prompt.
func (in *Interp) Help(name string) (help Help, ok bool) {
	if l, d := in.world.Declaration(name); d != nil {
		return helpOf(l, d), true
	}
	v, ok := in.world.Lookup(name)
	if closure := vm.AsClosure(v); ok && closure != nil {
		lambda := closure.Proto.Source.(*compile.Source).Lambda
		return Help{Name: name, Sig: ir.Usage(name, lambda), Doc: commentAbove(lambda.Pos), Pos: Position{lambda.Pos}}, true
	} else if native := vm.AsNative(v); ok && native != nil && native.Text != "" {
		help = Help{Name: name, Sig: strings.Replace(native.Text, native.Name, name, 1)}
		if data, ok := native.Data.(fmt.Stringer); ok {
			help.Doc = data.String()
		}
		return help, true
	}
	return Help{}, false
}

// commentAbove is the text of the comment lines that come straight before the line of pos.
func commentAbove(pos source.Pos) string {
	if pos.File == nil {
		return ""
	}
	lines := strings.Split(pos.File.Text[:pos.Offset], "\n")
	var words []string
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, ";") {
			break
		}
		words = append(strings.Fields(strings.TrimLeft(line, ";")), words...)
	}
	return strings.Join(words, " ")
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

// ModuleHelp describes a module that scripts can require.
type ModuleHelp struct {
	Name, Doc string
	Includes  []string // modules whose names it provides too
}

// Modules describes every module, the language's own first.
func (in *Interp) Modules() []ModuleHelp {
	var all []ModuleHelp
	for _, l := range in.world.Libraries() {
		i := slices.IndexFunc(all, func(m ModuleHelp) bool { return m.Name == l.Name })
		if i < 0 {
			i, all = len(all), append(all, ModuleHelp{Name: l.Name})
		}
		all[i].Doc, all[i].Includes = cmp.Or(all[i].Doc, l.Doc), append(all[i].Includes, l.Includes...)
	}
	return all
}

// Names lists, in order, what can be written at the prompt: the builtins and the scripts' definitions.
func (in *Interp) Names() []string { return in.world.Names() }

// Unbound lists, in order, the names that code at the prompt has mentioned and nothing has defined.
func (in *Interp) Unbound() []string { return in.world.Unbound() }

// Expand shows what the forms of src expand to, for people, in lines of about this width. Nothing
// runs or is defined.
func (in *Interp) Expand(ctx context.Context, name, src string, width int) (string, error) {
	var text strings.Builder
	_, err := in.run(ctx, func() (value.Value, error) {
		file, err := syntax.Decode(name, []byte(src))
		if err != nil {
			return value.Void, err
		}
		exprs, err := in.world.Expansion(file)
		for _, e := range exprs {
			text.WriteString(ir.Print(e, width) + "\n")
		}
		return value.Void, err
	})
	return text.String(), err
}
