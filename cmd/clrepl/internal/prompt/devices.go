package prompt

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/cmd/clrepl/internal/hardware"
	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
)

func (c commands) devices(_ context.Context, _ repl.Entry, out io.Writer) error {
	devices, err := hardware.List(c.rt, "")
	if err == nil {
		hardware.WriteTable(out, devices)
	}
	return err
}

func (c commands) objects(ctx context.Context, _ repl.Entry, out io.Writer) error {
	release, err := c.builtin(ctx, "live-objects") // It first releases what is out of use.
	if err == nil {
		_, err = c.in.Call(ctx, release)
	}
	if err != nil {
		return err
	}
	width, total, events := console.ScreenOf(out).Columns, 0, 0
	live := c.rt.Live()
	for _, l := range live {
		total += l.Size
		size := ""
		if l.Size > 0 {
			size = wording.Bytes(l.Size)
		}
		if l.Object.Kind() == opencl.KindEvent {
			events++
		} else {
			fmt.Fprintln(out, console.Clip(fmt.Sprintf("%10s  %s", size, l.Object), width))
		}
	}
	if events > 0 {
		fmt.Fprintf(out, "%10s  %s\n", "", wording.Count(events, "event"))
	}
	console.Note(out, "%s, with %s of device memory", wording.Count(len(live), "object"), wording.Bytes(total))
	return nil
}

func (c commands) check(_ context.Context, arg repl.Entry, out io.Writer) error {
	switch choice := strings.TrimSpace(arg.Text); choice {
	case "on", "off":
		c.rt.SetCheck(choice == "on")
	case "":
	default:
		return &interp.Error{Message: "usage: ,check [on|off]"}
	}
	if c.rt.Checking() {
		console.Note(out, "checked mode is on; kernels run much slower")
	} else {
		console.Note(out, "checked mode is off")
	}
	return nil
}
