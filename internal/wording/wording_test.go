package wording

import (
	"math"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Count(0, "test"), "0 tests"}, {Count(1, "index"), "1 index"}, {Count(2, "index"), "2 indices"},
		{Ordinal(1), "1st"}, {Ordinal(4), "4th"}, {Ordinal(12), "12th"}, {Ordinal(22), "22nd"}, {Ordinal(113), "113th"},
		{Bytes(1), "1 byte"}, {Bytes(1023), "1023 bytes"}, {Bytes(1536), "1.5 KiB"}, {Bytes(1 << 30), "1 GiB"},
		{Bytes(uint64(math.MaxUint64)), "16 EiB"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
