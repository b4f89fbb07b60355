package opencl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
	"github.com/clrepl/clrepl/internal/quirks"
)

// Platform is a cl_platform_id: one driver.
type Platform struct {
	handle
	name    string
	version Version
	devices []*Device
}

// Name returns the platform's name.
func (p *Platform) Name() string { return p.name }

// Version returns the version of OpenCL that the platform implements.
func (p *Platform) Version() Version { return p.version }

func (p *Platform) details() string { return p.name }

func (p *Platform) remake(c *call) driver.Handle {
	c.failWith(INVALID_PLATFORM, ErrLost, "the platform %q did not come back with the driver", p.name)
	return 0
}

// Device is a cl_device_id.
type Device struct {
	handle
	name                  string
	deviceType            DeviceType
	localMemory, maxAlloc int
	maxGroupSize          int
	computeUnits          int
	alignment             int     // of a sub-buffer, in bytes
	parent                *Device // with partition and index, how a sub-device was made
	partition             []int
	index                 int
}

// Name returns the device's name.
func (d *Device) Name() string { return d.name }

// Type returns the device's type.
func (d *Device) Type() DeviceType { return d.deviceType }

// Platform returns the device's platform.
func (d *Device) Platform() *Platform { return d.platform }

func (d *Device) details() string { return d.typeName() + " " + d.name }

func (d *Device) typeName() string {
	if d.simulated() {
		return "simulator"
	}
	return (d.deviceType &^ DEVICE_TYPE_DEFAULT).String()
}

func (d *Device) simulated() bool { return d.platform.quirks().Simulator }

// ids makes a call that fills an array, once to count and once to fill.
func (c *call) ids(fn driver.Func, first ...driver.Arg) []driver.Handle {
	return fetchAll[driver.Handle](c, fn, first...)
}

func fetchAll[T any](c *call, fn driver.Func, first ...driver.Arg) []T {
	var n uint32
	c.ask(fn, append(slices.Clip(first), driver.Arg{}, driver.Arg{}, driver.Into(&n))...)
	if c.err != nil || n == 0 {
		return nil
	}
	all := make([]T, n)
	if c.doAs(fn, append(slices.Clip(first), driver.Word(n), driver.Out(all), driver.Arg{})...); c.err != nil {
		return nil
	}
	return all
}

// discover finds the platforms and devices, or after a restart finds the same ones again.
func (c *call) discover() {
	rt := c.rt
	defer func() { c.platform = nil }()
	ids := c.ids(driver.GetPlatformIDs)
	if c.forgive(); len(ids) == 0 {
		c.noDriver(nil)
	}
	for _, id := range ids {
		p := c.findPlatform(id)
		devices := c.ids(driver.GetDeviceIDs, driver.Object(id), driver.Word(DEVICE_TYPE_ALL))
		c.forgive() // one broken driver must not hide the others
		for i, id := range devices {
			if i < len(p.devices) {
				c.reconnect(&p.devices[i].handle, id)
			} else if d := c.newDevice(id); c.err == nil {
				d.permanent = true
				p.devices = append(p.devices, d)
			}
		}
	}
	if rt.options.Device != "" && rt.only == nil {
		rt.only = c.findDevice(rt.options.Device)
	}
}

func (c *call) findPlatform(id driver.Handle) *Platform {
	name := c.query(driver.GetPlatformInfo, PLATFORM_NAME, driver.Object(id)).Text()
	for _, p := range c.rt.platforms {
		if p.name == name && p.generation != c.rt.generation {
			c.platform = p
			c.reconnect(&p.handle, id)
			return p
		}
	}
	version := parseVersion(c.query(driver.GetPlatformInfo, PLATFORM_VERSION, driver.Object(id)).Text())
	c.platform = &Platform{name: name, version: version}
	if c.register(c.platform, KindPlatform, id); c.err == nil {
		c.platform.permanent = true
		c.rt.platforms = append(c.rt.platforms, c.platform)
	}
	return c.platform
}

func (c *call) reconnect(h *handle, id driver.Handle) {
	if c.err == nil {
		h.id, h.generation, c.rt.byID[id] = id, c.rt.generation, h.record
	}
}

