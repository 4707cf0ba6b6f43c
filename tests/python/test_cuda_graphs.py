"""Calls are captured in CUDA graphs, first calls too, and replay rightly."""

import pytest

from libraries import Torch

PRELUDE = """
import numpy as np, temper, torch

def integers(*shape, dtype=torch.float32):
    return torch.randint(-2, 3, shape, device="cuda").to(dtype)

@temper.fuse
def centred_product(x, w):
    y = x @ w
    return (y - y.max(axis=0, keepdims=True)) @ w.T

class Step:
    \"""Uses scratch memory, stream-K's flags, tables of offsets, and temporaries of any size.\"""

    def __init__(self):
        self.inputs = [integers(32, 60000), integers(60000, 32), integers(3, 1, 40, 24),
                       integers(1, 5, 24, 16), integers(140000, 64), integers(64, 64),
                       integers(1160, 8192, dtype=torch.bfloat16),
                       integers(8192, 2056, dtype=torch.bfloat16)]

    def run(self):
        a, b, c, d, x, w, p, q = self.inputs
        self.outputs = [temper.matmul(a, b), temper.matmul(c, d), centred_product(x, w),
                        temper.matmul(p, q)]

    def renew(self):
        for tensor in self.inputs:
            tensor.copy_(integers(*tensor.shape))

    def check(self):
        a, b, c, d, x, w, p, q = (tensor.double() for tensor in self.inputs)
        wanted = [a @ b, c @ d, (x @ w - (x @ w).amax(0)) @ w.T, p @ q]
        for output, exact in zip(self.outputs, wanted):
            assert torch.equal(output, exact.to(output.dtype))
"""


@pytest.fixture
def run_with_empty_cache(run_python, tmp_path):
    Torch("cuda")  # Skips without it.
    return lambda program: run_python(PRELUDE + program, TEMPER_CACHE_DIR=str(tmp_path))


def test_graphs_replay_beside_each_other_and_beside_later_calls(run_with_empty_cache):
    program = """
steps, graphs = [Step() for _ in range(3)], [torch.cuda.CUDAGraph() for _ in range(2)]
streams = [torch.cuda.Stream() for _ in steps]
for step, graph in zip(steps, graphs):
    with torch.cuda.graph(graph, stream=streams[2]):
        step.run()
for turn in range(4):
    for step in steps:
        step.renew()
    torch.cuda.synchronize()
    for stream, work in zip(streams, [graphs[0].replay, graphs[1].replay, steps[2].run]):
        with torch.cuda.stream(stream):
            for _ in range(5):
                work()
    torch.cuda.synchronize()
    for step in steps:
        step.check()
print("right")
"""
    assert run_with_empty_cache(program) == "right\n"
