def run(n: int) -> float:
    nn = n*n
    a, b, c = [0.0]*nn, [0.0]*nn, [0.0]*nn
    for i in range(nn):
        a[i] = (i % 7) * 0.5
        b[i] = (i % 11) * 0.25
    for i in range(n):
        for j in range(n):
            s = 0.0
            for k in range(n):
                s += a[i*n+k] * b[k*n+j]
            c[i*n+j] = s
    s = 0.0
    for i in range(nn):
        s += c[i]
    return s
print(int(run(200)))
