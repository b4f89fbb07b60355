package cltemplate

import "github.com/clrepl/clrepl/internal/ints"

import _ "embed"

//go:embed sweep.cl
var sweepSource string

const (
	// sweepBatch is BATCH in sweep.cl.
	sweepBatch = 8
	// sweepGroupsPerUnit is several times what a compute unit runs at once, which evens out the load.
	sweepGroupsPerUnit = 32
	// maxSweepSpan lets a work-group count its elements in a uint.
	maxSweepSpan = 1 << 30
)

// Sweep gives the work-groups for a kernel that goes over n elements with the macros of sweep.cl, and their size.
func (t Target) Sweep(n int) (groups, size int) {
	size = GroupSize
	if t.Serial {
		size = 1
	}
	groups = min(ints.CeilDiv(n, size*sweepBatch), sweepGroupsPerUnit*t.Units)
	return max(groups, ints.CeilDiv(n, maxSweepSpan)), size
}

// IncludeSweep adds the macros of sweep.cl, for work-groups of a size.
func (s *Source) IncludeSweep(size int) {
	s.Define("GROUP", size)
	s.WriteString(sweepSource)
}
