"""Times the calls of a process that meets every count of tokens for the first time.

Run it twice with a new TEMPER_CACHE_DIR: first the cache is empty, and then it is warm.
"""

import statistics
import time

import torch

import temper

LAYERS = ((6144, 4096), (4096, 4096), (28672, 4096), (4096, 14336))
TOKENS = range(1, 2046, 7)


def main() -> None:
    weights = [torch.randn(shape, device="cuda", dtype=torch.bfloat16) for shape in LAYERS]
    inputs = torch.randn(TOKENS[-1] * 14336, device="cuda", dtype=torch.bfloat16)
    outputs = torch.empty(TOKENS[-1] * 28672, device="cuda", dtype=torch.bfloat16)
    for name, matmul in (("Temper", temper.matmul), ("PyTorch", torch.matmul)):
        seconds = []
        for tokens in TOKENS:
            for w in weights:
                x = inputs[: tokens * w.shape[1]].view(tokens, -1)
                y, turned = outputs[: tokens * w.shape[0]].view(tokens, -1), w.T
                torch.cuda.synchronize()
                start = time.perf_counter()
                matmul(x, turned, out=y)
                seconds.append(time.perf_counter() - start)
        print(
            f"{name}: {sum(seconds):.2f} s in {len(seconds)} calls; "
            f"the median is {1e3 * statistics.median(seconds):.3f} ms, "
            f"and the longest {1e3 * max(seconds):.0f} ms"
        )


if __name__ == "__main__":
    main()
