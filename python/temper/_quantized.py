"""Factors that a product decodes as it reads them."""

from typing import Any, Literal, NamedTuple

from . import _native
from ._native import View
from ._types import AnyArray


class Scaled(NamedTuple):
    """What `scaled` makes of two arrays."""

    values: Any
    scales: Any


def quantized(blocks: AnyArray, format: Literal["q8_0", "q4_0", "q4_k", "mxfp4"]) -> View:
    """The matrix whose rows are ggml's blocks, from their bytes as uint8, as a GGUF file has them.

    A product sums along those rows, so on its right the matrix must be `transposed`.
    """
    return _native.quantized(blocks, format)


def scaled(values: Any, scales: Any) -> Any:
    """An array of fp8 or int8 times its scales, for `matmul` or within a fused function.

    Along each axis, `scales` has one element, one for each value, or one for each 128 values. Along
    the axis that is summed it cannot have one for each value. A number scales all.
    """
    tracing = getattr(values, "tracing", None)
    return Scaled(values, scales) if tracing is None else tracing.add("scaled", values, scales)
