"""Bound classes and enums, registered operators, autograd functions and generators.

One source is built with cukiln's headers and with PyTorch's, and must do the same under both.
"""

import copy
import gc
from pathlib import Path

import pytest
import torch

import cukiln
from cukiln.compat.cpp_extension import load_inline

SOURCE = Path(__file__).with_name("bindings.cpp").read_text()


@pytest.fixture(scope="module", params=["never", pytest.param("always", marks=pytest.mark.slow)])
def built(request, tmp_path_factory):
    """The module, and its operators."""
    space = f"bindings_{request.param}"
    # The processes of one run share the slow build.
    folder = tmp_path_factory.getbasetemp().parent / "bindings"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUKILN_NVCC", request.param)
        source = "#include <ATen/autocast_mode.h>\n" + SOURCE.replace("SPACE", space)
        return load_inline(space, source, build_directory=folder), getattr(torch.ops, space)


@pytest.fixture
def mod(built):
    return built[0]


@pytest.fixture
def ops(built):
    return built[1]


def test_a_class_has_constructors_methods_and_properties(mod):
    counter = mod.Counter(step=3)
    assert (counter.add(2), counter.add(times=1), counter.add(), counter.total) == (6, 9, 12, 12)
    counter.step, counter.label = 5, "five"
    assert (counter.add(), counter.label, len(counter), counter.twice) == (17, "five", 17, 34)
    assert (mod.Counter("12").step, mod.Counter.limit(), mod.Counter.__doc__) == (12, 99, "Counts.")
    assert counter.scaled(torch.ones(2)).tolist() == [17, 17]
    for name in ("total", "mistyped"):
        with pytest.raises(AttributeError):
            setattr(counter, name, 1)
    for wrong in (lambda: mod.Counter(1.5), lambda: counter.add("1"), lambda: copy.copy(counter)):
        with pytest.raises(TypeError):
            wrong()


def test_an_operator_of_a_class_leaves_other_types_to_python(mod):
    assert [mod.Counter(1) == other for other in (mod.Counter(1), mod.Counter(2), "1")] == [
        True,
        False,
        False,
    ]
    assert mod.Counter.__hash__ is None
    assert (mod.HALF, mod.MOST) == (0.5, 2**32 - 1)


def test_an_object_is_passed_by_value_reference_and_pointer(mod):
    counter = mod.Counter(2)
    counter.label = "long enough to be on the heap, where a move would take it"
    assert (mod.by_value(counter), counter.total, len(counter.label)) == (2, 0, 57)
    mod.by_reference(counter)
    assert (mod.by_pointer(counter), mod.by_pointer(None), mod.by_shared(counter)) == (2, -1, 2)
    assert [each.step for each in mod.several([counter, mod.Counter(7)])] == [7, 2]
    with pytest.raises(TypeError):
        mod.by_reference(mod.Options())


def test_an_object_ends_with_its_last_reference(mod):
    gc.collect()
    before = mod.alive()
    made = [mod.Counter(1), mod.made(4), type("Own", (mod.Counter,), {})(2)]
    assert (mod.alive() - before, made[1].step, made[2].add()) == (3, 4, 2)
    del made
    assert mod.alive() == before


def test_enums(mod):
    assert (mod.Mode.Sum.name, mod.Mode.Max.value, int(mod.Mode(5))) == ("Sum", 5, 5)
    assert (repr(mod.Mode.Max), str(mod.Mode(2))) == ("<Mode.Max: 5>", "Mode.???")
    assert list(mod.Mode.__members__) == ["Sum", "Max"]
    assert mod.other(mod.Mode.Sum) == mod.Mode.Max != 5
    assert mod.other() == mod.Mode.Sum
    assert mod.kLeft == mod.Side.kLeft == -1
    assert {mod.Mode.Max: 1}[copy.deepcopy(mod.Mode.Max)] == 1
    options = mod.Options()
    options.mode = mod.Mode.Max
    assert options.mode == mod.Mode.Max
    with pytest.raises(TypeError):
        mod.other(0)


def test_submodules_and_chosen_overloads(mod):
    assert (mod.inner.whole(3), mod.inner.real(3), mod.inner.VERSION) == (1, 1.5, 2)


def test_schemas_are_inferred_as_pytorch_does(ops):
    def schema(name):
        return str(getattr(ops, name).default._schema).partition("::")[2]

    assert schema("inferred") == (
        "inferred(Tensor _0, Tensor? _1, int _2, float _3, bool _4, str _5, int[] _6, Tensor[] _7, "
        "Scalar _8) -> (Tensor _0, int _1)"
    )
    assert schema("nothing") == "nothing(Tensor _0) -> ()"
    assert schema("old") == "old(Tensor _0) -> Tensor[] _0"
    x = torch.randn(3)
    got, count = ops.inferred(x, None, 2, 0.5, True, "abc", [1, 2], [x, x], 4)
    assert (count, torch.allclose(got, 5 * x)) == (3 + 2 + 2 + 2, True)
    assert ops.nothing(x) is None
    assert [each.tolist() for each in ops.old(x)] == [x.tolist(), (-x).tolist()]


