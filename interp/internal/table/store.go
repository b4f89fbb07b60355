package table

import (
	"math/bits"

	"github.com/clrepl/clrepl/interp/internal/value"
)

type entry struct{ key, value value.Value }

// A slot leads from a hash to an entry. The zero slot is free.
type slot struct {
	hash     uint32
	position uint32 // of the entry, plus one
}

const (
	minSlots  = 8
	chunkSize = 512
)

// A store is the content of a mutable table: entries in the order of their arrival, in chunks so that
// growing copies none, and an open-addressed index into them. A removed entry stays, with an Absent
// key, until the table moves to a compacted store; passes that are under way keep the old one.
type store struct {
	chunks [][]entry
	used   int // entries, the removed ones included
	first  int // every entry before this one was removed
	slots  []slot
	shift  uint8 // a hash's top bits choose its slot, so that growing moves through memory in order
}

func (s *store) at(i int) *entry { return &s.chunks[uint(i)/chunkSize][uint(i)%chunkSize] }

func (s *store) home(hash uint32) int { return int(hash >> (s.shift & 31)) }

func (s *store) after(i int) int { return (i + 1) & (len(s.slots) - 1) }

// find gives the slot and entry of key in a mutable table, or else the free slot where it belongs and nil.
// A comparison may run a script's equal-proc. If that adds or removes keys, the search starts again.
func (t *Table) find(key value.Value, hash uint32) (int, *entry) {
search:
	for s := t.store; s.slots != nil; s = t.store {
		for i := s.home(hash); ; i = s.after(i) {
			switch at := s.slots[i]; {
			case at.position == 0:
				return i, nil
			case at.hash == hash:
				e := s.at(int(at.position - 1))
				if e.key == key {
					return i, e
				}
				used, count := s.used, t.count
				if same := t.by.same(e.key, key); t.store != s || s.used != used || t.count != count {
					continue search
				} else if same {
					return i, e
				}
			}
		}
	}
	return 0, nil
}

func (t *Table) put(key, v value.Value) (added bool) {
	hash := quickHash(t.by, key)
	i, e := t.find(key, hash)
	if e != nil {
		e.value = v
		return false
	}
	s := t.store
	s.add(entry{key, v})
	at := slot{hash, uint32(s.used)}
	if s.used*4 <= len(s.slots)*3 {
		s.slots[i] = at
		return true
	}
	old := s.slots
	s.makeSlots()
	for _, kept := range old {
		if kept.position != 0 {
			s.link(kept)
		}
	}
	s.link(at)
	return true
}

func (s *store) add(e entry) {
	switch {
	case s.used == 0:
		s.chunks = [][]entry{make([]entry, 0, minSlots/2)}
	case s.used%chunkSize == 0:
		s.chunks = append(s.chunks, make([]entry, 0, chunkSize))
	}
	last := &s.chunks[len(s.chunks)-1]
	*last = append(*last, e)
	s.used++
}

// makeSlots replaces the index with an empty one that the entries will fill to two thirds at most.
func (s *store) makeSlots() {
	width := bits.Len(uint(max(s.used*3/2, minSlots-1)))
	s.slots, s.shift = make([]slot, 1<<width), uint8(32-width)
	// A fresh page that is read before it is written costs two faults, and a search reads first.
	clear(s.slots)
}

func (s *store) link(at slot) {
	i := s.home(at.hash)
	for s.slots[i].position != 0 {
		i = s.after(i)
	}
	s.slots[i] = at
}

func (t *Table) remove(key value.Value) bool {
	hole, e := t.find(key, quickHash(t.by, key))
	if e == nil {
		return false
	}
	s := t.store
	*e = entry{key: value.Absent}
	for s.first < s.used && s.at(s.first).key == value.Absent {
		s.first++
	}
	// Each later slot of the run moves into the hole, unless that would put it before its home.
	mask := len(s.slots) - 1
	for i := s.after(hole); s.slots[i].position != 0; i = s.after(i) {
		if (i-s.home(s.slots[i].hash))&mask >= (i-hole)&mask {
			s.slots[hole], hole = s.slots[i], i
		}
	}
	s.slots[hole] = slot{}
	return true
}

// compacted copies s without its removed entries.
func (s *store) compacted() *store {
	c := new(store)
	moved := make([]uint32, s.used+1)
	for i := s.first; i < s.used; i++ {
		if e := s.at(i); e.key != value.Absent {
			c.add(*e)
			moved[i+1] = uint32(c.used)
		}
	}
	c.makeSlots()
	for _, at := range s.slots {
		if at.position != 0 {
			c.link(slot{at.hash, moved[at.position]})
		}
	}
	return c
}

// withHash appends the entries whose keys had this hash.
func (s *store) withHash(found []*entry, hash uint32) []*entry {
	for i := s.home(hash); s.slots != nil && s.slots[i].position != 0; i = s.after(i) {
		if s.slots[i].hash == hash {
			found = append(found, s.at(int(s.slots[i].position-1)))
		}
	}
	return found
}
