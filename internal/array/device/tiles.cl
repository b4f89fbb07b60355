// copy_tiles copies between views a tile at a time, so that it reads runs of neighbours and writes such runs too.
// Neighbours in the destination differ in x. Those in the source differ in y if TRANSPOSED, and else in x as well.
// The host defines word, RANK for the other dimensions, and a tile's WIDTH and HEIGHT, which are powers of two.

typedef struct {
	long length, to, from;
} dimension;

typedef struct {
	long to, from;
	dimension x, y, others[RANK];
} layout;

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void copy_tiles(const layout p, global word *dst, global const word *src)
{
	local word tile[HEIGHT][WIDTH + 1]; // the padding spreads a column over the banks
	ulong across = (p.x.length + WIDTH - 1) / WIDTH, down = (p.y.length + HEIGHT - 1) / HEIGHT;
	ulong band = get_group_id(0) / across, rest = band / down;
	long left = get_group_id(0) % across * WIDTH, top = band % down * HEIGHT;
	uint width = min(p.x.length - left, (long)WIDTH), height = min(p.y.length - top, (long)HEIGHT);
	dst += p.to + left * p.x.to + top * p.y.to;
	src += p.from + left * p.x.from + top * p.y.from;
	_Pragma("unroll") for (int d = 0; d < RANK; d++) {
		long index = d == RANK - 1 ? rest : rest % p.others[d].length;
		dst += index * p.others[d].to;
		src += index * p.others[d].from;
		rest /= p.others[d].length;
	}

#if GROUP == 1
	for (uint y = 0; !TRANSPOSED && y < height; y++)
		for (uint x = 0; x < width; x++)
			dst[x * p.x.to + y * p.y.to] = src[x * p.x.from + y * p.y.from];
	for (uint x = 0; TRANSPOSED && x < width; x++)
		_Pragma("clang loop vectorize(disable)") for (uint y = 0; y < height; y++)
			tile[y][x] = src[x * p.x.from + y * p.y.from];
	for (uint y = 0; TRANSPOSED && y < height; y++)
		for (uint x = 0; x < width; x++)
			dst[x * p.x.to + y * p.y.to] = tile[y][x];
#else
// FOR_TILE visits a work-item's elements. Each is as far from its first as the same turn of work-item 0 is from that
// one's, which leaves the compiler only constants to multiply by.
#define TURNS (WIDTH * HEIGHT / GROUP)
#define X_OF(i, along_y) ((along_y) ? (i) / HEIGHT : (i) % WIDTH)
#define Y_OF(i, along_y) ((along_y) ? (i) % HEIGHT : (i) / WIDTH)
#define FOR_TILE(along_y, side, statement) \
	_Pragma("unroll") for (uint turn = 0; turn < TURNS; turn++) { \
		uint x = X_OF(me, along_y), y = Y_OF(me, along_y); \
		uint dx = X_OF(turn * GROUP, along_y), dy = Y_OF(turn * GROUP, along_y); \
		long at = (x * p.x.side + y * p.y.side) + (dx * p.x.side + dy * p.y.side); \
		x += dx; \
		y += dy; \
		if (x < width && y < height) \
			statement; \
	}
	uint me = get_local_id(0);
	word held[TURNS];
	FOR_TILE(TRANSPOSED, from, held[turn] = src[at]);
#if TRANSPOSED
	FOR_TILE(true, from, tile[y][x] = held[turn]);
	barrier(CLK_LOCAL_MEM_FENCE);
	FOR_TILE(false, to, held[turn] = tile[y][x]);
#endif
	FOR_TILE(false, to, dst[at] = held[turn]);
#endif
}
