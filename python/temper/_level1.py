"""BLAS's level 1: routines on vectors."""

from typing import Any

from . import _native
from ._types import Operand, Scalar


def rotg(a: Operand, b: Operand, c: Operand, s: Operand, *, device: str | None = None) -> None:
    """Find the rotation that takes (a, b) to (r, 0). Each is an array of one number.

    a receives r, and c and s the rotation, which `rot` can take as they are.
    """
    _native.run("rotg", (a, b, c, s), "standard", device)


def rotmg(
    d1: Operand,
    d2: Operand,
    x1: Operand,
    y1: Operand,
    parameters: Operand,
    *,
    device: str | None = None,
) -> None:
    """The same as `rotg` without square roots. `parameters` receives five numbers."""
    _native.run("rotmg", (d1, d2, x1, y1, parameters), "standard", device)


def rot(x: Operand, y: Operand, c: Scalar, s: Scalar, *, device: str | None = None) -> None:
    """(x, y) = (c * x + s * y, c * y - conj(s) * x)."""
    _native.run("rot", (x, y, c, s), "standard", device)


def rotm(x: Operand, y: Operand, parameters: Operand, *, device: str | None = None) -> None:
    """Apply the rotation that `rotmg` found."""
    _native.run("rotm", (x, y, parameters), "standard", device)


def swap(x: Operand, y: Operand, *, device: str | None = None) -> None:
    """Exchange the elements of x and y."""
    _native.run("swap", (x, y), "standard", device)


def scal(alpha: Scalar, x: Operand, *, device: str | None = None) -> None:
    """x = alpha * x."""
    _native.run("scal", (alpha, x), "standard", device)


def copy(x: Operand, y: Operand, *, device: str | None = None) -> None:
    """y = x."""
    _native.run("copy", (x, y), "standard", device)


def axpy(alpha: Scalar, x: Operand, y: Operand, *, device: str | None = None) -> None:
    """y += alpha * x, for a vector y or for each of a batch."""
    _native.run("axpy", (alpha, x, y), "standard", device)


def dot(x: Operand, y: Operand, result: Operand | None = None, *, device: str | None = None) -> Any:
    """Return the sum of x * y. Use `conjugated(x)` for dotc, and a float64 result for dsdot."""
    return _native.run("dot", (x, y, result), "standard", device)


def sdsdot(
    addend: Scalar,
    x: Operand,
    y: Operand,
    result: Operand | None = None,
    *,
    device: str | None = None,
) -> Any:
    """Return addend plus the sum of x * y, for float32 vectors, summed in float64."""
    return _native.run("sdsdot", (addend, x, y, result), "standard", device)


def nrm2(x: Operand, result: Operand | None = None, *, device: str | None = None) -> Any:
    """Return the Euclidean norm, without overflow or underflow on the way."""
    return _native.run("nrm2", (x, result), "standard", device)


def asum(x: Operand, result: Operand | None = None, *, device: str | None = None) -> Any:
    """Return the sum of the magnitudes of all real and imaginary parts."""
    return _native.run("asum", (x, result), "standard", device)


def sum(x: Operand, result: Operand | None = None, *, device: str | None = None) -> Any:
    """Return the sum of the elements."""
    return _native.run("sum", (x, result), "standard", device)


def iamax(x: Operand, index: Operand | None = None, *, device: str | None = None) -> Any:
    """Return where |re| + |im| is first largest, counted from 0; -1 if x is empty."""
    return _native.run("iamax", (x, index), "standard", device)


def iamin(x: Operand, index: Operand | None = None, *, device: str | None = None) -> Any:
    """Return where |re| + |im| is first smallest, counted from 0; -1 if x is empty."""
    return _native.run("iamin", (x, index), "standard", device)


def imax(x: Operand, index: Operand | None = None, *, device: str | None = None) -> Any:
    """Return where the real part is first largest, counted from 0; -1 if x is empty."""
    return _native.run("imax", (x, index), "standard", device)


def imin(x: Operand, index: Operand | None = None, *, device: str | None = None) -> Any:
    """Return where the real part is first smallest, counted from 0; -1 if x is empty."""
    return _native.run("imin", (x, index), "standard", device)
