"""The driver and cuBLAS through ctypes, for a program that runs under `temper run`."""

import ctypes
import os

import numpy as np

driver = ctypes.CDLL("libcuda.so.1")
real = ctypes.CDLL(os.environ["TEMPER_TEST_CUBLAS"])
face = ctypes.CDLL(None)
STAND_IN = "STAND_IN_GPU_NAME" in os.environ
LEFT_TO_STAND_IN = 1013

# The code of each type in cudaDataType, the unit roundoff of its elements, and how NumPy holds it.
TYPES = {
    "f32": (0, 2.0**-24, np.float32),
    "f64": (1, 2.0**-53, np.float64),
    "f16": (2, 2.0**-11, np.float16),
    "c32": (4, 2.0**-24, np.complex64),
    "c64": (5, 2.0**-53, np.complex128),
    "bf16": (14, 2.0**-8, np.uint16),
    "i32": (10, 0, np.int32),
    "i64": (24, 0, np.int64),
}


def call(library, name, *words):
    return getattr(library, name)(*(ctypes.c_int64(int(word)) for word in words))


def must(library, name, *words):
    assert call(library, name, *words) == 0, name


def create(library, name, *words):
    result = ctypes.c_int64()
    must(library, name, ctypes.addressof(result), *words)
    return result.value


must(driver, "cuInit", 0)
must(driver, "cuCtxPushCurrent_v2", create(driver, "cuDevicePrimaryCtxRetain", 0))


def encoded(values, kind):
    if kind == "bf16":
        return (np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return np.asarray(values).astype(TYPES[kind][2])


def decoded(elements, kind):
    if kind == "bf16":
        elements = (elements.astype(np.uint32) << 16).view(np.float32)
    return elements.astype(np.complex128 if kind[0] == "c" else np.float64)


class Array:
    """Elements on the device, or with `on_host` beside it."""

    def __init__(self, values, kind, on_host=False):
        self.kind, self.first, self.on_host = kind, encoded(np.ravel(values), kind), on_host
        self.values = decoded(self.first, kind)
        self.copy = self.first.copy()
        self.address = self.copy.ctypes.data
        if not on_host:
            self.address = create(driver, "cuMemAlloc_v2", max(self.first.nbytes, 1))
        self.reset()

    def __int__(self):
        return self.address

    def reset(self):
        self.copy[:] = self.first
        if not self.on_host:
            self._move("cuMemcpyHtoDAsync_v2", self.address, self.copy.ctypes.data)

    def read(self):
        if not self.on_host:
            self._move("cuMemcpyDtoHAsync_v2", self.copy.ctypes.data, self.address)
        return decoded(self.copy, self.kind)

    def _move(self, function, to, source):
        must(driver, "cuCtxSynchronize")
        must(driver, function, to, source, self.first.nbytes, 0)
        must(driver, "cuCtxSynchronize")
