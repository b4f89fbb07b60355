package baseline

import (
	"os"
	"slices"
	"testing"
)

func timing(low, median, high float64) Timing {
	return Timing{Name: "saxpy", Device: "A GPU", Driver: "1.0", Clock: "device", Runs: 100, Min: 0.97, Low: low, Median: median, High: high}
}

var then = timing(0.99, 1, 1.01)

func TestCompare(t *testing.T) {
	elsewhere := timing(2, 2, 2)
	elsewhere.Device = "Another"
	for now, want := range map[Timing]Verdict{
		timing(1.07, 1.08, 1.09): Same, timing(1.28, 1.3, 1.32): Slower, timing(0.7, 0.75, 0.8): Faster,
		timing(1, 1.3, 1.6): Noisy, elsewhere: Unlike,
	} {
		if got := Compare(then, now); got != want {
			t.Errorf("%+v is %s, not %s", now, got, want)
		}
	}
}

func TestADisturbanceIsMeasuredAgain(t *testing.T) {
	for want, medians := range map[Verdict][]float64{Same: {1.5, 1}, Slower: {1.5, 1.3, 1.4}} {
		run, left := Run{Baseline: []Timing{then}}, medians
		err := run.Record("saxpy", func() (Timing, error) {
			median := left[0]
			left = left[1:]
			return timing(median, median, median), nil
		})
		if err != nil || len(left) > 0 || Compare(then, run.Timings[0]) != want {
			t.Errorf("%v gave %+v, %v", medians, run.Timings, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	fixture, _ := os.ReadFile("testdata/bench-1.json")
	if got, err := Parse(string(fixture)); err != nil || !slices.Equal(got, []Timing{then}) {
		f.Fatalf("the fixture gave %+v, %v", got, err)
	}
	f.Add(string(fixture))
	f.Fuzz(func(t *testing.T, text string) {
		timings, err := Parse(text)
		if err != nil {
			return
		}
		encoded, _ := Encode(timings)
		if again, err := Parse(string(encoded)); err != nil || !slices.Equal(again, timings) {
			t.Errorf("%+v came back as %+v, %v", timings, again, err)
		}
	})
}
