"""What an unchanged setup.py finds while cukiln runs it: a GPU, a toolkit, and cukiln's names."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import setuptools
import torch
from torch.utils import cpp_extension

from .. import _native
from ..compat import cpp_extension as drop_in
from . import _architectures, _distribution, _extensions

# Many a setup.py asks it for its version, to choose flags.
_NVCC = """#!/bin/sh
case "$1" in -V | --version) echo "Cuda compilation tools, release {0}, V{0}.0"; exit ;; esac
echo "cukiln: setup.py runs nvcc by itself, and this build has none" >&2
exit 1
"""


def _make_toolkit(folder: Path) -> None:
    nvcc = folder / "bin" / "nvcc"
    nvcc.parent.mkdir()
    nvcc.write_text(_NVCC.format(_version()))
    nvcc.chmod(0o755)


def _version() -> str:
    return torch.version.cuda or _native.cuda_version()


def _gpus_with(capabilities: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """The functions of `torch.cuda`, as if there were one GPU of each."""

    def capability(device: object = None) -> tuple[int, int]:
        return capabilities[device if isinstance(device, int) else 0]

    def name(device: object = None) -> str:
        return "NVIDIA sm_{}{}".format(*capability(device))

    def properties(device: object = None) -> SimpleNamespace:
        major, minor = capability(device)
        return SimpleNamespace(name=name(device), major=major, minor=minor)

    return {
        "is_available": lambda: True,
        "device_count": lambda: len(capabilities),
        "current_device": lambda: 0,
        "get_device_capability": capability,
        "get_device_name": name,
        "get_device_properties": properties,
    }


@contextlib.contextmanager
def for_setup(architectures: Sequence[str]) -> Iterator[None]:
    numbers = [int(each[3:].rstrip("af")) for each in architectures if each.startswith("sm_")]
    capabilities = [divmod(number, 10) for number in numbers or [80]]
    names = {
        name: getattr(_extensions, name)
        for name in ("BuildExtension", "CUDAExtension", "CppExtension")
    }
    with contextlib.ExitStack() as stack:
        toolkit = cpp_extension.CUDA_HOME
        if not (toolkit and Path(toolkit, "bin", "nvcc").exists()):
            toolkit = stack.enter_context(tempfile.TemporaryDirectory(prefix="cukiln-"))
            _make_toolkit(Path(toolkit))
        variables = {
            _architectures.VARIABLE: " ".join(architectures),
            "FORCE_CUDA": "1",
            "TORCH_CUDA_ARCH_LIST": ";".join(f"{major}.{minor}" for major, minor in capabilities),
            "PATH": os.pathsep.join([os.environ.get("PATH", ""), f"{toolkit}/bin"]),
        }
        for patch in (
            mock.patch.dict(os.environ, variables),
            mock.patch.multiple(cpp_extension, CUDA_HOME=toolkit, **names),
            mock.patch.multiple(drop_in, **names),
            mock.patch.multiple(setuptools, setup=_setup_on_this_machine),
            mock.patch.multiple(torch.version, cuda=_version()),
            mock.patch.multiple(torch.cuda, **_gpus_with(capabilities)),
        ):
            stack.enter_context(patch)
        yield


_TRUTH = {name: getattr(torch.cuda, name) for name in _gpus_with([])}


def _setup_on_this_machine(**attributes: object) -> object:
    """The build loads host code, which must not look for a GPU that is not there."""
    with mock.patch.multiple(torch.cuda, **_TRUTH):
        return _distribution.setup(**attributes)
