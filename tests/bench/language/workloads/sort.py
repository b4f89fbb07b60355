from functools import cmp_to_key
def run(n: int) -> int:
    xs = [(i + 1) * (i + 7919) % 1000003 for i in range(n)]
    xs.sort(key=cmp_to_key(lambda a, b: b - a))
    s = 0
    for x in xs:
        s = (s * 31 + x) % 1000003
    return s
print(run(200000))
