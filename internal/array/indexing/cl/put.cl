// put does one work-item's part of a round of put.go: one chunk of the entries, in one column. The host defines:
//
//   put_stored, PUT_LOAD(p), PUT_STORE(p, x)  the type of an element in memory, and how to read and write one
//   put_held, PUT_ZERO                        its type in between, and some value of that
//   put_key                                   the type of the number of a place
//   PUT_COMBINE(a, b), PUT_CAPTURED           how to combine two elements, and the parameters that that needs

typedef struct {
	long indices;      // how many there are
	long entries;      // how many this round has
	long span;         // the indices that an entry stands for
	long chunk, width; // the entries in a chunk, and the columns
	long sorted;       // whether there is an order
	long storing;      // 0 while the carries are computed, and 1 afterwards
	long to_at, from_at;
	numbering to_places, to_columns, from_entries, from_columns;
} put_layout;

// An entry has the key of the last index that it stands for. Values lie as the indices do, and carries in order.
#define PUT_INDEX(entry) (p.sorted ? order[min(((entry) + 1) * p.span, p.indices) - 1] : (entry))
#define PUT_KEY(entry) keys[PUT_INDEX(entry)]
#define PUT_VALUE(entry) PUT_LOAD(from + numbering_locate(p.from_entries, p.span == 1 ? PUT_INDEX(entry) : (entry)))

static inline __attribute__((always_inline)) put_held put(ulong item, const put_layout p, global put_stored *to,
	global const put_stored *from, global const put_key *keys, global const long *order PUT_CAPTURED)
{
	long first = item / p.width * p.chunk, end = min(first + p.chunk, p.entries);
	to += p.to_at + numbering_locate(p.to_columns, item % p.width);
	from += p.from_at + numbering_locate(p.from_columns, item % p.width);

	// The entries from last_run on become the carry. A chunk that is alone has none.
	long last_run = end;
	if (p.entries > p.chunk) {
		put_key key = PUT_KEY(end - 1);
		last_run = PUT_KEY(first) == key ? first : end - 1;
		while (last_run > first && PUT_KEY(last_run - 1) == key)
			last_run--;
	}
	if (!p.storing) {
		put_held carry = PUT_VALUE(last_run);
		for (long entry = last_run + 1; entry < end; entry++)
			carry = PUT_COMBINE(carry, PUT_VALUE(entry));
		return carry;
	}
	for (long entry = first; entry < last_run;) {
		put_key key = PUT_KEY(entry);
		global put_stored *place = to + numbering_locate(p.to_places, key);
		put_held total = PUT_LOAD(place);
		do {
			total = PUT_COMBINE(total, PUT_VALUE(entry));
			entry++;
		} while (entry < last_run && PUT_KEY(entry) == key);
		PUT_STORE(place, total);
	}
	return PUT_ZERO;
}
