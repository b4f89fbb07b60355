package quirks

import (
	"strings"
	"testing"
)

func TestFillLimit(t *testing.T) {
	if nvidia := Of(NVIDIA); !nvidia.FillsRightUpTo(2<<30-1) || nvidia.FillsRightUpTo(2<<30) {
		t.Error("NVIDIA's fills must be trusted below 2 GiB, and no further")
	}
	if !Of("a driver of the future").FillsRightUpTo(1 << 40) {
		t.Error("an unknown driver has a limit")
	}
}

func TestOnlyPoCLRenames(t *testing.T) {
	if got := Of(PoCL).AsWritten("_cl_length"); got != "length" {
		t.Errorf("PoCL's name is %s", got)
	}
	if got := Of(NVIDIA).AsWritten("_cl_length"); got != "_cl_length" {
		t.Errorf("NVIDIA's name is %s", got)
	}
}

func FuzzCutShort(f *testing.F) {
	f.Add(poclMagic + strings.Repeat("\x09\x00\x00\x00", 30))
	f.Add(elfMagic + strings.Repeat("\x00", 52) + "\x40\x00\x01\x00\x00\x00")
	f.Fuzz(func(t *testing.T, text string) {
		if CutShort([]byte(text)) && text != "" && text[0] != poclMagic[0] && text[0] != elfMagic[0] {
			t.Errorf("%q is of no known format", text)
		}
	})
}
