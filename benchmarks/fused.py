"""Times fused expressions: beside PyTorch's own kernels on an NVIDIA GPU, or else beside NumPy.

On the GPU, calls queue up behind large copies, so that the host's pace does not count. Operands
rotate through more memory than any cache holds.
"""

import argparse
import functools
import math
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import temper
from temper import ops

MIB = 2**20
COPIES = 16  # Of 1 GiB each.
Call = Callable[[], Any]


@temper.fuse
def linear_gelu(x: Any, w: Any, bias: Any) -> Any:
    return ops.gelu(x @ w.T + bias)


@temper.fuse
def chain(x: Any, y: Any) -> Any:
    return np.sqrt(abs(np.maximum((x * y + 1) * 0.5 - y, x) * x + y)) - 2


@temper.fuse
def softmax(x: Any) -> Any:
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


@temper.fuse
def layer_norm(x: Any, gain: Any, bias: Any) -> Any:
    x = x - x.mean(axis=-1, keepdims=True)
    return x * ops.rsqrt((x * x).mean(axis=-1, keepdims=True) + 1e-5) * gain + bias


def seconds_of(calls: Sequence[Call], wait: Call, count: int) -> float:
    """The median of five rounds, after one that warms up."""
    rounds = []
    for _ in range(6):
        start = time.perf_counter()
        for i in range(count):
            calls[i % len(calls)]()
        wait()
        rounds.append((time.perf_counter() - start) / count)
    return statistics.median(rounds[1:])


def device_seconds_of(calls: Sequence[Call], wait: Call, copy: Call) -> float:
    """What the calls add to the time of the copies that they wait behind."""
    count = 200

    def behind_copies(count: int) -> None:
        for _ in range(COPIES):
            copy()
        for i in range(count):
            calls[i % len(calls)]()
        wait()

    both, alone = (seconds_of([functools.partial(behind_copies, n)], wait, 1) for n in (count, 0))
    return (both - alone) / count


@functools.cache
def own_copy(device: str) -> Call:
    source = temper.asarray(np.zeros(256 * MIB, np.float32), device=device)
    return functools.partial(temper.fuse(lambda x: x + 1), source, out=source.copy())


@functools.cache
def normal(*shape: int) -> Any:
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def own_seconds(fused: Any, inputs: Sequence[Any], dtype: str, device: str, sets: int) -> float:
    first = [temper.asarray(each, dtype, device=device) for each in inputs]
    arrays = [[each.copy() for each in first] for _ in range(sets)]
    outputs = [fused(*each) for each in arrays]
    calls = [functools.partial(fused, *a, out=o) for a, o in zip(arrays, outputs, strict=True)]
    return device_seconds_of(calls, outputs[0].wait, own_copy(device))


def compare(title: str, cases: Sequence[Any], devices: Sequence[str]) -> None:
    """A case is a fused function, PyTorch's like it, the inputs' shapes, and their type."""
    import torch

    copy = torch.zeros(256 * MIB, device="cuda").clone
    ratios: list[list[float]] = []
    for fused, peer, shapes, dtype in cases:
        inputs = [normal(math.prod(shape)).reshape(shape) for shape in shapes]
        sets = math.ceil(256 * MIB / sum(each.size * 2 for each in inputs))
        kind = getattr(torch, dtype)
        first = [torch.from_numpy(each).to("cuda", kind) for each in inputs]
        tensors = [[each.clone() for each in first] for _ in range(sets)]
        calls = [functools.partial(peer, *each) for each in tensors]
        theirs = device_seconds_of(calls, torch.cuda.synchronize, copy)
        ours = [own_seconds(fused, inputs, dtype, device, sets) for device in devices]
        ratios.append([theirs / each for each in ours])
        times = " ".join(f"{each * 1e6:8.1f}" for each in (theirs, *ours))
        print(f"{fused.__name__:12} {dtype:9} {shapes[0]!s:16} {times} us", flush=True)
    means = [f"{statistics.geometric_mean(each):.2f}" for each in zip(*ratios, strict=True)]
    print(f"{title}, PyTorch's time over Temper's: {', '.join(means)}\n")


def on_gpu(devices: Sequence[str]) -> None:
    import torch

    def by_cublaslt(x: Any, w: Any, bias: Any) -> Any:
        return torch._addmm_activation(bias, x, w.T, use_gelu=True)

    def peer_norm(x: Any, gain: Any, bias: Any) -> Any:
        return torch.nn.functional.layer_norm(x, gain.shape, gain, bias)

    print("Times of PyTorch, then of", " and ".join(devices))
    products = ((4096, 768, 3072), (512, 4096, 14336), (16, 4096, 14336))
    shapes = [[(m, k), (n, k), (n,)] for m, k, n in products]
    compare("Bias and GELU", [(linear_gelu, by_cublaslt, s, "bfloat16") for s in shapes], devices)

    count = 64 * MIB
    own = temper.fuse(lambda x: chain.__wrapped__(x, x))
    compare("Ten operations, against a copy", [(own, torch.clone, [(count,)], "float32")], devices)
    for dtype in ("float32", "bfloat16"):
        rows = [(count // 2 // n, n) for n in (512, 1024, 2048, 4096, 8192, 16384)]
        peer = functools.partial(torch.softmax, dim=-1)
        compare("Softmax", [(softmax, peer, [s], dtype) for s in rows], devices)
        compare(
            "Layer norm", [(layer_norm, peer_norm, [s, s[1:], s[1:]], dtype) for s in rows], devices
        )


def on_cpu(device: str) -> None:
    x, y = normal(2, 16 * MIB)
    own = [temper.asarray(each, device=device) for each in (x, y)]
    out = chain(*own)
    for title, call in (
        ("NumPy", lambda: chain.__wrapped__(x, y)),
        ("Temper, on its own arrays", lambda: chain(*own)),
        ("Temper, on NumPy's arrays", lambda: chain(x, y, device=device)),
    ):
        print(f"Ten operations, {title}: {seconds_of([call], out.wait, 3) * 1e3:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="+", help="cuda:0 and opencl:0, or cpu")
    devices = parser.parse_args().devices
    on_cpu("cpu") if devices == ["cpu"] else on_gpu(devices)


if __name__ == "__main__":
    main()
