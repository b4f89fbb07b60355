package tuning

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/clrepl/clrepl/internal/atomicfile"
)

const (
	winnersVersion = 2
	maxWinners     = 1000 // The oldest go first.
)

// winners is the file tune.json, which has a record for each search that came to its end.
type winners struct {
	Version int      `json:"version"`
	Records []winner `json:"records"`
}

// Question is what was tuned, and where.
type Question struct {
	Device string `json:"device"`
	Driver string `json:"driver"`
	Form   string `json:"form"` // a digest of the code, the candidates and the options that bear on results
}

type winner struct {
	Question
	Winner        Choice                     `json:"winner"`
	Configuration map[string]json.RawMessage `json:"configuration,omitempty"`
	Seconds       float64                    `json:"seconds,omitempty"`
	Budget        float64                    `json:"budget_seconds,omitempty"`
	Tries         int                        `json:"tries,omitempty"`
	Journal       string                     `json:"results,omitempty"` // the name of its file
	// Witnesses stands in place of Journal in a record from version 1, which is carried over as it is.
	Witnesses []witness `json:"witnesses,omitempty"`
}

// lastOf gives the newest record of the search that has this journal.
func (w winners) lastOf(q Question, journal string) (winner, bool) {
	for _, record := range slices.Backward(w.Records) {
		if record.Question == q && record.Journal == journal {
			return record, true
		}
	}
	return winner{}, false
}

// A witness is a combination with its version1Digest.
type witness struct {
	Choice Choice `json:"choice"`
	Work   string `json:"work"`
}

var errDamaged = errors.New("it is damaged")

// parseWinners takes an empty file for one with no records.
func parseWinners(file []byte) (winners, error) {
	var w winners
	if len(file) == 0 {
		return w, nil
	}
	err := json.Unmarshal(file, &w)
	if w.Version > winnersVersion {
		return winners{}, fmt.Errorf("it is of version %d, and this clrepl knows version %d", w.Version, winnersVersion)
	}
	if err != nil || w.Version < 1 {
		return winners{}, errDamaged
	}
	return w, nil
}

func readWinners(path string) (winners, error) {
	file, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return winners{}, err
	}
	return parseWinners(file)
}

// addWinner adds a record under a lock, so that two processes keep each other's. If the file was damaged, it gives
// the name under which that has been set aside.
func addWinner(path string, record winner) (aside string, err error) {
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	old, err := readWinners(path)
	if errors.Is(err, errDamaged) {
		aside, err = atomicfile.SetAside(path)
	}
	if err != nil {
		return "", err
	}
	kept := old.Records[max(0, len(old.Records)+1-maxWinners):]
	file, err := json.MarshalIndent(winners{winnersVersion, append(kept, record)}, "", " ")
	if err != nil {
		return aside, err
	}
	return aside, atomicfile.WriteBytes(path, 0o666, append(file, '\n'))
}
