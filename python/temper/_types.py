"""What the functions take."""

from typing import Any, Literal, Protocol, SupportsComplex, SupportsFloat, TypeAlias

from ._native import View


class AnyArray(Protocol):
    """An array of Temper, NumPy, PyOpenCL, CuPy or PyTorch."""

    @property
    def shape(self) -> Any: ...


Operand: TypeAlias = AnyArray | View
Scalar: TypeAlias = complex | SupportsFloat | SupportsComplex | Operand
MathMode: TypeAlias = Literal["standard", "tf32", "split"]


def require_instance(given: object, wanted: type) -> None:
    if not isinstance(given, wanted):
        raise TypeError(f"{given!r} is not a temper.{wanted.__name__}")
