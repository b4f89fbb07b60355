package opencl

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
)

// Constant describes one of OpenCL's named numbers.
type Constant struct {
	Name     string // as in C: "CL_DEVICE_NAME"
	Value    int64
	Group    string // the C type that it is a value of: "cl_device_info"; statuses are "cl_error"
	Bitfield bool   // whether the values of Group combine
	Since    Version
	// Answer is the C type that an info query returns: "cl_uint", "char[]", "cl_device_id[]", or a Group.
	Answer string
}

// Constants returns every core constant, group by group.
func Constants() iter.Seq[Constant] { return slices.Values(constants[:]) }

var constantGroups = sync.OnceValue(func() map[string][]Constant {
	groups := map[string][]Constant{}
	for _, c := range constants {
		groups[c.Group] = append(groups[c.Group], c)
	}
	return groups
})

// Names returns the name of value in a group of constants, or for a bitfield the names of its bits.
func Names(group string, value int64) []string {
	var names []string
	for _, c := range constantGroups()[group] {
		if !c.Bitfield && c.Value == value {
			return []string{c.Name}
		}
		if c.Bitfield && c.Value&(c.Value-1) == 0 && c.Value&value != 0 {
			names = append(names, c.Name)
		}
	}
	return names
}

func nameOf(group string, value int64) string {
	if names := Names(group, value); names != nil {
		return strings.Join(names, "|")
	}
	return fmt.Sprint(value)
}

// plainName turns CL_MEM_READ_ONLY into read-only.
func plainName(group string, value int64, prefix string) string {
	return strings.ToLower(strings.NewReplacer(prefix, "", "_", "-", "|", " ").Replace(nameOf(group, value)))
}

// Version is a version of OpenCL, as ten times the major number plus the minor: 12 is OpenCL 1.2.
type Version int

func (v Version) String() string { return fmt.Sprintf("%d.%d", v/10, v%10) }

type (
	// DeviceType is a cl_device_type.
	DeviceType uint64
	// QueueFlags is a cl_command_queue_properties.
	QueueFlags uint64
	// MemFlags is a cl_mem_flags or cl_svm_mem_flags.
	MemFlags uint64
	// MapFlags is a cl_map_flags.
	MapFlags uint64
	// MigrateFlags is a cl_mem_migration_flags.
	MigrateFlags uint64
	// MemType is a cl_mem_object_type.
	MemType uint32
	// ChannelOrder is a cl_channel_order.
	ChannelOrder uint32
	// ChannelType is a cl_channel_type.
	ChannelType uint32
	// AddressingMode is a cl_addressing_mode.
	AddressingMode uint32
	// FilterMode is a cl_filter_mode.
	FilterMode uint32
	// BuildStatus is a cl_build_status.
	BuildStatus int32
	// ExecStatus is how far a command has come. A negative one is the [Status] that ended it.
	ExecStatus int32
)

func (t DeviceType) String() string {
	if t == DEVICE_TYPE_ALL {
		return "any"
	}
	return plainName("cl_device_type", int64(t), "CL_DEVICE_TYPE_")
}

func (s BuildStatus) String() string { return nameOf("cl_build_status", int64(s)) }

func (s ExecStatus) String() string {
	if s < 0 {
		return Status(s).Error()
	}
	return nameOf("command_execution_status", int64(s))
}
