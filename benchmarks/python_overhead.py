"""What Python adds to a small product on a CUDA device, with PyTorch and with CuPy.

python benchmarks/python_overhead.py build/test/lib/libnative_calls.so
"""

import argparse
import ctypes
import importlib.util
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import temper

ORDER = 32  # One launch, which the device finishes sooner than the host enqueues the next.
CALLS = 200
ROUNDS = 101
NATIVE = "the native call"

Action = Callable[[], object]


@dataclass
class Library:
    name: str
    stream: int
    matrices: list[Any]
    addresses: list[int]
    synchronize: Action
    parts: dict[str, Action]
    """What Temper asks of the library, and the library's own product."""


def open_torch() -> Library:
    import torch

    stream = torch.cuda.Stream()
    torch.cuda.set_stream(stream)
    a, b, c = matrices = [torch.ones(ORDER, ORDER, device="cuda") for _ in range(3)]
    parts = {
        "allocating a result": lambda: a.new_empty((ORDER, ORDER)),
        "an operand's flags": lambda: (a.requires_grad, a.is_neg()),
        "marking an output": lambda: torch.autograd.graph.increment_version(c),
        "its own matmul(a, b)": lambda: torch.matmul(a, b),
    }
    addresses = [matrix.data_ptr() for matrix in matrices]
    name = f"PyTorch {torch.__version__}"
    return Library(name, stream.cuda_stream, matrices, addresses, stream.synchronize, parts)


def open_cupy() -> Library:
    import cupy

    stream = cupy.cuda.Stream(non_blocking=True).use()
    a, b, _ = matrices = [cupy.ones((ORDER, ORDER), "float32") for _ in range(3)]
    parts = {
        "allocating a result": lambda: cupy.empty((ORDER, ORDER), a.dtype),
        "an operand's layout": lambda: (a.shape, a.strides, a.dtype, a.data.ptr),
        "the current stream": lambda: cupy.cuda.get_current_stream(0).ptr,
        "its own matmul(a, b)": lambda: cupy.matmul(a, b),
    }
    addresses = [matrix.data.ptr for matrix in matrices]
    name = f"CuPy {cupy.__version__}"
    return Library(name, stream.ptr, matrices, addresses, stream.synchronize, parts)


def repeated(call: Action) -> Action:
    def loop() -> None:
        for _ in range(CALLS):
            call()

    return loop


def median_microseconds(loops: dict[str, Action], synchronize: Action) -> dict[str, float]:
    """The host's time for one call of each loop. The loops take turns."""
    times: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(ROUNDS):
        for name, loop in loops.items():
            start = time.perf_counter()
            loop()
            times[name].append(1e6 * (time.perf_counter() - start) / CALLS)
            synchronize()
    return {name: statistics.median(rounds) for name, rounds in times.items()}


def report(library: Library, native: ctypes.CDLL) -> None:
    def native_loop() -> None:
        words = (library.stream, *library.addresses, ORDER, CALLS)
        if not native.enqueue_products(*words):
            raise SystemExit(1)

    a, b, c = library.matrices
    fused = temper.fuse(lambda x, y, factor: x @ y * factor)
    calls: dict[str, Action] = {
        "gemm(1, a, b, 0, c)": lambda: temper.gemm(1, a, b, 0, c),
        "matmul(a, b, c)": lambda: temper.matmul(a, b, c),
        "matmul(a, b)": lambda: temper.matmul(a, b),
        "fused a @ b * 2, out=c": lambda: fused(a, b, 2, out=c),
        "fused a @ b * 2": lambda: fused(a, b, 2),
    }
    parts = {"a gemm with nothing to launch": lambda: temper.gemm(0, a, b, 1, c), **library.parts}
    loops = {NATIVE: native_loop} | {name: repeated(call) for name, call in (calls | parts).items()}
    times = median_microseconds(loops, library.synchronize)

    print(f"{library.name}: microseconds, the median of {ROUNDS} rounds of {CALLS} calls")
    for name, microseconds in times.items():
        added = f"  Python adds {microseconds - times[NATIVE]:.2f}" if name in calls else ""
        print(f"  {name:<30}{microseconds:7.2f}{added}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("native_calls", help="the path of libnative_calls.so")
    native = ctypes.CDLL(parser.parse_args().native_calls)
    native.enqueue_products.argtypes = [ctypes.c_void_p] * 4 + [ctypes.c_int64] * 2
    native.enqueue_products.restype = ctypes.c_bool
    for module, open_library in (("torch", open_torch), ("cupy", open_cupy)):
        if importlib.util.find_spec(module) is None:
            print(f"{module} is not installed")
        else:
            report(open_library(), native)


if __name__ == "__main__":
    main()
