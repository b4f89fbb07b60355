package hostmem

import (
	"errors"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/interp/internal/exn"
	"github.com/clrepl/clrepl/interp/internal/value"
	"github.com/clrepl/clrepl/interp/internal/vm"
)

func mustMalloc(tb testing.TB, m *vm.Machine, size int) value.Value {
	tb.Helper()
	p, err := malloc(m, []value.Value{value.Int(size)})
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func newMachine(tb testing.TB, host vm.Host) (*vm.Machine, *heap) {
	m := vm.New(host)
	tb.Cleanup(func() { _ = m.Close() })
	return m, vm.Local(m, newHeap)
}

func TestFreeWaitsForHolds(t *testing.T) {
	m, h := newMachine(t, vm.Host{})
	p := mustMalloc(t, m, largeBlock)
	view, _ := ViewOf(p)
	release := view.Hold()
	if _, err := free(m, []value.Value{p}); err != nil {
		t.Fatal(err)
	}
	view.Bytes[largeBlock-1] = 1
	if _, err := ViewOf(p); err == nil || !strings.Contains(err.Error(), "freed") || h.used() != largeBlock {
		t.Errorf("while held: error %v, %d bytes in use", err, h.used())
	}
	release()
	release()
	if h.used() != 0 {
		t.Errorf("%d bytes in use after the release", h.used())
	}
}

func TestDroppedBlocksAreReclaimed(t *testing.T) {
	m, h := newMachine(t, vm.Host{})
	const size = 16 << 20
	for range 100 {
		mustMalloc(t, m, size)
		if h.used() > leastCollectAt+size {
			t.Fatalf("%d bytes in use", h.used())
		}
	}
}

func TestCloseEndsBlocks(t *testing.T) {
	m, h := newMachine(t, vm.Host{})
	p := mustMalloc(t, m, largeBlock)
	_ = m.Close()
	if _, err := ViewOf(p); err == nil || !strings.Contains(err.Error(), "closed") || h.used() != 0 {
		t.Errorf("error %v, %d bytes in use", err, h.used())
	}
}

func TestMemoryLimitCountsLiveBlocks(t *testing.T) {
	m, _ := newMachine(t, vm.Host{MaxMemory: 3 * largeBlock})
	for range 5 {
		mustMalloc(t, m, 2*largeBlock)
	}
	kept := mustMalloc(t, m, 2*largeBlock)
	_, err := malloc(m, []value.Value{value.Int(2 * largeBlock)})
	if e, ok := errors.AsType[*exn.Error](err); !ok || e.Type != exn.OutOfMemory {
		t.Errorf("got %v, want out of memory", err)
	}
	if _, err := ViewOf(kept); err != nil {
		t.Error(err)
	}
}

func TestBlocksAreAlignedForTheWidestTypeThatFits(t *testing.T) {
	m, _ := newMachine(t, vm.Host{})
	for size, alignment := range map[int]uintptr{4: 4, 24: 16, 100: 64, 128: 128, 1000: 128, largeBlock + 1: 128} {
		if view, _ := ViewOf(mustMalloc(t, m, size)); address(view.Bytes)%alignment != 0 || len(view.Bytes) != size {
			t.Errorf("%d bytes: got %d at %#x", size, len(view.Bytes), address(view.Bytes))
		}
	}
}

func BenchmarkSetAndRef(b *testing.B) {
	m, _ := newMachine(b, vm.Host{})
	for name, p := range map[string]value.Value{"block": mustMalloc(b, m, 64), "bytes": value.NewBytes(make([]byte, 64))} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			args := []value.Value{p, value.Object(Scalar("float")), value.Int(3), value.Float(1.5)}
			for b.Loop() {
				_, errSet := ptrSet(m, args)
				if v, errRef := ptrRef(m, args[:3]); errSet != nil || errRef != nil || v != args[3] {
					b.Fatal(errSet, errRef, v)
				}
			}
		})
	}
}
