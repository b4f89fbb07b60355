package lab

import (
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl"
	"github.com/clrepl/clrepl/internal/extinfo"
)

func TestFactsOfExtensions(t *testing.T) {
	for _, c := range []struct {
		query, name string
		answer      opencl.Info
		want        string
	}{
		{"CL_DEVICE_WARP_SIZE_NV", "warp-size-nv", opencl.Info{Bytes: opencl.Bytes([]uint32{32})}, "32"},
		{"CL_DEVICE_LUID_VALID_KHR", "luid-valid", opencl.Info{Bytes: opencl.Bytes([]uint32{1})}, "#t"},
		{"CL_DEVICE_BOARD_NAME_AMD", "board-name-amd", opencl.Info{Bytes: []byte("Radeon \x00")}, `"Radeon"`},
		{"CL_DEVICE_PCI_BUS_INFO_KHR", "pci-bus-info-khr", opencl.Info{Bytes: opencl.Bytes([]uint32{0, 4, 0, 1})}, "'(0 4 0 1)"},
		{"CL_DEVICE_SUB_GROUP_SIZES_INTEL", "sub-group-sizes-intel", opencl.Info{Bytes: opencl.Bytes([]uint64{8, 16})}, "'(8 16)"},
		{"CL_DEVICE_SPIRV_EXTENSIONS", "spirv-extensions", opencl.Info{Binaries: [][]byte{[]byte("a")}}, `'("a")`},
		{"CL_DEVICE_FEATURE_CAPABILITIES_INTEL", "feature-capabilities-intel", opencl.Info{Bytes: opencl.Bytes([]uint64{10})},
			`'("CL_DEVICE_FEATURE_FLAG_DPAS_INTEL" 8)`},
	} {
		q, _ := extinfo.Named(c.query)
		name, got := factName(q.CoreName(), q.Group), extensionFact(q, c.answer).String()
		if name != c.name || got != c.want {
			t.Errorf("%s is %s, with the value %s", c.query, name, got)
		}
	}
}
