package tuning

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"github.com/clrepl/clrepl/internal/array/device"
)

// Trace tells a later search whether a combination still does what it did. Each part is a digest.
type Trace struct {
	// Sources has each source that it built or launched, with headers and options.
	Sources []string `json:"sources,omitempty"`
	// Work covers its launches: their sources, devices, ranges, scalar arguments and the shapes of their arrays.
	Work string `json:"work"`
	// Family is shared by the combinations for which one can stand: those that ended alike, passed the same
	// scalars, and whose kernels differ only in their macros or in the first source, which is checked for each.
	Family string `json:"family"`

	version1Work string
	hasScalars   bool
}

// Digest is a short name for the parts, which are told apart.
func Digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:12])
}

func sourceDigest(source device.Source) string { return Digest(source.Text, source.Options) }

// A tracer makes the Trace of one run.
type tracer struct {
	Trace
	kernels  []*device.Kernel // that were launched
	digests  map[device.Source]string
	version1 version1Digest
}

func (t *tracer) addSource(source device.Source) string {
	if t.digests == nil {
		t.digests = map[device.Source]string{}
	}
	if t.digests[source] == "" {
		t.digests[source] = sourceDigest(source)
		t.Sources = append(t.Sources, t.digests[source])
	}
	return t.digests[source]
}

var macroDefinition = regexp.MustCompile(`(?m)^#define .*\n`)

func (t *tracer) addLaunch(call *device.Call) {
	k := call.Kernel
	source := t.addSource(k.Program.Source)
	if !slices.Contains(t.kernels, k) {
		t.kernels = append(t.kernels, k)
		t.Family = Digest(t.Family, k.Name, k.Program.Name)
		if source != t.Sources[0] {
			t.Family = Digest(t.Family, macroDefinition.ReplaceAllString(k.Program.Text, ""))
		}
	}
	var scalars []string
	for _, arg := range call.Args {
		scalars = append(scalars, string(arg.Value))
		t.hasScalars = t.hasScalars || arg.Value != nil
	}
	t.Family = Digest(t.Family, Digest(scalars...))
	t.Work = Digest(t.Work, source, k.Name, call.String(), Digest(scalars...))
	t.version1.add(call)
}

func (t *tracer) trace(result Result) Trace {
	t.Family = Digest(t.Family, string(result.Status))
	t.version1Work = fmt.Sprintf("%x", t.version1.all)
	return t.Trace
}

// version1Digest is the digest of work in version 1 of the file of winners. Its recipe is part of that format.
type version1Digest struct {
	all, source [sha256.Size]byte
	last        *device.Kernel // whose source that is
}

func (d *version1Digest) add(call *device.Call) {
	if k := call.Kernel; k != d.last {
		p := k.Program
		d.last = k
		d.source = sha256.Sum256(fmt.Appendf(nil, "%s{%s %s %s %v}", k.Name, p.Name, p.Text, p.Options, p.Trusted))
	}
	d.all = sha256.Sum256(fmt.Append(d.all[:], d.source, call))
}
