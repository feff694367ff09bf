"""Chooses what a wheel has binaries for."""

import os
from collections.abc import Sequence

from .. import _native
from .._errors import CompileError, Error
from ..compat.cpp_extension._targets import from_environment, present_gpus

VARIABLE = "CUKILN_ARCH"
# Each serves the later GPUs of its major version too.
COMMON = ["sm_75", "sm_80", "sm_90", "sm_100", "sm_120"]


def asked_for(given: Sequence[str] = ()) -> list[str]:
    """By `--arch`, else by cukiln's variable, else by PyTorch's."""
    names, origin = _words(" ".join(given)), "--arch"
    if not names:
        names, origin = _words(os.environ.get(VARIABLE, "")), VARIABLE
    if not names:
        names = sorted({each.arch.replace("compute_", "sm_") for each in from_environment()})
        origin = "TORCH_CUDA_ARCH_LIST"
    try:
        if names:
            _native.require_architectures(names)
    except Error as error:
        raise type(error)(f"{origin}: {error}") from None
    return names


def _words(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()


def for_this_build() -> list[str]:
    return asked_for() or [f"sm_{each}" for each in present_gpus()] or common()


def common() -> list[str]:
    def is_known(architecture: str) -> bool:
        try:
            _native.require_architectures([architecture])
        except CompileError:
            return False
        return True

    # With no NVRTC at all, the build is to say so.
    return [*filter(is_known, COMMON)] or COMMON
