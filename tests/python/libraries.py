"""Each array library behind one interface, so that a test can be written once, with NumPy.

Data are small integers, so every product and sum is exact and results are compared for equality.
"""

import functools

import numpy as np
import pytest


def integers(shape, dtype=np.float32, seed=0):
    rng = np.random.default_rng([seed, *np.atleast_1d(np.array(shape, int))])
    values = rng.integers(-3, 4, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.integers(-3, 4, shape)
    return np.array(values, dtype)


def assert_same(actual, expected):
    assert actual.shape == expected.shape
    np.testing.assert_array_equal(actual, expected)


def _owner_of(view):
    return view if view.base is None else _owner_of(view.base)


class Library:
    """Mirrors NumPy arrays with their layouts, so that views of one array share memory here too."""

    on_host = False

    def __init__(self):
        self._mirrors = {}

    def put(self, view):
        owner = _owner_of(view)
        if id(owner) not in self._mirrors:
            self._mirrors[id(owner)] = owner, self.upload(owner.ravel("K"))
        offset = view.ctypes.data - owner.ctypes.data if view.size else 0
        return self.view(self._mirrors[id(owner)][1], view, offset)

    def assert_holds(self, view, expected):
        """The mirror of `view` holds `expected`, and what lies around it is as it was."""
        owner = _owner_of(view)
        view[...] = expected
        assert_same(self.get(self._mirrors[id(owner)][1]), owner.ravel("K"))


class NumPy(Library):
    on_host = True
    array_class = np.ndarray | np.generic
    upload = staticmethod(np.copy)
    get = staticmethod(np.asarray)

    def view(self, flat, like, offset):
        return np.ndarray(like.shape, like.dtype, flat, offset, like.strides)


@functools.cache
def _opencl_queue():
    cl = pytest.importorskip("pyopencl")
    return cl.CommandQueue(cl.create_some_context(interactive=False))


class PyOpenCl(Library):
    def __init__(self):
        super().__init__()
        self.arrays = pytest.importorskip("pyopencl.array")
        self.array_class = self.arrays.Array
        self.queue = _opencl_queue()

    def upload(self, flat):
        return self.arrays.to_device(self.queue, flat)

    def get(self, array):
        return array.get()

    def view(self, flat, like, offset):
        layout = {"data": flat.base_data, "offset": offset, "strides": like.strides}
        return self.arrays.Array(self.queue, like.shape, like.dtype, events=flat.events, **layout)


class Torch(Library):
    def __init__(self, device):
        super().__init__()
        self.torch = pytest.importorskip("torch")
        if device == "cuda" and not self.torch.cuda.is_available():
            pytest.skip("PyTorch has no CUDA device")
        self.device = device
        self.on_host = device == "cpu"
        self.array_class = self.torch.Tensor

    def upload(self, flat):
        return self.torch.tensor(flat.copy(), device=self.device)

    def get(self, array):
        assert array.device.type == self.device
        return array.cpu().numpy()

    def view(self, flat, like, offset):
        if any(stride < 0 for stride in like.strides):
            pytest.skip("PyTorch has no negative strides")
        strides = [stride // like.itemsize for stride in like.strides]
        return flat.as_strided(like.shape, strides, offset // like.itemsize)


class CuPy(Library):
    def __init__(self):
        super().__init__()
        self.cupy = pytest.importorskip("cupy")
        if not self.cupy.is_available():
            pytest.skip("CuPy has no CUDA device")
        self.array_class = self.cupy.ndarray

    def upload(self, flat):
        return self.cupy.asarray(flat)

    def get(self, array):
        return array.get()

    def view(self, flat, like, offset):
        data = flat.data + offset if offset else flat.data
        return self.cupy.ndarray(like.shape, like.dtype, data, like.strides)


LIBRARIES = {
    "numpy": NumPy,
    "pyopencl": PyOpenCl,
    "torch_cpu": functools.partial(Torch, "cpu"),
    "torch_cuda": functools.partial(Torch, "cuda"),
    "cupy": CuPy,
}
