"""Functions of arrays, as few tuned kernels."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from . import _native
from ._quantized import scaled
from ._trace import Tracer, trace
from ._types import MathMode

_OWN_KEYWORDS = ("out", "math_mode", "device")


class Fused:
    """What `fuse` makes of a function. `__wrapped__` is the function itself."""

    __wrapped__: Callable[..., Any]

    def __init__(self, function: Callable[..., Any], is_assignment: bool = False) -> None:
        functools.update_wrapper(self, function)
        self._signature = inspect.signature(function)
        parameters = self._signature.parameters.values()
        if any(each.kind is each.VAR_KEYWORD or each.name in _OWN_KEYWORDS for each in parameters):
            raise TypeError("a fused function cannot take **keywords, out, math_mode or device")
        self._keywords = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
        names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
        # A call with so many arguments, and no keywords, needs no binding.
        is_open = any(each.kind is each.VAR_POSITIONAL for each in parameters)
        self._counts = range(len(names), 2**30 if is_open else len(names) + 1)
        self._traces = _native.Traces(
            getattr(function, "__name__", "fuse"),
            names if is_open else names + self._keywords,
            is_assignment,
        )
        self._trace = functools.partial(trace, self._with_keywords)

    def _with_keywords(self, *arguments: Any) -> Any:
        count = len(arguments) - len(self._keywords)
        keywords = dict(zip(self._keywords, arguments[count:], strict=True))
        return self.__wrapped__(*arguments[:count], **keywords)

    def _bound(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        bound = self._signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        return (*bound.args, *(bound.kwargs[name] for name in self._keywords))

    def __call__(
        self,
        *arguments: Any,
        out: Any = None,
        math_mode: MathMode = "standard",
        device: str | None = None,
        **keywords: Any,
    ) -> Any:
        if keywords or self._keywords or len(arguments) not in self._counts:
            arguments = self._bound(arguments, keywords)
        if Tracer in map(type, arguments):  # It becomes part of the function that calls it.
            if out is not None:
                raise TypeError("a fused function cannot give out= to another")
            return self._with_keywords(*arguments)
        return self._traces.call(self._trace, arguments, out, math_mode, device, False)

    def explain(self, *arguments: Any, device: str | None = None, **keywords: Any) -> list[str]:
        """A line for each kernel of this call: what it stores, its kind of problem, its config."""
        given = self._bound(arguments, keywords)
        text: str = self._traces.call(self._trace, given, None, "standard", device, True)
        return text.splitlines()


def fuse(function: Callable[..., Any]) -> Fused:
    """Run a function that is written with operators, NumPy's functions and `temper.ops` as kernels.

    It is traced once for each set of types and ranks, and takes any arrays that `matmul` takes, and
    numbers. A call also takes `out`, `math_mode` and `device`.
    """
    return Fused(function)


@fuse
def expression(name: str, options: tuple[tuple[str, Any], ...], *arguments: Any) -> Any:
    """One of NumPy's functions, or of `temper.ops`, on its own."""
    first = next(argument for argument in arguments if isinstance(argument, Tracer))
    return first._call(name, arguments, dict(options))


@functools.partial(Fused, is_assignment=True)
def assignment(value: Any, target: Any) -> Any:
    """Copies to `out`, whatever its type. The target only names the device."""
    return value


@fuse
def scaled_product(a: Any, a_scales: Any, b: Any, b_scales: Any) -> Any:
    a = a if a_scales is None else scaled(a, a_scales)
    return a @ (b if b_scales is None else scaled(b, b_scales))
