package opencl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/wording"
)

// report is one of Oclgrind's messages.
type report struct {
	headline string
	items    [][]string // the global ids of the work-items in it
	group    []string
	places   []Position
	arrivals string // "1 out of 2", at a barrier
	second   string // the line after the headline
}

type reportPatterns struct{ item, group, place, arrivals, access, race *regexp.Regexp }

var patterns = sync.OnceValue(func() reportPatterns {
	const address = `at (\w+) memory address 0x([0-9a-f]{1,16})$`
	return reportPatterns{
		item:     regexp.MustCompile(`ntity: +Global\((\d+),(\d+),(\d+)\)`),
		group:    regexp.MustCompile(`(?:Work-group: +|ntity: +Group)\((\d+),(\d+),(\d+)\)`),
		place:    regexp.MustCompile(`^At line (\d{1,9}) \(column (\d{1,9})\) of (.*):$`),
		arrivals: regexp.MustCompile(`^Only (\d+ out of \d+) work-items`),
		access:   regexp.MustCompile(`^Invalid (read|write) of size (\d{1,9}) ` + address),
		race:     regexp.MustCompile(`^([\w-]+) data race ` + address),
	}
})

// parseReports splits Oclgrind's log, in which all but a report's first line is indented.
func parseReports(log string) []report {
	var all []report
	for line := range strings.Lines(log) {
		text := strings.TrimSpace(line)
		if text == "" || !strings.HasSuffix(line, "\n") || strings.HasPrefix(text, "Oclgrind: ") {
			continue
		}
		fatal := len(all) > 0 && strings.HasPrefix(all[len(all)-1].headline, fatalError) && all[len(all)-1].second == ""
		if line[0] != '\t' && !fatal {
			all = append(all, report{headline: text})
			continue
		}
		if len(all) == 0 {
			continue
		}
		r, p := &all[len(all)-1], patterns()
		if r.second == "" {
			r.second = text
		}
		if m := p.place.FindStringSubmatch(text); m != nil {
			number, _ := strconv.Atoi(m[1]) // the pattern admits only digits
			column, _ := strconv.Atoi(m[2])
			r.places = append(r.places, Position{m[3], number, column})
		} else if m := p.item.FindStringSubmatch(text); m != nil {
			r.items = append(r.items, m[1:])
		} else if m := p.group.FindStringSubmatch(text); m != nil {
			r.group = m[1:]
		} else if m := p.arrivals.FindStringSubmatch(text); m != nil {
			r.arrivals = m[1]
		}
	}
	return slices.DeleteFunc(all, func(r report) bool { return r.second == "" })
}

const (
	fatalError  = "OCLGRIND FATAL ERROR"
	maxFindings = 5
)

// findings keeps the first report of each sort on each line.
func (t *trial) findings(reports []report, addresses []uint64, dims int) ([]*Finding, error) {
	var all []*Finding
	seen := map[string]bool{}
	for _, r := range reports {
		if strings.HasPrefix(r.headline, fatalError) {
			if all == nil {
				return nil, fmt.Errorf("Oclgrind cannot run it: %s", r.second) //nolint:staticcheck // a name
			}
			break
		}
		f := &Finding{Kernel: t.kernel.name, Position: t.position(r, 0)}
		// A race is the same from either end, and what follows from an access out of range is the same fault.
		key := f.Position.line().String()
		if other := t.position(r, 1); strings.Contains(r.headline, "race") {
			otherKey := other.line().String()
			if otherKey != key && other.Line > 0 {
				f.Other = other
			}
			key = min(key, otherKey) + " races " + max(key, otherKey)
		}
		if !seen[key] && len(all) < maxFindings {
			seen[key], f.Message = true, t.describe(r, addresses, dims)
			all = append(all, f)
		}
	}
	return all, nil
}

func (t *trial) position(r report, i int) Position {
	p := t.kernel.program
	if i >= len(r.places) || r.places[i].Line == 0 {
		return Position{File: p.place(0, 0).File}
	}
	if line := p.sourceLine(r.places[i]); line > 0 {
		return p.place(line, r.places[i].Column)
	}
	at := r.places[i]
	if built := p.twin.built; built != nil {
		at.File = strings.NewReplacer(built.links...).Replace(at.File)
	}
	return at
}

func (t *trial) describe(r report, addresses []uint64, dims int) string {
	id := func(ids []string) string { return "(" + strings.Join(ids[:dims], ", ") + ")" }
	by := ""
	if len(r.items) > 0 {
		by = ", by work-item " + id(r.items[0])
	} else if r.group != nil {
		by = ", in work-group " + id(r.group)
	}
	if m := patterns().access.FindStringSubmatch(r.headline); m != nil {
		verb := map[string]string{"read": "read of ", "write": "write to "}[m[1]]
		size, _ := strconv.Atoi(m[2])
		if element, length := t.element(m[3], m[4], addresses, size); length > 0 {
			return verb + element + ", which has " + wording.Count(length, "element") + by
		} else if m[3] == "global" {
			return verb + "memory that is in none of its buffers" + by
		}
		return verb + m[3] + " memory out of range" + by
	}
	if m := patterns().race.FindStringSubmatch(r.headline); m != nil {
		element, _ := t.element(m[2], m[3], addresses, 1)
		text := strings.ToLower(m[1]) + " race on " + element
		if len(r.items) == 2 {
			text += ", between work-items " + id(r.items[1]) + " and " + id(r.items[0])
		}
		return text
	}
	if r.arrivals != "" {
		return "divergent barrier: only " + r.arrivals + " work-items reach it" + by
	}
	return strings.ToLower(r.headline[:1]) + r.headline[1:] + by
}

// element names what is at an address, as in out[100]. The length is 0 if it is in no argument.
func (t *trial) element(space, hex string, addresses []uint64, accessSize int) (name string, length int) {
	address, _ := strconv.ParseUint(hex, 16, 64)
	// Oclgrind numbers its buffers in the top 16 bits, so a negative index shows as the one before.
	const reach = 1 << 47
	locals := 0
	for _, a := range t.args {
		if a.class == localArg {
			locals++
		}
	}
	for i, a := range t.args {
		offset, size := int(address-addresses[i]), a.size
		switch {
		case space == "local" && a.class == localArg && locals == 1 && t.kernel.staticLocal[t.real.device] == 0:
			offset = int(address<<16) >> 16
		case space != "local" && space != "private" && addresses[i] != 0 && -reach < offset && offset < reach:
			size = a.memory.bytes - a.offset
		default:
			continue
		}
		if t.kernel.twin.params == nil {
			return fmt.Sprintf("byte %d of argument %d", offset, i), size
		}
		p := t.kernel.twin.params[i]
		each := t.sizeOf(strings.TrimSuffix(p.Type, "*"), accessSize)
		if offset >= 0 && offset < size {
			offset = min(offset+accessSize-1, size) // a wide access that starts in range
		} else if offset < 0 {
			offset -= each - 1
		}
		return fmt.Sprintf("%s[%d]", p.Name, offset/each), max(size/each, 1)
	}
	return space + " memory", 0
}

func (t *trial) sizeOf(typeName string, otherwise int) int {
	size, _ := builtinType(typeName)
	if size == 0 {
		c := t.kernel.twin.begin(driver.GetKernelArgInfo)
		defer c.end()
		size = c.sizeOf(t.kernel.twin, typeName)
	}
	if size == 0 {
		return max(otherwise, 1)
	}
	return size
}
