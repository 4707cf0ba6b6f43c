import numpy as np
import pytest

import temper
from libraries import assert_same, integers
from temper import ops


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


@temper.fuse
def layer(x, w, bias):
    return np.maximum(x @ w.T + bias, 0)


@temper.fuse
def softmax(x, axis=-1):
    e = np.exp(x - x.max(axis=axis, keepdims=True))
    return e / e.sum(axis=axis, keepdims=True)


@temper.fuse
def layer_norm(x, gain, bias, *, epsilon=1e-5):
    x = x - x.mean(-1)[..., None]
    x *= ops.rsqrt((x**2).mean(-1, keepdims=True) + epsilon)
    return x * gain + bias


def check(fused, *arguments, kernels):
    """The function agrees with itself undecorated, and takes kernels of these kinds."""
    expected, actual = fused.__wrapped__(*arguments), fused(*arguments)
    for one, other in zip(
        *[r if isinstance(r, tuple) else [r] for r in (actual, expected)], strict=True
    ):
        np.testing.assert_allclose(one, other, rtol=2e-5, atol=2e-5, strict=True)
    assert [line.split(" | ")[1].split()[0] for line in fused.explain(*arguments)] == kernels


def test_takes_the_arrays_of_every_library(library):
    x, w, bias = integers((2, 9, 7)), integers((5, 7)), integers(5)
    result = layer(library.put(x), library.put(w), library.put(bias))
    assert isinstance(result, library.array_class)
    assert_same(library.get(result), layer.__wrapped__(x, w, bias))


def test_a_products_epilogue_takes_the_work_after_it():
    x, w = normal(33, 20), normal(20, 20)
    check(layer, x, w, w[0], kernels=["gemm"])
    check(layer, x[0], w, w[0], kernels=["gemv"])
    two_layers = temper.fuse(lambda x, w: ops.gelu(x @ w + w[0]) @ w + x)
    check(two_layers, x, w, kernels=["gemm", "gemm"])


def test_a_fold_and_its_use_are_one_kernel():
    x = normal(3, 11, 70)
    check(softmax, x, kernels=["softmax"])
    check(softmax, x, 1, kernels=["softmax"])
    check(layer_norm, x, x[0, 0], x[0, 1], kernels=["softmax"])
    check(temper.fuse(lambda x: x / np.sqrt((x * x).sum())), normal(300_001), kernels=["softmax"])


def test_attention_is_three_kernels():
    @temper.fuse
    def attention(q, k, v):
        scores = q @ k.mT / q.shape[-1] ** 0.5
        return softmax.__wrapped__(scores) @ v

    for depth in (8, 12):  # It has read a shape, so it is traced again.
        q = normal(2, 3, 10, depth)
        check(attention, q, q[::-1], q[0], kernels=["gemm", "softmax", "gemm"])


@pytest.mark.parametrize("count", [4, 9])
def test_a_kernel_has_up_to_four_outputs(count):
    x = normal(5, 70)
    maps = temper.fuse(lambda x: tuple(x * i for i in range(count)))
    check(maps, x, kernels=["axpy"] * (count // 4) + ["scal"] * (count % 4))
    shifted = temper.fuse(lambda x: tuple(x.max(-1, keepdims=True) - x * i for i in range(4)))
    check(shifted, x, kernels=["softmax"])


def test_outputs_share_a_kernel_and_may_replace_the_inputs():
    @temper.fuse
    def step(x, r, p, alpha):
        r = r - alpha * p
        return x + alpha * p, r, r @ r

    x, r, p = (integers(1003, seed=seed) for seed in range(3))
    check(step, x, r, p, 2.0, kernels=["softmax"])
    own = [temper.asarray(each) for each in (x, r, p)]
    results = step(*own, -3, out=(own[0], own[1], None))
    assert results[0] is own[0]
    for actual, expected in zip(results, step.__wrapped__(x, r, p, -3), strict=True):
        assert_same(np.asarray(actual), np.asarray(expected))


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: (y, x + 1),
        lambda x, y: (x.T + y, x @ y),
        lambda x, y: (x * 2, x[::-1].sum(0) + y),
    ],
)
def test_outputs_come_of_what_the_inputs_held_before(function):
    x, y = integers((21, 21)), integers((21, 21), seed=1)
    own = temper.asarray(x), temper.asarray(y)
    temper.fuse(function)(*own, out=own)
    for actual, expected in zip(own, function(x, y), strict=True):
        assert_same(np.asarray(actual), expected)


