package opencl

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/paramtype"
)

// Kernel is a cl_kernel. It keeps its arguments reachable.
type Kernel struct {
	handle
	program     *Program
	name        string
	params      []Param           // nil where the driver has no argument info
	types       []paramtype.Param // of params
	unresolved  atomic.Bool       // the compiler has yet to be asked about the type of a value
	args        []argument
	indirect    []*SVM
	staticLocal map[*Device]int
	shared      bool // with code that has the raw handle, and may set arguments or launch it
	twins       [simulatorCount]*Kernel
	// audited is set once the auditor has had something to say about the kernel, after which it is left out.
	audited bool
	// warnedOfGroups says that checked mode has warned of a launch without a local size.
	warnedOfGroups bool
}

// Name returns the kernel's name.
func (k *Kernel) Name() string { return k.name }

// Program returns the kernel's program.
func (k *Kernel) Program() *Program { return k.program }

// Context returns the kernel's context.
func (k *Kernel) Context() *Context { return k.context }

// NumArgs returns the number of the kernel's parameters.
func (k *Kernel) NumArgs() int { return len(k.args) }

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
	c.describeParams(k, arg)
	c.register(k, KindKernel, id, &p.handle)
	return k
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
