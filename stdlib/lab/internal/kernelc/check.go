package kernelc

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/wording"
	"github.com/clrepl/clrepl/interp"
)

// An access is one index of one use of an array, in checked code.
type access struct {
	pos         interp.Position
	verb, label string
	dim, rank   int
}

// The parts of a report.
const (
	reportAccess = iota // counted from 1
	reportIndex
	reportLength
	reportDims
	reportItem
	// ReportLen counts the ulongs in a report.
	ReportLen = reportItem + 3
)

const checkIndex = `bool $F(long index, long length, uint access, global $T *report)
{
	if (0 <= index && index < length)
		return true;
	if (atomic_cmpxchg((volatile global uint *)report, 0, access) == 0) {
		report[1] = index;
		report[2] = length;
		report[3] = get_work_dim();
		for (int d = 0; d < 3; d++)
			report[4 + d] = get_global_id(d);
	}
	return false;
}`

// check is the test that i is below length, which notes the first failure of a launch.
func (u *unit) check(a access, i, length val) val {
	if u.report == nil {
		u.report = u.newParam("report", Param{Type: dtype.ULong, Array: true, Written: true, Report: true, dim: noDim})
	}
	u.use(u.report)
	u.accesses = append(u.accesses, a)
	return truthValue(u.helper("in-range", dtype.ULong, checkIndex, i.expr, length.expr, u.integer(len(u.accesses)).expr, atom(u.report.Name)))
}

// A Fault is an index that was out of range. The access was skipped, or read as zero.
type Fault struct {
	Pos interp.Position
	// What is such as "write to out[100], which has 100 elements".
	What string
	// WorkItem has a global id for each dimension of the launch.
	WorkItem []int
}

// Fault reads the report of a launch. It is nil if all was well.
func (f *Function) Fault(report []byte) *Fault {
	word := func(i int) int { return int(dtype.Long.Int(report[8*i:])) }
	n := word(reportAccess)
	if n < 1 || n > len(f.accesses) {
		return nil
	}
	a := f.accesses[n-1]
	fault := &Fault{Pos: a.pos}
	fault.What = fmt.Sprintf("%s %s[%d], which has %s", a.verb, a.label, word(reportIndex), wording.Count(word(reportLength), "element"))
	if a.rank > 1 {
		fault.What = fmt.Sprintf("%s %s at index %d of dimension %d, which has length %d", a.verb, a.label, word(reportIndex), a.dim, word(reportLength))
	}
	for d := range min(word(reportDims), 3) {
		fault.WorkItem = append(fault.WorkItem, word(reportItem+d))
	}
	return fault
}
