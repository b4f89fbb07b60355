// make_chirp sets chirp[i] to exp(-pi i i^2 / p.length). wrapped has the length p.lines, and gets the same from both
// its ends, with zeros between. See chirp.go.
KERNEL make_chirp(const layout p, global pair *chirp, global pair *wrapped)
{
	ulong i = get_global_id(0);
	if (i >= p.lines)
		return;
	ulong distance = min(i, p.lines - i);
	pair z = distance < p.length ? ROOT_OF_PERIOD(distance * distance % p.period) : (pair)0;
	wrapped[i] = z;
	if (i < p.length)
		chirp[i] = z;
}
