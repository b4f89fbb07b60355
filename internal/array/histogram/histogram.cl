// count_bins adds the elements to p.bins counts. The host defines:
//
//   in_type, load_in  the type of an element, and a macro that reads one as a real
//   real, precise     the types in which elements are compared, and in which edges are computed
//   LOCAL_BINS        the most bins that a work-group counts by itself, or 0 if there are more than that
//   HOST_EDGES        1 if the host gives the edges, as it does for a device that has no doubles

#pragma OPENCL FP_CONTRACT OFF

typedef struct {
	long n, in_at, bins;
	long low, high, width; // precise numbers
	long per_unit;         // a real: the bins from one number to the next
} layout;

// EDGE is where a bin starts, rounded as NumPy rounds it.
#if HOST_EDGES
#define EDGE(bin) host_edges[bin]
#define EDGES_PARAMETER , global const real *host_edges
#else
#define EDGE(bin) (real)((bin) * as_precise(p.width) + as_precise(p.low))
#define EDGES_PARAMETER
#endif

// add_count adds to a long by halves, as OpenCL 1.2 has no atomics of 64 bits.
INLINE void add_count(global uint *counts, int bin, uint more)
{
	if (atomic_add(counts + 2 * (long)bin, more) + more < more)
		atomic_inc(counts + 2 * (long)bin + 1);
}

KERNEL count_bins(const layout p, global uint *counts, global const in_type *restrict in EDGES_PARAMETER)
{
	int last = p.bins - 1;
	real low = as_precise(p.low), high = as_precise(p.high);
#if LOCAL_BINS
	local real edges[LOCAL_BINS];
	local uint seen[LOCAL_BINS];
	for (int bin = get_local_id(0); bin <= last; bin += GROUP) {
		edges[bin] = EDGE(bin);
		seen[bin] = 0;
	}
	SYNC;
#define START(bin) edges[bin]
#define COUNT(bin) (GROUP == 1 ? seen[bin]++ : atomic_inc(&seen[bin]))
#else
#define START(bin) EDGE(bin)
#define COUNT(bin) add_count(counts, bin, 1)
#endif

	FOR_BATCHES(p.n) {
		real x[BATCH];
		IN_BATCH(x[b] = load_in(in + p.in_at + i));
		// A product finds the bin but for rounding, and the edges have the last word.
		IN_BATCH(
			if (x[b] >= low && x[b] <= high) {
				int bin = min((int)((x[b] - low) * as_real(p.per_unit)), last);
				while (bin > 0 && x[b] < START(bin))
					bin--;
				while (bin < last && x[b] >= START(bin + 1))
					bin++;
				COUNT(bin);
			})
	}

#if LOCAL_BINS
	SYNC;
	for (int bin = get_local_id(0); bin <= last; bin += GROUP)
		if (seen[bin] > 0)
			add_count(counts, bin, seen[bin]);
#endif
}
