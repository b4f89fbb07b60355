package opencl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/clrepl/clrepl/internal/quirks"
)

func TestBufferCommands(t *testing.T) {
	r := newRig(t, Options{})
	a, b := r.ints(1, 2, 3, 4), r.ints(0, 0, 0, 0)
	r.done(r.q.EnqueueFill(b, Bytes([]int32{9}), 4, 12))
	r.done(r.q.EnqueueCopy(a, b, 0, 8, 4))
	r.done(r.q.EnqueueWrite(b, 12, Bytes([]int32{5})))
	r.done(r.q.EnqueueMigrate([]Mem{a, b}, MIGRATE_MEM_OBJECT_HOST))
	r.equal(r.read(b), []int32{0, 9, 1, 5})

	if !r.device.platform.isPoCL() {
		return // NVIDIA's driver takes a write's data when it is queued
	}
	relay := make([]byte, 16)
	get(r.q.EnqueueRead(a, 0, relay))
	r.done(r.q.EnqueueWrite(b, 0, relay))
	r.equal(r.read(b), []int32{1, 2, 3, 4})
}

func TestLargeTransfer(t *testing.T) {
	testLargeTransfer(t, Options{})
	testLargeTransfer(t, Options{Isolate: true})
	testLargeTransfer(t, Options{Isolate: true, Log: io.Discard}) // which takes the way of a GPU
}

func testLargeTransfer(t *testing.T, options Options) {
	r := newRig(t, options)
	data := make([]byte, 4*partSize+123)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	b, back := get(r.cl.NewBuffer(0, len(data)+7, nil)), make([]byte, len(data))
	e := get(r.q.Write(t.Context(), b, 7, data))
	get(r.q.Read(t.Context(), b, 7, back))
	r.equal(bytes.Equal(back, data), true)
	r.equal(get(e.Duration()) > 0, true)
	r.equal(get(e.Info(EVENT_COMMAND_TYPE)).Value(), "CL_COMMAND_WRITE_BUFFER")
	r.fails(errOf(r.q.Write(t.Context(), b, 8, data)), INVALID_VALUE, "do not fit")
}

func TestRectangles(t *testing.T) {
	r := newRig(t, Options{})
	grid, corner := r.ints(1, 2, 3, 4, 5, 6, 7, 8, 9), Rect{Origin: [3]int{4, 1, 0}, RowPitch: 12}
	region, host := [3]int{8, 2, 1}, []int32{-1, -1, -1, -1, -1}
	r.done(r.q.EnqueueReadRect(grid, corner, Rect{RowPitch: 12}, region, Bytes(host)))
	r.equal(host, []int32{5, 6, -1, 8, 9})
	r.done(r.q.EnqueueWriteRect(grid, corner, Rect{}, region, Bytes([]int32{50, 60, 80, 90})))
	small := r.ints(0, 0, 0, 0)
	r.done(r.q.EnqueueCopyRect(grid, small, corner, Rect{}, region))
	r.equal(r.read(small), []int32{50, 60, 80, 90})
	r.fails(errOf(r.q.EnqueueReadRect(grid, corner, Rect{}, region, make([]byte, 15))), INVALID_VALUE, "16 bytes", "has 15")
	r.fails(errOf(r.q.EnqueueReadRect(grid, Rect{}, Rect{Origin: [3]int{0, math.MaxInt, 0}}, region, Bytes(host))), INVALID_VALUE)
}

func TestSubBuffer(t *testing.T) {
	r := newRig(t, Options{})
	align := get(r.device.Info(DEVICE_MEM_BASE_ADDR_ALIGN)).Int() / 8
	whole := r.ints(make([]int32, align)...)
	sub := get(whole.Sub(0, align, 8))
	r.done(r.q.EnqueueWrite(sub, 4, Bytes([]int32{7})))
	r.equal(r.read(whole)[align/4+1], int32(7))
	r.equal(get(sub.Info(MEM_ASSOCIATED_MEMOBJECT)).Value() == whole, true)
	r.fails(errOf(whole.Sub(0, 1, 8)), MISALIGNED_SUB_BUFFER_OFFSET, "offset 1")
	r.ok(whole.Release())
	r.equal(r.read(sub), []int32{0, 7})
}

func TestMap(t *testing.T) {
	r := newRig(t, Options{})
	host := []int32{1, 2, 3}
	for _, b := range []*Buffer{r.ints(1, 2, 3), get(r.cl.NewBuffer(MEM_USE_HOST_PTR, 12, Bytes(host)))} {
		m, e, err := r.q.EnqueueMap(b, MAP_READ|MAP_WRITE, 4, 8)
		r.done(e, err)
		r.equal(Values[int32](m.Bytes()), []int32{2, 3})
		Values[int32](m.Bytes())[1] = 30
		gone := false
		m.OnUnmap(func() { gone = true })
		r.done(r.q.EnqueueUnmap(m))
		r.equal(gone, true)
		r.equal(r.read(b), []int32{1, 2, 30})
		r.fails(errOf(r.q.EnqueueUnmap(m)), INVALID_VALUE, "already unmapped")
	}
	r.equal(host, []int32{1, 2, 30})
}

