"""An array on any device, for programs that have no other library of them."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from ._fuse import assignment, expression
from ._methods import FOREIGN_TYPES, ArrayMethods, dtype_named, is_foreign_name, name_of

_DLPACK_CPU, _DLPACK_CUDA, _DLPACK_OPENCL = 1, 2, 4


def _reshaped_strides(
    shape: Sequence[int], strides: Sequence[int], sizes: Sequence[int]
) -> list[int] | None:
    """Those of a view with these sizes, or None if the elements do not lie evenly enough."""
    axes = [(size, stride) for size, stride in zip(shape, strides, strict=True) if size > 1]
    count, step = axes.pop()  # Of the evenly spaced elements that no new axis has taken yet.
    result: list[int] = []
    for size in reversed(sizes):
        while count % size:
            outer, stride = axes.pop()
            if count > 1 and stride != count * step:
                return None
            count, step = count * outer, stride if count == 1 else step
        result.insert(0, step)
        count, step = count // size, step * size
    return result


class Array(ArrayMethods):
    """An array on a device. `asarray`, `empty` and `zeros` make one; np.asarray copies it back.

    It has NumPy's operators and many of its functions, each of which enqueues a kernel and returns.
    Slices and transposes are views.
    """

    __slots__ = ("__weakref__", "_elements")
    __module__ = "temper"

    def __init__(self, elements: _native.Elements) -> None:
        if not isinstance(elements, _native.Elements):
            raise TypeError("make a temper.Array with temper.asarray, temper.empty or temper.zeros")
        self._elements = elements

    @property
    def shape(self) -> tuple[int, ...]:
        return self._elements.shape

    @property
    def strides(self) -> tuple[int, ...]:
        return self._elements.strides

    @property
    def dtype(self) -> np.dtype[Any]:
        return dtype_named(self._elements.type_name)

    @property
    def device(self) -> str:
        return self._elements.device

    def __repr__(self) -> str:
        return f"temper.Array({self.shape}, {self._elements.type_name}, on {self.device})"

    def __str__(self) -> str:
        is_foreign = self._elements.type_name in FOREIGN_TYPES
        return str(np.asarray(self.astype(np.float32) if is_foreign else self))

    def _stand_in(self) -> Any:
        """A NumPy array with this layout, for NumPy to make views of. It must never be read."""
        name = self._elements.type_name
        item = np.empty(1, f"V{FOREIGN_TYPES.get(name) or np.dtype(name).itemsize}")
        return np.lib.stride_tricks.as_strided(item, self.shape, self.strides, writeable=False)

    def _view(self, make: Any) -> "Array":
        whole = self._stand_in()
        part = make(whole)
        offset = part.ctypes.data - whole.ctypes.data if part.size else 0
        return Array(self._elements.view(part.shape, part.strides, offset))

    def _transposed(self, axes: Sequence[int]) -> "Array":
        return self._view(lambda whole: whole.transpose(axes))

    def _indexed(self, parts: Sequence[Any]) -> "Array":
        return self._view(lambda whole: whole[(*parts, ...)])

    def _by_rows(self) -> "Array":
        return self if self._stand_in().flags.c_contiguous else self.copy()

    def _reshaped(self, shape: Sequence[int]) -> "Array":
        sizes = np.broadcast_to(0, self.shape).reshape(shape).shape
        strides = _reshaped_strides(self.shape, self.strides, sizes) if self.size > 1 else None
        if strides is None:
            return self._by_rows()._view(lambda whole: whole.reshape(sizes))
        return Array(self._elements.view(sizes, tuple(strides), 0))

    def _call(self, function: str, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
        if function in ("allclose", "array_equal"):  # Their answer is for the host anyway.
            return getattr(np, function)(*map(np.asarray, arguments), **options)
        out = options.pop("out", None)
        given = [
            asarray(each, device=self.device) if isinstance(each, np.ndarray | list) else each
            for each in arguments
        ]
        out = out[0] if isinstance(out, tuple) else out
        return expression(function, tuple(options.items()), *given, out=out)

    def __setitem__(self, index: Any, value: Any) -> None:
        if not isinstance(value, int | float | complex | np.generic):
            value = asarray(value, device=self.device)
        assignment(value, self, out=self[index])

    def astype(self, dtype: Any) -> "Array":
        result = empty(self.shape, dtype, device=self.device)
        result[...] = self
        return result

    def copy(self) -> "Array":
        return self.astype(self._elements.type_name)

    def __copy__(self) -> "Array":
        return self.copy()

    def __reduce__(self) -> Any:
        return asarray, (np.asarray(self),)

    def wait(self) -> None:
        """Return when the device has done all the work on its Arrays."""
        self._elements.wait()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a temper.Array is on a device, so it can only be copied to NumPy")
        source = self.copy() if self._elements.is_borrowed else self._by_rows()
        host = np.empty(self.shape, self.dtype)
        source._elements.transfer(host.ctypes.data, host.nbytes, True)
        return host if dtype is None else host.astype(dtype, copy=False)

    def tolist(self) -> Any:
        return np.asarray(self).tolist()

    def item(self) -> Any:
        return np.asarray(self).item()

    def __bool__(self) -> bool:
        return bool(np.asarray(self))

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(np.asarray(self))

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __dlpack_device__(self) -> tuple[int, int]:
        backend, number = self.device.split(":")
        return _DLPACK_CUDA if backend == "cuda" else _DLPACK_OPENCL, int(number)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Share the memory, once the work on it is done. For the host, give a copy."""
        if dl_device is not None and dl_device[0] == _DLPACK_CPU and copy is not False:
            return np.asarray(self).__dlpack__(max_version=max_version)
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError(f"the array is on {self.device}, and cannot be shared elsewhere")
        source = self.copy() if copy else self
        if stream != -1:
            source.wait()
        is_versioned = max_version is not None and max_version[0] >= 1
        return source._elements.exported(self.__dlpack_device__()[1], is_versioned)


