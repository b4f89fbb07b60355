package lab

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/stdlib/lab/internal/measure"
	"github.com/clrepl/clrepl/stdlib/lab/internal/tuning"
)

const (
	shownTrials, shownReasons = 10, 8
	barWidth                  = 24
	barInterval               = 50 * time.Millisecond
	eraseLine                 = "\r\x1b[K"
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
	screen, isTerminal := screenOf(r.in.Stderr())
	if !isTerminal {
		return
	}
	filled := int(done * barWidth)
	line := fmt.Sprintf("[%s%s] %3.0f%%", strings.Repeat("#", filled), strings.Repeat(".", barWidth-filled), 100*done)
	if best != nil {
		line += fmt.Sprintf("  best %v: %s", best.Time, r.describe(best.Choice))
	}
	_ = flush(r.in.Stderr(), fmt.Sprintf("%s%.*s", eraseLine, screen.Width-1, line))
	r.drawn = time.Now()
}

func (r *tuneReport) clearProgress() {
	if !r.drawn.IsZero() {
		_ = flush(r.in.Stderr(), eraseLine)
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
	var text strings.Builder
	fmt.Fprintf(&text, "tune: timed %d of %s", len(result.Trials), wording.Count(result.Space, "combination"))
	if result.Visited < result.Space {
		fmt.Fprintf(&text, "; the budget ran out after a sample of %d", result.Visited)
	}
	text.WriteByte('\n')
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i, trial := range result.Trials {
		verdict := fmt.Sprintf("%.2fx", trial.Time.Median/result.Trials[0].Time.Median)
		switch last := len(result.Trials) - 1; {
		case i == shownTrials-1 && i < last:
			fmt.Fprintf(table, "  ... %d more\t...\t...\n", last-i)
			continue
		case i >= shownTrials && i < last:
			continue
		case i < result.Ties && result.Ties > 1:
			verdict = "tie"
		case i == 0:
			verdict = "best"
		}
		fmt.Fprintf(table, "  %s\t%v\t%s\n", r.describe(trial.Choice), trial.Time, verdict)
	}
	_ = table.Flush()
	if result.Ties > 1 {
		fmt.Fprintf(&text, "  The timings cannot tell the first %d apart.\n", result.Ties)
	}
	return r.say(text.String() + r.skipped(result))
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
