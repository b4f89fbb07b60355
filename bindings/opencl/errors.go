package opencl

import (
	"errors"
	"fmt"
	"strings"
)

// Status is an OpenCL error code. It works with [errors.Is] and [errors.As].
type Status int32

func (s Status) Error() string {
	if names := Names("cl_error", int64(s)); names != nil {
		return names[0]
	}
	return fmt.Sprintf("OpenCL status %d", int32(s))
}

// Causes that [errors.Is] finds in an [Error]. A call that the platform lacks has [errors.ErrUnsupported].
var (
	ErrReleased = errors.New("the object was released")
	ErrNoDriver = errors.New("there is no OpenCL driver")
	ErrCrashed  = errors.New("the driver's process ended")
	ErrLost     = errors.New("lost when the driver's process ended")
)

// Error is the failure of a call. The binding's own checks give the status that a driver should have.
type Error struct {
	Op     string // the C function
	Status Status // SUCCESS where no status fits, as for a cancelled wait
	Detail string // what the status means for this call
	Cause  error  // one of the Err variables, a *BuildError, a *Finding, a context's error, or nil
}

func (e *Error) Error() string { return e.Op + ": " + e.Message() }

// Message returns the error's text without the name of the function.
func (e *Error) Message() string {
	if e.Status == SUCCESS {
		return e.Detail
	}
	return e.Status.Error() + ": " + e.Detail
}

// Unwrap returns the status and the cause.
func (e *Error) Unwrap() []error {
	var all []error
	if e.Status != SUCCESS {
		all = append(all, e.Status)
	}
	if e.Cause != nil {
		all = append(all, e.Cause)
	}
	return all
}

// Position is a place in a file. Lines and columns count from 1, and 0 is unknown.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// line is p without its column.
func (p Position) line() Position { return Position{File: p.File, Line: p.Line} }

// meaning explains a status that the driver returned from op.
func meaning(op string, status Status) string {
	for _, m := range meaningsByCall {
		if m.status == status && strings.Contains(op, m.call) {
			return m.text
		}
	}
	if text, ok := meanings[status]; ok {
		return text
	}
	if what, ok := strings.CutPrefix(status.Error(), "CL_INVALID_"); ok {
		return "the driver does not accept the " + strings.ToLower(strings.ReplaceAll(what, "_", " "))
	}
	return "the driver gave a status of its own"
}

var meaningsByCall = []struct {
	call   string
	status Status
	text   string
}{
	{"Info", INVALID_VALUE, "the driver does not answer this query for this object"},
	{"CreateSubBuffer", INVALID_VALUE, "the flags allow more than the parent buffer's do"},
	{"CreateSubDevices", INVALID_VALUE, "the device cannot be partitioned in this way; see CL_DEVICE_PARTITION_PROPERTIES"},
	{"CreateBuffer", INVALID_VALUE, "the flags contradict each other or are unknown"},
	{"CreateImage", INVALID_VALUE, "the flags contradict each other, or do not suit the image's type or buffer"},
	{"CreateImage", INVALID_OPERATION, "no device of the context supports such images"},
	{"CreateCommandQueue", INVALID_VALUE, "a property is unknown or has an impossible value"},
	{"CreateSampler", INVALID_VALUE, "the modes are unknown or do not go together; repeating needs normalized coordinates"},
	{"CreatePipe", INVALID_OPERATION, "no device of the context supports pipes"},
	{"WithIL", INVALID_OPERATION, "no device of the context takes an intermediate language"},
	{"WithIL", INVALID_VALUE, "this is not a module of an intermediate language that the devices take"},
	{"BuiltInKernels", INVALID_VALUE, "a name is not in the device's CL_DEVICE_BUILT_IN_KERNELS"},
	{"Program", INVALID_OPERATION, "the program still has kernels, or is not in a state that allows this"},
	{"Timer", INVALID_OPERATION, "the platform cannot synchronise its timers"},
	{"SVM", INVALID_OPERATION, "the device does not support this kind of shared virtual memory"},
	{"SetUserEventStatus", INVALID_OPERATION, "a user event's status can be set only once"},
	{"SetUserEventStatus", INVALID_EVENT, "this is not a user event"},
	{"EnqueueRead", INVALID_OPERATION, "the memory object's flags forbid the host to read it"},
	{"EnqueueWrite", INVALID_OPERATION, "the memory object's flags forbid the host to write it"},
	{"EnqueueMap", INVALID_OPERATION, "the memory object's flags forbid this access, or the region is already mapped for writing"},
	{"Enqueue", INVALID_VALUE, "an offset, size, pitch or flag is out of range"},
}

var meanings = map[Status]string{
	DEVICE_NOT_FOUND:                          "there is no such device",
	DEVICE_NOT_AVAILABLE:                      "the device is busy or switched off",
	COMPILER_NOT_AVAILABLE:                    "the device has no compiler and takes only binaries",
	MEM_OBJECT_ALLOCATION_FAILURE:             "the device is out of memory, even after unreachable objects were released",
	OUT_OF_RESOURCES:                          "the device ran out of a resource, or an earlier kernel went out of range",
	OUT_OF_HOST_MEMORY:                        "the driver is out of host memory",
	PROFILING_INFO_NOT_AVAILABLE:              "the command is not complete, or its queue lacks CL_QUEUE_PROFILING_ENABLE",
	MEM_COPY_OVERLAP:                          "the source and the destination overlap",
	IMAGE_FORMAT_MISMATCH:                     "the images differ in format",
	IMAGE_FORMAT_NOT_SUPPORTED:                "the device does not support this image format",
	MAP_FAILURE:                               "the region could not be mapped into host memory",
	MISALIGNED_SUB_BUFFER_OFFSET:              "the offset is no multiple of the device's CL_DEVICE_MEM_BASE_ADDR_ALIGN",
	EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: "a command that was waited for has failed",
	LINKER_NOT_AVAILABLE:                      "the device has no linker",
	DEVICE_PARTITION_FAILED:                   "the device could not be partitioned further",
	KERNEL_ARG_INFO_NOT_AVAILABLE:             "the program was not built from source with -cl-kernel-arg-info",
	INVALID_VALUE:                             "an argument is out of range",
	INVALID_DEVICE:                            "the device does not belong to this context or program",
	INVALID_QUEUE_PROPERTIES:                  "the device does not support these queue properties",
	INVALID_IMAGE_SIZE:                        "the image is empty or larger than the device allows",
	INVALID_BINARY:                            "the binary is damaged, or is for another device or driver",
	INVALID_PROGRAM_EXECUTABLE:                "the program has not been built for the device",
	INVALID_KERNEL_DEFINITION:                 "the kernel's parameters differ from one device to another",
	INVALID_KERNEL_ARGS:                       "an argument of the kernel is not set",
	INVALID_OPERATION:                         "the device does not support this, or the object's state forbids it",
	INVALID_PROPERTY:                          "a property is unknown, repeated or has an impossible value",
	INVALID_DEVICE_PARTITION_COUNT:            "the device has too few compute units for this partition",
}
