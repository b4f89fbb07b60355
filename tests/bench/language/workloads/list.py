from collections.abc import Callable
def adder(k: int) -> Callable[[int], int]:
    return lambda x: x + k
def build(n: int, f: Callable[[int], int]) -> list[int]:
    return [f(i) for i in range(n)]
def lmap(f: Callable[[int], int], xs: list[int]) -> list[int]:
    return [f(x) for x in xs]
def fold(f: Callable[[int, int], int], acc: int, xs: list[int]) -> int:
    for x in xs:
        acc = f(x, acc)
    return acc
print(fold(lambda x, acc: acc + x, 0, lmap(adder(3), build(1000000, lambda i: i * 2))))
