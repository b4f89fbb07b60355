KERNEL array_map(PARAMETERS)
{
	START;
	ulong first = get_global_id(0) * (ulong)LANES;
#if LANES > 1
	if (aligned && first + LANES <= n) {
		LOAD(first);
		PACK(OUT) result;
		UNROLLED for (int l = 0; l < LANES; l++)
			result.lane[l] = STORED(LANE(l));
		STORE_PACK(OUT, result, out + first);
		return;
	}
	for (ulong i = first; i < min(first + LANES, n); i++)
		out[i] = STORED(ELEMENT(i));
#else
	if (first < n)
		out[first] = STORED(ELEMENT(first));
#endif
}
