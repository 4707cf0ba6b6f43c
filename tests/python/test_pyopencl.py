import numpy as np
import pytest

import temper
from libraries import PyOpenCl, assert_same, integers

cl = pytest.importorskip("pyopencl")


@pytest.fixture
def opencl():
    return PyOpenCl()


def test_work_waits_for_an_inputs_events_and_adds_its_own(opencl):
    a, b = integers((5, 7)), integers((7, 3))
    other_queue = cl.CommandQueue(opencl.queue.context)
    late = opencl.arrays.to_device(other_queue, np.zeros_like(a))
    out = opencl.arrays.empty(opencl.queue, (5, 3), np.float32)
    temper.matmul(late, opencl.put(b), out)
    out.finish()

    gate = cl.UserEvent(opencl.queue.context)
    arrival = cl.enqueue_copy(other_queue, late.data, a, wait_for=[gate], is_blocking=False)
    late.add_event(arrival)
    try:
        temper.matmul(late, opencl.put(b), out)
        status = out.events[-1].command_execution_status
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert status != cl.command_execution_status.COMPLETE
    assert out.events[-1].command_queue == opencl.queue
    assert out.events[-1] in late.events
    assert_same(out.get(other_queue), a @ b)


def test_more_queues_than_are_kept(opencl):
    x = opencl.put(np.ones(5, np.float32))
    for _ in range(40):
        temper.scal(2, x.with_queue(cl.CommandQueue(opencl.queue.context)))
    assert_same(x.get(), np.full(5, 2.0**40))


def test_results_come_from_the_inputs_allocator(opencl):
    pool = pytest.importorskip("pyopencl.tools").MemoryPool(
        cl.tools.ImmediateAllocator(opencl.queue)
    )
    a = integers((5, 5))
    pooled = opencl.arrays.to_device(opencl.queue, a, allocator=pool)
    product = temper.matmul(pooled, pooled)
    assert pool.active_blocks == 2
    assert_same(product.get(), a @ a)


def test_a_sub_buffer_overlaps_its_parent(opencl):
    start = opencl.queue.device.mem_base_addr_align // 8
    whole = opencl.upload(integers(start))
    part = whole.data.get_sub_region(start, start)
    y = opencl.arrays.Array(opencl.queue, (2, 4), np.float32, data=part)
    x = whole[start // 4 - 4 : start // 4 + 4].reshape(2, 4)
    with pytest.raises(ValueError, match="axpy: y overlaps x"):
        temper.axpy(1, x, y)


def test_unusable_arrays_are_refused(opencl):
    x = opencl.put(integers(8))
    context = opencl.queue.context
    locked = cl.Buffer(context, cl.mem_flags.READ_ONLY, 16)
    foreign = cl.Buffer(cl.Context(context.devices), cl.mem_flags.READ_WRITE, 16)
    for layout, message in [
        ({"data": locked}, "read-only"),
        ({"data": foreign}, "another OpenCL context"),
        ({"data": x.data, "offset": 2}, "does not start at a multiple of 4 bytes"),
        ({"data": x.data, "strides": (6,)}, "a stride of 6 bytes"),
        ({"data": x.data, "offset": 24}, "its memory has 32"),
    ]:
        with pytest.raises(ValueError, match=message):
            temper.scal(2, opencl.arrays.Array(opencl.queue, (4,), np.float32, **layout))
    with pytest.raises(ValueError, match="none of the PyOpenCL arrays has a queue"):
        temper.scal(2, x.with_queue(None))
