//go:build unix

package worker

import (
	"bufio"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/bindings/opencl/internal/native"
)

const processName = "clrepl-opencl-worker"

// The files that a worker starts with.
const (
	socketFD = 3 + iota
	lifelineFD
	arenaFD
)

func init() {
	if len(os.Args) == 3 && os.Args[0] == processName {
		go serve(os.Args[1], os.Args[2] == "true")
		_, _ = pollable(lifelineFD).Read(make([]byte, 1)) // it returns when the parent has gone
		quit()
	}
}

// quit ends the worker and the linkers that its driver has started.
func quit() {
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL) // it fails only if this is no worker
	os.Exit(1)
}

type server struct {
	socket   *os.File
	driver   *native.Driver
	writing  sync.Mutex
	events   map[uint64]uint64 // by their provisional numbers
	stitched map[uint64][]byte // by their addresses
	refusal  atomic.Int32      // of a launch that was not waited for

	thread chan func() // takes the calls that [Config.OneThread] is about; nil without that
}

func serve(library string, oneThread bool) {
	defer quit()
	for _, fd := range []int{socketFD, lifelineFD, arenaFD} {
		unix.CloseOnExec(fd)
	}
	native.DieQuietly()
	s := &server{socket: pollable(socketFD), events: map[uint64]uint64{}, stitched: map[uint64][]byte{}}
	if oneThread {
		s.thread = make(chan func())
		go runOnOneThread(s.thread)
	}
	for in := bufio.NewReaderSize(s.socket, maxOutbox); ; {
		id, r, err := readFrame(in)
		if err != nil {
			return
		}
		switch r.word() {
		case opHello:
			s.reply(id, s.hello(library))
		case opCall:
			s.call(id, driver.Func(r.word()), r.args())
		case opLaunch:
			s.launch(id, r)
		case opCallC:
			s.callC(id, r.bytes())
		case opCopy:
			to, from, size := r.word(), r.word(), int(r.word())
			copy(native.Memory(to, size), native.Memory(from, size))
			s.reply(id, nil)
		case opStitch:
			s.reply(id, message{}.word(s.stitch(driver.Values[stitchPiece](r.rest))))
		case opUnstitch:
			s.unstitch(r.word())
			s.reply(id, nil)
		case opTrim:
			s.driver.Trim()
			s.reply(id, nil)
		case opNotices:
			var m message
			for _, n := range s.driver.Notices() {
				m = m.word(n.Token).bytes([]byte(n.Text))
			}
			s.reply(id, m)
		}
	}
}

func (s *server) reply(id uint64, body message) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_, _ = s.socket.Write(message{}.frame(id, body)) // the lifeline says when the parent has gone
}

func (s *server) hello(library string) message {
	if library != "" {
		native.UseLibrary(library)
	}
	memory, err := mapArena(arenaFD)
	if err == nil {
		s.driver, err = native.Open()
	}
	if err != nil {
		return message{}.word(0).bytes([]byte(err.Error()))
	}
	return message{}.word(uint64(addressOf(memory))).bytes(nil)
}

type stitchPiece struct{ offset, size int }

// stitch maps pieces of the arena side by side, and returns the address of the first, or 0 if it cannot.
func (s *server) stitch(pieces []stitchPiece) uint64 {
	total := 0
	for _, piece := range pieces {
		total += piece.size
	}
	room, err := unix.Mmap(-1, 0, total, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return 0
	}
	address := uint64(addressOf(room))
	s.stitched[address] = room
	for _, piece := range pieces {
		const access, sharing = unix.PROT_READ | unix.PROT_WRITE, unix.MAP_SHARED | unix.MAP_FIXED
		_, err := unix.MmapPtr(arenaFD, int64(piece.offset), unsafe.Pointer(&room[0]), uintptr(piece.size), access, sharing)
		if err != nil {
			s.unstitch(address)
			return 0
		}
		room = room[piece.size:]
	}
	return address
}

func (s *server) unstitch(address uint64) {
	_ = unix.Munmap(s.stitched[address]) // It is a whole mapping.
	delete(s.stitched, address)
}

func (s *server) resolve(handles []uint64) {
	for i, h := range handles {
		if h&provisional != 0 {
			handles[i] = s.events[h]
		}
	}
}

// mayBlock reports whether a call can take long, so that others must be able to overtake it.
func mayBlock(fn driver.Func) bool {
	switch fn {
	case driver.Finish, driver.WaitForEvents, driver.Flush, driver.BuildProgram, driver.CompileProgram, driver.LinkProgram:
		return true
	}
	return strings.HasPrefix(fn.String(), "clEnqueue")
}

func (s *server) call(id uint64, fn driver.Func, args []driver.Arg) {
	for i := range args {
		switch arg := &args[i]; arg.Kind {
		case driver.KindObject:
			s.resolve(unsafe.Slice(&arg.Word, 1))
		case driver.KindObjects:
			s.resolve(driver.Values[uint64](arg.Data))
		}
	}
	run := func() {
		result, _ := s.driver.Call(fn, args) // a call in this process always comes back
		if fn == driver.Finish || fn == driver.WaitForEvents {
			if status := s.refusal.Swap(0); status != 0 {
				result.Status = status
			}
		}
		s.reply(id, message{}.result(result, args))
	}
	switch {
	case s.thread != nil && (mayBlock(fn) || strings.HasPrefix(fn.String(), "clCreate")):
		go func() { s.thread <- run }()
	case mayBlock(fn):
		go run()
	default:
		run()
	}
}

func runOnOneThread(calls <-chan func()) {
	runtime.LockOSThread()
	for call := range calls {
		call()
	}
}

func (s *server) launch(id uint64, r *reader) {
	var l driver.Launch
	event, header := r.word(), driver.Bytes(unsafe.Slice(&l.Header, 1))
	copy(header, r.take(uint64(len(header))))
	l.Tail = driver.Values[uint64](r.rest)
	for i, h := range l.Tail[:l.Releases] {
		s.resolve(l.Tail[i : i+1])
		delete(s.events, h)
	}
	s.resolve(l.Tail[l.Releases:][:l.Waits])
	result, _ := s.driver.Launch(&l)
	switch {
	case id != 0:
		s.reply(id, message{}.result(result, nil))
	case result.Status != 0:
		s.refusal.CompareAndSwap(0, result.Status)
	case event != 0:
		s.events[event] = result.Value
	}
}
