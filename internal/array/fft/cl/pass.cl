// One pass of a transform for a GPU. A work-group transforms LINES lines of LENGTH, in stages. In a stage each
// work-item does a few small transforms in registers, and the results change hands through local memory. Only the first
// stage reads the input and only the last writes the output, so a pass may write where it read.
//
// This file opens the kernel. The host adds a copy of stage.cl for each stage, and the closing brace. It defines:
//
//   PITCH     the distance between lines in local memory
//   TWIDDLED  whether an earlier pass went along this axis, so that each element first gets a factor
//   IN_FACTORS, OUT_FACTORS  whether the pass has those

// The gap after every 16 elements spreads those that a stage writes together over the banks.
#define SLOT(line, i) tile[(line) * PITCH + (i) + (i) / 16]

KERNEL fft_pass(const layout p, global pair *out, global const in_type *in, FACTORS)
{
	local pair tile[STAGES > 1 ? LINES * PITCH : 1];
	uint me = get_local_id(0);
	ulong first_line = get_group_id(0) * LINES;
	uint lines = min(p.lines - first_line, (ulong)LINES);
