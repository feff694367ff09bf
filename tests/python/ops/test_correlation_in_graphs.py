import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch.fx.experimental.proxy_tensor import make_fx

import cukiln
from cukiln.ops import Correlation, correlation
from ops.reference import assert_near, by_definition

pytestmark = pytest.mark.no_cross_compile

EXAMPLE = (2, 3, 7, 8)
OTHERS = [(3, 20, 37, 40), (4, 5, 6, 9)]
SETTINGS = pytest.mark.parametrize(("r", "s"), [(4, 1), (5, 3)])


def pair(shape, device, **options):
    return tuple(torch.randn(shape, device=device, **options) for _ in range(2))


def assert_follows_shapes(model, device, r, s, dtype=torch.float32):
    for shape in OTHERS:
        first, second = pair(shape, device, dtype=dtype)
        assert_near(
            model(first, second), by_definition(first.double(), second.double(), r, s), first.dtype
        )


def saved_trace(model, example, folder):
    torch.jit.trace(model, example).save(folder / "model.pt")
    return torch.jit.load(folder / "model.pt")


@SETTINGS
@pytest.mark.torchscript
@pytest.mark.filterwarnings("error::torch.jit.TracerWarning")
def test_a_plain_trace_saves_and_follows_shapes(device, r, s, tmp_path):
    loaded = saved_trace(Correlation(r, s), pair(EXAMPLE, device, requires_grad=True), tmp_path)
    assert_follows_shapes(loaded, device, r, s)


@pytest.mark.torchscript
def test_a_trace_serves_other_devices_and_dtypes(device, tmp_path):
    loaded = saved_trace(Correlation(), pair(EXAMPLE, "cpu"), tmp_path)
    assert_follows_shapes(loaded, device, 4, 1)
    assert_follows_shapes(loaded, device, 4, 1, torch.float16)


@pytest.mark.torchscript
def test_a_trace_refuses_shapes_that_differ(device, tmp_path):
    first, second = pair(EXAMPLE, device)
    loaded = saved_trace(Correlation(), (first, second), tmp_path)
    for model in (loaded, torch.jit.optimize_for_inference(loaded.eval())):
        for _ in range(3):  # TorchScript optimises a graph for the shapes of its first runs.
            model(first, second)
        for inputs in [(first, second[:1]), (first[:1], second), (first, second[..., :5])]:
            with pytest.raises(RuntimeError, match="size"):
                model(*inputs)


@SETTINGS
def test_one_compiled_graph_trains_at_every_shape(device, r, s):
    torch._dynamo.reset()
    counter = CompileCounterWithBackend("inductor" if s == 1 else "aot_eager")
    compiled = torch.compile(correlation, fullgraph=True, dynamic=True, backend=counter)
    for shape in [EXAMPLE, *OTHERS]:
        inputs = pair(shape, device, requires_grad=True)
        results = []
        for function in (compiled, correlation):
            out = function(*inputs, r, s)
            results.append([out, *torch.autograd.grad(out, inputs, out)])
        assert all(map(torch.equal, *results))
    assert counter.frame_count == 1


def test_a_compiled_function_launches_the_eager_kernel_and_not_that_for_any_dtype(device):
    inputs, instances = pair(EXAMPLE, device), cukiln.ops._launches.module._native.instances
    expected = correlation(*inputs, 2, 5)
    known = len(instances())
    compiled = torch.compile(lambda: correlation(*inputs, 2, 5), fullgraph=True, backend="eager")
    assert torch.equal(compiled(), expected)
    assert len(instances()) == known


def test_a_compiled_function_takes_one_tensor_twice_and_autocast(device):
    def model(x):
        with torch.autocast(device.type, torch.float16):
            lowered = correlation(x, x)
        return lowered + correlation(x, x)

    x = torch.randn(EXAMPLE, device=device, requires_grad=True)
    out, expected = torch.compile(model, fullgraph=True, backend="aot_eager")(x), model(x)
    assert torch.equal(out, expected)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), x) for y in (out, expected)))


@SETTINGS
@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_program_saves_and_follows_shapes(device, r, s, strict, tmp_path):
    dynamic = dict.fromkeys(range(4), torch.export.Dim.DYNAMIC)
    example = pair(EXAMPLE, device)
    program = torch.export.export(
        Correlation(r, s), example, dynamic_shapes=[dynamic] * 2, strict=strict
    )
    torch.export.save(program, tmp_path / "model.pt2")
    loaded = torch.export.load(tmp_path / "model.pt2").module()
    assert_follows_shapes(loaded, device, r, s, torch.float16 if s == 1 else torch.float32)


def test_a_launch_that_ran_before_is_still_recorded(device):
    example, other = pair(EXAMPLE, device), pair(EXAMPLE, device)
    expected = correlation(*other)
    assert torch.equal(make_fx(Correlation())(*example)(*other), expected)


@pytest.mark.gpu
def test_a_cuda_graph_replays_it():
    first, second = pair(OTHERS[0], "cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = correlation(first, second)
    first.normal_()
    graph.replay()
    assert torch.equal(out, correlation(first, second))


def test_a_new_shape_or_layout_compiles_nothing(device):
    def train(shape, memory_format):
        x = torch.randn(shape, device=device).to(memory_format=memory_format).requires_grad_()
        correlation(x, x).sum().backward()
        return len(cukiln.ops._launches.module._native.instances())

    known = train(EXAMPLE, torch.contiguous_format)
    assert known >= 2
    assert [train(shape, torch.channels_last) for shape in OTHERS] == [known] * 2
