"""Seeded random expressions, on awkward views and with inf and NaN, agree with NumPy.

The reference runs in the widest type. An element is compared if that, and runs whose every step is
disturbed by a few roundings, agree on it; so nothing is asked of a result that is ill-conditioned.
"""

import os
import random

import numpy as np
import pytest

import temper
from temper import ops

COUNT = int(os.environ.get("TEMPER_TEST_EXPRESSIONS", "30"))
ANY = [np.negative, np.exp, np.sin, np.cos, np.tanh, np.square, np.conj, np.sinh]
REAL = [np.abs, np.sqrt, np.log, np.log1p, np.arctan, np.floor, np.expm1, np.tan, np.arcsin]
REAL += [ops.erf, ops.gelu, ops.sigmoid, ops.silu, ops.rsqrt, lambda x: ops.gelu(x, "tanh")]
OF_TWO = [np.add, np.subtract, np.multiply, np.divide]
OF_TWO_REALS = [np.maximum, np.minimum, np.arctan2, lambda x, y: np.where(x < y, x, -y)]
OF_TWO_REALS += [lambda x, y: abs(x) ** y, lambda x, y: (x >= 0.25) * y]
VIEWS = [lambda x: x.T, lambda x: x[::-1], lambda x: x.reshape(-1), lambda x: x[..., None]]


def awkward(rng, shape, dtype):
    """The same view of random values, on the host and on the device."""
    order = rng.sample(range(len(shape)), len(shape)) if rng.random() < 0.3 else range(len(shape))
    steps = [rng.choice([1, 1, 1, 1, 2, -1]) for _ in shape]
    margin = rng.choice([0, 0, 1])
    sizes = [shape[axis] * abs(step) + margin for axis, step in zip(order, steps, strict=True)]
    numbers = np.random.default_rng(rng.getrandbits(32))
    values = numbers.normal(size=sizes) + 1j * numbers.normal(size=sizes)
    host = np.array(values if np.dtype(dtype).kind == "c" else values.real, dtype)
    if host.dtype.kind == "f" and host.size > 30 and rng.random() < 0.4:
        host.flat[rng.sample(range(host.size), 4)] = [np.inf, -np.inf, np.nan, 0]

    def view(x):
        x = x[(*[slice(margin, None)] * len(shape), ...)]
        return x[(*[slice(None, None, step) for step in steps], ...)].transpose(
            np.argsort(order).tolist()
        )

    return view(host), view(temper.asarray(host))


def random_step(rng, values, is_real):
    """A function, and the places of its arguments."""
    x, y = len(values) - rng.choice([1, 1, 1, 2]), rng.randrange(len(values))
    kind = rng.random()
    if kind < 0.27:
        return rng.choice(ANY + REAL * is_real), [x]
    if kind < 0.62:
        return rng.choice(OF_TWO + OF_TWO_REALS * is_real), [x, y]
    if kind < 0.72:
        return np.matmul, [x, y]
    if kind < 0.8:
        return rng.choice(VIEWS), [x]
    name = rng.choice(["sum", "mean"] + ["max", "min"] * is_real)
    axis = rng.choice([None, -1, -1, 0, (0, -1)])
    keepdims = rng.random() < 0.7
    return lambda a: getattr(np, name)(a, axis=axis, keepdims=keepdims), [x]


def run(steps, results, arguments, disturb=lambda value, function, inputs: value):
    values = list(arguments)
    for function, places in steps:
        inputs = [values[place] for place in places]
        values.append(disturb(function(*inputs), function, inputs))
    return tuple(values[place] for place in results)


def disturber(seed, roundoff, largest):
    numbers = np.random.default_rng(seed)

    def disturb(value, function, inputs):
        value = np.asarray(value)
        size = np.abs(value)
        if function is np.matmul:
            size = np.abs(inputs[0]) @ np.abs(inputs[1])
        elif value.size < inputs[0].size or function is ops.gelu:
            size = size + np.abs(np.nan_to_num(inputs[0], posinf=0, neginf=0)).max()
        noise = numbers.uniform(-8, 8, value.shape) * roundoff * np.nan_to_num(size, posinf=0)
        value = value + noise * (1 + 1j if value.dtype.kind == "c" else 1)
        # What leaves the type's range is uncertain too.
        is_outside = np.isfinite(value) & ((abs(value) > largest) | (abs(value) < 1 / largest))
        return np.where(is_outside & (value != 0), numbers.normal(size=value.shape), value)

    return disturb


@pytest.mark.parametrize("seed", range(COUNT))
@np.errstate(all="ignore")
def test_agrees_with_numpy(seed):
    rng = random.Random(seed)
    dtype = np.dtype(rng.choice(["f4", "f4", "f4", "f8", "c8", "c16", "f2"]))
    is_real = dtype.kind == "f"
    m, n = rng.choice([(5, 5), (37, 64), (130, 7), (24, 24), (3, 1100)])
    shapes = [(m, n), (n,), (m, 1), (n, m), (3, m, n), (2, 1, m, n), (), (2, 3, 1, n)]
    pairs = [awkward(rng, shape, dtype) for shape in [*rng.sample(shapes, 3), (m, n)]]
    wide = [host.astype("f8" if is_real else "c16") for host, _ in pairs]

    steps, values = [], list(wide)
    while len(steps) < 3 + seed % 7:
        function, places = random_step(rng, values, is_real)
        try:
            value = np.asarray(function(*[values[place] for place in places]))
        except (ValueError, IndexError):
            continue
        if value.ndim == 0 and values[places[0]].ndim == 0:  # NumPy lets it have any axis.
            continue
        # A factor of 16 bits is rounded, which this reference does not follow.
        rounds = dtype == "f2" and function is np.matmul and max(places) >= len(wide)
        if value.size < 100_000 and value.ndim < 7 and not rounds:
            steps.append((function, places))
            values.append(value)
    results = sorted({len(values) - 1, rng.randrange(len(values))})

    fused = temper.fuse(lambda *arguments: run(steps, results, arguments))
    actuals = fused(*[on_device for _, on_device in pairs])
    sums = np.finfo(np.result_type(dtype, "f4"))
    others = [run(steps, results, wide, disturber(i, sums.eps, sums.max / 4)) for i in range(6)]
    for i, (actual, place) in enumerate(zip(actuals, results, strict=True)):
        expected = values[place]
        assert (actual.shape, actual.dtype) == (expected.shape, dtype)
        actual = np.asarray(actual)
        spread = np.max([abs(other[i] - expected) for other in others], axis=0)
        is_sound = (spread <= 1e-3 * abs(expected)) & (abs(expected) < np.finfo(dtype).max / 2)
        bound = 8 * spread + 2 * np.finfo(dtype).eps * abs(expected) + np.finfo(dtype).tiny
        assert np.all((abs(actual - expected) <= bound)[is_sound]), fused.explain(*wide)
        if is_real:
            alike = [
                (other[i] == expected) | np.isnan(other[i] + expected * 0j) for other in others
            ]
            is_special = ~np.isfinite(expected) & np.all(alike, axis=0)
            is_special &= np.all(
                [np.isnan(other[i]) == np.isnan(expected) for other in others], axis=0
            )
            np.testing.assert_array_equal(actual[is_special], expected[is_special])
