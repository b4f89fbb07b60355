"""Times clrepl's operations on whole arrays beside CuPy's on a GPU, or PyOpenCL's on a CPU."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

Times = dict[str, float]
Work = dict[str, tuple[int, Callable[[], object]]]  # the turns in a round, and one turn

GPU_TARGETS = {"2x+y*z": "0.74 ms", "sum": "0.19 ms", "dot": "0.38 ms", "scan": "0.65 ms", "sort": "10 ms"}  # on an H100
CPU_TARGETS = {"2x+y*z": "3 times", "sum": "2 times", "dot": "2 times", "scan": "2 times", "sort": "1 time"}
ROUNDS = 5
PATIENCE = 3  # seconds, after which a slow operation gets no more rounds


def measure(work: Work, finish: Callable[[], object]) -> Times:
    times: Times = {}
    for name, (turns, run) in work.items():
        if turns > 1:
            run()
        rounds: list[float] = []
        while len(rounds) < ROUNDS and sum(rounds) < PATIENCE:
            finish()
            start = time.perf_counter()
            for _ in range(turns):
                run()
            finish()
            rounds.append(time.perf_counter() - start)
        times[name] = min(rounds) / turns * 1e3
    return times


def time_cupy(n: int) -> Times:
    import cupy

    x, y, z = (cupy.random.random(n, dtype=cupy.float32) for _ in range(3))

    @cupy.fuse()
    def fused(x: cupy.ndarray, y: cupy.ndarray, z: cupy.ndarray) -> cupy.ndarray:
        return 2 * x + y * z

    return measure({
        "2x+y*z": (10, lambda: 2 * x + y * z),
        "2x+y*z fused": (10, lambda: fused(x, y, z)),
        "sum": (10, x.sum),
        "sum, fetched": (10, lambda: float(x.sum())),
        "dot": (10, lambda: (x * y).sum()),
        "scan": (10, x.cumsum),
        "filter": (4, lambda: x[x < 0.5]),
        "sort": (2, lambda: cupy.sort(x)),
        "copy": (10, lambda: cupy.copyto(z, x)),
    }, cupy.cuda.Device().synchronize)


def time_pyopencl(n: int) -> Times:
    import numpy
    import pyopencl
    from pyopencl import algorithm, array

    cpus = [d for p in pyopencl.get_platforms() for d in p.get_devices() if d.type & pyopencl.device_type.CPU]
    queue = pyopencl.CommandQueue(pyopencl.Context(cpus[:1]))
    x, y, z = (array.to_device(queue, numpy.random.default_rng(seed).random(n, numpy.float32)) for seed in range(3))
    # The bits of floats that are not negative sort as the floats do.
    sort = algorithm.RadixSort(queue.context, "float *x", key_expr="as_uint(x[i])", sort_arg_names=["x"])
    sort(x[:2**16], key_bits=32)  # builds it; a round of one turn is too slow to warm up in full
    return measure({
        "2x+y*z": (2, lambda: 2 * x + y * z),
        "sum": (10, lambda: array.sum(x)),
        "dot": (10, lambda: array.dot(x, y)),
        "scan": (2, lambda: array.cumsum(x)),
        "sort": (1, lambda: sort(x, key_bits=32)),
    }, queue.finish)


def main(clrepl: str) -> None:
    def ask(*args: str) -> list[str]:
        return subprocess.run([clrepl, *args], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()

    name, kind = ask("-e", "(for ([key '(name type)]) (displayln (info (current-device) key)))")
    power, peer, time_peer, targets = (27, "CuPy", time_cupy, GPU_TARGETS) if "GPU" in kind else (24, "PyOpenCL", time_pyopencl, CPU_TARGETS)
    ours = {key: float(value) for key, value in map(str.split, ask(str(Path(__file__).with_name("arrays.clscript")), str(2**power)))}
    try:
        theirs = time_peer(2**power)
    except ImportError as error:
        print(f"Skipping {peer}: {error}")
        theirs = {}

    print(f"{name}, 2^{power} floats\n{'ms':14} {'clrepl':>9} {peer:>9} {'speed-up':>9}  target")
    for row in ["2x+y*z", "2x+y*z fused", "sum", "sum, fetched", "reduce", "dot", "scan", "filter", "sort", "copy"]:
        own = ours[row.split()[0].rstrip(",")]
        if row in theirs:
            print(f"{row:14} {own:9.3f} {theirs[row]:9.3f} {theirs[row] / own:9.2f}  {targets.get(row, '')}")
        elif row in ours:
            print(f"{row:14} {own:9.3f} {'':19}  {targets.get(row, '')}")
    copy = min(ours["copy"], theirs.get("copy", ours["copy"]))
    print(f"2x+y*z has {2 * copy / ours['2x+y*z']:.2f} of the faster copy's bandwidth (target on a GPU: 0.97)")
    print(f"The sum is within {ours['sum-error']:.1e} of the double one (target: 1e-6)")
    for row, call in [("small-map", "array-map"), ("small-map!", "array-map!")]:
        print(f"A small {call} takes {ours[row] * 1e3:.2f} us, {ours[row] / ours['launch']:.2f} times a launch's "
              f"{ours['launch'] * 1e3:.2f} (target: 2)")


if __name__ == "__main__":
    main(sys.argv[1])
