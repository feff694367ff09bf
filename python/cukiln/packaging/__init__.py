"""Builds a project's extensions ahead, into one wheel for every Python and PyTorch.

In `pyproject.toml` this module is a build backend. In `setup.py` its names take the place of
PyTorch's and of setuptools' `setup`.
"""

from ._backend import (
    build_editable,
    build_sdist,
    build_wheel,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)
from ._distribution import setup
from ._extensions import BuildExtension, CppExtension, CUDAExtension

__all__ = [
    "BuildExtension",
    "CUDAExtension",
    "CppExtension",
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
    "setup",
]
