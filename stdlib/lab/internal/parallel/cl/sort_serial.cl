// The radix sort for a CPU: a work-group is one work-item.

KERNEL count_digits(PARAMETERS)
{
	SPAN;
	ulong seen[DIGITS] = {0};
	for (ulong i = first; i < end; i++)
		seen[DIGIT(in[i])]++;
	for (uint d = 0; d < DIGITS; d++)
		COUNT(d) = seen[d];
}

KERNEL place_digits(PARAMETERS)
{
	SPAN;
	ulong next[DIGITS];
	for (uint d = 0; d < DIGITS; d++)
		next[d] = START(d);
	for (ulong i = first; i < end; i++) {
		word w = in[i];
		out[next[DIGIT(w)]++] = w;
	}
}
