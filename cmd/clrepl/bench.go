package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/clrepl/clrepl/internal/atomicfile"
	"github.com/clrepl/clrepl/internal/baseline"
	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/text"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/interp/repl"
)

// bench runs each file in an interpreter of its own, and saves or compares the benches that have a name.
func (a *app) bench(ctx context.Context) error {
	if len(a.args) == 0 {
		return usageErrorf("usage: %s", a.subcommand.usage())
	}
	files, err := findScripts(a.args)
	if err != nil {
		return err
	}
	if a.trace != "" && len(files) > 1 {
		return usageErrorf("--trace records one file, and there are %d to run", len(files))
	}
	if isSource(a.save) {
		return usageErrorf("--save takes a file for the timings, and %s is the name of a script", a.save)
	}
	run := &baseline.Run{}
	if a.compare != "" {
		if run.Baseline, err = readBaseline(a.compare); err != nil {
			return fmt.Errorf("cannot compare with %s: %w", a.compare, err)
		}
	}
	for _, path := range files {
		err := a.withSession(ctx, setting{}, func(s session) error {
			interp.Local(s.Interp, func(*interp.Interp) *baseline.Slot { return &baseline.Slot{Run: run} })
			return settle(ctx, s, s.Load(ctx, path, "main"))
		})
		if status, exited := console.ExitStatus(err); err != nil && (!exited || status != 0) {
			return err
		}
	}
	if len(run.Timings) == 0 {
		return errors.New(`no bench with a name has run; name each, as in (bench (saxpy 2 x y) #:name "saxpy")`)
	}
	table, regressions := comparison(run)
	if a.compare != "" {
		if err := repl.Show(a.console.Out, table); err != nil {
			return err
		}
	}
	// A regression must not become its own baseline.
	if a.save != "" && (regressions == 0 || !isSameFile(a.save, a.compare)) {
		if err := saveBaseline(a.save, run.Timings); err != nil {
			return fmt.Errorf("cannot save %s: %w", a.save, err)
		}
		fmt.Fprintf(a.console.Out, "saved %s in %s\n", wording.Count(len(run.Timings), "timing"), a.save)
	}
	if regressions > 0 {
		return errFailed
	}
	return nil
}

// isSameFile reports whether two paths lead to one file that exists.
func isSameFile(path, other string) bool {
	info, err := os.Stat(path)
	otherInfo, otherErr := os.Stat(other)
	return err == nil && otherErr == nil && os.SameFile(info, otherInfo)
}

func readBaseline(path string) ([]baseline.Timing, error) {
	file, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("there is no such file; make it with --save")
	} else if err != nil {
		return nil, err
	}
	return baseline.Parse(text.Decode(file))
}

func saveBaseline(path string, timings []baseline.Timing) error {
	file, err := baseline.Encode(timings)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, 0o666, file)
}

// comparison has a row for each bench of the run or of its baseline.
func comparison(run *baseline.Run) (table repl.Table, regressions int) {
	table.Columns = []repl.Column{
		{Name: "bench"}, {Name: "before, ms", Numeric: true}, {Name: "now, ms", Numeric: true},
		{Name: "change", Numeric: true}, {},
	}
	spell := func(t baseline.Timing) string { return fmt.Sprintf("%.4g ± %.2g", t.Median, t.Spread()) }
	for _, now := range run.Timings {
		then, isKnown := baseline.Find(run.Baseline, now.Name)
		if !isKnown {
			table.Rows = append(table.Rows, []string{now.Name, "", spell(now), "", "new"})
			continue
		}
		verdict := baseline.Compare(then, now)
		if verdict == baseline.Slower {
			regressions++
		}
		change := fmt.Sprintf("%+.1f%%", 100*(now.Median/then.Median-1))
		table.Rows = append(table.Rows, []string{now.Name, spell(then), spell(now), change, string(verdict)})
		if note := difference(then, now); note != "" && !slices.Contains(table.Notes, note) {
			table.Notes = append(table.Notes, note)
		}
	}
	for _, then := range run.Baseline {
		if _, hasRun := baseline.Find(run.Timings, then.Name); !hasRun {
			table.Rows = append(table.Rows, []string{then.Name, spell(then), "", "", "did not run"})
		}
	}
	table.Notes = append(table.Notes, wording.Count(regressions, "regression"))
	return table, regressions
}

// difference says how two timings were made differently, or is "".
func difference(then, now baseline.Timing) string {
	const differs = "The %s differs: the baseline is from %s, and this run from %s."
	switch {
	case then.Device != now.Device:
		return fmt.Sprintf(differs, "device", then.Device, now.Device)
	case then.Clock != now.Clock:
		return fmt.Sprintf("%s has %s time in the baseline, and %s time now.", now.Name, then.Clock, now.Clock)
	case then.Cold != now.Cold:
		return fmt.Sprintf("%s has #:cold? in only one of the two.", now.Name)
	case then.Driver != now.Driver:
		return fmt.Sprintf(differs, "driver", then.Driver, now.Driver)
	}
	return ""
}
