"""Answers the tests' questions with NumPy. Each line of input has some arrays and statements that assert things of
them. Each line of output is empty, or says what failed."""

import base64
import json
import sys
import warnings

import numpy as np

TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "long": "i8", "ulong": "u8",
    "bool": "?", "half": "f2", "float": "f4", "double": "f8", "complex64": "c8", "complex128": "c16",
}


def same(got: np.ndarray, want: np.ndarray) -> None:
    """Asserts that two arrays agree in type, shape and values."""
    assert (got.dtype, got.shape) == (want.dtype, want.shape), (got.dtype, got.shape, want.dtype, want.shape)
    np.testing.assert_array_equal(got, want)


def within(got: np.ndarray, want: np.ndarray, bound: np.ndarray) -> None:
    """Asserts that each element is within its bound of a more exact one. NaN never is."""
    assert got.shape == want.shape, (got.shape, want.shape)
    wrong = np.argwhere(np.atleast_1d(~(abs(got - want) <= bound)))
    assert len(wrong) == 0, f"{len(wrong)} wrong, first at {wrong[0]}; the worst is off by {abs(got - want).max()}"


def answer(line: str) -> str:
    question = json.loads(line)
    names: dict[str, object] = {"np": np, "same": same, "within": within}
    for name, array in question["Arrays"].items():
        elements = np.frombuffer(base64.b64decode(array["Data"]), TYPES[array["Type"]])
        names[name] = elements.reshape(array["Shape"] or ())
    try:
        exec(question["Code"], names)
    except Exception as error:
        return " ".join(repr(error).split())
    return ""


warnings.simplefilter("ignore")
for request in sys.stdin:
    print(answer(request), flush=True)
