package opencl

import (
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/wording"
)

// Property is one entry of a list of properties.
type Property struct{ Key, Value uint64 }

// propertyList passes properties as C has them, or a null pointer for none.
func propertyList(properties []Property) driver.Arg {
	if len(properties) == 0 {
		return driver.Arg{}
	}
	return driver.In(append(slices.Clip(properties), Property{}))
}

// ContextOptions are the rarer arguments of a new context.
type ContextOptions struct {
	// Platform becomes the CONTEXT_PLATFORM property.
	Platform *Platform
	// Properties are the others.
	Properties []Property
	// OnError is a callback for the driver's reports, and for each call in the context that fails.
	OnError func(message string)
}

// Context is a cl_context.
type Context struct {
	handle
	devices      []*Device
	properties   []Property
	withPlatform bool
	onError      func(string)
}

// NewContext makes a context for devices of one platform.
func (rt *Runtime) NewContext(devices ...*Device) (*Context, error) {
	return rt.NewContextWith(ContextOptions{}, devices...)
}

// NewContextWith is NewContext with options.
func (rt *Runtime) NewContextWith(options ContextOptions, devices ...*Device) (*Context, error) {
	c := rt.begin(driver.CreateContext)
	defer c.end()
	if len(devices) == 0 {
		c.fail(INVALID_VALUE, "a context needs at least one device")
	}
	if options.Platform != nil {
		c.use("the platform", options.Platform)
		c.platform = options.Platform
	}
	ctx := &Context{properties: slices.Clone(options.Properties), withPlatform: options.Platform != nil, onError: options.OnError}
	var parents []*handle
	for _, d := range devices {
		if c.use("a device", d); c.err == nil && !slices.Contains(ctx.devices, d) {
			c.platform, ctx.devices, parents = d.platform, append(ctx.devices, d), append(parents, &d.handle)
		}
	}
	for _, p := range options.Properties {
		if p.Key == CONTEXT_PLATFORM {
			c.fail(INVALID_PLATFORM, "CL_CONTEXT_PLATFORM takes a platform, not the number %d", p.Value)
		}
	}
	if c.err != nil {
		return nil, c.err
	}
	token := rt.newToken()
	if c.register(ctx, KindContext, ctx.create(c, token), parents...); c.err != nil {
		return nil, c.err
	}
	ctx.context, ctx.token = ctx, token
	if ctx.onError != nil {
		if rt.errorCallbacks == nil {
			rt.errorCallbacks = map[uint64]func(string){}
		}
		rt.errorCallbacks[token] = ctx.onError
	}
	return ctx, nil
}

// NewContextFromType makes a context for the devices of a type: those of options.Platform,
// or else of the first platform that has any.
func (rt *Runtime) NewContextFromType(deviceType DeviceType, options ContextOptions) (*Context, error) {
	platforms, err := rt.Platforms()
	if options.Platform != nil {
		platforms = []*Platform{options.Platform}
	}
	for _, p := range platforms {
		var devices []*Device
		if devices, err = p.Devices(deviceType); err == nil {
			return rt.NewContextWith(options, devices...)
		}
	}
	return nil, err
}

func (ctx *Context) create(c *call, token uint64) driver.Handle {
	properties := ctx.properties
	if ctx.withPlatform {
		platform := c.current(&ctx.devices[0].platform.handle)
		properties = append([]Property{{CONTEXT_PLATFORM, platform.Word}}, properties...)
	}
	var notify, data driver.Arg
	if ctx.onError != nil {
		notify, data = driver.Arg{Kind: driver.KindOnError}, driver.Arg{Kind: driver.KindToken, Word: token}
	}
	count, ids := c.deviceList(ctx.devices)
	return c.doAs(driver.CreateContext, propertyList(properties), count, ids, notify, data)
}

func (ctx *Context) remake(c *call) driver.Handle { return ctx.create(c, ctx.token) }

