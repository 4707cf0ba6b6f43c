"""Runs a function on stand-ins for its arguments, and notes what it does as an expression."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from . import _native
from ._methods import ArrayMethods, dtype_named, name_of, require_same_kind

# In the order of temper_operation.
OPERATIONS = {
    name: code
    for code, name in enumerate(
        """input scalar constant cast sum mean max min argmax argmin matmul permute reshape slice
        negative absolute conjugate real imag floor ceil exp expm1 log log1p sqrt rsqrt sin cos tan
        arcsin arccos arctan sinh cosh tanh erf sigmoid silu gelu gelu_tanh isnan logical_not
        add subtract multiply divide power arctan2 minimum maximum less less_equal equal not_equal
        logical_and logical_or where scaled""".split()  # noqa: SIM905
    )
}
_NUMBER_TYPES = ((bool, "bool"), (int, "int64"), (float, "float64"), (complex, "complex128"))
_FAR = 2**62


class Tracing:
    """One run of a function."""

    def __init__(self) -> None:
        self.trace = _native.Trace()
        self.array_places: list[int] = []
        self.fixed_places: set[int] = set()  # Of arguments whose shapes or values it has read.
        self.is_over = False

    def add(
        self,
        operation: str,
        *arguments: Any,
        dtype: str = "",
        integers: Sequence[int] = (),
        keepdims: bool = False,
        value: complex = 0,
    ) -> "Tracer":
        if self.is_over:
            raise ValueError("a traced value was kept beyond the call of its fused function")
        nodes = [self.tracer_of(argument).node for argument in arguments]
        code = OPERATIONS[operation]
        return Tracer(self, self.trace.add(code, nodes, dtype, list(integers), keepdims, value))

    def number(self, operation: str, value: Any) -> "Tracer":
        """As in NumPy 2, Python's numbers take an array's type, and NumPy's keep their own."""
        plain = value.item() if isinstance(value, np.generic) else value
        dtype = next(name for kind, name in _NUMBER_TYPES if isinstance(plain, kind))
        known = complex(plain) if operation == "constant" else 0
        tracer = self.add(operation, dtype=dtype, value=known)
        return tracer.astype(value.dtype) if isinstance(value, np.generic) else tracer

    def tracer_of(self, value: Any) -> "Tracer":
        if isinstance(value, Tracer) and value.tracing is self:
            return value
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        if isinstance(value, int | float | complex | np.number | np.bool_):
            return self.number("constant", value)
        raise TypeError(
            f"a fused function has met a {type(value).__name__}; its arrays must be arguments"
        )


class Tracer(ArrayMethods):
    """Stands for an array or a number while a fused function is traced."""

    def __init__(self, tracing: Tracing, node: int) -> None:
        self.tracing = tracing
        self.node = node
        self.is_shared = False  # With an argument or a view, which a write would also change.
        self.argument: tuple[int, Any] | None = None  # A number's place and its value.

    def _described(self) -> tuple[str, tuple[int, ...]]:
        return self.tracing.trace.describe(self.node)

    @property
    def dtype(self) -> np.dtype[Any]:
        return dtype_named(self._described()[0])

    @property
    def ndim(self) -> int:
        return len(self._described()[1])

    @property
    def shape(self) -> tuple[int, ...]:
        self.tracing.fixed_places.update(self.tracing.array_places)
        return self._described()[1]

    def value(self) -> Any:
        """A number that is an argument. The function is then traced for each of its values."""
        if self.argument is None:
            raise TypeError("a fused function cannot branch on what it computes; use np.where")
        self.tracing.fixed_places.add(self.argument[0])
        return self.argument[1]

    def __index__(self) -> int:
        return operator.index(self.value())

    def __bool__(self) -> bool:
        return bool(self.value())

    def __float__(self) -> float:
        return float(self.value())

    def __array__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("a fused function cannot make a NumPy array of what it computes")

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise TypeError("a fused function cannot write to a part of an array; use np.where or out=")

    def view(self, operation: str, integers: Sequence[int]) -> "Tracer":
        view = self.tracing.add(operation, self, integers=[operator.index(i) for i in integers])
        view.is_shared = self.is_shared = True
        return view

    def astype(self, dtype: Any) -> "Tracer":
        return self.tracing.add("cast", self, dtype=name_of(dtype))

    def copy(self) -> "Tracer":
        return Tracer(self.tracing, self.node)

    def _transposed(self, axes: Sequence[int]) -> "Tracer":
        return self.view("permute", axes)

    def _reshaped(self, shape: Sequence[int]) -> "Tracer":
        return self.view("reshape", shape)

    def _indexed(self, parts: Sequence[Any]) -> "Tracer":
        result, axis, axes = self, 0, []
        for part in parts:
            if part is None:
                axes.append(-1)
                continue
            if not isinstance(part, slice):
                result = result.view("slice", [axis, part])
            else:
                axes.append(axis)
                step = 1 if part.step is None else operator.index(part.step)
                start = (0 if step > 0 else _FAR) if part.start is None else part.start
                stop = (_FAR if step > 0 else -_FAR) if part.stop is None else part.stop
                if part.start is not None or part.stop is not None or step != 1:
                    result = result.view("slice", [axis, start, stop, step])
            axis += 1
        return result.view("permute", axes)

    def _call(self, function: Any, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
        from ._lowering import lowered

        out = options.pop("out", None)
        result = lowered(self.tracing, function, arguments, options)
        target = out[0] if isinstance(out, tuple) else out
        if target is None:
            return result
        if not isinstance(target, Tracer) or target.is_shared:
            raise TypeError("a fused function cannot write to an argument or a view; use out=")
        same = result._described()[0] == target._described()[0]
        if not same:
            require_same_kind(result.dtype, target.dtype)
        target.node = (result if same else result.astype(target.dtype)).node
        return target


def trace(
    function: Callable[..., Any], arguments: tuple[Any, ...], arrays: list[Any]
) -> tuple[_native.Trace, list[int]]:
    """`arrays` has the name, type and shape of each argument that is one."""
    tracing = Tracing()
    stand_ins = []
    for place, (argument, array) in enumerate(zip(arguments, arrays, strict=True)):
        stand_in = argument
        if array is not None:
            stand_in = Tracer(tracing, tracing.trace.add_input(*array))
            stand_in.is_shared = True
            tracing.array_places.append(place)
        elif isinstance(argument, int | float | complex | np.number) and type(argument) is not bool:
            stand_in = tracing.number("scalar", argument)
            stand_in.argument = place, argument
        stand_ins.append(stand_in)
    try:
        returned = function(*stand_ins)
        tracing.trace.gives_tuple = isinstance(returned, tuple | list)
        results = returned if tracing.trace.gives_tuple else [returned]
        if not results or any(result is None for result in results):
            raise TypeError("a fused function must return an array, or a tuple of them")
        tracing.trace.results = [tracing.tracer_of(result).node for result in results]
    finally:
        tracing.is_over = True
    return tracing.trace, sorted(tracing.fixed_places)