func TestMappingOutlivesRelease(t *testing.T) {
	r := newRig(t, Options{})
	b, destroyed := r.ints(4, 5), make(chan bool, 1)
	r.ok(b.OnDestroy(func() { destroyed <- true }))
	m, e, err := r.q.EnqueueMap(b, MAP_READ, 0, 8)
	r.done(e, err)
	r.ok(errors.Join(e.Release(), b.Release()))
	r.equal(Values[int32](m.Bytes()), []int32{4, 5})
	r.equal(len(destroyed), 0)
	r.ok(r.rt.Close())
	receive(t, destroyed)
}

func TestImages(t *testing.T) {
	r := newRig(t, Options{})
	format := ImageFormat{RGBA, UNSIGNED_INT8}
	pixels := []byte("abcdefghijklmnop")
	for _, desc := range []ImageDesc{
		{Type: MEM_OBJECT_IMAGE1D, Width: 4},
		{Type: MEM_OBJECT_IMAGE1D_BUFFER, Width: 4, Buffer: r.ints(0, 0, 0, 0)},
		{Type: MEM_OBJECT_IMAGE1D_ARRAY, Width: 2, ArraySize: 2},
		{Type: MEM_OBJECT_IMAGE2D, Width: 2, Height: 2},
		{Type: MEM_OBJECT_IMAGE2D_ARRAY, Width: 2, Height: 1, ArraySize: 2},
		{Type: MEM_OBJECT_IMAGE3D, Width: 1, Height: 2, Depth: 2},
	} {
		img, all, back := get(r.cl.NewImage(0, format, desc, nil)), desc.extent(), make([]byte, 16)
		r.done(r.q.EnqueueWriteImage(img, [3]int{}, all, 0, 0, pixels))
		r.done(r.q.EnqueueFillImage(img, Bytes([]uint32{'W', 'X', 'Y', 'Z'}), [3]int{}, [3]int{1, 1, 1}))
		r.done(r.q.EnqueueReadImage(img, [3]int{}, all, 0, 0, back))
		r.equal(string(back), "WXYZefghijklmnop")
		r.done(r.q.EnqueueFillImage(img, Bytes([]uint32{'1', '2', '3', '4'}), [3]int{}, all))
		r.done(r.q.EnqueueReadImage(img, [3]int{}, all, 0, 0, back))
		r.equal(string(back), "1234123412341234")
		r.fails(errOf(r.q.EnqueueReadImage(img, [3]int{}, all, 0, 0, back[:15])), INVALID_VALUE, "16 bytes")
		r.fails(errOf(r.q.EnqueueReadImage(img, [3]int{1, 0, 0}, all, 0, 0, back)), INVALID_VALUE, "do not fit")
	}

	desc, all := ImageDesc{Type: MEM_OBJECT_IMAGE2D, Width: 2, Height: 2}, [3]int{2, 2, 1}
	a, b, out := get(r.cl.NewImage(MEM_COPY_HOST_PTR, format, desc, pixels)), get(r.cl.NewImage(0, format, desc, nil)), r.ints(0, 0, 0, 0)
	r.equal(a.String(), "#<cl-image 2x2 CL_RGBA CL_UNSIGNED_INT8>")
	r.equal(get(a.Info(IMAGE_FORMAT)).ImageFormat(), format)
	r.done(r.q.EnqueueCopyImageToBuffer(a, out, [3]int{}, all, 0))
	r.done(r.q.EnqueueCopyBufferToImage(out, b, 0, [3]int{}, all))
	r.done(r.q.EnqueueCopyImage(a, b, [3]int{}, [3]int{1, 1, 0}, [3]int{1, 1, 1}))
	m, e, err := r.q.EnqueueMapImage(b, MAP_READ, [3]int{}, all)
	r.done(e, err)
	row, _ := m.Pitches()
	r.equal(string(m.Bytes()[row:]), "ijklabcd")
	r.done(r.q.EnqueueUnmap(m))

	r.ok(r.launch(r.kernel("sample"), 1, a, get(r.cl.NewSampler(false, ADDRESS_CLAMP_TO_EDGE, FILTER_NEAREST)), out))
	r.equal(r.read(out), []int32{'e', 'f', 'g', 'h'})
	r.fails(errOf(r.cl.NewImage(MEM_COPY_HOST_PTR, format, desc, pixels[:8])), INVALID_VALUE, "16 bytes", "has 8")
	r.equal(len(get(r.cl.ImageFormats(0, MEM_OBJECT_IMAGE2D))) > 0, true)
}

