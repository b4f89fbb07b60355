//go:build unix

package worker

import (
	"bytes"
	"encoding/gob"

	"github.com/clrepl/clrepl/internal/cabi"
)

// A call into C crosses as a gob, with copies of its blocks. The reply brings back those that may have been written.

// maxCallBytes keeps a call and its reply well within a frame.
const maxCallBytes = maxFrame / 2

type cReply struct {
	Reply  cabi.Reply
	Blocks [][]byte // nil for one that is read-only
}

// fits reports whether r has the parts that an answer to call must have.
func (r cReply) fits(call *cabi.Call) bool {
	count := len(call.Blocks)
	return len(r.Blocks) == count && len(r.Reply.Addresses) == count && len(r.Reply.Result) == call.Result.Size
}

func encodeGob[T any](value T) []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(value) // Both types are plain data.
	return data.Bytes()
}

// CallC implements driver.Driver.
func (d *Driver) CallC(call *cabi.Call) (cabi.Reply, error) {
	size := 0
	for _, block := range call.Blocks {
		size += len(block.Data)
	}
	if size > maxCallBytes {
		const refusal = "a call in the isolated driver's process may reach at most 1 GiB of host memory"
		return cabi.Reply{Refusal: refusal}, nil
	}
	body, err := d.request(message{}.word(opCallC).bytes(encodeGob(call)))
	if err != nil {
		return cabi.Reply{}, err
	}
	var answer cReply
	err = gob.NewDecoder(bytes.NewReader(body.bytes())).Decode(&answer)
	if err == nil && answer.Reply.Refusal != "" {
		return answer.Reply, nil
	}
	if err != nil || !answer.fits(call) {
		d.Kill(errCorrupt)
		return cabi.Reply{}, errCorrupt
	}
	for i, block := range call.Blocks {
		if !block.ReadOnly {
			copy(block.Data, answer.Blocks[i])
		}
	}
	return answer.Reply, nil
}

func (s *server) callC(id uint64, request []byte) {
	var call cabi.Call
	if err := gob.NewDecoder(bytes.NewReader(request)).Decode(&call); err != nil {
		quit()
	}
	var restores []func()
	for _, at := range call.Handles {
		handle := []uint64{call.Word(at)}
		s.resolve(handle)
		restores = append(restores, call.Fill(at, handle[0]))
	}
	go func() { // It may block, and other calls must be able to overtake it.
		reply, _ := s.driver.CallC(&call) // A call in this process always comes back.
		for _, restore := range restores {
			restore()
		}
		answer := cReply{Reply: reply, Blocks: make([][]byte, len(call.Blocks))}
		for i, block := range call.Blocks {
			if !block.ReadOnly {
				answer.Blocks[i] = block.Data
			}
		}
		s.reply(id, message{}.bytes(encodeGob(answer)))
	}()
}