def test_an_operator_has_defaults_keywords_overloads_and_keys(ops):
    x = torch.randn(3)
    assert torch.equal(ops.shift(x), (x + 1).double())
    assert torch.equal(ops.shift(x, 2, dtype=torch.half), (x + 2).half())
    assert torch.equal(ops.shift(x, x), 2 * x)
    assert ops.shift(x.to("meta")).shape == (3, 1)
    assert ops.fill_(x) is x
    assert x.tolist() == [7] * 3
    with pytest.raises(RuntimeError, match="only floats"):
        ops.shift(x.int())
    with pytest.raises(NotImplementedError):
        ops.gpu_only(x)


def test_a_function_gives_its_own_gradients(mod):
    x, y = (torch.randn(4, dtype=torch.float64, requires_grad=True) for _ in "xy")
    product, signs = mod.product(x, 3.0, y)
    torch.testing.assert_close(product, 3 * x * y)
    assert "Product" in product.grad_fn.name()
    assert not signs.requires_grad
    assert torch.autograd.gradcheck(lambda x, y: mod.product(x, 3.0, y)[0], (x, y))
    assert torch.autograd.gradgradcheck(lambda x, y: mod.product(x, 3.0, y)[0], (x, y))
    assert torch.autograd.gradcheck(lambda x: mod.product(x, 3.0, None)[0], x)
    assert torch.autograd.gradcheck(lambda y: mod.product(x.detach(), 3.0, y)[0], y)
    with torch.no_grad():
        assert mod.product(x, 3.0, y)[0].grad_fn is None


@pytest.mark.parametrize("maybe", [None, 2.5])
def test_saved_data_gives_back_a_tuple_in_the_types_asked_for(mod, maybe):
    x = torch.randn(2, 3, dtype=torch.float16)
    y, *rest = mod.kept(x, 2**16 - 3, 0.1, maybe)
    assert torch.equal(y, x)
    assert rest == [-3, torch.tensor(0.1).item(), maybe, True, True, [2, 3], "text"]


def test_saved_data_refuses_a_tuple_of_another_length_or_type(mod):
    for way in range(3):
        with pytest.raises(RuntimeError):
            mod.kept_as(way)
    assert mod.kept_as(3) == 2


def test_a_function_may_write_an_input_and_notices_a_changed_one(mod):
    x = torch.randn(4, requires_grad=True)
    y = x + 0
    assert mod.doubled_(y) is y
    assert torch.autograd.grad(y.sum(), x)[0].tolist() == [2] * 4
    y = x + 0
    product = mod.product(y, 1.0, x)[0]
    y += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.sum().backward()


def test_an_operator_reaches_its_kernel_through_autocast_and_autograd(ops):
    x = torch.randn(4, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(ops.cube, x)
    with torch.autocast("cpu"):
        assert ops.cube(x.detach().bfloat16()).dtype == torch.float32


def test_autocast_casts_lists_and_optionals_but_no_vector(mod):
    given = [torch.randn(3).to(dtype) for dtype in (torch.bfloat16, torch.float64, torch.int32)]
    listed, vector, *rest = mod.cast_each_way(given)
    first = given[0].float()
    torch.testing.assert_close([listed, vector], [[first, *given[1:]], given], rtol=0, atol=0)
    torch.testing.assert_close(rest, [first, first[0], None, 7], rtol=0, atol=0)


def test_a_generator_is_passed_on(mod):
    got = mod.noise(torch.Generator().manual_seed(5))
    assert torch.equal(got, torch.rand(3, generator=torch.Generator().manual_seed(5)))
    assert not torch.equal(mod.noise(None), got)


def test_a_type_that_nothing_binds_is_refused():
    source = """struct A {}; struct Loose {};
    PYBIND11_MODULE(m, m) { py::class_<A>(m, "A"); m.def("f", [](Loose) {}); }"""
    with pytest.raises(cukiln.CompileError, match=r"(?s)py::class_.*Loose"):
        _ = cukiln.module(source).f
    source = """struct A {}; A only;
    PYBIND11_MODULE(m, m) { py::class_<A>(m, "A"); m.def("f", []() -> A& { return only; }); }"""
    with pytest.raises(cukiln.CompileError, match="cannot pass"):
        _ = cukiln.module(source).f


def test_a_module_registers_its_operators_at_first_use_and_a_later_one_replaces_them(device):
    source = """__global__ void fill(float* x) { x[threadIdx.x] = VALUE; }
    void run(at::Tensor x) { fill<<<1, x.numel()>>>(x.data_ptr<float>()); }
    TORCH_LIBRARY(replaced, m) { m.def("run", run); }"""
    x = torch.zeros(2, device=device)
    for value in (1, 2):
        mod = cukiln.module(source, defines={"VALUE": value})
        assert mod.functions == ["replaced::run"]
        assert mod.run is torch.ops.replaced.run
        torch.ops.replaced.run(x)
        assert x.tolist() == [value] * 2
