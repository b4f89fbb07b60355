package lab

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp/repl"
	"github.com/clrepl/clrepl/stdlib/lab/internal/measure"
	"github.com/clrepl/clrepl/stdlib/lab/internal/tuning"
)

const (
	shownTrials, shownReasons = 10, 8
	barInterval               = 50 * time.Millisecond
)

// A tuneReport tells the user how a search goes.
type tuneReport struct {
	*tuner
	quiet bool
	drawn time.Time // when the bar was
}

func (r *tuneReport) describe(choice tuning.Choice) string {
	words := make([]string, len(choice))
	for i, v := range r.values(choice) {
		words[i] = r.names[i].Text() + "=" + strings.TrimPrefix(v.String(), "'")
	}
	return strings.Join(words, " ")
}

func (r *tuneReport) progress(done float64, best *tuning.Trial) {
	if r.quiet || time.Since(r.drawn) < barInterval {
		return
	}
	progress := repl.Progress{Done: done}
	if best != nil {
		progress.Label = fmt.Sprintf("best %v: %s", best.Time, r.describe(best.Choice))
	}
	_ = repl.Show(r.in.Stderr(), progress)
	r.drawn = time.Now()
}

func (r *tuneReport) clearProgress() {
	if !r.drawn.IsZero() {
		_ = repl.Show(r.in.Stderr(), repl.Progress{Ended: true})
	}
}

func (r *tuneReport) say(text string) error {
	if r.quiet {
		return nil
	}
	_, err := io.WriteString(r.in.Stdout(), text)
	return err
}

func (r *tuneReport) remembered(record *tuning.Record) error {
	return r.say(fmt.Sprintf("tune: remembered %s, %s ms; #:remember? #f searches again\n",
		r.describe(record.Winner), measure.Figure(record.Seconds*1e3)))
}

func (r *tuneReport) ranking(result *tuning.Result) error {
	if r.quiet {
		return nil
	}
	table := repl.Table{
		Title: fmt.Sprintf("tune: timed %d of %s", len(result.Trials), wording.Count(result.Space, "combination")),
	}
	if result.Visited < result.Space {
		table.Title += fmt.Sprintf("; the budget ran out after a sample of %d", result.Visited)
	}
	for i, trial := range result.Trials {
		verdict := fmt.Sprintf("%.2fx", trial.Time.Median/result.Trials[0].Time.Median)
		switch last := len(result.Trials) - 1; {
		case i == shownTrials-1 && i < last:
			table.Rows = append(table.Rows, []string{fmt.Sprintf("  ... %d more", last-i), "...", "..."})
			continue
		case i >= shownTrials && i < last:
			continue
		case i < result.Ties && result.Ties > 1:
			verdict = "tie"
		case i == 0:
			verdict = "best"
		}
		table.Rows = append(table.Rows, []string{"  " + r.describe(trial.Choice), trial.Time.String(), verdict})
	}
	if result.Ties > 1 {
		table.Notes = append(table.Notes, fmt.Sprintf("  The timings cannot tell the first %d apart.", result.Ties))
	}
	for line := range strings.Lines(r.skipped(result)) {
		table.Notes = append(table.Notes, strings.TrimSuffix(line, "\n"))
	}
	return repl.Show(r.in.Stdout(), table)
}

func (r *tuneReport) skipped(result *tuning.Result) string {
	var text strings.Builder
	others := 0
	for i, s := range result.Skipped {
		if i >= shownReasons {
			others += s.Count
		} else if s.Count == 1 {
			fmt.Fprintf(&text, "  skipped %s: %s\n", r.describe(s.First), s.Reason)
		} else {
			fmt.Fprintf(&text, "  skipped %s and %d more: %s\n", r.describe(s.First), s.Count-1, s.Reason)
		}
	}
	if others > 0 {
		fmt.Fprintf(&text, "  skipped %d more, for %s\n", others, wording.Count(len(result.Skipped)-shownReasons, "other reason"))
	}
	return text.String()
}

// nothingRan is the error of a search without a winner. One cause for all is a mistake in expr, and is shown in full.
func (r *tuneReport) nothingRan(result *tuning.Result) error {
	if len(result.Skipped) == 1 && r.firstFailure != nil {
		return r.firstFailure
	}
	return fmt.Errorf("no combination ran and was right\n%s", strings.TrimSuffix(r.skipped(result), "\n"))
}