@pytest.mark.parametrize("place", [np.asarray, temper.asarray])
@pytest.mark.parametrize("result", ["bool", "int64", "float64"])
@pytest.mark.parametrize("target", ["bool", "int8", "float16"])
def test_out_takes_the_types_that_it_does_in_numpy(place, result, target):
    x, out = np.array([0, 3]).astype(result), place(np.ones(2, target))
    larger = temper.fuse(lambda x: np.where(x > 0, x, x * x))
    if np.can_cast(result, target, "same_kind"):
        assert_same(np.asarray(larger(place(x), out=out)), x.astype(target))
    else:
        with pytest.raises(TypeError, match=f"is {result}, and would be cut down to {target}"):
            larger(place(x), out=out)
        assert np.asarray(out).all()


@pytest.mark.parametrize("offset", [0, 1, 4])
def test_large_host_arrays_may_start_anywhere_and_overlap(offset):
    shifted = temper.fuse(lambda x, y: x * 2 + y)
    whole, out = integers(100_010), np.full(100_010, np.nan, np.float32)
    x, y = whole[offset:][:100_000], integers(100_000, seed=1)
    expected = x * 2 + y
    shifted(x, y, out=out[offset:][:100_000])
    assert_same(out[offset:][:100_000], expected)
    assert np.isnan(out).sum() == 10
    assert_same(shifted(x, y, out=whole[5:][:100_000]), expected)


def test_indices_and_extremes_treat_nan_and_ties_as_numpy_does():
    x = integers((40, 50))
    x[3, 7] = x[3, 9] = np.nan
    x[5] = -np.inf

    @temper.fuse
    def extremes(x):
        return x.argmax(1), x.min(1), x.argmin(0), x[4:, ::2].T.argmax()

    for actual, expected in zip(extremes(x), extremes.__wrapped__(x), strict=True):
        assert_same(actual, expected)
        assert actual.dtype == expected.dtype


def test_types_are_numpys_and_large_integers_stay_exact():
    @temper.fuse
    def mixed(x, big, small):
        positive = (x > 0) & (big != big[0])
        return (
            positive,
            positive.sum(),
            small * 100 < 0,
            x * small,
            np.where(big > big[::-1], x, 0.1),
        )

    arguments = integers(9), 2**53 + integers(9, np.int64), integers(9, np.int8)
    for actual, expected in zip(mixed(*arguments), mixed.__wrapped__(*arguments), strict=True):
        assert_same(actual, expected)
        assert actual.dtype == expected.dtype


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@np.errstate(all="ignore")
def test_an_extreme_element_does_not_spoil_its_neighbours(dtype):
    x, y = (10 ** (3 * normal(2, 3000, dtype=dtype) - 2)) * np.sign(normal(3000, dtype=dtype))
    x[::37], x[::41], x[::43], y[::47] = 1e30, np.inf, 0, np.nan
    functions = temper.fuse(lambda x, y: (np.sin(x), np.cos(x), np.tan(x), x**y))
    exact = functions.__wrapped__(x.astype(float), y.astype(float))
    for actual, expected in zip(functions(x, y), exact, strict=True):
        limits = np.finfo(dtype)
        np.testing.assert_allclose(actual, expected.astype(dtype), 32 * limits.eps, limits.tiny)


