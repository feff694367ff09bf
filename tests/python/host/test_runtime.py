"""CUDA's runtime, PyTorch's generators and cuBLAS, as host code calls them."""

import itertools
import re
from pathlib import Path

import pytest
import torch

import cukiln
from cukiln.compat.cpp_extension import load
from extension_cases import NVCC, needs_nvcc, run

SOURCE = Path(__file__).with_name("runtime.cu")
PRELUDE = Path(__file__).parents[3] / "prelude" / "host"

pytestmark = pytest.mark.no_cross_compile

mod = cukiln.load(SOURCE)


def test_an_extended_launch_converts_its_arguments(device):
    x = torch.randn(10, device=device)
    torch.testing.assert_close(mod.extended(x), 1 + 3 * x)


def test_a_constant_is_written_from_a_variable(device):
    for is_second in (False, False, True, False, True):
        x = torch.randn(4, device=device)
        assert torch.equal(mod.through_symbols(x, is_second), x * (4 if is_second else 2))


def test_pitched_ordered_and_cached_memory(device, monkeypatch):
    monkeypatch.setenv("CUKILN_CPU_AS_CUDA", str(int(device.type == "cpu")))
    x = torch.randn(3, 5, device=device)
    assert torch.equal(cukiln.load(SOURCE).through_other_memory(x), x)


def test_a_kernel_draws_from_a_generator(device):
    like, generator = torch.empty(64, device=device), torch.Generator(device)
    first, second, again = (
        mod.uniform(like, generator.manual_seed(seed) if seed else generator) for seed in (1, 0, 1)
    )
    assert torch.equal(first, again)
    assert not torch.isclose(first, second).any()
    assert 0.3 < mod.uniform(like, None).mean() < 0.7


@pytest.mark.gpu
def test_each_replay_of_a_capture_draws_anew():
    like = torch.empty(64, device="cuda")
    mod.uniform(like, None)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        out = mod.uniform(like, None)
    graph.replay()
    first = out.clone()
    graph.replay()
    assert not torch.isclose(first, out).any()


@pytest.mark.gpu
def test_a_launch_in_clusters():
    if torch.cuda.get_device_capability() < (9, 0):
        pytest.skip("needs a GPU with clusters")
    assert mod.clustered(torch.empty(0, device="cuda")).tolist() == [0, 1, 2, 3] * 2


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["linear", "pitched", "array", "volume"])
def test_textures(kind):
    x = torch.randn(2, 5, 32, device="cuda")
    plane = x[0, :1].expand(5, 32) if kind == "linear" else x[int(kind == "volume")]
    assert torch.equal(mod.sampled(x, kind, 0.5), plane)
    if kind != "linear":
        padded = torch.nn.functional.pad(torch.cat([plane, plane[-1:]]), (0, 1))
        between = torch.nn.functional.avg_pool2d(padded[None], 2, stride=1)[0]
        torch.testing.assert_close(mod.sampled(x, kind, 1.0), between)


@pytest.mark.gpu
@pytest.mark.parametrize("way", ["own", "strided", "half"])
def test_cublas_runs_on_the_current_stream(way):
    a, b = (torch.randn(3, *shape, device="cuda") for shape in ((8, 16), (16, 24)))
    a, b = (a.half(), b.half()) if way == "half" else (a, b)
    mod.product(a, b, way)
    with torch.cuda.stream(side := torch.cuda.Stream()):
        side.wait_stream(torch.cuda.default_stream())
        torch.cuda._sleep(10_000_000)
        torch.testing.assert_close(mod.product(2 * a, b, way), 2 * a @ b, rtol=2e-3, atol=2e-3)
    assert mod.dot(a.float(), a.float()) == pytest.approx(a.float().square().sum().item())


@pytest.mark.gpu
def test_a_graph_holds_a_call_of_cublas():
    a, b = torch.randn(2, 3, 8, 8, device="cuda")
    made = torch.compile(lambda a, b: mod.product(a, b, "own"), backend="aot_eager", fullgraph=True)
    torch.testing.assert_close(made(a, b), a @ b)


def test_cublas_refuses_the_cpu():
    with pytest.raises(cukiln.LaunchError, match="runs on a GPU alone"):
        mod.dot(torch.ones(2), torch.ones(2))


@pytest.mark.gpu
@needs_nvcc
def test_nvccs_build_draws_and_suggests_the_same(tmp_path, monkeypatch):
    monkeypatch.setenv("CUKILN_NVCC", "always")
    theirs = load("runtime", SOURCE, extra_ldflags=["-lcublas"], build_directory=tmp_path)
    # Another test has changed the shared memory that the kernel of `mod` prefers.
    assert cukiln.load(SOURCE).suggested() == theirs.suggested()

    def draws(module):
        torch.manual_seed(3)
        like = torch.empty(64, device="cuda")
        return torch.cat([module.uniform(like, None), module.uniform(like, None), like.uniform_()])

    assert torch.equal(draws(mod), draws(theirs))


@needs_nvcc
def test_each_constant_has_cudas_value(tmp_path):
    headers = [*PRELUDE.glob("cuda_*.h"), PRELUDE / "cublas_types.h"]
    text = "".join(each.read_text() for each in headers)
    bodies = " ".join(re.findall(r"enum \w+ \{([^}]*)\}", text))
    names = re.findall(r"\b(?:cuda[A-Z]|CUDA_|CUBLAS_)\w+\b(?!##)", bodies)
    names += re.findall(r"#define (cuda\w+) 0x", text)
    assert len(names) > 80
    ours = cukiln.module(f"std::vector<int> values() {{ return {{{', '.join(names)}}}; }}").values()
    checks = (
        f"static_assert({name} == {value});\n" for name, value in zip(names, ours, strict=True)
    )
    (tmp_path / "checks.cpp").write_text(
        "#include <cublas_v2.h>\n#include <cuda_runtime.h>\n" + "".join(checks)
    )
    run(tmp_path, NVCC, "-std=c++17", "-c", "checks.cpp")


