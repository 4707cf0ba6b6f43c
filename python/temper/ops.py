"""Functions that NumPy lacks, for fused functions and for arrays on their own.

On NumPy's arrays they compute on the host, so that an undecorated function is its own reference.
"""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from ._fuse import expression
from ._methods import ArrayMethods

__all__ = ["erf", "gelu", "rsqrt", "sigmoid", "silu"]


def _apply(name: str, x: Any, on_host: Callable[[Any], Any]) -> Any:
    if isinstance(x, ArrayMethods):
        return x._call(name, (x,), {})
    if not isinstance(x, np.ndarray | np.generic | int | float | complex):
        return expression(name, (), x)
    given = np.asarray(x)
    dtype = np.result_type(given.dtype, np.float16) if given.dtype.kind in "biu" else given.dtype
    with np.errstate(over="ignore", invalid="ignore"):
        result = on_host(given.astype(np.complex128 if dtype.kind == "c" else np.float64))
    result = np.asarray(result).astype(dtype)[()]
    return result if isinstance(x, np.ndarray | np.generic) else result.item()


def _each(function: Callable[[float], float], x: Any) -> Any:
    return np.vectorize(function, otypes=[float])(x)


def _sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def _gelu(x: Any) -> Any:
    return np.maximum(x, -40) * _each(math.erfc, -x / math.sqrt(2)) / 2


def _gelu_tanh(x: Any) -> Any:
    return x * _sigmoid(2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))


def erf(x: Any) -> Any:
    """The error function."""
    return _apply("erf", x, lambda x: _each(math.erf, x))


def gelu(x: Any, approximate: Literal["none", "tanh"] = "none") -> Any:
    """x times the normal distribution's share below x, or GPT-2's approximation of that."""
    if approximate not in ("none", "tanh"):
        raise ValueError(f"approximate is {approximate!r}; it must be 'none' or 'tanh'")
    return _apply("gelu", x, _gelu) if approximate == "none" else _apply("gelu_tanh", x, _gelu_tanh)


def rsqrt(x: Any) -> Any:
    """1 / sqrt(x)."""
    return _apply("rsqrt", x, lambda x: 1 / np.sqrt(x))


def sigmoid(x: Any) -> Any:
    """1 / (1 + exp(-x))."""
    return _apply("sigmoid", x, _sigmoid)


def silu(x: Any) -> Any:
    """x * sigmoid(x)."""
    return _apply("silu", x, lambda x: x * _sigmoid(x))
