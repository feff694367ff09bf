"""Host functions in exports and traces, and in the processes that load those."""

import contextlib
import pickle
from pathlib import Path

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import cukiln
from graph_cases import Wrapped
from host_graph_cases import MODELS, assert_agree, fitted_sizes, inputs, mod, writing, writing_views
from processes import run_python

pytestmark = pytest.mark.no_cross_compile

GOLDEN = Path(__file__).parents[2] / "golden" / "2"
ANY_SHAPE = [{0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}] * 2


def operators_in(program):
    names = (str(node.target) for node in program.graph.nodes)
    return {name.split(".")[1].partition("_")[0] for name in names if name.startswith("cukiln")}


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_an_export_for_any_shape_runs_the_host_code(device, model, strict):
    example = inputs(device, 40, 19)
    program = torch.export.export(Wrapped(model), example, dynamic_shapes=ANY_SHAPE, strict=strict)
    assert operators_in(program) == {"call"}
    for each in (program, program.run_decompositions()):
        assert_agree(each.module(), model, *inputs(device, 55, 12))


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_an_export_for_fixed_shapes_holds_the_launches(device, model, strict):
    program = torch.export.export(Wrapped(model), inputs(device, 4, 9), strict=strict)
    assert operators_in(program) == {"launch"}
    for each in (program, program.run_decompositions()):
        assert_agree(each.module(), model, *inputs(device, 4, 9))


@pytest.mark.torchscript
@pytest.mark.parametrize("model", MODELS)
def test_a_trace_holds_the_launches_and_refuses_other_shapes(device, model):
    traced = cukiln.trace(model, inputs(device, 4, 9), check_trace=False)
    for _ in range(4):
        assert_agree(traced, model, *inputs(device, 4, 9))
    with pytest.raises(Exception, match="traced for other shapes"):
        traced(*inputs(device, 5, 9))


@pytest.mark.torchscript
def test_a_trace_takes_a_size_and_a_functions_forward(device):
    def model(a, b):
        return mod.with_gradient(mod.pool(a, b.size(0) // 2)[0], b[:1, :1])[0]

    assert_agree(torch.jit.trace(model, inputs(device, 4, 9)), model, *inputs(device, 4, 9))


def test_a_flattened_launch_refuses_another_layout(device):
    a, b = inputs(device, 9, 9)
    program = torch.export.export(Wrapped(lambda a, b: mod.pool(a, 2)[0]), (a, b))
    with pytest.raises(cukiln.ArgumentError, match="not as it was"):
        program.module()(a.t(), b)


def test_what_cannot_be_flattened_is_one_node_of_an_export_and_no_part_of_a_trace(device):
    def model(a, b):
        mod.through_table(a, b)
        return a + b

    program = torch.export.export(Wrapped(model), inputs(device, 3))
    assert operators_in(program) == {"call"}
    assert_agree(program.module(), model, *inputs(device, 3))
    if hasattr(torch.jit, "trace"):
        with pytest.raises(cukiln.Error, match=r"(?s)a trace cannot.*copies with CUDA's runtime"):
            cukiln.trace(model, inputs(device, 3))
    with pytest.raises(cukiln.Error, match="reads a tensor's values"):
        torch.export.export(Wrapped(lambda a, b: mod.by_item(a)), inputs(device, 3))


def test_an_export_warns_of_state_that_it_does_not_hold():
    stateful = cukiln.module("at::Tensor f(at::Tensor x) { static int calls; return x + ++calls; }")
    with pytest.warns(UserWarning, match="keeps in 'calls'"):
        program = torch.export.export(Wrapped(lambda a, b: stateful.f(a)), inputs("cpu", 1))
    zero = torch.zeros(1)
    assert [program.module()(zero, zero).item() for _ in range(2)] == [1, 2]


@pytest.mark.parametrize("mode", [contextlib.nullcontext, lambda: FlopCounterMode(display=False)])
def test_an_exported_node_has_the_gradients_of_its_host_code(device, mode):
    model = Wrapped(lambda a, b: mod.with_gradient(a, b)[0])
    program = torch.export.export(model, inputs(device, 3, 4), dynamic_shapes=ANY_SHAPE)
    a, b = inputs(device, 5, 6)
    with mode():
        result = program.module()(a.requires_grad_(), b) + a
    torch.testing.assert_close(torch.autograd.grad(result.sum(), a)[0], 6 * a * b + 1)


def test_another_process_loads_an_export(device, tmp_path):
    def model(a, b):
        return *fitted_sizes(a, b), writing(a, b)

    program = torch.export.export(Wrapped(model), inputs(device, 40, 19), dynamic_shapes=ANY_SHAPE)
    torch.export.save(program, tmp_path / "model.pt2")
    arguments = inputs(device, 50, 11)
    torch.save((arguments, model(*arguments)), tmp_path / "case.pt")
    code = """
        import torch, cukiln
        arguments, expected = torch.load("case.pt")
        torch.testing.assert_close(torch.export.load("model.pt2").module()(*arguments), expected)
    """
    assert run_python(code, cwd=tmp_path).returncode == 0


def test_a_damaged_node_is_refused():
    example = inputs("cpu", 3, 4)
    program = torch.export.export(
        Wrapped(lambda a, b: mod.scale(a)), example, dynamic_shapes=ANY_SHAPE
    )
    (recipe,) = (node.args[0] for node in program.graph.nodes if "cukiln" in str(node.target))
    with pytest.raises(cukiln.Error, match="checksum"):
        torch.ops.cukiln.call(recipe.replace(recipe[9:73], "0" * 64), None, [])


def test_the_golden_files_run():
    """Each holds `fitted_sizes` after `writing_views`: for any shape, and flattened for one."""
    for name, shape in (("host_call.pt2", (7, 30)), ("host_flattened.pt2", (4, 9))):
        program = torch.export.load(GOLDEN / name)
        a, b = inputs("cpu", *shape)
        torch.testing.assert_close(program.module()(a, b), fitted_sizes(writing_views(a, b), b))


def test_a_model_that_holds_a_host_function_is_pickled_with_its_module():
    source = "at::Tensor plus(at::Tensor a, at::Tensor b) { return a + b; }"
    model = pickle.loads(pickle.dumps(Wrapped(cukiln.module(source).plus)))
    a, b = inputs("cpu", 5)
    assert torch.equal(model(a, b), a + b)


def test_an_export_refuses_another_dtype_and_says_so(device):
    module = cukiln.module("at::Tensor twice(at::Tensor x) { return x * 2; }")
    a, b = inputs(device, 3, 4)
    model = Wrapped(lambda a, b: module.twice(a))
    program = torch.export.export(model, (a, b), dynamic_shapes=ANY_SHAPE)
    with pytest.raises(cukiln.Error, match=r"(?s)got: .*float16.*pass the example's dtypes"):
        program.module()(a.half(), b)
