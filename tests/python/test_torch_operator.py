"""matmul does under PyTorch's derivatives, transforms and tracers what torch.matmul does."""

import pytest

import temper
from libraries import integers

torch = pytest.importorskip("torch")
forward_ad = pytest.importorskip("torch.autograd.forward_ad")

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def gradients(matmul, a, b):
    a, b = a.requires_grad_(), b.requires_grad_()
    first = torch.autograd.grad((matmul(a, b) ** 2).sum().real, (a, b), create_graph=True)
    return first, torch.autograd.grad(first[0].sum().real, b)


def tangent(matmul, a, b):
    with forward_ad.dual_level():
        return forward_ad.unpack_dual(matmul(forward_ad.make_dual(a, a + 1), b)).tangent


def autocast(matmul, a, b):
    with torch.autocast(DEVICE, torch.bfloat16):
        return matmul(a.real.unsqueeze(0), b.real.unsqueeze(-1) if b.dim() == 1 else b.real)


def compiled(matmul, a, b):
    torch.compiler.reset()
    a = a.requires_grad_()
    result = torch.compile(lambda x: matmul(x + 1, b) * 2, fullgraph=True, backend="aot_eager")(a)
    return result, torch.autograd.grad(result.sum().real, a)


def compiled_tangent(matmul, a, b):
    def tangents(x):
        return torch.func.jvp(lambda y: matmul(y, b), (x,), (x + 1,))

    torch.compiler.reset()
    return torch.compile(tangents, backend="aot_eager")(a)


def exported(matmul, a, b):
    class Model(torch.nn.Module):
        def forward(self, x):
            return matmul(x, b)

    return torch.export.export(Model(), (a,), strict=False).module()(a + 1)


USES = [
    gradients,
    tangent,
    autocast,
    compiled,
    exported,
    lambda matmul, a, b: torch.func.vmap(matmul, (0, None))(torch.stack([a, a + 1]), b),
    lambda matmul, a, b: torch.func.vmap(matmul, (None, -1))(a, torch.stack([b, b + 1], -1)),
    lambda matmul, a, b: torch.func.jacrev(matmul, 1)(a.real, b.real),
    lambda matmul, a, b: torch.func.jacfwd(matmul)(a.real, b.real),
    compiled_tangent,
]
if hasattr(torch.jit, "trace"):
    USES.append(lambda matmul, a, b: torch.jit.trace(lambda x: matmul(x, b), a)(a + 1))


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(
    ("left", "right", "dtype"),
    [((2, 3, 4), (4, 5), "f4"), ((4,), (2, 4, 5), "c8"), ((3, 4), (4,), "f4")],
)
def test_gives_what_pytorchs_own_does(use, left, right, dtype):
    def result_of(matmul):
        return use(
            matmul, *(torch.tensor(integers(s, dtype), device=DEVICE) for s in (left, right))
        )

    torch.testing.assert_close(result_of(temper.matmul), result_of(torch.matmul), rtol=0, atol=0)
