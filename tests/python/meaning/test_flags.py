"""Each of nvcc's flags is applied, ignored, or refused with its reason."""

import re
import subprocess

import pytest
import torch

import cukiln
from oracle import NVCC, needs_nvcc, probe, ptx_by_nvcc, stored_in

SOURCE = """__global__ void k(float* out, const float* x) {
    out[0] = x[0] * x[1] + x[2];
    out[1] = x[3] / x[4] + sqrtf(x[5]) + expf(x[6]);
}"""
VALUES = {"define-macro": "A", "undefine-macro": "A", "std": "c++17", "maxrregcount": "32"}
VALUES |= {"optimize": "3", "dependency-output": "k.d"}


def listed_flags():
    text = subprocess.run([NVCC, "--help"], capture_output=True, text=True, check=True).stdout
    return re.findall(r"(?m)^--([\w-]+)\b *(.*?)\s*\((-[\w-]+)\)", text)


@needs_nvcc
def test_no_flag_of_nvccs_help_is_unknown():
    flags = listed_flags()
    assert len(flags) > 100
    refused = set()
    for name, value, short in flags:
        for spelling in (f"--{name}", short):
            given = [spelling, VALUES.get(name, "true")] if value or name in VALUES else [spelling]
            try:
                cukiln.module(SOURCE, flags=given)
            except cukiln.ArgumentError as error:
                refused.add((name, "a flag that a kernel can be compiled with" in str(error)))
    assert {name for name, has_reason in refused if not has_reason} == set()
    assert {"preprocess", "options-file", "pre-include"} <= {name for name, _ in refused}


@needs_nvcc
@pytest.mark.parametrize(
    "flag",
    ["-w", "-rdc=true", "-rdc=false", "-ewp", "--expt-relaxed-constexpr", "--extended-lambda"],
)
def test_a_flag_defines_the_macros_that_it_defines_under_nvcc(flag):
    names = ["RDC", "EWP", "RELAXED_CONSTEXPR", "EXTENDED_LAMBDA"]
    source = "#include <cooperative_groups.h>\n" + "".join(
        f"#ifdef __CUDACC_{name}__\n#define {name} 1\n#else\n#define {name} 0\n#endif\n"
        for name in names
    )
    source += probe([*names, "sizeof(cooperative_groups::grid_group) > 0"])
    ours = cukiln.kernel(source, flags=[flag]).compile("sm_90").ptx
    assert stored_in(ours) == stored_in(ptx_by_nvcc(source, [flag]))


def test_a_source_that_asks_for_relocatable_code_launches_its_child(device):
    source = """__global__ void child(int* x) { *x = 2; }
    __global__ void parent(int* x) {
    #ifdef __CUDACC_RDC__
        child<<<1, 1>>>(x);
    #else
        *x = 1;
    #endif
    }"""
    for flags, expected in (([], 1), (["-rdc=true"], 2), (["-dc"], 2)):
        x = torch.zeros(1, dtype=torch.int32, device=device)
        cukiln.module(source, flags=flags).parent[1, 1](x)
        assert x.item() == expected


def arithmetic(ptx):
    return sorted(re.findall(r"\b(?:add|mul|fma|div|sqrt|ex2)\.[\w.]*f32", ptx))


@needs_nvcc
@pytest.mark.parametrize(
    "flag",
    [
        *("--use_fast_math", "-use_fast_math", "--fmad=false", "-ftz=true", "--prec-div=false"),
        *("-prec-sqrt=false", "-O0", "-lineinfo", "-Xcompiler=-ffast-math", "--restrict"),
    ],
)
def test_a_flag_does_to_arithmetic_what_it_does_under_nvcc(flag):
    ours = cukiln.kernel(SOURCE, flags=[flag]).compile("sm_90").ptx
    assert arithmetic(ours) == arithmetic(ptx_by_nvcc(SOURCE, [flag]))


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["-Xcompiler", "-funsigned-char"], "would change their types"),
        (["-include", "config.h"], "#include that header"),
        (["-O3 --fmad=false"], "a string of its own"),
        (["-DA -DB"], "a string of its own"),
    ],
)
def test_a_flag_that_would_be_lost_is_refused(flags, reason):
    with pytest.raises(cukiln.ArgumentError, match=reason):
        cukiln.module(SOURCE, flags=flags)
