package tuning

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

func grid(sizes ...int) *Space {
	space := &Space{}
	for i, size := range sizes {
		values := make([]float64, size)
		for v := range values {
			values[v] = float64(v + 1)
		}
		space.Parameters = append(space.Parameters, parameter(fmt.Sprint("p", i), values...))
	}
	return space
}

func TestASmallSpaceIsTriedWholeAndHopelessOnesAreDropped(t *testing.T) {
	space := grid(3, 4)
	space.Allows = func(c Choice) (bool, error) { return c[1] != 3, nil }
	subject := newLandscape(func(c Choice) float64 { return []float64{1, 10, math.NaN()}[c[1]] + float64(c[0])/1000 })
	subject.builds = true
	outcome, err := searchOf(space, subject).Run()
	if err != nil || outcome.Allowed != 9 || len(outcome.Results) != 9 || len(outcome.Successes()) != 6 || outcome.Ties != 3 {
		t.Fatalf("got %+v, %v", outcome, err)
	}
	if runs := subject.runs[Choice{1, 1}.key()]; runs != 2 {
		t.Errorf("a hopeless combination ran %d times", runs)
	}
	if !slices.Equal(outcome.Results[0].Choice, Choice{0, 0}) || !slices.Equal(subject.batches, []int{4, 4, 1}) {
		t.Errorf("the best is %v, and the builds came in batches of %v", outcome.Results[0], subject.batches)
	}
}

// Of 10^9 combinations one in 10,000 is allowed. Of those, a random search of this length finds one of cost 20 or so.
func TestAGuidedSearchFindsTheBestOfAHugeSpace(t *testing.T) {
	space := grid(10, 10, 10, 10, 10, 10, 10, 10, 10)
	space.Allows = func(c Choice) (bool, error) { return c[0] == c[1] && c[2] == c[3] && c[4] == 2 && c[5] == 7, nil }
	cost := func(c Choice) float64 {
		total := 10.0
		for i, best := range map[int]int{0: 3, 2: 8, 6: 1, 7: 5, 8: 6} {
			total += float64((c[i] - best) * (c[i] - best))
		}
		return total
	}
	search := searchOf(space, newLandscape(cost))
	search.Tries, search.Exact = 100, true
	outcome, err := search.Run()
	if err != nil || len(outcome.Results) != 100 || outcome.Results[0].Cost > 12 {
		t.Fatalf("%d results, %v; the best is %+v", len(outcome.Results), err, outcome.Results[:1])
	}
	seen := map[string]bool{}
	for _, r := range outcome.Results {
		if allowed, _ := space.Allows(r.Choice); !allowed || seen[r.Choice.key()] {
			t.Errorf("%v is ruled out, or came twice", r.Choice)
		}
		seen[r.Choice.key()] = true
	}
}

func TestCostsOfAnySignGuideTheSearch(t *testing.T) {
	search := searchOf(grid(40, 40), newLandscape(func(c Choice) float64 { return math.Abs(float64(c[0]-9)) - float64(c[1]) }))
	search.Tries, search.Exact = 50, true
	if outcome, err := search.Run(); err != nil || outcome.Results[0].Cost > -38 {
		t.Errorf("got %+v, %v", outcome.Results[0], err)
	}
}

// Each writer opens the lock for itself, as a process does.
// oneKernel is a subject whose combinations all launch the same source.
type oneKernel struct{ Subject }

func (oneKernel) Try(c Choice, _ bool) (Result, error) {
	return Result{Choice: c, Status: OK, Cost: float64(c[0]), Trace: Trace{Sources: []string{"kernel"}}}, nil
}

func (oneKernel) FirstSource(Choice) (string, error) { return "kernel", nil }

func TestMoreTriesGoOnUnlessTheBudgetWasSpent(t *testing.T) {
	for budget, want := range map[time.Duration]int{time.Hour: 5, time.Nanosecond: 1} {
		path, space := filepath.Join(t.TempDir(), "tune.json"), grid(9)
		var outcome Outcome
		for _, tries := range []int{3, 5} {
			memory := &Memory{Path: path, Space: space, Exact: true, Warn: func(message string) { t.Error(message) }}
			search := &Search{
				Space: space, Subject: oneKernel{}, Tries: tries, Budget: budget, Exact: true,
				Keep: memory.Keep, Progress: func(float64, Result) {},
			}
			err := memory.Recall(search, oneKernel{})
			if err == nil {
				outcome, err = search.Run()
			}
			if err != nil {
				t.Fatal(err)
			}
			memory.Finish(search, outcome.Results[0])
			memory.Close()
		}
		if len(outcome.Results) != want || outcome.Resumed != min(want, 3) {
			t.Errorf("with a budget of %v, got %+v", budget, outcome)
		}
	}
}

func TestWritersAtOnceKeepAllWinners(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tune.json")
	old, err := os.ReadFile("testdata/tune-1.json")
	if err == nil {
		err = os.WriteFile(path, old, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			if _, err := addWinner(path, winner{Winner: Choice{i}}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	before, _ := parseWinners(old)
	after, err := readWinners(path)
	if err != nil || len(after.Records) != 21 || fmt.Sprint(after.Records[0]) != fmt.Sprint(before.Records[0]) {
		t.Errorf("got %+v, %v", after, err)
	}
}

var fixtureQuestion = Question{"A GPU", "1.0", "5d41"}

func TestTheFormatsOpen(t *testing.T) {
	file, err := readWinners("testdata/tune-2.json")
	if err != nil || len(file.Records) != 1 || file.Records[0].Question != fixtureQuestion {
		t.Fatalf("got %+v, %v", file, err)
	}
	text, err := os.ReadFile(filepath.Join("testdata", file.Records[0].Journal))
	results := parseJournal(text, fixtureQuestion, grid(2), false)
	if err != nil || len(results) != 2 || results[0].Cost != 2 || results[1].Status != Crashed {
		t.Errorf("got %+v, %v", results, err)
	}
}

func FuzzStoredFiles(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.json*")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if w, err := parseWinners(text); err != nil && w.Records != nil {
			t.Error("a file that was refused has records")
		}
		// What a journal gives must be safe to rank and to print.
		search := searchOf(grid(2), newLandscape(func(Choice) float64 { return 1 }))
		search.Earlier = parseJournal(text, fixtureQuestion, search.Space, false)
		if outcome, err := search.Run(); err != nil || outcome.Ranking(search.Space, false).Title == "" || len(outcome.Results) != 2 {
			t.Errorf("got %+v, %v", outcome, err)
		}
	})
}
