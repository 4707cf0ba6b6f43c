"""Each routine receives its arguments as meant. The library's own tests cover the variants."""

import numpy as np
import pytest

import temper
from libraries import assert_same, integers

ORDER = 5
COMPLEX = "complex64"


def vectors(count, dtype="float32"):
    return [integers(ORDER, dtype, seed) for seed in range(count)]


def squares(count, dtype="float32"):
    return [integers((ORDER, ORDER), dtype, seed) for seed in range(count)]


def with_lower(matrix, new):
    return np.where(np.tri(ORDER, dtype=bool), new, matrix)


def mirrored(lower):
    strict = np.tril(lower, -1)
    return strict + strict.conj().T + np.diag(lower.diagonal().real)


def test_rotg_gives_rot_its_scalars_on_the_device(library):
    numbers = np.array([0, 2, 9, 9], np.float32)
    a, b, c, s = (library.put(numbers[i, ...]) for i in range(4))
    x, y = vectors(2)
    temper.rotg(a, b, c, s)
    temper.rot(library.put(x), library.put(y), c, s)
    library.assert_holds(numbers, [2, 1, 0, 1])
    old_x = x.copy()
    library.assert_holds(x, y)
    library.assert_holds(y, -old_x)


def test_rotmg_gives_rotm_a_rotation_that_clears_y(library):
    numbers, parameters = np.array([1, 1, 2, 1], np.float32), np.zeros(5, np.float32)
    temper.rotmg(*(library.put(numbers[i, ...]) for i in range(4)), library.put(parameters))
    x, y = np.array([2, 4], np.float32), np.array([1, 2], np.float32)
    temper.rotm(library.put(x), library.put(y), library.put(parameters))
    library.assert_holds(x, [2.5, 5])
    library.assert_holds(y, 0)


def test_swap_scal_and_copy(library):
    x, y, z = vectors(3)
    temper.swap(library.put(x), library.put(y))
    temper.scal(np.float32(2), library.put(x))
    temper.copy(library.put(x), library.put(z))
    old_x = x.copy()
    library.assert_holds(x, 2 * y)
    library.assert_holds(z, 2 * y)
    library.assert_holds(y, old_x)


def test_axpy_takes_an_alpha_for_each_vector(library):
    alpha, x, y = np.array([2, -1, 3], np.float32), integers(ORDER), integers((3, ORDER))
    temper.axpy(library.put(alpha), library.put(x), library.put(y))
    library.assert_holds(y, y + alpha[:, None] * x)


@pytest.mark.parametrize(
    ("routine", "expected"),
    [
        (temper.nrm2, np.float32(13)),
        (temper.asum, np.float32(19)),
        (temper.sum, np.complex64(-1 - 12j)),
        (temper.iamax, np.int64(2)),
        (temper.iamin, np.int64(3)),
        (temper.imax, np.int64(1)),
        (temper.imin, np.int64(0)),
    ],
)
def test_reductions_allocate_a_result_of_the_right_type(library, routine, expected):
    result = library.get(routine(library.put(np.array([-4, 3, -12j, 0], COMPLEX))))
    assert result.dtype == expected.dtype
    assert_same(result, expected)


def test_reductions_of_nothing(library):
    empty = library.put(integers(0, COMPLEX))
    assert library.get(temper.sum(empty)) == 0
    assert library.get(temper.iamax(empty)) == -1


def test_dot_conjugates_only_if_asked(library):
    x, y = vectors(2, COMPLEX)
    assert library.get(temper.dot(library.put(x), library.put(y))) == x @ y
    assert library.get(temper.dot(temper.conjugated(library.put(x)), library.put(y))) == np.vdot(
        x, y
    )


def test_sdsdot_writes_the_result_that_it_is_given(library):
    x, y, results = vectors(3)
    result = library.put(results[2:3])
    assert temper.sdsdot(0.5, library.put(x), library.put(y), result) is result
    library.assert_holds(results[2:3], 0.5 + x @ y)


def test_gemv(library):
    a, x, y = integers((3, ORDER)), integers(ORDER), integers(3)
    temper.gemv(2, library.put(a), library.put(x), -1, library.put(y))
    library.assert_holds(y, 2 * a @ x - y)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("below", "above"), [(1, 2), (0, 0)])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_banded_storage_is_scipys(library, order, below, above, is_transposed):
    matrix = np.triu(np.tril(integers((4, 6)), above), -below)
    stored = np.full((below + 1 + above, 6), np.nan, np.float32, order)
    for i, j in np.ndindex(matrix.shape):
        if -below <= j - i <= above:
            stored[above + i - j, j] = matrix[i, j]
    view = temper.banded(library.put(stored), 4, below, above)
    if is_transposed:
        matrix, view = matrix.T, temper.transposed(view)
    x, y = integers(matrix.shape[1]), integers(matrix.shape[0])
    temper.gemv(1, view, library.put(x), 0, library.put(y))
    library.assert_holds(y, matrix @ x)


