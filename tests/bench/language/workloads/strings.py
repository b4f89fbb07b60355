def run(n: int) -> int:
    text = " ".join(["w" + str(i * 31 % 5003) for i in range(n)])
    counts: dict[str, int] = {}
    for word in text.split():
        key = word.upper()
        counts[key] = counts.get(key, 0) + 1
    sevens = 0
    for c in text:
        if c == "7":
            sevens += 1
    return len(text) + counts["W77"] + sevens
print(run(400000))
