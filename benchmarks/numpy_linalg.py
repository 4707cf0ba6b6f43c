"""Times NumPy's own linear algebra in f64. Run it plainly, and then under `temper run`."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--order", type=int, default=4096)
    parser.add_argument("--calls", type=int, default=3)
    arguments = parser.parse_args()
    order = arguments.order
    a, b = np.random.default_rng(1).standard_normal((2, order, order))
    definite = a + a.T + 4 * order**0.5 * np.eye(order)
    x = b[0]

    # Each has a call, and its result's residual on a vector.
    cases: dict[str, tuple[Callable[[], Any], Callable[[Any], Any]]] = {
        "matmul": (lambda: a @ b, lambda c: c @ x - a @ (b @ x)),
        "solve": (lambda: np.linalg.solve(a, x), lambda y: a @ y - x),
        "inv": (lambda: np.linalg.inv(a), lambda inverse: a @ (inverse @ x) - x),
        "cholesky": (lambda: np.linalg.cholesky(definite), lambda c: c @ (c.T @ x) - definite @ x),
        "qr": (lambda: np.linalg.qr(a), lambda qr: qr[0] @ (qr[1] @ x) - a @ x),
    }
    for name, (call, residual) in cases.items():
        seconds = []
        for _ in range(arguments.calls):
            start = time.perf_counter()
            result = call()
            seconds.append(f"{time.perf_counter() - start:.3f}")
        print(f"{name:9}{' '.join(seconds)} s, residual {abs(residual(result)).max():.0e}")


if __name__ == "__main__":
    main()