@pytest.mark.parametrize("packing", [temper.packed_row_major, temper.packed_column_major])
def test_symv_on_packed_hermitian_storage(library, packing):
    (a,), (x, y) = squares(1, COMPLEX), vectors(2, COMPLEX)
    by_rows = packing is temper.packed_row_major
    stored = a[np.tril_indices(ORDER)] if by_rows else a.T[np.triu_indices(ORDER)]
    view = temper.lower_hermitian(packing(library.put(stored)))
    temper.symv(1j, view, library.put(x), 2, library.put(y))
    library.assert_holds(y, 1j * mirrored(a) @ x + 2 * y)


def test_trsv_undoes_trmv_on_a_transposed_triangle(library):
    (a,), (x,) = squares(1), vectors(1)
    view = temper.transposed(temper.unit_diagonal(temper.lower_triangular(library.put(a))))
    old_x = x.copy()
    temper.trmv(view, library.put(x))
    library.assert_holds(x, np.tril(a, -1).T @ x + x)
    temper.trsv(view, library.put(x))
    library.assert_holds(x, old_x)


def test_rank_updates(library):
    (a,), (x, y) = squares(1), vectors(2)
    temper.ger(2, library.put(x), library.put(y), library.put(a))
    library.assert_holds(a, a + 2 * np.outer(x, y))
    temper.syr(3, library.put(x), temper.lower_symmetric(library.put(a)))
    library.assert_holds(a, with_lower(a, a + 3 * np.outer(x, x)))
    temper.syr2(2, library.put(x), library.put(y), temper.upper_symmetric(library.put(a.T)))
    library.assert_holds(a, with_lower(a, a + 2 * np.outer(x, y) + 2 * np.outer(y, x)))


def test_gemm_broadcasts_an_input_over_the_batch(library):
    a, b, c = integers((2, 5, 7)), integers((7, 3)), integers((2, 5, 3))
    assert temper.gemm(2, library.put(a), library.put(b), -1, library.put(c)) is None
    library.assert_holds(c, 2 * a @ b - c)


def test_products_that_fill_one_triangle(library):
    a, b, c = squares(3)
    temper.gemmt(2, library.put(a), library.put(b), -1, temper.lower_triangular(library.put(c)))
    library.assert_holds(c, with_lower(c, 2 * a @ b - c))
    symmetric = temper.lower_symmetric(library.put(c))
    temper.syrk(2, library.put(a), -1, symmetric)
    library.assert_holds(c, with_lower(c, 2 * a @ a.T - c))
    temper.syr2k(2, library.put(a), library.put(b), -1, symmetric)
    library.assert_holds(c, with_lower(c, 2 * (a @ b.T + b @ a.T) - c))


def test_symm_with_a_hermitian_matrix_on_the_right(library):
    a, b, c = squares(3, COMPLEX)
    temper.symm(2, library.put(a), temper.upper_hermitian(library.put(b)), 1j, library.put(c))
    library.assert_holds(c, 2 * a @ mirrored(b.T).T + 1j * c)


def test_trsm_undoes_trmm(library):
    a, b = squares(2)
    np.fill_diagonal(a, 2)
    old_b = b.copy()
    temper.trmm(2, temper.upper_triangular(library.put(a)), library.put(b))
    library.assert_holds(b, 2 * np.triu(a) @ b)
    temper.trsm(0.5, temper.upper_triangular(library.put(a)), library.put(b))
    library.assert_holds(b, old_b)


def test_omatcopy_transposes(library):
    a, b = integers((3, ORDER)), integers((ORDER, 3))
    temper.omatcopy(2, temper.transposed(library.put(a)), library.put(b))
    library.assert_holds(b, 2 * a.T)


@pytest.mark.parametrize("make", [vectors, squares])
def test_hadamard(library, make):
    x, y, z = make(3)
    temper.hadamard(2, library.put(x), library.put(y), -1, library.put(z))
    library.assert_holds(z, 2 * x * y - z)


def test_convolution(library):
    window = temper.Window((4, 5), (2, 3), padding=(1, 0), stride=(2, 1), dilation=(1, 2))
    image, kernels = integers((20, 2)), integers((12, 3))
    patches, result = integers((3, 12)), integers((3, 3))
    # Where in the image each element of the patches comes from; -1 for padding.
    places = np.pad(np.arange(40).reshape(4, 5, 2), [(1, 1), (0, 0), (0, 0)], constant_values=-1)
    places = np.array([places[y : y + 2, ::2].transpose(2, 0, 1).ravel() for y in (0, 2, 4)])

    temper.im2col(window, library.put(image), library.put(patches))
    library.assert_holds(patches, np.append(image, 0)[places])
    temper.convgemm(window, library.put(image), library.put(kernels), library.put(result))
    library.assert_holds(result, patches @ kernels)
    temper.col2im(window, library.put(patches), library.put(image))
    uses = np.bincount(places[places >= 0], minlength=40).reshape(image.shape)
    library.assert_holds(image, image + uses * image)
