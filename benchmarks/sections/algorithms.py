"""The GPU's time in cukiln's own scan and radix sort, and in CUB's as nvcc builds them."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import torch

import cukiln
from command import Options
from driver import find_nvcc
from report import Report
from sampling import gpu_microseconds, interleave
from workload import Loop, Unavailable, WrongResult, source, source_path

CUB = "CUB, nvcc -O3"
DEPTH_BITS, TILE_BITS = 32, 13


@dataclass
class Problem:
    """A function of kernels/algorithms.cu, and what it takes after its storage."""

    function: str
    title: str
    count: int
    arguments: Sequence[torch.Tensor | int]
    outputs_and_expected: Sequence[tuple[torch.Tensor, torch.Tensor]]


def inclusive_sum(count: int, device: str) -> Problem:
    x = torch.randint(0, 20, (count,), device=device, dtype=torch.int32)
    out = torch.empty_like(x)
    expected = [(out, x.cumsum(0).int())]
    return Problem("inclusive_sum", "InclusiveSum", count, [x, out, count], expected)


def sort_pairs(count: int, device: str) -> Problem:
    """Keys as in Gaussian splatting: a tile above a depth, which a splat's few tiles share."""
    splats = torch.randint(0, count // 8, (count,), device=device).sort().values
    depths = (torch.rand(count // 8, device=device) * 20 + 0.2).view(torch.int32)
    corners = torch.randint(0, 1 << TILE_BITS, (count // 8,), device=device)
    tiles = (corners[splats] + torch.arange(count, device=device)) % (1 << TILE_BITS)
    keys, values = tiles << DEPTH_BITS | depths[splats], splats.int()
    keys_out, values_out = torch.empty_like(keys), torch.empty_like(values)
    order = keys.argsort(stable=True)
    arguments = (keys, keys_out, values, values_out, count, DEPTH_BITS + TILE_BITS)
    expected = [(keys_out, keys[order]), (values_out, values[order])]
    return Problem("sort_pairs", "SortPairs", count, arguments, expected)


def built_by_nvcc(arch: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/algorithms.so"
        options = ["-O3", f"-arch={arch}", "-shared", "-Xcompiler=-fPIC", "-o", path]
        subprocess.run([find_nvcc(), *options, str(source_path("algorithms"))], check=True)
        library = ctypes.CDLL(path)
    for function, parameters in ((library.inclusive_sum, 5), (library.sort_pairs, 8)):
        function.restype, function.argtypes = ctypes.c_int64, [ctypes.c_int64] * parameters
    return library


def checked_loop(function: Callable[..., int], problem: Problem) -> Loop:
    words = [x.data_ptr() if isinstance(x, torch.Tensor) else x for x in problem.arguments]
    size = function(0, 0, *words)
    storage = problem.outputs_and_expected[0][0].new_empty(size, dtype=torch.uint8)

    def loop(count: int) -> None:
        for _ in range(count):
            function(storage.data_ptr(), size, *words)

    for out, _ in problem.outputs_and_expected:
        out.fill_(-1)
    loop(2)
    if not all(torch.equal(*pair) for pair in problem.outputs_and_expected):
        raise WrongResult(f"{problem.title} differs from PyTorch's result")
    return loop


def compare(report: Report, builds: Mapping[str, object], problem: Problem, rounds: int) -> None:
    title = f"{problem.title} of {problem.count // 10**6}M items"
    loops = {}
    for label, build in builds.items():
        with report.isolating(f"{title} by {label}"):
            loops[label] = checked_loop(getattr(build, problem.function), problem)
    ballast = torch.zeros(1 << 30, device="cuda", dtype=torch.uint8)

    def timer(loop: Loop) -> float:
        ballast.add_(1)  # The host queues all calls meanwhile: a short scan would wait for it.
        return gpu_microseconds(loop, 10)

    samples = interleave(loops, timer, rounds)
    table = report.add_table(f"{problem.function}_{problem.count}", title, "µs", samples)
    report.add_target(f"{title}: cukiln / CUB", table.ratio("cukiln", CUB), 1.10)


def measure(report: Report, options: Options) -> None:
    if not torch.cuda.is_available():
        raise Unavailable("there is no GPU")
    major, minor = torch.cuda.get_device_capability()
    builds = {
        "cukiln": cukiln.module(source("algorithms")),
        CUB: built_by_nvcc(f"sm_{major}{minor}"),
    }
    for make in (inclusive_sum, sort_pairs):
        for millions in (1, 5, 20):
            compare(report, builds, make(millions * 10**6, "cuda"), options.rounds or 30)
