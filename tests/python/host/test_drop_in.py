"""`load_inline` and `load` with no nvcc, and scripts with no line changed."""

import importlib
import json
import os
import subprocess
import sys

import pytest
import torch

import cukiln
from cukiln.compat.cpp_extension import load, load_inline
from extension_cases import write

CUDA = """
#include <torch/extension.h>
template <typename T>
__global__ void axpy_kernel(T* out, const T* x, T a, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) out[i] += a * x[i] + BIAS;
}
void axpy_cuda(torch::Tensor out, torch::Tensor x, double a) {
  AT_DISPATCH_FLOATING_TYPES(x.type(), "axpy", ([&] {
    axpy_kernel<scalar_t><<<dim3(4), 8>>>(out.data<scalar_t>(), x.data<scalar_t>(), a, x.size(0));
  }));
}"""
CXX = """
#define NEEDS_GPU(x) AT_ASSERTM(x.type().is_cuda(), #x " must be on a GPU")
void axpy_cuda(torch::Tensor out, torch::Tensor x, double a);
void axpy(torch::Tensor out, torch::Tensor x, double a) { NEEDS_GPU(x); axpy_cuda(out, x, a); }
int bias() { return BIAS; }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("axpy", &axpy, "a * x"); }
"""


@pytest.fixture(autouse=True)
def _no_nvcc(monkeypatch, tmp_path):
    monkeypatch.setenv("CUKILN_NVCC", "never")
    monkeypatch.setenv("TORCH_EXTENSIONS_DIR", str(tmp_path / "root"))


def axpy(**options):
    flags = {
        "extra_cflags": ["-DBIAS=5", "-O2", ""],
        "extra_cuda_cflags": ["-DBIAS=1", "-O3", "-arch=sm_35"],
    }
    return load_inline("axpy", [CXX], [CUDA], functions=["bias"], **flags | options)


def test_a_program_that_insists_on_cuda_runs_on_either_device(device, monkeypatch):
    out, x = torch.zeros(100, device=device), torch.randn(100, device=device)
    if device.type == "cpu":
        with pytest.raises(RuntimeError, match="x must be on a GPU"):
            axpy().axpy(out, x, 2)
        monkeypatch.setenv("CUKILN_CPU_AS_CUDA", "1")
    made = axpy()
    made.axpy(out, x, 2)
    torch.testing.assert_close(out, 2 * x + 1)
    assert made.bias() == 5
    assert made is axpy() is importlib.import_module("axpy")


def test_files_are_built_again_when_a_header_changes(tmp_path, device):
    files = {
        "rows.cpp": """
            #include <torch/extension.h>
            cudaError_t number_rows(const torch::Tensor& x);
            PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", [](torch::Tensor x) { return int(number_rows(x)); }); }""",
        "rows.cu": """
            #include <ATen/ATen.h>
            #include "step.h"
            template <typename T> __global__ void child(T* row, int value) { row[threadIdx.x] = value * STEP; }
            template <typename T> __global__ void parent(T* x, int width) { child<<<1, width>>>(x + threadIdx.x * width, threadIdx.x); }
            cudaError_t number_rows(const torch::Tensor& x) {
              if (torch::cuda::is_available()) std::cout << "" << std::flush;
              AT_DISPATCH_FLOATING_TYPES(x.type(), "rows", ([&] { parent<scalar_t><<<1, x.size(0)>>>(x.data<scalar_t>(), x.size(1)); }));
              return cudaDeviceSynchronize();
            }""",
    }
    sources, x = write(tmp_path, files), torch.empty(3, 2, device=device)
    for step in (1, 10):
        write(tmp_path, {"include/step.h": f"#define STEP {step}"})
        made = load(
            "rows",
            sources,
            extra_cuda_cflags=["-rdc=true", "-lcudadevrt"],
            extra_include_paths=[tmp_path / "include"],
        )
        assert made.forward(x) == 0
        assert x[:, 1].tolist() == [0, step, 2 * step]


def test_a_kernel_that_does_not_compile_fails_the_build():
    for head in ("", "template <class T = int>"):
        cuda = f"{head} __global__ void k() {{ mistyped(); }}\nvoid f() {{ k<<<1, 1>>>(); }}"
        with pytest.raises(cukiln.CompileError, match=r"(?s)extension 'bad'.*cuda\.cu.*mistyped"):
            load_inline("bad", "void f();", cuda, functions="f")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"extra_cflags": ["-DBIAS=1", "-include", "x.h"]}, "-include"),
        ({"extra_ldflags": ["-lfoo"]}, "-lfoo"),
        ({"is_python_module": False}, "is_python_module"),
    ],
)
def test_what_needs_the_fallback_is_named_where_that_is_forbidden(options, words):
    with pytest.raises(cukiln.CompileError, match=words):
        axpy(**options)