func (c *call) newDevice(id driver.Handle, parents ...*handle) *Device {
	ask := func(key InfoKey) Info { return c.query(driver.GetDeviceInfo, key, driver.Object(id)) }
	d := &Device{
		name: strings.TrimSpace(ask(DEVICE_NAME).Text()), deviceType: DeviceType(ask(DEVICE_TYPE).Uint()),
		localMemory: ask(DEVICE_LOCAL_MEM_SIZE).Int(), maxAlloc: ask(DEVICE_MAX_MEM_ALLOC_SIZE).Int(),
		maxGroupSize: ask(DEVICE_MAX_WORK_GROUP_SIZE).Int(),
		computeUnits: ask(DEVICE_MAX_COMPUTE_UNITS).Int(),
		alignment:    max(ask(DEVICE_MEM_BASE_ADDR_ALIGN).Int()/8, 1),
	}
	c.register(d, KindDevice, id, parents...)
	d.context = nil
	return d
}

// Platforms returns the platforms. With no driver, the error has [ErrNoDriver] and says what to install.
func (rt *Runtime) Platforms() ([]*Platform, error) {
	c := rt.begin(driver.GetPlatformIDs)
	defer c.end()
	if c.err != nil {
		return nil, c.err
	}
	if rt.only != nil {
		return []*Platform{rt.only.platform}, nil
	}
	return slices.Clone(rt.platforms), nil
}

func (rt *Runtime) allDevices() []*Device {
	if rt.only != nil {
		return []*Device{rt.only}
	}
	var all []*Device
	for _, p := range rt.platforms {
		all = append(all, p.devices...)
	}
	return all
}

// Devices returns the devices of all platforms. It is an error if there are none.
func (rt *Runtime) Devices() ([]*Device, error) {
	c := rt.begin(driver.GetDeviceIDs)
	defer c.end()
	if len(rt.allDevices()) == 0 {
		c.noSuchDevice("there is no device")
	}
	if c.err != nil {
		return nil, c.err
	}
	return rt.allDevices(), nil
}

// Device returns the device that spec names, in the manner of [Options.Device]. An empty spec gives the
// best that is available, has a compiler and has OpenCL 1.2: a discrete GPU before an integrated one before an
// accelerator before a CPU, and a simulator only if there is nothing else.
func (rt *Runtime) Device(spec string) (*Device, error) {
	c := rt.begin(driver.GetDeviceIDs)
	defer c.end()
	return made(c, c.findDevice(spec))
}

var deviceTypes = map[string]DeviceType{"gpu": DEVICE_TYPE_GPU, "accelerator": DEVICE_TYPE_ACCELERATOR, "cpu": DEVICE_TYPE_CPU}

func (c *call) findDevice(spec string) *Device {
	if c.err != nil {
		return nil
	}
	want := strings.ToLower(strings.TrimSpace(spec))
	deviceType, byType := deviceTypes[want]
	if only := c.rt.only; only != nil && (byType || spec == c.rt.options.Device) {
		return only
	}
	all := c.rt.allDevices()
	index, err := strconv.Atoi(want)
	if err == nil && index >= 0 && index < len(all) {
		return all[index]
	}
	// A small number is always an index, and a larger one can be a model, as in 4090.
	isIndex := err == nil && index < 100
	all = slices.DeleteFunc(all, func(d *Device) bool {
		if byType {
			return d.deviceType&deviceType == 0 || d.simulated()
		}
		return isIndex || !strings.Contains(strings.ToLower(d.name+"\n"+d.platform.name), want)
	})
	if len(all) == 0 {
		c.noSuchDevice(fmt.Sprintf("no device matches %q", spec))
		return nil
	}
	return c.bestDevice(all)
}

