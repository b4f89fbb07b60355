package lab

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/lab/internal/device"
	"github.com/clrepl/clrepl/stdlib/lab/internal/tuning"
)

// The value of #:when or #:check is the answer, or a procedure that gives it.
const tuneSource = `
(define-syntax-rule (tune ([name candidates] ...) clause more ...)
  (%sort-clauses (%tune-sorted ([name candidates] ...)) () () clause more ...))

(define-syntax-rule (%tune-sorted ([name candidates] ...) (option ...) body ...)
  (%tune-clauses (name ...)
                 (%tune '(option ... body ...) '(name ...) (list (for/list ([c candidates]) c) ...) (lambda (name ...) (%work body) ...))
                 option ...))

(define-syntax %tune-clauses
  (syntax-rules ()
    [(_ names call) call]
    [(_ (name ...) (call ...) #:when ok? rest ...)
     (%tune-clauses (name ...) (call ... #:when (lambda (name ...) (%tune-answer ok? (list name ...) '()))) rest ...)]
    [(_ (name ...) (call ...) #:check right? rest ...)
     (%tune-clauses (name ...)
                    (call ... #:check (lambda (result name ...) (%tune-answer right? (list result) '() (list name ...))))
                    rest ...)]
    [(_ names (call ...) key value rest ...) (%tune-clauses names (call ... key value) rest ...)]))

(define (%tune-answer v . offers)
  (if (procedure? v)
      (apply v (or (findf (lambda (args) (procedure-arity-includes? v (length args))) offers) (car offers)))
      v))
`

func tuneBuiltins() []interp.Builtin {
	return []interp.Builtin{
		{Sig: "(tune ([name candidates] ...) [#:when ok?] [#:check right?] [#:restore arrays] [#:budget seconds] " +
			"[#:remember? remember] [#:quiet? quiet] body ...+) -> hash",
			Doc: "Times the body for each combination of candidates, prints the ranking, and returns the winner as a hash from name to value. " +
				"ok? picks the combinations to try, and right? judges the result of each; both see the names. The arrays that kernels " +
				"write, and those in #:restore, are put back before each run and at the end. With #:budget it samples the combinations " +
				"until the time is spent. The winner is remembered for this device, driver and source.",
			Example: "(tune ([n '(1 2 3)]) #:when (= n 2) #:quiet? #t (array-zeros 'int n)) => '#hash((n . 2))"},
		{Sig: "(%tune form names:list candidates:list run:procedure [#:when ok] [#:check right] [#:restore arrays] " +
			"[#:budget seconds:real] [#:remember? remember] [#:quiet? quiet])", Fn: tune},
		{Sig: "%tune-sorted"},
		{Sig: "%tune-clauses"},
		{Sig: "%tune-answer"},
	}
}

// A tuner runs the combinations of one tune form.
type tuner struct {
	*lab
	names            []interp.Value
	candidates       [][]interp.Value
	run, when, check interp.Value
	saved            *device.Snapshot
	work             map[string]work // of each combination that ran
	firstFailure     error
}

func tune(in *interp.Interp, args []interp.Value) (_ interp.Value, err error) {
	t := &tuner{lab: labOf(in), run: args[3], when: args[4], check: args[5], work: map[string]work{}}
	form, restore, budget := args[0], args[6], args[7]
	remember, quiet := args[8].Truthy(), args[9].Or(interp.False).Truthy()
	t.names, _ = args[1].Items()
	lists, _ := args[2].Items()
	var search tuning.Search
	for i, list := range lists {
		candidates, _ := list.Items()
		if len(candidates) == 0 {
			return interp.Void, interp.ContractErrorf("%s has no candidates", t.names[i].Text())
		}
		t.candidates, search.Sizes = append(t.candidates, candidates), append(search.Sizes, len(candidates))
	}
	if budget != interp.Absent {
		if !(budget.Float() > 0) {
			return interp.Void, interp.ArgumentError("a positive number of seconds for #:budget", budget)
		}
		search.Budget = max(1, time.Duration(math.Min(budget.Float(), 1e9)*1e9))
	}
	question := interp.List(form, args[1], args[2])
	if t.saved, err = t.snapshot(restore); err != nil {
		return interp.Void, err
	}
	defer func() {
		if closed := t.saved.Close(); err == nil {
			err = closed
		}
	}()
	report := &tuneReport{tuner: t, quiet: quiet}
	var memory *tuneMemory
	if remember && in.RequireSystem() == nil {
		if memory, err = t.openMemory(question); err != nil {
			return interp.Void, err
		}
		if record, err := memory.recall(search.Sizes); err != nil {
			return interp.Void, err
		} else if record != nil {
			return t.hash(record.Winner), report.remembered(record)
		}
	}
	search.Progress, t.firstFailure = report.progress, nil
	result, err := search.Run(t)
	if report.clearProgress(); err != nil {
		return interp.Void, err
	} else if len(result.Trials) == 0 {
		return interp.Void, report.nothingRan(result)
	}
	if memory != nil {
		memory.keep(result)
	}
	return t.hash(result.Trials[0].Choice), report.ranking(result)
}

