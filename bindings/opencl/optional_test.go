package opencl

import (
	"fmt"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/bindings/opencl/internal/driver"
)

// generous adds to the real driver what PoCL and Oclgrind lack. It reads each argument by the name that the
// specification gives it. A pipe is a buffer there, and its intermediate language is OpenCL C.
type generous struct {
	driver.Driver
	pipes    map[uint64][2]uint32 // packet size and count
	onDevice uint64               // the last queue that was asked to be there
	told     []string
}

func generousRig(t *testing.T) (*rig, *generous) {
	rt, g := inProcess(Options{Device: testDevice()}), &generous{pipes: map[uint64][2]uint32{}}
	rt.connect = func() (_ driver.Driver, err error) {
		g.Driver, err = rt.connectNative()
		return g, err
	}
	return rigOn(t, rt), g
}

func (g *generous) Call(fn driver.Func, args []driver.Arg) (driver.Result, error) {
	arg := func(name string) driver.Arg { return args[slices.Index(fn.Params(), name)] }
	answer := func(value []byte) (driver.Result, error) {
		if room := arg("param_value"); room.Data != nil && copy(room.Data[:arg("param_value_size").Word], value) < len(value) {
			return driver.Result{Status: int32(INVALID_VALUE)}, nil
		}
		copy(arg("param_value_size_ret").Data, driver.Bytes([]int{len(value)}))
		return driver.Result{}, nil
	}
	switch fn {
	case driver.GetDeviceInfo:
		switch InfoKey(arg("param_name").Word) {
		case DEVICE_IL_VERSION:
			return answer([]byte("Text_1.0\x00"))
		case DEVICE_MAX_ON_DEVICE_QUEUES:
			return answer(Bytes([]uint32{1}))
		}
	case driver.GetDeviceAndHostTimer:
		copy(arg("device_timestamp").Data, Bytes([]uint64{1 << 40}))
		fallthrough
	case driver.GetHostTimer:
		copy(arg("host_timestamp").Data, Bytes([]uint64{1 << 50}))
		return driver.Result{}, nil
	case driver.CreatePipe:
		size, count := arg("pipe_packet_size").Word, arg("pipe_max_packets").Word
		made, err := g.Driver.Call(driver.CreateBuffer, []driver.Arg{arg("context"), arg("flags"), driver.Word(size * count), {}})
		g.pipes[made.Value] = [2]uint32{uint32(size), uint32(count)}
		return made, err
	case driver.GetPipeInfo:
		return answer(Bytes([]uint32{g.pipes[arg("pipe").Word][InfoKey(arg("param_name").Word)-PIPE_PACKET_SIZE]}))
	case driver.CreateProgramWithIL:
		text := driver.Arg{Kind: driver.KindInList, Parts: [][]byte{arg("il").Data}}
		return g.Driver.Call(driver.CreateProgramWithSource, []driver.Arg{arg("context"), driver.Word(1), text, driver.In([]uint64{arg("length").Word})})
	case driver.SetProgramSpecializationConstant:
		g.told = append(g.told, fmt.Sprintf("constant %d %v", arg("spec_id").Word, arg("spec_value").Data[:arg("spec_size").Word]))
		return driver.Result{}, nil
	case driver.GetKernelSubGroupInfo:
		return answer(driver.Bytes(subGroups(InfoKey(arg("param_name").Word), driver.Values[int](arg("input_value").Data[:arg("input_value_size").Word]))))
	case driver.CreateCommandQueueWithProperties:
		made, err := g.Driver.Call(fn, []driver.Arg{arg("context"), arg("device"), {}})
		if list := Values[uint64](arg("properties").Data); len(list) > 1 && QueueFlags(list[1])&QUEUE_ON_DEVICE != 0 {
			g.onDevice = made.Value
		}
		return made, err
	case driver.SetDefaultDeviceCommandQueue:
		g.told = append(g.told, fmt.Sprint("default queue ", arg("command_queue").Word == g.onDevice))
		return driver.Result{}, nil
	}
	return g.Driver.Call(fn, args)
}

// subGroups answers for a device whose sub-groups have 8 work-items.
func subGroups(key InfoKey, input []int) []int {
	items := 1
	for _, n := range input {
		items *= n
	}
	return map[InfoKey][]int{
		KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:    {items / 8},
		KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {items * 8, 1, 1},
		KERNEL_MAX_NUM_SUB_GROUPS:             {32},
	}[key]
}

func TestTimers(t *testing.T) {
	r, _ := generousRig(t)
	device, host, err := r.device.Timers()
	r.ok(err)
	r.equal([]uint64{device, host, get(r.device.HostTimer())}, []uint64{1 << 40, 1 << 50, 1 << 50})
}

func TestPipe(t *testing.T) {
	r, _ := generousRig(t)
	pipe := get(r.cl.NewPipe(MEM_READ_WRITE, 4, 100))
	r.equal([]int{get(pipe.Info(PIPE_PACKET_SIZE)).Int(), get(pipe.Info(PIPE_MAX_PACKETS)).Int(), get(pipe.Info(MEM_SIZE)).Int()}, []int{4, 100, 400})
	r.fails(r.kernel("ids").SetArg(0, pipe), INVALID_MEM_OBJECT, "pipe")
	r.ok(pipe.Release())
	r.fails(errOf(pipe.Info(PIPE_PACKET_SIZE)), ErrReleased)
}

func TestIntermediateLanguage(t *testing.T) {
	r, g := generousRig(t)
	r.program = get(r.cl.NewProgramWithIL([]byte(kernels)))
	r.ok(r.program.SetSpecializationConstant(7, []byte{1, 2}))
	r.equal(g.told, []string{"constant 7 [1 2]"})
	r.ok(r.program.Build(t.Context(), BuildOptions{}))
	r.works()
}

func TestSubGroups(t *testing.T) {
	r, _ := generousRig(t)
	k := r.kernel("ids")
	r.equal(get(k.SubGroupInfo(nil, KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 16, 4)).Int(), 8)
	r.equal(get(k.SubGroupInfo(r.device, KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3)).Ints(), []int{24, 1, 1})
	r.equal(get(k.SubGroupInfo(r.device, KERNEL_MAX_NUM_SUB_GROUPS)).Value(), uint64(32))
}

func TestDefaultQueueOnDevice(t *testing.T) {
	r, g := generousRig(t)
	flags := QUEUE_ON_DEVICE | QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	r.ok(get(r.cl.NewQueueWithProperties(r.device, Property{uint64(QUEUE_PROPERTIES), uint64(flags)})).SetDeviceDefault())
	r.fails(r.q.SetDeviceDefault(), INVALID_OPERATION, "without CL_QUEUE_ON_DEVICE")
	r.equal(g.told, []string{"default queue true"})
}
