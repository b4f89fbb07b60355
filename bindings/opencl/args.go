package opencl

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/dtype"
	"github.com/clrepl/clrepl/internal/paramtype"
	"github.com/clrepl/clrepl/internal/wording"
)

type argClass uint8

const (
	unset argClass = iota
	valueArg
	localArg
	bufferArg
	imageArg
	pipeArg
	samplerArg
	queueArg
)

// classOfKind is the class of argument that each kind of parameter takes.
var classOfKind = [...]argClass{
	paramtype.Value: valueArg, paramtype.Array: bufferArg, paramtype.Local: localArg, paramtype.Image: imageArg,
	paramtype.Sampler: samplerArg, paramtype.Pipe: pipeArg, paramtype.Queue: queueArg,
}

var argClassNames = [...]string{"nothing", "a value", "a size of local memory", "a buffer", "an image", "a pipe", "a sampler", "a queue"}

// argument is a kernel's argument. It reaches the driver with the next launch, which saves a cgo call.
type argument struct {
	class  argClass
	unsent bool
	size   int      // of the value or the local memory
	value  []uint64 // padded
	object *handle  // nil for a null buffer
	memory *memory  // the same object, if it has contents
	offset int      // in SVM
	asBits bool     // the object is a sampler, which the driver must be given as its bits
}

func (c *call) argIndex(k *Kernel, index int) {
	if index < 0 || index >= len(k.args) {
		c.fail(INVALID_ARG_INDEX, "%s has %s, so there is no argument %d", k.name, wording.Count(len(k.args), "parameter"), index)
	}
}

func (k *Kernel) argName(index int) string {
	if k.params == nil {
		return fmt.Sprintf("argument %d of %s", index, k.name)
	}
	return fmt.Sprintf("argument %d of %s (%v)", index, k.name, k.params[index])
}

// accepts reports whether a parameter takes this class of argument.
func (c *call) accepts(k *Kernel, index int, class argClass) bool {
	c.argIndex(k, index)
	return c.err == nil && (k.params == nil || classOfKind[k.types[index].Kind] == class)
}

func (c *call) mismatch(k *Kernel, index int, got string) {
	if c.err != nil {
		return
	}
	takes, status := classOfKind[k.types[index].Kind], INVALID_ARG_VALUE
	switch takes {
	case bufferArg, imageArg, pipeArg:
		status = INVALID_MEM_OBJECT
	case samplerArg:
		status = INVALID_SAMPLER
	}
	c.fail(status, "%s takes %s, and got %s", k.argName(index), argClassNames[takes], got)
}

// store replaces an argument. One of a new class or size is sent at once, so that the driver can refuse it.
func (c *call) store(k *Kernel, index int, a argument) {
	old := &k.args[index]
	a.unsent = true
	if a.class != old.class || a.size != old.size || k.shared {
		l := c.rt.newLaunch()
		l.Kernel = k.id
		a.addTo(l, index)
		if c.accept(c.driver.Launch(l)); c.err != nil {
			c.explain("the driver does not take %s of %s for %s", argClassNames[a.class], wording.Count(a.size, "byte"), k.argName(index))
			return
		}
		a.unsent = false
	}
	*old = a
	c.logArg(k, index)
}

func (a *argument) addTo(l *driver.Launch, index int) {
	switch {
	case a.class == valueArg:
		l.AddArg(index, driver.ByValue, a.size, a.value)
	case a.class == localArg:
		l.AddArg(index, driver.Local, a.size, nil)
	case a.object == nil:
		l.AddArg(index, driver.ByValue, 8, []uint64{0})
	case a.asBits:
		l.AddArg(index, driver.SVM, 8, []uint64{a.object.self.(*Sampler).bits()})
	case a.object.kind == KindSVM:
		l.AddArg(index, driver.SVM, 8, []uint64{uint64(a.object.id) + uint64(a.offset)})
	default:
		l.AddArg(index, driver.ByValue, 8, []uint64{uint64(a.object.id)})
	}
}

