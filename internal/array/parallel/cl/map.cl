// A map sees its walk as rows: x runs along dimension 0, and y counts the turns of all the others. A work-group has
// a tile of that matrix, and a work-item has LANES elements of the tile. They are a pack of neighbours if packed is
// set. Otherwise each is turn_x and turn_y on from the last, and neighbouring work-items have neighbouring elements.
kernel void array_map(PARAMETERS)
{
	position width = LENGTH(0), rows = walk.rows, turn_x = walk.turn_x, turn_y = walk.turn_y;
	natural band = RANK == 1 ? 0 : (natural)get_group_id(0) / (natural)walk.across;
	natural column = get_group_id(0) - band * (natural)walk.across;
	position spacing = walk.packed ? LANES : 1;
	position x = column * get_local_size(0) * (turn_x ? LANES : 1) + get_local_id(0) * spacing;
	position y = RANK == 1 ? 0 : band * get_local_size(1) * (turn_y ? LANES : 1) + get_local_id(1);
	if (x >= width || (RANK > 1 && y >= rows))
		return;
	START(start);
	place first = MOVED(start, STEP0, x);
	ADVANCE(first, 1, RANK, y);
#if LANES == 1
	out[first.at[0]] = STORED(ELEMENT(first));
#else
	PACK(OUT) result;
	if (walk.packed && x + LANES <= width) {
		LOAD(first);
		UNROLLED for (int l = 0; l < LANES; l++)
			result.lane[l] = STORED(LANE(l));
		STORE_PACK(OUT, result, out + first.at[0]);
		return;
	}
	// A turn that lies outside repeats the first. With no branch between them, all the loads are under way at once.
	position targets[LANES];
	UNROLLED for (int l = 0; l < LANES; l++) {
		bool inside = x + l * turn_x < width && y + l * turn_y < rows;
		place here = MOVED(start, STEP0, inside ? x + l * turn_x : x);
		ADVANCE(here, 1, RANK, inside ? y + l * turn_y : y);
		targets[l] = here.at[0];
		result.lane[l] = STORED(ELEMENT(here));
	}
	UNROLLED for (int l = 0; l < LANES; l++)
		if (x + l * turn_x < width && y + l * turn_y < rows)
			out[targets[l]] = result.lane[l];
#endif
}
