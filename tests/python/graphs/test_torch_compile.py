import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch._inductor.utils import run_and_get_code

import cukiln
from graph_cases import Affine, Scale, in_order, inputs, mod, simple
from samples import add, plus


@pytest.fixture(autouse=True)
def _fresh_compiler():
    torch.compiler.reset()


@pytest.mark.parametrize("backend", ["eager", "aot_eager", "inductor"])
def test_backward_goes_through_a_function(device, backend):
    run = torch.compile(
        lambda x: Scale.apply(x.sin()), fullgraph=True, dynamic=True, backend=backend
    )
    for rows in (3, 50):
        x = torch.randn(rows, 8, device=device, requires_grad=True)
        out = run(x)
        torch.testing.assert_close(out, 3 * x.sin() + 1)
        torch.testing.assert_close(torch.autograd.grad(out.sum(), x)[0], 3 * x.cos())


def test_two_gradients_may_start_as_zeros_with_one_dynamic_size(device):
    # The compiler merges the two, and so must copy one for the launch.
    class Weighted(torch.autograd.Function):
        @staticmethod
        def forward(ctx, a, b):
            return 2 * a + b

        @staticmethod
        def backward(ctx, grad):
            grad, n = grad.contiguous(), grad.numel()
            of_a, of_b = torch.zeros_like(grad), torch.zeros_like(grad)
            add.over(n)(of_a, grad, grad, n)
            add.over(n)(of_b, of_b, grad, n)
            return of_a, of_b

    run = torch.compile(lambda a, b: Weighted.apply(a, b), fullgraph=True)
    for rows in (3, 50):
        a, b = (x.requires_grad_() for x in inputs(rows, device))
        grad = torch.randn_like(a)
        torch.testing.assert_close(torch.autograd.grad(run(a, b), (a, b), grad), (2 * grad, grad))


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_an_int_that_changes_keeps_all_its_bits(device, backend):
    store = cukiln.kernel("__global__ void store(int64_t* x, int64_t value) { *x = value; }")
    run = torch.compile(lambda x, value: store[1, 1](x, value), fullgraph=True, backend=backend)
    x = torch.zeros(1, dtype=torch.int64, device=device)
    for value in (2, 3, 2**62 + 5, 2**63 - 1, -7, 1 - 2**63, -(2**63)):
        run(x, value)
        assert x.item() == value


def test_a_float_that_changes_does_not_compile_again(device):
    def scaled(x, factor):
        out = x.clone()
        mod.axpb[1, 32](out, factor, None, out.numel())
        return out

    counter = CompileCounterWithBackend("aot_eager")
    run, x = (
        torch.compile(scaled, fullgraph=True, dynamic=True, backend=counter),
        torch.randn(9, device=device),
    )
    for factor in (0.5, 0.25, 3.5, -2.5):
        torch.testing.assert_close(run(x, factor), factor * x + 1)
    assert counter.frame_count == 1


def test_a_ctypes_struct_is_read_anew_for_each_call(device):
    def shifted(x, affine):
        out = x.clone()
        mod.values[1, 32](out, affine, 0, (0, 0), 0.0, out.numel())
        return out

    # Dynamo cannot read one, so the launch runs between two graphs.
    run = torch.compile(shifted, backend="aot_eager")
    x, affine = torch.randn(9, device=device), Affine(2, 1)
    torch.testing.assert_close(run(x, affine), 2 * x + 1)
    affine.shift = 5
    torch.testing.assert_close(run(x, affine), 2 * x + 5)


def test_another_kernel_in_the_same_place_compiles_again(device):
    def apply(kernel, x):
        out = x.clone()
        kernel[x.shape[0], 8, 32](out)
        return out

    run, x = (
        torch.compile(apply, fullgraph=True, backend="aot_eager"),
        torch.randn(2, 8, device=device),
    )
    for factor in (2, 3):
        torch.testing.assert_close(run(mod.rows.specialize(factor), x), factor * x.flip(1))


def test_a_written_tensor_is_not_copied(device):
    def accumulate(total, x):
        out = plus(x, x)
        add.over(x.numel())(total, total, out, x.numel())

    total, x = inputs(5, device)
    expected = total + 2 * x
    _, (code,) = run_and_get_code(torch.compile(accumulate, fullgraph=True), total, x)
    torch.testing.assert_close(total, expected)
    assert code.count("torch.ops.cukiln.launch.default(") == 2
    assert not any(copy in code for copy in ("cpp_fused", "triton_poi", "copy_("))


def test_arguments_are_checked(device):
    a, b = inputs(8, device)
    with pytest.raises(RuntimeError, match=r"(?s)argument 3.*float32"):
        torch.compile(plus, fullgraph=True)(a, b.double())
    with pytest.raises(RuntimeError, match=r"(?s)argument 3.*contiguous"):
        torch.compile(plus, fullgraph=True)(a, b.t())


def test_a_size_that_depends_on_data_is_followed(device):
    def doubled_positives(x):
        kept = x[x > 0]
        return plus(kept, kept)

    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        run = torch.compile(doubled_positives, fullgraph=True, backend="aot_eager")
        for x in torch.randn(2, 600, device=device):
            assert torch.equal(run(x), 2 * x[x > 0])


def test_a_launch_after_a_graph_break_runs(device):
    def broken(a, b):
        out = torch.empty_like(a)
        launcher = add.over(a.numel())
        torch._dynamo.graph_break()
        launcher(out, a, b, a.numel())
        return out

    a, b = inputs(5, device)
    assert torch.equal(torch.compile(broken, backend="aot_eager")(a, b), a + b)


@pytest.mark.gpu
@pytest.mark.parametrize("case", [simple, in_order])
def test_reduce_overhead_replays_the_launches(case):
    torch._dynamo.utils.counters.clear()
    run = torch.compile(case, fullgraph=True, mode="reduce-overhead")
    for _ in range(5):
        given = inputs(41, "cuda")
        torch.testing.assert_close(run(*given), case(*given))
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]


@pytest.mark.gpu
def test_a_cuda_graph_replays_launches_on_new_values():
    a, b = inputs(41, "cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = in_order(a, b)
    for _ in range(2):
        a.normal_()
        graph.replay()
        torch.testing.assert_close(out, -2 * (2 * a + b) + 1)
