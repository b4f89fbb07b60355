package oclgrind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl/internal/buildlog"
)

// TrackUnwritten, added to the [Environment], makes Oclgrind follow values that come from memory that was never
// written. It reports one where it is stored in global memory, decides a branch or forms an address.
//
// That part of Oclgrind gives up on some valid kernels, such as those that call sincos, and its reports count toward
// the limit on errors. So a process with this setting can show that a launch is clean, but whatever else it says must
// be settled by a process without it. It also crashes unless one thread makes the context, writes its buffers
// and runs its kernels.
const TrackUnwritten = "OCLGRIND_UNINITIALIZED=1"

// Forget is a kernel that makes some bytes of a buffer count as never written, with no report of its own.
//
// There is no other sure way. Each write by the host replaces Oclgrind's record of the whole buffer with one of just
// that size, and a buffer made without data may inherit the record of a released one.
const Forget = `kernel void forget(global char *bytes, ulong start, ulong end) {
  char unset;
  __builtin_memset(bytes + start, unset, end - start);
}
`

// CheckCanaryUnwritten fails unless log, from a launch of the [Canary] under [TrackUnwritten], reports its use of an
// unwritten value.
func CheckCanaryUnwritten(log string) error {
	reports, _ := parseReports(log)
	if !slices.ContainsFunc(reports, func(r report) bool { return r.kind == unwritten }) {
		return errors.New("the installed Oclgrind misses that in a test kernel")
	}
	return nil
}

// Unwritten returns the first use of an unwritten value on each line. An error means that Oclgrind gave up, so that
// there may be more.
func (l Launch) Unwritten(log string) ([]Finding, error) {
	reports, err := parseReports(log)
	if err != nil {
		return nil, err
	}
	var all []Finding
	seen := map[buildlog.Place]bool{}
	for _, r := range reports {
		if r.kind == fatal {
			//nolint:staticcheck // It is a name.
			return all, fmt.Errorf("Oclgrind cannot follow its values: %s", r.detail)
		}
		// A struct is copied with its padding, which Oclgrind does not always tell from its fields.
		if r.kind != unwritten || r.copiesBlock {
			continue
		}
		place := l.Locate(r.place(0))
		if !seen[lineOf(place)] && len(all) < maxFindings {
			seen[lineOf(place)] = true
			all = append(all, Finding{Place: place, Message: l.describeUnwritten(r) + l.culprit(r)})
		}
	}
	return all, nil
}

func (l Launch) describeUnwritten(r report) string {
	const value = "a value from memory that was never written "
	if r.access == "write" {
		element, _ := l.element(r)
		return value + "is stored in " + element
	}
	if r.access == "branch" {
		return value + "decides a branch"
	}
	return value + "is used as an index"
}
