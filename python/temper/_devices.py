"""The devices of this machine."""

from dataclasses import dataclass

from . import _native


@dataclass(frozen=True)
class Device:
    """One device, through one back end. Its `id` is what `device=` takes."""

    id: str
    name: str
    backend: str
    type: str
    memory_bytes: int
    max_buffer_bytes: int
    has_fp64: bool


def devices() -> list[Device]:
    """List the CUDA and OpenCL devices that Temper can use. There may be none."""
    return [Device(*row) for row in _native.devices()]
