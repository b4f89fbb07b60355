// Package worker is the driver that runs in a child process, and that process's side of it.
//
// The child is the same executable, started under another name, which this package's init function notices.
// Calls cross a socket pair, and bulk data lies in shared memory. Neither has a name in the file system.
package worker

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Config says how to start a worker.
type Config struct {
	Library string   // the OpenCL library, instead of the system's loader
	Env     []string // all of its environment; by default this process's
	// Output takes the worker's stderr, and its stdout is dropped. By default both are this process's.
	Output *os.File
	// OneThread has one thread make the calls that create objects or may block, for a driver that keeps state in its
	// threads. Queries and releases still overtake those.
	OneThread bool
}

// A frame is its length, a request's number, and a message. The number 0 wants no reply.
// A request's message starts with one of these.
const (
	opHello uint64 = iota
	opCall
	opLaunch
	opCopy
	opNotices
	opTrim
	opStitch
	opUnstitch
	opCallC
)

const maxFrame = 1 << 31

var errGarbled = errors.New("garbled message")

// message is a sequence of words and of byte strings, which are padded to whole words.
type message []byte

func (m message) word(words ...uint64) message {
	return append(m, driver.Bytes(words)...)
}

func (m message) bytes(data []byte) message {
	return append(append(m.word(uint64(len(data))), data...), make([]byte, -len(data)&7)...)
}

func (m message) frame(id uint64, body message) message {
	return append(m.word(uint64(len(body)), id), body...)
}

func readFrame(r io.Reader) (id uint64, body *reader, err error) {
	var header [2]uint64
	if _, err := io.ReadFull(r, driver.Bytes(header[:])); err != nil {
		return 0, nil, err
	}
	if header[0] > maxFrame || header[0]%8 != 0 {
		return 0, nil, errGarbled
	}
	data := driver.Bytes(make([]uint64, header[0]/8))
	_, err = io.ReadFull(r, data)
	return header[1], &reader{rest: data}, err
}

// reader takes a message apart. A kernel can overwrite anything in the worker, so nothing in it is trusted.
type reader struct {
	rest    []byte
	garbled bool
}

func (r *reader) take(n uint64) []byte {
	if r.garbled = r.garbled || n > uint64(len(r.rest)); r.garbled {
		return nil
	}
	data := r.rest[:n:n]
	r.rest = r.rest[n:]
	return data
}

func (r *reader) word() uint64 {
	if data := r.take(8); data != nil {
		return binary.NativeEndian.Uint64(data)
	}
	return 0
}

func (r *reader) bytes() []byte {
	n := r.word()
	defer r.take(-n & 7)
	return r.take(n)
}

func (m message) args(args []driver.Arg) message {
	m = m.word(uint64(len(args)))
	for _, arg := range args {
		m = m.word(uint64(arg.Kind), arg.Word, uint64(len(arg.Parts))).bytes(arg.Data)
		for _, part := range arg.Parts {
			m = m.bytes(part)
		}
	}
	return m
}

func (r *reader) args() (args []driver.Arg) {
	for n := r.word(); n > 0 && !r.garbled; n-- {
		kind, word, parts := r.word(), r.word(), r.word()
		arg := driver.Arg{Kind: driver.ArgKind(kind), Word: word, Data: r.bytes()}
		for ; parts > 0 && !r.garbled; parts-- {
			arg.Parts = append(arg.Parts, r.bytes())
		}
		args = append(args, arg)
	}
	return args
}

// outputs returns the memory that a call writes.
func outputs(args []driver.Arg) (all [][]byte) {
	for _, arg := range args {
		switch arg.Kind {
		case driver.KindOut:
			all = append(all, arg.Data)
		case driver.KindOutList:
			all = slices.Concat(all, arg.Parts)
		}
	}
	return all
}

func (m message) result(result driver.Result, args []driver.Arg) message {
	m = m.word(result.Value, uint64(result.Status))
	for _, data := range outputs(args) {
		m = m.bytes(data)
	}
	return m
}

func (r *reader) result(args []driver.Arg) driver.Result {
	result := driver.Result{Value: r.word(), Status: int32(r.word())}
	for _, data := range outputs(args) {
		copy(data, r.bytes())
	}
	return result
}

func (r *reader) notices() (all []driver.Notice) {
	for len(r.rest) > 0 && !r.garbled {
		all = append(all, driver.Notice{Token: r.word(), Text: string(r.bytes())})
	}
	return all
}
