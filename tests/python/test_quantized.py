"""fp8 and ggml's blocks, against the decoders of ml_dtypes and gguf."""

import numpy as np
import pytest

import temper
from temper import ops

gguf = pytest.importorskip("gguf")
ml_dtypes = pytest.importorskip("ml_dtypes")

E4M3, E5M2, BF16 = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.bfloat16
ROUNDOFF = {"float32": 2.0**-24, "float16": 2.0**-11, "bfloat16": 2.0**-8}


def draw(*shape, dtype=np.float32):
    return np.random.default_rng(sum(shape)).uniform(-2, 2, shape).astype(dtype)


def random_blocks(name, *shape):
    """Bytes for values of this shape, and the values."""
    kind = gguf.GGMLQuantizationType[name.upper()]
    values, size = gguf.GGML_QUANT_SIZES[kind]
    count = (*shape[:-1], shape[-1] // values)
    random = np.random.default_rng(len(name))
    blocks = random.integers(0, 256, (*count, size), np.uint8)
    if name == "mxfp4":
        blocks[..., 0] = random.integers(120, 130, count)
    else:
        scales = random.uniform(-0.01, 0.01, (*count, 2 if name == "q4_k" else 1))
        blocks[..., : 2 * scales.shape[-1]] = scales.astype(np.float16).view(np.uint8)
    blocks = blocks.reshape(*shape[:-1], -1)
    return blocks, gguf.dequantize(blocks, kind)


def assert_is_product(result, a, b):
    a, b, result = a.astype(np.float64), b.astype(np.float64), np.asarray(result)
    exact = a @ b
    bound = (a.shape[-1] + 4) * 2.0**-24 * (abs(a) @ abs(b))
    bound += ROUNDOFF[result.dtype.name] * (abs(exact) + bound)
    assert result.shape == exact.shape
    assert np.all(abs(result.astype(np.float64) - exact) <= bound)


def spread(scales, shape):
    """A scale for each value."""
    for axis, size in enumerate(shape):
        if scales.shape[axis] not in (1, size):
            scales = scales.repeat(128, axis).take(range(size), axis)
    return scales.astype(np.float64)


@pytest.mark.parametrize(
    ("name", "dtype", "tokens"),
    [
        ("q8_0", np.float16, 1),
        ("q4_0", np.float32, 1),
        ("q4_k", BF16, 3),
        ("mxfp4", np.float32, 21),
    ],
)
def test_blocks_are_multiplied_as_they_lie(name, dtype, tokens):
    blocks, weights = random_blocks(name, 77, 768)
    x = draw(tokens, 768, dtype=dtype)
    result = temper.matmul(x, temper.transposed(temper.quantized(blocks, name)))
    assert result.dtype == dtype
    assert_is_product(result, x, weights.T)


@pytest.mark.parametrize(("name", "tokens"), [("q4_0", 5), ("q8_0", 512), ("q4_k", 512)])
def test_no_weight_is_rounded_whatever_its_scale(name, tokens):
    kind = gguf.GGMLQuantizationType[name.upper()]
    blocks, _ = random_blocks(name, 4096, 256)
    blocks = blocks.reshape(4096, -1, gguf.GGML_QUANT_SIZES[kind][1])
    scales = np.array([0, 2.0**-24, -65504, 0.0123, 1e-4], np.float16)
    chosen = np.random.default_rng(1).choice(scales, (*blocks.shape[:2], 1))
    blocks[..., :2] = chosen.view(np.uint8)
    blocks[0, :, :4] = 0
    blocks = blocks.reshape(4096, -1)
    # Where few terms count, their roundings cannot average out.
    x = draw(tokens, 256, dtype=BF16) * (np.arange(256) % 85 == 0).astype(BF16)
    result = np.empty((tokens, 4096), np.float32)
    temper.matmul(x, temper.transposed(temper.quantized(blocks, name)), out=result)
    assert_is_product(result, x, gguf.dequantize(blocks, kind).T)


@pytest.mark.parametrize(("depth", "dtype"), [(2048, np.float32), (512, BF16)])
def test_fp8_is_summed_in_f32_for_a_result_of_f32_or_a_short_sum(depth, dtype):
    # In 14 bits, every term after a pair that cancels would be lost.
    x = np.full((256, depth), 2.0**-6, E4M3)
    x[:, 0], x[:, 1] = 16, -16
    w = abs(x)
    result = temper.matmul(x, w.T, out=np.empty((256, 256), dtype))
    assert np.all(result == np.float32((depth - 2) * 2.0**-12).astype(dtype))


def test_blocks_may_stand_on_the_left_in_a_batch_and_go_to_gemm():
    blocks, weights = random_blocks("q4_0", 2, 40, 96)
    x, c = draw(96, 5), np.ones((2, 40, 5), np.float32)
    assert_is_product(temper.matmul(temper.quantized(blocks, "q4_0"), x), weights, x)
    temper.gemm(1, temper.quantized(blocks, "q4_0"), x, 0, c)
    assert_is_product(c, weights, x)


def test_blocks_on_the_device_take_an_epilogue_in_one_kernel():
    @temper.fuse
    def layer(x, w, bias):
        return ops.silu(x @ w.T + bias)

    blocks, weights = random_blocks("q8_0", 50, 64)
    x, bias = draw(2, 3, 64), draw(50)
    arguments = (
        temper.asarray(x),
        temper.quantized(temper.asarray(blocks), "q8_0"),
        temper.asarray(bias),
    )
    assert len(layer.explain(*arguments)) == 1
    wanted = layer.__wrapped__(x.astype(np.float64), weights, bias)
    np.testing.assert_allclose(np.asarray(layer(*arguments)), wanted, rtol=1e-5, atol=1e-5)


def test_every_power_of_mxfp4_that_is_a_normal_number_is_decoded():
    blocks = np.full((250, 17), 0x21, np.uint8)
    blocks[:, 0] = np.arange(3, 253)
    weights = gguf.dequantize(blocks, gguf.GGMLQuantizationType.MXFP4)
    result = temper.matmul(temper.quantized(blocks, "mxfp4"), np.eye(32, dtype=np.float32))
    np.testing.assert_array_equal(result, weights)


@pytest.mark.parametrize("dtype", [E4M3, E5M2])
def test_every_fp8_number_is_widened_exactly(dtype):
    numbers = np.arange(256, dtype=np.uint8).view(dtype)
    result = temper.matmul(numbers[:, None], np.ones((1, 1), np.float32))
    np.testing.assert_array_equal(result[:, 0], numbers.astype(np.float32))
    widened = temper.asarray(numbers).astype(np.float32)
    np.testing.assert_array_equal(np.asarray(widened), numbers.astype(np.float32))


@pytest.mark.parametrize("dtype", [E4M3, E5M2])
def test_casts_round_to_the_nearest_fp8_number(dtype):
    numbers = np.arange(256, dtype=np.uint8).view(dtype).astype(np.float32)
    numbers = np.sort(numbers[np.isfinite(numbers)])
    ties = (numbers[1:] + numbers[:-1]) / 2
    x = np.concatenate([numbers, ties, np.nextafter(ties, 0), np.nextafter(ties, 9e9 * ties)])
    x = np.concatenate([x, np.float32([464, 465, 61439, 61440, 1e30, -np.inf, np.nan, 1e-30])])
    stored, used = temper.fuse(lambda x: (x.astype(dtype), x.astype(dtype).astype(np.float32) * 2))(
        x
    )
    with np.errstate(all="ignore"):
        wanted = x.astype(dtype).astype(np.float32)
    assert stored.dtype == dtype
    np.testing.assert_array_equal(stored.astype(np.float32), wanted)
    np.testing.assert_array_equal(used, 2 * wanted)


@pytest.mark.parametrize(
    ("types", "a_scales", "b_scales"),
    [((E4M3, E5M2), (1, 1), (140, 1)), ((E5M2, E4M3), (9, 3), (2, 3))],
)
def test_fp8_takes_scales_for_a_tensor_a_row_or_a_block(types, a_scales, b_scales):
    x, w = draw(9, 300, dtype=types[0]), draw(140, 300, dtype=types[1])
    of_x, of_w = draw(*a_scales), draw(*b_scales)
    factors = temper.scaled(x, of_x), temper.transposed(temper.scaled(w, of_w))
    a, b = (
        x.astype(np.float64) * spread(of_x, x.shape),
        w.astype(np.float64) * spread(of_w, w.shape),
    )
    assert_is_product(temper.matmul(*factors, np.empty((9, 140), np.float32)), a, b.T)


def test_a_fused_function_quantises_its_activations_and_scales_a_batch():
    @temper.fuse
    def layer(x, w, scales):
        size = abs(x).max(axis=-1, keepdims=True) / 256
        return temper.scaled((x / size).astype(E4M3), size) @ temper.scaled(w, scales).T

    x, w, scales = np.round(draw(2, 4, 256) * 2).clip(-2, 2), draw(130, 256, dtype=E4M3), draw(2, 2)
    result = layer(x, w, scales)
    assert result.dtype == BF16
    assert_is_product(result, x, (w.astype(np.float64) * spread(scales, w.shape)).T)


def test_int8_takes_a_scale_for_each_row_or_one_number():
    x, w, scales = draw(64, dtype=np.float16), (draw(33, 64) * 63).astype(np.int8), draw(33, 1)
    assert_is_product(temper.matmul(temper.scaled(w, scales), x), w * scales.astype(np.float64), x)
    assert_is_product(temper.matmul(temper.scaled(w, 0.25), x), w * 0.25, x)


def test_errors_say_what_is_wrong():
    blocks, _ = random_blocks("q4_0", 64, 64)
    q, x, w = temper.quantized(blocks, "q4_0"), draw(2, 64), draw(64, 64, dtype=E4M3)
    for call, message in [
        (lambda: temper.matmul(temper.quantized(blocks[:, :30], "q4_0"), x), "no whole number"),
        (lambda: temper.matmul(x, q), "must run along k"),
        (lambda: temper.fuse(lambda x, q: x @ q)(x, q), "must run along k"),
        (lambda: temper.matmul(x, temper.scaled(w, draw(5, 1))), r"shape \(5, 1\)"),
        (lambda: temper.matmul(x, temper.scaled(w, draw(64, 1))), "along k"),
        (lambda: temper.matmul(x, temper.scaled(draw(64, 3), 2.0)), "takes scales"),
        (lambda: temper.matmul(q, draw(64, 2, dtype=np.float64)), "needs f16, bf16 or f32"),
        (lambda: temper.fuse(lambda q: q * 2)(q), "factor of a product"),
        (lambda: temper.fuse(lambda w: temper.scaled(w, 2.0))(w), "factor of a product"),
        (lambda: temper.quantized(blocks, "q5_0"), "q8_0, q4_0, q4_k or mxfp4"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(TypeError, match="uint8"):
        temper.matmul(temper.quantized(x, "q4_0"), x)


def test_blocks_may_be_broadcast_sliced_reversed_or_empty():
    blocks, weights = random_blocks("q4_0", 3, 1, 40, 64)
    x, q = draw(2, 5, 64), temper.quantized(blocks, "q4_0")
    assert_is_product(temper.matmul(x, temper.transposed(q)), x, weights.swapaxes(-1, -2))
    assert_is_product(temper.fuse(lambda x, w: x @ w[2, 0, 3:9].T)(x, q), x, weights[2, 0, 3:9].T)
    part = temper.quantized(temper.asarray(blocks)[0, 0, ::-2, 18:], "q4_0")
    result = temper.matmul(part, temper.asarray(x[0, 0, 32:]))
    assert_is_product(result, weights[0, 0, ::-2, 32:], x[0, 0, 32:])
    empty = temper.quantized(blocks[0, 0, :2, :0], "q4_0")
    assert temper.matmul(empty, np.ones(0, np.float32)).tolist() == [0, 0]


def test_pytorchs_fp8_tensors_are_multiplied_also_under_its_compiler():
    torch = pytest.importorskip("torch")
    a = torch.from_numpy(draw(5, 64)).to(torch.float8_e4m3fn)
    b = torch.from_numpy(draw(64, 7)).to(torch.float8_e5m2)
    exact = (a.double() @ b.double()).to(torch.bfloat16)
    for multiply in (temper.matmul, torch.compile(temper.matmul, backend="aot_eager")):
        torch.testing.assert_close(multiply(a, b), exact)
