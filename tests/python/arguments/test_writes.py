"""Which tensors a kernel writes, as its compiled code shows."""

import os

import pytest
import torch
from torch._subclasses import FakeTensorMode

import cukiln

# It proves less than g++ of an atomic, and of an address that was an integer.
CLANG = "clang" in os.environ.get("CXX", "")
HELPERS = """
__device__ void set(const float* p) { *const_cast<float*>(p) = 1; }
__device__ __noinline__ void far(float* p) { *p = 1; }
struct Pair { float* a; float* b; };
struct Input { const void* data; };
union Either { const float* in; float* out; };
struct Mixed { float* out; const float* ins[2]; int order[2]; };
using Pointer = float*;
"""
# Each body has the pointers a, b and c, and an int n that is 1. It writes the first string's.
# Those of the second it only reads, but no compiler need prove that.
BODIES = {
    "plain": ("a[threadIdx.x] = b[threadIdx.x] + c[n] + 1;", "a", ""),
    "two": ("for (int i = 0; i < n; ++i) { float x = b[i]; a[i] = x + 1; c[i] = x + 2; }", "ac", ""),
    "indexed": ("a[int(b[0]) + ((int*)c)[1]] = 1;", "a", ""),
    "atomic": ("atomicAdd(b + n, *a + 1); atomicCAS((int*)c, 0, 1);", "bc", "a" if CLANG else ""),
    "chosen": ("(threadIdx.x ? a : b)[n] = *c + 1;", "ab", ""),
    "cast_away": ("set(b); *a = *c + 1;", "ab", ""),
    "vector": ("*(float4*)c = make_float4(*a + 1, *b, 0, 0);", "c", ""),
    "copied": ("float x = *b + 1; memcpy(a, &x, 4 * n);", "a", ""),
    "barrier": ("__shared__ float s[2]; s[threadIdx.x] = b[threadIdx.x]; __syncthreads(); a[threadIdx.x] = s[1 - threadIdx.x] + 1;", "a", ""),
    "shuffled": ("a[threadIdx.x] = __shfl_xor_sync(3, *b + 1, 1);", "a", ""),
    "called": ("far(b); *a = *c + 1;", "ab", ""),
    "as_integer": ("*(float*)(((size_t)b + 4 * n) & ~size_t(3)) = *c + 1; *a = 1;", "ab", ""),
    "handed_over": ("__shared__ float* s; if (threadIdx.x == 0) s = b; __syncthreads(); if (threadIdx.x == 1) *s = *c + 1; if (threadIdx.x == 0) *a = 1;", "ab", ""),
    "shuffled_pointer": ("*(float*)__shfl_sync(3, (long long)(threadIdx.x ? a : b), 0) = 1; *c = 1;", "bc", "a"),
    "in_an_array": ("float* all[] = {a, b, c}; *all[n] = 1;", "b", "ac"),
    "difference": ("a[(b - a) * n] = 1;", "b", "ac"),
    "late_thread": ("*a = 1; if (threadIdx.x == 1 && gridDim.x == 1) *b = *c + 1;", "ab", ""),
}  # fmt: skip


def kernel_for(body, head="float* a, float* b, float* c, int n"):
    return cukiln.kernel(f"{HELPERS} __global__ void k({head}) {{ {body} }}")


def moved(tensors):
    return {name for name, x in zip("abc", tensors, strict=True) if x._version}


def found_for_gpu(kernel, arguments_for):
    """A launch on fake tensors reads the PTX, with no need for a GPU."""
    with FakeTensorMode():
        tensors = [torch.empty(4, device="cuda") for _ in "abc"]
        kernel[1, 2](*arguments_for(*tensors))
    return moved(tensors)


@pytest.mark.parametrize("name", BODIES)
def test_what_is_written_is_found(device, name):
    body, written, doubtful = BODIES[name]
    kernel = kernel_for(body)
    tensors = [torch.zeros(4, device=device) for _ in "abc"]
    kernel[1, 2](*tensors, 1)
    assert {name for name, x in zip("abc", tensors, strict=True) if x.any()} == set(written)
    assert set(written) <= moved(tensors) <= set(written + doubtful)
    assert set(written) <= found_for_gpu(kernel, lambda *t: (*t, 1)) <= set(written + doubtful)


