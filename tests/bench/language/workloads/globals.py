state, hits, modulus = 1, 0, 65537
for _ in range(4000000):
    state = (state * 75 + 74) % modulus
    if state < 30000:
        hits += 1
print(hits)
