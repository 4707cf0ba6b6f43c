import numpy as np
import pytest

import temper
from libraries import assert_same, integers

HOST = integers((4, 6, 5))


@pytest.mark.parametrize(
    "use",
    [
        lambda a: a[1:, ::-2, None, 3],
        lambda a: a[2, -1, 0],
        lambda a: a.transpose(2, 0, 1).reshape(10, -1),
        lambda a: a[:0].T,
        lambda a: 2 - a[0] * HOST[1] / 4,
        lambda a: a[0].T @ a[1],
        lambda a: np.where(a > 0, a, -1).sum(axis=(0, 2)),
        lambda a: a.astype(np.int32).argmax(),
    ],
)
def test_behaves_as_numpys_array(use):
    actual, expected = use(temper.asarray(HOST)), use(HOST)
    assert isinstance(actual, temper.Array)
    assert actual.dtype == expected.dtype
    assert_same(np.asarray(actual), expected)


def test_writes_reach_the_array_that_a_view_is_of():
    expected, array = HOST.copy(), temper.asarray(HOST)
    for each in (expected, array):
        each[1:] = each[:-1]
        each[0, ::2] = 7
        each[2].T[1] += HOST[0, :, 0]
    assert_same(np.asarray(array), expected)


def test_routines_take_it():
    a, y = temper.asarray(HOST[0]), temper.zeros(6)
    temper.gemv(1, a, a[0], 0, y)
    assert y.tolist() == (HOST[0] @ HOST[0, 0]).tolist()
    assert float(temper.matmul(y, y)) == (HOST[0] @ HOST[0, 0]) @ (HOST[0] @ HOST[0, 0])


def test_a_view_keeps_its_memory_from_later_arrays():
    row = temper.asarray(HOST)[1]
    others = [temper.zeros(HOST.shape) for _ in range(3)]
    assert_same(np.asarray(row), HOST[1])
    assert not np.asarray(others[0]).any()


def test_dlpack_gives_the_host_a_copy():
    assert_same(np.from_dlpack(temper.asarray(HOST).T, device="cpu"), HOST.T)


def test_dlpack_shares_memory_with_pytorch_both_ways():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch has no CUDA device")
    tensor = torch.tensor(HOST, device="cuda")
    array = temper.asarray(tensor.mT)
    array += 1
    assert torch.from_dlpack(array).data_ptr() == tensor.data_ptr()
    assert_same(tensor.cpu().numpy(), HOST + 1)


@pytest.mark.parametrize(
    ("use", "error"),
    [
        (lambda a: a[[0, 1]], TypeError),
        (lambda a: a[a > 0], TypeError),
        (lambda a: a[4], IndexError),
        (lambda a: a.reshape(7), ValueError),
        (lambda a: temper.empty((2**40, 2**40)), ValueError),
        (lambda a: temper.asarray(np.ones(2, np.uint16)), TypeError),
    ],
)
def test_refuses_what_it_cannot_do(use, error):
    with pytest.raises(error):
        use(temper.asarray(HOST))


@pytest.mark.parametrize("index", [np.s_[::2], np.s_[:, ::2], np.s_[:, :4], np.s_[::-1, None]])
@pytest.mark.parametrize("shape", [(-1,), (3, -1), (3, 1, 2, -1), (-1, 2), (2, -1, 1)])
def test_a_reshape_is_a_view_where_numpys_is(index, shape):
    host = np.arange(48, dtype=np.float32).reshape(6, 8)
    array = temper.asarray(host)
    assert np.array_equal(array[index].reshape(shape), host[index].reshape(shape))
    for each in (host, array):
        each[index].reshape(shape)[...] = -1
    assert np.array_equal(array, host)


def test_a_number_must_fit_the_integers_beside_it():
    small = temper.asarray(np.int8([1, -2]))
    for change in (
        lambda: small + 128,
        lambda: np.maximum(small, -129),
        lambda: small.astype(np.int32) * 2**31,
        lambda: small.__setitem__(0, 300),
        lambda: temper.fuse(lambda x: x + 300)(small),
    ):
        with pytest.raises(ValueError, match="out of the range of i"):
            change()
    assert np.minimum(small, 127).tolist() == np.maximum(small, -128).tolist() == [1, -2]
    assert (small < 300).tolist() == [True, True]
    assert (small / 256).tolist() == [1 / 256, -2 / 256]


def test_integers_are_never_cut_down_or_rounded_silently():
    counts = temper.asarray(np.arange(3))
    counts += 2
    with pytest.raises(TypeError, match="cut down to int64"):
        counts += 0.5
    with pytest.raises(ValueError, match=r"not below 2\^53"):
        counts += 2**53 + 1
    assert str(counts) == "[2 3 4]"
