from array import array
def run(n: int) -> float:
    a = array('f', [0.0]) * n
    for i in range(n):
        a[i] = (i % 1024) * 0.5
    s = 0.0
    for i in range(n):
        x = a[i]
        s += x*x
    return s
print(int(run(2000000)))
