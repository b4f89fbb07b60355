package device

import (
	"bytes"
	"context"
	"errors"

	"github.com/clrepl/clrepl/bindings/opencl"
)

// HopperOnly starts a line of inline PTX that needs the target sm_90a. NVIDIA's driver cannot be asked to compile
// source for that target, but it loads PTX that names it. So such a line is a comment at first, and is uncovered in
// the program's binary, which is PTX. See [Source.ForHopper].
const HopperOnly = "//sm_90a "

// ErrNoHopper says that a source compiled, but that this driver or context gave no way to uncover its lines.
var ErrNoHopper = errors.New("the driver does not load PTX for sm_90a")

// uncoverHopper builds the program again from its PTX, with the lines that HopperOnly hid. It releases the first.
func (s *Session) uncoverHopper(ctx context.Context, first *opencl.Program, source Source) (*opencl.Program, error) {
	binaries, err := first.Binaries()
	_ = first.Release() // nothing else has had it
	if err != nil {
		return nil, err
	}
	// Without these lines the kernel would run, and compute nothing.
	if len(binaries) != 1 || !bytes.Contains(binaries[0], []byte(HopperOnly)) {
		return nil, ErrNoHopper
	}
	ptx := bytes.ReplaceAll(binaries[0], []byte(HopperOnly), nil)
	ptx = bytes.Replace(ptx, []byte(".target sm_90,"), []byte(".target sm_90a,"), 1)
	object, _, err := s.Context.NewProgramWithBinary([]*opencl.Device{s.Device}, [][]byte{ptx})
	if err != nil {
		return nil, errors.Join(ErrNoHopper, err)
	}
	label(object, source)
	if err := object.Build(ctx, opencl.BuildOptions{Raw: source.Options}); err != nil {
		_ = object.Release()
		return nil, errors.Join(ErrNoHopper, err)
	}
	return object, nil
}
