"""BLAS's level 3: routines on matrices."""

from . import _native
from ._types import MathMode, Operand, Scalar


def gemm(
    alpha: Scalar,
    a: Operand,
    b: Operand,
    beta: Scalar,
    c: Operand,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """c = alpha * a @ b + beta * c, for a matrix c or for each of a batch."""
    _native.run("gemm", (alpha, a, b, beta, c), math_mode, device)


def gemmt(
    alpha: Scalar,
    a: Operand,
    b: Operand,
    beta: Scalar,
    c: Operand,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """c = alpha * a @ b + beta * c, for only the triangle that the triangular view c keeps."""
    _native.run("gemmt", (alpha, a, b, beta, c), math_mode, device)


def symm(
    alpha: Scalar,
    a: Operand,
    b: Operand,
    beta: Scalar,
    c: Operand,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """c = alpha * a @ b + beta * c, where a or b is a symmetric or Hermitian view."""
    _native.run("symm", (alpha, a, b, beta, c), math_mode, device)


def syrk(
    alpha: Scalar,
    a: Operand,
    beta: Scalar,
    c: Operand,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """c = alpha * a @ a' + beta * c, where ' transposes, and conjugates if c is Hermitian."""
    _native.run("syrk", (alpha, a, beta, c), math_mode, device)


def syr2k(
    alpha: Scalar,
    a: Operand,
    b: Operand,
    beta: Scalar,
    c: Operand,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """c = p + p' + beta * c, where p = alpha * a @ b', and ' is as in `syrk`."""
    _native.run("syr2k", (alpha, a, b, beta, c), math_mode, device)


def trmm(
    alpha: Scalar,
    a: Operand,
    b: Operand,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """b = alpha * a @ b, for a triangular view a. Transpose both to have it on the right."""
    _native.run("trmm", (alpha, a, b), math_mode, device)


def trsm(
    alpha: Scalar,
    a: Operand,
    b: Operand,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """b = alpha * inverse(a) @ b, for a triangular view a."""
    _native.run("trsm", (alpha, a, b), math_mode, device)
