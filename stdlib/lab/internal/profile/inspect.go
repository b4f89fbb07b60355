package profile

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/ints"
)

// A Build is a kernel as it was built for one device.
type Build struct {
	Kernel *opencl.Kernel
	Device *opencl.Device
	// MayRunTools allows the use of compilers and disassemblers that are installed.
	MayRunTools bool
}

func (b Build) binary() ([]byte, error) {
	program := b.Kernel.Program()
	binaries, err := program.Binaries()
	if err != nil {
		return nil, err
	}
	at := slices.Index(program.Devices(), b.Device)
	if at < 0 || at >= len(binaries) || len(binaries[at]) == 0 {
		return nil, errors.New("the driver gives no binary of this kernel")
	}
	return binaries[at], nil
}

func (b Build) options() (string, error) {
	options, err := b.Kernel.Program().BuildInfo(b.Device, opencl.PROGRAM_BUILD_OPTIONS)
	return options.Text(), err
}

// isNVIDIA goes by the extension that gives PTX its reports.
func (b Build) isNVIDIA() bool {
	extensions, err := b.Device.Info(opencl.DEVICE_EXTENSIONS)
	return err == nil && strings.Contains(extensions.Text(), "cl_nv_compiler_options")
}

// Assembly gives the kernel's program as text: PTX from NVIDIA's driver, and from others what a tool makes of the
// machine code or LLVM bitcode in their binaries.
func (b Build) Assembly(ctx context.Context) (string, error) {
	file, err := b.binary()
	if err != nil {
		return "", err
	}
	if text := bytes.TrimRight(file, "\x00"); !bytes.ContainsRune(text, 0) {
		return string(text), nil
	}
	// Drivers pack several parts into a binary. Bitcode reads better than machine code, and so comes first.
	var failures []error
	if at := bytes.Index(file, []byte("BC\xc0\xde")); at >= 0 {
		text, err := b.runTool(ctx, "clang", partAt(file, at), "-x", "ir", "-S", "-emit-llvm", "-w", "-o", "-", "-")
		if err == nil {
			return text, nil
		}
		failures = append(failures, fmt.Errorf("its LLVM bitcode takes a Clang as new as the driver's: %w", err))
	}
	var listings strings.Builder
	for _, at := range elfMagic.FindAllIndex(file, -1) {
		text, err := b.disassemble(ctx, file[at[0]:])
		if err != nil {
			failures = append(failures, fmt.Errorf("its machine code takes objdump or llvm-objdump: %w", err))
		}
		listings.WriteString(text)
	}
	if strings.Contains(listings.String(), "Disassembly of section") {
		return listings.String(), nil
	}
	problem := fmt.Errorf("the binary from %s cannot be shown", b.Device.Platform().Name())
	return "", errors.Join(append([]error{problem}, failures[:min(len(failures), 2)]...)...)
}

var elfMagic = regexp.MustCompile("\x7fELF[\x01\x02]")

// partAt gives the part of a binary that starts at an offset. PoCL writes each part's length before it.
func partAt(file []byte, at int) []byte {
	if at >= 4 {
		if length := int(binary.LittleEndian.Uint32(file[at-4:])); length > 0 && length <= len(file)-at {
			return file[at : at+length]
		}
	}
	return file[at:]
}

func (b Build) disassemble(ctx context.Context, elf []byte) (string, error) {
	file, err := os.CreateTemp("", "clrepl-*.elf")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(elf)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	args := []string{"--disassemble", "--no-show-raw-insn", file.Name()}
	text, err := b.runTool(ctx, "llvm-objdump", nil, args...)
	if err != nil {
		text, err = b.runTool(ctx, "objdump", nil, args...) // It knows only the host's processor.
	}
	return strings.ReplaceAll(text, file.Name(), b.Kernel.Name()), err
}

// runTool runs the newest of LLVM's tools of this name, which distributions install as clang-15 and so on.
func (b Build) runTool(ctx context.Context, name string, input []byte, args ...string) (string, error) {
	const oldest, newest = 11, 30
	if !b.MayRunTools {
		return "", errors.New("this interpreter may not run programs")
	}
	path, err := "", exec.ErrNotFound
	for version := newest; version >= oldest && err != nil; version-- {
		path, err = exec.LookPath(fmt.Sprint(name, "-", version))
	}
	if err != nil {
		path, err = exec.LookPath(name)
	}
	if err != nil {
		return "", fmt.Errorf("%s is not installed", name)
	}
	var complaint strings.Builder
	tool := exec.CommandContext(ctx, path, args...)
	tool.Stdin, tool.Stderr = bytes.NewReader(input), &complaint
	output, err := tool.Output()
	if err != nil {
		line, _, _ := strings.Cut(complaint.String(), "\n")
		return "", fmt.Errorf("%s failed: %s", name, line)
	}
	return string(output), nil
}

// clangOption matches the options of a build that change what the source means.
var clangOption = regexp.MustCompile(`(?:^|\s)(-[DI]|-cl-std=)\s*(\S+)`)

// ptx gives the driver's own PTX, or else what Clang makes of the source.
func (b Build) ptx(ctx context.Context) (text string, isOwn bool, err error) {
	if b.isNVIDIA() {
		text, err = b.Assembly(ctx)
		return text, true, err
	}
	source := b.Kernel.Program().Source()
	options, err := b.options()
	if err != nil || source == "" {
		return "", false, errors.New("the kernel has no source")
	}
	args := []string{
		"-x", "cl", "-cl-std=CL1.2", "-Xclang", "-finclude-default-header", "-target", "nvptx64-nvidia-nvcl",
		"-O2", "-w", "-S", "-o", "-", "-",
	}
	for _, m := range clangOption.FindAllStringSubmatch(options, -1) {
		args = append(args, m[1]+m[2])
	}
	text, err = b.runTool(ctx, "clang", []byte(source), args...)
	return text, false, err
}

