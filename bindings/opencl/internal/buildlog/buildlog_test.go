package buildlog

import (
	"slices"
	"testing"
)

var compilerLogs = map[string]string{
	"PoCL": "error: /home/a b/.cache/pocl/kcache/tempfile_Ab12Cd.cl:3:7 <Spelling=/x.h:1:2>: no such name\n" +
		"Device cpu failed to build the program\n",
	"PoCL after #line": "error: /tmp/clrepl-source:2:7: no such name\n",
	"NVIDIA":           "<kernel>:3:7: error: no such name\n  x = y;\n      ^\n",
	"Oclgrind":         "input.cl:3:7: fatal error: no such name\r\n  x = y;\n      ^\n",
}

var source = Source{Text: "{\n  x = y;\n}", Prelude: "#define A 1\n", Origin: Place{"job.clscript", 10, 20}}

func TestLogsOfEachCompiler(t *testing.T) {
	want := []Message{{Place{"job.clscript", 11, 7}, 2, 7, "error", "no such name", "    x = y;\n        ^"}}
	for compiler, log := range compilerLogs {
		if got := source.Messages(log); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", compiler, got, want)
		}
	}
}

func TestLocate(t *testing.T) {
	for reported, want := range map[Place]Place{
		{"<kernel>", 2, 3}: {"job.clscript", 10, 22},
		{"<kernel>", 1, 3}: {File: "<defines>"},
		{"common.h", 4, 5}: {"common.h", 4, 5},
		{}:                 {File: "job.clscript"},
	} {
		if got := source.Locate(reported); got != want {
			t.Errorf("%v is at %v, want %v", reported, got, want)
		}
	}
}

func FuzzMessages(f *testing.F) {
	for _, log := range compilerLogs {
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		for _, m := range (Source{Text: log}).Messages(log) {
			if m.Severity == "" {
				t.Errorf("%v has no severity", m)
			}
		}
	})
}
