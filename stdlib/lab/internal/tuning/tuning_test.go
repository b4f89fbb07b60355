package tuning

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// scripted takes the given time for each value of the first parameter, and skips those with none.
type scripted struct {
	seconds []float64
	seen    map[string]int
}

func (s scripted) Verify(c Choice) error {
	if s.seen[fmt.Sprint(c)]++; s.seconds[c[0]] == 0 {
		return Skip{"too big"}
	}
	return nil
}

func (s scripted) Time(c Choice) (float64, error) { return s.seconds[c[0]], nil }

func ignore(float64, *Trial) {}

func TestSearchRanksTiesAndSkips(t *testing.T) {
	r, err := Search{Sizes: []int{6}, Progress: ignore}.Run(scripted{[]float64{9, 0, 1.01, 1, 0, 1.2}, map[string]int{}})
	if err != nil || r.Trials[0].Choice[0] != 3 || r.Ties != 2 || len(r.Trials) != 4 {
		t.Fatalf("got %+v, %v", r, err)
	}
	if fmt.Sprint(r.Skipped) != "[{too big 2 [1]}]" {
		t.Errorf("skipped %v", r.Skipped)
	}
}

func TestSampling(t *testing.T) {
	subject := scripted{[]float64{1, 2, 3}, map[string]int{}}
	if r, _ := (Search{Sizes: []int{3, 7, 5}, Budget: time.Hour, Progress: ignore}).Run(subject); r.Visited != 105 || len(subject.seen) != 105 {
		t.Errorf("visited %d, of which %d differ", r.Visited, len(subject.seen))
	}
	huge := []int{3, 1 << 20, 1 << 20}
	if r, _ := (Search{Sizes: huge, Budget: 1, Progress: ignore}).Run(subject); r.Visited != 1 {
		t.Errorf("visited %d after the budget was spent", r.Visited)
	}
	if _, err := (Search{Sizes: huge}).Run(subject); err == nil || !strings.Contains(err.Error(), "#:budget") {
		t.Errorf("got %v", err)
	}
}

func sameWork(c Choice) (string, error) { return fmt.Sprint(c), nil }

var question = Question{"A GPU", "1.0", "5d41"}

func TestStoreVersion1(t *testing.T) {
	file, _ := os.ReadFile("testdata/tune-v1.json")
	s, err := ParseStore(file)
	if err != nil {
		t.Fatal(err)
	}
	file, _ = s.Add(Record{})
	s, _ = ParseStore(file)
	if r, _ := s.Find(question, []int{2, 1}, sameWork); r == nil || !slices.Equal(r.Winner, Choice{1, 0}) {
		t.Errorf("got %v", r)
	}
	newDriver, _ := s.Find(Question{"A GPU", "1.1", "5d41"}, []int{2, 1}, sameWork)
	edited, _ := s.Find(question, []int{2, 1}, func(Choice) (string, error) { return "[1 0]", nil })
	outOfRange, _ := s.Find(question, []int{1, 1}, sameWork)
	if newDriver != nil || edited != nil || outOfRange != nil {
		t.Errorf("stale records were used: %v, %v, %v", newDriver, edited, outOfRange)
	}
	for file, want := range map[string]string{`{"version": 2, "records": 7}`: "version 2", `{"vers`: "damaged", `{}`: "not a file"} {
		if _, err := ParseStore([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

// slowing is a subject on a machine that falls to half its speed once every combination has been tried.
type slowing struct{ scripted }

func (s slowing) Time(c Choice) (float64, error) {
	if s.seen[fmt.Sprint(c)]++; len(s.seen) == len(s.seconds) && c[0] < len(s.seconds)-1 {
		return 2 * s.seconds[c[0]], nil
	}
	return s.seconds[c[0]], nil
}

func TestADriftMakesNoTie(t *testing.T) {
	r, err := Search{Sizes: []int{3}, Progress: ignore}.Run(slowing{scripted{[]float64{1, 1, 2}, map[string]int{}}})
	if err != nil || r.Ties != 2 {
		t.Errorf("got %+v, %v", r, err)
	}
}

// Whatever a file holds, a record found in it has a winner within the space, and the file can be added to.
func FuzzStore(f *testing.F) {
	file, err := os.ReadFile("testdata/tune-v1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		s, err := ParseStore(file)
		if err != nil {
			return
		}
		if r, _ := s.Find(question, []int{2, 1}, sameWork); r != nil && !slices.Equal(r.Winner, Choice{0, 0}) && !slices.Equal(r.Winner, Choice{1, 0}) {
			t.Errorf("the winner is %v", r.Winner)
		}
		if file, err = s.Add(Record{}); err == nil {
			_, err = ParseStore(file)
		}
		if err != nil {
			t.Error(err)
		}
	})
}
