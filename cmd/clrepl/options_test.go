package main

import (
	"errors"
	"strings"
	"testing"
)

func FuzzOptions(f *testing.F) {
	f.Add("--check test a --timeout 1 -- -b")
	f.Add("-i --remote [::1]:1/0,x:2 --isolate=no job.clscript -e")
	f.Add("doc ->")
	f.Fuzz(func(t *testing.T, line string) {
		o, err := parseOptions(strings.Split(line, " "))
		if err != nil && !errors.As(err, new(usageError)) || err == nil && o.timeout < 0 {
			t.Errorf("got %+v, %v", o, err)
		}
	})
}
