"""Times programs that know nothing of Temper. Run it as it is, and under `temper run`.

A case is `cupy`, or a model and a mode, such as `gpt2:f32` or `bert:bf16`.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

MODES = ("f32", "bf16", "tf32", "graph", "compile")
BATCH, TOKENS = 8, 512


def timed(step: Callable[[], float], count: int) -> str:
    """The first steps give kernels time to compile. `step` must wait for the device."""
    seconds, results = [], []
    for _ in range(count):
        start = time.perf_counter()
        results.append(step())
        seconds.append(time.perf_counter() - start)
    return (
        f"{1e3 * statistics.median(seconds[-count // 4 :]):.2f} ms, "
        f"the longest after the first {1e3 * max(seconds[1:]):.0f} ms; "
        f"results {results[0]:.6f} to {results[-1]:.6f}"
    )


def model_named(name: str, layers: int) -> Any:
    import transformers

    config = transformers.AutoConfig.for_model(name, num_hidden_layers=layers)
    is_masked = "bert" in name
    kind = transformers.AutoModelForMaskedLM if is_masked else transformers.AutoModelForCausalLM
    return kind.from_config(config).cuda()


def training_step(name: str, mode: str, layers: int) -> Callable[[], float]:
    import torch

    torch.manual_seed(1)
    torch.backends.cuda.matmul.allow_tf32 = mode == "tf32"
    with torch.device("cuda"):
        model = model_named(name, layers).train()
        tokens = torch.randint(1000, 20000, (BATCH, TOKENS))
    optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=True, capturable=True)
    forward = torch.compile(model) if mode == "compile" else model

    def step() -> Any:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, enabled=mode == "bf16"):
            loss = forward(input_ids=tokens, labels=tokens).loss
        loss.backward()
        optimizer.step()
        return loss.detach()

    if mode != "graph":
        return lambda: float(step())
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    with torch.cuda.graph(graph, stream=stream):
        loss = step()
    return lambda: graph.replay() or float(loss)


def run_cupy() -> None:
    import cupy

    cupy.random.seed(1)
    a, b = cupy.random.standard_normal((2, 4096, 4096), dtype=cupy.float32)
    definite = a @ a.T / 4096 + cupy.eye(4096, dtype=cupy.float32)

    def error_of(product: Any, wanted: Any) -> float:
        return float(1e6 * cupy.linalg.norm(product - wanted) / cupy.linalg.norm(wanted))

    def solve() -> float:
        return error_of(definite @ cupy.linalg.solve(definite, b), b)

    def cholesky() -> float:
        factor = cupy.linalg.cholesky(definite)
        return error_of(factor @ factor.T, definite)

    print("cupy matmul:", timed(lambda: float((a @ b)[0, 0]), 1000))
    print("cupy solve, with its error in millionths:", timed(solve, 100))
    print("cupy cholesky, likewise:", timed(cholesky, 100))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Modes: {', '.join(MODES)}")
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--layers", type=int, default=12)
    parser.add_argument("--steps", type=int, default=60)
    arguments = parser.parse_args()
    for case in arguments.cases:
        if case == "cupy":
            run_cupy()
        else:
            name, mode = case.split(":")
            step = training_step(name, mode, arguments.layers)
            print(f"{case}:", timed(step, arguments.steps), flush=True)


if __name__ == "__main__":
    main()
