package main

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/internal/extinfo"
)

// functionsOf31 is what OpenCL 3.1 adds. The headers of Debian's stable release end at 3.0.
// Its version is given as 1.0, since older drivers have it through cl_khr_suggested_local_work_size.
var functionsOf31 = []function{{
	name: "clGetKernelSuggestedLocalWorkSize", result: "int32_t", since: 10,
	params: []param{
		{"command_queue", "void *"}, {"kernel", "void *"}, {"work_dim", "uint32_t"},
		{"global_work_offset", "void *"}, {"global_work_size", "void *"}, {"suggested_local_work_size", "void *"},
	},
}}

// extensionKeysFile gives Go programs a constant for each query of package extinfo.
func extensionKeysFile() string {
	var out strings.Builder
	out.WriteString(banner + "package opencl\n")
	extension := ""
	for _, q := range extinfo.All() {
		if q.Extension != extension {
			if extension != "" {
				out.WriteString(")\n")
			}
			extension = q.Extension
			also := ""
			if q.Core {
				also = ", and of OpenCL 3.1"
			}
			fmt.Fprintf(&out, "\n// The queries of %s%s.\nconst (\n", extension, also)
		}
		fmt.Fprintf(&out, "%s InfoKey = %#x\n", strings.ToUpper(strings.TrimPrefix(q.CoreName(), "CL_")), q.Key)
	}
	return out.String() + ")\n"
}
