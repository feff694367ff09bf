"""The kernels that the benchmarks run, their inputs, and the check on their results."""

from collections.abc import Callable
from pathlib import Path

import torch

Loop = Callable[[int], None]
"""Launches one kernel the given number of times, without waiting for it."""

BLOCK = 256
EXTENSION_NAME = "cukiln_benchmark_add"
# Where `make test` installs its headers.
CUTLASS = Path(__file__).resolve().parents[1] / "build/libraries/cutlass_library/source/include"


class WrongResult(Exception):
    """A kernel ran and gave something other than the reference."""


class Unavailable(Exception):
    """Something that a peer needs is not installed."""


def source_path(name: str) -> Path:
    return Path(__file__).parent / "kernels" / f"{name}.cu"


def source(name: str) -> str:
    return source_path(name).read_text()


def blocks_for(n: int) -> int:
    return (n + BLOCK - 1) // BLOCK


def poisoned(*shape: int, device: str) -> torch.Tensor:
    """An output in which any element left unwritten fails the check."""
    return torch.full(shape, torch.nan, device=device)


def wait(device: str) -> None:
    if device == "cuda":
        torch.cuda.synchronize()


def check(out: torch.Tensor, expected: torch.Tensor, tolerance: float = 0.0) -> None:
    """Raise unless the error's norm is within `tolerance` of the reference's. NaN never passes."""
    wait(out.device.type)
    error = float((out.to(expected.dtype) - expected).norm() / expected.norm())
    if not error <= tolerance:
        raise WrongResult(f"the relative error is {error:.3g}")
