package port

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func TestLineModesOnAStreamThatTrickles(t *testing.T) {
	m := vm.New(vm.Host{})
	for mode, want := range map[LineMode][]string{
		Linefeed:                           {"a\r", "b\rc", "d\r"},
		Return:                             {"a", "\nb", "c\nd"},
		ReturnLinefeed:                     {"a", "b\rc\nd\r"},
		Linefeed | Return:                  {"a", "", "b", "c", "d"},
		Linefeed | Return | ReturnLinefeed: {"a", "b", "c", "d"},
	} {
		in := NewInput("test", iotest.OneByteReader(strings.NewReader("a\r\nb\rc\nd\r")))
		var got []string
		for {
			line, ok, err := in.ReadLine(m, mode)
			if err != nil {
				t.Fatal(err)
			}
			if !ok {
				break
			}
			got = append(got, string(line))
		}
		if !slices.Equal(got, want) {
			t.Errorf("mode %d: got %q, want %q", mode, got, want)
		}
	}
}

// flushRecorder is an output stream that tells when it is flushed.
type flushRecorder struct {
	io.Writer
	flushed func()
}

func (f flushRecorder) Flush() error { f.flushed(); return nil }

func TestACancelledReadLosesNothing(t *testing.T) {
	r, w := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	waits := 0
	m := vm.New(vm.Host{Stdin: r, Stdout: flushRecorder{io.Discard, func() {
		if waits++; waits == 2 {
			cancel()
		}
	}}})
	more := make(chan struct{})
	go func() {
		_, _ = io.WriteString(w, "first ")
		<-more
		_, _ = io.WriteString(w, "half\n")
	}()
	session := m.Begin(ctx)
	if _, _, err := CurrentInput(m).ReadLine(m, Linefeed); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	m.End(session)
	close(more)
	if line, _, err := CurrentInput(m).ReadLine(m, Linefeed); string(line) != "first half" || err != nil {
		t.Errorf("got %q, %v", line, err)
	}
}

// terminal gives one entry for each read, and an end of file for an empty one.
type terminal struct {
	io.Reader
	entries []string
}

func (term *terminal) ReadContext(ctx context.Context, p []byte) (int, error) {
	if len(term.entries) == 0 {
		<-ctx.Done()
		return 0, ctx.Err()
	}
	entry := term.entries[0]
	if term.entries = term.entries[1:]; entry == "" {
		return 0, io.EOF
	}
	return copy(p, entry), nil
}

func TestATerminalIsReadNoFurtherThanNeeded(t *testing.T) {
	term := &terminal{entries: []string{"one\n", "", "two\n"}}
	m := vm.New(vm.Host{Stdin: term})
	for i, want := range []string{"one", "", "two"} {
		line, ok, err := CurrentInput(m).ReadLine(m, Linefeed)
		if string(line) != want || ok != (want != "") || err != nil || len(term.entries) != 2-i {
			t.Fatalf("read %d: got %q, %v, %v with %q left", i, line, ok, err, term.entries)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 1e6)
	defer cancel()
	defer m.End(m.Begin(ctx))
	if _, _, err := CurrentInput(m).ReadLine(m, Linefeed); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAStringPortKeepsToTheMemoryLimit(t *testing.T) {
	out := NewStringOutput(vm.New(vm.Host{MaxMemory: 1000}))
	if _, err := out.Write(make([]byte, 1001)); err == nil || out.Content() != "" {
		t.Errorf("got %v and %d bytes", err, len(out.Content()))
	}
}

func TestFormat(t *testing.T) {
	s := value.NewString("a")
	got, err := Format(vm.New(vm.Host{}), "~a ~S ~x~~~ \n  ~c~n", []value.Value{s, s, value.Int(255), value.Char('λ')})
	if want := "a \"a\" ff~λ\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzFormat(f *testing.F) {
	f.Add("~a~.s~ \n~", 2)
	f.Fuzz(func(t *testing.T, format string, count int) {
		args := make([]value.Value, count&3)
		got, err := Format(vm.New(vm.Host{}), format, args)
		if !strings.Contains(format, "~") && len(args) == 0 && (err != nil || got != ValidText(format)) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
