package tuning

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A journal is the file of one search, in JSON Lines: a header, and then a line for each result as it comes. A later
// line for a combination replaces an earlier one. Each line is appended in one write, so a process that is killed
// loses one line at most, and two processes can add to one journal.

const (
	journalVersion = 1
	journalSuffix  = ".jsonl"
	// maxJournals is how many files are kept, and maxRecalled how many of one question are held against a search.
	maxJournals = 2 * maxWinners
	maxRecalled = 64
)

type journalHeader struct {
	Version int `json:"version"`
	Question
}

type journalLine struct {
	Configuration map[string]json.RawMessage `json:"configuration"`
	Result
}

// parseJournal gives the results that fit the space, in the order in which they first came. It passes over a line
// that is cut off, and gives none for a journal of another version or question.
func parseJournal(file []byte, q Question, space *Space, exact bool) []Result {
	first, rest, _ := bytes.Cut(file, []byte("\n"))
	var header journalHeader
	if json.Unmarshal(first, &header) != nil || header != (journalHeader{journalVersion, q}) {
		return nil
	}
	var results []Result
	places := map[string]int{}
	for text := range bytes.Lines(rest) {
		var r Result
		if json.Unmarshal(text, &r) != nil || !space.contains(r.Choice) || r.Status == "" {
			continue
		}
		if r.Status == OK && !exact && len(r.Runs) == 0 {
			continue
		}
		if at, ok := places[r.Choice.key()]; ok {
			results[at] = r
		} else {
			places[r.Choice.key()] = len(results)
			results = append(results, r)
		}
	}
	return results
}

// openJournal opens a file for appending, and starts it with its header if it is new.
func openJournal(path string, q Question) (*os.File, error) {
	old, _ := os.ReadFile(path) // If it is there and cannot be read, it cannot be opened either.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	if len(old) == 0 {
		err = json.NewEncoder(file).Encode(journalHeader{journalVersion, q})
	} else if !bytes.HasSuffix(old, []byte("\n")) {
		_, err = file.WriteString("\n")
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// listJournals gives the names of the journals in a folder that start with prefix, the last written first.
func listJournals(folder, prefix string) []string {
	entries, _ := os.ReadDir(folder) // There are none yet, or keeping one will say what is wrong.
	var names []string
	written := map[string]time.Time{}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, journalSuffix) {
			if info, err := entry.Info(); err == nil {
				names, written[name] = append(names, name), info.ModTime()
			}
		}
	}
	slices.SortFunc(names, func(a, b string) int { return written[b].Compare(written[a]) })
	return names
}

func removeOldJournals(folder string) {
	names := listJournals(folder, "")
	for _, name := range names[min(len(names), maxJournals):] {
		_ = os.Remove(filepath.Join(folder, name)) // Another process may have done so.
	}
}
