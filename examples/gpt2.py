"""GPT-2's forward pass, wholly on Temper's arrays, beside the same code on NumPy's.

Give it a model.safetensors, such as distilgpt2's, and the tokens of a prompt. Without arguments, it
makes up a small model. With --q8_0 first, the layers' matrices are quantised, and used as they are.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import temper
from temper import ops

HEAD_WIDTH = 64


def normalised(x: Any, gain: Any, bias: Any) -> Any:
    x = x - x.mean(axis=-1, keepdims=True)
    return x * ops.rsqrt((x * x).mean(axis=-1, keepdims=True) + 1e-5) * gain + bias


def attention(x: Any, mask: Any, *weights: Any) -> Any:
    gain, bias, w_in, b_in, w_out, b_out = weights
    tokens, width = x.shape
    joined = normalised(x, gain, bias) @ w_in + b_in
    q, k, v = joined.reshape(tokens, 3, -1, HEAD_WIDTH).transpose(1, 2, 0, 3)
    scores = q @ k.mT * HEAD_WIDTH**-0.5 + mask
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    heads = (shares / shares.sum(axis=-1, keepdims=True)) @ v
    return x + heads.swapaxes(0, 1).reshape(tokens, width) @ w_out + b_out


def feed_forward(x: Any, *weights: Any) -> Any:
    gain, bias, w_in, b_in, w_out, b_out = weights
    return x + ops.gelu(normalised(x, gain, bias) @ w_in + b_in, "tanh") @ w_out + b_out


def next_token(x: Any, embeddings: Any, gain: Any, bias: Any) -> Any:
    return (embeddings @ normalised(x[-1], gain, bias)).argmax()


def generated(
    model: dict[str, Any], prompt: list[int], put: Callable[..., Any], wrap: Callable[..., Any]
) -> list[int]:
    """`put` makes an array of a NumPy array, and `wrap` prepares a function for such arrays."""
    attend, feed, choose = map(wrap, (attention, feed_forward, next_token))
    layers = sum(name.endswith("ln_1.weight") for name in model)

    def weights_of(prefix: str, *parts: str) -> list[Any]:
        return [model[f"{prefix}{part}.{kind}"] for part in parts for kind in ("weight", "bias")]

    tokens = list(prompt)
    for count in range(len(prompt), len(prompt) + 8):
        x = model["wpe.weight"][:count].copy()
        for place, token in enumerate(tokens):
            x[place] += model["wte.weight"][token]
        mask = put(np.triu(np.full((count, count), -np.inf, np.float32), 1))
        for layer in range(layers):
            x = attend(x, mask, *weights_of(f"h.{layer}.", "ln_1", "attn.c_attn", "attn.c_proj"))
            x = feed(x, *weights_of(f"h.{layer}.", "ln_2", "mlp.c_fc", "mlp.c_proj"))
        tokens.append(int(choose(x, model["wte.weight"], *weights_of("", "ln_f"))))
    return tokens[len(prompt) :]


def small_model(width: int = 128) -> dict[str, Any]:
    shapes: dict[str, tuple[int, ...]] = {"wte": (500, width), "wpe": (32, width), "ln_f": (width,)}
    for layer in ("h.0", "h.1"):
        shapes |= {f"{layer}.ln_1": (width,), f"{layer}.attn.c_attn": (width, 3 * width)}
        shapes |= {f"{layer}.attn.c_proj": (width, width), f"{layer}.ln_2": (width,)}
        shapes |= {f"{layer}.mlp.c_fc": (width, 4 * width)}
        shapes |= {f"{layer}.mlp.c_proj": (4 * width, width)}
    draw = np.random.default_rng(0).standard_normal
    model = {}
    for name, shape in shapes.items():
        model[f"{name}.weight"] = draw(shape, np.float32) * (0.1 if len(shape) > 1 else 1)
        model[f"{name}.bias"] = draw(shape[-1], np.float32) * 0.1
    return model


def in_q8_0(matrix: Any) -> tuple[Any, Any]:
    """A view of its blocks on the device, and the matrix that they stand for."""
    groups = matrix.T.reshape(matrix.shape[1], -1, 32)
    scales = (abs(groups).max(axis=-1, keepdims=True) / 127).astype(np.float16)
    codes = np.round(groups / np.where(scales > 0, scales, 1)).clip(-127, 127).astype(np.int8)
    blocks = np.concatenate([scales.view(np.uint8), codes.view(np.uint8)], axis=-1)
    rows = temper.quantized(temper.asarray(blocks.reshape(len(groups), -1)), "q8_0")
    return temper.transposed(rows), (codes * scales.astype(np.float32)).reshape(len(groups), -1).T


def main() -> int:
    quantises = sys.argv[1:2] == ["--q8_0"]
    arguments = sys.argv[2:] if quantises else sys.argv[1:]
    if arguments:
        from safetensors.numpy import load_file  # type: ignore[import-not-found, unused-ignore]

        stored = load_file(arguments[0])
        model = {name.removeprefix("transformer."): array for name, array in stored.items()}
    else:
        model = small_model()
    prompt = [int(token) for token in arguments[1:]] or [464, 318, 257]
    on_device = {}
    for name, weights in model.items():
        if quantises and name.startswith("h.") and weights.ndim == 2:
            on_device[name], model[name] = in_q8_0(weights)
        else:
            on_device[name] = temper.asarray(weights)
    ours = generated(on_device, prompt, temper.asarray, temper.fuse)
    numpys = generated(model, prompt, np.asarray, lambda function: function)
    print("Temper:", *ours)
    print("NumPy: ", *numpys)
    return 0 if ours == numpys else 1


if __name__ == "__main__":
    sys.exit(main())
