package measure

import (
	"testing"
)

func TestSummary(t *testing.T) {
	s := Summarize([]float64{0.003, 9, 0.001, 0.002, 0.004})
	if s.String() != "3.00 ms ± 1.00" || s.Min != 0.001 {
		t.Errorf("got %v, %+v", s, s.Min)
	}
	if !s.Ties(Summarize([]float64{0.0035})) || s.Ties(Summarize([]float64{0.005})) || !Summarize([]float64{1}).Ties(Summarize([]float64{1.01})) {
		t.Error("ties are judged wrongly")
	}
}