def empty(shape: Any, dtype: Any = np.float32, *, device: str | None = None) -> Array:
    """A new Array, whose elements have no values yet."""
    sizes = list(shape) if isinstance(shape, Sequence) else [shape]
    return Array(_native.allocated([operator.index(n) for n in sizes], name_of(dtype), device))


def zeros(shape: Any, dtype: Any = np.float32, *, device: str | None = None) -> Array:
    """A new Array of zeros."""
    array = empty(shape, dtype, device=device)
    array[...] = 0
    return array


def _shared(given: Any) -> Array | None:
    """Another library's array on a CUDA device, with its pending work put before Temper's."""
    kind, number = getattr(given, "__dlpack_device__", lambda: (_DLPACK_CPU, 0))()
    if kind != _DLPACK_CUDA:
        return None
    stream = _native.stream_of(f"cuda:{number}")
    return Array(_native.borrowed(given.__dlpack__(stream=stream, max_version=(1, 0))))


def asarray(given: Any, dtype: Any = None, *, device: str | None = None) -> Array:
    """An Array with the values of `given`, on `device`, or else where it is or on the default one.

    An Array, or another library's array on a CUDA device, is shared where it can be. Anything else
    that np.asarray takes is copied.
    """
    array = given if isinstance(given, Array) else _shared(given)
    if array is None or (device is not None and _native.id_of(device) != array.device):
        if isinstance(given, np.ma.MaskedArray):
            raise TypeError("a masked array cannot be used, because its mask would be ignored")
        on_host = np.asarray(given if array is None else array)
        # The device makes a type that NumPy may lack.
        name = name_of(on_host.dtype if dtype is None or is_foreign_name(dtype) else dtype)
        on_host = np.asarray(on_host, dtype_named(name), order="C")
        array = empty(on_host.shape, name, device=device)
        array._elements.transfer(on_host.ctypes.data, on_host.nbytes, False)
    keeps_type = dtype is None or name_of(dtype) == array._elements.type_name
    return array if keeps_type else array.astype(dtype)
