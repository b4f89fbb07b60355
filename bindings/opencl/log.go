package opencl

import (
	"errors"
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

func (rt *Runtime) logLine(name, args, outcome string) {
	fmt.Fprintf(rt.options.Log, "%s(%s) = %s\n", name, args, outcome)
}

func outcome(result driver.Result, err error) string {
	if err != nil {
		return "no answer"
	}
	return Status(result.Status).Error()
}

func (rt *Runtime) logCall(fn driver.Func, args []driver.Arg, result driver.Result, err error) {
	if rt.options.Log == nil {
		return
	}
	var parts []string
	for i, name := range fn.Params()[:len(args)] {
		if text := rt.argText(name, args[i]); text != "" {
			parts = append(parts, name+"="+text)
		}
	}
	rt.logLine(fn.String(), strings.Join(parts, ", "), outcome(result, err))
}

// argText shows an argument, or returns "" for one that tells a reader nothing.
func (rt *Runtime) argText(name string, arg driver.Arg) string {
	switch {
	case arg.Kind == driver.KindObject:
		if r := rt.byID[driver.Handle(arg.Word)]; r != nil {
			if h := r.wrapper.Value(); h != nil {
				return brief(h)
			}
		}
		return fmt.Sprintf("%#x", arg.Word)
	case arg.Kind == driver.KindIn && (name == "options" || strings.HasPrefix(name, "kernel_name")):
		return fmt.Sprintf("%q", strings.TrimSpace(Info{Bytes: arg.Data}.Text()))
	case arg.Kind == driver.KindIn && (name == "region" || strings.HasSuffix(name, "origin")):
		return fmt.Sprint(driver.Values[int](arg.Data))
	case arg.Kind != driver.KindWord, strings.HasPrefix(name, "blocking"), arg.Word == 0 && !strings.Contains(name, "offset"):
		return ""
	case strings.HasSuffix(name, "ptr"), strings.HasSuffix(name, "flags"), name == "device_type":
		return fmt.Sprintf("%#x", arg.Word)
	}
	return fmt.Sprint(int64(arg.Word))
}

// brief leaves out the long name of a device.
func brief(h *handle) string {
	if h.kind <= KindQueue {
		return fmt.Sprintf("#<cl-%v %d>", h.kind, h.serial)
	}
	return h.describe(false)
}

func (c *call) logQuery(about *handle, key InfoKey) {
	if c.rt.options.Log != nil {
		status, _ := errors.AsType[Status](c.err)
		c.rt.logLine(c.fn.String(), brief(about)+", "+key.String(), status.Error())
	}
}

func (c *call) logArg(k *Kernel, index int) {
	if c.rt.options.Log != nil {
		c.rt.logLine(driver.SetKernelArg.String(), fmt.Sprintf("%s, %d, %v", k.describe(false), index, &k.args[index]), SUCCESS.Error())
	}
}

func (rt *Runtime) logLaunch(k *Kernel, s driver.Shape, result driver.Result, err error) {
	args := k.describe(false) + ", global=" + sizeText(s.Global[:s.Dims])
	if s.Local[0] != 0 {
		args += ", local=" + sizeText(s.Local[:s.Dims])
	}
	if s.Offset != [3]uint64{} {
		args += ", offset=" + sizeText(s.Offset[:s.Dims])
	}
	rt.logLine(driver.EnqueueNDRangeKernel.String(), args, outcome(result, err))
}
