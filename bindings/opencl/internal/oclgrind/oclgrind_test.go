package oclgrind

import (
	"slices"
	"strings"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl/internal/buildlog"
)

const (
	accessLog = "\nInvalid read of size 4 at global memory address 0x1000000000010\n" +
		"\tEntity: Global(4,1,0) Local(0,0,0) Group(4,1,0)\n\tAt line 2 (column 5) of input.cl:\n"
	raceLog = "\nWrite-write data race at global memory address 0x1000000000004\n" +
		"\tFirst entity:  Global(1,0,0)\n\tAt line 3 (column 1) of input.cl:\n" +
		"\tSecond entity: Global(0,0,0)\n\tAt line 4 (column 2) of input.cl:\n"
	fatalLog = "\nOCLGRIND FATAL ERROR (WorkItem.cpp:1)\nUnsupported instruction: freeze\n"
)

var launch = Launch{
	Dimensions: 2,
	Arguments:  []Argument{{}, {Name: "x", Address: 1 << 48, Size: 16, ElementSize: 4}},
	Locate:     buildlog.Source{Origin: buildlog.Place{File: "k.cl"}}.Locate,
}

func TestFindings(t *testing.T) {
	at := func(line, column int) buildlog.Place { return buildlog.Place{File: "k.cl", Line: line, Column: column} }
	want := []Finding{
		{Place: at(2, 5), Message: "read of x[4], which has 4 elements, by work-item (4, 1)"},
		{Place: at(3, 1), Message: "write-write race on x[1], between work-items (0, 0) and (1, 0)", Other: at(4, 2)},
	}
	got, err := launch.Findings(accessLog + accessLog + raceLog + fatalLog)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestOnlyAnEmptyLogIsClean(t *testing.T) {
	if got, err := launch.Findings("\n"); got != nil || err != nil {
		t.Errorf("an empty log gives %v and %v", got, err)
	}
	for _, log := range []string{fatalLog, "Oclgrind: Unable to open log file\n", "Invalid read of si"} {
		if _, err := launch.Findings(log); err == nil {
			t.Errorf("%q counts as clean", log)
		}
	}
}

func TestCanaryNeedsBothFaults(t *testing.T) {
	for log, passes := range map[string]bool{"": false, accessLog: false, raceLog: false, accessLog + raceLog: true} {
		if err := CheckCanary(log); (err == nil) != passes {
			t.Errorf("%q gives %v", log, err)
		}
	}
}

func TestLogGivesEachTextOnce(t *testing.T) {
	log, err := NewLog()
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	for _, want := range []string{"", strings.Repeat("more than a pipe holds\n", 10000), "cut sh", ""} {
		if _, err := log.File().WriteString(want); err != nil {
			t.Fatal(err)
		}
		if got, err := log.Take(); got != want || err != nil || len(log.Spoke()) > 0 {
			t.Errorf("got %d bytes and %v, want %d bytes", len(got), err, len(want))
		}
	}
}

func FuzzFindings(f *testing.F) {
	for _, log := range []string{accessLog, raceLog, fatalLog} {
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		findings, err := launch.Findings(log)
		if findings == nil && err == nil && strings.TrimSpace(log) != "" {
			t.Errorf("%q counts as clean", log)
		}
	})
}
