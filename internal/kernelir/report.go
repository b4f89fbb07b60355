package kernelir

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Device code tells the host about faults, warnings and output through one array of ulongs, the report:
//
//	faultWord     not zero once a work-item has claimed the record of the fault
//	cursorWord    where the next record of output goes
//	endWord       where the room for output ends
//	droppedWord   not zero if some output did not fit
//	faultRecord   the record of the first fault
//	warningWords  a bit for each site
//	and then the records of output
//
// A record is its site, the number of its values, the dimensions of the launch, three global ids and the values.
// The atomic operations touch only the low halves of words, since 64-bit ones are optional.
const (
	faultWord = iota
	cursorWord
	endWord
	droppedWord
	faultRecord
	warningWords = faultRecord + recordHead + MaxValues

	recordHead = 6
	wordSize   = 8

	// MaxValues is the most values in one record.
	MaxValues = 64
	// OutputBytes is the room for the output of one launch.
	OutputBytes = 8 << 20
)

// A SiteKind is what a site reports.
type SiteKind uint8

// The kinds of site. The first two are warnings, and the next two faults.
const (
	Overflow SiteKind = iota
	LostDigits
	DivisionByZero
	Fault
	Output
)

// A Site is a place in the code that can report.
type Site struct {
	Kind  SiteKind
	Place Place
	// Type is the one that overflows, or that lacks the digits.
	Type *dtype.Type
}

// newSite gives the number of a new site.
func (p *Program) newSite(s Site) *Expr {
	p.Sites = append(p.Sites, s)
	if p.Report == nil {
		p.Report = &Var{Name: "report", Type: dtype.ULong.Type(), Space: Global}
	}
	return Int(dtype.Int, int64(len(p.Sites)-1))
}

// Tell adds a site of the kind Fault or Output, which hands up to MaxValues scalars to the host. Of the faults of a
// launch only the first is kept. The code goes on. The result is the site's index in Sites.
func (b *Builder) Tell(kind SiteKind, values ...*Expr) int {
	claim := claimFault
	if kind == Output {
		claim = claimOutput
	}
	b.record(claim, b.newSite(Site{Kind: kind, Place: b.Place}), values)
	return len(b.Sites) - 1
}

func (b *Builder) record(claim *Routine, site *Expr, values []*Expr) {
	count := Int(dtype.UInt, int64(len(values)))
	start := b.Named("record", Apply(claim, dtype.UInt.Type(), Writable(b.Report), count))
	b.If(Compare(OpNotEqual, start, Int(dtype.UInt, 0)), func() {
		b.Do(Apply(startRecord, nil, Writable(b.Report), start, site, count))
		for i, v := range values {
			b.Do(Store(b.Report, Binary(OpAdd, start, Int(dtype.UInt, int64(recordHead+i))), asWord(v)))
		}
	}, nil)
}

// asWord is a ulong whose low bytes are those of the scalar v.
func asWord(v *Expr) *Expr {
	switch v.Scalar() {
	case dtype.Double:
		return Reinterpret(dtype.ULong, v)
	case dtype.Float:
		v = Reinterpret(dtype.UInt, v)
	}
	return Convert(dtype.ULong, v)
}

func (b *Builder) warn(site *Expr) { b.Do(Apply(noteWarning, nil, Writable(b.Report), site)) }

// A ReportLayout is the shape of the report of a finished program.
type ReportLayout struct {
	sites         int
	output, words int // where the output starts, and where the report ends
}

// ReportLayout describes the report, with room for output if the code may have some.
func (p *Program) ReportLayout() ReportLayout {
	l := ReportLayout{sites: len(p.Sites), output: warningWords + (len(p.Sites)+63)/64}
	l.words = l.output
	if slices.ContainsFunc(p.Sites, func(s Site) bool { return s.Kind == Output }) {
		l.words += OutputBytes / wordSize
	}
	return l
}

// Len counts the ulongs in the report.
func (l ReportLayout) Len() int { return l.words }

// Blank is what the report must start with before a launch.
func (l ReportLayout) Blank() []byte {
	head := make([]byte, l.output*wordSize)
	binary.LittleEndian.PutUint64(head[cursorWord*wordSize:], uint64(l.output))
	binary.LittleEndian.PutUint64(head[endWord*wordSize:], uint64(l.words))
	return head
}

// A Record is one use of a site.
type Record struct {
	Site int
	// WorkItem has a global id for each dimension of the launch.
	WorkItem []int
	// Values each start with the bytes of a scalar.
	Values [][]byte
}

// A Report is what the device has told.
type Report struct {
	Fault *Record
	// Warnings are the sites that have one.
	Warnings []int
	// Output is in the order of the work-items, and for each in the order of its making.
	Output []Record
	// Dropped says that there was more output than room.
	Dropped bool
}

var errOverwritten = errors.New("a kernel wrote out of range, and destroyed the record of its errors and output; " +
	"checked mode finds the write")

// Read fetches the used part of a report. read fills its buffer from the start-th word on. It trusts nothing, since a
// kernel that writes out of range may have hit the report.
func (l ReportLayout) Read(read func(start int, into []byte) error) (Report, error) {
	var r Report
	head := make(words, l.output*wordSize)
	if err := read(0, head); err != nil {
		return r, err
	}
	if head.at(faultWord) != 0 {
		fault, _, ok := l.parseRecord(head[faultRecord*wordSize:])
		if !ok {
			return r, errOverwritten
		}
		r.Fault = &fault
	}
	for site := range l.sites {
		if head[warningWords*wordSize+site/8]>>(site%8)&1 != 0 {
			r.Warnings = append(r.Warnings, site)
		}
	}
	r.Dropped = head.at(droppedWord) != 0
	end := head.at(cursorWord)
	if end < l.output || end > l.words {
		return r, errOverwritten
	}
	if end == l.output {
		return r, nil
	}
	output := make(words, (end-l.output)*wordSize)
	if err := read(l.output, output); err != nil {
		return r, err
	}
	for len(output) > 0 {
		record, rest, ok := l.parseRecord(output)
		if !ok {
			return r, errOverwritten
		}
		r.Output = append(r.Output, record)
		output = rest
	}
	slices.SortStableFunc(r.Output, compareWorkItems)
	return r, nil
}

type words []byte

func (w words) at(i int) int { return int(binary.LittleEndian.Uint64(w[i*wordSize:])) }

// parseRecord reads the record at the start of w, if a whole one is there.
func (l ReportLayout) parseRecord(w words) (r Record, rest words, ok bool) {
	room := len(w)/wordSize - recordHead
	if room < 0 {
		return r, nil, false
	}
	site, count, dimensions := w.at(0), w.at(1), w.at(2)
	if site < 0 || site >= l.sites || count < 0 || count > room {
		return r, nil, false
	}
	r.Site = site
	for d := range min(dimensions, 3) {
		r.WorkItem = append(r.WorkItem, w.at(3+d))
	}
	for i := range count {
		r.Values = append(r.Values, w[(recordHead+i)*wordSize:][:wordSize])
	}
	return r, w[(recordHead+count)*wordSize:], true
}

// compareWorkItems orders records as their work-items are numbered, with dimension 0 varying fastest.
func compareWorkItems(a, b Record) int {
	for d := min(len(a.WorkItem), len(b.WorkItem)) - 1; d >= 0; d-- {
		if order := cmp.Compare(a.WorkItem[d], b.WorkItem[d]); order != 0 {
			return order
		}
	}
	return 0
}
