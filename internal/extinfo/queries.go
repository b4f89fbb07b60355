package extinfo

import "sync"

// All lists the queries of Khronos's, NVIDIA's, AMD's and Intel's extensions. The caller must not change the list.
var All = sync.OnceValue(func() []Query {
	var all []Query
	for _, e := range extensions() {
		for _, q := range e.queries {
			q.Extension = e.name
			q.Core = e.core
			all = append(all, q)
		}
	}
	return all
})

type extension struct {
	name    string
	core    bool
	queries []Query
}

func query(group, name string, key uint32, answer Answer) Query {
	return Query{Name: name, Key: key, Group: group, Answer: answer}
}

func bitfield(name string, key uint32, bits map[int]string) Query {
	return Query{Name: name, Key: key, Group: Device, Answer: Ulong, Bits: bits}
}

// extensions has the names and numbers of Khronos's cl_ext.h.
func extensions() []extension {
	dotProductInputs := map[int]string{
		0: "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR",
		1: "CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR",
	}
	clockScopes := map[int]string{
		0: "CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR",
		1: "CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR",
		2: "CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR",
	}
	floatAtomics := map[int]string{
		0:  "CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT",
		1:  "CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT",
		2:  "CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT",
		16: "CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT",
		17: "CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT",
		18: "CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT",
	}
	intelFeatures := map[int]string{
		0: "CL_DEVICE_FEATURE_FLAG_DP4A_INTEL",
		1: "CL_DEVICE_FEATURE_FLAG_DPAS_INTEL",
	}
	sharedAccess := map[int]string{
		0: "CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL",
		1: "CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL",
		2: "CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL",
		3: "CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL",
	}
	return []extension{
		{name: "cl_khr_icd", queries: []Query{
			query(Platform, "CL_PLATFORM_ICD_SUFFIX_KHR", 0x0920, Text),
		}},
		{name: "cl_khr_device_uuid", core: true, queries: []Query{
			query(Device, "CL_DEVICE_UUID_KHR", 0x106A, Bytes),
			query(Device, "CL_DRIVER_UUID_KHR", 0x106B, Bytes),
			query(Device, "CL_DEVICE_LUID_VALID_KHR", 0x106C, Bool),
			query(Device, "CL_DEVICE_LUID_KHR", 0x106D, Bytes),
			query(Device, "CL_DEVICE_NODE_MASK_KHR", 0x106E, Uint),
		}},
		{name: "cl_khr_integer_dot_product", core: true, queries: []Query{
			bitfield("CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR", 0x1073, dotProductInputs),
			query(Device, "CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR", 0x1074, Uints),
			query(Device, "CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR", 0x1075, Uints),
		}},
		{name: "cl_khr_spirv_queries", core: true, queries: []Query{
			query(Device, "CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR", 0x12B9, Texts),
			query(Device, "CL_DEVICE_SPIRV_EXTENSIONS_KHR", 0x12BA, Texts),
			query(Device, "CL_DEVICE_SPIRV_CAPABILITIES_KHR", 0x12BB, Uints),
		}},
		{name: "cl_khr_pci_bus_info", queries: []Query{
			query(Device, "CL_DEVICE_PCI_BUS_INFO_KHR", 0x410F, Uints),
		}},
		{name: "cl_khr_spir", queries: []Query{
			query(Device, "CL_DEVICE_SPIR_VERSIONS", 0x40E0, Text),
		}},
		{name: "cl_khr_terminate_context", queries: []Query{
			query(Device, "CL_DEVICE_TERMINATE_CAPABILITY_KHR", 0x2031, Ulong),
		}},
		{name: "cl_khr_subgroup_named_barrier", queries: []Query{
			query(Device, "CL_DEVICE_MAX_NAMED_BARRIER_COUNT_KHR", 0x2035, Uint),
		}},
		{name: "cl_khr_kernel_clock", queries: []Query{
			bitfield("CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR", 0x1076, clockScopes),
		}},
		{name: "cl_khr_command_buffer", queries: []Query{
			query(Device, "CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR", 0x12A9, Ulong),
			query(Device, "CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR", 0x129A, Ulong),
			query(Device, "CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR", 0x12AA, Ulong),
		}},
		{name: "cl_khr_command_buffer_mutable_dispatch", queries: []Query{
			query(Device, "CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR", 0x12B0, Ulong),
		}},
		{name: "cl_khr_external_memory", queries: []Query{
			query(Platform, "CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR", 0x2044, Uints),
			query(Device, "CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR", 0x204F, Uints),
		}},
		{name: "cl_khr_semaphore", queries: []Query{
			query(Platform, "CL_PLATFORM_SEMAPHORE_TYPES_KHR", 0x2036, Uints),
			query(Device, "CL_DEVICE_SEMAPHORE_TYPES_KHR", 0x204C, Uints),
		}},
		{name: "cl_khr_external_semaphore", queries: []Query{
			query(Platform, "CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR", 0x2037, Uints),
			query(Platform, "CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR", 0x2038, Uints),
			query(Device, "CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR", 0x204D, Uints),
			query(Device, "CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR", 0x204E, Uints),
		}},
		{name: "cl_ext_float_atomics", queries: []Query{
			bitfield("CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT", 0x4231, floatAtomics),
			bitfield("CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT", 0x4232, floatAtomics),
			bitfield("CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT", 0x4233, floatAtomics),
		}},
		{name: "cl_nv_device_attribute_query", queries: []Query{
			query(Device, "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0x4000, Uint),
			query(Device, "CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0x4001, Uint),
			query(Device, "CL_DEVICE_REGISTERS_PER_BLOCK_NV", 0x4002, Uint),
			query(Device, "CL_DEVICE_WARP_SIZE_NV", 0x4003, Uint),
			query(Device, "CL_DEVICE_GPU_OVERLAP_NV", 0x4004, Bool),
			query(Device, "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", 0x4005, Bool),
			query(Device, "CL_DEVICE_INTEGRATED_MEMORY_NV", 0x4006, Bool),
		}},
		{name: "cl_amd_device_attribute_query", queries: []Query{
			query(Device, "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD", 0x4030, Ulong),
			query(Device, "CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD", 0x4031, Ulong),
			query(Device, "CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD", 0x4033, Ulong),
			query(Device, "CL_DEVICE_PCIE_ID_AMD", 0x4034, Uint),
			query(Device, "CL_DEVICE_PROFILING_TIMER_OFFSET_AMD", 0x4036, Ulong),
			query(Device, "CL_DEVICE_TOPOLOGY_AMD", 0x4037, Bytes),
			query(Device, "CL_DEVICE_BOARD_NAME_AMD", 0x4038, Text),
			query(Device, "CL_DEVICE_GLOBAL_FREE_MEMORY_AMD", 0x4039, Sizes),
			query(Device, "CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD", 0x4040, Uint),
			query(Device, "CL_DEVICE_SIMD_WIDTH_AMD", 0x4041, Uint),
			query(Device, "CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD", 0x4042, Uint),
			query(Device, "CL_DEVICE_WAVEFRONT_WIDTH_AMD", 0x4043, Uint),
			query(Device, "CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD", 0x4044, Uint),
			query(Device, "CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD", 0x4045, Uint),
			query(Device, "CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD", 0x4046, Uint),
			query(Device, "CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD", 0x4047, Uint),
			query(Device, "CL_DEVICE_LOCAL_MEM_BANKS_AMD", 0x4048, Uint),
			query(Device, "CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD", 0x4049, Bool),
			query(Device, "CL_DEVICE_GFXIP_MAJOR_AMD", 0x404A, Uint),
			query(Device, "CL_DEVICE_GFXIP_MINOR_AMD", 0x404B, Uint),
			query(Device, "CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD", 0x404C, Uint),
		}},
		{name: "cl_intel_device_attribute_query", queries: []Query{
			query(Device, "CL_DEVICE_IP_VERSION_INTEL", 0x4250, Uint),
			query(Device, "CL_DEVICE_ID_INTEL", 0x4251, Uint),
			query(Device, "CL_DEVICE_NUM_SLICES_INTEL", 0x4252, Uint),
			query(Device, "CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL", 0x4253, Uint),
			query(Device, "CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL", 0x4254, Uint),
			query(Device, "CL_DEVICE_NUM_THREADS_PER_EU_INTEL", 0x4255, Uint),
			bitfield("CL_DEVICE_FEATURE_CAPABILITIES_INTEL", 0x4256, intelFeatures),
		}},
		{name: "cl_intel_required_subgroup_size", queries: []Query{
			query(Device, "CL_DEVICE_SUB_GROUP_SIZES_INTEL", 0x4108, Sizes),
			query(WorkGroup, "CL_KERNEL_SPILL_MEM_SIZE_INTEL", 0x4109, Ulong),
			query(SubGroup, "CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL", 0x410A, Ulong),
		}},
		{name: "cl_intel_planar_yuv", queries: []Query{
			query(Device, "CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL", 0x417E, Ulong),
			query(Device, "CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL", 0x417F, Ulong),
		}},
		{name: "cl_intel_unified_shared_memory", queries: []Query{
			bitfield("CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL", 0x4190, sharedAccess),
			bitfield("CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL", 0x4191, sharedAccess),
			bitfield("CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", 0x4192, sharedAccess),
			bitfield("CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", 0x4193, sharedAccess),
			bitfield("CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL", 0x4194, sharedAccess),
		}},
	}
}
