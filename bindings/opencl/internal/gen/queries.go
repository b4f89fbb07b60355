package main

import (
	"path"
	"strings"
)

// goTypes gives the Go type of each group of constants that the API takes as an argument.
var goTypes = map[string]string{
	"cl_error": "Status", "cl_device_type": "DeviceType", "cl_command_queue_properties": "QueueFlags",
	"cl_mem_flags": "MemFlags", "cl_map_flags": "MapFlags", "cl_mem_migration_flags": "MigrateFlags",
	"cl_channel_order": "ChannelOrder", "cl_channel_type": "ChannelType", "cl_mem_object_type": "MemType",
	"cl_addressing_mode": "AddressingMode", "cl_filter_mode": "FilterMode", "command_execution_status": "ExecStatus",
	"cl_build_status": "BuildStatus",
}

// answers gives the C type of each info query's answer, which only the specification states. The first match holds.
var answers = [][2]string{
	{"cl_name_version[]", "*_WITH_VERSION DEVICE_OPENCL_C_ALL_VERSIONS DEVICE_OPENCL_C_FEATURES"},
	{"cl_version", "*_NUMERIC_VERSION"},
	{"char[]", `*_VERSION *_PROFILE *_NAME *_VENDOR *_EXTENSIONS DEVICE_BUILT_IN_KERNELS DEVICE_LATEST_CONFORMANCE_VERSION_PASSED
		PROGRAM_SOURCE PROGRAM_KERNEL_NAMES PROGRAM_BUILD_OPTIONS PROGRAM_BUILD_LOG KERNEL_ATTRIBUTES`},
	{"cl_bool", `*_SUPPORT *_AVAILABLE *_PRESENT DEVICE_ENDIAN_LITTLE DEVICE_HOST_UNIFIED_MEMORY DEVICE_PREFERRED_INTEROP_USER_SYNC
		DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS MEM_USES_SVM_POINTER SAMPLER_NORMALIZED_COORDS`},
	{"cl_uint", `*_REFERENCE_COUNT *_NUM_DEVICES *_VECTOR_WIDTH_* *_ARGS *_ALIGNMENT DEVICE_VENDOR_ID DEVICE_MAX_COMPUTE_UNITS
		DEVICE_MAX_WORK_ITEM_DIMENSIONS DEVICE_MAX_CLOCK_FREQUENCY DEVICE_ADDRESS_BITS DEVICE_MAX_SAMPLERS DEVICE_MEM_BASE_ADDR_ALIGN
		DEVICE_MIN_DATA_TYPE_ALIGN_SIZE DEVICE_GLOBAL_MEM_CACHELINE_SIZE DEVICE_PARTITION_MAX_SUB_DEVICES DEVICE_QUEUE_ON_DEVICE_*_SIZE
		DEVICE_MAX_ON_DEVICE_* DEVICE_PIPE_MAX_* DEVICE_MAX_NUM_SUB_GROUPS QUEUE_SIZE MEM_MAP_COUNT IMAGE_NUM_* PIPE_PACKET_SIZE
		PIPE_MAX_PACKETS`},
	{"cl_ulong", `PROFILING_COMMAND_* PLATFORM_HOST_TIMER_RESOLUTION DEVICE_MAX_MEM_ALLOC_SIZE DEVICE_GLOBAL_MEM_CACHE_SIZE
		DEVICE_GLOBAL_MEM_SIZE DEVICE_MAX_CONSTANT_BUFFER_SIZE *_LOCAL_MEM_SIZE KERNEL_PRIVATE_MEM_SIZE`},
	{"size_t[]", `DEVICE_MAX_WORK_ITEM_SIZES PROGRAM_BINARY_SIZES KERNEL_COMPILE_WORK_GROUP_SIZE KERNEL_GLOBAL_WORK_SIZE
		KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT`},
	{"size_t", `*_WORK_GROUP_SIZE *_SIZE_MULTIPLE DEVICE_IMAGE?D_MAX_* DEVICE_IMAGE_MAX_* DEVICE_MAX_PARAMETER_SIZE
		DEVICE_PROFILING_TIMER_RESOLUTION DEVICE_PRINTF_BUFFER_SIZE *_GLOBAL_VARIABLE_* MEM_SIZE MEM_OFFSET IMAGE_*_SIZE IMAGE_*_PITCH
		IMAGE_WIDTH IMAGE_HEIGHT IMAGE_DEPTH PROGRAM_NUM_KERNELS KERNEL_*_FOR_NDRANGE KERNEL_*_NUM_SUB_GROUPS`},
	{"cl_platform_id", "DEVICE_PLATFORM"},
	{"cl_device_id", "DEVICE_PARENT_DEVICE QUEUE_DEVICE"},
	{"cl_device_id[]", "CONTEXT_DEVICES PROGRAM_DEVICES"},
	{"cl_context", "*_CONTEXT"},
	{"cl_command_queue", "QUEUE_DEVICE_DEFAULT EVENT_COMMAND_QUEUE"},
	{"cl_mem", "MEM_ASSOCIATED_MEMOBJECT IMAGE_BUFFER"},
	{"cl_program", "KERNEL_PROGRAM"},
	{"void*", "MEM_HOST_PTR"},
	{"cl_image_format", "IMAGE_FORMAT"},
	{"unsigned char[]", "PROGRAM_IL"},
	{"unsigned char*[]", "PROGRAM_BINARIES"},
	{"cl_context_properties[]", "CONTEXT_PROPERTIES"},
	{"cl_device_partition_property[]", "DEVICE_PARTITION_PROPERTIES DEVICE_PARTITION_TYPE"},
	{"cl_properties[]", "QUEUE_PROPERTIES_ARRAY MEM_PROPERTIES PIPE_PROPERTIES SAMPLER_PROPERTIES"},
	{"cl_device_type", "DEVICE_TYPE"},
	{"cl_device_fp_config", "*_FP_CONFIG"},
	{"cl_device_mem_cache_type", "DEVICE_GLOBAL_MEM_CACHE_TYPE"},
	{"cl_device_local_mem_type", "DEVICE_LOCAL_MEM_TYPE"},
	{"cl_device_exec_capabilities", "DEVICE_EXECUTION_CAPABILITIES"},
	{"cl_command_queue_properties", "*QUEUE_*PROPERTIES"},
	{"cl_device_affinity_domain", "DEVICE_PARTITION_AFFINITY_DOMAIN"},
	{"cl_device_svm_capabilities", "DEVICE_SVM_CAPABILITIES"},
	{"cl_device_atomic_capabilities", "DEVICE_ATOMIC_*_CAPABILITIES"},
	{"cl_device_device_enqueue_capabilities", "DEVICE_DEVICE_ENQUEUE_CAPABILITIES"},
	{"cl_mem_object_type", "MEM_TYPE"},
	{"cl_mem_flags", "MEM_FLAGS"},
	{"cl_addressing_mode", "SAMPLER_ADDRESSING_MODE"},
	{"cl_filter_mode", "SAMPLER_FILTER_MODE"},
	{"cl_build_status", "PROGRAM_BUILD_STATUS"},
	{"cl_program_binary_type", "PROGRAM_BINARY_TYPE"},
	{"cl_kernel_arg_address_qualifier", "KERNEL_ARG_ADDRESS_QUALIFIER"},
	{"cl_kernel_arg_access_qualifier", "KERNEL_ARG_ACCESS_QUALIFIER"},
	{"cl_kernel_arg_type_qualifier", "KERNEL_ARG_TYPE_QUALIFIER"},
	{"cl_command_type", "EVENT_COMMAND_TYPE"},
	{"command_execution_status", "EVENT_COMMAND_EXECUTION_STATUS"},
}

func answerType(name string) string {
	for _, row := range answers {
		for pattern := range strings.FieldsSeq(row[1]) {
			if ok, _ := path.Match(pattern, name); ok {
				return row[0]
			}
		}
	}
	return ""
}
