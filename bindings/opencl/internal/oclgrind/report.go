package oclgrind

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl/internal/buildlog"
)

type reportKind uint8

const (
	other reportKind = iota
	invalidAccess
	race
	unwritten // A value from memory that was never written is used.
	fatal     // Oclgrind cannot run the kernel.
)

// report is one of Oclgrind's messages. Its first line is the headline, and the rest is indented:
//
//	Invalid read of size 4 at global memory address 0x1000000000010
//		Kernel: blur
//		Entity: Global(4,0,0) Local(0,0,0) Group(4,0,0)
//		At line 2 (column 5) of input.cl:
type report struct {
	kind     reportKind
	headline string
	detail   string // the line after the headline

	// access is "read" or "write", and in a race "Read-write" or "Write-write". For an unwritten value it is "write",
	// "branch" or empty.
	access  string
	size    int    // of an invalid access, in bytes
	space   string // "global", "constant", "local" or "private"
	address uint64

	copiesBlock bool // Its instruction is a memcpy.

	items    [][]string // the global ids of the work-items in it
	group    []string
	places   []buildlog.Place
	arrivals string // "1 out of 2", at a barrier
}

type reportPatterns struct{ access, race, unwritten, item, group, place, arrivals *regexp.Regexp }

var patterns = sync.OnceValue(func() reportPatterns {
	const address = `(?:at|to) (\w+) memory address 0x([0-9a-f]{1,16})$`
	return reportPatterns{
		access:    regexp.MustCompile(`^Invalid (read|write) of size (\d{1,9}) ` + address),
		race:      regexp.MustCompile(`^([\w-]+) data race ` + address),
		unwritten: regexp.MustCompile(`^Uninitialized value written ` + address),
		item:      regexp.MustCompile(`ntity: +Global\((\d+),(\d+),(\d+)\)`),
		group:     regexp.MustCompile(`(?:Work-group: +|ntity: +Group)\((\d+),(\d+),(\d+)\)`),
		place:     regexp.MustCompile(`^At line (\d{1,9}) \(column (\d{1,9})\) of (.*):$`),
		arrivals:  regexp.MustCompile(`^Only (\d+ out of \d+) work-items`),
	}
})

// parseReports splits a log into reports. It fails if the log has text and no report.
func parseReports(log string) ([]report, error) {
	var all []report
	for line := range strings.Lines(log) {
		text := strings.TrimSpace(line)
		if text == "" {
			continue
		}
		var last *report
		if len(all) > 0 {
			last = &all[len(all)-1]
		}
		// The reason for a fatal error follows its headline without an indent.
		continues := last != nil && (line[0] == '\t' || last.kind == fatal && last.detail == "")
		if !continues {
			all = append(all, newReport(text))
		} else if strings.HasSuffix(line, "\n") { // Otherwise the process was stopped in the middle of it.
			last.addLine(text)
		}
	}
	// A line with nothing beneath it is no report.
	reports := slices.DeleteFunc(slices.Clone(all), func(r report) bool { return r.detail == "" })
	if len(reports) == 0 && len(all) > 0 {
		return nil, fmt.Errorf("the log of Oclgrind has %.200q, which is no report", all[0].headline)
	}
	return reports, nil
}

// newReport reads a headline. The patterns admit only numbers that can be parsed.
func newReport(headline string) report {
	r := report{headline: headline}
	if match := patterns().access.FindStringSubmatch(headline); match != nil {
		r.kind, r.access, r.space = invalidAccess, match[1], match[3]
		r.size, _ = strconv.Atoi(match[2])
		r.address, _ = strconv.ParseUint(match[4], 16, 64)
	} else if match := patterns().race.FindStringSubmatch(headline); match != nil {
		r.kind, r.access, r.space = race, match[1], match[2]
		r.address, _ = strconv.ParseUint(match[3], 16, 64)
	} else if match := patterns().unwritten.FindStringSubmatch(headline); match != nil {
		r.kind, r.access, r.space = unwritten, "write", match[1]
		r.address, _ = strconv.ParseUint(match[2], 16, 64)
	} else if headline == "Controlflow depends on uninitialized value" {
		r.kind, r.access = unwritten, "branch"
	} else if strings.Contains(strings.ToLower(headline), "uninitialized") { // as an address or an index
		r.kind = unwritten
	} else if strings.HasPrefix(headline, "OCLGRIND FATAL ERROR") {
		r.kind = fatal
	}
	return r
}

func (r *report) addLine(text string) {
	if r.detail == "" {
		r.detail = text
	}
	p := patterns()
	if match := p.place.FindStringSubmatch(text); match != nil {
		line, _ := strconv.Atoi(match[1])
		column, _ := strconv.Atoi(match[2])
		r.places = append(r.places, buildlog.Place{File: match[3], Line: line, Column: column})
	} else if match := p.item.FindStringSubmatch(text); match != nil {
		r.items = append(r.items, match[1:])
	} else if match := p.group.FindStringSubmatch(text); match != nil {
		r.group = match[1:]
	} else if match := p.arrivals.FindStringSubmatch(text); match != nil {
		r.arrivals = match[1]
	} else if strings.HasPrefix(text, "call void @llvm.memcpy") {
		r.copiesBlock = true
	}
}

// place returns the place of the report's i-th access, or the zero Place if it gives none.
func (r *report) place(i int) buildlog.Place {
	if i >= len(r.places) {
		return buildlog.Place{}
	}
	return r.places[i]
}
