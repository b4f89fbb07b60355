package profile

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/stdlib/lab/internal/ptx"
)

// The times and the peaks are those of tests/bench/profile/verdicts.clscript on an H200.
func TestVerdicts(t *testing.T) {
	var peaks peaksFile
	text, err := os.ReadFile("testdata/peaks-1.json")
	if err != nil || json.Unmarshal(text, &peaks) != nil {
		t.Fatal(err)
	}
	const n, items = 4096.0, 4096 * 4096
	for name, c := range map[string]struct {
		us, items, spills int
		count             ptx.Count
		want              Bound
	}{
		"copy":          {208, 4 * items, 0, ptx.Count{Bytes: 32 * items}, Memory},
		"transpose":     {1004, 4 * items, 0, ptx.Count{Bytes: 32 * items, SectorBytes: 144 * items, Scatter: &ptx.Scatter{}}, Memory},
		"naive product": {26440, items, 0, ptx.Count{Bytes: 8 * n * items, Flops: 2 * n * items}, Memory},
		"tiled by 1":    {21560, items, 0, ptx.Count{Bytes: n / 2 * items, LocalBytes: 8.5 * n * items, Flops: 2 * n * items}, LocalMemory},
		"tiled by 8":    {4323, items / 64, 0, ptx.Count{Bytes: 4.36e9, LocalBytes: 1.0625 * n * items, Flops: 2 * n * items}, Arithmetic},
		"spilling":      {25200, items / 16, 3988, ptx.Count{Bytes: 8.4e6, Flops: 4.31e10}, Spills},
		"tiny":          {7, 64, 0, ptx.Count{Bytes: 512}, Launches},
		"few":           {130, 1024, 0, ptx.Count{Bytes: 8 * n * 1024, Flops: 2 * n * 1024}, FewWorkItems},
		"slow copy":     {2080, 4 * items, 0, ptx.Count{Bytes: 32 * items}, Unknown},
	} {
		buffer := opencl.CommandArg{Object: new(opencl.Buffer), Bytes: 16 * items}
		command := opencl.Command{Args: []opencl.CommandArg{buffer, buffer, buffer}}
		command.Range.Global = []int{c.items}
		row := &Row{
			Calls: 1, Time: time.Duration(c.us) * time.Microsecond, Timed: true, Count: c.count, Method: OwnPTX,
			Peak: peaks.Peaks[0], Resources: Resources{SpillBytes: c.spills}, commands: []opencl.Command{command},
		}
		if got := judgeKernel(row, 132, false); got.Bound != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestCostlyFunctionsAreSuspectedIfTheyCouldTakeTheTime(t *testing.T) {
	command := opencl.Command{}
	command.Range.Global = []int{1 << 20}
	row := &Row{Calls: 1, Time: time.Second, Timed: true, Method: OwnPTX, commands: []opencl.Command{command}}
	row.Peak.Bytes, row.Peak.Flops = 1e10, 1e11
	for calls, want := range map[float64]string{4e6: "suspects its 4000000 calls of pow", 10: "near no peak"} {
		row.Count = ptx.Count{Flops: calls, CostlyCalls: calls, Costly: "pow"}
		if got := judgeKernel(row, 2, true); got.Bound != Unknown || !strings.Contains(got.Text, want) {
			t.Errorf("%v calls: %+v", calls, got)
		}
	}
}

func TestIdleTimeAllowsForQueuesThatOverlap(t *testing.T) {
	var p Profile
	p.addUp([]opencl.Command{
		{Name: "a", Start: 100, End: 150, Timed: true}, {Name: "a", Start: 200, End: 210, Timed: true},
		{Name: "b", Start: 140, End: 170, Timed: true},
	}, nil)
	if a := p.Rows[0]; p.Busy != 80 || p.Idle != 30 || a.Name != "a" || a.Calls != 2 || a.Time != 60 || a.Idle != 30 {
		t.Errorf("got %+v, with %+v first", p, a)
	}
}

func TestResourcesAndOccupancy(t *testing.T) {
	const log = `ptxas info    : Compiling entry function 'first' for 'sm_90'
ptxas         .     8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Used 255 registers
ptxas info    : Compiling entry function 'tiled' for 'sm_90'
ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 96 registers, used 1 barriers, 16640 bytes smem`
	for kernel, want := range map[string]Resources{"first": {255, 4, 0}, "tiled": {96, 0, 16640}, "absent": {-1, -1, -1}} {
		if got := parseVerboseLog(log, kernel); got != want {
			t.Errorf("%s has %+v", kernel, got)
		}
	}
	hopper := multiprocessors[90]
	if byRegisters, byMemory := hopper.occupancy(96, 256, 16640), hopper.occupancy(32, 256, 48<<10); byRegisters != 0.25 || byMemory != 0.5 {
		t.Errorf("the occupancies are %v and %v", byRegisters, byMemory)
	}
}
