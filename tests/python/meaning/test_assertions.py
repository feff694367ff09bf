"""`assert` follows NDEBUG as it stood where its header was last read, as under nvcc."""

import pytest
import torch

import cukiln
from graph_cases import Wrapped
from oracle import needs_nvcc, ptx_by_nvcc

KERNEL = "\n__global__ void k(int* x) { assert(++*x > 0); }"
HOST = "\nint evaluated() { int count = 0; assert(++count); return count; }"
OFF, ON = "#define NDEBUG", "#undef NDEBUG"
C, CPP = "#include <assert.h>", "#include <cassert>"
TORCH = "#include <c10/macros/Macros.h>"
# The lines before the code, whether the flags define NDEBUG, and whether assertions are evaluated.
CASES = [
    ([], False, True),
    ([], True, False),
    ([OFF], False, True),
    ([ON], True, False),
    ([OFF, CPP], False, False),
    ([CPP, OFF], False, True),
    ([ON, CPP], True, True),
    ([OFF, C, ON], False, False),
    ([OFF, C, ON, C], False, True),
    (["#undef assert", "#define assert(x)", C], False, True),
    (["#ifndef assert", "#define assert(x)", "#endif"], False, True),
    (["#undef assert", C, "#ifndef assert", "#define assert(x)", "#endif"], False, True),
    (["#undef assert", "#define assert(x)"], False, False),
    ([OFF, TORCH], False, False),
    ([ON, TORCH], True, True),
    ([TORCH, OFF, TORCH], False, True),
]
each_case = pytest.mark.parametrize(("lines", "has_flag", "is_on"), CASES, ids=str)


@needs_nvcc
@each_case
def test_nvcc_and_nvrtc_agree(lines, has_flag, is_on):
    source, flags = "\n".join(lines) + KERNEL, ["-DNDEBUG"] * has_flag
    theirs = ptx_by_nvcc(source, [*flags, f"-I{torch.__path__[0]}/include"])
    ours = cukiln.kernel(source, flags=flags).compile("sm_90").ptx
    assert ["__assertfail" in each for each in (theirs, ours)] == [is_on, is_on]


@each_case
def test_kernels_and_host_code_evaluate_the_same(device, lines, has_flag, is_on):
    module = cukiln.module("\n".join(lines) + KERNEL + HOST, flags=["-DNDEBUG"] * has_flag)
    module.k[1, 1](x := torch.zeros(1, dtype=torch.int32, device=device))
    assert [x.item(), module.evaluated()] == [is_on, is_on]


def test_a_saved_kernel_keeps_its_assertions_off(device):
    kernel = cukiln.kernel(f"{OFF}\n{CPP}\n__global__ void k(int* x) {{ assert(++*x); *x += 2; }}")

    def launch(x, y):
        kernel[1, 1](out := x + y)
        return out

    x = torch.zeros(1, dtype=torch.int32, device=device)
    assert torch.export.export(Wrapped(launch), (x, x.clone())).module()(x, x).item() == 2


def test_an_error_after_the_header_keeps_its_line():
    with pytest.raises(cukiln.CompileError, match=r"<source>\(3\): error"):
        cukiln.kernel(f"{C}\n{CPP}\n__global__ void k() {{ missing(); }}").compile("sm_90")
