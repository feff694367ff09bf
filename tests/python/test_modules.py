"""Finding kernels in a source, and the options that shape it."""

import pytest
import torch

import cukiln
from samples import poisoned

SOURCE = """
#define SETTER(name, value) extern "C" __global__ void set_##name(float* x) { *x = value; }
SETTER(one, 1)
SETTER(two, 2)
// __global__ void commented(float* x) {}
#if 0
__global__ void switched_off(float* x) { it's not even C++ }
#endif
namespace a { namespace b { __global__ void k(float* x) { *x = 3; } } }
namespace a::c { static __global__ void k(float* x) { *x = 4; } }
namespace { __global__ void norm(float* x) { *x = 5; } }
__global__ void names(float* x) { *x = 6; }
__global__ void twin(float* x) {}
__global__ void twin(double* x, int n) {}
__global__ void broken(float* x) { *x = missing; }
"""

mod = cukiln.module(SOURCE)


def result(kernel, device):
    out = poisoned(1, device=device)
    kernel[1, 1](out)
    return out.item()


def test_names_lists_the_kernels_in_order():
    assert mod.names == [
        *("set_one", "set_two", "a::b::k", "a::c::k", "norm", "names", "twin", "broken")
    ]


def test_each_kernel_is_found_by_its_name(device):
    kernels = [mod.set_one, mod["set_two"], mod["a::b::k"], mod["c::k"], mod.norm, mod["names"]]
    assert [result(kernel, device) for kernel in kernels] == [1, 2, 3, 4, 5, 6]
    assert mod.norm.module is mod
    assert result(cukiln.kernel(SOURCE, "set_two"), device) == 2


def test_a_name_that_is_in_doubt_lists_the_choices():
    with pytest.raises(cukiln.ArgumentError, match="a::b::k, a::c::k"):
        mod["k"]
    with pytest.raises(cukiln.ArgumentError, match="set_one, set_two"):
        mod["absent"]
    with pytest.raises(AttributeError, match="set_one, set_two"):
        _ = mod.absent
    with pytest.raises(cukiln.ArgumentError, match="several kernels"):
        cukiln.kernel(SOURCE)
    with pytest.raises(cukiln.Error, match=r"(?s)twin\(float\*\).*twin\(double"):
        mod["twin"].compile()
    with pytest.raises(cukiln.CompileError, match="no kernel"):
        cukiln.kernel("__device__ void f() {}")


def test_a_source_may_have_a_function_called_half(device):
    source = "__device__ float half(float v) { return v / 2; }"
    assert (
        result(cukiln.kernel(source + "__global__ void k(float* x) { *x = half(3); }"), device)
        == 1.5
    )


def test_defines_and_flags_set_macros(device):
    k = cukiln.kernel(
        "__global__ void k(T* x) { EMPTY *x = A + B + C + D + TWICE(ON); }",
        defines={
            "T": torch.float32,
            "A": 1,
            "B": 0.5,
            "EMPTY": None,
            "ON": True,
            "TWICE(v)": "2*v",
        },
        flags=["-DC=10", "-D", "D=100"],
    )
    assert result(k, device) == 113.5


def test_the_flags_that_people_give_nvcc_are_taken(device):
    flags = ["-O3", "-gencode", "arch=compute_52,code=sm_52", "-arch=sm_35", "-Xptxas", "-O3"]
    flags += ["--maxrregcount 60", "--expt-relaxed-constexpr", "-Xcompiler", "-fPIC", "-lineinfo"]
    flags += ["-std=c++20", "-U__CUDA_NO_HALF_OPERATORS__", "--use_fast_math", "-Xptxas=-v"]
    source = "consteval int f() { return 7; } __global__ void k(float* x) { *x = f(); }"
    assert result(cukiln.kernel(source, flags=flags), device) == 7


def test_denormals_survive_unless_flushing_is_asked_for(device):
    source = "__global__ void k(float* x) { *x = *x * 0.5f; }"
    x = torch.tensor([1e-39], device=device)
    cukiln.kernel(source)[1, 1](x)
    assert x.item() == pytest.approx(5e-40, rel=1e-3, abs=0)
    assert ".ftz" not in cukiln.kernel(source).compile().ptx
    assert ".ftz" in cukiln.kernel(source, flags=["-ftz=true"]).compile().ptx


def test_headers_come_from_text_and_from_folders(device, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "outer.h").write_text('#pragma once\n#include "inner.h"\nconst int a = B;')
    (tmp_path / "sub" / "inner.h").write_text("#define B 2")
    k = cukiln.kernel(
        """
        #include <sub/outer.h>
        #include "sub/outer.h"
        #define GIVEN "given.cuh"
        #include GIVEN
        #if __has_include("sub/inner.h") && !__has_include(<absent.h>)
        __global__ void k(float* x) { *x = a + given(); }
        #endif""",
        include_dirs=[tmp_path],
        headers={"given.cuh": "__device__ int given() { return 40; }"},
    )
    # The module keeps its headers as they were when it was made.
    (tmp_path / "sub" / "inner.h").unlink()
    assert result(k, device) == 42


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"define": {}}, "no such option"),
        ({"defines": ["A"]}, "a dict"),
        ({"defines": {"A B": 1}}, "macro's name"),
        ({"defines": {"A": "1\n#include <x>"}}, "one line"),
        ({"defines": {"A": "1 /*"}}, "one line"),
        ({"flags": ["--no-such-flag"]}, "--no-such-flag"),
        ({"flags": ["-O3 --use_fast_math"]}, "of its own"),
        ({"flags": ["-I"]}, "a value"),
        ({"include_dirs": [3]}, "paths"),
        ({"writes": ["y"]}, "names no parameter"),
        ({"strided": "y"}, "names no parameter"),
        ({"device": "tpu"}, "cannot use that device"),
        ({"cluster": (4, 4, 4)}, "16 blocks"),
        ({"cooperative": 1}, "True or False"),
    ],
)
def test_an_option_that_is_not_valid_is_refused(options, message):
    with pytest.raises(cukiln.ArgumentError, match=message):
        cukiln.kernel("__global__ void k(float* x) {}", **options)


def test_a_source_in_the_place_of_a_name_or_a_path_says_so():
    with pytest.raises(cukiln.ArgumentError, match="swap"):
        cukiln.kernel("norm", SOURCE)
    with pytest.raises(cukiln.CompileError, match=r"load\(\)"):
        cukiln.kernel("kernels.cu")


def test_a_path_and_a_text_in_each_others_place_name_the_other_call():
    with pytest.raises(cukiln.ArgumentError, match=r"use load\(\)"):
        cukiln.module("scale.cu")["scale"]
    with pytest.raises(cukiln.CompileError, match=r"use module\(\)"):
        cukiln.load("__global__ void k() {}")


@pytest.mark.parametrize("arch", ["cpu", "sm_90"])
def test_a_tensor_as_a_kernels_parameter_names_what_to_write(arch):
    with pytest.raises(cukiln.CompileError, match="Give it a pointer"):
        cukiln.kernel("__global__ void k(torch::Tensor x) {}").compile(arch)