func (c *call) noSuchDevice(problem string) {
	all := c.rt.allDevices()
	if c.err != nil {
		return
	}
	if len(all) == 0 {
		c.fail(DEVICE_NOT_FOUND, "no OpenCL platform has a device%s", advice(Diagnose().Faults))
		return
	}
	for i, d := range all {
		problem += fmt.Sprintf("\n  %d: %s (%s, %s)", i, d.name, d.typeName(), d.platform.name)
	}
	c.fail(DEVICE_NOT_FOUND, "%s\n  choose one with %s or CLREPL_DEVICE; it then answers to every device type",
		strings.Replace(problem, "\n", "; the devices are\n", 1), c.rt.optionNames().Device)
}

// Devices returns the platform's devices of a type. It is an error if there are none.
func (p *Platform) Devices(deviceType DeviceType) ([]*Device, error) {
	c := p.begin(driver.GetDeviceIDs)
	defer c.end()
	const known = DEVICE_TYPE_DEFAULT | DEVICE_TYPE_CPU | DEVICE_TYPE_GPU | DEVICE_TYPE_ACCELERATOR | DEVICE_TYPE_CUSTOM
	var found []*Device
	switch only := p.rt.only; {
	case deviceType&known == 0:
		c.fail(INVALID_DEVICE_TYPE, "%#x is not a device type", uint64(deviceType))
	case only != nil && only.platform == p:
		found = []*Device{only}
	case only == nil:
		for i, d := range p.devices {
			if d.deviceType&deviceType != 0 || i == 0 && deviceType&DEVICE_TYPE_DEFAULT != 0 {
				found = append(found, d)
			}
		}
	}
	if len(found) == 0 {
		c.noSuchDevice(fmt.Sprintf("the platform %q has no %v device", p.name, deviceType))
	}
	if c.err != nil {
		return nil, c.err
	}
	return found, nil
}

// UnloadCompiler lets the platform free its compiler until the next build.
func (p *Platform) UnloadCompiler() error {
	if p.version < 12 {
		return nil // only a hint, and the older call for it cannot name a platform
	}
	c := p.begin(driver.UnloadPlatformCompiler)
	defer c.end()
	c.do(p.arg())
	return c.err
}

// Partition makes sub-devices. The properties are those of clCreateSubDevices, such as
// DEVICE_PARTITION_EQUALLY, 2. The closing zeros may be left out.
func (d *Device) Partition(properties ...int) ([]*Device, error) {
	c := d.begin(driver.CreateSubDevices)
	defer c.end()
	properties = append(slices.Clone(properties), 0, 0, 0)
	if properties[0] == DEVICE_PARTITION_EQUALLY && properties[1] <= 0 {
		c.fail(INVALID_VALUE, "a sub-device needs at least 1 compute unit, not %d", properties[1])
	}
	var parts []*Device
	for i, id := range c.ids(c.fn, d.arg(), driver.In(properties)) {
		part := c.newDevice(id, &d.handle)
		part.parent, part.partition, part.index = d, properties, i
		parts = append(parts, part)
	}
	if c.err != nil {
		return nil, c.err
	}
	return parts, nil
}

func (d *Device) remake(c *call) (id driver.Handle) {
	if d.parent != nil {
		for i, part := range c.ids(driver.CreateSubDevices, c.current(&d.parent.handle), driver.In(d.partition)) {
			if i == d.index {
				id = part
			} else {
				c.ask(driver.ReleaseDevice, driver.Object(part))
			}
		}
	}
	if id == 0 {
		c.failWith(INVALID_DEVICE, ErrLost, "the device %q did not come back with the driver", d.name)
	}
	return id
}

// Timers returns the device's clock and the host's at one moment, in nanoseconds.
func (d *Device) Timers() (device, host uint64, err error) {
	c := d.begin(driver.GetDeviceAndHostTimer)
	defer c.end()
	c.do(d.arg(), driver.Into(&device), driver.Into(&host))
	return device, host, c.err
}

// HostTimer returns the host's clock as the device sees it, in nanoseconds.
func (d *Device) HostTimer() (host uint64, err error) {
	c := d.begin(driver.GetHostTimer)
	defer c.end()
	c.do(d.arg(), driver.Into(&host))
	return host, c.err
}

func (p *Platform) quirks() quirks.Driver { return quirks.Of(p.name) }

func (p *Platform) isPoCL() bool { return p.name == quirks.PoCL }
