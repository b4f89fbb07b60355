"""Times work on N-dimensional arrays beside CuPy's and PyTorch's on a GPU, or NumPy's on a CPU."""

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
SLOW_SECONDS = 0.1
NUMPY_TYPES = {"half": "float16", "float": "float32", "double": "float64", "complex64": "complex64"}


class Row(NamedTuple):
    operation: str
    type: str
    shapes: list[Shape]
    axis: int | Shape = -1

    def __str__(self) -> str:
        along = f" along {self.axis}" if self.operation in ("fft", "sort", "argsort", "sum", "scan") else ""
        return f"{self.operation} {self.type} {' '.join(map(lisp, self.shapes))}{along}"


def lisp(value: object) -> str:
    return f"({' '.join(map(lisp, value))})" if isinstance(value, (list, tuple)) else str(value)


def square_product(kind: str, n: int) -> Row:
    return Row("matmul", kind, [(n, n), (n, n)])


def matrix_rows(n: int, points: int) -> list[Row]:
    """The work that is mostly moving the elements of a square matrix."""
    square = [(n, n)]
    return [
        Row("copy", "float", square),
        Row("add-transpose", "float", square),
        Row("broadcast", "float", [(n, n), (n,), (n, 1)]),
        Row("jacobi", "float", square),
        Row("sum", "float", square, 1),
        Row("sum", "float", square, 0),
        Row("argmax", "float", square),
        Row("scan", "float", square, 1),
        Row("scan", "float", square, 0),
        Row("softmax", "float", square),
        Row("nearest", "float", [(points, 16), (64, 16)]),
        Row("gather", "float", [(n * n,)]),
    ]


def thin_rows(n: int) -> list[Row]:
    return [
        Row("broadcast", "float", [(n, 3), (3,), (n, 1)]),
        *(Row(operation, "float", [shape], axis)
          for operation in ("sum", "scan") for shape in ((n, 3), (3, n)) for axis in (0, 1)),
    ]


