package tuning

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// A model is a Gaussian process that predicts the score of a combination from those of the ones that were tried.
//
// Two combinations are alike to the degree exp(-distance), where each parameter adds three kinds of distance: that
// the values differ at all, how far apart they are in size, and how they differ in their factors of two, since
// hardware favours multiples of its warps, vectors and cache lines. Each kind has a weight for each parameter, and
// the weights are fitted to the results, so that the model learns which parameters matter and how.
type model struct {
	features [][]feature // by parameter and value
	weights  []float64   // by parameter and kind
	noise    float64

	points []Choice
	factor [][]float64 // the lower Cholesky factor of the points' covariance
	solved []float64   // the scores, with factor divided out
}

// A feature places one value of a parameter, from 0 to 1.
type feature struct{ size, twos float64 }

const (
	distanceKinds = 3
	// firstWeight makes two random combinations of a few parameters somewhat alike, before anything is known.
	firstWeight = 0.12
	firstNoise  = 0.02
)

func newModel(space *Space) *model {
	m := &model{noise: firstNoise, weights: slices.Repeat([]float64{firstWeight}, distanceKinds*len(space.Parameters))}
	for _, p := range space.Parameters {
		m.features = append(m.features, featuresOf(p))
	}
	return m
}

// featuresOf gives zeros unless the values are numbers, as other values have no order.
func featuresOf(p Parameter) []feature {
	const mostTwos = 7 // No hardware cares for more than a multiple of 128.
	features := make([]feature, len(p.Values))
	numbers := make([]float64, len(p.Values))
	for i, value := range p.Values {
		var err error
		if numbers[i], err = strconv.ParseFloat(string(value), 64); err != nil || len(p.Values) < 3 {
			return features
		}
	}
	sorted := slices.Sorted(slices.Values(numbers))
	for i, n := range numbers {
		rank, _ := slices.BinarySearch(sorted, n)
		features[i].size = float64(rank) / float64(len(numbers)-1)
		if low, high := sorted[0], sorted[len(sorted)-1]; low > 0 && high > low {
			features[i].size = math.Log(n/low) / math.Log(high/low)
		}
		if n >= 1 && n == math.Trunc(n) {
			features[i].twos = float64(min(bits.TrailingZeros64(uint64(n)), mostTwos)) / mostTwos
		}
	}
	return features
}

func (m *model) likeness(a, b Choice) float64 {
	distance := 0.0
	for i, features := range m.features {
		if a[i] != b[i] {
			x, y, w := features[a[i]], features[b[i]], m.weights[distanceKinds*i:]
			distance += w[0] + 3*w[1]*math.Abs(x.size-y.size) + 3*w[2]*math.Abs(x.twos-y.twos)
		}
	}
	return math.Exp(-distance)
}

// condition makes the model predict from these scores, which have a mean near 0 and a spread near 1.
func (m *model) condition(points []Choice, scores []float64) {
	m.points, m.factor, m.solved = nil, nil, nil
	for i, point := range points {
		m.add(point, scores[i])
	}
}

func (m *model) add(point Choice, score float64) {
	row := make([]float64, len(m.points), len(m.points)+1)
	mean, deviation := m.predictWith(point, row)
	diagonal := math.Sqrt(deviation*deviation + m.noise)
	m.points = append(m.points, point)
	m.factor = append(m.factor, append(row, diagonal))
	m.solved = append(m.solved, (score-mean)/diagonal)
}

// predictWith gives the expected score of c and its standard deviation. It leaves in row what c would add to factor.
func (m *model) predictWith(c Choice, row []float64) (mean, deviation float64) {
	variance := 1.0
	for i, point := range m.points {
		sum, factors := m.likeness(c, point), m.factor[i]
		for j, earlier := range row[:i] {
			sum -= factors[j] * earlier
		}
		row[i] = sum / factors[i]
		mean += row[i] * m.solved[i]
		variance -= row[i] * row[i]
	}
	return mean, math.Sqrt(max(variance, 1e-12))
}

// fit moves each weight, and the noise, a step in the direction that explains the scores better.
func (m *model) fit(points []Choice, scores []float64) {
	const step = 2.5
	best := m.misfit(points, scores)
	knobs := []*float64{&m.noise}
	for i := range m.weights {
		// The weights of size and twos do nothing for values without features.
		hasEffect := func(f feature) bool { return f != feature{} }
		if i%distanceKinds == 0 || slices.ContainsFunc(m.features[i/distanceKinds], hasEffect) {
			knobs = append(knobs, &m.weights[i])
		}
	}
	for _, knob := range knobs {
		before := *knob
		for _, moved := range []float64{before * step, before / step} {
			*knob = moved
			if misfit := m.misfit(points, scores); misfit < best {
				best = misfit
				break
			}
			*knob = before
		}
	}
}

// misfit is the negative logarithm of the scores' likelihood, with a prior that keeps weights near their first values.
func (m *model) misfit(points []Choice, scores []float64) float64 {
	const priorSpread = 1.5 // in natural logarithms
	m.condition(points, scores)
	total := 0.0
	for i, z := range m.solved {
		total += z*z/2 + math.Log(m.factor[i][i])
	}
	penalty := func(ratio float64) float64 { return math.Pow(math.Log(ratio)/priorSpread, 2) / 2 }
	for _, w := range m.weights {
		total += penalty(w / firstWeight)
	}
	return total + penalty(m.noise/firstNoise)
}

// expectedGain is by how much a score of this mean and deviation is expected to beat best, counting a loss as 0.
func expectedGain(mean, deviation, best float64) float64 {
	z := (mean - best) / deviation
	return deviation * (z*math.Erfc(-z/math.Sqrt2)/2 + math.Exp(-z*z/2)/math.Sqrt(2*math.Pi))
}
