package golang

import (
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"go/types"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/rewrite"
)

const (
	unitPrefix = "clrepl-text"
	// maxFrames bounds a goroutine's stack, whose overflow would end the process. A call of a declared function
	// takes two frames, of a closure six, and through an interface up to twelve. Together they take at most about
	// 256 MiB, which is half of what Go allows.
	maxFrames = 400_000
	// callsPerLook is how often the depth is measured, which takes time in proportion to it.
	callsPerLook = 4096
)

// A tracer learns where a panic came from. yaegi writes a line for each function that a panic leaves, but not
// where in it that was; the rewritten code keeps that.
type tracer struct {
	functions atomic.Pointer[[]*function]
	calls     atomic.Int64

	mutex   sync.Mutex
	unwound []step
}

type function struct {
	rewrite.Function
	at atomic.Pointer[int] // of its latest call
}

type step struct {
	name string
	pos  token.Pos
}

func (f *function) step() step { return step{f.Name, token.Pos(readPosition(f.at.Load()))} }

// readPosition may race with another goroutine in the same function, whose position it then gets.
//
//go:norace
//go:noinline
func readPosition(at *int) int { return *at }

// register is rewrite.Host's Register.
func (t *tracer) register(f rewrite.Function) int {
	var all []*function
	if earlier := t.functions.Load(); earlier != nil {
		all = *earlier
	}
	added := &function{Function: f}
	added.at.Store(new(int(f.Pos)))
	t.functions.Store(new(append(all, added)))
	return len(all)
}

// unwoundFunction finds the number in a line of yaegi's, which ends as in "panic: script.F12(...)".
var unwoundFunction = regexp.MustCompile(`panic: ` + rewrite.PackageName + `\.F(\d+)`)

// Write is yaegi's standard error.
func (t *tracer) Write(line []byte) (int, error) {
	if found := unwoundFunction.FindSubmatch(line); found != nil {
		number, _ := strconv.Atoi(string(found[1]))
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.unwound = append(t.unwound, (*t.functions.Load())[number].step())
	}
	return len(line), nil
}

func (t *tracer) takeTrace() (steps []step) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	steps, t.unwound = t.unwound, nil
	return steps
}

// enter is rewrite.Host's Enter.
func (s *session) enter(number int) (epoch int, at *int) {
	epoch = s.epoch
	if s.stopping.Load() {
		s.leave(errStopped)
	}
	f := (*s.functions.Load())[number]
	if s.calls.Add(1)%callsPerLook == 0 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		s.fail(&interp.Error{Pos: s.position(f.Pos), Message: interp.ErrDepthLimit.Error() + " in " + f.Name + "; does it ever end?", Err: interp.ErrDepthLimit})
	}
	at = new(int(f.Pos))
	f.at.Store(at)
	return epoch, at
}

// panicked is the error for a panic that no Go code recovered.
func (s *session) panicked(caught any) error {
	steps := s.takeTrace()
	if fromLisp, ok := caught.(*interp.Error); ok && fromLisp.Pos.IsValid() {
		return fromLisp
	}
	e := &interp.Error{Message: "panic: " + fmt.Sprint(caught)}
	e.Err, _ = caught.(error)
	for _, step := range steps {
		if pos := s.position(step.pos); pos.IsValid() { // which it is not in the source of a generic library
			e.Trace = append(e.Trace, interp.Frame{Name: step.name, Pos: pos})
		}
	}
	if len(e.Trace) > 0 {
		e.Pos = e.Trace[0].Pos
	}
	return e
}

func (s *session) position(pos token.Pos) interp.Position {
	p := s.program.Files.Position(pos)
	return s.within(p.Filename, p.Line, p.Column)
}

func (s *session) within(unit string, line, column int) interp.Position {
	if start, ok := s.origins.Load(unit); ok {
		return start.(interp.Position).Within(line, column)
	}
	return interp.Position{}
}

func (s *session) errorAt(pos token.Pos, message string) error {
	return &interp.Error{Pos: s.position(pos), Message: message}
}

var place = regexp.MustCompile(`(` + unitPrefix + `\d+\.go):(\d+):(\d+)`)

// placed makes an error of the parser, the checker or the rewriter point into the user's text.
func (s *session) placed(err error) error {
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		at := list[0].Pos
		return &interp.Error{Pos: s.within(at.Filename, at.Line, at.Column), Message: list[0].Msg}
	}
	problem, ok := errors.AsType[types.Error](err)
	if !ok {
		return err
	}
	return s.errorAt(problem.Pos, place.ReplaceAllStringFunc(problem.Msg, func(text string) string {
		parts := place.FindStringSubmatch(text)
		line, _ := strconv.Atoi(parts[2])
		column, _ := strconv.Atoi(parts[3])
		return s.within(parts[1], line, column).String()
	}))
}
