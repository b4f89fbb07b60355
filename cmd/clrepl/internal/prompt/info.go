package prompt

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

// builtin is the builtin of this name, even if the user has a variable that hides it.
func (s *Session) builtin(ctx context.Context, name string) (interp.Value, error) {
	return s.Interp.Eval(ctx, s.source, "(eval '"+name+" (make-base-namespace))")
}

func (s *Session) info(ctx context.Context, arg argument) error {
	info, err := s.builtin(ctx, "info")
	if err != nil {
		return err
	}
	return s.Interp.EvalEach(ctx, s.source, arg.line, arg.code, func(_ string, object interp.Value) error {
		table, err := s.Interp.Apply(info, object)
		if err == nil {
			s.showFacts(object, table)
		}
		return err
	})
}

func (s *Session) showFacts(object, table interp.Value) {
	const widestColumn = 39
	out, facts, column := s.Console.Out, map[string]interp.Value{}, 0
	for name, v := range table.Entries {
		facts[name.Text()], column = v, min(max(column, len(name.Text())), widestColumn)
	}
	if _, isArray := facts["shape"]; !isArray { // whose printed form is its elements
		fmt.Fprintln(out, out.Paint(console.Bold, object.String()))
	}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		label, text := fmt.Sprintf("%-*s  ", column, name), describeFact(name, facts[name])
		tooLong := func(word string) bool { return len(label)+console.TextWidth(word) > out.Width() }
		switch {
		case strings.Contains(text, "\n"): // source or a log
			label, text = name, indent("\n"+text, "    ")
		case slices.ContainsFunc(strings.Fields(text), tooLong):
			label, text = name, "\n    "+console.Wrap(text, 4, out.Width())
		default:
			text = console.Wrap(text, len(label), out.Width())
		}
		fmt.Fprintln(out, strings.TrimRight(label+text, " "))
	}
}

func describeFact(name string, v interp.Value) string {
	if n, ok := v.Uint64(); ok {
		return withUnit(name, n)
	}
	switch v.Kind() {
	case interp.KindBool:
		return map[bool]string{true: "yes", false: "no"}[v.Truthy()]
	case interp.KindNull:
		return "none"
	case interp.KindString, interp.KindSymbol:
		return v.Text()
	case interp.KindBytes:
		return wording.Bytes(len(v.Bytes()))
	case interp.KindPair:
		items, _ := v.Items()
		texts := make([]string, len(items))
		for i, item := range items {
			if texts[i] = item.String(); item.Kind() != interp.KindPair {
				texts[i] = describeFact(name, item)
			}
		}
		return strings.Join(texts, ", ")
	}
	return v.String()
}

// withUnit is n in the unit that OpenCL's specification gives the query of this name.
func withUnit(name string, n uint64) string {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case has("work-", "array-size", "vector-width", "warp-", "wavefront-", "simd-", "sub-group-", "bank-", "command-buffer-"):
	case has("clock-frequency"):
		return fmt.Sprint(n, " MHz")
	case has("timer-resolution", "command-"):
		return fmt.Sprint(n, " ns")
	case has("base-addr-align", "address-bits"):
		return fmt.Sprint(n, " bits")
	case has("image-max-buffer-size", "image-pitch-alignment", "image-base-address-alignment", "width", "height", "depth"):
		return fmt.Sprint(n, " pixels")
	case has("size", "pitch", "offset", "align"):
		return wording.Bytes(n)
	case has("vendor-id", "host-ptr"):
		return fmt.Sprintf("%#x", n)
	}
	return fmt.Sprint(n)
}
