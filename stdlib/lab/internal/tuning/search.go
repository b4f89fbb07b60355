// Package tuning searches a space of parameters for the combination of the lowest cost.
//
// A [Search] asks a guide what to try, has a [Subject] run it, and gathers a [Result] for each combination. A small
// space is tried whole and in order. In a large one the guide fits a model to the results so far (guide.go, model.go).
// Combinations come in batches, whose kernels are built together before any of them is timed.
//
// A [Runner] is the Subject that runs kernels: it puts arrays back, survives crashes, and notes what each
// combination launched. A [Memory] keeps each result as it comes, and gives the results back to a later search if
// their combinations still launch the same work. [WriteT4] writes results for other tools.
package tuning

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/clrepl/clrepl/stdlib/lab/internal/measure"
)

// Without a number of tries or a budget, a space of up to MaxWhole allowed combinations is tried whole, and a larger
// one gets DefaultTries.
const (
	MaxWhole     = 1000
	DefaultTries = 200
)

const (
	// batchSize is how many combinations are built at once. More would leave the guide with too little news.
	batchSize = 4

	// A combination is timed minRuns times, and on up to maxRuns until its runs add up to enoughMs.
	minRuns, maxRuns = 5, 25
	enoughMs         = 20
	// A combination gets no more runs once its fastest takes hopeless times as long as the best one does. From its
	// fourth run on, unlikely times as long is enough.
	hopeless, unlikely = 3, 1.5

	// At the end, up to maxFinalists that came within finalistMargin times the best are timed finalRounds more times.
	finalistMargin = 1.25
	maxFinalists   = 8
	finalRounds    = 9
)

// Status is how the try of a combination ended.
type Status string

// The statuses.
const (
	OK         Status = "ok"
	Wrong      Status = "wrong" // The check refused its result.
	BuildError Status = "build-error"
	Error      Status = "error"
	Crashed    Status = "crashed"
	TimedOut   Status = "timeout"
)

// Result is what became of one combination.
type Result struct {
	Choice Choice    `json:"choice"`
	Status Status    `json:"status"`
	Reason string    `json:"reason,omitempty"` // for any status but OK
	Cost   float64   `json:"cost"`             // the median of Runs, or what the work gave
	Runs   []float64 `json:"runs_ms,omitempty"`
	At     time.Time `json:"at"`
	Trace  Trace     `json:"trace"`
}

// Summary describes the timings, of which there must be some.
func (r Result) Summary() measure.Summary {
	seconds := make([]float64, len(r.Runs))
	for i, ms := range r.Runs {
		seconds[i] = ms / 1e3
	}
	return measure.Summarize(seconds)
}

func (r *Result) setRuns(ms []float64) {
	r.Runs = ms
	r.Cost = measure.Summarize(ms).Median
}

// byCost puts the cheapest first, and failures last.
func byCost(a, b Result) int {
	switch {
	case a.Status == OK && b.Status == OK:
		return cmp.Compare(a.Cost, b.Cost)
	case a.Status == OK:
		return -1
	case b.Status == OK:
		return 1
	}
	return 0
}

// ErrNeedsBuild is how a Subject says that it has put a combination off until Build.
var ErrNeedsBuild = errors.New("the combination waits for a build")

// Subject is the code being tuned. The failure of a combination is a Result, and an error ends the search.
type Subject interface {
	// Try runs a combination for the first time, and checks it. The Cost is that of this run.
	// If mayPutOff, it may stop at a build with ErrNeedsBuild.
	Try(c Choice, mayPutOff bool) (Result, error)
	// Build makes the builds that were put off.
	Build() error
	// Repeat runs a combination again, for its Cost.
	Repeat(Choice) (Result, error)
}

// Search describes how to go through a space.
type Search struct {
	Space   *Space
	Subject Subject
	Tries   int           // the most combinations to try, or 0
	Budget  time.Duration // the time after which to try no more, or 0
	Seed    uint64
	// Exact says that a cost is no timing, so that one run gives it.
	Exact bool
	// Earlier has the results of a search to go on from. If Settled, that search came to its end, and if Spent, it
	// has also used up Budget.
	Earlier        []Result
	Settled, Spent bool
	// Keep is told of each result, and again if that is timed again.
	Keep func(Result)
	// Progress is told how far the search has come, from 0 to 1, and of the best result, which may be a failure.
	Progress func(done float64, best Result)
}

// Outcome is what a search found.
type Outcome struct {
	Results []Result // best first
	Resumed int      // how many of them are from Earlier
	Ties    int      // how many of them, from the first, the timings cannot tell apart
	// Allowed is the number of combinations that are not ruled out, or -1 if the space is too large to count.
	Allowed   int
	OutOfTime bool
}

// A run is a Search under way.
type run struct {
	Search
	Outcome
	sampler *sampler
	start   time.Time
	best    Result
	builds  bool // whether the subject has put off a build
}

// Run carries the search out. With an error it also gives the results so far.
func (s Search) Run() (Outcome, error) {
	r := &run{Search: s, start: time.Now()}
	err := r.prepare()
	if err == nil {
		err = r.explore()
	}
	slices.SortStableFunc(r.Results, byCost)
	if err == nil && !r.Exact {
		err = r.runFinal()
	}
	return r.Outcome, err
}

