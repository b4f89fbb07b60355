def run(n: int) -> int:
    h = {}
    for i in range(n):
        h[1000000000 + (i*7919) % 1000003] = i
    s = 0
    for i in range(n):
        s += h[1000000000 + (i*7919) % 1000003]
    return s
print(run(500000))