func TestSVM(t *testing.T) {
	r := newRig(t, Options{})
	a, b, host := get(r.cl.NewSVM(0, 16, 0)), get(r.cl.NewSVM(0, 16, 0)), make([]int32, 4)
	r.done(r.q.EnqueueSVMFill(a, Bytes([]int32{9}), 0, 16))
	k := r.kernel("ids")
	r.ok(k.SetArgSVM(0, a, 4))
	r.ok(r.launch(k, 2))
	r.done(r.q.EnqueueSVMCopy(a, b, 0, 0, 16))
	r.done(r.q.EnqueueSVMWrite(b, 0, Bytes([]int32{5})))
	r.done(r.q.EnqueueSVMMigrate([]*SVM{b}, 0))
	m, e, err := r.q.EnqueueSVMMap(b, MAP_READ|MAP_WRITE, 12, 4)
	r.done(e, err)
	Values[int32](m.Bytes())[0]++
	r.done(r.q.EnqueueUnmap(m))

	gate := get(r.cl.NewUserEvent())
	read := get(r.q.EnqueueSVMRead(b, 0, Bytes(host), gate))
	r.ok(b.Release()) // before the read runs
	r.ok(gate.SetStatus(COMPLETE))
	r.done(read, nil)
	r.equal(host, []int32{5, 0, 1, 10})
	r.done(r.q.EnqueueSVMFree([]*SVM{a}, Position{File: "job.clscript", Line: 3}))
	r.fails(r.launch(k, 2), ErrReleased, "job.clscript:3")
}

func TestBadMemoryArguments(t *testing.T) {
	r := newRig(t, Options{})
	b := r.ints(1, 2, 3, 4)
	r.fails(errOf(r.cl.NewBuffer(0, 0, nil)), INVALID_BUFFER_SIZE)
	r.fails(errOf(r.cl.NewBuffer(0, 1<<40, nil)), INVALID_BUFFER_SIZE, "1 TiB", "limit")
	r.fails(errOf(r.cl.NewBuffer(MEM_COPY_HOST_PTR, 4096, make([]byte, 16))), INVALID_VALUE, "4096", "16")
	r.fails(errOf(r.cl.NewBuffer(MEM_USE_HOST_PTR, 16, nil)), INVALID_HOST_PTR)
	r.fails(errOf(r.cl.NewBuffer(MEM_READ_ONLY|MEM_WRITE_ONLY, 16, nil)), INVALID_VALUE, "contradict")
	r.fails(errOf(r.q.EnqueueRead(b, 0, make([]byte, 4096))), INVALID_VALUE, "4096", "16")
	r.fails(errOf(r.q.EnqueueRead(b, -4, make([]byte, 4))), INVALID_VALUE)
	r.fails(errOf(r.q.EnqueueRead(nil, 0, make([]byte, 4))), INVALID_VALUE, "nil")
	r.fails(errOf(r.q.EnqueueReadImage(nil, [3]int{}, [3]int{1, 1, 1}, 0, 0, nil)), INVALID_VALUE, "nil")
	r.fails(errOf(r.q.EnqueueFill(b, make([]byte, 3), 0, 12)), INVALID_VALUE, "not 3")
	r.fails(errOf(r.q.EnqueueCopy(b, b, 0, 4, 8)), MEM_COPY_OVERLAP)
	r.fails(errOf(r.cl.NewPipe(0, 4, 0)), INVALID_PIPE_SIZE)
	r.works()
}

func TestBytesOf(t *testing.T) {
	r := rig{TB: t}
	r.equal(len(get(BytesOf([]struct{ X, Y [3]float32 }{{}, {}}))), 48)
	for _, bad := range []any{nil, 3, []int{1}, []string{""}, []struct{ P *int32 }{}} {
		r.equal(errOf(BytesOf(bad)) != nil, true)
	}
}

// A large transfer may block in the driver only where nothing can hold it up.
func TestLargeTransferBehindAGateCanBeCancelled(t *testing.T) {
	r := newRig(t, Options{})
	r.q.platform.name = quirks.NVIDIA
	leastBlocking := r.q.platform.quirks().BlockingTransferFrom
	sent, back := make([]byte, leastBlocking), make([]byte, leastBlocking)
	sent[len(sent)-1] = 7
	b := get(NewBufferFrom(r.cl, 0, back))
	r.done(r.q.Write(t.Context(), b, 0, sent))
	gate := get(r.cl.NewUserEvent())
	get(r.q.EnqueueBarrier(gate))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	r.fails(errOf(r.q.Read(ctx, b, 0, make([]byte, leastBlocking))), context.DeadlineExceeded)
	r.ok(gate.SetStatus(COMPLETE))
	r.ok(r.q.Finish(t.Context()))
	r.done(r.q.Read(t.Context(), b, 0, back))
	r.equal(back[len(back)-1], byte(7))
}
