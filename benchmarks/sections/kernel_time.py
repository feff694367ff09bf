"""The GPU's time in kernels compiled by cukiln, and in the same source built by `nvcc -O3`."""

from dataclasses import dataclass

import torch

import cukiln
from command import Options
from driver import bare_loop
from report import Report
from sampling import gpu_microseconds, interleave
from workload import BLOCK, CUTLASS, Loop, Unavailable, blocks_for, check, poisoned, source

ELEMENTS = 1 << 26  # Several times the largest L2 cache.
NVCC = "nvcc -O3"


@dataclass
class Problem:
    """A kernel that takes its output, its inputs and `n`."""

    name: str
    grid: tuple[int, int]
    block: tuple[int, int]
    inputs: list[torch.Tensor]
    n: int
    expected: torch.Tensor


def add(n: int, device: str) -> Problem:
    a, b = torch.randn(n, device=device), torch.randn(n, device=device)
    return Problem("add", (blocks_for(n), 1), (BLOCK, 1), [a, b], n, a + b)


def reduction(n: int, device: str) -> Problem:
    blocks, x = 4096, torch.randn(n, device=device)
    expected = x.view(-1, blocks, BLOCK).sum((0, 2), dtype=torch.float64)
    return Problem("reduce", (blocks, 1), (BLOCK, 1), [x], n, expected)


def matmul(n: int, device: str) -> Problem:
    a, b = torch.randn(n, n, device=device), torch.randn(n, n, device=device)
    return Problem("matmul", (n // 32, n // 32), (32, 32), [a, b], n, a.double() @ b.double())


def cute_matmul(n: int, device: str) -> Problem:
    a, b = torch.randn(2, n, n, device=device, dtype=torch.float16)
    grid = (n // 128, n // 128)
    return Problem("cute_matmul", grid, (128, 1), [a, b], n, a.double() @ b.double().T)


def cukiln_loop(problem: Problem, out: torch.Tensor) -> Loop:
    kernel = cukiln.kernel(source(problem.name), include_dirs=[CUTLASS] * CUTLASS.is_dir())

    def loop(count: int) -> None:
        for _ in range(count):
            kernel[problem.grid, problem.block](out, *problem.inputs, problem.n)

    return loop


def nvcc_loop(problem: Problem, out: torch.Tensor) -> Loop:
    return bare_loop(problem.name, problem.grid, problem.block, [out, *problem.inputs], problem.n)


def compare(report: Report, problem: Problem, title: str, rounds: int) -> None:
    out = poisoned(*problem.expected.shape, device="cuda")
    loops = {}
    for label, make_loop in (("cukiln", cukiln_loop), (NVCC, nvcc_loop)):
        with report.isolating(f"{problem.name} by {label}"):
            out.fill_(torch.nan)
            loop = make_loop(problem, out)
            loop(1)
            check(out, problem.expected, tolerance=2e-5)
            loops[label] = loop
    samples = interleave(loops, lambda loop: gpu_microseconds(loop, 5), rounds)
    table = report.add_table(f"kernel_{problem.name}", f"Kernel time: {title}", "µs", samples)
    report.add_target(f"Kernel {problem.name}: cukiln / {NVCC}", table.ratio("cukiln", NVCC), 1.03)


def measure(report: Report, options: Options) -> None:
    if not torch.cuda.is_available():
        raise Unavailable("there is no GPU")
    rounds = options.rounds or 30
    compare(report, add(ELEMENTS, "cuda"), "add on 64M floats", rounds)
    compare(report, reduction(ELEMENTS, "cuda"), "sum of 64M floats", rounds)
    compare(report, matmul(2048, "cuda"), "tiled matmul, 2048 square", rounds)


def measure_cute(report: Report, options: Options) -> None:
    if not torch.cuda.is_available() or not CUTLASS.is_dir():
        raise Unavailable("it needs a GPU, and the headers of CUTLASS that `make test` installs")
    compare(report, cute_matmul(4096, "cuda"), "CuTe matmul, 4096 square", options.rounds or 30)
