"""Chooses what a wheel has binaries for."""

import os

from .. import _native
from .._errors import CompileError
from ..compat.cpp_extension._targets import from_environment, present_gpus

VARIABLE = "CUKILN_ARCH"
# Each serves the later GPUs of its major version too.
COMMON = ["sm_75", "sm_80", "sm_90", "sm_100", "sm_120"]


def asked_for() -> list[str]:
    """By cukiln's variable, or else by PyTorch's."""
    if words := os.environ.get(VARIABLE, "").replace(",", " ").replace(";", " ").split():
        return words
    return sorted({each.arch.replace("compute_", "sm_") for each in from_environment()})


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
