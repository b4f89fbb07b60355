// The parameters of every kernel that computes n elements from operands. Before this, the generator defines:
//
//   OPERANDS     more parameters: the operands, and what the functions capture
//   SEEK         moves each array to its first element
//   ELEMENT(i)   element i, an item
//   LOAD(i)      loads a pack of each array from i, after which LANE(l) is element i + l
//   COMBINE(a, b), for values of the type acc
//   STORED(x)    x as it lies in the output, an OUT
//
// aligned says that every array starts at a whole pack. totals has an acc for each tile.
#define PARAMETERS global OUT *out, ulong out_at, global acc *totals, ulong n, int aligned OPERANDS

// EMIT gives the scan up to and including element i, whose own value was x.
#ifdef FILTER
// The limit holds even if the test answers otherwise than when it was counted.
#define EMIT(i, x, sum) if ((x) && (sum) <= totals[get_num_groups(0) - 1]) out[(sum) - 1] = in0[i]
#else
#define EMIT(i, x, sum) out[i] = STORED(sum)
#endif