// SetArgValue sets an argument to a copy of value. TypeName is the value's type in OpenCL C, such as "float" or
// "int4", so that a float is refused for an int; if it is empty, only the size is checked. It does not allocate.
func (k *Kernel) SetArgValue(index int, typeName string, value []byte) error {
	if a := k.lockArg(index, valueArg); a != nil {
		same := a.size == len(value) && (k.params == nil || k.types[index].TakesBitsOf(typeName))
		if same {
			copy(driver.Bytes(a.value), value)
			a.unsent = true
		}
		if k.rt.mu.Unlock(); same {
			return nil
		}
	}
	if err := k.resolveTypes(context.Background()); err != nil {
		return err
	}
	c := k.begin(driver.SetKernelArg)
	defer c.end()
	c.setValue(k, index, typeName, value)
	return c.err
}

// lockArg is the short way to an argument that is replaced by one like it. Unless it returns nil, the runtime is locked.
func (k *Kernel) lockArg(index int, class argClass) *argument {
	rt := k.rt
	rt.mu.Lock()
	if k.usable() && !k.shared && rt.options.Log == nil && uint(index) < uint(len(k.args)) && k.args[index].class == class {
		return &k.args[index]
	}
	rt.mu.Unlock()
	return nil
}

func valueName(typeName string, size int) string {
	if typeName == "" {
		return "a value of " + wording.Count(size, "byte")
	}
	return "a value of type " + strings.Clone(typeName)
}

func (c *call) setValue(k *Kernel, index int, typeName string, value []byte) {
	if !c.accepts(k, index, valueArg) {
		c.mismatch(k, index, valueName(typeName, len(value)))
		return
	}
	if k.params != nil {
		p := &k.types[index]
		if size := p.Size(); size != 0 && size != len(value) {
			c.fail(INVALID_ARG_SIZE, "%s takes %s, and got %d", k.argName(index), wording.Count(size, "byte"), len(value))
		} else if !p.TakesBitsOf(typeName) {
			c.fail(INVALID_ARG_VALUE, "%s takes a value of type %s, and got %s",
				k.argName(index), p.Type, valueName(typeName, 0))
		}
	}
	if len(value) == 0 {
		c.fail(INVALID_ARG_SIZE, "%s got a value of 0 bytes", k.argName(index))
	}
	if c.err != nil {
		return
	}
	words := make([]uint64, (len(value)+7)/8)
	copy(driver.Bytes(words), value)
	c.store(k, index, argument{class: valueArg, size: len(value), value: words})
}

// SetArgLocal gives a local pointer size bytes of memory.
func (k *Kernel) SetArgLocal(index, size int) error {
	c := k.begin(driver.SetKernelArg)
	defer c.end()
	c.setLocal(k, index, size)
	return c.err
}

func (c *call) setLocal(k *Kernel, index, size int) {
	limit := 0
	for _, d := range k.program.devices {
		limit = max(limit, d.localMemory)
	}
	switch {
	case !c.accepts(k, index, localArg):
		c.mismatch(k, index, argClassNames[localArg])
	case size < 0, size == 0 && c.platform.version < 31:
		c.fail(INVALID_ARG_SIZE, "%s needs at least 1 byte of local memory, not %d", k.argName(index), size)
	case size > limit:
		c.fail(OUT_OF_RESOURCES, "%s asks for %s of local memory, and the device's limit is %s", k.argName(index), wording.Bytes(size), wording.Bytes(limit))
	default:
		c.store(k, index, argument{class: localArg, size: size})
	}
}

// SetArgObject sets an argument to a buffer, image, pipe, sampler, on-device queue or SVM block.
// Nil is a null pointer. It does not allocate.
func (k *Kernel) SetArgObject(index int, object Object) error {
	if b, _ := object.(*Buffer); b != nil && b.context == k.context {
		if a := k.lockArg(index, bufferArg); a != nil {
			usable := b.usable()
			if usable && a.object != &b.handle {
				a.object, a.memory, a.offset, a.unsent = &b.handle, &b.memory, 0, true
			}
			if k.rt.mu.Unlock(); usable {
				return nil
			}
		}
	}
	if err := k.resolveTypes(context.Background()); err != nil {
		return err
	}
	c := k.begin(driver.SetKernelArg)
	defer c.end()
	c.setObject(k, index, object, 0)
	return c.err
}

