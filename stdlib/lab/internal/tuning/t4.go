package tuning

import (
	"encoding/json"
	"io"
	"time"
)

// The T4 format is the Open Autotuning Results Schema, version 1.0.0, which Kernel Tuner also writes.
type t4File struct {
	SchemaVersion string     `json:"schema_version"`
	Results       []t4Result `json:"results"`
}

type t4Result struct {
	Timestamp     time.Time                  `json:"timestamp"`
	Configuration map[string]json.RawMessage `json:"configuration"`
	Objectives    []string                   `json:"objectives"`
	Times         t4Times                    `json:"times"`
	Invalidity    string                     `json:"invalidity"`
	Correctness   int                        `json:"correctness"`
	Measurements  []t4Measurement            `json:"measurements"`
}

type t4Times struct {
	Runtimes []float64 `json:"runtimes,omitempty"`
}

type t4Measurement struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

var t4Invalidity = map[Status]string{
	OK: "correct", Wrong: "correctness", BuildError: "compile", Error: "runtime", Crashed: "runtime",
	TimedOut: "timeout",
}

// WriteT4 writes results in the T4 format. Times are in milliseconds.
func WriteT4(w io.Writer, space *Space, results []Result, exact bool) error {
	objective := t4Measurement{Name: "time", Unit: "ms"}
	if exact {
		objective = t4Measurement{Name: "cost"}
	}
	file := t4File{SchemaVersion: "1.0.0", Results: []t4Result{}}
	for _, r := range results {
		entry := t4Result{
			Timestamp: r.At, Configuration: space.configuration(r.Choice), Objectives: []string{objective.Name},
			Times: t4Times{r.Runs}, Invalidity: t4Invalidity[r.Status], Measurements: []t4Measurement{},
		}
		if r.Status == OK {
			objective.Value = r.Cost
			entry.Correctness, entry.Measurements = 1, []t4Measurement{objective}
		}
		file.Results = append(file.Results, entry)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(file)
}
