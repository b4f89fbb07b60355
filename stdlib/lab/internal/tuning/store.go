package tuning

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const (
	storeVersion = 1
	maxRecords   = 1000 // the oldest go first
)

// Store is the file of remembered winners.
type Store struct {
	Version int      `json:"version"`
	Records []Record `json:"records"`
}

// Question is what was tuned, and where.
type Question struct {
	Device string `json:"device"`
	Driver string `json:"driver"`
	Form   string `json:"form"` // a digest of the tune form and its candidates
}

// Record is the answer to a question. It holds for as long as its witnesses do the work that they did then.
type Record struct {
	Question
	Winner    Choice    `json:"winner"`
	Seconds   float64   `json:"seconds"`
	Witnesses []Witness `json:"witnesses"`
}

// Witness is a combination with a digest of the work that it ran: kernel sources, headers, options and sizes.
type Witness struct {
	Choice Choice `json:"choice"`
	Work   string `json:"work"`
}

// ErrDamaged is the error for a file that no version of clrepl can read.
var ErrDamaged = errors.New("it is damaged")

// ParseStore reads the file. An empty one is an empty store.
func ParseStore(file []byte) (*Store, error) {
	s := &Store{}
	if len(file) == 0 {
		return s, nil
	}
	err := json.Unmarshal(file, s)
	if s.Version > storeVersion {
		return nil, fmt.Errorf("it is of version %d, and this clrepl knows version %d", s.Version, storeVersion)
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	} else if s.Version < 1 {
		return nil, fmt.Errorf("%w: it is not a file of tuning results", ErrDamaged)
	}
	return s, nil
}

// Find gives the newest record for q whose witnesses still stand. It calls work at most once for a combination,
// and only for those within sizes; work gives "" for one that no longer runs or is no longer right.
func (s *Store) Find(q Question, sizes []int, work func(Choice) (string, error)) (*Record, error) {
	inRange := func(c Choice) bool {
		return slices.EqualFunc(c, sizes, func(i, size int) bool { return 0 <= i && i < size })
	}
	known := map[string]string{}
records:
	for _, r := range slices.Backward(s.Records) {
		if r.Question != q || !slices.ContainsFunc(r.Witnesses, func(w Witness) bool { return slices.Equal(w.Choice, r.Winner) }) {
			continue
		}
		for _, w := range r.Witnesses {
			key := fmt.Sprint(w.Choice)
			if _, ok := known[key]; !ok && inRange(w.Choice) {
				var err error
				if known[key], err = work(w.Choice); err != nil {
					return nil, err
				}
			}
			if known[key] != w.Work || w.Work == "" {
				continue records
			}
		}
		return &r, nil
	}
	return nil, nil
}

// Add makes r the newest record, and gives the new file.
func (s *Store) Add(r Record) ([]byte, error) {
	s.Version, s.Records = storeVersion, append(s.Records[max(0, len(s.Records)+1-maxRecords):], r)
	file, err := json.MarshalIndent(s, "", " ")
	return append(file, '\n'), err
}
