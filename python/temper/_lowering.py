"""NumPy's functions in terms of an expression's operations."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._trace import OPERATIONS, Tracer, Tracing

# The operations from `negative` on are element-wise, and have NumPy's names.
_DIRECT = {"matmul"} | {
    name for name, code in OPERATIONS.items() if code >= OPERATIONS["negative"]
} - {"scaled"}
_ARGUMENT_COUNTS = {"where": 3}


def _reduction(operation: str) -> Callable[..., Tracer]:
    def reduce(x: Tracer, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Tracer:
        if dtype is not None:
            x = x.astype(dtype)
        axes = [] if axis is None else axis if isinstance(axis, tuple) else [axis]
        if isinstance(axis, tuple) and not axis:
            return x
        integers = [operator.index(each) for each in axes]
        return x.tracing.add(operation, x, integers=integers, keepdims=bool(keepdims))

    return reduce


def _power(x: Tracer, y: Tracer) -> Tracer:
    # The library makes a product of a small constant power.
    is_small = y.argument is not None and type(y.argument[1]) is int and 1 <= y.argument[1] <= 4
    return x.tracing.add("power", x, y.value() if is_small else y)


def _logical(operation: str) -> Callable[..., Tracer]:
    def apply(*arguments: Tracer) -> Tracer:
        if any(argument.dtype != bool for argument in arguments):
            raise TypeError("in a fused function, &, |, ^ and ~ take only booleans")
        return arguments[0].tracing.add(operation, *arguments)

    return apply


def _clip(x: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for limit, function in zip(
        (a_min, min, a_max, max), [np.maximum] * 2 + [np.minimum] * 2, strict=True
    ):
        x = x if limit is None else function(x, limit)
    return x


def _full_like(x: Any, fill_value: Any, dtype: Any = None) -> Any:
    return np.where(x != x, fill_value, fill_value).astype(x.dtype if dtype is None else dtype)


def _norm(x: Any, ord: None = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord is not None:
        raise TypeError(
            "Temper's np.linalg.norm takes no order; it is the root of a sum of squares"
        )
    return np.sqrt(np.square(abs(x * 1.0)).sum(axis, keepdims=keepdims))


def _var(x: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    squares = np.square(abs(x - x.mean(axis, keepdims=True)))
    variance = squares.mean(axis, keepdims=keepdims)
    if not ddof:
        return variance
    count = x.size // max(variance.size, 1)
    return variance * (count / (count - ddof) if count > ddof else math.inf)


def _dot(x: Any, y: Any) -> Any:
    if y.ndim > 2:
        raise TypeError("np.dot takes up to two axes in a fused function; use @")
    return x @ y if x.ndim and y.ndim else x * y


def _expand_dims(x: Any, axis: int) -> Any:
    place = range(x.ndim + 1)[axis]
    return x[(slice(None),) * place + (None,)]


_COMPOSED: dict[str, Callable[..., Any]] = {
    **{name: _reduction(name) for name in ("sum", "mean", "max", "min", "argmax", "argmin")},
    "amax": _reduction("max"),
    "amin": _reduction("min"),
    "any": lambda x, axis=None, keepdims=False: (x != 0).sum(axis, keepdims=keepdims) > 0,
    "all": lambda x, axis=None, keepdims=False: (x == 0).sum(axis, keepdims=keepdims) == 0,
    "var": _var,
    "std": lambda *arguments, **options: np.sqrt(_var(*arguments, **options)),
    "power": _power,
    "positive": lambda x: x.copy(),
    "fabs": abs,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "exp2": lambda x: 2.0**x,
    "log2": lambda x: np.log(x) / math.log(2),
    "log10": lambda x: np.log(x) / math.log(10),
    "isinf": lambda x: (abs(x.real) == math.inf) | (abs(x.imag) == math.inf),
    "isfinite": lambda x: (abs(x.real) < math.inf) & (abs(x.imag) < math.inf),
    "greater": lambda x, y: np.less(y, x),
    "greater_equal": lambda x, y: np.less_equal(y, x),
    "logical_xor": lambda x, y: (x != 0) != (y != 0),
    "bitwise_and": _logical("logical_and"),
    "bitwise_or": _logical("logical_or"),
    "bitwise_xor": _logical("not_equal"),
    "invert": _logical("logical_not"),
    "sign": lambda x: np.where(x > 0, 1, np.where(x < 0, -1, x)),
    "trunc": lambda x: np.where(x < 0, np.ceil(x), np.floor(x)),
    "fmax": lambda x, y: np.where((x > y) | (y != y), x, y),
    "fmin": lambda x, y: np.where((x < y) | (y != y), x, y),
    "angle": lambda x: np.arctan2(x.imag, x.real),
    "vdot": lambda x, y: np.conjugate(x).ravel() @ y.ravel(),
    "clip": _clip,
    "norm": _norm,
    "count_nonzero": lambda x, axis=None, keepdims=False: (x != 0).sum(axis, keepdims=keepdims),
    "full_like": _full_like,
    "zeros_like": lambda x, dtype=None: _full_like(x, 0, dtype),
    "ones_like": lambda x, dtype=None: _full_like(x, 1, dtype),
    "dot": _dot,
    "outer": lambda x, y: x.reshape(-1, 1) * y.reshape(1, -1),
    "astype": lambda x, dtype: x.astype(dtype),
    "copy": lambda x: x.copy(),
    "expand_dims": _expand_dims,
}


def lowered(tracing: Tracing, name: str, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
    if name in _COMPOSED:
        is_binary = name == "power" or name.startswith("bitwise")
        given = [tracing.tracer_of(each) for each in arguments] if is_binary else arguments
        return _COMPOSED[name](*given, **options)
    if name not in _DIRECT:
        raise TypeError(f"Temper has no np.{name}")
    if options or len(arguments) != _ARGUMENT_COUNTS.get(name, len(arguments)):
        raise TypeError(f"Temper's np.{name} takes only its arrays")
    return tracing.add(name, *arguments)
