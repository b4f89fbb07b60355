"""Times clrepl's fixed algorithms beside CuPy's and PyTorch's on a GPU, or NumPy's on a CPU."""

import importlib
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

Shape = tuple[int, ...]
Work = Callable[[], object]
ROUNDS = 5
NUMPY_TYPES = {"half": "float16", "float": "float32", "double": "float64", "complex64": "complex64"}


class Row(NamedTuple):
    operation: str
    type: str
    shapes: list[Shape]
    axis: int | Shape = -1
    target: float | None = None  # in milliseconds on an H100

    def __str__(self) -> str:
        along = f" along {self.axis}" if self.operation in ("fft", "sort", "argsort") else ""
        return f"{self.operation} {self.type} {' '.join(map(lisp, self.shapes))}{along}"


def lisp(value: object) -> str:
    return f"({' '.join(map(lisp, value))})" if isinstance(value, (list, tuple)) else str(value)


def square_product(kind: str, n: int, target: float | None = None) -> Row:
    return Row("matmul", kind, [(n, n), (n, n)], target=target)


GPU_ROWS = [
    square_product("float", 4096, 2.95),
    square_product("float", 4095),
    square_product("float", 4097),
    square_product("double", 4096, 5),
    square_product("half", 4096, 0.42),
    square_product("half", 4095),
    square_product("complex64", 4096),
    Row("matmul", "float", [(8192, 8192), (8192,)], target=0.11),
    Row("matmul", "float", [(8192,), (8192, 8192)]),
    Row("matmul", "float", [(2**24, 3), (3, 3)]),
    Row("matmul", "float", [(3, 2**24), (2**24, 3)]),
    Row("matmul", "float", [(2**16, 16, 16), (2**16, 16, 16)]),
    Row("fft", "complex64", [(4096, 4096)], target=0.15),
    Row("fft", "complex64", [(4096, 4096)], (0, 1), 0.40),
    Row("fft", "complex64", [(2**24,)], target=0.75),
    Row("fft", "complex64", [(4000, 4000)]),
    Row("fft", "complex64", [(4099, 4099)]),
    Row("fft", "complex64", [(2**22, 3)]),
    Row("sort", "float", [(2**27,)], target=4.2),
    Row("argsort", "float", [(2**26,)], target=5),
    Row("sort", "float", [(8192, 8192)]),
    Row("sort", "float", [(2**24, 3)]),
    Row("transpose", "float", [(8192, 8192)], target=0.22),
    Row("transpose", "float", [(8191, 8191)]),
    Row("transpose", "float", [(2**24, 3)]),
    Row("histogram", "float", [(8192, 8192)], target=0.15),
    Row("random", "float", [(8192, 8192)], target=0.15),
    Row("close", "float", [(8192, 8192)], target=0.3),
]

CPU_ROWS = [
    square_product("float", 2048),
    square_product("float", 2047),
    square_product("double", 2048),
    Row("matmul", "float", [(2048, 2048), (2048,)]),
    Row("fft", "complex64", [(2048, 2048)]),
    Row("fft", "complex64", [(2048, 2048)], (0, 1)),
    Row("fft", "complex64", [(2**22,)]),
    Row("fft", "complex64", [(2048, 2053)]),
    Row("sort", "float", [(2**22,)]),
    Row("argsort", "float", [(2**22,)]),
    Row("sort", "float", [(2048, 2048)]),
    *(Row(operation, "float", [(2048, 2048)]) for operation in ("transpose", "histogram", "random", "close")),
]


def numpy_work(np: ModuleType, row: Row, arrays: list[Any]) -> Work:
    """Serves for CuPy too."""
    a, same, generator = arrays[0], arrays[0].copy(), np.random.default_rng()
    return {
        "matmul": lambda: a @ arrays[1],
        "fft": lambda: np.fft.fftn(a, axes=row.axis) if isinstance(row.axis, tuple) else np.fft.fft(a),
        "sort": lambda: np.sort(a),
        "argsort": lambda: np.argsort(a, kind="stable"),
        "transpose": lambda: np.ascontiguousarray(a.T),
        "histogram": lambda: np.histogram(a, 256, (0, 1)),
        "random": lambda: generator.random(a.shape, np.float32),
        "close": lambda: bool(np.allclose(a, same)),
    }[row.operation]


def torch_work(torch: ModuleType, row: Row, arrays: list[Any]) -> Work:
    """PyTorch's sort always gives the indices as well."""
    a, *others = (torch.as_tensor(array, device="cuda") for array in arrays)
    same = a.clone()
    return {
        "matmul": lambda: a @ others[0],
        "fft": lambda: torch.fft.fftn(a, dim=row.axis),
        "sort": lambda: torch.sort(a),
        "argsort": lambda: torch.argsort(a, stable=True),
        "transpose": lambda: a.T.contiguous(),
        "histogram": lambda: torch.histc(a, 256, 0, 1),
        "random": lambda: torch.rand_like(a),
        "close": lambda: torch.allclose(a, same),
    }[row.operation]


def milliseconds(work: Work, finish: Work, turns: int) -> float:
    rounds = []
    for _ in range(1 + ROUNDS):
        finish()
        start = time.perf_counter()
        for _ in range(turns):
            work()
        finish()
        rounds.append(time.perf_counter() - start)
    return min(rounds[1:]) / turns * 1e3


def installed(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        print(f"Skipping {name}: {error}")
        return None


def main(clrepl: str) -> None:
    def ask(*args: str, text: str = "") -> list[str]:
        done = subprocess.run([clrepl, *args], input=text, check=True, stdout=subprocess.PIPE, text=True)
        return done.stdout.splitlines()

    name, kind = ask("-e", "(for ([key '(name type)]) (displayln (info (current-device) key)))")
    on_gpu = "GPU" in kind
    rows, turns = (GPU_ROWS, 10) if on_gpu else (CPU_ROWS, 2)
    script = str(Path(__file__).with_name("algorithms.clscript"))
    ours = ask(script, str(turns), text="\n".join(lisp(row[:4]) for row in rows))

    np = installed("cupy" if on_gpu else "numpy")
    torch = installed("torch") if on_gpu and np else None
    peers = {np.__name__: partial(numpy_work, np)} if np else {}
    if torch:
        peers["torch"] = partial(torch_work, torch)
    finish = np.cuda.Device().synchronize if on_gpu and np else lambda: None

    print(f"{name}\n{'ms':46} {'clrepl':>9} {'target':>7}", *(f"{peer:>9}" for peer in peers))
    for row, own in zip(rows, ours):
        arrays = [np.random.random(shape).astype(NUMPY_TYPES[row.type]) for shape in row.shapes] if np else []
        theirs = [milliseconds(work_for(row, arrays), finish, turns) for work_for in peers.values()]
        print(f"{row!s:46} {float(own):9.3f} {row.target or '':>7}", *(f"{ms:9.3f}" for ms in theirs), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
