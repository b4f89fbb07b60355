//go:build unix

package tests

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The transcript in docs/repl.md is typed into a real prompt, which must show the same.
func TestPromptTour(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	p := u.prompt("--device", testDevice())
	typeTranscript(t, p, filepath.Join(root, "docs/repl.md"), 10)
	if got := clrepl(t, u.home, "", "--device", testDevice(), "tour.clscript"); got != (outcome{}) {
		t.Errorf("the saved tour gave %+v", got)
	}

	var greeting string
	p.look(func(d *display) { greeting = d.text(0) })
	p.expect(regexp.MustCompile(`Try (\(.*\))`).FindStringSubmatch(greeting)[1], "[0. 1. 2. 3. 4.]")
}

func TestReadmeTranscript(t *testing.T) {
	t.Parallel()
	typeTranscript(t, newUser(t).prompt("--device", testDevice()), filepath.Join(root, "README.md"), 5)
}

// typeTranscript enters what follows each "> " on a page, of which there must be at least least.
func typeTranscript(t *testing.T, p *terminal, path string, least int) {
	t.Helper()
	page := readFile(t, path)
	entries := 0
	for _, block := range regexp.MustCompile("(?ms)^```text(\n> .*?)\n```$").FindAllStringSubmatch(page, -1) {
		for _, exchange := range strings.Split(block[1], "\n> ")[1:] {
			lines := strings.Split(exchange, "\n")
			entry, output := lines[0], lines[1:]
			for strings.Count(entry, "(") > strings.Count(entry, ")") {
				entry, output = entry+"\n"+strings.TrimPrefix(output[0], "  "), output[1:]
			}
			got := strings.ReplaceAll(p.enter(entry), "the device is still busy", "") // as it may be on a slow machine
			squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
			want := squeeze(strings.ReplaceAll(regexp.QuoteMeta(strings.Join(output, " ")), `\.\.\.`, ".*"))
			if !regexp.MustCompile("^" + want + "$").MatchString(squeeze(got)) {
				t.Fatalf("> %s\nbut the prompt showed\n%s", exchange, got)
			}
			entries++
		}
	}
	if entries < least {
		t.Fatalf("the page has only %d entries", entries)
	}
}
