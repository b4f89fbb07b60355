package opencl

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/paramtype"
)

// Param describes a kernel's parameter.
type Param struct {
	Name string
	// Type is as the driver gives it, such as "float*". Typedefs are not resolved.
	Type string
	// Space is "global", "constant", "local" or "private".
	Space                          string
	Const, Pipe                    bool
	ReadOnly, WriteOnly, ReadWrite bool // of an image or a pipe
}

// String returns the parameter's declaration.
func (p Param) String() string { return paramtype.Declared(p).String() }

// Params describes the kernel's parameters. It is nil if the driver cannot, as before OpenCL 1.2.
func (k *Kernel) Params() []Param { return slices.Clone(k.params) }

// describeParams asks the driver about the parameters of a new kernel.
func (c *call) describeParams(k *Kernel, id driver.Arg) {
	if c.platform.version < 12 {
		return
	}
	var params []Param
	for i := range k.args {
		params = append(params, c.param(id, i))
	}
	if c.forgive() {
		return
	}
	k.params = params
	for _, p := range params {
		k.types = append(k.types, paramtype.Classify(paramtype.Declared(p)))
	}
	k.unresolved.Store(!k.program.unchecked && slices.ContainsFunc(k.types, func(p paramtype.Param) bool {
		return p.Kind == paramtype.Value && p.Named != nil
	}))
}

func (c *call) param(kernel driver.Arg, index int) Param {
	ask := func(key InfoKey) Info { return c.query(driver.GetKernelArgInfo, key, kernel, driver.Word(index)) }
	qualifier, access := ask(KERNEL_ARG_TYPE_QUALIFIER).Uint(), ask(KERNEL_ARG_ACCESS_QUALIFIER).Uint()
	space := int64(ask(KERNEL_ARG_ADDRESS_QUALIFIER).Int())
	return Param{
		Name:      c.platform.quirks().AsWritten(ask(KERNEL_ARG_NAME).Text()),
		Type:      ask(KERNEL_ARG_TYPE_NAME).Text(),
		Space:     plainName("cl_kernel_arg_address_qualifier", space, "CL_KERNEL_ARG_ADDRESS_"),
		Const:     qualifier&KERNEL_ARG_TYPE_CONST != 0,
		Pipe:      qualifier&KERNEL_ARG_TYPE_PIPE != 0,
		ReadOnly:  access == KERNEL_ARG_ACCESS_READ_ONLY,
		WriteOnly: access == KERNEL_ARG_ACCESS_WRITE_ONLY,
		ReadWrite: access == KERNEL_ARG_ACCESS_READ_WRITE,
	}
}

// questioned is p's source, for asking its compiler about types.
func (p *Program) questioned(ctx context.Context) paramtype.Source {
	evaluate := func(expressions ...string) ([]int, error) { return p.Evaluate(ctx, expressions...) }
	return paramtype.Source{Text: p.source, Evaluate: evaluate}
}

// typePatience ends the wait for a parameter's type, which a kernel that never ends could hold up for good.
// The calls that set arguments have no context of their own.
const typePatience = time.Minute

var errTypeIsLate = errors.New("a parameter's type was not found within a minute; is the device stuck in a kernel?")

// resolveTypes comes before arguments are set, with the runtime unlocked. Drivers take any bytes for a typedef or a
// struct, so the first time it asks the compiler what the types of values stand for.
func (k *Kernel) resolveTypes(ctx context.Context) error {
	if !k.unresolved.Load() || k.Released() {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, typePatience, errTypeIsLate)
	defer cancel()
	k.rt.mu.Lock()
	types := slices.Clone(k.types)
	k.rt.mu.Unlock()
	var values []*paramtype.Param
	for i := range types {
		if types[i].Kind == paramtype.Value {
			values = append(values, &types[i])
		}
	}
	if err := k.program.questioned(ctx).Resolve(values); err != nil {
		return err
	}
	k.setTypes(types)
	return nil
}

func (k *Kernel) setTypes(types []paramtype.Param) {
	k.rt.mu.Lock()
	defer k.rt.mu.Unlock()
	k.types = types
	k.unresolved.Store(false)
}
