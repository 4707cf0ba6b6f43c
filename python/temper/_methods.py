"""The part of NumPy's interface that temper.Array and a traced value share."""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

# The types that NumPy lacks, with their sizes.
FOREIGN_TYPES = {"bfloat16": 2, "float8_e4m3fn": 1, "float8_e5m2": 1}


def is_foreign_name(dtype: Any) -> bool:
    return isinstance(dtype, str) and dtype in FOREIGN_TYPES


def name_of(dtype: Any) -> str:
    return str(dtype) if is_foreign_name(dtype) else np.dtype(dtype).name


def dtype_named(name: str) -> np.dtype[Any]:
    if name in FOREIGN_TYPES:
        try:
            __import__("ml_dtypes")  # It teaches NumPy the name.
        except ImportError:
            raise TypeError(f"NumPy has {name} only with the package ml_dtypes") from None
    return np.dtype(name)


def require_same_kind(result: np.dtype[Any], target: np.dtype[Any]) -> None:
    """As NumPy does of an operation in place."""
    ranks = {"b": 0, "i": 1, "f": 2, "V": 2, "c": 3}  # bfloat16 is of the kind V.
    if ranks[result.kind] > ranks[target.kind]:
        raise TypeError(f"the result is {result}, and would be cut down to {target}; cast it first")


def _method(name: str) -> Any:
    def method(self: "ArrayMethods", *arguments: Any, **options: Any) -> Any:
        return self._call(name, (self, *arguments), options)

    method.__doc__ = f"As numpy.{name}."
    return method


def _sizes(given: tuple[Any, ...]) -> list[int]:
    sizes = given[0] if len(given) == 1 and isinstance(given[0], tuple | list) else given
    return [operator.index(size) for size in sizes]


class ArrayMethods(np.lib.mixins.NDArrayOperatorsMixin):
    __slots__ = ()

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def _call(self, function: str, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
        """Apply NumPy's function of this name."""
        raise NotImplementedError

    def _transposed(self, axes: Sequence[int]) -> Any:
        raise NotImplementedError

    def _reshaped(self, shape: Sequence[int]) -> Any:
        raise NotImplementedError

    def _indexed(self, parts: Sequence[Any]) -> Any:
        """`parts` has a slice or an integer for each axis, and None for each new one."""
        raise NotImplementedError

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__":
            return NotImplemented
        return self._call(ufunc.__name__, inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        name = function.__name__
        if name in ("shape", "ndim", "size") and len(arguments) == 1 and not options:
            return getattr(self, name)
        if name in ("transpose", "swapaxes", "reshape", "ravel", "squeeze"):
            return getattr(self, name)(*arguments[1:], **options)
        if name == "moveaxis":  # NumPy works out the order on an array whose sizes are its axes.
            marked = np.moveaxis(np.empty(range(self.ndim)), *arguments[1:], **options)
            return self.transpose(marked.shape)
        is_numpys_own = function.__module__ == "numpy" or function is np.linalg.norm
        return self._call(name, arguments, dict(options)) if is_numpys_own else NotImplemented

    sum, mean, var, std = map(_method, ("sum", "mean", "var", "std"))
    max, min, argmax, argmin = map(_method, ("max", "min", "argmax", "argmin"))
    any, all, clip, dot, conj = map(_method, ("any", "all", "clip", "dot", "conjugate"))
    real, imag = property(_method("real")), property(_method("imag"))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Any:
        return (self[i] for i in range(len(self)))

    def transpose(self, *order: Any, axes: Any = None) -> Any:
        """A view with the axes in this order, or else reversed."""
        given, every = axes or (order if order != (None,) else ()), range(self.ndim)
        wanted = _sizes(tuple(given)) if given else every[::-1]
        if sorted(axis + len(every) if axis < 0 else axis for axis in wanted) != list(every):
            raise ValueError(f"{tuple(wanted)} does not name each of {len(every)} axes once")
        return self._transposed([every[axis] for axis in wanted])

    def swapaxes(self, first: int, second: int) -> Any:
        axes = list(range(self.ndim))
        axes[first], axes[second] = axes[second], axes[first]
        return self._transposed(axes)

    @property
    def T(self) -> Any:
        return self.transpose()

    @property
    def mT(self) -> Any:
        return self.swapaxes(-1, -2)

    def reshape(self, *sizes: Any, shape: Any = None) -> Any:
        return self._reshaped(_sizes(sizes if shape is None else (shape,)))

    def ravel(self) -> Any:
        return self._reshaped([-1])

    def flatten(self) -> Any:
        return self.ravel().copy()

    def squeeze(self, axis: Any = None) -> Any:
        kept = np.broadcast_to(0, self.shape).squeeze(axis).shape
        ones = tuple(0 if size == 1 else slice(None) for size in self.shape)
        return self[ones][tuple(None if size == 1 else slice(None) for size in kept)]

    def __getitem__(self, index: Any) -> Any:
        parts = list(index) if isinstance(index, tuple) else [index]
        for place, part in enumerate(parts):
            if part is None or part is ... or isinstance(part, slice):
                continue
            is_array = isinstance(part, np.ndarray | ArrayMethods) and part.ndim > 0
            if is_array or isinstance(part, bool) or not hasattr(part, "__index__"):
                raise TypeError("an index must be an integer, a slice, None or an ellipsis")
            parts[place] = operator.index(part)
        ellipses = [place for place, part in enumerate(parts) if part is ...]
        spare = self.ndim - len([part for part in parts if part is not None]) + len(ellipses)
        if spare < 0 or len(ellipses) > 1:
            raise IndexError(f"the index does not fit an array with {self.ndim} axes")
        place = ellipses[0] if ellipses else len(parts)
        return self._indexed([*parts[:place], *[slice(None)] * spare, *parts[place + 1 :]])
