"""What PyTorch's tensors can be that DLPack does not tell."""

import pytest

import temper
from libraries import Torch, integers

torch = pytest.importorskip("torch")


@pytest.fixture(params=["cpu", "cuda"])
def tensor(request):
    library = Torch(request.param)
    return lambda *arguments: library.put(integers(*arguments))


def test_bfloat16(tensor):
    a, b = tensor((5, 7)), tensor((7, 3))
    product = temper.matmul(a.bfloat16(), b.bfloat16())
    assert product.dtype == torch.bfloat16
    assert torch.equal(product.float(), a @ b)


def test_conjugate_bit(tensor):
    a, b = tensor((7, 5), "complex64"), tensor((7, 3), "complex64")
    assert a.mH.is_conj()
    assert torch.equal(temper.matmul(a.mH, b), a.mH @ b)
    assert torch.equal(temper.matmul(temper.conjugated(a.mH), b), a.T @ b)
    with pytest.raises(ValueError, match="conjugated; only inputs can be"):
        temper.scal(1j, a[0].conj())


def test_negative_bit(tensor):
    negated, b = tensor((5, 7), "complex64").conj().imag, tensor((7, 3))
    assert negated.is_neg()
    assert torch.equal(temper.matmul(negated, b), negated @ b)
    with pytest.raises(ValueError, match="negated view"):
        temper.scal(2, negated[0])


def test_gradients_are_never_dropped_silently(tensor):
    a, weights = tensor((5, 7)), torch.nn.Parameter(tensor((7, 3)))
    with pytest.raises(ValueError, match="b requires a gradient"):
        temper.matmul(a, weights, tensor((5, 3)).clone())
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            assert torch.equal(temper.matmul(a, weights, tensor((5, 3)).clone()), a @ weights)


def test_autograd_notices_that_a_saved_tensor_changed(tensor):
    x = tensor(5)
    loss = (torch.nn.Parameter(tensor(5)) * x).sum()
    temper.scal(2, x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("convert", [torch.Tensor.to_sparse, lambda dense: dense.to("meta")])
def test_tensors_without_dense_memory_are_refused(tensor, convert):
    with pytest.raises(TypeError, match="nrm2: x is "):
        temper.nrm2(convert(tensor(5)))


def test_tensors_on_two_devices_are_refused():
    x = Torch("cuda").put(integers(5))
    with pytest.raises(ValueError, match="x is on cuda:0 but y is on the host"):
        temper.axpy(1, x, x.cpu())


def test_releases_without_the_exchange_table(run_python):
    program = """if True:
        import torch, temper
        torch.Tensor.__dlpack_c_exchange_api__ = None
        a = torch.tensor([[1, 2j], [3, 4]], device="cuda" if torch.cuda.is_available() else "cpu")
        print(torch.equal(temper.matmul(a.mH, a, torch.empty_like(a)), a.mH @ a))
    """
    assert run_python(program) == "True\n"
