package tuning

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Memory keeps the results of one search in a journal, and its winner in the file of winners. A failure to keep them
// does not stop the search.
type Memory struct {
	Path     string // of the file of winners; the journals are in a folder beside it
	Question Question
	// Version1Form is what version 1 of that file has as the question's Form, if it could ask this question.
	Version1Form string
	Space        *Space
	Exact        bool
	// Warn tells the user of a problem with the files.
	Warn func(message string)

	name    string // of the journal
	journal *os.File
	broken  bool
}

// Prober runs the combinations of an earlier search, to find whether its results still hold. A *Runner is one.
type Prober interface {
	Try(c Choice, mayPutOff bool) (Result, error)
	FirstSource(Choice) (string, error)
}

func (m *Memory) folder() string { return filepath.Join(filepath.Dir(m.Path), "tuning") }

func (m *Memory) prefix() string {
	return Digest(m.Question.Device, m.Question.Driver, m.Question.Form) + "-"
}

// Recall fills in Earlier, Settled and Spent from the newest search of this question whose results still hold.
func (m *Memory) Recall(search *Search, prober Prober) error {
	file, _ := readWinners(m.Path) // Finish says what is wrong with it.
	names := listJournals(m.folder(), m.prefix())
	prober = &cachingProber{Prober: prober, tried: map[string]Result{}}
	for _, name := range names[:min(len(names), maxRecalled)] {
		text, _ := os.ReadFile(filepath.Join(m.folder(), name)) // One that cannot be read has no results.
		results, err := m.allowed(parseJournal(text, m.Question, m.Space, m.Exact))
		if err != nil {
			return err
		}
		ended, hasEnded := file.lastOf(m.Question, name)
		holds, err := m.holds(results, hasEnded, prober)
		if err != nil {
			return err
		}
		if !holds {
			continue
		}
		usedItsTries := ended.Tries > 0 && len(results) >= ended.Tries
		search.Settled = hasEnded && ended.Budget >= search.Budget.Seconds()
		search.Spent = search.Settled && search.Budget > 0 && !usedItsTries
		if search.Tries > 0 {
			results = results[:min(len(results), search.Tries)]
		}
		m.name, search.Earlier = name, results
		return nil
	}
	return nil
}

// allowed leaves out the results that are ruled out now.
func (m *Memory) allowed(results []Result) ([]Result, error) {
	var kept []Result
	for _, r := range results {
		ok, err := m.Space.allows(r.Choice)
		if err != nil {
			return nil, err
		}
		if ok {
			kept = append(kept, r)
		}
	}
	return kept, nil
}

// holds reports whether results are what their combinations would give now. It runs the best of each family in
// full, and every other combination as far as its first source.
func (m *Memory) holds(results []Result, hasEnded bool, prober Prober) (bool, error) {
	ranked := slices.Clone(results)
	slices.SortStableFunc(ranked, byCost)
	hasKernels := slices.ContainsFunc(results, func(r Result) bool { return len(r.Trace.Sources) > 0 })
	// Without kernels only an exact cost can show a change, and that is evidence enough only to finish a search.
	if len(results) == 0 || !hasKernels && (hasEnded || !m.Exact) {
		return false, nil
	}
	// Those that crashed or overran are not run again, since one could then do so at each recall.
	var witnesses []Result
	for _, r := range ranked {
		isKin := func(w Result) bool { return w.Trace.Family == r.Trace.Family }
		if r.Status != Crashed && r.Status != TimedOut && !slices.ContainsFunc(witnesses, isKin) {
			witnesses = append(witnesses, r)
		}
	}
	for i := 0; hasKernels && i < len(ranked); i++ {
		first, err := prober.FirstSource(ranked[i].Choice)
		sources := ranked[i].Trace.Sources
		if err != nil || !slices.Contains(sources, first) && (first != "" || len(sources) > 0) {
			return false, err
		}
	}
	for _, then := range witnesses {
		now, err := prober.Try(then.Choice, false)
		if err != nil || now.Status != then.Status || now.Trace.Work != then.Trace.Work {
			return false, err
		}
		if m.Exact && (hasEnded || !hasKernels) && now.Cost != then.Cost {
			return false, nil
		}
	}
	return len(witnesses) > 0, nil
}

