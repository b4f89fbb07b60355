package opencl

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/internal/quirks"
)

var sequences = flag.Int("sequences", 40, "how many random sequences TestIsolationChangesNoResult runs in each mode")

// Random programs of maps, transfers, user events and launches on two queues must give the results of a model that
// does each step at once. A seed makes the same program in both modes. It has no race, because each command waits for
// those that it conflicts with, and it leaves as much in flight as it can.
func TestIsolationChangesNoResult(t *testing.T) {
	for mode, rt := range map[string]*Runtime{
		"in this process": inProcess(Options{Device: testDevice()}),
		"isolated":        Open(Options{Device: testDevice(), Isolate: true}),
	} {
		t.Run(mode, func(t *testing.T) {
			r := rigOn(t, rt)
			stir := get(r.build(`kernel void stir(global uchar *a, global const uchar *b) {
			  size_t i = get_global_id(0); a[i] = a[i] * 3 + b[i] + 1; }`, BuildOptions{}).NewKernel("stir"))
			queues := [2]*Queue{r.q, get(r.cl.NewQueue(r.device, 0))}
			for seed := range uint64(*sequences) {
				s := &sequence{rig: r, random: rand.New(rand.NewPCG(seed, 0)), seed: seed, queues: queues, stir: stir}
				s.run(80)
			}
		})
	}
}

// storeSize spans several pages, so that loans overlap in part.
const storeSize = 5 << 12

// A store is a buffer or an array of the host's.
type store struct {
	model   []byte
	buffer  *Buffer  // nil for the host's
	mapping *Mapping // of all of the buffer from its start on
	start   int      // of bytes in the store
	bytes   []byte   // what the host can use now
	mapped  *step
}

// A touch is a use of some rows of a store. Commands on a buffer count as using all of it.
type touch struct {
	store                      *store
	start, length, rows, pitch int
	writes                     bool
}

func whole(s *store, writes bool) touch { return touch{s, 0, storeSize, 1, storeSize, writes} }

func (a touch) conflicts(b touch) bool {
	for i := 0; i < a.rows*b.rows && a.store == b.store && (a.writes || b.writes); i++ {
		x, y := a.start+i/b.rows*a.pitch, b.start+i%b.rows*b.pitch
		if x < y+b.length && y < x+a.length {
			return true
		}
	}
	return false
}

func (a touch) host() []byte  { return a.store.bytes[a.start-a.store.start:] }
func (a touch) model() []byte { return a.store.model[a.start:] }

// A step is a command that has been queued.
type step struct {
	event   *Event
	touches []touch
}

type sequence struct {
	*rig
	random          *rand.Rand
	seed            uint64
	queues          [2]*Queue
	stir            *Kernel
	buffers, arrays []*store
	steps           []*step
	gates           []*Event
}

func (s *sequence) run(length int) {
	for _, flags := range []MemFlags{0, 0, MEM_ALLOC_HOST_PTR, MEM_USE_HOST_PTR} {
		if flags != MEM_USE_HOST_PTR {
			flags |= MEM_COPY_HOST_PTR
		}
		data := s.noise(storeSize)
		buffer := get(s.cl.NewBuffer(flags, storeSize, data))
		s.buffers = append(s.buffers, &store{model: slices.Clone(data), buffer: buffer})
	}
	for range 2 {
		data := s.noise(storeSize + 100)[100:] // It does not start at a page.
		s.arrays = append(s.arrays, &store{model: slices.Clone(data), bytes: data})
	}
	moves := []func(){
		s.transfer, s.transfer, s.transfer, s.transfer, s.transfer, s.transfer, s.toggleMap, s.toggleMap,
		s.launch, s.look, s.poke, s.openGate, s.fillLate, s.readLate,
	}
	for range length {
		moves[s.random.IntN(len(moves))]()
	}
	for _, b := range s.buffers {
		if b.mapping != nil {
			s.unmap(b)
		}
	}
	s.openGates()
	s.ok(s.rt.Finish(s.Context()))
	for i, b := range s.buffers {
		s.expect(fmt.Sprint("buffer ", i), get(ReadAll[byte](s.Context(), s.q, b.buffer)), b.model)
	}
	for i, a := range s.arrays {
		s.expect(fmt.Sprint("array ", i), a.bytes, a.model)
	}
}

func (s *sequence) expect(what string, got, want []byte) {
	if !bytes.Equal(got, want) {
		s.Fatalf("seed %d: %s is wrong after %d commands", s.seed, what, len(s.steps))
	}
}

func (s *sequence) noise(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(s.random.Uint32())
	}
	return data
}

