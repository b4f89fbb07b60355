package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type constant struct {
	name, group string
	value       int64
	bitfield    bool
	since       int
}

type param struct{ name, ctype string }

type function struct {
	name, result string
	params       []param
	since        int
}

var (
	groupComment = regexp.MustCompile(`^/\* (cl_\w+|Error Codes|command execution status)\b`)
	versionGuard = regexp.MustCompile(`^#ifdef CL_VERSION_(\d)_(\d)`)
	definition   = regexp.MustCompile(`^#define CL_(\w+)\s+(\(1 << (\d+)\)|-?\w+)`)
	prototype    = regexp.MustCompile(`(?s)extern CL_API_ENTRY\s+(?:CL_\w+\s+)?([\w *]+?)\s*CL_API_CALL\s+(cl\w+)\s*\(([^;]*?)\)\s*CL_\w+?_VERSION_(\d)_(\d)(\w*);`)
	callback     = regexp.MustCompile(`(?s)\(CL_CALLBACK\s*\*\s*(\w+)\)\s*\(.*?\)`)
	typedef      = regexp.MustCompile(`(?m)^typedef\s+(.*?)\s*(cl_\w+);`)
)

var groupNames = map[string]string{"Error Codes": "cl_error", "command execution status": "command_execution_status"}

// leftOut are native kernels, extensions, and what the binding does by other calls.
var leftOut = []string{
	"clEnqueueNativeKernel", "clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform",
	"clSetCommandQueueProperty", "clEnqueueTask", "clCreateContextFromType", "clSetEventCallback",
	"clSetProgramReleaseCallback", "clEnqueueSVMFree", "clUnloadCompiler",
	"SAMPLER_MIP_FILTER_MODE", "SAMPLER_LOD_MIN", "SAMPLER_LOD_MAX",
}

// laterThanGuarded corrects the header, which declares these without the guard of their version.
var laterThanGuarded = map[string]int{
	"KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE": 11, "KERNEL_PRIVATE_MEM_SIZE": 11, "KHRONOS_VENDOR_ID_CODEPLAY": 30,
}

// unmarkedBitfields are the bitfields that the header does not call so.
var unmarkedBitfields = []string{"cl_device_affinity_domain", "cl_device_svm_capabilities", "cl_kernel_arg_type_qualifier"}

func parseConstants(text string) []constant {
	var all []constant
	var group constant
	values := map[string]int64{}
	guards := []int{10}
	for line := range strings.Lines(text) {
		since := guards[len(guards)-1]
		if strings.HasPrefix(line, "#if") {
			if m := versionGuard.FindStringSubmatch(line); m != nil {
				since, _ = strconv.Atoi(m[1] + m[2])
			}
			guards = append(guards, since)
		} else if strings.HasPrefix(line, "#endif") && len(guards) > 1 {
			guards = guards[:len(guards)-1]
		} else if m := groupComment.FindStringSubmatch(line); m != nil {
			group = constant{group: m[1], bitfield: strings.Contains(line, "bitfield") || slices.Contains(unmarkedBitfields, m[1])}
			if name, ok := groupNames[m[1]]; ok {
				group.group = name
			}
		} else if m := definition.FindStringSubmatch(line); m != nil && group.group != "" && group.group != "cl_version" && !slices.Contains(leftOut, m[1]) {
			c := group
			c.name, c.since = m[1], max(since, laterThanGuarded[m[1]])
			if shift, err := strconv.Atoi(m[3]); err == nil {
				c.value = 1 << shift
			} else if c.value, err = strconv.ParseInt(m[2], 0, 64); err != nil {
				c.value = values[m[2]]
			}
			values["CL_"+c.name] = c.value
			all = append(all, c)
			if c.name == "MAX_SIZE_RESTRICTION_EXCEEDED" {
				// The loader's own status, from cl_khr_icd.
				all = append(all, constant{name: "PLATFORM_NOT_FOUND_KHR", group: c.group, value: -1001, since: 10})
			}
		}
	}
	return all
}

func parseFunctions(text string) []function {
	types := map[string]string{"void": "void", "size_t": "size_t", "cl_int": "int32_t", "cl_uint": "uint32_t", "cl_ulong": "uint64_t"}
	resolve := func(ctype string) string {
		if strings.Contains(ctype, "*") {
			return "void *"
		}
		return types[strings.TrimSpace(strings.TrimPrefix(ctype, "const "))]
	}
	for _, m := range typedef.FindAllStringSubmatch(text, -1) {
		types[m[2]] = resolve(m[1])
	}
	var all []function
	for _, m := range prototype.FindAllStringSubmatch(text, -1) {
		if slices.Contains(leftOut, m[2]) {
			continue
		}
		f := function{name: m[2], result: resolve(m[1]), since: 10}
		if m[6] == "" { // otherwise the suffix gives the version that deprecated it
			f.since, _ = strconv.Atoi(m[4] + m[5])
		}
		for declaration := range strings.SplitSeq(callback.ReplaceAllString(m[3], "* $1"), ",") {
			declaration = strings.TrimSpace(declaration)
			cut := strings.LastIndexAny(declaration, " *")
			f.params = append(f.params, param{declaration[cut+1:], resolve(declaration[:cut+1])})
		}
		all = append(all, f)
	}
	return all
}
