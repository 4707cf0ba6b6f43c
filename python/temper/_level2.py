"""BLAS's level 2: routines on a matrix and vectors."""

from . import _native
from ._types import Operand, Scalar


def gemv(
    alpha: Scalar, a: Operand, x: Operand, beta: Scalar, y: Operand, *, device: str | None = None
) -> None:
    """y = alpha * a @ x + beta * y, for a general or banded a, or for a batch."""
    _native.run("gemv", (alpha, a, x, beta, y), "standard", device)


def symv(
    alpha: Scalar, a: Operand, x: Operand, beta: Scalar, y: Operand, *, device: str | None = None
) -> None:
    """y = alpha * a @ x + beta * y, for a symmetric or Hermitian view a."""
    _native.run("symv", (alpha, a, x, beta, y), "standard", device)


def trmv(a: Operand, x: Operand, *, device: str | None = None) -> None:
    """x = a @ x, for a triangular view a."""
    _native.run("trmv", (a, x), "standard", device)


def trsv(a: Operand, x: Operand, *, device: str | None = None) -> None:
    """x = inverse(a) @ x, for a triangular view a."""
    _native.run("trsv", (a, x), "standard", device)


def ger(alpha: Scalar, x: Operand, y: Operand, a: Operand, *, device: str | None = None) -> None:
    """a += alpha * outer(x, y). Use `conjugated(y)` for gerc."""
    _native.run("ger", (alpha, x, y, a), "standard", device)


def syr(alpha: Scalar, x: Operand, a: Operand, *, device: str | None = None) -> None:
    """a += alpha * outer(x, x), for a symmetric view a, or outer(x, conj(x)) if Hermitian."""
    _native.run("syr", (alpha, x, a), "standard", device)


def syr2(alpha: Scalar, x: Operand, y: Operand, a: Operand, *, device: str | None = None) -> None:
    """a += p + p', where p = alpha * x y', and ' transposes, and conjugates if a is Hermitian."""
    _native.run("syr2", (alpha, x, y, a), "standard", device)
