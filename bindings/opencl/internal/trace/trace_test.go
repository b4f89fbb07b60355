package trace

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
	"time"
)

func TestDeviceClocksAreShiftedOntoTheHosts(t *testing.T) {
	const us, hour = time.Microsecond, time.Hour
	var out bytes.Buffer
	w := NewWriter(&out)
	w.Command(Command{Name: `a "b"`, IsKernel: true, Queue: 3, Device: "cpu",
		Called: 10 * us, Queued: hour, Start: hour + 5*us, End: hour + 7*us})
	// A little drift keeps the shift, and a new clock gets another.
	w.Command(Command{Name: "ReadBuffer", Bytes: 8, Queue: 3,
		Called: 12 * us, Queued: hour + us, Start: hour + 7*us, End: hour + 8*us})
	w.Command(Command{Name: "later", IsKernel: true, Queue: 3, Called: 50 * us, Start: us, End: 2 * us})
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	var file struct{ TraceEvents []entry }
	if err := json.Unmarshal(out.Bytes(), &file); err != nil {
		t.Fatal(err)
	}
	want := []entry{
		{"thread_name", "", "M", 0, 0, 1, 0, details{Name: "builds"}},
		{"thread_name", "", "M", 0, 0, 1, 3, details{Name: "cpu"}},
		{`a "b"`, "kernel", "X", 15, 2, 1, 3, details{}},
		{"ReadBuffer", "transfer", "X", 17, 1, 1, 3, details{Bytes: 8}},
		{"later", "kernel", "X", 51, 1, 1, 3, details{}},
	}
	if !slices.Equal(file.TraceEvents, want) {
		t.Errorf("got  %v\nwant %v", file.TraceEvents, want)
	}
}