// unmappedBuffer leaves out the buffers that the device may not use. At least two remain.
func (s *sequence) unmappedBuffer() *store {
	free := slices.DeleteFunc(slices.Clone(s.buffers), func(b *store) bool { return b.mapping != nil })
	return free[s.random.IntN(len(free))]
}

// hostRows picks some rows of an array or a mapping.
func (s *sequence) hostRows(rows int, writes bool) touch {
	usable := slices.DeleteFunc(slices.Concat(s.arrays, s.buffers), func(x *store) bool { return x.bytes == nil })
	x := usable[s.random.IntN(len(usable))]
	pitch := 1 + s.random.IntN(len(x.bytes)/rows)
	length := pitch
	if rows > 1 {
		length = 1 + s.random.IntN(pitch)
	}
	return touch{x, x.start + s.random.IntN(len(x.bytes)-rows*pitch+1), length, rows, pitch, writes}
}

func (s *sequence) conflicting(touches ...touch) []*Event {
	var events []*Event
	for _, earlier := range s.steps {
		if slices.ContainsFunc(touches, func(a touch) bool {
			return a.store.mapped == earlier || slices.ContainsFunc(earlier.touches, a.conflicts)
		}) {
			events = append(events, earlier.event)
		}
	}
	return events
}

// queue queues a command behind those that it conflicts with, and sometimes behind a user event.
func (s *sequence) queue(command func(q *Queue, wait []*Event) (*Event, error), touches ...touch) *step {
	wait := s.conflicting(touches...)
	if s.random.IntN(5) == 0 {
		wait = append(wait, s.newGate())
	}
	made := &step{get(command(s.queues[s.random.IntN(2)], wait)), touches}
	s.steps = append(s.steps, made)
	return made
}

func (s *sequence) newGate() *Event {
	s.gates = append(s.gates, get(s.cl.NewUserEvent()))
	return s.gates[len(s.gates)-1]
}

func (s *sequence) openGate() {
	if len(s.gates) > 0 {
		i := s.random.IntN(len(s.gates))
		s.ok(s.gates[i].SetStatus(COMPLETE))
		s.gates = slices.Delete(s.gates, i, i+1)
	}
}

func (s *sequence) openGates() {
	for len(s.gates) > 0 {
		s.openGate()
	}
}

// await makes a touch safe for the host.
func (s *sequence) await(a touch) {
	if events := s.conflicting(a); events != nil {
		s.openGates()
		s.ok(Wait(s.Context(), events...))
	}
}

// readsLate reports whether a write takes its data when it runs. NVIDIA's driver takes it when it is queued.
func (s *sequence) readsLate() bool { return s.device.platform.name != quirks.NVIDIA }

func (s *sequence) transfer() {
	b, h := s.unmappedBuffer(), s.hostRows([]int{1, 1, 3}[s.random.IntN(3)], s.random.IntN(2) == 0)
	offset := s.random.IntN(storeSize - h.rows*h.length + 1)
	inBuffer, inHost, region := Rect{Origin: [3]int{offset}}, Rect{RowPitch: h.pitch}, [3]int{h.length, h.rows, 1}
	if !h.writes && !s.readsLate() {
		s.await(h)
	}
	s.queue(func(q *Queue, wait []*Event) (*Event, error) {
		switch {
		case h.writes && h.rows == 1:
			return q.EnqueueRead(b.buffer, offset, h.host()[:h.length], wait...)
		case h.writes:
			return q.EnqueueReadRect(b.buffer, inBuffer, inHost, region, h.host(), wait...)
		case h.rows == 1:
			return q.EnqueueWrite(b.buffer, offset, h.host()[:h.length], wait...)
		}
		return q.EnqueueWriteRect(b.buffer, inBuffer, inHost, region, h.host(), wait...)
	}, h, whole(b, !h.writes))
	for row := range h.rows {
		to, from := b.model[offset+row*h.length:][:h.length], h.model()[row*h.pitch:][:h.length]
		if h.writes {
			to, from = from, to
		}
		copy(to, from)
	}
}

func (s *sequence) toggleMap() {
	b := s.buffers[1+s.random.IntN(3)]
	mapped := slices.DeleteFunc(slices.Clone(s.buffers), func(b *store) bool { return b.mapping == nil })
	if b.mapping != nil {
		s.unmap(b)
	} else if len(mapped) < 2 {
		b.start = s.random.IntN(storeSize / 2)
		b.mapped = s.queue(func(q *Queue, wait []*Event) (e *Event, err error) {
			b.mapping, e, err = q.EnqueueMap(b.buffer, MAP_READ|MAP_WRITE, b.start, storeSize-b.start, wait...)
			return e, err
		}, whole(b, true))
		b.bytes = b.mapping.Bytes()
	}
}

