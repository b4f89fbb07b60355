package golang

import (
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/clrepl/clrepl/interp"
	"github.com/clrepl/clrepl/stdlib/golang/internal/rewrite"
)

const (
	unitPrefix = "clrepl-text"
	topLevel   = "Go's top level"
	// maxFrames bounds a goroutine's stack, whose overflow would end the process. A call of a declared function
	// takes two frames, and of a closure about eight.
	maxFrames = 200_000
	// callsPerLook is how often the depth is measured, which takes time in proportion to it.
	callsPerLook = 4096
)

// A tracer learns where a panic came from. yaegi writes a line for each function that a panic leaves, but not
// where in it that was; the rewritten code keeps that.
type tracer struct {
	functions atomic.Pointer[[]*function]
	calls     atomic.Int64

	mutex   sync.Mutex
	byPlace map[string]*function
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

func (t *tracer) register(f rewrite.Function, place token.Position) int {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var all []*function
	if t.byPlace == nil {
		t.byPlace = map[string]*function{}
	} else {
		all = *t.functions.Load()
	}
	added := &function{Function: f}
	added.at.Store(new(int(f.Pos)))
	t.byPlace[place.String()] = added
	t.functions.Store(new(append(all, added)))
	return len(all)
}

// Write is yaegi's standard error.
func (t *tracer) Write(line []byte) (int, error) {
	place, _, _ := strings.Cut(string(line), ": panic: ")
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if f := t.byPlace[place]; f != nil {
		t.unwound = append(t.unwound, f.step())
	}
	return len(line), nil
}

func (t *tracer) takeTrace() (steps []step) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	steps, t.unwound = t.unwound, nil
	return steps
}

// enter is rewrite.Enter.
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

// recovered is rewrite.Recovered.
func (s *session) recovered(caught any) any {
	if caught != nil {
		s.takeTrace()
	}
	return panicValue(caught)
}

// panicValue undoes yaegi's panicking with a reflect.Value.
func panicValue(caught any) any {
	for {
		v, ok := caught.(reflect.Value)
		if !ok || !v.IsValid() {
			return caught
		}
		caught = v.Interface()
	}
}

// panicked is the error for a panic that no Go code recovered.
func (s *session) panicked(caught any) error {
	steps := s.takeTrace()
	caught = panicValue(caught)
	if fromLisp, ok := caught.(*interp.Error); ok && fromLisp.Pos.IsValid() {
		return fromLisp
	}
	e := &interp.Error{Message: "panic: " + plainWords.Replace(fmt.Sprint(caught))}
	e.Err, _ = caught.(error)
	for _, step := range steps {
		e.Trace = append(e.Trace, interp.Frame{Name: step.name, Pos: s.position(step.pos)})
	}
	if len(steps) > 0 {
		e.Pos = e.Trace[0].Pos
	}
	return e
}

// plainWords gives the words of Go's runtime for those of reflect, through which yaegi works.
var plainWords = strings.NewReplacer("reflect: slice index", "index", "reflect: array index", "index", "reflect: string index", "index",
	"reflect.Value.Slice: slice index out of bounds", "slice bounds out of range",
	"reflect: call of reflect.Value.Field on zero Value", "nil pointer dereference")

func (s *session) position(pos token.Pos) interp.Position {
	p := s.yaegi.FileSet().Position(pos)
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

var place = regexp.MustCompile(`(` + unitPrefix + `\d+\.go):(\d+):(\d+)(: )?`)

// placed makes an error of the parser or of yaegi point into the user's text, or else at its start.
func (s *session) placed(err error, start interp.Position) error {
	if err == nil {
		return nil
	} else if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		err = list[0]
	}
	e, first := &interp.Error{Pos: start}, true
	e.Message = place.ReplaceAllStringFunc(err.Error(), func(text string) string {
		parts := place.FindStringSubmatch(text)
		line, _ := strconv.Atoi(parts[2])
		column, _ := strconv.Atoi(parts[3])
		at := s.within(parts[1], line, column)
		if first {
			e.Pos, first = at, false
			return ""
		}
		return at.String() + parts[4]
	})
	return e
}
