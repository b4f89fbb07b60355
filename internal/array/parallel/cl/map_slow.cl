// A slow function gets a work-item for each element, in row-major order. Its divisions hardly count, no work-item is
// idle at the end of a row, and a report that names a work-item names the element.
kernel void array_map(PARAMETERS)
{
	if (get_global_id(0) >= walk.dims[0].length * walk.rows)
		return;
	START(here);
	ADVANCE(here, 0, RANK, get_global_id(0));
	out[here.at[0]] = STORED(ELEMENT(here));
}