@pytest.mark.parametrize(
    ("head", "body", "arguments_for", "written"),
    [
        ("Pair p, float* c", "*p.b = *p.a + *c + 1;", lambda a, b, c: ((a, b), c), "b"),
        pytest.param("float* a, Input in, float* c", "*a = *c + 1; *(float*)in.data = 1;", lambda a, b, c: (a, [b], c), "ab", marks=pytest.mark.writes_through_const),
        pytest.param("float* a, Either e, const float* c", "*a = *c + 1; *e.out = 1;", lambda a, b, c: (a, {"in": b}, c), "ab", marks=pytest.mark.writes_through_const),
        pytest.param("float* a, const float* b, const float* c", "*a = *c + 1; *Pointer(b) = 1;", lambda *t: t, "ab", marks=pytest.mark.writes_through_const),
        pytest.param("float* a, const float* b, const float* c", f"*a = *c + 1; *reinterpret_cast<float*>({'size_t(b) + 4' if not CLANG else '(void*)b'}) = 1;", lambda *t: t, "ab", marks=pytest.mark.writes_through_const),
        ("Mixed m", "for (int i = 0; i < 2; ++i) *(float*)m.out += *m.ins[(i + m.order[threadIdx.x]) % 2] + 1;", lambda a, b, c: ((a, [b, c], [0, 1]),), "a"),
        ("float& a, float& b, float& c", "c = a + b + 1;", lambda *t: t, "c"),
        ("cukiln::View<float, 1> a, cukiln::View<float, 1> b, void* c", "b(1) = a(0) + *(float*)c + 1;", lambda *t: t, "b"),
        pytest.param("float* a, const float* b, const float* c", "set(b); *a = *c + 1;", lambda *t: t, "ab", marks=pytest.mark.writes_through_const),
        ("float* a, const float* b, const float* c", "for (auto p = b; p < b + int(*c) + 2; ++p) a[p - b] = *(float*)p + 1;", lambda *t: t, "a"),
        ("float* a, const float* b, const float* c", "__shared__ const float* s; s = b; __syncthreads(); *a = *(float*)s + 1;", lambda *t: t, "a"),
    ],
)  # fmt: skip
def test_it_is_found_for_each_kind_of_parameter(device, head, body, arguments_for, written):
    kernel = kernel_for(body, head)
    tensors = [torch.zeros(4, device=device) for _ in "abc"]
    kernel[1, 2](*arguments_for(*tensors))
    assert moved(tensors) == found_for_gpu(kernel, arguments_for) == set(written)


@pytest.mark.parametrize(
    ("head", "body", "written"),
    [
        ("float** a, float** b, float* c", "a[threadIdx.x][0] = b[threadIdx.x][0] + *c;", "a"),
        ("float** a, float** b, float* c", "*c = 1; far(b[threadIdx.x]);", "bc"),
        ("float** a, float** b, float* c", '*c = 1; asm volatile("{ .reg .b64 p; ld.u64 p, [%0]; red.add.f32 [p], 1.0; }" :: "l"(a));', "ac"),
    ],
)  # fmt: skip
def test_ptx_shows_which_table_is_written_through(head, body, written):
    assert found_for_gpu(kernel_for(body, head), lambda a, b, c: ([a], [b], c)) == set(written)


def test_a_register_of_another_block_makes_no_const_input_written():
    body = """float v;
    asm volatile("{ .reg .u64 p; mov.u64 p, %1; ld.f32 %0, [p]; }" : "=f"(v) : "l"(b));
    asm volatile("{ .reg .u64 p; mov.u64 p, %0; st.f32 [p], %1; }" :: "l"(a), "f"(v));"""
    kernel = kernel_for(body, "float* a, const float* b, float* c")
    assert found_for_gpu(kernel, lambda *t: t) == {"a"}


def test_an_input_with_no_const_may_be_trained_or_expanded(device):
    kernel = kernel_for("a[0] = b[0] + c[0];").configure(strided=["c"])
    out, weight = torch.zeros(1, device=device), torch.ones(1, device=device, requires_grad=True)
    kernel[1, 1](out, weight, torch.ones(1, device=device).expand(5), 1)
    assert (out.item(), weight._version) == (2, 0)


def test_writes_overrules_the_code(device):
    tensors = [torch.zeros(4, device=device) for _ in "abc"]
    kernel_for("*a = *b + *c;").configure(writes=["a", "c"])[1, 1](*tensors, 1)
    assert moved(tensors) == {"a", "c"}


def test_a_graph_holds_the_writes_that_were_found(device):
    kernel = kernel_for("*a = *c + 1; set(b);", "float* a, const float* b, float* c")

    class Model(torch.nn.Module):
        def forward(self, x):
            a, b = torch.zeros_like(x), torch.zeros_like(x)
            kernel[1, 1](a, b, x)
            return a + 10 * b

    x = torch.randn(1, device=device)
    program = torch.export.export(Model(), (x,)).run_decompositions()
    assert not program.graph_signature.user_inputs_to_mutate
    torch.testing.assert_close(program.module()(x), x + 11)
