"""Chooses the GPU architectures to compile for."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch

from cukiln._errors import ArgumentError, CompileError, explain

from . import _toolchain
from ._flags import take
from ._progress import warn

# The names that TORCH_CUDA_ARCH_LIST takes.
_FAMILIES = {
    "Kepler": "3.5+PTX",
    "Kepler+Tesla": "3.7",
    "Maxwell": "5.0 5.2+PTX",
    "Maxwell+Tegra": "5.3",
    "Pascal": "6.0 6.1+PTX",
    "Volta": "7.0+PTX",
    "Volta+Tegra": "7.2",
    "Turing": "7.5+PTX",
    "Ampere": "8.0 8.6+PTX",
    "Ampere+Tegra": "8.7",
    "Ada": "8.9+PTX",
    "Hopper": "9.0+PTX",
    "Blackwell": "10.0 10.3 12.0 12.1+PTX",
    "Blackwell+Tegra": "11.0",
}


@dataclass(frozen=True, order=True)
class Target:
    """One `-gencode`, as in `Target("compute_90a", "sm_90a")`."""

    arch: str
    code: str

    @property
    def flag(self) -> str:
        return f"-gencode=arch={self.arch},code={self.code}"


def present_gpus() -> list[int]:
    capabilities = map(torch.cuda.get_device_capability, range(torch.cuda.device_count()))
    return (
        sorted({10 * major + minor for major, minor in capabilities})
        if torch.cuda.is_available()
        else []
    )


def split_targets(flags: Sequence[str]) -> tuple[set[Target] | None, list[str]]:
    """The targets that nvcc's flags ask for, if they speak of any, and the other flags."""
    pairs, flags = take(flags, "-gencode", "--generate-code")
    archs, flags = take(flags, "-arch", "--gpu-architecture")
    codes, flags = take(flags, "-code", "--gpu-code")
    targets = set()
    for pair in pairs:
        arch, *wanted = _names_in(pair)
        targets |= {Target(arch, code) for code in wanted}
    for arch in archs:
        if arch in ("all", "all-major"):
            numbers = [n for n in _supported() if arch == "all" or n % 10 == 0]
            targets |= {*map(_machine_code, [min(_supported()), *numbers]), _ptx(max(numbers))}
        elif arch != "native":
            virtual = _names_in(arch)[0].replace("sm_", "compute_").replace("lto_", "compute_")
            wanted = _names_in(",".join(codes)) if codes else [arch, virtual]
            targets |= {Target(virtual, code) for code in wanted}
    return targets if pairs or archs else None, flags


def choose_targets(asked: set[Target] | None, gpus: Iterable[int]) -> list[Target]:
    """What was asked for and this nvcc has, and the `gpus`."""
    supported = _supported()
    wanted = from_environment() if asked is None else asked
    targets = {t for t in wanted if _number(t.arch) in supported and _number(t.code) in supported}
    if dropped := sorted({f"sm_{_number(target.arch)}" for target in wanted - targets}):
        warn(f"this nvcc does not compile for {', '.join(dropped)}: left out")
    for gpu in gpus:
        if gpu < min(supported):
            raise CompileError(
                explain(
                    "this nvcc is too new for the GPU",
                    f"sm_{min(supported)} or later",
                    f"sm_{gpu}",
                    "set CUDA_HOME to an older toolkit, or hide the GPU with CUDA_VISIBLE_DEVICES",
                )
            )
        if gpu not in supported:
            targets.add(_ptx(max(number for number in supported if number < gpu)))
        elif not any(_number(t.code) == gpu and not _is_ptx(t) for t in targets):
            # Code that was written for compute_90a need not compile without the `a`.
            own = [t.arch for t in sorted(targets) if _number(t.arch) == gpu]
            targets.add(_machine_code(own[-1].partition("_")[2] if own else gpu))
    if not targets:
        targets.add(_machine_code(min(supported)))
    if targets.isdisjoint(wanted):  # Nobody chose, so leave a way to run on later GPUs.
        targets.add(_ptx(max(_number(target.arch) for target in targets)))
    return sorted(targets)


def from_environment() -> set[Target]:
    words = re.findall(r"[^;,\s]+", os.environ.get("TORCH_CUDA_ARCH_LIST", ""))
    targets = set()
    for entry in " ".join(_FAMILIES.get(word, word) for word in words).split():
        if match := re.fullmatch(r"(\d+)\.(\d[af]?)(\+PTX)?", entry):
            targets.add(_machine_code(match[1] + match[2]))
            if match[3]:
                targets.add(_ptx(match[1] + match[2]))
        elif entry != "native":
            warn(f"TORCH_CUDA_ARCH_LIST names no GPU by {entry!r}: left out")
    return targets


def _names_in(text: str) -> list[str]:
    if names := re.findall(r"(?:sm|compute|lto)_\d+[af]?", text):
        return names
    raise ArgumentError(
        explain("cannot read nvcc's target", "one such as sm_90", repr(text), "leave the flag out")
    )


def _supported() -> list[int]:
    return [
        _number(name)
        for name in _toolchain.output_of(*_toolchain.nvcc(), "--list-gpu-code").split()
    ]


def _number(name: str) -> int:
    return int(re.sub(r"\D", "", name))


def _is_ptx(target: Target) -> bool:
    return target.code.startswith("compute_")


def _machine_code(version: int | str) -> Target:
    return Target(f"compute_{version}", f"sm_{version}")


def _ptx(version: int | str) -> Target:
    return Target(f"compute_{version}", f"compute_{version}")
