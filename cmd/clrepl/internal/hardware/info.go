package hardware

import (
	"errors"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/console"
)

// WriteInfo writes a table of every query that the driver answers for the object. For a kernel or
// a program that includes the queries about its first device.
func WriteInfo(out *console.Output, object opencl.Object) error {
	var answers []opencl.Info
	var firstErr error
	ask := func(keys []opencl.InfoKey, query func(opencl.InfoKey) (opencl.Info, error)) {
		for _, key := range keys {
			// Some queries are for newer versions, or other sorts of the object.
			if info, err := query(key); err == nil {
				answers = append(answers, info)
			} else if firstErr == nil || errors.Is(err, opencl.ErrCrashed) {
				firstErr = err
			}
		}
	}
	ask(object.Kind().InfoKeys(), object.Info)
	switch o := object.(type) {
	case *opencl.Kernel:
		ask(keysOf("cl_kernel_work_group_info"), func(key opencl.InfoKey) (opencl.Info, error) { return o.WorkGroupInfo(o.Program().Devices()[0], key) })
	case *opencl.Program:
		ask(keysOf("cl_program_build_info"), func(key opencl.InfoKey) (opencl.Info, error) { return o.BuildInfo(o.Devices()[0], key) })
	}
	if len(answers) == 0 && firstErr != nil || errors.Is(firstErr, opencl.ErrCrashed) {
		return firstErr
	}
	const widestColumn = 40
	column := 0
	for _, info := range answers {
		column = min(max(column, len(info.Key.String())), widestColumn)
	}
	fmt.Fprintln(out, out.Paint(console.Bold, object.String()))
	for _, info := range answers {
		name, text := fmt.Sprintf("%-*s  ", column, info.Key), describe(info)
		if strings.Contains(strings.TrimSpace(text), "\n") { // source or a log
			text = "\n    " + strings.ReplaceAll(strings.Trim(text, "\n"), "\n", "\n    ")
		} else if text = console.Wrap(text, len(name), out.Width()); widestLine(text, len(name)) > out.Width() {
			text = "\n    " + console.Wrap(text, 4, out.Width())
		}
		fmt.Fprintln(out, strings.TrimRight(name+text, " "))
	}
	return nil
}

// widestLine is the most columns that a line takes, of text that starts at this column.
func widestLine(text string, column int) (widest int) {
	for line := range strings.SplitSeq(text, "\n") {
		widest, column = max(widest, column+console.TextWidth(line)), 0
	}
	return widest
}

func keysOf(group string) (keys []opencl.InfoKey) {
	for c := range opencl.Constants() {
		if c.Group == group {
			keys = append(keys, opencl.InfoKey(c.Value))
		}
	}
	return keys
}

func describe(info opencl.Info) string {
	switch v := info.Value().(type) {
	case nil:
		return "none"
	case bool:
		return map[bool]string{true: "yes", false: "no"}[v]
	case uint64:
		return withUnit(info.Key, v)
	case []byte:
		return fmt.Sprintf("%x", v)
	case [][]byte:
		return join(v, func(binary []byte) string { return Bytes(uint64(len(binary))) })
	case []int:
		return join(v, func(n int) string { return withUnit(info.Key, uint64(n)) })
	case []string:
		return join(v, func(name string) string { return name })
	case []opencl.NameVersion:
		return join(v, opencl.NameVersion.String)
	case []opencl.Object:
		return join(v, opencl.Object.String)
	default:
		return fmt.Sprint(v)
	}
}

func join[T any](items []T, show func(T) string) string {
	if len(items) == 0 {
		return "none"
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = show(item)
	}
	return strings.Join(texts, ", ")
}

// withUnit is n in the unit that the specification gives the query.
func withUnit(key opencl.InfoKey, n uint64) string {
	name := key.String()
	has := func(part string) bool { return strings.Contains(name, part) }
	switch {
	case has("_CLOCK_FREQUENCY"):
		return fmt.Sprint(n, " MHz")
	case has("_TIMER_RESOLUTION"), has("CL_PROFILING_COMMAND_"):
		return fmt.Sprint(n, " ns")
	case has("_BASE_ADDR_ALIGN"), has("_ADDRESS_BITS"):
		return fmt.Sprint(n, " bits")
	case has("_IMAGE_MAX_BUFFER_SIZE"), has("_IMAGE_PITCH_ALIGNMENT"), has("_IMAGE_BASE_ADDRESS_ALIGNMENT"),
		has("_IMAGE") && (has("_WIDTH") || has("_HEIGHT") || has("_DEPTH")):
		return fmt.Sprint(n, " pixels")
	case has("_WORK_"), has("_ARRAY_SIZE"):
	case has("_SIZE"), has("_PITCH"), has("_OFFSET"), has("_ALIGNMENT"):
		return Bytes(n)
	case has("_VENDOR_ID"), has("_HOST_PTR"):
		return fmt.Sprintf("%#x", n)
	}
	return fmt.Sprint(n)
}
