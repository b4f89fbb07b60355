package tuning

import (
	"cmp"
	"math"
	"slices"
)

const (
	// blindTries is how many combinations are taken at random, to give the model something to go on.
	blindTries = 12
	// maxModelled bounds the model's points, as its cost grows with their cube.
	maxModelled = 128
	// fitInterval is the number of tries between fits of the model's weights.
	fitInterval = 8
	// The model rates the neighbours of so many of the best combinations, and so many others of each kind.
	leaders       = 3
	poolOfEachWay = 150
	// One turn in so many goes to a neighbour of the best.
	climbEvery = 4
)

// A guide proposes what to try next. It takes turns between the combination from which the model expects the most
// gain anywhere, which finds good regions, and the most promising neighbour of the best, which climbs peaks that are
// too narrow for the model to see.
type guide struct {
	sampler  *sampler
	model    *model
	turns    int
	fittedAt int // the number of results at the last fit
}

// propose takes up to n combinations from the sampler. It gives none when none are left.
func (g *guide) propose(results []Result, n int) ([]Choice, error) {
	ranked := slices.Clone(results)
	slices.SortStableFunc(ranked, byCost)
	isBlind := len(ranked) < blindTries || ranked[0].Status != OK
	var best float64
	if !isBlind {
		best = g.learn(ranked)
	}
	var batch []Choice
	for len(batch) < n {
		var pool []Choice
		var err error
		if isBlind {
			pool, err = g.sampler.sample(1)
		} else {
			pool, err = g.pool(ranked)
		}
		if err != nil || len(pool) == 0 {
			return batch, err
		}
		choice := pool[0]
		if !isBlind {
			choice = g.pick(pool, best)
		}
		g.sampler.take(choice)
		batch = append(batch, choice)
	}
	return batch, nil
}

// learn conditions the model on the results, which are best first, and gives the best score.
func (g *guide) learn(ranked []Result) (best float64) {
	modelled := ranked
	if len(ranked) > maxModelled {
		// The better half of the points are the best results, and the rest are spread over the others.
		const half = maxModelled / 2
		modelled = slices.Clone(ranked[:half])
		for i := range half {
			modelled = append(modelled, ranked[half+i*(len(ranked)-half)/half])
		}
	}
	points := make([]Choice, len(modelled))
	for i, r := range modelled {
		points[i] = r.Choice
	}
	scores := scoresOf(modelled)
	if len(ranked) >= g.fittedAt+max(fitInterval, g.fittedAt/fitInterval) {
		g.model.fit(points, scores)
		g.fittedAt = len(ranked)
	}
	g.model.condition(points, scores)
	return scores[0]
}

// scoresOf turns costs, which are lowest first, into scores with a mean of 0 and a spread of 1, where more is better.
// A score is a speed, so that the differences among slow combinations count for little. A failure scores as the
// slowest success does.
func scoresOf(ranked []Result) []float64 {
	scores := make([]float64, len(ranked))
	// Costs that are not all positive, which #:cost 'result allows, are moved so that the median is twice the best.
	shift, successes := 0.0, len(ranked)
	if failed := slices.IndexFunc(ranked, func(r Result) bool { return r.Status != OK }); failed >= 0 {
		successes = failed
	}
	if lowest := ranked[0].Cost; lowest <= 0 {
		shift = cmp.Or(ranked[successes/2].Cost-lowest, 1) - lowest
	}
	mean := 0.0
	for i := range ranked {
		scores[i] = (ranked[0].Cost + shift) / (ranked[min(i, successes-1)].Cost + shift)
		mean += scores[i] / float64(len(ranked))
	}
	variance := 0.0
	for _, score := range scores {
		variance += (score - mean) * (score - mean) / float64(len(ranked))
	}
	for i := range scores {
		scores[i] = (scores[i] - mean) / cmp.Or(math.Sqrt(variance), 1)
	}
	return scores
}

// pool gives the open combinations for the model to choose from at this turn.
func (g *guide) pool(ranked []Result) ([]Choice, error) {
	g.turns++
	if g.turns%climbEvery == 0 {
		if near, err := g.open(g.sampler.neighbours(ranked[0].Choice)); err != nil || len(near) > 0 {
			return near, err
		}
	}
	var near []Choice
	for _, leader := range ranked[:leaders] {
		near = append(near, g.sampler.neighbours(leader.Choice)...)
	}
	for range poolOfEachWay {
		parent := ranked[g.sampler.random.IntN(blindTries)].Choice
		near = append(near, g.sampler.mutate(parent, 2+g.sampler.random.IntN(2)))
	}
	near, err := g.open(near)
	if err != nil {
		return nil, err
	}
	far, err := g.sampler.sample(poolOfEachWay)
	return append(near, far...), err
}

func (g *guide) open(choices []Choice) ([]Choice, error) {
	var open []Choice
	for _, c := range choices {
		isOpen, err := g.sampler.isOpen(c)
		if err != nil {
			return nil, err
		}
		if isOpen {
			open = append(open, c)
		}
	}
	return open, nil
}

// pick gives the combination of the most expected gain. The model then takes its own prediction for the result, so
// that the rest of a batch goes elsewhere.
func (g *guide) pick(pool []Choice, best float64) Choice {
	row := make([]float64, len(g.model.points))
	picked, mostGain, expected := pool[0], math.Inf(-1), 0.0
	for _, c := range pool {
		mean, deviation := g.model.predictWith(c, row)
		if gain := expectedGain(mean, deviation, best); gain > mostGain {
			picked, mostGain, expected = c, gain, mean
		}
	}
	g.model.add(picked, expected)
	return picked
}
