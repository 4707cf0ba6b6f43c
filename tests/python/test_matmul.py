import concurrent.futures
import itertools

import numpy as np
import pytest

import temper
from libraries import assert_same, integers


@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((5, 7), (7, 3)),
        ((7,), (7,)),
        ((5, 7), (7,)),
        ((7,), (7, 3)),
        ((5, 1), (1, 3)),
        ((2, 5, 7), (2, 7, 3)),
        ((2, 5, 7), (7, 3)),
        ((5, 7), (2, 7, 3)),
        ((1, 5, 7), (2, 7, 3)),
        ((2, 5, 7), (7,)),
        ((7,), (2, 7, 3)),
        ((3, 1, 7), (7, 3)),
        ((3, 1, 7), (3, 7, 1)),
        ((2, 3, 5, 7), (2, 3, 7, 3)),
        ((2, 1, 5, 7), (3, 7, 3)),
        ((2, 3, 5, 7), (2, 1, 7, 3)),
        ((2, 1, 2, 5, 7), (3, 1, 7, 1)),
        ((0, 7), (7, 3)),
        ((5, 0), (0, 3)),
        ((5, 0), (0,)),
        ((0,), (0,)),
        ((0, 5, 7), (7, 3)),
        ((2, 0, 5, 7), (1, 1, 7, 3)),
        ((2, 1, 5, 0), (3, 0, 3)),
    ],
    ids=str,
)
def test_shapes_mean_what_they_do_in_numpy(library, a_shape, b_shape):
    a, b = integers(a_shape), integers(b_shape, seed=1)
    product = temper.matmul(library.put(a), library.put(b))
    assert isinstance(product, library.array_class)
    assert_same(library.get(product), a @ b)


SMALL_SHAPES = [shape for rank in range(1, 5) for shape in itertools.product(range(3), repeat=rank)]


def test_every_empty_shape_means_what_it_does_in_numpy(library):
    arrays = [(array, library.put(array)) for array in map(integers, SMALL_SHAPES)]
    for (a, given_a), (b, given_b) in itertools.product(arrays, repeat=2):
        if a.size and b.size:
            continue
        try:
            expected = a @ b
        except ValueError:
            with pytest.raises(ValueError, match="a has the shape"):
                temper.matmul(given_a, given_b)
            continue
        assert_same(library.get(temper.matmul(given_a, given_b)), expected)
        out = library.put(np.full(expected.shape, np.nan, np.float32))
        assert_same(library.get(temper.matmul(given_a, given_b, out)), expected)


@pytest.mark.parametrize("dtype", ["float16", "complex128", "int8"])
def test_an_empty_product_still_has_a_type(library, dtype):
    a, b = (library.put(integers(shape, dtype)) for shape in ((0, 3, 4), (0, 4, 2)))
    assert library.get(temper.matmul(a, b)).dtype == ("int32" if dtype == "int8" else dtype)
    with pytest.raises(ValueError, match="f64"):
        temper.matmul(a, b, library.put(integers((0, 3, 2), "float64")))


@pytest.mark.parametrize("dtype", ["float16", "float64", "complex64", "complex128", "int8"])
def test_each_type_gives_its_own_but_int8_gives_int32(library, dtype):
    a, b = integers((5, 7), dtype), integers((7, 3), dtype)
    if dtype == "int8":
        a, b = a * 40, b * 40
    expected = np.matmul(a, b, dtype="int32" if dtype == "int8" else dtype)
    product = library.get(temper.matmul(library.put(a), library.put(b)))
    assert product.dtype == expected.dtype
    assert_same(product, expected)


LAYOUTS = {
    "offset": lambda whole: whole[1:3, 2:7, 1:6],
    "transposed": lambda whole: whole[1:3, 2:7, 1:6].swapaxes(1, 2),
    "stepped": lambda whole: whole[::2, 1::2, 1::2],
    "reversed": lambda whole: whole[2:0:-1, 6:1:-1, 5:0:-1],
    "interleaved": lambda whole: whole.reshape(11, 11, 3)[:5, :5, :2].transpose(2, 0, 1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_views_are_read_and_written_in_place(library, layout):
    a, b, out = (LAYOUTS[layout](integers((3, 11, 11), seed=seed)) for seed in range(3))
    out[...] = np.nan
    given = library.put(out)
    assert temper.matmul(library.put(a), library.put(b), out=given) is given
    library.assert_holds(out, a @ b)


def test_batches_that_no_one_stride_describes(library):
    a, b, out = (integers((3, 4, 5, 5), seed=seed)[::2, :3] for seed in range(3))
    temper.matmul(library.put(a), library.put(b), library.put(out))
    library.assert_holds(out, a @ b)


def test_broadcast_views_are_inputs(library):
    a, b = np.broadcast_to(integers(7), (2, 5, 7)), integers((7, 3))
    assert_same(library.get(temper.matmul(library.put(a), library.put(b))), a @ b)


def test_conjugate_transposed_view(library):
    a, b = integers((7, 5), "complex64"), integers((7, 3), "complex64")
    product = temper.matmul(temper.conjugate_transposed(library.put(a)), library.put(b))
    assert_same(library.get(product), a.conj().T @ b)


def test_float32_out_keeps_sums_that_float16_cannot(library):
    a, out = np.full((5, 5), 200, np.float16), integers((5, 5))
    temper.matmul(library.put(a), library.put(a), library.put(out))
    library.assert_holds(out, 200_000)


def test_math_mode_reaches_the_library(run_python, tmp_path):
    workload = tmp_path / "calls.csv"
    run_python(
        "import numpy, temper; a = numpy.ones((5, 5), 'f'); temper.matmul(a, a, math_mode='tf32')",
        TEMPER_RECORD=str(workload),
    )
    assert ",tf32," in workload.read_text()


def test_threads_share_a_queue(library):
    pairs = [(integers((5, 7), seed=seed), integers((7, 3), seed=seed)) for seed in range(64)]
    given = [(library.put(a), library.put(b)) for a, b in pairs]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        products = list(pool.map(lambda pair: temper.matmul(*pair), given))
    for (a, b), product in zip(pairs, products, strict=True):
        assert_same(library.get(product), a @ b)


@pytest.mark.parametrize(
    ("a_shape", "b_shape", "out_shape", "message"),
    [
        ((5, 7), (6, 3), (5, 3), r"matmul: a has the shape \(5, 7\) and b has \(6, 3\); a's col"),
        ((7,), (1,), (), "a's columns must equal b's rows"),
        ((), (7, 3), (3,), "at least one axis"),
        ((2, 5, 7), (3, 7, 3), (2, 5, 3), "do not broadcast"),
        ((5, 7), (7,), (5, 1), r"out has the shape \(5, 1\) but the product has \(5,\)"),
    ],
)
def test_wrong_shapes_are_named(library, a_shape, b_shape, out_shape, message):
    with pytest.raises(ValueError, match=message):
        temper.matmul(*(library.put(integers(shape)) for shape in (a_shape, b_shape, out_shape)))


@pytest.mark.parametrize(
    ("a_type", "b_type", "message"),
    [
        ("int64", "int64", "only int8"),
        ("uint8", "uint8", "a has the element type uint8"),
    ],
)
def test_wrong_types_are_named(library, a_type, b_type, message):
    with pytest.raises(TypeError, match=message):
        temper.matmul(library.put(np.ones((2, 2), a_type)), library.put(np.ones((2, 2), b_type)))


def test_types_that_differ_are_named(library):
    with pytest.raises(ValueError, match="a is float32 but b is float64"):
        temper.matmul(library.put(integers((2, 2))), library.put(integers((2, 2), "float64")))
