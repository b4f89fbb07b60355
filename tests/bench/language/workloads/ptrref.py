from array import array
def run(n: int, passes: int) -> float:
    block = array('f', [0.0]) * n
    for i in range(n):
        block[i] = (i % 512) * 0.25
    s = 0.0
    for _ in range(passes):
        for i in range(n):
            s += block[i]
    return s
print(int(run(1000000, 5)))
