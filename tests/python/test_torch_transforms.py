"""Under PyTorch's tracers and transforms, a call that is no operator is right or is refused."""

import pytest

import temper
from libraries import Torch, integers

torch = pytest.importorskip("torch")
forward_ad = pytest.importorskip("torch.autograd.forward_ad")
make_fx = pytest.importorskip("torch.fx.experimental.proxy_tensor").make_fx
FakeTensorMode = pytest.importorskip("torch._subclasses").FakeTensorMode
FlopCounterMode = pytest.importorskip("torch.utils.flop_counter").FlopCounterMode

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Iterating over")

W, X, OTHER_X = (Torch("cpu").put(integers((4, 4), seed=seed)) for seed in range(3))


def in_place(x):
    result = torch.zeros_like(x)
    temper.gemm(1, x, W, 0, result)
    return result


def on_views(x):
    return temper.matmul(temper.transposed(x.T), W)


def by_rows(x):
    return torch.stack([temper.dot(row, column) for row in x for column in W.T]).reshape(4, 4)


@pytest.fixture(params=[in_place, on_views, by_rows])
def times_w(request):
    return request.param


class Model(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


TRACERS = {
    "jit": lambda function: torch.jit.trace(Model(function), X, check_trace=False),
    "make_fx": lambda function: make_fx(Model(function))(X),
    "pre_dispatch": lambda function: make_fx(Model(function), pre_dispatch=True)(X),
    "fake": lambda function: make_fx(
        Model(function), tracing_mode="fake", _allow_non_fake_inputs=True
    )(X),
    "export": lambda function: torch.export.export(Model(function), (X,), strict=False).module(),
}
if not hasattr(torch.jit, "trace"):
    del TRACERS["jit"]


@pytest.mark.parametrize("tracer", TRACERS)
def test_tracing_is_refused(tracer, times_w):
    with pytest.raises(ValueError, match=r"PyTorch is tracing.*custom_op"):
        TRACERS[tracer](times_w)
    assert torch.equal(times_w(X), X @ W)


@pytest.mark.parametrize("tracer", TRACERS)
def test_tracing_is_refused_even_for_constants(tracer):
    with pytest.raises(ValueError, match="PyTorch is tracing"):
        TRACERS[tracer](lambda x: x + on_views(W))


def test_symbolic_tracing_is_refused():
    with pytest.raises(TypeError, match=r"a is a .*Proxy"):
        torch.fx.symbolic_trace(lambda x: temper.matmul(x, W))


@torch.library.custom_op("temper_tests::product", mutates_args=())
def product(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return temper.matmul(a, b)


product.register_fake(lambda a, b: a @ b)


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_custom_operator_can_be_traced(tracer):
    assert torch.equal(TRACERS[tracer](lambda x: product(x, W))(OTHER_X), OTHER_X @ W)


@pytest.mark.filterwarnings("ignore:Dynamo does not know")
def test_compiled_code_makes_the_call_between_its_graphs(times_w):
    torch.compiler.reset()
    compiled = torch.compile(lambda x: times_w(x + 1) * 2, backend="aot_eager")
    for x in (X, OTHER_X):
        assert torch.equal(compiled(x), (x + 1) @ W * 2)


def test_modes_that_only_watch_change_nothing(times_w):
    for mode in (FlopCounterMode(display=False), torch.device("cpu"), forward_ad.dual_level()):
        with mode:
            assert torch.equal(times_w(X), X @ W)


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad])
def test_a_tangent_is_never_dropped_silently(times_w, mode):
    with forward_ad.dual_level(), mode():
        dual = forward_ad.make_dual(X, OTHER_X)
        with pytest.raises(ValueError, match="has a forward-mode tangent"):
            times_w(dual)
        assert torch.equal(times_w(dual.detach()), X @ W)


def test_neither_an_output_nor_a_scalar_may_have_a_tangent():
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(X.clone(), OTHER_X)
        with pytest.raises(ValueError, match="out has a forward-mode tangent"):
            temper.matmul(X, W, dual)
        with pytest.raises(ValueError, match="alpha has a forward-mode tangent"):
            temper.scal(dual[0, 0], X[0].clone())
        assert torch.equal(dual, X)


class TimesW(torch.autograd.Function):
    @staticmethod
    def forward(x):
        return temper.matmul(x, W)

    @staticmethod
    def setup_context(context, inputs, output):
        pass

    @staticmethod
    def backward(context, gradient):
        return temper.matmul(gradient, W.T)

    @staticmethod
    def jvp(context, tangent):
        return temper.matmul(tangent, W)


def test_an_autograd_function_supplies_both_derivatives():
    x = X.clone().requires_grad_()
    TimesW.apply(x).backward(OTHER_X)
    assert torch.equal(x.grad, OTHER_X @ W.T)
    with forward_ad.dual_level():
        result = forward_ad.unpack_dual(TimesW.apply(forward_ad.make_dual(X, OTHER_X)))
        assert torch.equal(result.primal, X @ W)
        assert torch.equal(result.tangent, OTHER_X @ W)


TRANSFORMS = {
    "vmap": lambda function: torch.func.vmap(function)(torch.stack([X, OTHER_X])),
    "jvp": lambda function: torch.func.jvp(function, (X,), (OTHER_X,)),
    "grad": lambda function: torch.func.grad(lambda x: function(x).sum())(X),
    "functionalize": lambda function: torch.func.functionalize(function)(X),
}


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_the_tensors_of_a_transform_are_refused(transform, times_w):
    with pytest.raises((TypeError, ValueError), match=r"^(matmul|gemm|dot): [ax] "):
        TRANSFORMS[transform](times_w)


class Doubled(torch.Tensor):
    """Its values are twice those in its memory."""

    @classmethod
    def __torch_dispatch__(cls, operation, types, arguments=(), keywords=None):
        raise NotImplementedError


def test_classes_with_operations_of_their_own_are_refused():
    for x in (torch.Tensor._make_subclass(Doubled, X[0]), FakeTensorMode().from_tensor(X[1])):
        with pytest.raises(TypeError, match="has operations of its own"):
            temper.nrm2(x)


@pytest.mark.parametrize("offset", [0, 2])
def test_a_tensor_without_memory_is_refused_at_any_offset(offset):
    freed = torch.ones(8)[offset:]
    freed.untyped_storage().resize_(0)
    for x in (freed, torch._efficientzerotensor(8)[offset:]):
        with pytest.raises(TypeError, match="x has no memory of its own"):
            temper.nrm2(x)
    with pytest.raises(TypeError, match="x has no memory of its own"):
        torch.func.functionalize(lambda x: temper.nrm2(x[offset:]))(torch.ones(8))


def test_a_copy_on_write_tensor_is_copied_before_it_is_written():
    original = torch.ones(4)
    lazy = original._lazy_clone()
    temper.scal(2, lazy)
    assert (original.tolist(), lazy.tolist()) == ([1] * 4, [2] * 4)
