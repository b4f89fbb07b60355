package opencl

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// groupSize is the number of work-items in a work-group, or 1 if the driver chooses.
func groupSize(s *driver.Shape) int {
	total := 1
	for _, n := range s.Local {
		if n > 1 {
			total = mulAdd(total, int(n), 0)
		}
	}
	return total
}

// checkGroups fails the call if a launch breaks a rule about work-groups. Drivers check these rules too, but do not
// say which was broken, so this comes after a refusal or a doubt. Status is the device's own, if it has been asked.
func (c *call) checkGroups(q *Queue, k *Kernel, s driver.Shape, status Status) {
	ask := func(key InfoKey) Info { return c.query(driver.GetKernelWorkGroupInfo, key, k.arg(), q.device.arg()) }
	limit, required := ask(KERNEL_WORK_GROUP_SIZE).Int(), ask(KERNEL_COMPILE_WORK_GROUP_SIZE).Ints()
	itemLimits := c.query(driver.GetDeviceInfo, DEVICE_MAX_WORK_ITEM_SIZES, q.device.arg()).Ints()
	if c.forgive() || c.err != nil || len(required) < 3 || len(itemLimits) < 3 {
		return
	}
	local, total := make([]int, 3), groupSize(&s)
	for i := range local {
		local[i] = max(int(s.Local[i]), 1)
	}
	if required[0] != 0 && (s.Local[0] == 0 || !slices.Equal(local, required)) {
		c.fail(INVALID_WORK_GROUP_SIZE, "%s requires the local size %s", k.name, sizeText(required))
	}
	if total > limit {
		c.fail(INVALID_WORK_GROUP_SIZE, "the local size %s is %d work-items, and the limit for %s on this device is %d",
			sizeText(local[:s.Dims]), total, k.name, limit)
	}
	for i, n := range local[:s.Dims] {
		if n > itemLimits[i] {
			c.fail(INVALID_WORK_ITEM_SIZE, "the local size is %d in dimension %d, and the device's limit is %d",
				n, i, itemLimits[i])
		}
	}
	for i, n := range local[:s.Dims] {
		global := int(s.Global[i])
		if global%n != 0 && c.err == nil && c.needsEvenGroups(q.device, k.program, status) {
			c.fail(INVALID_WORK_GROUP_SIZE, "%d is no multiple of %d in dimension %d; try %d",
				global, n, i, (global/n+1)*n)
		}
	}
}

// needsEvenGroups reports whether the local size must divide the global size. It need not in OpenCL C 2.0 and later,
// unless the device or a build option says so. For a program without source, the device's refusal has to tell.
func (c *call) needsEvenGroups(d *Device, p *Program, refusal Status) bool {
	defer c.forgive()
	if c.platform.version < 20 {
		return true
	}
	isOptional := c.platform.version >= 30
	if isOptional && !c.query(driver.GetDeviceInfo, DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, d.arg()).Bool() {
		return true
	}
	r := c.recipeOf(p)
	if r == nil || p.source == "" {
		return refusal == INVALID_WORK_GROUP_SIZE
	}
	options := strings.Fields(r.options.String())
	isRecent := slices.ContainsFunc(options, func(option string) bool {
		return strings.HasPrefix(option, "-cl-std=") && !strings.HasPrefix(option, "-cl-std=CL1")
	})
	return !isRecent || slices.Contains(options, "-cl-uniform-work-group-size")
}
