// Package baseline stores named timings, and tells a regression from noise.
//
// The command attaches a [Run] to each interpreter, bench adds its named timings to that, and the command then saves
// the run or compares it with a saved one.
package baseline

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const version = 1

// Timing is what one named bench measured. Times are in milliseconds.
type Timing struct {
	Name   string `json:"name"`
	Device string `json:"device"`
	Driver string `json:"driver,omitempty"`
	Clock  string `json:"clock"` // "device" or "wall"
	Cold   bool   `json:"cold,omitempty"`
	Runs   int    `json:"runs"`
	// Low and High are the quartiles.
	Min    float64 `json:"min_ms"`
	Low    float64 `json:"low_ms"`
	Median float64 `json:"median_ms"`
	High   float64 `json:"high_ms"`
}

// Spread is half the distance between the quartiles.
func (t Timing) Spread() float64 { return (t.High - t.Low) / 2 }

type file struct {
	Version int      `json:"version"`
	Benches []Timing `json:"benches"`
}

// Encode gives the file for timings.
func Encode(timings []Timing) ([]byte, error) {
	text, err := json.MarshalIndent(file{version, timings}, "", " ")
	return append(text, '\n'), err
}

// Parse reads what Encode wrote.
func Parse(text string) ([]Timing, error) {
	var f file
	err := json.Unmarshal([]byte(text), &f)
	switch {
	case f.Version > version:
		return nil, fmt.Errorf("it is of version %d, and this clrepl knows version %d", f.Version, version)
	case err != nil:
		return nil, fmt.Errorf("it is damaged, or clrepl bench --save did not write it: %w", err)
	case f.Version < 1 || f.Benches == nil:
		return nil, errors.New("clrepl bench --save did not write it")
	}
	for _, t := range f.Benches {
		if !slices.IsSorted([]float64{0, t.Min, t.Low, t.Median, t.High}) {
			return nil, fmt.Errorf("the times of %q are not in the order min, low, median, high", t.Name)
		}
	}
	return f.Benches, nil
}

// Find gives the timing of a name.
func Find(timings []Timing, name string) (Timing, bool) {
	at := slices.IndexFunc(timings, func(t Timing) bool { return t.Name == name })
	if at < 0 {
		return Timing{}, false
	}
	return timings[at], true
}

// Verdict is how a timing stands to its baseline.
type Verdict string

// The verdicts.
const (
	Same   Verdict = "same"
	Slower Verdict = "SLOWER"
	Faster Verdict = "faster"
	// Noisy is a change that is large enough to matter, and that the spread of the timings could explain.
	Noisy Verdict = "too noisy to tell"
	// Unlike timings come from different devices or clocks, or one is cold.
	Unlike Verdict = "not comparable"
)

// leastChange is the ratio below which no change counts. The same kernel differs by several percent from one process
// to the next, with its buffers' addresses and the device's clock, and that does not show in either one's spread.
const leastChange = 1.12

// Compare judges now against then.
func Compare(then, now Timing) Verdict {
	switch {
	case then.Device != now.Device || then.Clock != now.Clock || then.Cold != now.Cold:
		return Unlike
	case isClearlySlower(now, then):
		return Slower
	case isClearlySlower(then, now):
		return Faster
	case now.Median > leastChange*then.Median || then.Median > leastChange*now.Median:
		return Noisy
	}
	return Same
}

// isClearlySlower asks that the lower quartile has moved too, since other work on a machine only adds time, and that
// the middle halves are apart.
func isClearlySlower(a, b Timing) bool {
	return a.Median > leastChange*b.Median && a.Low > leastChange*b.Low && a.Low > b.High
}

// A Run gathers the named timings of one command.
type Run struct {
	Baseline []Timing // to compare with, or nil
	Timings  []Timing
}

// A Slot is where an interpreter has its Run. That is nil unless it runs under clrepl bench.
type Slot struct{ Run *Run }

// Record adds the timing that measure makes. If that is not as fast as the baseline, it measures up to twice more and
// keeps the fastest: a disturbance passes, and a regression does not.
func (r *Run) Record(name string, measure func() (Timing, error)) error {
	const attempts = 3
	if _, taken := Find(r.Timings, name); taken {
		return fmt.Errorf("two benches are named %q", name)
	}
	then, hasBaseline := Find(r.Baseline, name)
	var best Timing
	for attempt := range attempts {
		now, err := measure()
		if err != nil {
			return err
		}
		if attempt == 0 || now.Median < best.Median {
			best = now
		}
		if !hasBaseline || Compare(then, best) == Unlike || best.Median <= leastChange*then.Median {
			break
		}
	}
	best.Name = name
	r.Timings = append(r.Timings, best)
	return nil
}
