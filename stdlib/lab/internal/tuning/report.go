package tuning

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/stdlib/lab/internal/measure"
)

const shownResults, shownReasons = 10, 8

// CostText is the cost of a result that is OK, for people.
func (r Result) CostText() string {
	if len(r.Runs) == 0 {
		return fmt.Sprintf("%.6g", r.Cost)
	}
	return r.Summary().String()
}

// Successes gives the results that are OK.
func (o Outcome) Successes() []Result {
	if at := slices.IndexFunc(o.Results, func(r Result) bool { return r.Status != OK }); at >= 0 {
		return o.Results[:at]
	}
	return o.Results
}

// Remembered is the line that stands for the ranking when nothing was searched.
func Remembered(space *Space, best Result, exact bool) measure.Table {
	cost := measure.Figure(best.Cost) + " ms"
	if exact {
		cost = best.CostText()
	}
	title := fmt.Sprintf("remembered %s, %s; #:remember? #f searches again", space.Describe(best.Choice), cost)
	return measure.Table{Title: title}
}

// Ranking is the outcome for people.
func (o Outcome) Ranking(space *Space, exact bool) measure.Table {
	table := measure.Table{Title: o.headline(space, exact)}
	successes := o.Successes()
	for i, r := range successes {
		verdict := ""
		switch last := len(successes) - 1; {
		case i == shownResults-1 && i < last:
			table.Rows = append(table.Rows, []string{fmt.Sprintf("  ... %d more", last-i), "...", "..."})
			continue
		case i >= shownResults && i < last:
			continue
		case i < o.Ties && o.Ties > 1:
			verdict = "tie"
		case i == 0:
			verdict = "best"
		case successes[0].Cost > 0:
			verdict = fmt.Sprintf("%.2fx", r.Cost/successes[0].Cost)
		}
		table.Rows = append(table.Rows, []string{"  " + space.Describe(r.Choice), r.CostText(), verdict})
	}
	if o.Ties > 1 {
		table.Notes = append(table.Notes, fmt.Sprintf("  The timings cannot tell the first %d apart.", o.Ties))
	}
	table.Notes = append(table.Notes, o.Failures(space)...)
	return table
}

func (o Outcome) headline(space *Space, exact bool) string {
	verb := "timed"
	if exact {
		verb = "measured"
	}
	line := fmt.Sprintf("%s %d of %s", verb, len(o.Successes()), o.allText(space))
	if o.OutOfTime {
		line += fmt.Sprintf("; the budget ran out after a sample of %d", len(o.Results))
	} else if !o.IsWhole() {
		line += fmt.Sprintf("; a guided search tried %d, and #:tries changes that", len(o.Results))
	}
	if o.Resumed > 0 {
		line += fmt.Sprintf("; resumed with %s from an earlier search", wording.Count(o.Resumed, "result"))
	}
	return line
}

func (o Outcome) allText(space *Space) string {
	switch {
	case o.Allowed >= 0:
		return wording.Count(o.Allowed, "combination")
	case space.Allows != nil:
		return "the combinations that #:when allows"
	}
	return fmt.Sprintf("%.0f combinations", space.Size())
}

// IsWhole reports whether every allowed combination was tried.
func (o Outcome) IsWhole() bool { return len(o.Results) == o.Allowed }

// Shortfall says how much of the space was tried, for a search that was not whole.
func (o Outcome) Shortfall(space *Space) string {
	return fmt.Sprintf("only %d of %s were tried, and #:tries changes that", len(o.Results), o.allText(space))
}

// Failures has a line for each reason why combinations failed.
func (o Outcome) Failures(space *Space) []string {
	var firsts []Result
	counts := map[string]int{}
	for _, r := range o.Results[len(o.Successes()):] {
		counts[r.Reason]++
		if counts[r.Reason] == 1 {
			firsts = append(firsts, r)
		}
	}
	var lines []string
	others := 0
	for i, r := range firsts {
		switch count := counts[r.Reason]; {
		case i >= shownReasons:
			others += count
		case count == 1:
			lines = append(lines, fmt.Sprintf("  skipped %s: %s", space.Describe(r.Choice), r.Reason))
		default:
			first := space.Describe(r.Choice)
			lines = append(lines, fmt.Sprintf("  skipped %s and %d more: %s", first, count-1, r.Reason))
		}
	}
	if others > 0 {
		reasons := wording.Count(len(firsts)-shownReasons, "other reason")
		lines = append(lines, fmt.Sprintf("  skipped %d more, for %s", others, reasons))
	}
	return lines
}
