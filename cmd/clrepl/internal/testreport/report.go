// Package testreport writes the outcome of clrepl test for people, as JSON, and as JUnit XML.
package testreport

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/clrepl/clrepl/internal/testlog"
	"github.com/clrepl/clrepl/internal/wording"
)

// version is that of the JSON. Fields may be added without a new one.
const version = 1

// A Status is how a file ended.
type Status string

// The statuses.
const (
	Passed   Status = "passed"
	Failed   Status = "failed"  // The file ran to its end, and some of its tests did not pass.
	Error    Status = "error"   // An error outside any test ended it.
	TimedOut Status = "timeout" // It ran for longer than a file may.
	Skipped  Status = "skipped" // The whole run was stopped before its turn.
)

// A Tally counts rackunit's tests, and the files that ended in an error or timed out.
type Tally struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
	Errors int `json:"errors"`
}

func (t Tally) String() string {
	text := wording.Count(t.Passed, "test") + " passed"
	if t.Failed > 0 {
		text += fmt.Sprintf(", %d failed", t.Failed)
	}
	if t.Errors > 0 {
		text += ", " + wording.Count(t.Errors, "error")
	}
	return text
}

// IsGood reports whether nothing went wrong.
func (t Tally) IsGood() bool { return t.Failed+t.Errors == 0 }

// A File is the outcome of one file.
type File struct {
	Path   string `json:"path"`
	Status Status `json:"status"`
	Tally
	Seconds float64 `json:"seconds"`
	// Message tells of the error or the timeout.
	Message string         `json:"message,omitempty"`
	Tests   []testlog.Test `json:"tests"`
}

// Total adds up the tallies of the files.
func Total(files []File) Tally {
	var total Tally
	for _, f := range files {
		total.Passed += f.Passed
		total.Failed += f.Failed
		total.Errors += f.Errors
	}
	return total
}

// WriteJSON writes the outcomes as one object.
func WriteJSON(w io.Writer, files []File) error {
	report := struct {
		Version int `json:"version"`
		Tally
		Files []File `json:"files"`
	}{Version: version, Tally: Total(files)}
	for _, f := range files {
		f.Tests = append([]testlog.Test{}, f.Tests...) // A file with no tests has an empty array, and not null.
		report.Files = append(report.Files, f)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
