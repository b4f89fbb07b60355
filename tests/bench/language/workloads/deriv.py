Expression = int | str | list
def deriv(e: Expression) -> Expression:
    if not isinstance(e, list):
        return 1 if e == "x" else 0
    if e[0] in ("+", "-"):
        return [e[0]] + [deriv(term) for term in e[1:]]
    return ["*", e, ["+"] + [["/", deriv(factor), factor] for factor in e[1:]]]
def leaves(e: Expression) -> int:
    return sum(leaves(part) for part in e[1:]) if isinstance(e, list) else 1
polynomial = ["+", ["*", 3, "x", "x"], ["*", "a", "x", "x"], ["-", ["*", "b", "x"], 5]]
for _ in range(300000):
    last = deriv(polynomial)
print(leaves(last))
