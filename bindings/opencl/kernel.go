package opencl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// Kernel is a cl_kernel. It keeps its arguments reachable.
type Kernel struct {
	handle
	program     *Program
	name        string
	params      []Param // nil where the driver has no argument info
	args        []argument
	indirect    []*SVM
	staticLocal map[*Device]int
	shared      bool // with code that has the raw handle, and may set arguments or launch it
	twin        *Kernel
}

// Param describes a kernel's parameter.
type Param struct {
	Name string
	// Type is as the driver gives it, such as "float*". Typedefs are not resolved.
	Type string
	// Space is "global", "constant", "local" or "private".
	Space                  string
	Const, Pipe            bool
	ReadOnly, WriteOnly    bool // of an image or a pipe
	takes                  argClass
	size                   int // of a value; 0 if unknown
	floating, sizeIsSought bool
}

// String returns the parameter's declaration.
func (p Param) String() string {
	text := p.Type + " " + p.Name
	if base, pointer := strings.CutSuffix(p.Type, "*"); pointer {
		if text = base + " *" + p.Name; p.Const && p.Space != "constant" {
			text = "const " + text
		}
		text = p.Space + " " + text
	}
	return text
}

// Name returns the kernel's name.
func (k *Kernel) Name() string { return k.name }

// Program returns the kernel's program.
func (k *Kernel) Program() *Program { return k.program }

// Context returns the kernel's context.
func (k *Kernel) Context() *Context { return k.context }

// NumArgs returns the number of the kernel's parameters.
func (k *Kernel) NumArgs() int { return len(k.args) }

// Params describes the kernel's parameters. It is nil if the driver cannot, as before OpenCL 1.2.
func (k *Kernel) Params() []Param {
	k.rt.mu.Lock()
	defer k.rt.mu.Unlock()
	return slices.Clone(k.params)
}

func (k *Kernel) details() string { return k.name }

// NewKernel makes the kernel of a name.
func (p *Program) NewKernel(name string) (*Kernel, error) {
	c := p.begin(driver.CreateKernel)
	defer c.end()
	c.executable(p)
	id := c.do(p.arg(), driver.Text(name))
	if c.refused() == INVALID_KERNEL_NAME {
		c.forgive()
		names := strings.ReplaceAll(c.query(driver.GetProgramInfo, PROGRAM_KERNEL_NAMES, p.arg()).Text(), ";", ", ")
		if c.forgive(); names != "" {
			names = "; it has " + names
		}
		c.fail(INVALID_KERNEL_NAME, "the program has no kernel %q%s", name, names)
	}
	return made(c, c.newKernel(p, id))
}

func (c *call) executable(p *Program) {
	if c.notBuilding(p); p.built == nil && p.source != "" && !p.adopted {
		c.fail(INVALID_PROGRAM_EXECUTABLE, "the program has not been built, or its build failed")
	}
}

// NewKernels makes each of the program's kernels.
func (p *Program) NewKernels() ([]*Kernel, error) {
	c := p.begin(driver.CreateKernelsInProgram)
	defer c.end()
	c.executable(p)
	var all []*Kernel
	for _, id := range c.ids(c.fn, p.arg()) {
		all = append(all, c.newKernel(p, id))
	}
	if c.err != nil {
		return nil, c.err
	}
	return all, nil
}

// KernelsByName makes each of the program's kernels, and returns them by name.
func (p *Program) KernelsByName() (map[string]*Kernel, error) {
	all, err := p.NewKernels()
	byName := map[string]*Kernel{}
	for _, k := range all {
		byName[k.name] = k
	}
	return byName, err
}

// Clone makes a kernel with the same arguments. It works on any version of OpenCL, except with a kernel
// whose raw handle is shared, which needs 2.1.
func (k *Kernel) Clone() (*Kernel, error) {
	c := k.begin(driver.CreateKernel)
	defer c.end()
	var id driver.Handle
	if k.shared {
		c.needs(21, "cloning a shared kernel")
		id = c.doAs(driver.CloneKernel, k.arg())
	} else {
		id = c.do(k.program.arg(), driver.Text(k.name))
	}
	clone := c.newKernel(k.program, id)
	if c.err != nil {
		return nil, c.err
	}
	for i, a := range k.args {
		a.value, a.unsent = slices.Clone(a.value), a.class != unset
		clone.args[i] = a
	}
	clone.shared, clone.indirect = k.shared, k.indirect
	clone.sendIndirect(c, id)
	return made(c, clone)
}

