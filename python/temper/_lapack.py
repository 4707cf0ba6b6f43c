"""LAPACK's LU, Cholesky and QR factorisations, with their solves.

They work in place, on one matrix or on a batch. `pivots` and `info` are int32 or int64, and count
from 1. `info` is allocated if it is left out, with one number for each matrix: 0, or the first
column at which the factorisation broke down.
"""

from typing import Any, Literal, TypeAlias

from . import _native
from ._types import MathMode, Operand

Trans: TypeAlias = Literal["N", "T", "C"]
Side: TypeAlias = Literal["L", "R"]


def _code_of(name: str, letter: str, letters: tuple[str, ...]) -> int:
    if letter not in letters:
        raise ValueError(f"{name} is {letter!r}; it must be one of {', '.join(map(repr, letters))}")
    return letters.index(letter)


def getrf(
    a: Operand,
    pivots: Operand,
    info: Operand | None = None,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> Any:
    """Factor a as p @ l @ u, where row i was interchanged with row pivots[i]. Return info."""
    return _native.run("getrf", (a, pivots, info), math_mode, device)


def getrs(
    a: Operand,
    pivots: Operand,
    b: Operand,
    *,
    trans: Trans = "N",
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """b = inverse(a) @ b, from the factors of `getrf`. "T" transposes a, and "C" conjugates too."""
    code = _code_of("trans", trans, ("N", "T", "C"))
    _native.run("getrs", (code, a, pivots, b), math_mode, device)


def gesv(
    a: Operand,
    pivots: Operand,
    b: Operand,
    info: Operand | None = None,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> Any:
    """`getrf` and then `getrs`. Return info; unless it is 0, b stays as it was."""
    return _native.run("gesv", (a, pivots, b, info), math_mode, device)


def potrf(
    a: Operand,
    info: Operand | None = None,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> Any:
    """Replace the triangle of a symmetric or Hermitian view with Cholesky's factor. Return info."""
    return _native.run("potrf", (a, info), math_mode, device)


def potrs(
    a: Operand, b: Operand, *, math_mode: MathMode = "standard", device: str | None = None
) -> None:
    """b = inverse(a) @ b, from the view that `potrf` has factored."""
    _native.run("potrs", (a, b), math_mode, device)


def posv(
    a: Operand,
    b: Operand,
    info: Operand | None = None,
    *,
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> Any:
    """`potrf` and then `potrs`. Return info; unless it is 0, b stays as it was."""
    return _native.run("posv", (a, b, info), math_mode, device)


def geqrf(
    a: Operand, tau: Operand, *, math_mode: MathMode = "standard", device: str | None = None
) -> None:
    """Factor a as q @ r, with r in its upper triangle, and q as reflectors below it and in tau."""
    _native.run("geqrf", (a, tau), math_mode, device)


def orgqr(
    a: Operand, tau: Operand, *, math_mode: MathMode = "standard", device: str | None = None
) -> None:
    """Replace the reflectors of `geqrf` with q's first columns, as many as a has."""
    _native.run("orgqr", (a, tau), math_mode, device)


def ormqr(
    a: Operand,
    tau: Operand,
    c: Operand,
    *,
    side: Side = "L",
    trans: Trans = "N",
    math_mode: MathMode = "standard",
    device: str | None = None,
) -> None:
    """c = q @ c, or c @ q on the side "R", from the reflectors of `geqrf`."""
    codes = _code_of("side", side, ("L", "R")), _code_of("trans", trans, ("N", "T", "C"))
    _native.run("ormqr", (*codes, a, tau, c), math_mode, device)


ungqr = orgqr
unmqr = ormqr
