package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/cmd/clrepl/internal/hardware"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/stdlib/cl"
)

func (a *app) doc(ctx context.Context) error {
	return a.withSession(ctx, setting{}, func(s session) error {
		return s.Eval(ctx, repl.Entry{Text: ",doc " + strings.Join(strings.Fields(a.args[0]), " "), Source: "doc"})
	})
}

func (a *app) devices(ctx context.Context) error {
	// A runtime that is told of a device sees no other, and would number it 0.
	spec, onlyThat := cmp.Or(a.device, os.Getenv("CLREPL_DEVICE")), a.device != ""
	a.device = ""
	if err := os.Unsetenv("CLREPL_DEVICE"); err != nil {
		return err
	}
	return a.withSession(ctx, setting{}, func(s session) error {
		devices, err := hardware.List(cl.Runtime(s.Interp), spec)
		if err != nil {
			return err
		}
		devices = slices.DeleteFunc(devices, func(d hardware.Device) bool { return onlyThat && !d.Default })
		if a.json {
			return hardware.WriteJSON(a.console.Out, devices)
		}
		hardware.WriteTable(a.console.Out, devices)
		return nil
	})
}

func (a *app) doctor(ctx context.Context) error {
	return a.withSession(ctx, setting{isolate: true}, func(s session) error {
		faults := hardware.Doctor(ctx, a.console.Out, cl.Runtime(s.Interp))
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case faults > 0:
			fmt.Fprintf(a.console.Out, "\nFound %s.\n", wording.Count(faults, "fault"))
			return errFailed
		}
		fmt.Fprintln(a.console.Out, "\nFound no faults.")
		return nil
	})
}
