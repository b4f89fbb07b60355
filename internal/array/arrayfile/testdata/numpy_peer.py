"""The NumPy side of the .npy tests: `write DIR` makes files, and `check DIR` compares the copies in DIR/back."""

import pathlib
import sys
from typing import Iterator

import numpy as np


def samples() -> Iterator[tuple[str, np.ndarray]]:
    numbers = np.arange(24).reshape(2, 3, 4)
    for code in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split():
        for order, label in ("<", "little"), (">", "big"):
            yield f"{code}-{label}-c", numbers.astype(order + code)
            yield f"{code}-{label}-f", np.asfortranarray(numbers.astype(order + code))
    yield "tall", np.asfortranarray(np.arange(1_200_000, dtype="f8").reshape(-1, 3))
    yield "wide", np.asfortranarray(np.arange(1_200_000, dtype="f8").reshape(2, -1))
    yield "scalar", np.array(2.5)
    yield "empty", np.zeros((0, 3), "f4")
    yield "bool", numbers > 7
    yield "complex", (numbers + 2j).astype(">c8")
    inner = [("é", "u1"), ("q", ">f8")]
    yield "record", np.array([(1, [[2, 3]], (4, 5.5))] * 3, [("a", "i1"), ("b", ">u4", (1, 2)), ("c", inner)])


def main(verb: str, folder: pathlib.Path) -> None:
    for name, array in samples():
        for version in (1, 2, 3) if array.size < 100 else (1,):
            file = f"{name}-v{version}.npy"
            if verb == "write":
                with open(folder / file, "wb") as out:
                    np.lib.format.write_array(out, array, (version, 0))
                continue
            back = np.load(folder / "back" / file)
            if name == "complex":
                back = back.view("c8")[..., 0]
            elif name not in ("bool", "record"):
                assert back.dtype == array.dtype.newbyteorder("<"), file
            np.testing.assert_array_equal(back, array, file)
            assert back.shape == array.shape, file
    if verb == "check":
        padded = np.load(folder / "back" / "padded.npy")
        assert padded.itemsize == 12 and padded["v"].tolist() == [[0, 1, 2]], padded
        assert padded["vs"]["xyz"].tolist() == [[[4, 5, 6], [8, 9, 10]]], padded


main(sys.argv[1], pathlib.Path(sys.argv[2]))