// SetArgSVM sets an argument to a pointer into a block.
func (k *Kernel) SetArgSVM(index int, block *SVM, offset int) error {
	c := k.begin(driver.SetKernelArgSVMPointer)
	defer c.end()
	if block != nil {
		c.within("the block", &block.memory, offset, 0)
	}
	c.setObject(k, index, block, offset)
	return c.err
}

func (c *call) setObject(k *Kernel, index int, object Object, offset int) {
	a := argument{class: bufferArg, size: 8, offset: offset}
	if b, ok := object.(*Buffer); ok && b != nil {
		a.object, a.memory = &b.handle, &b.memory
	} else if !isNil(object) {
		a.object = object.base()
		a.class = [len(kinds)]argClass{KindSVM: bufferArg, KindImage: imageArg, KindPipe: pipeArg, KindSampler: samplerArg, KindQueue: queueArg}[a.object.kind]
		if s, ok := object.(stored); ok {
			a.memory = s.mem()
		}
		if q, ok := object.(*Queue); ok && q.flags&QUEUE_ON_DEVICE == 0 {
			a.class = unset
		}
	}
	switch accepted := c.accepts(k, index, a.class); {
	case c.err != nil:
	case a.class == unset && k.params == nil:
		c.fail(INVALID_ARG_VALUE, "%s cannot be %s", k.argName(index), a.object.describe(false))
	case !accepted && a.object == nil:
		c.mismatch(k, index, "a null pointer")
	case !accepted:
		c.mismatch(k, index, a.object.describe(false))
	default:
		if c.argObject(k, index, a.object); a.class == imageArg && k.params != nil {
			c.imageSuits(k, index, object.(*Image))
		}
		if a.class == samplerArg && k.params != nil && k.params[index].Type != "sampler_t" {
			a.asBits = c.samplerTypedefNeedsBits(k, index)
		}
		if c.err == nil {
			c.store(k, index, a)
		}
	}
}

// samplerTypedefNeedsBits reports whether a parameter whose type is a typedef of sampler_t must be given the bits of
// its sampler. It fails the call where neither those nor the sampler would work.
func (c *call) samplerTypedefNeedsBits(k *Kernel, index int) bool {
	if !c.platform.quirks().TakesSamplerTypedefsForPointers {
		return false
	}
	isNoCPU := func(d *Device) bool { return d.deviceType&DEVICE_TYPE_CPU == 0 }
	if len(c.rt.options.Remote) > 0 || slices.ContainsFunc(k.program.devices, isNoCPU) {
		c.failWith(INVALID_SAMPLER, errors.ErrUnsupported,
			"the driver does not see that %s is a sampler; declare it as sampler_t", k.argName(index))
	}
	return true
}

// argObject is check, without the cost of naming the argument when all is well.
func (c *call) argObject(k *Kernel, index int, h *handle) {
	if h != nil && (h.context != c.context || !h.usable()) {
		c.check(k.argName(index), h)
	}
}

var imageTypeNames = map[MemType]string{
	MEM_OBJECT_IMAGE1D: "image1d_t", MEM_OBJECT_IMAGE1D_ARRAY: "image1d_array_t", MEM_OBJECT_IMAGE1D_BUFFER: "image1d_buffer_t",
	MEM_OBJECT_IMAGE2D: "image2d_t", MEM_OBJECT_IMAGE2D_ARRAY: "image2d_array_t", MEM_OBJECT_IMAGE3D: "image3d_t",
}

func (c *call) imageSuits(k *Kernel, index int, img *Image) {
	want, got := strings.Replace(k.params[index].Type, "_depth", "", 1), imageTypeNames[img.desc.Type]
	if strings.HasPrefix(want, "image") && strings.HasSuffix(want, "_t") && want != got {
		c.fail(INVALID_MEM_OBJECT, "%s got an %s", k.argName(index), got)
	}
}

// Local is a size in bytes of local memory, as an argument of [Kernel.SetArgs].
type Local int

// SetArgs sets all of the arguments. Each is an [Object], nil, a [Local], a number of a sized type, an array or
// struct of such numbers, or a []byte that holds the value. An int or a float64 is converted to the parameter's type.
func (k *Kernel) SetArgs(args ...any) error {
	if err := k.resolveTypes(context.Background()); err != nil {
		return err
	}
	c := k.begin(driver.SetKernelArg)
	defer c.end()
	c.setAll(k, args)
	return c.err
}

