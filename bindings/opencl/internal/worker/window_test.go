//go:build unix

package worker

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Linux takes this way only where one process may not reach into another, so no other test does.
func TestMoveThroughArena(t *testing.T) {
	const size = 9<<20 + 5
	d, err := Start(Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	host, sent, fetched := make([]byte, size), make([]byte, size), make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	there, err := d.Lend(driver.Lending{Host: host, Rows: driver.Whole(size), Use: driver.Destination})
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(
		d.moveThroughArena(sent, there.Address(), toWorker),
		d.moveThroughArena(fetched, there.Address(), toHost),
		there.End(true))
	if err != nil || !bytes.Equal(fetched, sent) || !bytes.Equal(host, sent) {
		t.Errorf("the bytes have changed on their way, or %v", err)
	}
}
