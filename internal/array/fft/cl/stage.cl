	// One stage of pass.cl, in Stockham's order, which needs no reversal of digits. It makes transforms of the length
	// DONE * RADIX out of those of the length DONE. ACROSS says that neighbouring work-items take neighbouring lines,
	// rather than neighbours within a line, and is chosen so that they touch neighbours in global memory.
	{
#define EACH (LENGTH / RADIX) // the small transforms in a line
#define TURNS CEIL_DIV(LINES * EACH, GROUP)
#define BEGIN_TURN \
		uint job = turn * GROUP + me; \
		uint line = ACROSS ? job % LINES : job / EACH, j = ACROSS ? job / LINES : job % EACH; \
		if (line >= lines || j >= EACH) \
			continue
#define STAGE_ROOT(e) root(e, DONE * RADIX, QUARTERS, ANGLE)

		pair v[TURNS][RADIX];
		UNROLLED for (uint turn = 0; turn < TURNS; turn++) {
			BEGIN_TURN;
#if DONE == 1
			LOCATE(at, first_line + line);
			global const in_type *from = in + at.in + j * p.in_step;
			UNROLLED for (uint r = 0; r < RADIX; r++, from += EACH * p.in_step)
				v[turn][r] = !IN_FACTORS || POSITION(at.phase, j + r * EACH) < p.in_end ? load_in(from) : (pair)0;
			UNROLLED for (uint r = 0; r < RADIX; r++) {
				long position = POSITION(at.phase, j + r * EACH);
				v[turn][r] = SWAPPED(v[turn][r], p.swap_in);
				if (IN_FACTORS)
					v[turn][r] = times(v[turn][r], in_factors[min(position, p.in_end - 1)]);
			}
#if TWIDDLED
#define COARSE(r) ROOT_OF_PERIOD(at.phase * (j + (r) * EACH))
#define FINE(r) ROOT_OF_PERIOD(at.phase * ((r) * EACH))
			UNROLLED for (uint r = 0; r < RADIX; r++)
				v[turn][r] = times(v[turn][r], r % 4 == 0 ? COARSE(r) : times(COARSE(r - r % 4), FINE(r % 4)));
#endif
#else
			// Most factors are one product of two that are computed, and the compiler computes each of those once.
			uint k = j % DONE;
			v[turn][0] = SLOT(line, j);
			UNROLLED for (uint r = 1; r < RADIX; r++) {
				pair factor = r < 4 || r % 4 == 0 ? STAGE_ROOT(k * r) :
					times(STAGE_ROOT(k * (r - r % 4)), STAGE_ROOT(k * (r % 4)));
				v[turn][r] = times(SLOT(line, j + r * EACH), factor);
			}
#endif
		}
#if DONE > 1 && DONE * RADIX < LENGTH
		SYNC;
#endif
		UNROLLED for (uint turn = 0; turn < TURNS; turn++) {
			BEGIN_TURN;
			real re[RADIX], im[RADIX];
			UNROLLED for (uint r = 0; r < RADIX; r++) {
				re[r] = v[turn][r].x;
				im[r] = v[turn][r].y;
			}
			JOIN(transform, RADIX)(re, im);
#if DONE * RADIX == LENGTH
			LOCATE(at, first_line + line);
			global pair *to = out + at.out + j * p.out_step;
			UNROLLED for (uint r = 0; r < RADIX; r++, to += EACH * p.out_step) {
				pair z = (pair)(re[r], im[r]) * as_real(p.scale);
				long position = POSITION(at.phase, j + r * EACH);
				if (OUT_FACTORS) {
					pair factor = out_factors[min(position, p.out_end - 1)];
					z = times(z, CONJUGATE(factor));
				}
				if (!OUT_FACTORS || position < p.out_end)
					*to = SWAPPED(z, p.swap_out);
			}
#else
			uint start = j / DONE * DONE * RADIX + j % DONE;
			UNROLLED for (uint r = 0; r < RADIX; r++)
				SLOT(line, start + r * DONE) = (pair)(re[r], im[r]);
#endif
		}
#if DONE * RADIX < LENGTH
		barrier(DONE == 1 ? CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
#endif
	}
