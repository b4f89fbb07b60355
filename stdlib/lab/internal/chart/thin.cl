// Finds the peaks of a long series. Elements are handled as their bits, so that halves and doubles need no extension.
// The build defines BITS, the unsigned type of their size; SIGN, their sign bit or 0; and INFINITE, the bits of a
// float's positive infinity, or 0 for an integer.

#define NONE ULONG_MAX

// rank orders elements as their values do.
BITS rank(BITS bits) {
    return INFINITE && (bits & SIGN) ? ~bits : bits ^ SIGN;
}

bool is_flaw(BITS bits, uint positive_only) {
    bool is_finite = !INFINITE || (bits & INFINITE) != INFINITE;
    bool is_positive = bits != 0 && !(bits & SIGN);
    return !is_finite || (positive_only && !is_positive);
}

// Dimension 1 is the run. Dimension 0 is the lanes that share it, and read neighbouring elements at the same time.
// Each work-item writes the six numbers that deviceValues.survey reads.
kernel void survey(global const BITS *values, global const ulong *edges, uint positive_only, global ulong *found) {
    ulong lane = get_global_id(0), lanes = get_global_size(0), run = get_global_id(1);
    ulong least = NONE, greatest = NONE, flaw = NONE, flaws = 0;
    BITS low = 0, high = 0;
    for (ulong i = edges[run] + lane, end = edges[run + 1]; i < end; i += lanes) {
        BITS bits = values[i];
        if (is_flaw(bits, positive_only)) {
            flaw = min(flaw, i);
            flaws++;
            continue;
        }
        BITS ranked = rank(bits);
        if (least == NONE || ranked < low) {
            low = ranked;
            least = i;
        }
        if (greatest == NONE || ranked > high) {
            high = ranked;
            greatest = i;
        }
    }
    global ulong *own = found + 6 * (run * lanes + lane);
    own[0] = least;
    own[1] = low;
    own[2] = greatest;
    own[3] = high;
    own[4] = flaw;
    own[5] = flaws;
}

kernel void gather(global const BITS *values, global const ulong *indices, global BITS *found) {
    found[get_global_id(0)] = values[indices[get_global_id(0)]];
}
