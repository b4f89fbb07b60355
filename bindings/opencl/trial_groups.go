package opencl

import (
	"context"
	"errors"
	"slices"
)

// chooseGroups gives the trial a local size, if its kernel has local memory and the launch leaves that size to the
// driver. Oclgrind would take groups of one work-item, which hide the races and overruns of the real groups.
func (t *trial) chooseGroups() error {
	k := t.kernel
	if t.shape.Local[0] != 0 || slices.Max(t.shape.Global[:]) <= 1 {
		return nil
	}
	// The twin is asked, since a real driver may count local memory that it needs for itself.
	isLocal := func(a argument) bool { return a.class == localArg }
	if t.twin().staticLocal[t.queue.device] == 0 && !slices.ContainsFunc(t.args, isLocal) {
		return nil
	}
	local, err := driversGroups(t.ctx, t.real, t.workItems())
	if err != nil {
		return err
	}
	copy(t.shape.Local[:t.shape.Dims], local)
	// The simulator has a limit of its own. A smaller group must still divide the range.
	for i := range t.shape.Dims {
		for groupSize(&t.shape) > t.queue.device.maxGroupSize && t.shape.Local[i] > 1 ||
			t.shape.Global[i]%t.shape.Local[i] != 0 {
			t.shape.Local[i]--
		}
	}
	if !k.warnedOfGroups {
		k.warnedOfGroups = true
		t.real.rt.keepWarning(&Finding{
			Position: k.program.origin, Kernel: k.name,
			Message: "it has local memory and no local size, so it was checked in groups of " +
				sizeText(t.shape.Local[:t.shape.Dims]) + ", and a driver may choose others; give the size",
		})
	}
	return nil
}

const reportGroupsSource = `kernel void report_groups(global ulong *size) {
  if (get_group_id(0) + get_group_id(1) + get_group_id(2) + get_local_id(0) + get_local_id(1) + get_local_id(2) == 0)
    for (int i = 0; i < 3; i++) size[i] = get_local_size(i);
}`

// driversGroups finds the local size that the driver of q chooses for a range, by launching a kernel that reports it.
// Only OpenCL 3.1 lets one ask.
func driversGroups(ctx context.Context, q *Queue, r Range) (local []uint64, err error) {
	cl := q.Context()
	var made []Object
	defer func() {
		for _, object := range made {
			err = errors.Join(err, object.Release())
		}
	}()
	program, err := cl.NewProgram(reportGroupsSource)
	if err != nil {
		return nil, err
	}
	made = append(made, program)
	program.SkipCheck()
	if err := program.Build(ctx, BuildOptions{}); err != nil {
		return nil, err
	}
	kernel, err := program.NewKernel("report_groups")
	if err != nil {
		return nil, err
	}
	made = append(made, kernel)
	size, err := NewBufferFrom(cl, MEM_READ_WRITE, []uint64{1, 1, 1})
	if err != nil {
		return nil, err
	}
	made = append(made, size)
	if err := q.Launch(ctx, kernel, r, size); err != nil {
		return nil, err
	}
	return ReadAll[uint64](ctx, q, size)
}
