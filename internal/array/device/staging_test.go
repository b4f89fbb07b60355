package device

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/dtype"
)

// Staging is for GPUs, so a CPU is made to pass for one.
func TestStagedTransfers(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rt := opencl.Open(opencl.Options{Device: cmp.Or(os.Getenv("CLREPL_DEVICE"), "cpu")})
	defer rt.Close()
	d, err := rt.Device("")
	must(err)
	s, err := NewHost(rt, func() context.Context { return ctx }).Session(d)
	must(err)
	s.IsCPU = false

	triple, err := dtype.ArrayOf(dtype.UChar.Type(), 3) // no slot holds a whole number of these
	must(err)
	data := make([]byte, (slotCount+3)*slotSize/3*3+3*1001)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	a, err := s.Load(&dtype.Stream{Type: triple, Shape: dtype.Shape{len(data) / 3}, Data: bytes.NewReader(data)})
	must(err)
	const start = 5
	must(a.Write(start, data[3000:]))
	copy(data[3*start:], data[3000:])
	twin, err := s.Load(a.Stream())
	must(err)
	got := make([]byte, len(data)-3)
	if must(twin.Read(1, got)); !bytes.Equal(got, data[3:]) {
		t.Error("the data changed on its way")
	}
	if must(twin.Read(7, got[:6])); !bytes.Equal(got[:6], data[21:27]) {
		t.Errorf("a small read gave %v, want %v", got[:6], data[21:27])
	}
	if staged := s.staging.slots != nil && s.staging.small != nil; staged == rt.Isolated() {
		t.Errorf("staged: %v, isolated: %v", staged, rt.Isolated())
	}
	if cancel(); s.CanPin() {
		if err := a.Write(0, data); !errors.Is(err, context.Canceled) {
			t.Errorf("an interrupted upload gave %v", err)
		}
	}
}