@needs_nvcc
def test_each_error_has_cudas_number_and_name(tmp_path):
    listing = """#include <cuda_runtime.h>
    #include <fstream>
    void list(std::string path) {
        std::ofstream out(path);
        for (int code = 0; code <= cudaErrorApiFailureBase; ++code) {
            const auto error = cudaError_t(code);
            out << cudaGetErrorName(error) << '\\t' << cudaGetErrorString(error) << '\\n';
        }
    }"""
    cukiln.module(listing).list(str(tmp_path / "ours"))
    (tmp_path / "list.cpp").write_text(listing + 'int main() { list("theirs"); }')
    run(tmp_path, NVCC, "list.cpp", "-o", "list")
    run(tmp_path, tmp_path / "list")
    ours, theirs = ((tmp_path / name).read_text().splitlines() for name in ("ours", "theirs"))
    # Each version of CUDA adds a few.
    shared = [pair for pair in zip(ours, theirs, strict=True) if "unrecognized" not in str(pair)]
    assert len(shared) > 120
    for our, their in shared:
        name = their.split("\t")[0]
        assert our in (their, f"{name}\t{name}")


@needs_nvcc
def test_each_function_of_cublas_has_its_real_parameters(tmp_path):
    """The two compilers' names for their types must agree."""
    text = (PRELUDE / "cublas.h").read_text()
    names = [x + name for name in re.findall(r"CUKILN_BLAS\(X##(\w+)", text) for x in "SD"]
    names += ["Hgemm", "HgemmBatched", "HgemmStridedBatched", "SgemmEx"]
    extended = re.findall(r"^CUKILN_BLAS_EX\((\w+)", text, re.MULTILINE)
    parts = [f"cublas{name}" for name in names] + [f"cublas{name}.plain" for name in extended]
    source = f"""
    template <class... P> std::string spelled(const cukiln::host::Blas<P...>& each) {{ return std::string(each.function.name) + __PRETTY_FUNCTION__; }}
    template <class... P> std::string spelled(cublasStatus_t (*kept)(cublasHandle_t, P...)) {{ return c10::str((void*)kept, __PRETTY_FUNCTION__); }}
    std::vector<std::string> all() {{ return {{{", ".join(f"spelled({each})" for each in parts)}}}; }}"""
    ours = cukiln.module(source)
    code = ours._host.library().code()
    checks = "#include <cublas_v2.h>\n#include <string_view>\n#define TEXT(x) #x\n#define SYMBOL(x) std::string_view(TEXT(x))\n"
    for name, line in zip(names + extended, ours.all(), strict=True):
        symbol = re.search(f"(cublas{name}(_v2)?)\0".encode(), code)[1].decode()
        checks += f'static_assert(SYMBOL(cublas{name}) == "{symbol}");\n'
        parameters = re.search(r"P = [{<](.*?)[}>]", line)[1]
        checks += f"cublasStatus_t (*f{name})(cublasHandle_t, {parameters}) = cublas{name};\n"
    assert checks.count("\n") > 30
    (tmp_path / "checks.cpp").write_text(checks)
    run(tmp_path, NVCC, "-std=c++17", "-c", "checks.cpp")


@needs_nvcc
def test_host_code_knows_how_much_shared_memory_cub_takes(tmp_path):
    collectives = [f"WarpReduce<{t}, 16>" for t in ("float", "double")] + ["WarpScan<int>"]
    for t, threads in itertools.product(("char", "short", "float2", "float4"), (32, 64, 96, 128)):
        collectives += [f"BlockReduce<{t}, {threads}>", f"BlockRakingLayout<{t}, {threads}>"]
        collectives += [
            f"BlockScan<{t}, {threads}, cub::BLOCK_SCAN_{how}>" for how in ("RAKING", "WARP_SCANS")
        ]
        for items in (1, 3, 8):
            shape = f"{t}, {threads}, {items}"
            collectives += [f"BlockExchange<{shape}>", f"BlockLoad<{shape}>"]
            collectives += [
                f"BlockLoad<{shape}, cub::BLOCK_LOAD_WARP_TRANSPOSE>",
                f"BlockLoad<{shape}, cub::BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED>",
                *(f"BlockStore<{shape}, cub::BlockStoreAlgorithm({how})>" for how in range(6)),
            ]
    facts = [
        f"{of}(cub::{each}::TempStorage)" for each in collectives for of in ("sizeof", "alignof")
    ]
    facts += [f"cub::{name}<{n}>::VALUE" for name in ("Log2", "PowerOfTwo") for n in (1, 2, 5, 64)]
    head = "#include <cub/cub.cuh>\n"
    ours = cukiln.module(f"{head}std::vector<int> all() {{ return {{{', '.join(facts)}}}; }}").all()
    checks = (
        f"static_assert({fact} == {value});\n" for fact, value in zip(facts, ours, strict=True)
    )
    (tmp_path / "checks.cu").write_text(head + "".join(checks))
    run(tmp_path, NVCC, "-std=c++17", "-ptx", "checks.cu")
