// One pass of a transform for a CPU. A work-group is one work-item, which transforms LANES lines at a time, one in each
// lane of its vectors. It copies them to its workspace, goes from one half of that to the other in stages as stage.cl
// does, and copies them out. The length is an argument, so one build serves all.

typedef union {
	struct {
		lanes re, im;
	};
	real parts[2][LANES];
} element;

// Lines are copied in runs of so many elements, so that both sides stay in the cache however the lines lie.
#define RUN 8
#define FOR_ELEMENTS(lines) \
	for (int first = 0; first < length; first += RUN) \
		for (int l = 0; l < (lines); l++) \
			_Pragma("clang loop vectorize(disable)") for (int i = first; i < min(first + RUN, length); i++)

// STAGE makes transforms of the length done * RADIX out of those of the length done.
#define STAGE(RADIX) \
	for (int start = 0, each = length / RADIX, turn = each / done; start < each; start += done) \
		for (int k = 0; k < done; k++) { \
			lanes re[RADIX], im[RADIX]; \
			UNROLLED for (int r = 0; r < RADIX; r++) { \
				global const element *x = from + start + k + r * each; \
				pair factor = roots[r * k * turn]; \
				re[r] = r == 0 ? x->re : x->re * factor.x - x->im * factor.y; \
				im[r] = r == 0 ? x->im : x->re * factor.y + x->im * factor.x; \
			} \
			transform##RADIX(re, im); \
			UNROLLED for (int r = 0; r < RADIX; r++) { \
				to[start * RADIX + k + r * done].re = re[r]; \
				to[start * RADIX + k + r * done].im = im[r]; \
			} \
		}

// run_stage does the next stage with the first radix that fits, and gives that. The host lists them in FOR_RADICES.
static int run_stage(global element *to, global const element *from, global const pair *roots, int length, int done)
{
#define TRY(RADIX) \
	if (length / done % RADIX == 0) { \
		STAGE(RADIX); \
		return RADIX; \
	}
	FOR_RADICES(TRY);
	return length;
}

KERNEL fft_pass(const layout p, global pair *out, global element *workspaces, global const in_type *in, FACTORS)
{
	long me = get_group_id(0), groups = get_num_groups(0), tiles = CEIL_DIV(p.lines, LANES);
	int length = p.length;
	global element *workspace = workspaces + me * WORKSPACE;
	global pair *roots = (global pair *)(workspace + 2 * MAX_LENGTH + 1);
	for (int i = 0; i < length; i++)
		roots[i] = root(i, length, (real)4 / length, HALF_PI / length);

	for (long tile = tiles * me / groups; tile < tiles * (me + 1) / groups; tile++) {
		global element *from = workspace, *to = workspace + length + 1;
		int lines = min(p.lines - tile * LANES, (long)LANES);
		long in_at[LANES], out_at[LANES];
		count phases[LANES];
		for (int l = 0; l < LANES; l++) { // spare lanes repeat the last line
			LOCATE(at, tile * LANES + min(l, lines - 1));
			in_at[l] = at.in;
			out_at[l] = at.out;
			phases[l] = at.phase;
		}
		FOR_ELEMENTS(LANES) {
			pair z = 0;
			long position = POSITION(phases[l], i);
			if (p.in_end == 0 || position < p.in_end)
				z = load_in(in + in_at[l] + i * p.in_step);
			z = SWAPPED(z, p.swap_in);
			if (position < p.in_end)
				z = times(z, in_factors[position]);
			from[i].parts[0][l] = z.x;
			from[i].parts[1][l] = z.y;
		}
		for (int i = 1; p.period > 0 && i < length; i++) {
			element factor;
			for (int l = 0; l < LANES; l++) {
				pair z = ROOT_OF_PERIOD(phases[l] * i);
				factor.parts[0][l] = z.x;
				factor.parts[1][l] = z.y;
			}
			lanes re = from[i].re, im = from[i].im;
			from[i].re = re * factor.re - im * factor.im;
			from[i].im = re * factor.im + im * factor.re;
		}
		for (int done = 1; done < length;) {
			done *= run_stage(to, from, roots, length, done);
			global element *next = to;
			to = from;
			from = next;
		}
		FOR_ELEMENTS(lines) {
			pair z = (pair)(from[i].parts[0][l], from[i].parts[1][l]) * as_real(p.scale);
			long position = POSITION(phases[l], i);
			if (position < p.out_end)
				z = times(z, CONJUGATE(out_factors[position]));
			if (p.out_end == 0 || position < p.out_end)
				out[out_at[l] + i * p.out_step] = SWAPPED(z, p.swap_out);
		}
	}
}