// A cachingProber runs a combination in full once, however many journals have it.
type cachingProber struct {
	Prober
	tried map[string]Result
}

func (p *cachingProber) Try(c Choice, mayPutOff bool) (Result, error) {
	if result, ok := p.tried[c.key()]; ok {
		return result, nil
	}
	result, err := p.Prober.Try(c, mayPutOff)
	p.tried[c.key()] = result
	return result, err
}

// RecallVersion1 gives the winner from a record of version 1, if its witnesses do the work that they did then.
// That version did not note scalar arguments, so a winner that has some must also take about the time that it did.
func (m *Memory) RecallVersion1(subject Subject) (_ Result, ok bool, err error) {
	file, _ := readWinners(m.Path) // Finish says what is wrong with it.
	question := Question{m.Question.Device, m.Question.Driver, m.Version1Form}
	for _, record := range slices.Backward(file.Records) {
		if record.Question != question {
			continue
		}
		if result, ok, err := m.confirm(record, subject); ok || err != nil {
			return result, ok, err
		}
	}
	return Result{}, false, nil
}

func (m *Memory) confirm(record winner, subject Subject) (best Result, ok bool, err error) {
	const mostDrift = 2 // times the recorded time, either way
	for _, w := range record.Witnesses {
		if !m.Space.contains(w.Choice) {
			return best, false, nil
		}
		if allowed, err := m.Space.allows(w.Choice); err != nil || !allowed {
			return best, false, err
		}
		now, err := subject.Try(w.Choice, false)
		if err != nil || now.Status != OK || now.Trace.version1Work != w.Work {
			return best, false, err
		}
		if slices.Equal(w.Choice, record.Winner) {
			best, ok = now, true
		}
	}
	then := record.Seconds * 1e3
	for run := 0; ok && best.Trace.hasScalars && (best.Cost > mostDrift*then || then > mostDrift*best.Cost); run++ {
		again, err := subject.Repeat(best.Choice)
		if err != nil || again.Status != OK || run == minRuns {
			return best, false, err
		}
		best.Cost = again.Cost
	}
	best.Cost = then
	return best, ok, nil
}

// Keep adds a result to the journal.
func (m *Memory) Keep(result Result) {
	if m.broken {
		return
	}
	err := m.open()
	if err == nil {
		err = json.NewEncoder(m.journal).Encode(journalLine{m.Space.configuration(result.Choice), result})
	}
	if err != nil {
		m.broken = true
		m.Warn(fmt.Sprintf("cannot keep the results in %s: %v", m.folder(), err))
	}
}

func (m *Memory) open() (err error) {
	if m.journal != nil {
		return nil
	}
	if err := os.MkdirAll(m.folder(), 0o700); err != nil {
		return err
	}
	if m.name == "" {
		m.name = m.prefix() + rand.Text()[:8] + journalSuffix
		removeOldJournals(m.folder())
	}
	m.journal, err = openJournal(filepath.Join(m.folder(), m.name), m.Question)
	return err
}

// Finish records that the search has come to its end, with this best result.
func (m *Memory) Finish(search *Search, best Result) {
	if m.broken {
		return
	}
	record := winner{
		Question: m.Question, Winner: best.Choice, Configuration: m.Space.configuration(best.Choice),
		Budget: search.Budget.Seconds(), Tries: search.Tries, Journal: m.name,
	}
	if !m.Exact {
		record.Seconds = best.Cost / 1e3
	}
	aside, err := addWinner(m.Path, record)
	if aside != "" {
		m.Warn(fmt.Sprintf("%s is damaged, and has been set aside as %s", m.Path, aside))
	}
	if err != nil {
		m.Warn(fmt.Sprintf("cannot remember the winner in %s: %v", m.Path, err))
	}
}

// Close closes the journal.
func (m *Memory) Close() {
	if m.journal != nil {
		_ = m.journal.Close() // Each line was written as it came.
	}
}