// Resources is what a kernel takes of a compute unit. A number is -1 where the driver does not tell.
type Resources struct {
	Registers  int // for each work-item
	SpillBytes int // that the code stores because it has too few registers
	LocalBytes int // for each group, without its local arguments
}

var (
	registersLine = regexp.MustCompile(`Used (\d+) registers`)
	spillsLine    = regexp.MustCompile(`(\d+) bytes spill stores`)
	sharedLine    = regexp.MustCompile(`(\d+) bytes smem`)
)

// Resources asks the driver. NVIDIA's tells only in the log of a build, so that takes another one.
func (b Build) Resources(ctx context.Context) (Resources, error) {
	const kernelSpillMemSizeIntel = 0x4109 // of cl_intel_required_subgroup_size
	r := Resources{Registers: -1, SpillBytes: -1, LocalBytes: -1}
	source := b.Kernel.Program().Source()
	if !b.isNVIDIA() || source == "" {
		local, err := b.Kernel.WorkGroupInfo(b.Device, opencl.KERNEL_LOCAL_MEM_SIZE)
		if err == nil && !b.hasLocalParams() {
			r.LocalBytes = local.Int()
		}
		if b.Device.Type()&opencl.DEVICE_TYPE_GPU != 0 {
			if spills, err := b.Kernel.WorkGroupInfo(b.Device, kernelSpillMemSizeIntel); err == nil {
				r.SpillBytes = spills.Int()
			}
		}
		return r, nil
	}
	options, err := b.options()
	if err != nil {
		return r, err
	}
	// A build that the driver has cached leaves no log, so this one has a kernel that no other has had.
	source += "\n\nkernel void clrepl_" + rand.Text() + "(int unused) {}\n"
	program, err := b.Kernel.Context().NewProgram(source)
	if err != nil {
		return r, err
	}
	defer program.Release() //nolint:errcheck // It is ours alone.
	options = strings.ReplaceAll(options, "-cl-kernel-arg-info", "") + " -cl-nv-verbose"
	if err := program.Build(ctx, opencl.BuildOptions{Raw: options, Devices: []*opencl.Device{b.Device}}); err != nil {
		return r, err
	}
	log, err := program.BuildInfo(b.Device, opencl.PROGRAM_BUILD_LOG)
	return parseVerboseLog(log.Text(), b.Kernel.Name()), err
}

// hasLocalParams matters since the driver's figure for local memory takes in the arguments of the last launch.
func (b Build) hasLocalParams() bool {
	return slices.ContainsFunc(b.Kernel.Params(), func(p opencl.Param) bool { return p.Space == "local" })
}

// parseVerboseLog reads what NVIDIA's assembler says of one kernel.
func parseVerboseLog(log, kernel string) Resources {
	const start = "Compiling entry function '"
	_, part, _ := strings.Cut(log, start+kernel+"'")
	part, _, _ = strings.Cut(part, start)
	number := func(line *regexp.Regexp, absent int) int {
		if m := line.FindStringSubmatch(part); m != nil {
			if n, err := strconv.Atoi(m[1]); err == nil {
				return n
			}
		}
		return absent
	}
	r := Resources{Registers: number(registersLine, -1), SpillBytes: number(spillsLine, -1), LocalBytes: -1}
	if r.Registers >= 0 {
		r.LocalBytes = number(sharedLine, 0)
	}
	return r
}

// A multiprocessor has the limits of one compute unit of NVIDIA's.
type multiprocessor struct{ workItems, groups, localKiB int }

// multiprocessors is by compute capability, from the table in the CUDA C Programming Guide.
var multiprocessors = map[int]multiprocessor{
	60: {2048, 32, 64}, 61: {2048, 32, 96}, 70: {2048, 32, 96}, 75: {1024, 16, 64},
	80: {2048, 32, 164}, 86: {1536, 16, 100}, 89: {1536, 24, 100}, 90: {2048, 32, 228},
}

// occupancy is the share of a compute unit's work-items that can be resident at once, or -1 if that is not known.
func (b Build) occupancy(r Resources, groupSize, localArgs int) float64 {
	major, _ := b.Device.Info(opencl.DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) // Another driver gives 0, which is not listed.
	minor, _ := b.Device.Info(opencl.DEVICE_COMPUTE_CAPABILITY_MINOR_NV)
	unit, ok := multiprocessors[10*major.Int()+minor.Int()]
	if !ok || r.Registers <= 0 {
		return -1
	}
	return unit.occupancy(r.Registers, groupSize, r.LocalBytes+localArgs)
}

// occupancy takes a group size of 0 for the driver's choice, which it takes to be the best.
func (m multiprocessor) occupancy(registers, groupSize, localBytes int) float64 {
	const warpSize, registersInAll, registerGranule = 32, 65536, 8
	resident := min(m.workItems, registersInAll/ints.RoundUp(registers, registerGranule)/warpSize*warpSize)
	if groupSize > 0 {
		padded := ints.RoundUp(groupSize, warpSize)
		resident = padded * min(resident/padded, m.groups, m.localKiB<<10/max(localBytes, 1))
	}
	return float64(resident) / float64(m.workItems)
}