// SetArg sets one argument in the manner of SetArgs.
func (k *Kernel) SetArg(index int, arg any) error {
	if err := k.resolveTypes(context.Background()); err != nil {
		return err
	}
	c := k.begin(driver.SetKernelArg)
	defer c.end()
	c.setAny(k, index, arg)
	return c.err
}

func (c *call) setAll(k *Kernel, args []any) {
	if len(args) != len(k.args) {
		c.fail(INVALID_KERNEL_ARGS, "%s takes %s, and got %d", k.name, wording.Count(len(k.args), "argument"), len(args))
	}
	for i, arg := range args {
		c.setAny(k, i, arg)
	}
}

func (c *call) setAny(k *Kernel, index int, arg any) {
	if c.argIndex(k, index); c.err != nil {
		return
	}
	switch arg := arg.(type) {
	case nil:
		c.setObject(k, index, nil, 0)
	case Object:
		c.setObject(k, index, arg, 0)
	case Local:
		c.setLocal(k, index, int(arg))
	case []byte:
		c.setValue(k, index, "", arg)
	default:
		v := reflect.ValueOf(arg)
		isUntyped := v.Kind() == reflect.Int || v.Kind() == reflect.Float64
		switch {
		case isUntyped && !c.accepts(k, index, valueArg):
			c.mismatch(k, index, fmt.Sprintf("the number %v", v))
		case isUntyped && k.params != nil && k.types[index].Type != nil && k.types[index].Type.Kind == dtype.KindScalar:
			c.setNumber(k, index, v)
		case plainData(v.Type()):
			c.setPlain(k, index, v)
		case !c.accepts(k, index, valueArg):
			c.mismatch(k, index, fmt.Sprintf("a Go %T", arg))
		default:
			c.fail(INVALID_ARG_VALUE, "%s cannot be a Go %T; give a number of a sized type, such as int32",
				k.argName(index), arg)
		}
	}
}

// setNumber converts an int or a float64, the types of Go's untyped constants, for a scalar parameter.
func (c *call) setNumber(k *Kernel, index int, v reflect.Value) {
	scalar := k.types[index].Type.Scalar
	value := make([]byte, scalar.Size())
	var err error
	switch {
	case v.CanInt():
		err = scalar.PutInt(value, v.Int())
	case scalar.IsFloat():
		err = scalar.PutFloat(value, v.Float())
	default:
		c.fail(INVALID_ARG_VALUE, "%s takes an integer, and got the float64 %v", k.argName(index), v)
	}
	if err != nil {
		c.fail(INVALID_ARG_VALUE, "%s cannot hold %v", k.argName(index), v)
	}
	c.setValue(k, index, "", value)
}

// setPlain sets an argument to the bytes of a sized number, or of an array or struct of such numbers.
func (c *call) setPlain(k *Kernel, index int, v reflect.Value) {
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	value := unsafe.Slice((*byte)(copied.UnsafePointer()), v.Type().Size())
	lane := v.Type()
	if v.Kind() == reflect.Array {
		lane = lane.Elem()
	}
	scalar, isNumber := scalarOfKind[lane.Kind()]
	if !isNumber {
		c.setValue(k, index, "", value)
		return
	}
	var wanted paramtype.Param
	if k.params != nil {
		wanted = k.types[index]
	}
	// A vector of three takes the room of four, and a struct of three numbers does not.
	if v.Kind() == reflect.Array && v.Len() == 3 && wanted.Size() != len(value) {
		value = append(slices.Clip(value), make([]byte, scalar.Size())...)
	}
	// Go has only the bits of a half.
	if scalar == dtype.UShort && wanted.Type != nil && wanted.Type.Scalar == dtype.Half {
		scalar = dtype.Half
	}
	c.setValue(k, index, scalar.String(), value)
}

func (a *argument) String() string {
	switch {
	case a.class == localArg:
		return wording.Bytes(a.size) + " of local memory"
	case a.class == valueArg && a.size == 4:
		return fmt.Sprintf("%#08x", binary.NativeEndian.Uint32(driver.Bytes(a.value)))
	case a.class == valueArg:
		return fmt.Sprintf("[% x]", driver.Bytes(a.value)[:a.size])
	case a.object == nil:
		return "NULL"
	}
	return a.object.describe(false)
}
