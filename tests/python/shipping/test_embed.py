"""Traces, exports and pickles that carry their binaries."""

import base64
import hashlib
import pickle
import platform

import pytest
import torch

import cukiln
import graph_cases
import host_graph_cases
from cukiln.compat.cpp_extension import load_inline
from graph_cases import Wrapped
from samples import ADD, plus, poisoned
from shipping_cases import DEVICES, GOLDEN, GPU, flip_byte_after, run_bare

pytestmark = pytest.mark.no_cross_compile

ANY_SHAPE = [{0: torch.export.Dim.DYNAMIC}] * 2

KINDS = """
    struct Job { float* out; float* in; int n; };
    __constant__ float bias;
    __global__ void shift(Job job, int times = 2) { for (int i = 0; i < job.n; ++i) job.out[i] = times * job.in[i] + bias; }
    __global__ void copy(float* out, float* in) { out[threadIdx.x] = in[threadIdx.x]; }
    template <int K> __global__ void fill(int* x) { *x = K; }
    __global__ void stepped(float* out, const float* in) { for (int i = 0; i < 4; i += STEP) for (int j = 0; j < STEP; ++j) out[i + j] = -in[i + j]; }
    torch::Tensor copied(torch::Tensor x) {
        auto out = torch::empty_like(x);
        copy<<<1, x.numel()>>>(out.data_ptr<float>(), x.data_ptr<float>());
        return out;
    }"""

USE_PICKLE = """
    import pickle, sys, torch
    mod, seven, tuned = pickle.load(open("kinds.pickle", "rb"))
    for device in sys.argv[1:]:
        x, out = torch.randn(4, device=device), torch.full((4,), torch.nan, device=device)
        mod.shift[1, 1]({"out": out, "in": x, "n": 4})
        torch.testing.assert_close(out, 2 * x + 0.5)
        assert mod.get_global("bias", torch.float32, device).item() == 0.5
        mod.copy[1, 4](out, x)
        assert torch.equal(out, x) and x._version == 0 and torch.equal(mod.copied(x), x)
        seven[1, 1](number := torch.zeros(1, dtype=torch.int32, device=device))
        tuned[1, 1](out, x)
        assert number.item() == 7 and torch.equal(out, -x)
"""

USE_MODELS = """
    import sys, torch, cukiln
    for name, (arguments, expected) in torch.load("cases.pt").items():
        model = torch.export.load(name).module() if name.endswith(".pt2") else torch.jit.load(name)
        torch.testing.assert_close(model(*arguments), expected)
"""


def of_all_kinds(a, b):
    out = torch.zeros_like(a)
    job = {"out": out, "terms": [a, b], "affine": (0.5, 2), "n": a.numel()}
    graph_cases.mod.mix.over(a.numel())(job, [a, b], 2, 0.25)
    graph_cases.mod.mix.over(a.numel())(tripled := torch.empty_like(a), out, a.numel())
    return plus(tripled, b), plus(a.double(), b.double())


def in_host_code(a, b):
    return host_graph_cases.fitted_sizes(a, b)


def inputs(device, rows=6):
    return torch.randn(rows, 8, device=device), torch.randn(rows, 8, device=device)


def pickle_of_kinds(*architectures):
    mod = cukiln.module("#ifndef STEP\n#define STEP 1\n#endif\n" + KINDS)
    mod.set_global("bias", torch.tensor([0.5]))
    tuned = cukiln.autotune(mod.stepped, [{"STEP": 2}, {"STEP": 4}])
    x, out = torch.zeros(4), torch.zeros(4)
    mod.shift[1, 1]({"out": out, "in": x, "n": 4})
    tuned[1, 1](out, x)
    with cukiln.embed(*architectures):
        return pickle.dumps((mod, mod.fill.specialize(7), tuned))


