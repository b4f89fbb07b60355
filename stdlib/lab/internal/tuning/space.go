package tuning

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Choice holds the index of one value for each parameter.
type Choice []int

func (c Choice) key() string {
	key := make([]byte, 0, 4*len(c))
	for _, i := range c {
		key = append(key, byte(i), byte(i>>8), byte(i>>16), byte(i>>24))
	}
	return string(key)
}

// Parameter is one thing to tune. Its values are JSON, so that results can be stored and the search can tell numbers.
type Parameter struct {
	Name   string
	Values []json.RawMessage
}

// Space is the combinations to choose from.
type Space struct {
	Parameters []Parameter
	// Allows, if not nil, rules combinations out.
	Allows func(Choice) (bool, error)
}

// Size is the number of combinations, with those that are ruled out.
func (s *Space) Size() float64 {
	size := 1.0
	for _, p := range s.Parameters {
		size *= float64(len(p.Values))
	}
	return size
}

// Describe spells a combination for people: "tile=16 type=float".
func (s *Space) Describe(c Choice) string {
	words := make([]string, len(c))
	for i, p := range s.Parameters {
		text := string(p.Values[c[i]])
		_ = json.Unmarshal(p.Values[c[i]], &text) // Any value but a string stays as it is.
		words[i] = p.Name + "=" + text
	}
	return strings.Join(words, " ")
}

// configuration is a combination as a JSON object.
func (s *Space) configuration(c Choice) map[string]json.RawMessage {
	object := map[string]json.RawMessage{}
	for i, p := range s.Parameters {
		object[p.Name] = p.Values[c[i]]
	}
	return object
}

func (s *Space) contains(c Choice) bool {
	return slices.EqualFunc(c, s.Parameters, func(i int, p Parameter) bool { return 0 <= i && i < len(p.Values) })
}

func (s *Space) allows(c Choice) (bool, error) {
	if s.Allows == nil {
		return true, nil
	}
	return s.Allows(c)
}

const (
	// maxListed is the largest space whose combinations are all put to Allows, which takes a fraction of a second.
	maxListed = 200_000
	// maxFirstDraws is how many combinations of a larger space may be ruled out before the search gives up.
	maxFirstDraws = 3_000_000
	// maxDraws bounds the search for one more combination, once some are known.
	maxDraws = 20_000
)

// A sampler finds the combinations that are allowed and have not been taken.
type sampler struct {
	space  *Space
	random *rand.Rand
	taken  map[string]bool
	// listed is all that are allowed, in order, if isListed. Otherwise it is those that have been taken.
	listed   []Choice
	isListed bool
}

func newSampler(space *Space, random *rand.Rand) (*sampler, error) {
	s := &sampler{space: space, random: random, taken: map[string]bool{}, isListed: space.Size() <= maxListed}
	for n := 0; s.isListed && n < int(space.Size()); n++ {
		choice, rest := make(Choice, len(space.Parameters)), n
		for i, p := range slices.Backward(space.Parameters) {
			choice[i], rest = rest%len(p.Values), rest/len(p.Values)
		}
		allowed, err := space.allows(choice)
		if err != nil {
			return nil, err
		}
		if allowed {
			s.listed = append(s.listed, choice)
		}
	}
	return s, nil
}

func (s *sampler) take(c Choice) {
	s.taken[c.key()] = true
	if !s.isListed {
		s.listed = append(s.listed, c)
	}
}

func (s *sampler) isOpen(c Choice) (bool, error) {
	if s.taken[c.key()] {
		return false, nil
	}
	return s.space.allows(c)
}

// inOrder gives the first n open combinations of a listed space.
func (s *sampler) inOrder(n int) []Choice {
	var open []Choice
	for _, c := range s.listed {
		if len(open) == n {
			break
		}
		if !s.taken[c.key()] {
			open = append(open, c)
		}
	}
	return open
}

// sample gives up to n open combinations at random, perhaps with repeats. It gives none only if it can find none.
func (s *sampler) sample(n int) ([]Choice, error) {
	var found []Choice
	if s.isListed {
		for i := 0; i < n && len(s.listed) > 0; i++ {
			if c := s.listed[s.random.IntN(len(s.listed))]; !s.taken[c.key()] {
				found = append(found, c)
			}
		}
		if found == nil {
			return s.inOrder(n), nil
		}
		return found, nil
	}
	limit := maxDraws
	if len(s.listed) == 0 {
		limit = maxFirstDraws
	}
	const drawsForEach = 8 // Past this many, a part of n will do.
	for draws := 0; len(found) < n && draws < limit && (found == nil || draws < drawsForEach*n); draws++ {
		c := s.draw(draws > limit/100)
		open, err := s.isOpen(c)
		if err != nil {
			return nil, err
		}
		if open {
			found = append(found, c)
		}
	}
	if found == nil && len(s.listed) == 0 {
		return nil, fmt.Errorf("#:when ruled out all of %d combinations that were drawn at random; give fewer values",
			limit)
	}
	return found, nil
}

// draw makes a random combination. Where allowed ones are rare, it also looks where they are likely to be: near one
// that is known, among the first values, and where the parameters are at the same place in their lists.
func (s *sampler) draw(areRare bool) Choice {
	const (
		anywhere = iota
		nearKnown
		amongFirst
		atSamePlace
		ways
	)
	way := anywhere
	if areRare {
		way = s.random.IntN(ways)
	}
	if way == nearKnown && len(s.listed) > 0 {
		return s.mutate(s.listed[s.random.IntN(len(s.listed))], 1+s.random.IntN(3))
	}
	c, common := make(Choice, len(s.space.Parameters)), s.random.Float64()
	for i, p := range s.space.Parameters {
		place := s.random.Float64()
		switch way {
		case amongFirst:
			place *= common * common
		case atSamePlace:
			place = common
		}
		c[i] = int(place * float64(len(p.Values)))
	}
	return c
}

// mutate gives c with new values for about so many parameters. Half the time they are next to the old ones, as
// parameters that a constraint ties together can only move together.
func (s *sampler) mutate(c Choice, changes int) Choice {
	c = slices.Clone(c)
	isStep := s.random.IntN(2) == 0
	for range changes {
		i := s.random.IntN(len(c))
		if count := len(s.space.Parameters[i].Values); isStep {
			c[i] = min(max(c[i]+2*s.random.IntN(2)-1, 0), count-1)
		} else {
			c[i] = s.random.IntN(count)
		}
	}
	return c
}

// neighbours gives the combinations that differ from c in one parameter, whether open or not. From a long list of
// values it takes the nearest, and others at doubling distances.
func (s *sampler) neighbours(c Choice) []Choice {
	const near = 32
	var all []Choice
	for i, p := range s.space.Parameters {
		for distance := 1; distance < len(p.Values); distance += 1 + distance/near*near {
			for _, at := range []int{c[i] - distance, c[i] + distance} {
				if 0 <= at && at < len(p.Values) {
					other := slices.Clone(c)
					other[i] = at
					all = append(all, other)
				}
			}
		}
	}
	return all
}