def indexed_rows(n: int) -> list[Row]:
    """Each has a random index into the first array for each row of the last."""
    return [
        Row("gather", "float", [(n // 64, 64)]),
        Row("put", "float", [(n,), (n,)]),
        Row("add-at", "float", [(n,), (n,)]),
        Row("add-at", "float", [(64,), (2**20,)]),
        Row("add-at", "float", [(64, 16), (2**20, 16)]),
    ]


INDEXED = ("gather", "put", "add-at")

GPU_ROWS = [
    *matrix_rows(8192, 2**20),
    *matrix_rows(8191, 2**20 - 1),
    *indexed_rows(2**26),
    *thin_rows(2**24),
    square_product("float", 4096),
    square_product("float", 4095),
    square_product("float", 4097),
    square_product("double", 4096),
    square_product("half", 4096),
    square_product("half", 4095),
    square_product("complex64", 4096),
    Row("matmul", "float", [(8192, 8192), (8192,)]),
    Row("matmul", "float", [(8192,), (8192, 8192)]),
    Row("matmul", "float", [(2**24, 3), (3, 3)]),
    Row("matmul", "float", [(3, 2**24), (2**24, 3)]),
    Row("matmul", "float", [(2**16, 16, 16), (2**16, 16, 16)]),
    Row("fft", "complex64", [(4096, 4096)]),
    Row("fft", "complex64", [(4096, 4096)], (0, 1)),
    Row("fft", "complex64", [(2**24,)]),
    Row("fft", "complex64", [(4000, 4000)]),
    Row("fft", "complex64", [(4099, 4099)]),
    Row("fft", "complex64", [(2**22, 3)]),
    Row("sort", "float", [(2**27,)]),
    Row("argsort", "float", [(2**26,)]),
    Row("sort", "float", [(8192, 8192)]),
    Row("sort", "float", [(2**24, 3)]),
    Row("transpose", "float", [(8192, 8192)]),
    Row("transpose", "float", [(8191, 8191)]),
    Row("transpose", "float", [(2**24, 3)]),
    Row("histogram", "float", [(8192, 8192)]),
    Row("random", "float", [(8192, 8192)]),
    Row("close", "float", [(8192, 8192)]),
]

CPU_ROWS = [
    *matrix_rows(2048, 2**16),
    *thin_rows(2**20),
    *indexed_rows(2**22),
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


def jacobi(u: Any) -> Any:
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def nearest(points: Any, centres: Any) -> Any:
    return ((points[:, None] - centres) ** 2).sum(2).argmin(1)


def softmax(np: ModuleType, x: Any) -> Any:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def common_work(row: Row, arrays: list[Any], places: Any) -> dict[str, Work]:
    """The work that NumPy, CuPy and PyTorch spell alike."""
    a = arrays[0]
    return {
        "add-transpose": lambda: a + a.T,
        "broadcast": lambda: a * arrays[1] + arrays[2],
        "jacobi": lambda: jacobi(a),
        "sum": lambda: a.sum(row.axis),
        "argmax": lambda: int(a.argmax()),
        "scan": lambda: a.cumsum(row.axis),
        "nearest": lambda: nearest(*arrays),
        "gather": lambda: a[places],
        "matmul": lambda: a @ arrays[1],
    }


def numpy_work(np: ModuleType, row: Row, arrays: list[Any]) -> Work:
    """Serves for CuPy too."""
    a, same, generator = arrays[0], arrays[0].copy(), np.random.default_rng()
    places = np.random.randint(0, len(a), len(arrays[-1]), np.int32) if row.operation in INDEXED else None
    return {
        **common_work(row, arrays, places),
        "copy": a.copy,
        "softmax": lambda: softmax(np, a),
        "put": lambda: a.put(places, arrays[1]),
        "add-at": lambda: np.add.at(a, places, arrays[1]),
        "fft": lambda: np.fft.fftn(a, axes=row.axis) if isinstance(row.axis, tuple) else np.fft.fft(a),
        "sort": lambda: np.sort(a),
        "argsort": lambda: np.argsort(a, kind="stable"),
        "transpose": lambda: np.ascontiguousarray(a.T),
        "histogram": lambda: np.histogram(a, 256, (0, 1)),
        "random": lambda: generator.random(a.shape, np.float32),
        "close": lambda: bool(np.allclose(a, same)),
    }[row.operation]


def torch_work(torch: ModuleType, row: Row, arrays: list[Any]) -> Work:
    """PyTorch's sort always gives the indices as well. Its compiler fuses the stencil and the distances."""
    tensors = [torch.as_tensor(array, device="cuda") for array in arrays]
    a, same = tensors[0], tensors[0].clone()
    places = None
    if row.operation in INDEXED:
        places = torch.randint(len(a), (len(tensors[-1]),), dtype=torch.int32, device="cuda")
    return {
        **common_work(row, tensors, places),
        "copy": a.clone,
        "jacobi": partial(torch.compile(jacobi, dynamic=False), a),
        "nearest": partial(torch.compile(nearest, dynamic=False), *tensors),
        "softmax": lambda: torch.softmax(a, -1),
        "put": lambda: a.index_put_((places,), tensors[1]),
        "add-at": lambda: a.index_add_(0, places, tensors[1]),
        "fft": lambda: torch.fft.fftn(a, dim=row.axis),
        "sort": lambda: torch.sort(a),
        "argsort": lambda: torch.argsort(a, stable=True),
        "transpose": lambda: a.T.contiguous(),
        "histogram": lambda: torch.histc(a, 256, 0, 1),
        "random": lambda: torch.rand_like(a),
        "close": lambda: torch.allclose(a, same),
    }[row.operation]


def milliseconds(work: Work, finish: Work, turns: int) -> float:
    """The best of some rounds, after one that warms up. Slow work gets one round of one turn."""
    work()
    finish()
    start = time.perf_counter()
    work()
    finish()
    once = time.perf_counter() - start
    if once > SLOW_SECONDS:
        return once * 1e3
    rounds = []
    for _ in range(ROUNDS):
        finish()
        start = time.perf_counter()
        for _ in range(turns):
            work()
        finish()
        rounds.append(time.perf_counter() - start)
    return min(rounds) / turns * 1e3


def installed(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        print(f"Skipping {name}: {error}")
        return None


def main(clrepl: str, operations: list[str]) -> None:
    def ask(*args: str, text: str = "") -> list[str]:
        done = subprocess.run([clrepl, *args], input=text, check=True, stdout=subprocess.PIPE, text=True)
        return done.stdout.splitlines()

    name, kind = ask("-e", "(for ([key '(name type)]) (displayln (info (current-device) key)))")
    on_gpu = "GPU" in kind
    rows, turns = (GPU_ROWS, 10) if on_gpu else (CPU_ROWS, 2)
    rows = [row for row in rows if row.operation in operations or not operations]
    script = str(Path(__file__).with_name("algorithms.clscript"))
    ours = ask(script, str(turns), text="\n".join(lisp(row) for row in rows))

    np = installed("cupy" if on_gpu else "numpy")
    torch = installed("torch") if on_gpu and np else None
    peers = {np.__name__: partial(numpy_work, np)} if np else {}
    if torch:
        peers["torch"] = partial(torch_work, torch)
    finish = np.cuda.Device().synchronize if on_gpu and np else lambda: None

    print(f"{name}\n{'ms':52} {'clrepl':>9}", *(f"{peer:>9}" for peer in peers))
    for row, own in zip(rows, ours):
        arrays = [np.random.random(shape).astype(NUMPY_TYPES[row.type]) for shape in row.shapes] if np else []
        theirs = [milliseconds(work_for(row, arrays), finish, turns) for work_for in peers.values()]
        print(f"{row!s:52} {float(own):9.3f}", *(f"{ms:9.3f}" for ms in theirs), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
