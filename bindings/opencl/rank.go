package opencl

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// bestDevice returns the first of the devices that have the highest merit.
func (c *call) bestDevice(devices []*Device) *Device {
	if len(devices) == 1 {
		return devices[0]
	}
	merits := map[*Device][]int{}
	for _, d := range devices {
		merits[d] = c.merit(d)
	}
	return slices.MaxFunc(devices, func(a, b *Device) int { return slices.Compare(merits[a], merits[b]) })
}

// merit lists what makes a device a good default, the weightiest first.
func (c *call) merit(d *Device) []int {
	ask := func(key InfoKey) Info {
		defer c.forgive() // A device that does not answer counts as saying no.
		return c.query(driver.GetDeviceInfo, key, d.arg())
	}
	score := func(holds bool) int { return int(driver.Bool(holds).Word) }
	return []int{
		score(ask(DEVICE_AVAILABLE).Bool()),
		score(ask(DEVICE_COMPILER_AVAILABLE).Bool()),
		score(!d.simulated()),
		// Before OpenCL 1.2 a driver does not describe a kernel's parameters, so arguments cannot be checked.
		score(min(parseVersion(ask(DEVICE_VERSION).Text()), d.platform.version) >= 12),
		slices.Index([]string{"custom", "cpu", "accelerator", "gpu"}, d.typeName()),
		// A GPU with memory of its own is as a rule faster than an integrated one.
		score(!ask(DEVICE_HOST_UNIFIED_MEMORY).Bool()),
	}
}

// parseVersion reads the version of a platform or a device. The specification fixes its form, and one that strays
// from that counts as 1.0.
func parseVersion(text string) Version {
	major, minor := 1, 0
	_, _ = fmt.Sscanf(text, "OpenCL %d.%d", &major, &minor)
	return Version(10*major + minor)
}
