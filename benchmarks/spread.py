"""Prints a workload of products whose sizes are drawn at random, for `sweep` to measure."""

import argparse
import math
import random
from collections.abc import Iterator

Row = tuple[int, int, int, str, int]  # m, n, k, transposes, batch

MOST_FLOPS = 2e11
MOST_ELEMENTS = 2**27


def size(draw: random.Random, least: float, most: int, multiple: int) -> int:
    value = math.exp(draw.uniform(math.log(least), math.log(most)))
    return max(round(value / multiple), 1) * multiple


def any_product(draw: random.Random) -> Row:
    multiple = 1 if draw.random() < 0.2 else draw.choice((8, 8, 64))
    m, n, k = (size(draw, 16, 16384, multiple) for _ in range(3))
    batch = size(draw, 2, 256, 1) if draw.random() < 0.1 else 1
    return m, n, k, draw.choice(("NN", "NT", "TN", "TT")), batch


def linear_layer(draw: random.Random) -> Row:
    """Weights times tokens, or one of that product's gradients."""
    outputs, inputs = size(draw, 768, 32768, 256), size(draw, 768, 20480, 256)
    transposes = draw.choice(("TN",) * 6 + ("NN", "NT"))
    if transposes == "NT":
        return outputs, inputs, size(draw, 256, 8192, 8), transposes, 1
    return outputs, size(draw, 0.5, 8192, 1), inputs, transposes, 1


def weights_times_tokens(draw: random.Random) -> Row:
    tokens = size(draw, 0.5, draw.choice((32, 8192, 8192)), 1)
    return size(draw, 1024, 40960, 256), tokens, size(draw, 1024, 20480, 256), "TN", 1


def rows(draw: random.Random, only_layers: bool) -> Iterator[Row]:
    kinds = (weights_times_tokens,) if only_layers else (any_product, any_product, linear_layer)
    while True:
        m, n, k, _, batch = row = draw.choice(kinds)(draw)
        if 2 * m * n * k * batch < MOST_FLOPS and (m * k + k * n + m * n) * batch < MOST_ELEMENTS:
            yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--layers", action="store_true", help="only weights times tokens")
    arguments = parser.parse_args()
    print("routine,m,n,k,trans_a,trans_b,batch")
    drawn = rows(random.Random(arguments.seed), arguments.layers)
    for _ in range(arguments.rows):
        m, n, k, transposes, batch = next(drawn)
        print(f"gemm,{m},{n},{k},{transposes[0]},{transposes[1]},{batch}")


if __name__ == "__main__":
    main()
