// Package tuning searches a space of parameters for the fastest combination, and remembers winners.
package tuning

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/clrepl/clrepl/stdlib/lab/internal/measure"
)

// MaxExhaustive is the most combinations that a search tries without a time budget.
const MaxExhaustive = 100_000

const (
	minRuns, maxRuns = 5, 25
	enoughSeconds    = 0.02
	hopeless         = 3    // times the best so far; such a combination gets no more runs
	finalistMargin   = 1.25 // times the best
	maxFinalists     = 8
	finalRounds      = 9
)

// Choice holds the index of one candidate for each parameter.
type Choice []int

// Skip is the error by which a Subject declines one combination. Any other error ends the search.
type Skip struct{ Reason string }

func (s Skip) Error() string { return s.Reason }

// Subject is the code being tuned.
type Subject interface {
	// Verify runs the combination once, which warms it up, and checks its result.
	Verify(Choice) error
	// Time runs it again and gives the seconds taken.
	Time(Choice) (float64, error)
}

// Search describes a space and how to go through it.
type Search struct {
	Sizes    []int         // the number of candidates for each parameter
	Budget   time.Duration // if not zero, combinations come in random order until it is spent
	Progress func(done float64, best *Trial)
}

// Trial is a combination that ran and was right.
type Trial struct {
	Choice Choice
	Time   measure.Summary
}

// Skipped gathers the combinations that were declined for one reason.
type Skipped struct {
	Reason string
	Count  int
	First  Choice
}

// Result is the outcome of a search.
type Result struct {
	Space, Visited int
	Trials         []Trial // fastest first
	Ties           int     // how many of them, from the first, the timings cannot tell apart
	Skipped        []Skipped
}

// Run carries the search out.
func (s Search) Run(subject Subject) (*Result, error) {
	r := &Result{Space: 1}
	for _, n := range s.Sizes {
		if n > 0 && r.Space > 1<<62/n {
			return nil, errors.New("there are more than 2^62 combinations")
		}
		r.Space *= n
	}
	if s.Budget == 0 && r.Space > MaxExhaustive {
		return nil, fmt.Errorf("there are %d combinations, and more than %d need a time limit: add #:budget SECONDS to sample them", r.Space, MaxExhaustive)
	}
	start := time.Now()
	var best *Trial
	for choice := range s.choices(r.Space) {
		r.Visited++
		trial, err := try(subject, choice, best)
		if err == nil {
			if r.Trials = append(r.Trials, trial); best == nil || trial.Time.Median < best.Time.Median {
				best = &trial
			}
		} else if err = r.skip(choice, err); err != nil {
			return nil, err
		}
		done := float64(r.Visited) / float64(r.Space)
		if s.Budget > 0 {
			done = min(1, max(done, float64(time.Since(start))/float64(s.Budget)))
		}
		if s.Progress(done, best); done == 1 {
			break
		}
	}
	return r, r.runFinal(subject, func() bool { return s.Budget > 0 && time.Since(start) > s.Budget+s.Budget/4 })
}

func (s Search) choices(space int) iter.Seq[Choice] {
	return func(yield func(Choice) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		moved := map[int]int{} // a Fisher-Yates shuffle that stores only what it has moved
		at := func(i int) int {
			if n, ok := moved[i]; ok {
				return n
			}
			return i
		}
		for i := range space {
			n := i
			if s.Budget > 0 {
				j := i + random.IntN(space-i)
				n, moved[j] = at(j), at(i)
			}
			choice := make(Choice, len(s.Sizes))
			for p, size := range slices.Backward(s.Sizes) {
				choice[p], n = n%size, n/size
			}
			if !yield(choice) {
				return
			}
		}
	}
}

func try(subject Subject, choice Choice, best *Trial) (Trial, error) {
	if err := subject.Verify(choice); err != nil {
		return Trial{}, err
	}
	var times []float64
	for total := 0.0; len(times) < minRuns || len(times) < maxRuns && total < enoughSeconds; {
		seconds, err := subject.Time(choice)
		if err != nil {
			return Trial{}, err
		}
		times, total = append(times, seconds), total+seconds
		if best != nil && len(times) > 1 && slices.Min(times) > hopeless*best.Time.Median {
			break
		}
	}
	return Trial{choice, measure.Summarize(times)}, nil
}

// skip records a Skip, and returns any other error.
func (r *Result) skip(choice Choice, err error) error {
	skip, ok := errors.AsType[Skip](err)
	if !ok {
		return err
	}
	at := slices.IndexFunc(r.Skipped, func(s Skipped) bool { return s.Reason == skip.Reason })
	if at < 0 {
		at, r.Skipped = len(r.Skipped), append(r.Skipped, Skipped{Reason: skip.Reason, First: choice})
	}
	r.Skipped[at].Count++
	return nil
}

// runFinal times the leaders again in turns, so that a drift in the machine's speed favours none of them.
func (r *Result) runFinal(subject Subject, late func() bool) error {
	byTime := func(a, b Trial) int { return cmp.Compare(a.Time.Median, b.Time.Median) }
	slices.SortStableFunc(r.Trials, byTime)
	n := 0
	for n < min(len(r.Trials), maxFinalists) && r.Trials[n].Time.Min <= finalistMargin*r.Trials[0].Time.Median {
		n++
	}
	before := slices.Clone(r.Trials)
	times := make([][]float64, n)
	for round := 0; round < finalRounds && n > 1 && !late(); round++ {
		for i := range n {
			seconds, err := subject.Time(r.Trials[i].Choice)
			if err != nil {
				return err
			}
			times[i] = append(times[i], seconds)
		}
	}
	for i := 0; i < n && len(times[i]) >= minRuns; i++ {
		r.Trials[i].Time = measure.Summarize(times[i])
	}
	slices.SortStableFunc(r.Trials[:n], byTime)
	// The rest are held against the leader as it was when they were timed.
	for r.Ties < n && r.Trials[r.Ties].Time.Ties(r.Trials[0].Time) ||
		r.Ties >= n && r.Ties < len(before) && before[r.Ties].Time.Ties(before[0].Time) {
		r.Ties++
	}
	return nil
}