// deviceList passes devices that have been checked before.
func (c *call) deviceList(devices []*Device) (count, array driver.Arg) {
	ids := make([]driver.Handle, len(devices))
	for i, d := range devices {
		ids[i] = driver.Handle(c.current(&d.handle).Word)
	}
	return driver.Word(len(ids)), driver.Objects(ids)
}

// member checks a device that must belong to the call's context.
func (c *call) member(d *Device) driver.Arg {
	arg := c.use("the device", d)
	for ancestor := d; c.err == nil && !slices.Contains(c.context.devices, ancestor); ancestor = ancestor.parent {
		if ancestor.parent == nil {
			c.fail(INVALID_DEVICE, "%s is not in the context", d.describe(false))
		}
	}
	return arg
}

// Devices returns the context's devices.
func (ctx *Context) Devices() []*Device { return slices.Clone(ctx.devices) }

// Platform returns the context's platform.
func (ctx *Context) Platform() *Platform { return ctx.platform }

func (ctx *Context) details() string {
	if len(ctx.devices) == 1 {
		return ctx.devices[0].name
	}
	return wording.Count(len(ctx.devices), "device")
}

// Sampler is a cl_sampler.
type Sampler struct {
	handle
	normalized bool
	addressing AddressingMode
	filter     FilterMode
	properties []Property
}

// NewSampler makes a sampler.
func (ctx *Context) NewSampler(normalized bool, addressing AddressingMode, filter FilterMode) (*Sampler, error) {
	return ctx.newSampler(driver.CreateSampler, &Sampler{normalized: normalized, addressing: addressing, filter: filter})
}

// NewSamplerWithProperties makes a sampler as OpenCL 2.0 does.
func (ctx *Context) NewSamplerWithProperties(properties ...Property) (*Sampler, error) {
	return ctx.newSampler(driver.CreateSamplerWithProperties, &Sampler{
		normalized: property(properties, SAMPLER_NORMALIZED_COORDS, TRUE) != FALSE,
		addressing: AddressingMode(property(properties, SAMPLER_ADDRESSING_MODE, uint64(ADDRESS_CLAMP))),
		filter:     FilterMode(property(properties, SAMPLER_FILTER_MODE, uint64(FILTER_NEAREST))),
		properties: slices.Clone(properties),
	})
}

func property(properties []Property, key InfoKey, otherwise uint64) uint64 {
	for _, p := range properties {
		if p.Key == uint64(key) {
			return p.Value
		}
	}
	return otherwise
}

func (ctx *Context) newSampler(fn driver.Func, s *Sampler) (*Sampler, error) {
	c := ctx.begin(fn)
	defer c.end()
	c.register(s, KindSampler, s.remake(c), &ctx.handle)
	return made(c, s)
}

func (s *Sampler) remake(c *call) driver.Handle {
	ctx := c.current(&c.context.handle)
	if len(s.properties) > 0 {
		return c.doAs(driver.CreateSamplerWithProperties, ctx, propertyList(s.properties))
	}
	return c.doAs(driver.CreateSampler, ctx, driver.Bool(s.normalized), driver.Word(s.addressing), driver.Word(s.filter))
}

// bits returns the sampler as OpenCL C has it, a sum of CLK_ constants. Their values are those of SPIR.
func (s *Sampler) bits() uint64 {
	addressing := map[AddressingMode]uint64{
		ADDRESS_CLAMP_TO_EDGE: 2, ADDRESS_CLAMP: 4, ADDRESS_REPEAT: 6, ADDRESS_MIRRORED_REPEAT: 8,
	}
	filter := map[FilterMode]uint64{FILTER_NEAREST: 0x10, FILTER_LINEAR: 0x20}
	return driver.Bool(s.normalized).Word | addressing[s.addressing] | filter[s.filter]
}

func (s *Sampler) details() string {
	text := plainName("cl_addressing_mode", int64(s.addressing), "CL_ADDRESS_") + " " + plainName("cl_filter_mode", int64(s.filter), "CL_FILTER_")
	if s.normalized {
		text += " normalized"
	}
	return text
}
