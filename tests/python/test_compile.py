"""`Kernel.compile`, and what a `CompileError` shows."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import cukiln
from samples import add

pytestmark = pytest.mark.no_cross_compile


def test_compile_gives_a_binary_with_no_gpu():
    binary = cukiln.kernel("""
    __global__ void k(float* x) {
        __shared__ float tile[300];
        tile[threadIdx.x] = *x;
        __syncthreads();
        *x = tile[7];
    }""").compile(arch="sm_80")
    assert binary.cubin.startswith(b"\x7fELF")
    assert ".target sm_80" in binary.ptx
    assert binary.shared_bytes == 1200
    assert f"Used {binary.registers} registers" in binary.log


def test_compile_needs_all_template_arguments_and_a_known_architecture():
    with pytest.raises(cukiln.ArgumentError, match="specialize"):
        add.compile()
    with pytest.raises(cukiln.ArgumentError, match="sm_86"):
        add.specialize(torch.float32).compile("8.6")
    with pytest.raises(cukiln.CompileError, match="one of sm_"):
        add.specialize(torch.float32).compile("sm_20")


def test_an_error_shows_the_users_line(device):
    k = cukiln.kernel(
        """#include "h.h"
        #include <cuda_fp16.h>
        __global__ void other() {
        }
        __global__ void k(float* x) {
            x[SIZE_0(x) - 1] = undeclared; // as written
        }""",
        "k",
        headers={"h.h": "\n\n\n"},
        defines={"A": 1},
    )
    with pytest.raises(cukiln.CompileError, match=r"<source>[:(]6\b.*undeclared") as caught:
        k[1, 1](torch.zeros(1, device=device))
    assert "x[SIZE_0(x) - 1] = undeclared; // as written" in str(caught.value)


def test_an_error_in_a_header_names_the_header(device):
    k = cukiln.kernel(
        '#include "h.h"\n__global__ void k(float* x) { *x = f(); }',
        headers={"h.h": "\n__device__ float f() { return oops; }"},
    )
    with pytest.raises(cukiln.CompileError, match=r"(?s)h\.h[:(]2\b.*return oops;"):
        k[1, 1](torch.zeros(1, device=device))


def test_a_typo_in_a_template_parameters_type_is_an_error_not_a_crash(device):
    k = cukiln.kernel("template <class T> __global__ void k(Foo<T> a) {}")
    with pytest.raises(cukiln.CompileError, match="Foo"):
        k[1, 1](torch.zeros(1, device=device))
    with pytest.raises(cukiln.CompileError, match="Foo"):
        k.specialize("float").compile()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\n__global__ void k() { if (true) {\n}", ":2: error: this '{' is never closed"),
        ("__global__ void k() {}\n}", ":2: error: this '}' closes nothing"),
        ("#ifdef A\n__global__ void k() {}", ":1: error: this #if has no #endif"),
        ('#include "gone.h"', r'cannot find the header "gone.h" \(searched: '),
        ("#define F(a, b) a\nF(1)", ":2: error: macro 'F' takes 2 arguments"),
    ],
)
def test_a_source_that_cannot_be_read_names_the_line(source, message):
    with pytest.raises(cukiln.CompileError, match=message):
        cukiln.kernel(source)


def test_a_toolkit_header_that_is_missing_says_what_to_install():
    k = cukiln.kernel("#include <cub/absent.cuh>\n__global__ void k() { cub::absent(); }")
    with pytest.raises(cukiln.CompileError, match=r'pip install "cukiln\[cu1\d\]"'):
        k.compile()


def test_a_kernel_that_the_assembler_refuses_says_why():
    k = cukiln.kernel("""
    __global__ void k(float* x) {
        __shared__ float tile[20000];
        tile[threadIdx.x] = 1;
        __syncthreads();
        *x = tile[int(*x)];
    }""")
    with pytest.raises(cukiln.CompileError, match="too much shared data"):
        k.compile()


def test_threads_that_compile_at_once_get_what_one_alone_gets(tmp_path, monkeypatch):
    """All but the first go to other processes."""
    sources = [
        f"#include <cuda/atomic>\n__device__ int g;\n__global__ void k(int* x) {{ *x = g + sizeof(cuda::atomic<int>) * {value}; }}"
        for value in (2, "undefined_é", 3)
    ]

    def outcome(source):
        try:
            return tuple(cukiln.kernel(source).compile("sm_80"))
        except cukiln.CompileError as error:
            return str(error)

    monkeypatch.setenv("CUKILN_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("CUKILN_CACHE_SIZE", "0")
    with ThreadPoolExecutor(3) as pool:
        before = os.times().children_user
        together = [*pool.map(outcome, sources)]
    assert os.times().children_user > before
    alone = [*map(outcome, sources)]
    assert [each[:2] for each in together] == [each[:2] for each in alone]
    assert together[1] == alone[1]
    assert together[0][:2] != together[2][:2]
    assert "undefined_" in together[1]
