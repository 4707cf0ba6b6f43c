import numpy as np
import pytest

import temper
from libraries import integers


def test_an_output_may_be_its_input_element_by_element(library):
    x = integers(5)
    temper.axpy(2, library.put(x), library.put(x))
    library.assert_holds(x, 3 * x)


def test_a_vector_may_be_swapped_with_itself(library):
    x = integers(5)
    temper.swap(library.put(x), library.put(x))
    library.assert_holds(x, x)


def test_a_triangle_leaves_its_other_half_to_the_output(library):
    whole = integers((4, 4))
    x = whole[1:, 0]
    temper.trmv(temper.upper_triangular(library.put(whole[:3, :3])), library.put(x))
    library.assert_holds(x, np.triu(whole[:3, :3]) @ x)


def test_blocks_of_one_matrix_are_apart(library):
    whole = integers((10, 10))
    a, b, c = whole[5:, :5], whole[:5, 5:], whole[5:, 5:]
    temper.gemm(-1, library.put(a), library.put(b), 1, library.put(c))
    library.assert_holds(c, c - a @ b)


@pytest.mark.parametrize(
    "pick",
    [
        lambda whole: (whole[0], whole[0]),
        lambda whole: (whole[0], whole[0].T),
        lambda whole: (whole[:2], whole[1:]),
        lambda whole: (whole[0, :6:2, :6:2], whole[0, 2::2, 2::2]),
    ],
    ids=["same", "transposed", "later_in_the_batch", "no_contiguous_axis"],
)
def test_a_product_over_its_input_is_right_or_refused(library, pick):
    a, out = pick(integers((3, 7, 7)))
    arguments = library.put(a), library.put(a), library.put(out)
    if library.on_host:
        temper.matmul(*arguments)
        library.assert_holds(out, a @ a)
    else:
        with pytest.raises(ValueError, match="overlaps"):
            temper.matmul(*arguments)
        library.assert_holds(out, out)


def test_outputs_must_not_share_elements(library):
    x = integers(6)
    with pytest.raises(ValueError, match="swap: x overlaps y"):
        temper.swap(library.put(x[:5]), library.put(x[1:]))
    repeating = np.ndarray(5, x.dtype, x, strides=(0,))
    with pytest.raises(ValueError, match="overlap"):
        temper.scal(2, library.put(repeating))


def test_just_those_views_are_refused_that_numpy_finds_to_overlap(device_library):
    rng = np.random.default_rng(0)
    whole = integers((4, 9, 12))

    def random_view():
        axes = []
        for extent, size in zip(whole.shape, (2, 3, 3), strict=True):
            step = rng.integers(1, (extent - 1) // (size - 1) + 1)
            start = rng.integers(extent - step * (size - 1))
            axes.append(slice(start, start + step * (size - 1) + 1, step))
        return whole[tuple(axes)].swapaxes(1, rng.integers(1, 3))

    refusals = 0
    for _ in range(300):
        a, c = random_view(), random_view()
        if (a.ctypes.data, a.strides) == (c.ctypes.data, c.strides):
            continue
        # With these scalars the call is checked, and then has nothing to run.
        arguments = 0, device_library.put(a), device_library.put(a), 1, device_library.put(c)
        if np.shares_memory(a, c):
            refusals += 1
            with pytest.raises(ValueError, match="gemm: c overlaps a"):
                temper.gemm(*arguments)
        else:
            temper.gemm(*arguments)
    assert 30 < refusals < 270