func (r *run) prepare() (err error) {
	if r.sampler, err = newSampler(r.Space, rand.New(rand.NewPCG(r.Seed, 0))); err != nil {
		return err
	}
	r.Allowed = -1
	if r.sampler.isListed {
		r.Allowed = len(r.sampler.listed)
	}
	for _, result := range r.Earlier {
		r.sampler.take(result.Choice)
		r.add(result)
	}
	r.Resumed = len(r.Earlier)
	if r.Tries == 0 && r.Budget == 0 {
		r.Tries = DefaultTries
		if r.sampler.isListed && r.Allowed <= MaxWhole {
			r.Tries = MaxWhole
		}
	}
	if r.sampler.isListed {
		r.Tries = min(cmp.Or(r.Tries, r.Allowed), r.Allowed)
	}
	return nil
}

func (r *run) add(result Result) {
	r.Results = append(r.Results, result)
	if len(r.Results) == 1 || byCost(result, r.best) < 0 {
		r.best = result
	}
}

func (r *run) isLate(margin float64) bool {
	return r.Budget > 0 && len(r.Results) > 0 && time.Since(r.start).Seconds() > margin*r.Budget.Seconds()
}

func (r *run) explore() error {
	if r.Spent {
		return nil
	}
	guide := &guide{sampler: r.sampler, model: newModel(r.Space)}
	isWhole := r.Tries == r.Allowed && r.Budget == 0
	for !r.OutOfTime {
		size := 1
		if r.builds || isWhole {
			size = batchSize
		}
		if r.Tries > 0 {
			size = max(0, min(size, r.Tries-len(r.Results)))
		}
		var batch []Choice
		var err error
		if isWhole {
			batch = r.sampler.inOrder(size)
			for _, c := range batch {
				r.sampler.take(c)
			}
		} else if size > 0 {
			batch, err = guide.propose(r.Results, size)
		}
		if err != nil || len(batch) == 0 {
			return err
		}
		if err := r.tryBatch(batch); err != nil {
			return err
		}
	}
	return nil
}

// tryBatch runs each combination until it needs a build, has those builds made together, and runs it again.
func (r *run) tryBatch(batch []Choice) error {
	const buildRounds = 2 // A combination with more builds than this makes the rest by itself.
	for round := 0; ; round++ {
		var waiting []Choice
		for _, c := range batch {
			if r.isLate(1) {
				r.OutOfTime = true
				return nil
			}
			err := r.try(c, round < buildRounds)
			if errors.Is(err, ErrNeedsBuild) {
				waiting = append(waiting, c)
			} else if err != nil {
				return err
			}
		}
		if waiting == nil {
			return nil
		}
		if err := r.Subject.Build(); err != nil {
			return err
		}
		batch, r.builds = waiting, true
	}
}

func (r *run) try(c Choice, mayPutOff bool) error {
	result, err := r.Subject.Try(c, mayPutOff)
	if err == nil && result.Status == OK && !r.Exact {
		result, err = r.time(result)
	}
	if err != nil {
		return err
	}
	result.Choice, result.At = c, time.Now().UTC().Truncate(time.Millisecond)
	r.add(result)
	r.Keep(result)
	done := 0.0
	if r.Tries > 0 {
		done = float64(len(r.Results)) / float64(r.Tries)
	}
	if r.Budget > 0 {
		done = max(done, time.Since(r.start).Seconds()/r.Budget.Seconds())
	}
	r.Progress(min(done, 1), r.best)
	return nil
}

// time repeats a combination that has run once. That run warmed it up, and counts only in its favour.
func (r *run) time(first Result) (Result, error) {
	var runs []float64
	fastest, total := first.Cost, 0.0
	for len(runs) < minRuns || len(runs) < maxRuns && total < enoughMs {
		again, err := r.Subject.Repeat(first.Choice)
		if err != nil || again.Status != OK {
			again.Trace = first.Trace
			return again, err
		}
		runs = append(runs, again.Cost)
		fastest, total = min(fastest, again.Cost), total+again.Cost
		if r.best.Status == OK && (fastest > hopeless*r.best.Cost || len(runs) >= 3 && fastest > unlikely*r.best.Cost) {
			break
		}
	}
	first.setRuns(runs)
	return first, nil
}

// runFinal times the leaders again in turns, so that a drift in the machine's speed favours none of them.
func (r *run) runFinal() error {
	isFinalist := func(result Result) bool {
		return result.Status == OK && slices.Min(result.Runs) <= finalistMargin*r.Results[0].Cost
	}
	n := 0
	for n < min(len(r.Results), maxFinalists) && isFinalist(r.Results[n]) {
		n++
	}
	if n > 1 && (!r.Settled || len(r.Results) > r.Resumed) {
		if err := r.race(r.Results[:n]); err != nil {
			return err
		}
		slices.SortStableFunc(r.Results, byCost)
	}
	for _, result := range r.Results {
		if result.Status != OK || !result.Summary().Ties(r.Results[0].Summary()) {
			break
		}
		r.Ties++
	}
	return nil
}

func (r *run) race(finalists []Result) error {
	const lateMargin = 1.25 // times the budget
	runs := make([][]float64, len(finalists))
	for round := 0; round < finalRounds && !r.isLate(lateMargin); round++ {
		for i := range finalists {
			finalist := &finalists[i]
			if finalist.Status != OK {
				continue
			}
			again, err := r.Subject.Repeat(finalist.Choice)
			if err != nil {
				return err
			}
			finalist.Status, finalist.Reason = again.Status, again.Reason
			runs[i] = append(runs[i], again.Cost)
		}
	}
	for i := range finalists {
		if finalists[i].Status == OK && len(runs[i]) >= minRuns {
			finalists[i].setRuns(runs[i])
		}
		r.Keep(finalists[i])
	}
	return nil
}
