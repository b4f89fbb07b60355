package worker

import (
	"bytes"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

func FuzzMessages(f *testing.F) {
	f.Add([]byte(message{}.args([]driver.Arg{driver.Word(3), driver.Text("abc"), {Kind: driver.KindInList, Parts: [][]byte{{1}, nil}}})))
	f.Add([]byte(message{}.word(1, 1<<63)))
	f.Fuzz(func(t *testing.T, data []byte) {
		(&reader{rest: data}).notices()
		(&reader{rest: data}).result([]driver.Arg{driver.Out(make([]byte, 3))})
		encoded := message{}.args((&reader{rest: data}).args())
		id, r, err := readFrame(bytes.NewReader(message{}.frame(7, encoded)))
		if err != nil || id != 7 {
			t.Fatal(id, err)
		}
		if again := (message{}).args(r.args()); r.garbled || !bytes.Equal(again, encoded) {
			t.Errorf("%x came back as %x", encoded, again)
		}
	})
}
