"""A BLAS for OpenCL and CUDA devices, on the arrays of NumPy, PyOpenCL, CuPy and PyTorch.

`matmul` is NumPy's. The BLAS routines write to their outputs in place, and take views such as
`lower_triangular(a)` where BLAS has flags. Arrays on a device are used where they lie, in order
with their library's other work. Arrays on the host are copied to `device` and back.
"""

import importlib
from typing import TYPE_CHECKING, Any

from . import _exit, _native  # noqa: F401
from ._database import Candidate, Config, Database, Task
from ._devices import Device, devices
from ._extensions import Window, col2im, convgemm, hadamard, im2col, matmul, omatcopy
from ._lapack import geqrf, gesv, getrf, getrs, orgqr, ormqr, posv, potrf, potrs, ungqr, unmqr
from ._level1 import (
    asum,
    axpy,
    copy,
    dot,
    iamax,
    iamin,
    imax,
    imin,
    nrm2,
    rot,
    rotg,
    rotm,
    rotmg,
    scal,
    sdsdot,
    sum,
    swap,
)
from ._level2 import gemv, ger, symv, syr, syr2, trmv, trsv
from ._level3 import gemm, gemmt, symm, syr2k, syrk, trmm, trsm
from ._native import Error, View
from ._quantized import quantized, scaled
from ._tuning import Problem, Summary, explain, tune, warm
from ._views import (
    banded,
    conjugate_transposed,
    conjugated,
    lower_hermitian,
    lower_symmetric,
    lower_triangular,
    packed_column_major,
    packed_row_major,
    transposed,
    unit_diagonal,
    upper_hermitian,
    upper_symmetric,
    upper_triangular,
)

if TYPE_CHECKING:
    from . import ops
    from ._array import Array, asarray, empty, zeros
    from ._fuse import fuse
else:
    # These need NumPy, which takes longer to import than all the rest.
    _MODULES = dict.fromkeys(["Array", "asarray", "empty", "zeros"], "._array") | {"fuse": "._fuse"}

    def __getattr__(name: str) -> Any:
        if name == "ops":
            return importlib.import_module(".ops", __name__)
        if name not in _MODULES:
            raise AttributeError(f"module 'temper' has no attribute {name!r}")
        return globals().setdefault(
            name, getattr(importlib.import_module(_MODULES[name], __name__), name)
        )

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__ = _native.version

__all__ = [
    "Array",
    "Candidate",
    "Config",
    "Database",
    "Device",
    "Error",
    "Problem",
    "Summary",
    "Task",
    "View",
    "Window",
    "asarray",
    "asum",
    "axpy",
    "banded",
    "col2im",
    "conjugate_transposed",
    "conjugated",
    "convgemm",
    "copy",
    "devices",
    "dot",
    "empty",
    "explain",
    "fuse",
    "gemm",
    "gemmt",
    "gemv",
    "geqrf",
    "ger",
    "gesv",
    "getrf",
    "getrs",
    "hadamard",
    "iamax",
    "iamin",
    "im2col",
    "imax",
    "imin",
    "lower_hermitian",
    "lower_symmetric",
    "lower_triangular",
    "matmul",
    "nrm2",
    "omatcopy",
    "ops",
    "orgqr",
    "ormqr",
    "packed_column_major",
    "packed_row_major",
    "posv",
    "potrf",
    "potrs",
    "quantized",
    "rot",
    "rotg",
    "rotm",
    "rotmg",
    "scal",
    "scaled",
    "sdsdot",
    "sum",
    "swap",
    "symm",
    "symv",
    "syr",
    "syr2",
    "syr2k",
    "syrk",
    "transposed",
    "trmm",
    "trmv",
    "trsm",
    "trsv",
    "tune",
    "ungqr",
    "unit_diagonal",
    "unmqr",
    "upper_hermitian",
    "upper_symmetric",
    "upper_triangular",
    "warm",
    "zeros",
]
