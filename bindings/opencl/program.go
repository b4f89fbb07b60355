package opencl

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/quirks"
	"github.com/clrepl/clrepl/internal/wording"
)

// Program is a cl_program.
type Program struct {
	handle
	devices []*Device
	source  string
	origin  Position
	// create makes the program anew, unbuilt. For source, prelude comes before the text.
	create    func(c *call) driver.Handle
	prelude   string
	constants []specialization
	built     *recipe         // the last build that succeeded
	tried     *recipe         // the last build
	building  <-chan struct{} // closed when an abandoned build ends
	values    map[string]int  // of expressions, in the last build
	unchecked bool
	twins     [simulatorCount]*Program
}

type specialization struct {
	id    uint32
	value []byte
}

func (p *Program) details() string {
	if p.source == "" {
		return ""
	}
	return wording.Count(strings.Count(strings.TrimSuffix(p.source, "\n"), "\n")+1, "line")
}

// Context returns the program's context.
func (p *Program) Context() *Context { return p.context }

// Devices returns the devices that the program is for.
func (p *Program) Devices() []*Device { return slices.Clone(p.devices) }

// Source returns the program's OpenCL C, if it was made from that.
func (p *Program) Source() string { return p.source }

// SetOrigin says where the source begins, so that diagnostics and findings point there: line 1 and column 1
// of a file of its own, or the place of a string literal's first character.
func (p *Program) SetOrigin(origin Position) {
	p.rt.mu.Lock()
	defer p.rt.mu.Unlock()
	p.origin = origin
}

func (c *call) newProgram(p *Program) (*Program, error) {
	if c.err == nil {
		c.register(p, KindProgram, p.create(c), &c.context.handle)
	}
	return made(c, p)
}

// NewProgram makes a program from OpenCL C.
func (ctx *Context) NewProgram(source string) (*Program, error) {
	c := ctx.begin(driver.CreateProgramWithSource)
	defer c.end()
	// Text from C often keeps its closing NUL.
	source = strings.TrimRight(strings.TrimPrefix(source, "\ufeff"), "\x00")
	if source == "" {
		c.fail(INVALID_VALUE, "the source is empty")
	} else if at := strings.IndexByte(source, 0); at >= 0 {
		c.fail(INVALID_VALUE, "the source has a NUL at byte %d; is it UTF-16, or a binary?", at)
	}
	p := &Program{devices: ctx.devices, source: source}
	p.create = func(c *call) driver.Handle { return c.fromSource(p.prelude + source) }
	return c.newProgram(p)
}

func (c *call) fromSource(source string) driver.Handle {
	text := driver.Arg{Kind: driver.KindInList, Parts: [][]byte{[]byte(source + "\x00")}}
	return c.doAs(driver.CreateProgramWithSource, c.current(&c.context.handle), driver.Word(1), text, driver.In([]int{len(source)}))
}

// NewProgramWithBinary makes a program from a binary for each device. The statuses say, also after an error,
// which binaries were accepted.
func (ctx *Context) NewProgramWithBinary(devices []*Device, binaries [][]byte) (*Program, []Status, error) {
	c := ctx.begin(driver.CreateProgramWithBinary)
	defer c.end()
	if len(devices) == 0 || len(devices) != len(binaries) {
		c.fail(INVALID_VALUE, "each device needs one binary; there are %d and %d", len(devices), len(binaries))
		return nil, nil, c.err
	}
	statuses, sizes, copies := make([]Status, len(devices)), make([]int, len(devices)), make([][]byte, len(devices))
	for i, binary := range binaries {
		c.member(devices[i])
		sizes[i], copies[i] = len(binary), slices.Clone(binary)
		if quirks.CutShort(binary) {
			statuses[i] = INVALID_BINARY
			c.fail(INVALID_BINARY, "binary %d is cut short after %s", i, wording.Count(len(binary), "byte"))
		}
	}
	p := &Program{devices: slices.Clone(devices)}
	p.create = func(c *call) driver.Handle {
		count, ids := c.deviceList(p.devices)
		return c.doAs(driver.CreateProgramWithBinary, c.current(&ctx.handle), count, ids, driver.In(sizes),
			driver.Arg{Kind: driver.KindInList, Parts: copies}, driver.Out(statuses))
	}
	result, err := c.newProgram(p)
	return result, slices.Clone(statuses), err
}

// NewProgramWithIL makes a program from an intermediate language such as SPIR-V.
func (ctx *Context) NewProgramWithIL(il []byte) (*Program, error) {
	c := ctx.begin(driver.CreateProgramWithIL)
	defer c.end()
	takesIL := func(d *Device) bool {
		defer c.forgive()
		return c.query(driver.GetDeviceInfo, DEVICE_IL_VERSION, d.arg()).Text() != ""
	}
	if c.err == nil && !slices.ContainsFunc(ctx.devices, takesIL) {
		c.failWith(INVALID_OPERATION, errors.ErrUnsupported, "%s", meaning(c.fn.String(), INVALID_OPERATION))
	}
	il = slices.Clone(il)
	return c.newProgram(&Program{devices: ctx.devices, create: func(c *call) driver.Handle {
		return c.doAs(driver.CreateProgramWithIL, c.current(&ctx.handle), driver.In(il), driver.Word(len(il)))
	}})
}

