"""What a process has compiled before changes no kernel. NVRTC itself keeps `--restrict`."""

import shutil
from pathlib import Path

import pytest
import torch

import cukiln
from processes import run_python

# With `--restrict`, y is read as memory that nothing writes, which is wrong where x is y.
SOURCE = """__global__ void k(int* x, const int* y) { x[0] = y[0] + 1; x[1] = y[0]; }
__global__ void f(float* x) { x[0] = x[1] / x[2] + x[3] * x[4] + sqrtf(x[5]) + expf(x[6]); }"""
START = f"""
import cukiln
def binaries(arch, *flags):
    module = cukiln.module({SOURCE!r}, flags=flags)
    return [kernel.compile(arch)._replace(log="") for kernel in (module.k, module.f)]
def restricted(arch, *flags):
    return "ld.global.nc" in binaries(arch, *flags)[0].ptx
"""
BY_ANOTHER_LIBRARY = """
from cuda.bindings import nvrtc
def restrict(arch):
    _, program = nvrtc.nvrtcCreateProgram(b"__global__ void k() {}", b"k.cu", 0, [], [])
    options = [b"--restrict", b"-arch=" + arch.encode()]
    assert nvrtc.nvrtcCompileProgram(program, 2, options) == (nvrtc.nvrtcResult.NVRTC_SUCCESS,)
"""
FLAGS = [
    *("--restrict", "--use_fast_math", "--fmad=false", "--ftz=true", "--prec-div=false", "-G"),
    *("--prec-sqrt=false", "-lineinfo", "--extra-device-vectorization", "--maxrregcount=24"),
    *("-Xptxas=-O0", "-Xptxas=-dlcm=cg", "-std=c++20"),
]


@pytest.fixture(autouse=True)
def _no_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("CUKILN_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CUKILN_CACHE_SIZE", "0")


@pytest.mark.parametrize("arch", ["sm_80", "sm_100"])
def test_no_flag_reaches_a_later_kernel(arch):
    code = f"""
first = binaries({arch!r})
for flag in {FLAGS}:
    binaries({arch!r}, flag)
    if binaries({arch!r}) != first:
        print(flag)
print(restricted({arch!r}, "--restrict"), restricted({arch!r}))
"""
    assert run_python(START + code).stdout == "True False\n"


def test_nor_does_a_flag_that_another_library_gave():
    pytest.importorskip("cuda.bindings.nvrtc")
    code = """
for arch in ("sm_80", "sm_100"):
    first = binaries(arch)
    restrict(arch)
    print(binaries(arch) == first, restricted(arch))
"""
    assert run_python(START + BY_ANOTHER_LIBRARY + code).stdout == "True False\nTrue False\n"


def test_with_no_helper_program_a_kernel_is_right_or_refused(tmp_path):
    pytest.importorskip("cuda.bindings.nvrtc")
    ignore = shutil.ignore_patterns("cukiln-nvrtc")
    shutil.copytree(Path(cukiln.__file__).parent, tmp_path / "cukiln", ignore=ignore)
    code = """
print(restricted("sm_80", "--restrict"), restricted("sm_80"))
restrict("sm_80")
try:
    binaries("sm_80")
except cukiln.CompileError as error:
    print(error)
"""
    printed = run_python(START + BY_ANOTHER_LIBRARY + code, cwd=tmp_path).stdout
    assert printed.startswith("False False\nanother library gave NVRTC --restrict")


def test_pointers_may_overlap_after_a_kernel_that_said_that_its_own_do_not(device):
    x, y = torch.zeros(2, 2, dtype=torch.int32, device=device)
    cukiln.module(SOURCE, flags=["--restrict"]).k[1, 1](x, y)
    assert x.tolist() == [1, 0]
    cukiln.module(SOURCE).k[1, 1](x, x)
    assert x.tolist() == [2, 2]
