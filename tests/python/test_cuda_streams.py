"""A call takes its place in the caller's current stream."""

import concurrent.futures

import numpy as np
import pytest

import temper
from libraries import CuPy, Torch, assert_same, integers
from test_dlpack import Foreign

# A pause in the stream, far longer than the host needs to enqueue a few calls.
PAUSE_CYCLES = 400_000_000
PAUSE_KERNEL = """
extern "C" __global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}"""


class TorchStreams(Torch):
    def __init__(self):
        super().__init__("cuda")
        self.on_device = self.torch.cuda.device
        self.device_count = self.torch.cuda.device_count()
        self.streams = {
            "own": lambda: self.torch.cuda.stream(self.torch.cuda.Stream()),
            "default": lambda: self.torch.cuda.stream(self.torch.cuda.default_stream()),
        }

    def pause(self):
        self.torch.cuda._sleep(PAUSE_CYCLES)

    def synchronize(self):
        self.torch.cuda.synchronize()


class CuPyStreams(CuPy):
    def __init__(self):
        super().__init__()
        cuda = self.cupy.cuda
        self.on_device = cuda.Device
        self.device_count = cuda.runtime.getDeviceCount()
        self.streams = {
            "own": lambda: cuda.Stream(non_blocking=True),
            "default": lambda: cuda.Stream.null,
            "per_thread": lambda: cuda.Stream.ptds,
        }
        self._pause = self.cupy.RawKernel(PAUSE_KERNEL, "spin")

    def pause(self):
        self._pause((1,), (1,), (np.int64(PAUSE_CYCLES),))

    def synchronize(self):
        self.cupy.cuda.runtime.deviceSynchronize()


@pytest.fixture(params=[TorchStreams, CuPyStreams], ids=["torch_cuda", "cupy"])
def cuda(request):
    return request.param()


def product_behind_a_pause(cuda, stream, multiply):
    """`multiply` gets a factor that is right only between two copies in a paused stream."""
    a, b = integers((5, 7)), integers((7, 3))
    source, right = cuda.put(a), cuda.put(b)
    left, out = cuda.put(np.zeros_like(a)), cuda.put(integers((5, 3)))
    # Loading a kernel waits for the device, so only the second round proves anything.
    for _ in range(2):
        cuda.synchronize()
        with stream:
            cuda.pause()
            left[...] = source
            seen = multiply(left, right, out) + 0
            left[...] = 0
        cuda.synchronize()
    return cuda.get(seen), a @ b


@pytest.mark.parametrize("kind", ["own", "default", "per_thread"])
@pytest.mark.parametrize("allocates", [False, True])
def test_a_call_runs_between_its_neighbours(cuda, kind, allocates):
    if kind not in cuda.streams:
        pytest.skip("the library has no such stream")
    multiply = (lambda a, b, _: temper.matmul(a, b)) if allocates else temper.matmul
    assert_same(*product_behind_a_pause(cuda, cuda.streams[kind](), multiply))


def test_the_check_catches_a_call_on_another_stream(cuda):
    def misplaced(a, b, out):
        with cuda.streams["default"]():
            return temper.matmul(a, b, out)

    seen, _ = product_behind_a_pause(cuda, cuda.streams["own"](), misplaced)
    assert_same(seen, np.zeros((5, 3)))


def test_a_plain_dlpack_producer_is_in_order_too(cuda):
    def through_dlpack(a, b, out):
        temper.matmul(Foreign(a), Foreign(b), Foreign(out))
        return out

    assert_same(*product_behind_a_pause(cuda, cuda.streams["own"](), through_dlpack))


def test_a_new_thread_reaches_every_device(cuda):
    a = integers((5, 5))
    for device in range(cuda.device_count):
        with cuda.on_device(device):
            square = cuda.upload(a.ravel()).reshape(5, 5)
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            product = pool.submit(temper.matmul, square, square).result()
        assert product.device == square.device
        assert_same(cuda.get(product), a @ a)


def test_more_streams_than_are_kept(cuda):
    x = integers(1 << 22)
    given, totals = cuda.put(x), []
    cuda.synchronize()
    for _ in range(40):
        with cuda.streams["own"]():
            totals.append(temper.sum(given))
    cuda.synchronize()
    assert [cuda.get(total) for total in totals] == [x.sum(dtype=np.float64)] * 40
