package hardware

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/console"
)

// An examination prints as it goes, so that a driver which hangs is the one after the last line.
type examination struct {
	out    *console.Output
	faults int
}

func (x *examination) line(style console.Style, mark, text string) {
	const indent = 7
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = console.Wrap(line, indent, x.out.Width())
	}
	fmt.Fprintf(x.out, "%s%s\n", x.out.Paint(style, fmt.Sprintf("%-*s", indent, mark)), strings.Join(lines, "\n"+strings.Repeat(" ", indent)))
	_ = x.out.Flush() // a failure shows when the command ends
}

func (x *examination) good(format string, args ...any) {
	x.line(console.Green, "ok", fmt.Sprintf(format, args...))
}

func (x *examination) fault(problem, fix string) {
	x.faults++
	x.line(console.Red, "FAULT", problem+"\nfix: "+fix)
}

// Doctor examines the loader, the drivers and each device of rt, says how to mend each fault, and
// counts those. rt should be isolated, so that a driver's crash is one more fault.
func Doctor(ctx context.Context, out *console.Output, rt *opencl.Runtime) (faults int) {
	x := &examination{out: out}
	diagnosis := opencl.Diagnose()
	if diagnosis.Loader != "" {
		x.good("loader: %s", diagnosis.Loader)
	}
	for _, icd := range diagnosis.Drivers {
		if icd.Err == nil {
			x.good("driver: %s, from %s", icd.Library, icd.Source)
		}
	}
	for _, fault := range diagnosis.Faults {
		x.fault(fault.Problem, fault.Fix)
	}
	if devices, err := rt.Devices(); err == nil {
		x.examineDevices(ctx, rt, devices)
	} else if x.faults == 0 || !errors.Is(err, opencl.ErrNoDriver) && !errors.Is(err, opencl.DEVICE_NOT_FOUND) {
		x.faults++
		x.line(console.Red, "FAULT", err.Error()) // it has its own advice
	}
	x.noteEmptyPlatforms(rt)
	if path, err := exec.LookPath("oclgrind"); err == nil {
		x.good("Oclgrind, for --check: %s", path)
	} else {
		x.line(console.Yellow, "note", "Oclgrind is not installed; --check needs it for OpenCL C (apt install oclgrind)")
	}
	return x.faults
}

// noteEmptyPlatforms counts no fault, since systems come with drivers for hardware that they may not have.
func (x *examination) noteEmptyPlatforms(rt *opencl.Runtime) {
	platforms, _ := rt.Platforms() // A failure has been shown with the devices.
	for _, p := range platforms {
		if _, err := p.Devices(opencl.DEVICE_TYPE_ALL); errors.Is(err, opencl.DEVICE_NOT_FOUND) {
			x.line(console.Yellow, "note", "the platform "+p.Name()+" has no device")
		}
	}
}

func (x *examination) examineDevices(ctx context.Context, rt *opencl.Runtime, devices []*opencl.Device) {
	for i, d := range devices {
		if !slices.ContainsFunc(devices[:i], func(other *opencl.Device) bool { return other.Platform() == d.Platform() }) {
			x.good("platform: %s, OpenCL %v", d.Platform().Name(), d.Platform().Version())
		}
		name := "device " + strconv.Itoa(i) + ": " + d.Name()
		switch err := tryKernel(ctx, rt, d); {
		case ctx.Err() != nil:
			return
		case errors.As(err, new(*opencl.BuildError)):
			x.fault(name+": a test kernel does not build: "+err.Error(), "install the driver again, with its compiler and linker")
		case err != nil:
			x.fault(name+": a test kernel fails: "+err.Error(), "install the driver again, or choose another device with --device")
		default:
			x.good("%s runs a test kernel", name)
		}
	}
}

func tryKernel(ctx context.Context, rt *opencl.Runtime, device *opencl.Device) error {
	const source = "kernel void square(global int *x) { int i = get_global_id(0); x[i] *= x[i]; }"
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("no answer within a minute"))
	defer cancel()
	cl, err := rt.NewContext(device)
	if err != nil {
		return err
	}
	queue, err := cl.NewQueue(device, 0)
	if err != nil {
		return err
	}
	program, err := cl.NewProgram(source)
	if err == nil {
		err = program.Build(ctx, opencl.BuildOptions{})
	}
	if err != nil {
		return err
	}
	kernel, err := program.NewKernel("square")
	if err != nil {
		return err
	}
	buffer, err := opencl.NewBufferFrom(cl, opencl.MEM_READ_WRITE, []int32{1, 2, 3, 4})
	if err == nil {
		err = queue.Launch(ctx, kernel, opencl.Range{Global: []int{4}}, buffer)
	}
	if err != nil {
		return err
	}
	squares, err := opencl.ReadAll[int32](ctx, queue, buffer)
	if err == nil && !slices.Equal(squares, []int32{1, 4, 9, 16}) {
		return fmt.Errorf("it gave %v as the squares of 1 to 4", squares)
	}
	return err
}