func (k *Kernel) remake(c *call) driver.Handle {
	id := c.doAs(driver.CreateKernel, c.current(&k.program.handle), driver.Text(k.name))
	for i := range k.args {
		k.args[i].unsent = k.args[i].class != unset
	}
	k.sendIndirect(c, id)
	return id
}

func (c *call) newKernel(p *Program, id driver.Handle) *Kernel {
	if c.err != nil {
		return nil
	}
	arg := driver.Object(id)
	k := &Kernel{program: p, name: c.query(driver.GetKernelInfo, KERNEL_FUNCTION_NAME, arg).Text(), staticLocal: map[*Device]int{}}
	k.args = make([]argument, c.query(driver.GetKernelInfo, KERNEL_NUM_ARGS, arg).Int())
	for _, d := range p.devices {
		k.staticLocal[d] = c.query(driver.GetKernelWorkGroupInfo, KERNEL_LOCAL_MEM_SIZE, arg, d.arg()).Int()
		c.forgive() // the program may not be built for this device
	}
	for i := 0; i < len(k.args) && c.platform.version >= 12; i++ {
		if k.params = append(k.params, c.param(arg, i)); c.forgive() {
			k.params = nil
			break
		}
	}
	c.register(k, KindKernel, id, &p.handle)
	return k
}

func (c *call) param(kernel driver.Arg, index int) Param {
	ask := func(key InfoKey) Info { return c.query(driver.GetKernelArgInfo, key, kernel, driver.Word(index)) }
	qualifier, access := ask(KERNEL_ARG_TYPE_QUALIFIER).Uint(), ask(KERNEL_ARG_ACCESS_QUALIFIER).Uint()
	p := Param{
		Name: ask(KERNEL_ARG_NAME).Text(), Type: ask(KERNEL_ARG_TYPE_NAME).Text(),
		Space: plainName("cl_kernel_arg_address_qualifier", int64(ask(KERNEL_ARG_ADDRESS_QUALIFIER).Int()), "CL_KERNEL_ARG_ADDRESS_"),
		Const: qualifier&KERNEL_ARG_TYPE_CONST != 0, Pipe: qualifier&KERNEL_ARG_TYPE_PIPE != 0,
		ReadOnly: access == KERNEL_ARG_ACCESS_READ_ONLY, WriteOnly: access == KERNEL_ARG_ACCESS_WRITE_ONLY,
	}
	switch {
	case p.Pipe:
		p.takes = pipeArg
	case p.Space == "local":
		p.takes = localArg
	case p.Type == "sampler_t":
		p.takes = samplerArg
	case p.Type == "queue_t":
		p.takes = queueArg
	case access != KERNEL_ARG_ACCESS_NONE && !strings.HasSuffix(p.Type, "*") && p.Space != "private",
		strings.HasPrefix(p.Type, "image") && strings.HasSuffix(p.Type, "_t"):
		p.takes = imageArg
	case p.Space != "private":
		p.takes = bufferArg
	default:
		p.takes = valueArg
		p.size, p.floating = builtinType(p.Type)
	}
	return p
}

// builtinType returns the size of a scalar or vector type of OpenCL C, or 0 for any other.
func builtinType(name string) (size int, floating bool) {
	scalar := strings.TrimRight(name, "0123456789")
	switch scalar {
	case "char", "uchar", "unsigned char":
		size = 1
	case "short", "ushort", "unsigned short", "half":
		size = 2
	case "int", "uint", "unsigned int", "float":
		size = 4
	case "long", "ulong", "unsigned long", "double":
		size = 8
	}
	switch name[len(scalar):] {
	case "":
	case "2":
		size *= 2
	case "3", "4":
		size *= 4
	case "8":
		size *= 8
	case "16":
		size *= 16
	default:
		size = 0
	}
	return size, isFloating(name)
}

func isFloating(builtin string) bool {
	return builtin != "" && (builtin[0] == 'f' || builtin[0] == 'd' || builtin[0] == 'h')
}

