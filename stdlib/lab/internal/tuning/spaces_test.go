package tuning

import (
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

var (
	spacesFlag = flag.String("spaces", "", "a pattern for gzipped CSV files, each with every timing of a search space")
	seedsFlag  = flag.Int("seeds", 20, "how many searches to make in each of those spaces")
	buildsFlag = flag.Bool("builds", false, "search those spaces in batches, as when each combination needs a build")
)

// A landscape is a subject whose costs are known. NaN is a failure.
type landscape struct {
	cost    func(Choice) float64
	builds  bool
	built   map[string]bool
	waiting []Choice
	batches []int
	runs    map[string]int
}

func newLandscape(cost func(Choice) float64) *landscape {
	return &landscape{cost: cost, built: map[string]bool{}, runs: map[string]int{}}
}

func (l *landscape) Try(c Choice, mayPutOff bool) (Result, error) {
	if l.builds && mayPutOff && !l.built[c.key()] {
		l.waiting = append(l.waiting, c)
		return Result{}, ErrNeedsBuild
	}
	return l.Repeat(c)
}

func (l *landscape) Build() error {
	for _, c := range l.waiting {
		l.built[c.key()] = true
	}
	l.batches, l.waiting = append(l.batches, len(l.waiting)), nil
	return nil
}

func (l *landscape) Repeat(c Choice) (Result, error) {
	l.runs[c.key()]++
	if cost := l.cost(c); !math.IsNaN(cost) {
		return Result{Choice: c, Status: OK, Cost: cost}, nil
	}
	return Result{Choice: c, Status: Error, Reason: "it failed"}, nil
}

func searchOf(space *Space, subject Subject) Search {
	return Search{Space: space, Subject: subject, Keep: func(Result) {}, Progress: func(float64, Result) {}}
}

// readSpace reads a file with a column for each parameter and the time last. An absent combination is ruled out.
func readSpace(t *testing.T, path string) (space *Space, times map[string]float64) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(unpacked).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	names, rows := rows[0][:len(rows[0])-1], rows[1:]
	number := func(cell string) float64 {
		n, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	space, times = &Space{}, map[string]float64{}
	choices := make([]Choice, len(rows))
	for column, name := range names {
		var values []float64
		for _, row := range rows {
			values = append(values, number(row[column]))
		}
		values = slices.Compact(slices.Sorted(slices.Values(values)))
		for i, row := range rows {
			choices[i] = append(choices[i], slices.Index(values, number(row[column])))
		}
		space.Parameters = append(space.Parameters, parameter(name, values...))
	}
	for i, row := range rows {
		times[choices[i].key()] = number(row[len(names)])
	}
	space.Allows = func(c Choice) (bool, error) {
		_, ok := times[c.key()]
		return ok, nil
	}
	return space, times
}

func parameter(name string, values ...float64) Parameter {
	p := Parameter{Name: name}
	for _, v := range values {
		p.Values = append(p.Values, json.RawMessage(strconv.FormatFloat(v, 'f', -1, 64)))
	}
	return p
}

// TestRecordedSpaces judges the search on timings of real kernels, such as those of the Auto-Tuning Association.
func TestRecordedSpaces(t *testing.T) {
	paths, _ := filepath.Glob(*spacesFlag)
	if paths == nil {
		t.Skip("give -spaces")
	}
	total := 0.0
	for _, path := range paths {
		space, times := readSpace(t, path)
		best := math.Inf(1)
		for _, ms := range times {
			if ms < best {
				best = ms
			}
		}
		share := 0.0
		for seed := range *seedsFlag {
			subject := newLandscape(func(c Choice) float64 { return times[c.key()] })
			subject.builds = *buildsFlag
			search := searchOf(space, subject)
			search.Tries, search.Seed, search.Exact = 100, uint64(seed), true
			outcome, err := search.Run()
			if err != nil {
				t.Fatal(err)
			}
			share += best / outcome.Results[0].Cost / float64(*seedsFlag)
		}
		total += share / float64(len(paths))
		t.Logf("%s: %.3f of the best speed", filepath.Base(path), share)
		if share < 0.88 {
			t.Fail()
		}
	}
	t.Logf("mean: %.3f", total)
	if total < 0.95 {
		t.Fail()
	}
}
