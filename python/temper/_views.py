"""Views, which say what BLAS says in a routine's name or its flags. None copies its array."""

from typing import overload

from . import _native
from ._native import View
from ._quantized import Scaled
from ._types import AnyArray, Operand


@overload
def transposed(a: Scaled) -> Scaled: ...
@overload
def transposed(a: Operand) -> View: ...
def transposed(a: Operand | Scaled) -> View | Scaled:
    """Swap the rows and columns of a matrix, or of each matrix of a batch."""
    if isinstance(a, Scaled):
        is_array = isinstance(a.scales, View) or getattr(a.scales, "shape", ()) != ()
        return Scaled(transposed(a.values), transposed(a.scales) if is_array else a.scales)
    return _native.transposed(a)


def conjugated(a: Operand) -> View:
    """Read each element as its complex conjugate."""
    return _native.conjugated(a)


def conjugate_transposed(a: Operand) -> View:
    """Both conjugate and transpose."""
    return _native.conjugated(_native.transposed(a))


def lower_triangular(a: Operand) -> View:
    """Use only the lower triangle, and take the rest as zero."""
    return _native.triangular(a, True)


def upper_triangular(a: Operand) -> View:
    """Use only the upper triangle, and take the rest as zero."""
    return _native.triangular(a, False)


def unit_diagonal(a: Operand) -> View:
    """Take a triangular view's diagonal as ones, without reading it."""
    return _native.unit_diagonal(a)


def lower_symmetric(a: Operand) -> View:
    """Use only the lower triangle, and take the rest as its mirror image."""
    return _native.symmetric(a, True)


def upper_symmetric(a: Operand) -> View:
    """Use only the upper triangle, and take the rest as its mirror image."""
    return _native.symmetric(a, False)


def lower_hermitian(a: Operand) -> View:
    """Use only the lower triangle, and take the rest as its conjugated mirror image."""
    return _native.hermitian(a, True)


def upper_hermitian(a: Operand) -> View:
    """Use only the upper triangle, and take the rest as its conjugated mirror image."""
    return _native.hermitian(a, False)


def banded(a: AnyArray, rows: int, sub_diagonals: int, super_diagonals: int) -> View:
    """The banded matrix whose element (i, j) is a[super_diagonals + i - j, j].

    That is the storage of BLAS and SciPy, with a row of `a` for each diagonal.
    """
    return _native.banded(a, rows, sub_diagonals, super_diagonals)


def packed_column_major(a: AnyArray) -> View:
    """A triangle whose columns lie end to end in the vector `a`.

    Say which triangle with a function such as `lower_symmetric`.
    """
    return _native.packed(a, True)


def packed_row_major(a: AnyArray) -> View:
    """The same as `packed_column_major`, for a triangle's rows."""
    return _native.packed(a, False)
