package repl

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/clrepl/clrepl/internal/lisptext"
	"github.com/clrepl/clrepl/interp"
)

// resultNames are for the last results, the latest first.
var resultNames = [...]string{"^", "^^", "^^^"}

// A journal is the forms that succeeded, and the last results.
type journal struct {
	forms   []*journalForm
	recent  []result
	results int // numbered so far
	earlier int // It counts the forms that came before the current entry.

	// The names are bound from their first mention on, since a search for them loads every library.
	mentioned bool
}

// boundResults is what the sessions of one interpreter last bound resultNames to.
type boundResults map[string]interp.Value

func boundIn(in *interp.Interp) boundResults {
	return *interp.Local(in, func(*interp.Interp) *boundResults { return &boundResults{} })
}

// begin starts an entry. Another session may have bound the names to its own results since the last one.
func (j *journal) begin(in *interp.Interp) {
	j.earlier = len(j.forms)
	j.bind(in)
}

type journalForm struct {
	text    string
	results []string    // a name for each
	needed  bool        // whether a later form uses one of them
	fatal   atomic.Bool // whether the kernel that it queued crashed, or had to be stopped
}

type result struct {
	value interp.Value
	name  string
	from  *journalForm
}

// note records a form that does what a command did.
func (j *journal) note(text string) { j.forms = append(j.forms, &journalForm{text: text}) }

// record notes a form, and makes its results the last ones.
func (j *journal) record(in *interp.Interp, text string, values []interp.Value) {
	if strings.Contains(text, "^") {
		text = renameAll(text, func(name string) string {
			if i := slices.Index(resultNames[:], name); i >= 0 && i < len(j.recent) && j.owns(in, name) {
				j.recent[i].from.needed = true
				return j.recent[i].name
			}
			return name
		})
	}
	form := &journalForm{text: text}
	j.forms = append(j.forms, form)
	if !slices.ContainsFunc(values, func(v interp.Value) bool { return v != interp.Void }) {
		return
	}
	for _, v := range values {
		j.results++
		name := fmt.Sprint("^", j.results)
		form.results = append(form.results, name)
		j.recent = slices.Insert(j.recent[:min(len(j.recent), len(resultNames)-1)], 0, result{v, name, form})
	}
	j.bind(in)
}

// lastEffect is the latest form, if that is of the current entry and nothing later can depend on it.
func (j *journal) lastEffect() *journalForm {
	if len(j.forms) <= j.earlier {
		return nil
	}
	form := j.forms[len(j.forms)-1]
	if form.results != nil || strings.HasPrefix(strings.TrimLeft(form.text, "([ "), "define") {
		return nil
	}
	return form
}

// expect is told of text before it runs.
func (j *journal) expect(in *interp.Interp, text string) {
	if !j.mentioned && strings.Contains(text, "^") {
		j.mentioned = true
		j.bind(in)
	}
}

func (j *journal) bind(in *interp.Interp) {
	for i, r := range j.recent {
		if name := resultNames[i]; j.mentioned && j.owns(in, name) {
			boundIn(in)[name] = r.value
			_ = in.Define(name, r.value) // a Value needs no conversion
		}
	}
}

// owns reports whether the user has left name to stand for a result.
func (j *journal) owns(in *interp.Interp, name string) bool {
	v, defined := in.Lookup(name)
	ours, isBound := boundIn(in)[name]
	return !defined || isBound && v == ours
}

// renameAll gives text with each name that is not quoted replaced.
func renameAll(text string, rename func(string) string) string {
	var renamed strings.Builder
	done := 0
	for _, t := range lisptext.Scan(text) {
		if t.Kind == lisptext.Name && !strings.HasSuffix(text[:t.Start], "'") {
			renamed.WriteString(text[done:t.Start] + rename(text[t.Start:t.End]))
			done = t.End
		}
	}
	return renamed.String() + text[done:]
}

const scriptHeading = "; Saved from the clrepl prompt.\n"

// script is the forms as a file that runs. A script may mention no unbound name, though an entry
// may, so those get stand-ins.
func (j *journal) script(unbound []string) string {
	var body strings.Builder
	for _, form := range j.forms {
		text := form.text
		if tokens := lisptext.Scan(text); tokens[len(tokens)-1].Kind == lisptext.HereString && form.needed {
			text += "\n"
		}
		switch {
		case form.fatal.Load():
			fmt.Fprintf(&body, "#;%s\n; The form above is left out, since its kernel crashed or was stopped.\n", text)
		case !form.needed:
			fmt.Fprintln(&body, text)
		case len(form.results) == 1:
			fmt.Fprintf(&body, "(define %s %s)\n", form.results[0], text)
		default:
			fmt.Fprintf(&body, "(define-values (%s) %s)\n", strings.Join(form.results, " "), text)
		}
	}
	standIns := ""
	renameAll(body.String(), func(name string) string {
		if i := slices.Index(unbound, name); i >= 0 {
			standIns += fmt.Sprintf("(define (%s . _) (error '%[1]s \"was never defined\"))\n", name)
			unbound = slices.Delete(unbound, i, i+1)
		}
		return name
	})
	return scriptHeading + standIns + body.String()
}

// definition is the latest form that defines name.
func (j *journal) definition(name string) (text string, ok bool) {
	for _, form := range slices.Backward(j.forms) {
		var names []string
		for _, t := range lisptext.Scan(form.text) {
			if t.Kind == lisptext.Name && len(names) < 2 {
				names = append(names, form.text[t.Start:t.End])
			}
		}
		if len(names) == 2 && names[1] == name && (strings.HasPrefix(names[0], "define") || names[0] == "struct") {
			return form.text, true
		}
	}
	return "", false
}
