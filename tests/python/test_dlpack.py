"""Arrays of which nothing is known but their __dlpack__."""

import enum

import numpy as np
import pytest

import temper
from libraries import LIBRARIES, NumPy, assert_same, integers


class Foreign:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class BeforeVersion1:
    def __init__(self, array):
        self.__dlpack__ = lambda stream: array.__dlpack__(stream=stream)
        self.__dlpack_device__ = array.__dlpack_device__


@pytest.fixture(params=["numpy", "torch_cuda", "cupy"])
def producer(request):
    return LIBRARIES[request.param]()


@pytest.mark.parametrize("step", [2, -1])
def test_both_versions_are_read(producer, step):
    a, b, out = integers((5, 7)), integers((7, 3)), integers((5, 3))[::step]
    a = a[::step]
    temper.matmul(
        Foreign(producer.put(a)), BeforeVersion1(producer.put(b)), Foreign(producer.put(out))
    )
    producer.assert_holds(out, a @ b)


def test_only_an_array_known_to_be_writable_is_an_output():
    x = integers(5)
    for unwritable in (BeforeVersion1(x), Foreign(np.broadcast_to(x, 5))):
        with pytest.raises(ValueError, match="read-only"):
            temper.scal(2, unwritable)


def test_results_must_be_given():
    with pytest.raises(TypeError, match=r"cannot be allocated beside a .*Foreign"):
        temper.nrm2(Foreign(integers(5)))


def test_an_element_type_that_dlpack_lacks_is_a_type_error():
    with pytest.raises(TypeError, match="x cannot be shared through DLPack"):
        temper.scal(2, Foreign(integers(5, object)))


def test_an_enumeration_may_name_the_device():
    x = integers(5)
    given = Foreign(x)
    given.__dlpack_device__ = lambda: (enum.IntEnum("DeviceType", "CPU").CPU, 0)
    temper.scal(2, given)
    assert_same(x, 2 * integers(5))


def test_other_devices_are_refused():
    x = Foreign(NumPy().put(integers(5)))
    x.__dlpack_device__ = lambda: (10, 0)
    with pytest.raises(TypeError, match="on a device of DLPack's type 10"):
        temper.scal(2, x)