func (t *tuner) snapshot(restore interp.Value) (*device.Snapshot, error) {
	items := oneOrMany(restore.Or(interp.Null))
	arrays := make([]*device.Array, len(items))
	for i, item := range items {
		if arrays[i] = arrayOf(item); arrays[i] == nil {
			return nil, interp.ArgumentError("an array or a list of arrays for #:restore", restore)
		}
	}
	return t.host.Snapshot(arrays)
}

func (t *tuner) values(choice tuning.Choice) []interp.Value {
	values := make([]interp.Value, len(choice))
	for i, at := range choice {
		values[i] = t.candidates[i][at]
	}
	return values
}

func (t *tuner) hash(choice tuning.Choice) interp.Value {
	var table []interp.Value
	for i, v := range t.values(choice) {
		table = append(table, t.names[i], v)
	}
	return interp.Hash(table...)
}

// Verify is part of tuning.Subject.
func (t *tuner) Verify(choice tuning.Choice) error {
	values := t.values(choice)
	if t.when != interp.Absent {
		if ok, err := t.in.Apply(t.when, values...); err != nil {
			return err
		} else if !ok.Truthy() {
			return tuning.Skip{Reason: "ruled out by #:when"}
		}
	}
	if err := t.saved.Restore(); err != nil {
		return err
	}
	var result interp.Value
	var digest workDigest
	stop := t.host.Watch(digest.add)
	_, err := t.host.Time(func() (err error) {
		result, err = t.in.Apply(t.run, values...)
		return err
	})
	if stop(); err != nil {
		return t.skipFor(err)
	}
	t.work[fmt.Sprint(choice)] = digest.sum()
	if t.check == interp.Absent {
		return nil
	}
	if results := result.Results(); len(results) != 1 {
		result = interp.List(results...)
	}
	switch right, err := t.in.Apply(t.check, append([]interp.Value{result}, values...)...); {
	case err != nil:
		return err
	case right == interp.Void:
		return interp.ContractErrorf("#:check must give #t or #f, as array-close? does, and it gave nothing")
	case !right.Truthy():
		return tuning.Skip{Reason: "wrong result"}
	}
	return nil
}

// Time is part of tuning.Subject.
func (t *tuner) Time(choice tuning.Choice) (float64, error) {
	if err := t.saved.Restore(); err != nil {
		return 0, err
	}
	timing, err := t.host.Time(func() error {
		_, err := t.in.Apply(t.run, t.values(choice)...)
		return err
	})
	if err != nil {
		return 0, t.skipFor(err)
	} else if !timing.Profiled {
		return timing.Wall.Seconds(), nil
	}
	return timing.Device.Seconds(), nil
}

// skipFor turns the failure of one combination into a reason to skip it, unless the whole search must stop.
func (t *tuner) skipFor(err error) error {
	failure, ok := errors.AsType[*interp.Error](err)
	if !ok || t.in.Context().Err() != nil || errors.Is(err, interp.ErrStepLimit) || device.IsCrash(err) {
		return err
	} else if _, exited := failure.ExitStatus(); exited {
		return err
	}
	if t.firstFailure == nil {
		t.firstFailure = err
	}
	reason, _, _ := strings.Cut(failure.Message, "\n")
	return tuning.Skip{Reason: reason}
}
