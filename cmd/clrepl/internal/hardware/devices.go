// Package hardware lists the devices, and examines how OpenCL is installed.
package hardware

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/console"
	"github.com/clrepl/clrepl/internal/quirks"
	"github.com/clrepl/clrepl/internal/wording"
)

// A Device is one row of the list of devices. Its JSON is part of the command's interface.
type Device struct {
	Index        int    `json:"index"`
	Name         string `json:"name"`
	Type         string `json:"type"`
	Default      bool   `json:"default"`
	Platform     string `json:"platform"`
	Vendor       string `json:"vendor"`
	Version      string `json:"version"`
	Driver       string `json:"driver"`
	ComputeUnits uint64 `json:"compute_units"`
	GlobalMemory uint64 `json:"global_memory"`
	LocalMemory  uint64 `json:"local_memory"`
	MaxBuffer    uint64 `json:"max_buffer"`
	MaxGroupSize uint64 `json:"max_work_group_size"`
}

// List describes the devices of rt. The one that spec chooses is the default.
func List(rt *opencl.Runtime, spec string) ([]Device, error) {
	devices, err := rt.Devices()
	if err != nil {
		return nil, err
	}
	best, err := rt.Device(spec)
	list := make([]Device, len(devices))
	for i, d := range devices {
		ask := func(key opencl.InfoKey) (info opencl.Info) {
			if err == nil {
				info, err = d.Info(key)
			}
			return info
		}
		list[i] = Device{
			Index: i, Name: d.Name(), Type: typeName(d), Default: d == best, Platform: d.Platform().Name(),
			Vendor: ask(opencl.DEVICE_VENDOR).Text(), Version: ask(opencl.DEVICE_VERSION).Text(), Driver: ask(opencl.DRIVER_VERSION).Text(),
			ComputeUnits: ask(opencl.DEVICE_MAX_COMPUTE_UNITS).Uint(), GlobalMemory: ask(opencl.DEVICE_GLOBAL_MEM_SIZE).Uint(),
			LocalMemory: ask(opencl.DEVICE_LOCAL_MEM_SIZE).Uint(), MaxBuffer: ask(opencl.DEVICE_MAX_MEM_ALLOC_SIZE).Uint(),
			MaxGroupSize: ask(opencl.DEVICE_MAX_WORK_GROUP_SIZE).Uint(),
		}
	}
	return list, err
}

func typeName(d *opencl.Device) string {
	if quirks.Of(d.Platform().Name()).Simulator {
		return "simulator"
	}
	return (d.Type() &^ opencl.DEVICE_TYPE_DEFAULT).String()
}

// WriteTable gives each device two lines, which fit 80 columns where one would not.
func WriteTable(out io.Writer, devices []Device) {
	colours := console.ScreenOf(out).Colours
	for _, d := range devices {
		note := ""
		if d.Default && len(devices) > 1 {
			note = " (default)"
		}
		version := strings.Fields(d.Version)
		fmt.Fprintf(out, "%d  %s  %s%s\n", d.Index, d.Type, colours.Paint(console.Bold, d.Name), note)
		fmt.Fprintf(out, "   %s, %s, %d compute units, %s\n", d.Platform, strings.Join(version[:min(2, len(version))], " "), d.ComputeUnits, wording.Bytes(d.GlobalMemory))
	}
}

// WriteJSON writes the devices as an array of objects.
func WriteJSON(out io.Writer, devices []Device) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(devices)
}
