"""Routines beyond BLAS."""

import sys
from dataclasses import KW_ONLY, dataclass
from typing import Any

from . import _native
from ._quantized import Scaled
from ._types import MathMode, Operand, Scalar


def matmul(
    a: Operand | Scaled,
    b: Operand | Scaled,
    out: Operand | None = None,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> Any:
    """Return a @ b, as numpy.matmul does: for vectors, matrices, and batches that broadcast.

    a and b have one type, which is the result's, but int8 gives int32. The result is `out`, or a
    new array of their library, beside them. For 16-bit inputs, `out` may be float32.
    On PyTorch's tensors, and without `out`, it is the operator temper::matmul, with derivatives.

    A factor may also be fp8, `quantized` or `scaled`. The result then has the other's type, or is
    bfloat16 if both are fp8; `out` may be float16, bfloat16 or float32.
    """
    if isinstance(a, Scaled) or isinstance(b, Scaled):
        from ._fuse import scaled_product

        factors = [x if isinstance(x, Scaled) else (x, None) for x in (a, b)]
        return scaled_product(*factors[0], *factors[1], out=out, math_mode=math_mode, device=device)
    torch = sys.modules.get("torch")
    if out is None and torch and isinstance(a, torch.Tensor) and isinstance(b, torch.Tensor):
        from . import _torch

        return _torch.matmul(a, b, math_mode, device)
    return _native.matmul(a, b, out, math_mode, device)


@dataclass(frozen=True)
class Window:
    """How a convolution's kernel moves over an image. Each pair is (height, width).

    An image is a matrix with a row for each pixel and a column for each channel. Its patches have a
    row for each position of the kernel, and a column for each tap on each channel. `flipped`
    reverses the taps, for a convolution and not a cross-correlation.
    """

    image: tuple[int, int]
    kernel: tuple[int, int]
    _: KW_ONLY
    padding: tuple[int, int] = (0, 0)
    stride: tuple[int, int] = (1, 1)
    dilation: tuple[int, int] = (1, 1)
    flipped: bool = False


def omatcopy(alpha: Scalar, a: Operand, b: Operand, *, device: str | None = None) -> None:
    """b = alpha * a. Transpose a to transpose it."""
    _native.run("omatcopy", (alpha, a, b), "standard", device)


def hadamard(
    alpha: Scalar, x: Operand, y: Operand, beta: Scalar, z: Operand, *, device: str | None = None
) -> None:
    """z = alpha * x * y + beta * z, element by element, for vectors or matrices."""
    _native.run("hadamard", (alpha, x, y, beta, z), "standard", device)


def im2col(window: Window, image: Operand, patches: Operand, *, device: str | None = None) -> None:
    """Write out the patches of an image."""
    _native.run("im2col", (window, image, patches), "standard", device)


def col2im(window: Window, patches: Operand, image: Operand, *, device: str | None = None) -> None:
    """Add each element of the patches to the pixel that `im2col` takes it from."""
    _native.run("col2im", (window, patches, image), "standard", device)


def convgemm(
    window: Window,
    images: Operand,
    kernels: Operand,
    result: Operand,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """result = patches @ kernels, for the patches of an image, or of each of a batch."""
    _native.run("convgemm", (window, images, kernels, result), math_mode, device)
