Link = tuple | None
def safe(row: int, distance: int, placed: Link) -> bool:
    return not placed or (placed[0] != row + distance and placed[0] != row - distance
                          and safe(row, distance + 1, placed[1]))
def append(a: Link, b: Link) -> Link:
    return (a[0], append(a[1], b)) if a else b
def solutions(rows: Link, skipped: Link, placed: Link) -> int:
    if not rows:
        return 0 if skipped else 1
    here = solutions(append(rows[1], skipped), None, (rows[0], placed)) if safe(rows[0], 1, placed) else 0
    return here + solutions(rows[1], (rows[0], skipped), placed)
rows = None
for i in reversed(range(12)):
    rows = (i, rows)
print(solutions(rows, None, None))