def test_nvccs_own_variables_reach_cuda_sources_alone(monkeypatch):
    monkeypatch.setenv("NVCC_PREPEND_FLAGS", "-ccbin /no/g++ -DFIRST=1 -DSECOND=1")
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-UTHIRD -DTHIRD=3")
    module = load_inline(
        "with_variables",
        "#ifndef FIRST\nint digits();\n#endif",
        "int digits() { return 100 * FIRST + 10 * SECOND + THIRD; }",
        functions="digits",
        extra_cuda_cflags=["-USECOND", "-DSECOND=2", "-DTHIRD=2"],
    )
    assert module.digits() == 123


@pytest.mark.parametrize(
    ("flag", "macro"),
    [
        ("-pthread", "_REENTRANT"),
        ("-ffast-math", "__FINITE_MATH_ONLY__"),
        ("-fno-math-errno", "__NO_MATH_ERRNO__"),
    ],
)
def test_a_condition_sees_what_a_flag_makes_the_host_compiler_define(flag, macro):
    source = f"int seen() {{\n#if {macro}\nreturn {macro};\n#else\nreturn 0;\n#endif\n}}"
    seen = [
        load_inline("flagged", source, functions="seen", extra_cflags=flags).seen()
        for flags in ([], [flag])
    ]
    assert seen == [0, 1]


def test_a_wrong_setting_is_refused(monkeypatch):
    monkeypatch.setenv("CUKILN_NVCC", "sometimes")
    with pytest.raises(cukiln.ArgumentError, match="never or always"):
        axpy()


@pytest.mark.slow
def test_the_fallback_says_in_one_line_what_needs_it(monkeypatch, capsys):
    monkeypatch.delenv("CUKILN_NVCC")
    made = load_inline("listy", "py::list empty() { return py::list(); }", functions="empty")
    assert made.empty() == []
    (line,) = (each for each in capsys.readouterr().err.splitlines() if "slow way" in each)
    assert "main.cpp:1" in line
    assert "list" in line.partition("main.cpp")[2]


def command(*words, cwd, **env):
    return subprocess.run(
        [sys.executable, "-m", "cukiln", *words],
        cwd=cwd,
        env=os.environ | env,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.slow
@pytest.mark.parametrize("words", [["--cupy", "script.py"], ["--cupy", "-m", "script"]])
def test_a_script_runs_with_no_line_changed(tmp_path, device, words):
    script = f"""
import sys, torch, cupy.cuda
from torch.utils.cpp_extension import load_inline
from sibling import FLAGS
made = load_inline("axpy", {CXX!r}, {CUDA!r}, extra_cflags=FLAGS, extra_cuda_cflags=FLAGS)
out, x = torch.zeros(2).cuda(0), torch.nn.Linear(2, 1).to("cuda").weight.detach()[0] * torch.zeros(2, device="cuda")
assert x.is_cuda
with torch.cuda.device(x.device):
    made.axpy(out, x + 1, 3)
torch.cuda.synchronize()
print(__name__, sys.argv[1:], out.tolist(), cupy.RawKernel.__name__)
sys.exit(3)"""
    write(tmp_path, {"script.py": script, "sibling.py": "FLAGS = ['-DBIAS=0']"})
    result = command(
        "run",
        *words,
        "--own",
        "-x",
        cwd=tmp_path,
        CUKILN_CPU_AS_CUDA=str(int(device.type == "cpu")),
    )
    assert result.stdout == "__main__ ['--own', '-x'] [3.0, 3.0] RawKernel\n", result.stderr
    assert result.returncode == 3


@pytest.mark.slow
def test_check_compiles_host_code_too(tmp_path):
    write(
        tmp_path,
        {
            "a.cu": "__global__ void k(float* x) {}\nvoid f(at::Tensor x) { k<<<1, 1>>>(x.data_ptr<int>()); }"
        },
    )
    result = command("check", "a.cu", "--json", cwd=tmp_path)
    found = json.loads(result.stdout)
    assert (result.returncode, found["ok"], found["passed"], found["failed"]) == (1, False, 1, 1)
    assert "a.cu:2" in found["verdicts"][1]["details"]
    assert json.loads(command("check", "absent.cu", "--json", cwd=tmp_path).stdout)["failed"] == 1