func (s *sequence) unmap(b *store) {
	s.queue(func(q *Queue, wait []*Event) (*Event, error) { return q.EnqueueUnmap(b.mapping, wait...) }, whole(b, true))
	b.mapping, b.bytes, b.mapped = nil, nil, nil
}

func (s *sequence) launch() {
	a, b := s.unmappedBuffer(), s.unmappedBuffer()
	s.ok(s.stir.SetArgs(a.buffer, b.buffer))
	s.queue(func(q *Queue, wait []*Event) (*Event, error) {
		return q.EnqueueKernel(s.Context(), s.stir, Range{Global: []int{storeSize}}, wait...)
	}, whole(a, true), whole(b, false))
	for i := range a.model {
		a.model[i] = a.model[i]*3 + b.model[i] + 1
	}
}

func (s *sequence) look() {
	h := s.hostRows(1, false)
	s.await(h)
	s.expect("what the host sees", h.host()[:h.length], h.model()[:h.length])
}

func (s *sequence) poke() {
	h := s.hostRows(1, true)
	h.length = min(h.length, 1+s.random.IntN(500)) // A short one can fall between the rows of a transfer.
	s.await(h)
	s.scribble(h)
}

func (s *sequence) scribble(h touch) {
	copy(h.host(), s.noise(h.length))
	copy(h.model(), h.host()[:h.length])
}

// fillLate queues a write behind a user event, and only then fills its source.
func (s *sequence) fillLate() {
	b, h := s.unmappedBuffer(), s.hostRows(1, true)
	s.await(h)
	h.writes = false
	gate := s.newGate()
	s.queue(func(q *Queue, wait []*Event) (*Event, error) {
		return q.EnqueueWrite(b.buffer, 0, h.host()[:h.length], append(wait, gate)...)
	}, h, whole(b, true))
	if s.readsLate() {
		s.scribble(h)
	}
	copy(b.model, h.model()[:h.length])
}

// readLate queues a read behind a user event, and lets a later write from the same memory overtake it.
func (s *sequence) readLate() {
	to, from, h := s.unmappedBuffer(), s.unmappedBuffer(), s.hostRows(1, true)
	s.openGates()
	s.ok(s.rt.Finish(s.Context()))
	read := get(s.queues[0].EnqueueRead(from.buffer, 0, h.host()[:h.length], s.newGate()))
	s.steps = append(s.steps, &step{read, []touch{h, whole(from, false)}})
	if to != from {
		get(s.queues[1].Write(s.Context(), to.buffer, 0, h.host()[:h.length]))
		copy(to.model, h.model()[:h.length])
	}
	copy(h.model(), from.model[:h.length])
}

func TestNeighbouringMapsOfAnImage(t *testing.T) {
	r := newRig(t, Options{Isolate: true})
	desc := ImageDesc{Type: MEM_OBJECT_IMAGE2D, Width: 2, Height: 2}
	img := get(r.cl.NewImage(MEM_COPY_HOST_PTR, ImageFormat{RGBA, UNSIGNED_INT8}, desc, make([]byte, 16)))
	var columns []*Mapping
	for x, text := range []string{"left", "RGHT"} {
		m, e, err := r.q.EnqueueMapImage(img, MAP_WRITE, [3]int{x, 0, 0}, [3]int{1, 2, 1})
		r.done(e, err)
		pitch, _ := m.Pitches()
		copy(m.Bytes(), text)
		copy(m.Bytes()[pitch:], text)
		columns = append(columns, m)
	}
	for _, m := range columns {
		r.done(r.q.EnqueueUnmap(m))
	}
	pixels := make([]byte, 16)
	r.done(r.q.EnqueueReadImage(img, [3]int{}, desc.extent(), 0, 0, pixels))
	r.equal(string(pixels), "leftRGHTleftRGHT")
}

func TestMapAndUnmapBringHostMemoryUpToDate(t *testing.T) {
	r := newRig(t, Options{Isolate: true})
	host := []int32{9, 9}
	b, gate := get(r.cl.NewBuffer(MEM_USE_HOST_PTR, 8, Bytes(host))), get(r.cl.NewUserEvent())
	r.ok(r.launch(r.kernel("ids"), 2, b))
	m, _, err := r.q.EnqueueMap(b, MAP_READ, 0, 8, gate)
	r.ok(err)
	get(r.q.EnqueueUnmap(m))
	r.ok(gate.SetStatus(COMPLETE))
	r.ok(r.q.Finish(t.Context()))
	r.equal(host, []int32{0, 1})
}