@pytest.mark.newest
def test_models_run_with_no_compiler(device, tmp_path):
    cases = {}

    def add(name, function, rows):
        arguments = inputs(device, rows)
        cases[name] = arguments, function(*arguments)
        return tmp_path / name

    with cukiln.embed(GPU if device.type == "cuda" else "cpu"):
        for index, (function, shapes, strict) in enumerate(
            [
                (of_all_kinds, ANY_SHAPE, False),
                (of_all_kinds, ANY_SHAPE, True),
                (in_host_code, ANY_SHAPE, False),
                (in_host_code, ANY_SHAPE, True),
                (in_host_code, None, False),
            ]
        ):
            program = torch.export.export(
                Wrapped(function), inputs(device), dynamic_shapes=shapes, strict=strict
            )
            rows = 11 if shapes else 6
            torch.export.save(program, add(f"{index}.pt2", function, rows))
            torch.export.save(
                program.run_decompositions(), add(f"decomposed{index}.pt2", function, rows)
            )
        for function in (of_all_kinds, in_host_code) if hasattr(torch.jit, "trace") else ():
            cukiln.trace(function, inputs(device)).save(
                str(add(f"{function.__name__}.pt", function, 6))
            )
    torch.save(cases, tmp_path / "cases.pt")
    assert "prebuilt" in run_bare(USE_MODELS, tmp_path).stderr


def test_an_inductor_package_runs_with_no_compiler_and_no_import(device, tmp_path):
    import steady_inductor  # noqa: F401

    arguments = inputs(device)
    with cukiln.embed(GPU if device.type == "cuda" else "cpu"):
        program = torch.export.export(Wrapped(of_all_kinds), arguments)
    torch._inductor.aoti_compile_and_package(program, package_path=str(tmp_path / "model.pt2"))
    torch.save((arguments, of_all_kinds(*arguments)), tmp_path / "case.pt")
    code = """
        import ctypes, sys, torch
        ctypes.CDLL(sys.argv[1])
        arguments, expected = torch.load("case.pt")
        model = torch._C._aoti.AOTIModelPackageLoader("model.pt2", "model", False, 1, -1)
        torch.testing.assert_close(tuple(model.run(list(arguments))), expected)
        assert "cukiln" not in sys.modules
    """
    library = f"{cukiln.__path__[0]}/lib/libcukiln_torch.so"
    assert "prebuilt" in run_bare(code, tmp_path, library).stderr


def test_a_pickle_runs_with_no_compiler(tmp_path):
    (tmp_path / "kinds.pickle").write_bytes(pickle_of_kinds(GPU, "cpu"))
    assert "prebuilt" in run_bare(USE_PICKLE, tmp_path, *DEVICES).stderr


def test_another_dtype_compiles_or_says_what_is_missing(device, monkeypatch):
    kernel = cukiln.kernel(ADD).specialize(torch.float32)
    with cukiln.embed("cpu"):
        restored = pickle.loads(pickle.dumps(kernel))._module.add
    a, b = torch.randn(2, 9, dtype=torch.float64)
    with monkeypatch.context() as bare:
        bare.setenv("CXX", "no-such-compiler")
        restored[1, 9](out := poisoned(9), a.float(), b.float(), 9)
        assert torch.equal(out, a.float() + b.float())
        with pytest.raises(
            cukiln.CompileError,
            match=r"(?s)add<double> for cpu is not among.*need a C\+\+ compiler",
        ):
            restored[1, 9](poisoned(9, dtype=torch.float64), a, b, 9)
    restored[1, 9](
        out := poisoned(9, dtype=torch.float64, device=device), a.to(device), b.to(device), 9
    )
    assert torch.equal(out.cpu(), a + b)


def test_a_damaged_binary_in_a_pickle_is_found_by_its_own_checksum():
    with cukiln.embed("cpu"):
        restore, (recipe,) = cukiln.module("__global__ void k(int* x) { *x = 1; }").__reduce__()
    start, version, _, *parts = recipe.split(":")
    parts[3] = base64.b64encode(
        flip_byte_after(base64.b64decode(parts[3]), b"\x7fELF", 900)
    ).decode()
    body = ":".join(parts)
    mod = restore(f"{start}:{version}:{hashlib.sha256(body.encode()).hexdigest()}:{body}")
    with pytest.raises(cukiln.Error, match="a stored binary is damaged"):
        mod.k[1, 1](torch.zeros(1, dtype=torch.int32))


@pytest.mark.parametrize("function", [plus, in_host_code])
def test_a_damaged_binary_in_a_model_is_never_run(function, tmp_path):
    with cukiln.embed("cpu"):
        program = torch.export.export(Wrapped(function), inputs("cpu"), dynamic_shapes=ANY_SHAPE)
    (carrier,) = program.constants.values()
    carrier[-100] ^= 1
    torch.export.save(program, tmp_path / "model.pt2")
    torch.save({"model.pt2": (inputs("cpu"), None)}, tmp_path / "cases.pt")
    assert "does not match its checksum" in run_bare(USE_MODELS, tmp_path, check=False).stderr


