package prompt

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
)

func (c commands) info(ctx context.Context, arg repl.Entry, out io.Writer) error {
	info, err := c.builtin(ctx, "info")
	if err != nil {
		return err
	}
	return c.in.EvalEach(ctx, arg.Source, arg.Line, arg.Text, func(_ string, object interp.Value) error {
		facts, err := c.in.Apply(info, object)
		if err != nil {
			return err
		}
		return repl.Show(out, factTable(object, facts))
	})
}

func factTable(object, hash interp.Value) repl.Table {
	facts := map[string]interp.Value{}
	for name, v := range hash.Entries {
		facts[name.Text()] = v
	}
	var table repl.Table
	if _, isArray := facts["shape"]; !isArray { // An array would print as its elements.
		table.Title = object.String()
	}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		table.Rows = append(table.Rows, []string{name, describeFact(name, facts[name])})
	}
	return table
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
	case has("work-", "array-size", "vector-width", "warp-", "wavefront-", "simd-", "sub-group-", "bank-",
		"command-buffer-"):
	case has("clock-frequency"):
		return fmt.Sprint(n, " MHz")
	case has("timer-", "command-"):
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
