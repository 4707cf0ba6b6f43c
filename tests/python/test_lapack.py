"""Each factorisation receives its arguments as meant. The library's own tests cover the sizes."""

from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose

import temper

ORDER = 9
TOLERANCE = 100 * ORDER * float(np.finfo(np.float32).eps)


def dominant(*shape: int) -> Any:
    """Well conditioned, so that an error is no larger than its residual."""
    values = np.random.default_rng(sum(shape)).uniform(-1, 1, shape)
    return (values / ORDER + 2 * np.eye(*shape[-2:])).astype(np.float32)


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_getrf_counts_pivots_and_info_from_one(library: Any, index_type: type) -> None:
    a, pivots = np.array([[1, 2], [2, 4]], np.float32), np.zeros(2, index_type)
    info = temper.getrf(library.put(a), library.put(pivots))
    library.assert_holds(a, [[2, 4], [0.5, 0]])
    library.assert_holds(pivots, [2, 2])
    assert library.get(info) == 2


def test_gesv_and_getrs_solve_for_a_vector_or_a_matrix() -> None:
    a, pivots = dominant(ORDER, ORDER)[::-1].copy(), np.zeros(ORDER, np.int32)
    factors, x, y = a.copy(), np.ones(ORDER, np.float32), np.ones((ORDER, 3), np.float32)
    assert temper.gesv(factors, pivots, x) == 0
    temper.getrs(factors, pivots, y, trans="T")
    assert_allclose(a @ x, 1, atol=TOLERANCE)
    assert_allclose(a.T @ y, 1, atol=TOLERANCE)


def test_posv_gives_each_matrix_of_a_batch_its_info() -> None:
    a = dominant(3, ORDER, ORDER)
    a = a + a.transpose(0, 2, 1)
    a[1, 4, 4] = -1
    factors, x = a.copy(), np.ones((3, ORDER, 2), np.float32)
    assert temper.posv(temper.lower_symmetric(factors), x).tolist() == [0, 5, 0]
    assert_allclose(a[::2] @ x[::2], 1, atol=TOLERANCE)
    assert (x[1] == 1).all()


def test_potrf_keeps_to_its_triangle_and_potrs_takes_it() -> None:
    a = dominant(ORDER, ORDER)
    a = a + a.T
    factor, x = a.copy(), np.ones(ORDER, np.float32)
    assert temper.potrf(temper.upper_symmetric(factor)) == 0
    assert_allclose(factor, np.linalg.cholesky(a).T + np.tril(a, -1), atol=TOLERANCE)
    temper.potrs(temper.upper_triangular(factor), x)
    assert_allclose(a @ x, 1, atol=TOLERANCE)


def test_qr_is_numpys() -> None:
    a, tau = dominant(ORDER, 4), np.zeros(4, np.float32)
    q, r = np.linalg.qr(a, mode="complete")
    temper.geqrf(a, tau)
    assert_allclose(np.triu(a), r, atol=TOLERANCE)
    c = np.eye(2, ORDER, dtype=np.float32)
    temper.ormqr(a, tau, c, side="R", trans="T")
    assert_allclose(c, q.T[:2], atol=TOLERANCE)
    temper.orgqr(a, tau)
    assert_allclose(a, q[:, :4], atol=TOLERANCE)


def test_an_unknown_option_is_named() -> None:
    a = dominant(ORDER, ORDER)
    with pytest.raises(ValueError, match="trans is 'H'; it must be one of 'N', 'T', 'C'"):
        temper.getrs(a, np.ones(ORDER, np.int32), a.copy(), trans="H")  # type: ignore[arg-type]
