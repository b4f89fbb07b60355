def build(depth: int) -> tuple | None:
    return None if depth == 0 else (build(depth - 1), build(depth - 1))
def size(tree: tuple | None) -> int:
    return 1 if tree is None else 1 + size(tree[0]) + size(tree[1])
print(sum(size(build(15)) for _ in range(40)))