// sizeOf asks the compiler for the size of a typedef or a struct, since drivers accept a value of any size
// for one. The size comes back as a work-group size, so nothing has to run. It is 0 if it cannot be had.
func (c *call) sizeOf(k *Kernel, typeName string) int {
	p := k.program
	if _, known := p.typeSizes[typeName]; known || p.source == "" || p.built == nil || p.built.fn != driver.BuildProgram || c.err != nil {
		return p.typeSizes[typeName]
	}
	if p.typeSizes == nil {
		p.typeSizes = map[string]int{}
	}
	names := []string{typeName}
	for _, param := range k.params {
		if param.takes == valueArg && param.size == 0 && !slices.Contains(names, param.Type) {
			names = append(names, param.Type)
		}
	}
	probe := p.prelude + p.source + "\n\n"
	for i, name := range names {
		// NVIDIA cannot build a kernel that has no parameters with -cl-kernel-arg-info.
		probe += fmt.Sprintf("kernel __attribute__((reqd_work_group_size(sizeof(%s), 1, 1))) void clrepl_sizeof%d(int unused) {}\n", name, i)
	}
	log := c.rt.options.Log
	c.rt.options.Log = nil
	defer func() { c.rt.options.Log = log }()
	defer c.forgive()
	program, r := c.fromSource(probe), *p.built
	if c.err != nil {
		return 0
	}
	c.programs = append(c.programs, program)
	c.replay(&r, program)
	device := append(slices.Clip(r.options.Devices), p.devices...)[0]
	for i, name := range names {
		kernel := driver.Object(c.ask(driver.CreateKernel, driver.Object(program), driver.Text("clrepl_sizeof"+strconv.Itoa(i))))
		if c.err == nil {
			p.typeSizes[name] = c.query(driver.GetKernelWorkGroupInfo, KERNEL_COMPILE_WORK_GROUP_SIZE, kernel, device.arg()).Int()
			c.rt.tell(driver.ReleaseKernel, kernel)
		}
	}
	return p.typeSizes[typeName]
}

// ArgInfo answers a query about a parameter.
func (k *Kernel) ArgInfo(index int, key InfoKey) (Info, error) {
	c := k.begin(driver.GetKernelArgInfo)
	defer c.end()
	c.argIndex(k, index)
	info := c.lookUp("cl_kernel_arg_info", key, k.arg(), driver.Word(index))
	c.logQuery(&k.handle, key)
	return info, c.err
}

// WorkGroupInfo answers a query about the kernel on a device, which may be nil if the program has only one.
func (k *Kernel) WorkGroupInfo(device *Device, key InfoKey) (Info, error) {
	c := k.begin(driver.GetKernelWorkGroupInfo)
	defer c.end()
	info := c.lookUp("cl_kernel_work_group_info", key, k.arg(), c.kernelDevice(k, device))
	c.logQuery(&k.handle, key)
	return info, c.err
}

// SubGroupInfo answers a query about the kernel's sub-groups. The input is a local size, or a count.
func (k *Kernel) SubGroupInfo(device *Device, key InfoKey, input ...int) (Info, error) {
	c := k.begin(driver.GetKernelSubGroupInfo)
	defer c.end()
	answer, size := make([]int, 1), 0
	if key == KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT {
		answer = make([]int, 3)
	}
	c.do(k.arg(), c.kernelDevice(k, device), driver.Word(key), driver.Word(8*len(input)), driver.In(input),
		driver.Word(8*len(answer)), driver.Out(answer), driver.Into(&size))
	return Info{Key: key, Bytes: driver.Bytes(answer)}, c.err
}

func (c *call) kernelDevice(k *Kernel, device *Device) driver.Arg {
	if device == nil && len(k.program.devices) == 1 {
		return c.current(&k.program.devices[0].handle)
	}
	return c.member(device)
}

// SetSVMPointers names the blocks that the kernel reaches through pointers in other blocks.
func (k *Kernel) SetSVMPointers(blocks ...*SVM) error {
	c := k.begin(driver.SetKernelExecInfo)
	defer c.end()
	if list(c, "a block", blocks); c.err == nil {
		k.indirect = slices.Clone(blocks)
		k.sendIndirect(c, k.id)
	}
	return c.err
}

func (k *Kernel) sendIndirect(c *call, id driver.Handle) {
	if _, addresses := list(c, "a block that the kernel points to", k.indirect); len(k.indirect) > 0 {
		c.doAs(driver.SetKernelExecInfo, driver.Object(id), driver.Word(KERNEL_EXEC_INFO_SVM_PTRS), driver.Word(len(addresses.Data)), addresses)
	}
}

// SetSystemSVM says whether the kernel uses pointers to ordinary host memory.
func (k *Kernel) SetSystemSVM(uses bool) error {
	c := k.begin(driver.SetKernelExecInfo)
	defer c.end()
	c.do(k.arg(), driver.Word(KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM), driver.Word(4), driver.In([]uint32{uint32(driver.Bool(uses).Word)}))
	return c.err
}
