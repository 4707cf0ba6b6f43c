"""pyclblast from PyPI, built against Temper's libclblast.so.1; see scripts/check-packages."""

from pathlib import Path

import numpy as np
import pyclblast
import pyopencl as cl
import pyopencl.array
import pytest
from numpy.testing import assert_array_equal

QUEUE = cl.CommandQueue(cl.create_some_context(interactive=False))


def pair(*shape):
    """Small integers, whose products are exact, on the host and on the device."""
    host = np.random.default_rng(shape).integers(-3, 4, shape).astype(np.float32)
    return host, pyopencl.array.to_device(QUEUE, host)


def test_the_library_is_tempers():
    maps = Path("/proc/self/maps").read_text().splitlines()
    (loaded,) = {line.split()[-1] for line in maps if "/libclblast" in line}
    assert "/lib/temper/clblast/" in loaded


def test_axpy():
    (x, x_device), (y, y_device) = pair(5), pair(10)
    pyclblast.axpy(QUEUE, 5, x_device, y_device, y_inc=2, alpha=2).wait()
    y[::2] += 2 * x
    assert_array_equal(y_device.get(), y)


def test_gemv():
    (a, a_device), (x, x_device), (y, y_device) = pair(3, 5), pair(5), pair(3)
    pyclblast.gemv(QUEUE, 3, 5, a_device, x_device, y_device, a_ld=5, alpha=2, beta=-1).wait()
    assert_array_equal(y_device.get(), 2 * a @ x - y)


def test_gemm():
    (a, a_device), (b, b_device), (c, c_device) = pair(5, 7), pair(7, 3), pair(5, 3)
    pyclblast.gemm(QUEUE, 5, 3, 7, a_device, b_device, c_device, 7, 3, 3, alpha=2, beta=-1).wait()
    assert_array_equal(c_device.get(), 2 * a @ b - c)


def test_a_small_buffer_gives_clblasts_status():
    with pytest.raises(RuntimeError, match="CLBlastInsufficientMemoryX"):
        pyclblast.scal(QUEUE, 6, pair(5)[1], alpha=2)