def test_only_what_is_saved_inside_it_carries_binaries():
    kernel = cukiln.kernel("__global__ void k(int* x) { *x = 1; }")
    plain = pickle.dumps(kernel)
    graphs = []
    with cukiln.embed("cpu"):
        assert len(pickle.dumps(kernel)) > 3 * len(plain)
        torch.compile(plus, backend=lambda graph, _: graphs.append(graph) or graph, fullgraph=True)(
            *inputs("cpu")
        )
    assert pickle.dumps(kernel) == plain
    assert "get_attr" not in str(graphs[0].graph)
    assert not torch.export.export(Wrapped(plus), inputs("cpu")).constants


def test_launches_of_one_kernel_share_their_binaries():
    with cukiln.embed("cpu", GPU):
        program = torch.export.export(
            Wrapped(lambda a, b: plus(plus(a, b)[1:], b[1:])), inputs("cpu")
        )
    assert len(program.constants) == 1


def test_a_mistake_is_named():
    for architectures, error, message in (
        ((), cukiln.ArgumentError, "nothing to compile for"),
        ((["cpu"],), cukiln.ArgumentError, "a str"),
        (("9.0",), cukiln.ArgumentError, "no GPU architecture"),
        (("sm_20",), cukiln.CompileError, "cannot compile for sm_20"),
    ):
        with pytest.raises(error, match=message), cukiln.embed(*architectures):
            pass
    only_for_gpus = cukiln.kernel('__global__ void k() { asm("exit;"); }')
    with cukiln.embed("cpu"), pytest.raises(cukiln.CompileError, match="PTX"):
        pickle.dumps(only_for_gpus)


@pytest.mark.newest
@pytest.mark.skipif(platform.machine() != "x86_64", reason="built for the PyTorch of x86-64")
def test_the_golden_files_run(tmp_path):
    """They are for the CPU and sm_90, of `pickle_of_kinds`, `of_all_kinds` and `in_host_code`."""
    cases = {}
    for name, function in (
        ("launches.pt2", of_all_kinds),
        ("host.pt2", in_host_code),
        ("launches.pt", of_all_kinds),
    ):
        if name.endswith(".pt2") or hasattr(torch.jit, "trace"):
            cases[str(GOLDEN / name)] = (arguments := inputs("cpu")), function(*arguments)
    torch.save(cases, tmp_path / "cases.pt")
    (tmp_path / "kinds.pickle").symlink_to(GOLDEN / "kinds.pickle")
    devices = DEVICES if GPU == "sm_90" else ["cpu"]
    assert "prebuilt" in run_bare(USE_MODELS + USE_PICKLE, tmp_path, *devices).stderr


def test_a_pickle_warns_of_host_code_that_it_cannot_carry():
    module = cukiln.module(
        "__global__ void k(int* x) { *x = 7; }\nvoid f(at::Tensor x) { typo(x); }"
    )
    with cukiln.embed("cpu"), pytest.warns(UserWarning, match=r"(?s)no binary of its host.*typo"):
        saved = pickle.dumps(module)
    pickle.loads(saved).k[1, 1](x := torch.zeros(1, dtype=torch.int32))
    assert x.item() == 7


@pytest.mark.skipif(platform.machine() != "x86_64", reason="for the PyTorch of x86-64")
def test_host_code_for_this_processor_is_carried_for_any(tmp_path):
    # No processor that has AVX2 lacks the instructions for AES, and x86-64-v3 has none.
    source = """at::Tensor marked(at::Tensor x) {
    #ifdef __AES__
        return x + 1;
    #else
        return x + 2;
    #endif
    }"""
    native = load_inline("native", source, functions="marked", extra_cflags=["-march=native"])
    x, y = torch.zeros(2, 5)
    assert native.marked(x).eq(1).all()
    with cukiln.embed("cpu"):
        model = Wrapped(lambda a, b: native.marked(a))
        program = torch.export.export(model, (x.clone(), y.clone()), dynamic_shapes=ANY_SHAPE)
    torch.export.save(program, tmp_path / "model.pt2")
    torch.save({"model.pt2": ((x, y), x + 2)}, tmp_path / "cases.pt")
    run_bare(USE_MODELS, tmp_path)
