package oclgrind

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/buildlog"
	"github.com/clrepl/clrepl/internal/wording"
)

// Finding is a fault in a kernel.
type Finding struct {
	Place   buildlog.Place
	Message string
	Other   buildlog.Place // of the other access of a race, if that is on another line
}

// Launch is what it takes to explain a launch's reports in the user's terms.
type Launch struct {
	Dimensions int
	Arguments  []Argument
	// HasLocalArrays is set if the kernel declares local memory of its own.
	HasLocalArrays bool
	// Locate turns a place in what Oclgrind compiled into one in the user's files.
	Locate func(buildlog.Place) buildlog.Place
}

// Argument describes an argument that points to memory. Any other is the zero Argument.
type Argument struct {
	Name        string // of the parameter, if that is known
	IsLocal     bool
	Address     uint64 // of a buffer, as a kernel sees it under Oclgrind
	Size        int    // in bytes
	ElementSize int    // in bytes, if that is known
}

// maxFindings keeps one slip that faults on many lines from filling the screen.
const maxFindings = 5

// Findings returns the first fault of each sort on each line. An error means that the launch has not been checked.
// With neither, the log is empty and the launch is clean.
func (l Launch) Findings(log string) ([]Finding, error) {
	reports, err := parseReports(log)
	if err != nil {
		return nil, err
	}
	var all []Finding
	seen := map[[2]buildlog.Place]bool{}
	for _, r := range reports {
		if r.kind == fatal && all == nil {
			return nil, fmt.Errorf("Oclgrind cannot run it: %s", r.detail) //nolint:staticcheck // It is a name.
		}
		if r.kind == fatal || len(all) == maxFindings {
			break
		}
		f := Finding{Place: l.Locate(r.place(0)), Message: l.describe(r)}
		// What follows from an access out of range is the same fault, and a race is the same from either end.
		lines := [2]buildlog.Place{lineOf(f.Place)}
		if r.kind == race {
			second := l.Locate(r.place(1))
			lines[1] = lineOf(second)
			if second.Line > 0 && lines[1] != lines[0] {
				f.Other = second
			}
		}
		if !seen[lines] && !seen[[2]buildlog.Place{lines[1], lines[0]}] {
			seen[lines] = true
			all = append(all, f)
		}
	}
	return all, nil
}

func lineOf(at buildlog.Place) buildlog.Place { return buildlog.Place{File: at.File, Line: at.Line} }

func (l Launch) describe(r report) string {
	switch {
	case r.kind == invalidAccess:
		return l.describeAccess(r) + l.culprit(r)
	case r.kind == race:
		element, _ := l.element(r)
		text := strings.ToLower(r.access) + " race on " + element
		if len(r.items) == 2 {
			text += ", between work-items " + l.id(r.items[1]) + " and " + l.id(r.items[0])
		}
		return text
	case r.arrivals != "":
		return "divergent barrier: only " + r.arrivals + " work-items reach it" + l.culprit(r)
	}
	return strings.ToLower(r.headline[:1]) + r.headline[1:] + l.culprit(r)
}

func (l Launch) describeAccess(r report) string {
	verb := "read of "
	if r.access == "write" {
		verb = "write to "
	}
	if element, length := l.element(r); length > 0 {
		return verb + element + ", which has " + wording.Count(length, "element")
	}
	if r.space == "global" {
		return verb + "memory that is in none of its buffers"
	}
	return verb + r.space + " memory out of range"
}

func (l Launch) culprit(r report) string {
	switch {
	case len(r.items) > 0:
		return ", by work-item " + l.id(r.items[0])
	case r.group != nil:
		return ", in work-group " + l.id(r.group)
	}
	return ""
}

func (l Launch) id(coordinates []string) string {
	return "(" + strings.Join(coordinates[:l.Dimensions], ", ") + ")"
}

// element names what is at a report's address, as in out[100]. The length is 0 if it is in no argument.
func (l Launch) element(r report) (name string, length int) {
	index, offset := l.argumentAt(r.space, r.address)
	if index < 0 {
		return r.space + " memory", 0
	}
	a := l.Arguments[index]
	if a.Name == "" {
		return fmt.Sprintf("byte %d of argument %d", offset, index), a.Size
	}
	accessSize := max(r.size, 1)
	each := a.ElementSize
	if each == 0 {
		each = accessSize
	}
	if offset < 0 {
		offset -= each - 1 // The division below must round down.
	} else if offset < a.Size {
		offset = min(offset+accessSize-1, a.Size) // A wide access may start in range.
	}
	return fmt.Sprintf("%s[%d]", a.Name, offset/each), max(a.Size/each, 1)
}

// An address under Oclgrind is the number of a buffer in its top bits, and then an offset. So an access before the
// start of a buffer shows as one near the end of the buffer before it.
const (
	bufferBits = 16
	maxOffset  = 1 << (63 - bufferBits)
)

// argumentAt finds the argument that an address was derived from. The index is -1 if there is none.
func (l Launch) argumentAt(space string, address uint64) (index, offset int) {
	switch space {
	case "private":
		return -1, 0
	case "local":
		return l.onlyLocal(), int(address<<bufferBits) >> bufferBits
	}
	for i, a := range l.Arguments {
		offset := int(address - a.Address)
		if a.Address != 0 && -maxOffset < offset && offset < maxOffset {
			return i, offset
		}
	}
	return -1, 0
}

// onlyLocal returns the index of the argument that is all of the kernel's local memory, or -1.
// Addresses of local memory cannot be asked for, so no other can be named.
func (l Launch) onlyLocal() int {
	index := -1
	for i, a := range l.Arguments {
		if !a.IsLocal {
			continue
		}
		if index >= 0 || l.HasLocalArrays {
			return -1
		}
		index = i
	}
	return index
}
