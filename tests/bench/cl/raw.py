"""The calls of raw.clscript, from PyOpenCL on its fast path. CLREPL_DEVICE=gpu or cpu chooses the device."""

import os
import timeit
from collections.abc import Callable

import numpy as np
import pyopencl as cl

ROUNDS, LAUNCHES, SIZE = 15, 5000, 64 << 20
SOURCE = "kernel void axpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }"


def find_device() -> cl.Device:
    types = {"gpu": cl.device_type.GPU, "cpu": cl.device_type.CPU}
    wanted = types.get(os.environ.get("CLREPL_DEVICE", ""), cl.device_type.ALL)
    return next(d for p in cl.get_platforms() for d in p.get_devices() if d.type & wanted)


def best_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=ROUNDS))


def main() -> None:
    context = cl.Context([find_device()])
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build().axpy
    kernel.set_scalar_arg_dtypes([np.float32, None, None])
    host = np.full(SIZE, 0, np.uint8)
    x, y, large = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host[:n]) for n in (256, 256, SIZE))

    def launch() -> None:
        for i in range(LAUNCHES):
            kernel(queue, (64,), None, i, x if i % 2 else y, y if i % 2 else x)
            if i % 100 == 99:
                queue.finish()

    print(f"launch {best_seconds(launch) / LAUNCHES * 1e6:.2f} us")
    print(f"upload {SIZE / best_seconds(lambda: cl.enqueue_copy(queue, large, host)) / 1e9:.2f} GB/s")
    print(f"download {SIZE / best_seconds(lambda: cl.enqueue_copy(queue, host, large)) / 1e9:.2f} GB/s")


if __name__ == "__main__":
    main()
