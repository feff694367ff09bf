"""How cukiln's own work on a source grows when that is ten times the size."""

import contextlib
import os
import time
from unittest import mock

import torch

import cukiln
from command import Options
from report import Report

SMALL = 1000
LIMIT = 20  # Work that grew with the square of the size would come near 100.

# The first links of the chains below.
START = """typedef volatile int t0;
__device__ void v0() { t0 a = 0; }
__device__ void w0() { __nanosleep(1); }
"""
# What is repeated before the kernel, and inside it. `@` counts, and `%` is one more.
SHAPES = {
    "statements": ("", "x[@] += 1;\n"),
    "kernels": ("__global__ void k@(float* x) { *x = 1; }\n", ""),
    "kernels with errors": ("__global__ void k@(float* x) { SIZE_0(y); }\n", ""),
    "functions": ("__device__ float f%(float v) { return f@(v); }\n", "f%(1);\n"),
    "host functions": ("void h@(at::Tensor t) { k<<<1, 1>>>(0); }\n", ""),
    "overloads": ("__global__ void twin(int (&x)[%]) {}\n", ""),
    "declarations": ("struct T@ { int a; }; const bool less@ = 1 < @;\n", ""),
    "registrations": ("#define R@(x) (x + @)\nREGISTER_OP(R@(1))\n", ""),
    "globals": ("__device__ int g@;\n", "g@++;\n"),
    "macros": ("#define M% M@\n", ""),
    "comparisons": ("", "f(a < b, a < b), "),
    "barriers": ("", "__shared__ int s@[2]; s@[0] = 1; __syncthreads();\n"),
    "shuffles": ("", "if (threadIdx.x < @) *x += __shfl_sync(~0, *x, 1);\n"),
    "child launches": ("", "k<<<1, 1>>>(x);\n"),
    "calls that lead to volatile": ("__device__ void v%() { v@(); }\n", "v%();\n"),
    "calls that lead to a wait": ("__device__ void w%() { w@(); }\n", "w%();\n"),
    "volatile aliases": ("typedef t@ t%;\n", "t% a@;\n"),
}


def seconds_for(shape: tuple[str, str], count: int) -> float:
    before, inside = (
        "".join(part.replace("@", str(i)).replace("%", str(i + 1)) for i in range(count))
        for part in shape
    )
    source = f"{START}{before}__global__ void k(float* x) {{ {inside} *x = 0; }}"
    x = torch.zeros(1)
    start = time.thread_time()
    kernel = cukiln.kernel(source, "k")
    with contextlib.suppress(cukiln.CompileError):
        kernel[1, 1](x)
    return time.thread_time() - start


def measure(report: Report, options: Options) -> None:
    # A compiler that does nothing leaves all the work up to its start.
    with mock.patch.dict(os.environ, CXX="true", CUKILN_CACHE_SIZE="0"):
        ratios = {
            name: [
                seconds_for(shape, 10 * SMALL) / seconds_for(shape, SMALL)
                for _ in range(options.rounds or 3)
            ]
            for name, shape in SHAPES.items()
        }
    table = report.add_table("scaling", "Time for ten times the source", "times", ratios)
    worst = max(figure.median for figure in table.figures.values())
    report.add_target("Time for ten times the source, at worst", worst, LIMIT)
