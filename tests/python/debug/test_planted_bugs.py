import re
import shutil

import pytest
import torch

import cukiln
from planted_bugs import BUGS


@pytest.mark.no_cross_compile
@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_is_found_and_the_next_launch_works(name, device, checked):
    bug = BUGS[name]
    kernel = bug.kernel()
    if bug.on_gpu or device.type == "cpu":
        with pytest.raises(cukiln.LaunchError) as raised:
            bug.launch(kernel, device, bug=1)
        message = str(raised.value)
        assert message.startswith("planted(): ")
        assert re.search(bug.message, message, re.DOTALL), message
        if bug.has_line_on_gpu or device.type == "cpu":
            assert re.search(rf"<source>:{bug.line}\b", message), message
    torch.testing.assert_close(*bug.launch(kernel, device, bug=0))
    if bug.on_gpu:
        checked(kernel)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("*x = 100 / *x;", "an integer division by zero"),
        ("*x = *(int*)(size_t(*x) + 8);", "a read through a null pointer"),
        ("*(int*)(size_t(*x + 1) << 45) = 1;", "a write outside all tensors"),
        ("int* own = new int[2]; own[*x + 2] = 1; delete[] own;", "a write"),
    ],
)
def test_what_would_end_the_process_is_a_finding_on_the_cpu(statement, message):
    kernel = cukiln.kernel(f"__global__ void crash(int* x) {{ {statement} }}")
    with pytest.raises(cukiln.LaunchError, match=f"<source>:1: {message}"), cukiln.debug():
        kernel[1, 1](torch.zeros(1, dtype=torch.int32))


@pytest.mark.parametrize(
    ("helper", "owner", "count"),
    [
        ("", "", 5),
        ("__noinline__", "__noinline__", 5),
        ("[[gnu::noinline]]", "", 400),
        ("[[gnu::noinline]]", "[[gnu::noinline]]", 400),
    ],
)
def test_a_helper_that_overruns_its_callers_array_is_found_on_the_cpu(helper, owner, count):
    kernel = cukiln.kernel(f"""
        {helper} __device__ void fill(float* to, int n) {{
            for (int i = 0; i < n; ++i) to[i] = expf(i) + sinf(i) + logf(i + 1.f);
        }}
        {owner} __device__ float sum(int i, int n) {{
            float a[4], b[4], c[4];
            fill(a, n); fill(b, n); fill(c, n);
            return a[i] + b[i] + c[i];
        }}
        __global__ void k(float* x, int n) {{ x[threadIdx.x] = sum(threadIdx.x, n); }}""")
    x, i = torch.full((4,), torch.nan), torch.arange(4.0)
    with cukiln.debug():
        with pytest.raises(cukiln.LaunchError, match="<source>:3: an access outside a local"):
            kernel[1, 4](x, count)
        kernel[1, 4](x, 4)
    torch.testing.assert_close(x, 3 * (i.exp() + i.sin() + i.log1p()))


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_process_survives_an_overrun_that_the_compiler_cannot_see(compiler, monkeypatch):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    monkeypatch.setenv("CXX", compiler)
    kernel = cukiln.kernel("""
        [[gnu::noinline]] __device__ void fill(float* to, int n) { while (n--) *to++ = n; }
        __global__ void k(float* x, int n) { float a[4]; fill(a, n); x[threadIdx.x] = a[threadIdx.x]; }""")
    x = torch.full((4,), torch.nan)
    with cukiln.debug():
        for count in range(12, 40):
            with pytest.raises(cukiln.LaunchError, match="a local"):
                kernel[1, 4](x, count)
        kernel[1, 4](x, 4)
    assert x.tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize("row", [900, 2000])
def test_a_stray_write_is_not_blamed_on_an_input_that_lies_nearer(device, row):
    kernel = cukiln.kernel("__global__ void k(float* out, const float* x, int i) { out[i] = *x; }")
    memory = torch.zeros(4096, device=device)
    blamed = f"a write past the end of argument 1 'out'.*element {row}"
    with pytest.raises(cukiln.LaunchError, match=f"(?s){blamed}"), cukiln.debug():
        kernel[1, 1](memory[:64], memory[1024:1056], row)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("to[64] = 1;", "a write past the end of argument 1 'out'"),
        ("*to = from[-1];", "a read before the start of argument 2 'x'"),
        ("const_cast<float*>(from)[0] = 1;", "a write to argument 2 'x', which is read-only"),
    ],
)
def test_a_childs_fault_names_its_own_tensor_and_not_the_one_beside_it(statement, message):
    kernel = cukiln.module(f"""
        __global__ void child(float* to, const float* from) {{ {statement} }}
        __global__ void parent(float* out, const float* x) {{ child<<<1, 1>>>(out, x); }}""").parent
    with pytest.raises(cukiln.LaunchError, match=message), cukiln.debug():
        kernel[1, 1](*torch.zeros(2, 64, device="cuda"))


@pytest.mark.parametrize(
    "body",
    [
        "if (t == 0) s[0] = 0; atomicAdd(s, 1.f);",
        "if (t == 0) x[0] = 0; atomicAdd(x, 1.f);",
        "s[t] = t; atomicAdd(x, 1.f); if (t) x[t] = s[t - 1];",
    ],
)
def test_an_atomic_does_not_stand_for_a_missing_barrier(body):
    kernel = cukiln.kernel(
        f"__global__ void k(float* x) {{ __shared__ float s[64]; int t = threadIdx.x; {body} }}"
    )
    with pytest.raises(cukiln.LaunchError, match="a race on"), cukiln.debug():
        kernel[1, 64](torch.ones(64))
