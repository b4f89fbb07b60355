// What the kernels of a Fourier transform share. Before this, the host defines:
//
//   real, pair        float and float2, or double and double2
//   lanes             real, or a vector of them with which a CPU transforms several lines at once
//   count, difference an unsigned type that holds four times the transform's length, and that with a sign
//   in_type, load_in  the type in the input, and a macro that reads a pair from it
//   as_real(bits)     a real that the host has put in a long
//   SINE, COSINE      the series of sin(x) / x and cos(x) in square, up to an eighth of a turn
//   RANK              how many dimensions number the lines

// A dimension has a step in the input and in the output. That of its phase is 1 if its index decides the factors that
// a line's elements are multiplied by, and else 0.
typedef struct {
	long length, in, out, phase;
} dimension;

typedef struct {
	long lines, length;           // how many lines there are, and the elements in each
	long in_at, in_step;          // the first element, and the step along a line
	long out_at, out_step;
	long period, quarters, angle; // of the factors; see root. The last two are reals
	long swap_in, swap_out;       // a transform is the inverse one if the parts of each number are swapped round it
	long scale;                   // a real, which multiplies the output
	long apart, in_end, out_end;  // see POSITION
	dimension dimensions[RANK];   // the fastest first
} layout;

// A place is where a line starts, with its phase.
typedef struct {
	long in, out;
	count phase;
} place;

#define LOCATE(at, line) \
	place at = {p.in_at, p.out_at, 0}; \
	{ \
		ulong rest = (line); \
		UNROLLED for (int d = 0; d < RANK; d++) { \
			ulong outer = d == RANK - 1 ? 0 : rest / p.dimensions[d].length; \
			long index = rest - outer * p.dimensions[d].length; \
			at.in += index * p.dimensions[d].in; \
			at.out += index * p.dimensions[d].out; \
			at.phase += index * p.dimensions[d].phase; \
			rest = outer; \
		} \
	}

// The first pass along an axis may multiply its input by in_factors, and the last its output by the conjugates of
// out_factors. Both go by an element's position along the axis. From in_end the input counts as zero, and from out_end
// no output is written. An end is 0 if there are no such factors.
#define FACTORS global const pair *restrict in_factors, global const pair *restrict out_factors
#define POSITION(phase, i) ((phase) + (i) * p.apart)
#define CONJUGATE(z) (pair)((z).x, -(z).y)

#define SWAPPED(z, swap) ((swap) ? (z).yx : (z))

INLINE pair times(pair a, pair b)
{
	return (pair)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// root gives exp(-2 pi i e / period) for an e below the period. quarters is 4 / period, and angle is pi / 2 / period.
// Whole quarter turns are taken off in integers, so the result is good to the last bit or two at any length. That
// costs a GPU less than a table would, and leaves nothing to keep between calls.
INLINE pair root(count e, count period, real quarters, real angle)
{
	count turned = (count)(e * quarters + (real)0.5f);
	real x = (difference)(4 * e - turned * period) * angle, square = x * x;
	real sine = x * (SINE), cosine = COSINE;
	real re = turned & 1 ? sine : cosine, im = turned & 1 ? cosine : sine;
	return (pair)((turned + 1) & 2 ? -re : re, turned & 2 ? im : -im);
}

#define ROOT_OF_PERIOD(e) root(e, p.period, as_real(p.quarters), as_real(p.angle))