def test_numpys_composed_functions():
    def many(x):
        signs = np.sign(x) + np.trunc(x * 0.75) + np.fmax(x, 0) + x.clip(min=1) + np.ones_like(x)
        turned = np.moveaxis(x[None], 0, -1).squeeze(-1)
        return signs, np.count_nonzero(turned, 1), np.linalg.norm(x.flatten()[:2]), np.vdot(x, x)

    x = np.float32([[3, -4, 0], [-1, 2, 7]])
    for actual, expected in zip(temper.fuse(many)(x), many(x), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-6, strict=True)
    assert temper.asarray(x).astype(bool).tolist() == (x != 0).tolist()


def test_16_bit_types_round_once_unless_a_cast_asks():
    x = np.full(40, 60000, np.float16)
    assert temper.fuse(lambda x: (x * x).mean() / x)(x).tolist() == [60000] * 40
    rounded = temper.fuse(lambda x: x.astype(np.float16).astype(np.float32) - x)
    assert rounded(np.float32([2049, 2050])).tolist() == [-1, 0]


def test_16_bit_rows_may_start_at_any_element():
    x, scale = integers((7, 101), np.float16), integers(101, np.int8)
    assert_same(temper.fuse(lambda x, scale: (x + 0.5) * scale)(x, scale), (x + 0.5) * scale)


def test_a_function_is_traced_once_for_its_types_and_ranks():
    traced = []
    scale = temper.fuse(lambda x, beta: traced.append(x.ndim) or x * (1 - beta))
    for size, beta in ((3, 0.999999), (8, 0.5)):
        assert scale(np.ones(size, np.float32), beta)[0] == np.float32(1 - beta)
    scale(np.ones((2, 2), np.float32), 0.5)
    assert traced == [1, 2]


def test_empty_arrays_mean_what_they_do_in_numpy():
    x = np.ones((3, 0), np.float32)
    results = temper.fuse(lambda x: (x + 1, x.sum(1) + 1, x @ x.T))(x)
    for actual, expected in zip(results, (x, np.ones(3), np.zeros((3, 3))), strict=True):
        assert_same(actual, expected)


def test_long_expressions_are_cut_and_shared_terms_computed_once():
    def long(*inputs):
        total = sum(inputs)
        for _ in range(150):
            total = np.maximum(total, -total)
        return total

    inputs = [integers(5, seed=seed) for seed in range(14)]
    assert_same(temper.fuse(long)(*inputs), long(*inputs))


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (
            lambda x, w: np.exp(x) * 2 + w,
            ValueError,
            r"in \(exp\(x\) \* 2\) \+ w: .*\(3, 4\) and \(5,\)",
        ),
        (lambda x, w: (x + 1) @ w, ValueError, r"in \(x \+ 1\) @ w: .*columns must equal"),
        (lambda x, w: (x * 1j).max(), ValueError, r"in max\(x \* \(0\+1i\)\): .*no order"),
        (lambda x, w: x.sum(2), ValueError, r"in sum\(x\): there is no axis 2"),
        (lambda x, w: x if x.sum() > 0 else w, TypeError, "cannot branch"),
        (lambda x, w: x.argmax() + (2**53 + 1), ValueError, r"not below 2\^53"),
        (lambda x, w: x.argmax(0).__iadd__(0.5), TypeError, "cut down to int64"),
        (lambda x, w: np.sort(x), TypeError, "no np.sort"),
        (lambda x, w: x + np.ones(4), TypeError, "arrays must be arguments"),
        (lambda x, w: np.add(x, 1, out=x), TypeError, "cannot write to an argument"),
        (lambda x, w: [x := x + 1 for _ in range(10**9)], temper.Error, "4096 nodes"),
    ],
)
def test_a_mistake_is_named(function, error, message):
    with pytest.raises(error, match=message):
        temper.fuse(function)(np.ones((3, 4), np.float32), np.ones(5, np.float32))
