package device

import (
	"io"
	"slices"

	"github.com/clrepl/clrepl/internal/dtype"
)

// Read fills dst with elements from the start-th in row-major order, and waits for that.
func (a *Array) Read(start int, dst []byte) error { return a.ReadHeld(start, dst, func() {}) }

// Write sets elements from the start-th in row-major order. src is free for other use when it returns.
func (a *Array) Write(start int, src []byte) error { return a.WriteHeld(start, src, func() {}) }

// ReadHeld is Read for memory that Go does not own. It calls release when the driver is done with it, which after
// an interrupted wait is later than its return.
func (a *Array) ReadHeld(start int, dst []byte, release func()) error {
	return a.transfer(start, dst, download, release)
}

// WriteHeld is to Write as ReadHeld is to Read.
func (a *Array) WriteHeld(start int, src []byte, release func()) error {
	return a.transfer(start, src, upload, release)
}

type direction bool

const upload, download direction = true, false

func (a *Array) transfer(start int, host []byte, way direction, release func()) error {
	count := len(host) / a.Type.Size
	if err := a.usable(); err != nil || count == 0 {
		release()
		return err
	}
	isRecording := a.Session().Host.IsRecording()
	if isRecording && way == download {
		release()
		return errReadWhileRecording
	}
	if !a.Contiguous() && count > 1 {
		return a.transferView(start, count, host, way, release)
	}
	s, offset := a.Session(), a.offset+start*a.Type.Size
	if !a.Contiguous() {
		offset = a.offset
		for axis, i := range a.Shape.Index(start) {
			offset += i * a.strides[axis]
		}
	}
	// Behind a user event, or in a recording, an upload cannot be waited for, and need not be if it has its own copy.
	if way == upload && (isRecording || s.isGated()) {
		defer release()
		buffer, data := a.memory.buffer, slices.Clone(host)
		return s.Host.Enqueue(func() error { return queued(s.Queue.EnqueueWrite(buffer, offset, data)) }, a)
	}
	if s.stages(host) {
		defer release()
		return s.stage(a.memory.buffer, offset, host, way)
	} else if way == download && len(host) <= smallRead && s.CanPin() {
		defer release()
		return s.readSmall(a.memory.buffer, offset, host)
	}
	enqueue := s.Queue.Read
	if way == upload {
		enqueue = s.Queue.Write
	}
	event, err := enqueue(s.Host.context(), a.memory.buffer, offset, host)
	if event != nil && err != nil {
		event.AfterUse(release)
	} else {
		release()
	}
	return queued(event, err)
}

// transferView passes the elements of a view with gaps through a temporary that has none.
func (a *Array) transferView(start, count int, host []byte, way direction, release func()) error {
	temp, placed, err := a.window(start, count)
	if err != nil {
		release()
		return err
	}
	defer temp.Free()
	if way == upload {
		if err := temp.transfer(0, host, upload, release); err != nil {
			return err
		}
		return move(a, placed, start, count)
	}
	if err := move(placed, a, start, count); err != nil {
		release()
		return err
	}
	return temp.transfer(0, host, download, release)
}

// Stream reads the elements in row-major order, a piece at a time.
func (a *Array) Stream() *dtype.Stream {
	return &dtype.Stream{Type: a.Type, Shape: a.Shape, Data: &reader{array: a}}
}

// piece is the bytes in which a stream passes through so much room: whole elements, and no more than the array has.
func (a *Array) piece(room int) int { return min(a.Size(), room/a.Type.Size*a.Type.Size) }

type reader struct {
	array           *Array
	next            int
	buffer, pending []byte
}

func (r *reader) Read(p []byte) (int, error) {
	if a := r.array; len(r.pending) == 0 {
		if r.next == a.Len() {
			return 0, io.EOF
		} else if r.buffer == nil {
			r.buffer = make([]byte, a.piece(slotSize))
		}
		piece := r.buffer[:min(len(r.buffer), (a.Len()-r.next)*a.Type.Size)]
		if err := a.Read(r.next, piece); err != nil {
			return 0, err
		}
		r.pending, r.next = piece, r.next+len(piece)/a.Type.Size
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// Load makes an array from a stream, of which the host holds only a piece at a time.
func (s *Session) Load(stream *dtype.Stream) (*Array, error) {
	return s.Make(stream.Type, stream.Shape, func(a *Array) error { return a.readFrom(stream.Data) })
}

func (a *Array) readFrom(source io.Reader) error {
	if s := a.Session(); s.stagesSize(a.Size()) {
		return s.withSlots(func(slots []byte) error { return a.readThrough(slots[:a.piece(len(slots))], source) })
	}
	return a.readThrough(make([]byte, a.piece(slotSize)), source)
}

func (a *Array) readThrough(buffer []byte, source io.Reader) error {
	for done := 0; done < a.Size(); done += len(buffer) {
		piece := buffer[:min(len(buffer), a.Size()-done)]
		if err := a.Session().Host.context().Err(); err != nil {
			return err
		} else if _, err := io.ReadFull(source, piece); err != nil {
			return err
		} else if err := a.Write(done/a.Type.Size, piece); err != nil {
			return err
		}
	}
	return nil
}