// NewProgramWithBuiltInKernels makes a program of kernels that the devices come with.
func (ctx *Context) NewProgramWithBuiltInKernels(devices []*Device, names ...string) (*Program, error) {
	c := ctx.begin(driver.CreateProgramWithBuiltInKernels)
	defer c.end()
	devices, joined := slices.Clone(devices), strings.Join(names, ";")
	// A name that it does not know crashes Intel's driver.
	var offered []string
	for _, d := range devices {
		offered = append(offered, kernelNames(c.query(driver.GetDeviceInfo, DEVICE_BUILT_IN_KERNELS, c.member(d)).Text())...)
	}
	if len(kernelNames(joined)) == 0 {
		c.fail(INVALID_VALUE, "no built-in kernel is named")
	}
	for _, name := range kernelNames(joined) {
		if !slices.Contains(offered, name) {
			c.fail(INVALID_VALUE, "%q is not in CL_DEVICE_BUILT_IN_KERNELS, which has %s",
				name, cmp.Or(strings.Join(offered, ", "), "no kernels"))
		}
	}
	return c.newProgram(&Program{devices: devices, create: func(c *call) driver.Handle {
		count, ids := c.deviceList(devices)
		return c.doAs(driver.CreateProgramWithBuiltInKernels, c.current(&ctx.handle), count, ids, driver.Text(joined))
	}})
}

// kernelNames splits a list as OpenCL writes it, with semicolons.
func kernelNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ';' || r == ' ' })
}

// SetSpecializationConstant sets a constant of a program that was made from an intermediate language.
func (p *Program) SetSpecializationConstant(id uint32, value []byte) error {
	c := p.begin(driver.SetProgramSpecializationConstant)
	defer c.end()
	if p.source != "" {
		c.fail(INVALID_PROGRAM, "only a program in an intermediate language has specialization constants")
	}
	s := specialization{id, slices.Clone(value)}
	if s.set(c, p.id); c.err == nil {
		p.constants = append(p.constants, s)
	}
	return c.err
}

func (s specialization) set(c *call, program driver.Handle) {
	c.doAs(driver.SetProgramSpecializationConstant, driver.Object(program), driver.Word(s.id), driver.Word(len(s.value)), driver.In(s.value))
}

func (p *Program) remake(c *call) driver.Handle {
	id := p.create(c)
	for _, s := range p.constants {
		s.set(c, id)
	}
	if p.built != nil && p.built.fn != driver.LinkProgram {
		c.replay(p.built, id)
	}
	return id
}

func (p *Program) ownInfo(c *call, key InfoKey) (Info, bool) {
	c.notBuilding(p)
	switch key {
	case PROGRAM_SOURCE:
		return textInfo(key, p.source), p.source != ""
	case PROGRAM_BINARY_SIZES, PROGRAM_BINARIES:
		sizes := c.query(c.fn, PROGRAM_BINARY_SIZES, p.arg())
		if p.built == nil && c.forgive() { // the specification gives zeros before a build, and PoCL an error
			sizes.Bytes = make([]byte, 8*len(p.devices))
		}
		if key == PROGRAM_BINARY_SIZES {
			return sizes, true
		}
		info, total := Info{Key: key}, 0
		for _, size := range sizes.Ints() {
			info.Binaries, total = append(info.Binaries, make([]byte, size)), total+size
		}
		if total > 0 {
			c.do(p.arg(), driver.Word(key), driver.Word(8*len(info.Binaries)), driver.Arg{Kind: driver.KindOutList, Parts: info.Binaries}, driver.Arg{})
		}
		return info, true
	}
	return Info{}, false
}

// Binaries returns the program's binary for each of its devices.
func (p *Program) Binaries() ([][]byte, error) {
	info, err := p.Info(PROGRAM_BINARIES)
	return info.Binaries, err
}

// BuildInfo answers a query about the program's build for a device.
func (p *Program) BuildInfo(device *Device, key InfoKey) (Info, error) {
	c := p.begin(driver.GetProgramBuildInfo)
	defer c.end()
	c.notBuilding(p)
	info := c.lookUp("cl_program_build_info", key, p.arg(), c.member(device))
	c.logQuery(&p.handle, key)
	if c.err == nil && key == PROGRAM_BUILD_OPTIONS && p.tried != nil {
		info = textInfo(key, p.tried.options.String()) // without what the binding adds
	}
	return info, c.err
}
