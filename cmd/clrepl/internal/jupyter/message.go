package jupyter

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

const protocolVersion = "5.3"

// delimiter is the frame between a message's route and its signature. The four that are signed come next: the header,
// the header of the request that it answers, metadata, and the content.
var delimiter = []byte("<IDS|MSG>")

const signedFrames = 4

// A message is one that a client has sent.
type message struct {
	from    *peer
	route   [][]byte // A reply repeats these frames.
	header  []byte
	kind    string
	content []byte
}

func (m *message) read(content any) error {
	if err := json.Unmarshal(m.content, content); err != nil {
		return fmt.Errorf("the %s is malformed: %w", m.kind, err)
	}
	return nil
}

func (m *message) replyKind() string { return strings.TrimSuffix(m.kind, "_request") + "_reply" }

type header struct {
	ID       string `json:"msg_id"`
	Kind     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// A codec signs and checks messages.
type codec struct {
	key     []byte
	session string

	mutex sync.Mutex
	// These hold the latest signatures, so that a message which was overheard cannot be played again.
	recent, older map[string]bool
}

func newCodec(key string) *codec {
	return &codec{key: []byte(key), session: rand.Text(), recent: map[string]bool{}}
}

func (c *codec) sign(frames [][]byte) []byte {
	mac := hmac.New(sha256.New, c.key)
	for _, frame := range frames {
		mac.Write(frame)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *codec) decode(frames [][]byte) (*message, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, delimiter) })
	if at < 0 || len(frames) < at+2+signedFrames {
		return nil, errors.New("the message lacks some of its frames")
	}
	signature, signed := frames[at+1], frames[at+2:][:signedFrames]
	if !hmac.Equal(signature, c.sign(signed)) || !c.isNew(string(signature)) {
		return nil, errors.New("the message's signature is wrong, or has been seen before")
	}
	var h struct {
		Kind string `json:"msg_type"`
	}
	if err := json.Unmarshal(signed[0], &h); err != nil {
		return nil, err
	}
	return &message{route: frames[:at], header: signed[0], kind: h.Kind, content: signed[3]}, nil
}

func (c *codec) isNew(signature string) bool {
	const remembered = 1 << 16 // Jupyter's own clients remember as many.
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.recent[signature] || c.older[signature] {
		return false
	}
	if len(c.recent) == remembered {
		c.older, c.recent = c.recent, map[string]bool{}
	}
	c.recent[signature] = true
	return true
}

// encode gives the frames of a message. parent is the request that caused it, or nil.
func (c *codec) encode(route [][]byte, parent *message, kind string, content any) [][]byte {
	const microseconds = "2006-01-02T15:04:05.000000Z" // Python reads no finer time.
	empty := []byte("{}")
	own := header{rand.Text(), kind, c.session, "clrepl", time.Now().UTC().Format(microseconds), protocolVersion}
	signed := [][]byte{marshal(own), empty, empty, marshal(content)}
	if parent != nil {
		signed[1] = parent.header
	}
	return slices.Concat(route, [][]byte{delimiter, c.sign(signed)}, signed)
}

func marshal(content any) []byte {
	data, err := json.Marshal(content)
	if err != nil {
		panic(err) // This package's contents hold only strings, integers and booleans.
	}
	return data
}
