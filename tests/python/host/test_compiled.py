"""Host functions under `torch.compile`."""

import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend

import cukiln
from host_graph_cases import MODELS, assert_agree, fitted_sizes, inputs, mod

pytestmark = pytest.mark.no_cross_compile


@pytest.fixture(autouse=True)
def _fresh():
    torch.compiler.reset()


def compiled(model, backend="aot_eager", **options):
    """The function, and what counts its compiles."""
    counter = CompileCounterWithBackend(backend)
    options = {"fullgraph": True, "dynamic": True} | options
    return torch.compile(model, backend=counter, **options), counter


def test_the_eager_results_are_right(device):
    a, b = inputs(device, 3, 7)
    torch.testing.assert_close(MODELS[0](a, b), 3 * a.sin() + 2 * b - b.double())
    out, tiles = fitted_sizes(a, b)
    torch.testing.assert_close(out, ((a + b)[:, 0:5:2] + (a + b)[:, 2::2]) * 6 + 6)
    assert tiles.tolist() == [9]


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
@pytest.mark.parametrize("model", MODELS)
def test_one_graph_serves_all_shapes(device, model, backend):
    made, counter = compiled(model, backend)
    for shape in [(40, 19), (30, 12), (333, 11)]:
        assert_agree(made, model, *inputs(device, *shape))
    assert counter.frame_count == 1


@pytest.mark.parametrize("backend", ["eager", "aot_eager"])
@pytest.mark.parametrize("model", MODELS)
def test_fixed_shapes(device, model, backend):
    assert_agree(compiled(model, backend, dynamic=False)[0], model, *inputs(device, 4, 9))


def test_numbers_among_the_arguments_stay_variables(device):
    def model(x, stride):
        return mod.pool(x, stride)[0] + 1

    made, counter = compiled(model)
    for width, stride in [(50, 3), (41, 2), (77, 5)]:
        x = torch.randn(20, width, device=device)
        torch.testing.assert_close(made(x, stride), model(x, stride))
    assert counter.frame_count == 1
    scaled = compiled(lambda x, by: mod.scale(x, by))[0]
    for by in (1.5, -2.5, 4.0):
        torch.testing.assert_close(scaled(x, by), x * by)


def test_a_size_that_no_formula_follows_compiles_again(device):
    made, counter = compiled(lambda x: mod.capped(x) + 1)
    for size in (40, 50, 100, 40):
        x = torch.randn(size, device=device)
        torch.testing.assert_close(made(x), 2 * x[:64] + 1)
    assert counter.frame_count == 3


@pytest.mark.parametrize("backend", ["eager", "aot_eager"])
@pytest.mark.parametrize(
    ("name", "words"),
    [("odd_size", r"(?s)shape \(77,\).*shape \(76,\)"), ("odd_write", "add_kernel would write")],
)
def test_a_wrong_guess_is_never_silent(device, backend, name, words):
    made = compiled(lambda x: mod[name](x) + 1, backend)[0]
    made(torch.randn(20, device=device))
    with pytest.raises(cukiln.Error, match=words):
        made(x := torch.ones(77, device=device))
    assert x.sum() == 77


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("by_item", "reads a tensor's values"),
        ("by_copy", "copies a tensor's values to the host"),
        ("by_pointer", "memory on the host"),
        ("by_resize", "resizes an argument"),
        ("by_view", "returns a view"),
    ],
)
def test_what_a_graph_cannot_hold_breaks_it_and_says_why(device, name, words):
    def model(x):
        return mod[name](x.sin()).cos()

    x = torch.randn(10, device=device)
    with pytest.raises(Exception, match=rf"(?s){name}\(\).*{words}"):
        compiled(model)[0](x)
    for _ in range(2):
        assert_agree(compiled(model, fullgraph=False)[0], model, x)


def test_wrong_arguments_raise_what_they_do_in_eager_mode(device):
    made = compiled(lambda x: mod.add_to(x, x[1:]), fullgraph=False)[0]
    with pytest.raises(RuntimeError, match=r"^Expected sums\.dim"):
        made(torch.randn(4, device=device))


def test_a_write_through_a_table_is_kept(device):
    def model(a, b):
        a, b = a.clone(), b.clone()
        mod.through_table(a, b)
        return a - b * 2

    assert_agree(compiled(model)[0], model, *inputs(device, 3))


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_random_numbers_are_drawn_for_each_call(device, backend):
    x = torch.randn(50, device=device, requires_grad=True)
    made = compiled(lambda x: (mod.noisy(x) - mod.noisy(x)) * x, backend)[0]
    assert made(x).count_nonzero() > 40


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_calls_that_keep_state_stay_in_order_and_see_no_dry_run(device, backend):
    stateful = cukiln.module("""
    static int total = 0;
    void add(int more) { total += more; }
    at::Tensor plus_total(at::Tensor x) { return x + total++; }""")

    def model(x):
        first = stateful.plus_total(x)
        stateful.add(10)
        return first, stateful.plus_total(x)

    made, x = compiled(model, backend)[0], torch.zeros(2, device=device)
    assert [each[0].item() for each in (*made(x), *made(x))] == [0, 11, 12, 23]


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_gradients_that_host_code_makes_are_kept(device, backend):
    def model(x, y):
        first, second = mod.with_gradient(x.sin(), y)
        first += 1
        return (first * second).sum()

    made, counter = compiled(model, backend)
    for size in (5, 40):
        x, y = (each.requires_grad_() for each in inputs(device, size))
        expected = (6 * x.sin() * x.cos() * y * y, 3 * x.sin() ** 2 * y)
        torch.testing.assert_close(torch.autograd.grad(made(x, y), (x, y)), expected)
    assert counter.frame_count == 1


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_inside_a_function_of_pythons(device, backend):
    class Shifted(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return mod.add_to(mod.scale(x, 3.0), x)

        @staticmethod
        def backward(ctx, gradient):
            return mod.scale(gradient, 4.0)

    made, counter = compiled(lambda x: Shifted.apply(x).square().sum(), backend)
    for size in (5, 40):
        x = torch.randn(size, device=device, requires_grad=True)
        torch.testing.assert_close(torch.autograd.grad(made(x), x)[0], 32 * x)
    assert counter.frame_count == 1


def test_host_code_runs_under_the_graphs_autocast(device):
    def model(a, b):
        with torch.autocast(device.type, torch.bfloat16):
            return mod.product(a, b)

    a, b = inputs(device, 9, 9)
    assert torch.equal(compiled(model)[0](a, b), (a.bfloat16() @ b.bfloat16()).float())


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_registered_operators_need_no_fake_function_and_no_true_schema(device, backend):
    assert "in_graphs::keyed" in mod.functions

    def model(a, b):
        sums = torch.ops.in_graphs.keyed(a, 3.0)
        torch.ops.in_graphs.unmarked(sums, b)
        return sums + 1

    made, counter = compiled(model, backend)
    for size in (5, 40):
        a, b = inputs(device, size)
        torch.testing.assert_close(made(a, b), 3 * a + b + 1)
    assert counter.frame_count == 1


@pytest.mark.gpu
def test_cuda_graphs_replay_a_compiled_call():
    made = torch.compile(MODELS[1], fullgraph=True, mode="reduce-overhead")
    for _ in range(4):
        assert_agree(made, MODELS[1], *inputs("cuda", 4, 9))
