"""What is refused, and how it is worded."""

import numpy as np
import pytest

import temper
from libraries import NumPy, assert_same, integers

A = integers((3, 3))
X = integers(3)
READ_ONLY = np.broadcast_to(X, (3,))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: temper.matmul([[1.0]], A), "matmul: a is a list; it must be an array"),
        (lambda: temper.scal(2, None), "scal: x is a NoneType"),
        (lambda: temper.scal("2", X), "scal: alpha is a str; it must be a number"),
        (lambda: temper.nrm2(X.astype(">f4")), "x has the element type >f4"),
        (lambda: temper.nrm2(X.astype(object)), "x has the element type object"),
        (lambda: temper.nrm2(np.ma.masked_less(X, 0)), "masked"),
        (lambda: temper.nrm2(X, device=0), "device is a int"),
        (lambda: temper.im2col((3, 3), A, A), "must be a temper.Window"),
        (lambda: temper.im2col(temper.Window((3, 1), 1), A, A), "kernel is 1; it must be a pair"),
        (lambda: temper.packed_row_major(temper.conjugated(X)), "not from a view"),
    ],
)
def test_type_errors(call, message):
    with pytest.raises(TypeError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: temper.scal(2, READ_ONLY), "scal: x is read-only"),
        (lambda: temper.scal(1j, X), "alpha has the imaginary part 1"),
        (lambda: temper.scal(10**400, X), "alpha is too large"),
        (lambda: temper.nrm2(X, device="\udc80"), "surrogates"),
        (lambda: temper.axpy(1, X.astype("f8"), X), "no result from f64 to f32"),
        (lambda: temper.nrm2(X.astype("i4")), "the input is i32"),
        (lambda: temper.nrm2(A), "x is a batch"),
        (lambda: temper.gemm(1, X, A, 0, A), r"a has the shape \(3,\); it must be a matrix"),
        (lambda: temper.gemm(1, A[:, :2], A, 0, A), "A is 3x2 but B is 3x3"),
        (lambda: temper.trsv(A, X), "it must be triangular"),
        (lambda: temper.matmul(A, A, math_mode="fast"), "math_mode is 'fast'"),
        (lambda: temper.matmul(temper.lower_triangular(A), A), "a has a structure"),
        (lambda: temper.lower_triangular(temper.upper_triangular(A)), "already"),
        (lambda: temper.banded(A, 3, -1, 3), "negative"),
        (lambda: temper.gemv(1, temper.banded(A, 3, 1, 0), X, 0, X), "a row for each of the"),
        (
            lambda: temper.trmv(temper.lower_triangular(temper.packed_row_major(X[:2])), X),
            "a packed triangle of order n",
        ),
    ],
)
def test_value_errors(call, message):
    before = A.copy(), X.copy()
    with pytest.raises(ValueError, match=message):
        call()
    assert_same(A, before[0])
    assert_same(X, before[1])


def test_a_result_that_cannot_be_allocated_is_an_error_of_tempers(library):
    column = library.put(np.broadcast_to(X[:1], (2**29, 1)))
    with pytest.raises(temper.Error, match="cannot allocate a result of the shape"):
        temper.matmul(column, temper.transposed(column))


def test_numpy_arrays_need_no_alignment():
    records = np.zeros((2, 5), [("flag", "i1"), ("value", "f4")])
    records["flag"], records["value"] = 7, integers((2, 5))
    x, y = records["value"]
    expected = 2 * x + y
    temper.axpy(2, x, y)
    assert_same(y, expected)
    assert (records["flag"] == 7).all()


def test_arrays_on_a_device_keep_to_it(device_library):
    x = device_library.put(X)
    with pytest.raises(TypeError, match="y is from NumPy; a call takes the arrays of one library"):
        temper.axpy(1, x, NumPy().put(X))
    with pytest.raises(ValueError, match="device is only for arrays on the host"):
        temper.scal(2, x, device="opencl:0")


def test_a_packed_triangle_on_a_device_has_no_gaps(device_library):
    stored = temper.packed_row_major(device_library.put(integers(12)[::2]))
    with pytest.raises(ValueError, match="must be adjacent"):
        temper.trmv(temper.lower_triangular(stored), device_library.put(X))
