"""matmul as an operator of PyTorch's, for the calls that PyTorch must see."""

from typing import Any

import torch

from . import _native


def _product(a: Any, b: Any, math_mode: str, device: str | None) -> Any:
    return _native.matmul(a, b, None, math_mode, device)


_operator = torch.library.custom_op(
    "temper::matmul",
    _product,
    mutates_args=(),
    schema="(Tensor a, Tensor b, str math_mode, str? device) -> Tensor",
)


def _fake(a: Any, b: Any, math_mode: str, device: str | None) -> Any:
    if min(a.itemsize, b.itemsize) > 1:
        return a.new_empty((a @ b).shape)
    dtype = max(a.dtype, b.dtype, key=lambda each: each.itemsize)
    if dtype.itemsize == 1:
        dtype = torch.int32 if dtype == torch.int8 else torch.bfloat16
    return a.new_empty(torch.matmul(a.float(), b.float()).shape, dtype=dtype)


def _batched(info: Any, dims: Any, a: Any, b: Any, *settings: Any) -> Any:
    """The mapped axis becomes the first axis of a batch."""
    ranks = [x.dim() - (dim is not None) for x, dim in zip((a, b), dims, strict=False)]
    factors = []
    for x, dim, rank, place in zip((a, b), dims, ranks, (-2, -1), strict=False):
        x = x.unsqueeze(0) if dim is None else x.movedim(dim, 0)
        x = x.unsqueeze(place) if rank == 1 else x
        factors.append(x[(slice(None),) + (None,) * (max(*ranks, 2) - max(rank, 2))])
    product = _operator(*factors, *settings)
    product = product.squeeze(-2) if ranks[0] == 1 else product
    return product.squeeze(-1) if ranks[1] == 1 else product, 0


def _save(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.save_for_backward(*inputs[:2])
    ctx.settings = inputs[2:]


def _backward(ctx: Any, gradient: Any) -> Any:
    a, b = ctx.saved_tensors
    left = a.unsqueeze(0) if a.dim() == 1 else a
    right = b.unsqueeze(1) if b.dim() == 1 else b
    gradient = gradient.unsqueeze(-1) if b.dim() == 1 else gradient
    gradient = gradient.unsqueeze(-2) if a.dim() == 1 else gradient
    of_a = of_b = None
    if ctx.needs_input_grad[0]:
        of_a = _call(gradient, right.mH, *ctx.settings).sum_to_size(left.shape).reshape(a.shape)
    if ctx.needs_input_grad[1] and right.dim() == 2:  # One product sums over the batch too.
        rows = left.flatten(0, -2).mH
        of_b = _call(rows, gradient.flatten(0, -2), *ctx.settings).reshape(b.shape)
    elif ctx.needs_input_grad[1]:
        of_b = _call(left.mH, gradient, *ctx.settings).sum_to_size(b.shape)
    return of_a, of_b, None, None


_operator.register_fake(_fake)
_operator.register_vmap(_batched)
_operator.register_autograd(_backward, setup_context=_save)


class _WithTangents(torch.autograd.Function):  # type: ignore[misc]
    """An operator's own derivative serves neither the forward mode nor torch.func."""

    generate_vmap_rule = True
    backward = staticmethod(_backward)

    @staticmethod
    def forward(a: Any, b: Any, math_mode: str, device: str | None) -> Any:
        return _operator(a, b, math_mode, device)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        _save(ctx, inputs, output)
        ctx.save_for_forward(*inputs[:2])

    @staticmethod
    def jvp(ctx: Any, of_a: Any, of_b: Any, *others: Any) -> Any:
        a, b = ctx.saved_tensors
        return _call(of_a, b, *ctx.settings) + _call(a, of_b, *ctx.settings)


def _call(a: Any, b: Any, math_mode: str, device: str | None) -> Any:
    if torch.compiler.is_compiling():
        # The compiler takes no function with its own tangent, and would give the operator none.
        if torch.autograd.forward_ad._current_level >= 0:
            return a @ b
    elif _native.may_have_tangents(a):
        return _WithTangents.apply(a, b, math_mode, device)
    return _operator(a, b, math_mode, device)


def matmul(a: Any, b: Any, math_mode: str, device: str | None) -> Any:
    if not torch.compiler.is_compiling():
        product = _native.matmul_unless_watched(a, b, math_mode, device)
        if product is not None:
            return product
    if torch.is_autocast_enabled(a.device.type):
        dtype = torch.get_autocast_dtype(a.device.type)
        a, b = (x.to(dtype) if x.is_floating_point() and 1 < x.itemsize < 8 else x for x in (a, b))
    return _call(a, b, math_mode, device)
