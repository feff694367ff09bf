"""The part of CuPy that launches kernels: `import cukiln.compat.cupy as cupy`."""

from typing import Any

import torch as _torch

from ... import _errors
from . import _missing, _util, _watched, cuda, util
from ._arrays import asarray, ascontiguousarray, ndarray
from ._program import Program
from ._raw import RawKernel, RawModule
from ._util import clear_memo, memoize
from .cuda import is_available

# CuPy's scalar types are NumPy's.
_SCALAR_TYPES = (
    *("bool_", "intc", "intp", "uintc", "uintp", "longlong", "ulonglong"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("half", "single", "double", "float16", "float32", "float64", "complex64", "complex128"),
)
# Before version 11, CuPy had Python's own too.
_OLD_ALIASES = {kind.__name__: kind for kind in (bool, int, float, complex)}

__all__ = [
    "Program",
    "RawKernel",
    "RawModule",
    "_util",
    "asarray",
    "ascontiguousarray",
    "clear_memo",
    "cuda",
    "fromDlpack",
    "from_dlpack",
    "is_available",
    "memoize",
    "ndarray",
    "util",
]


def from_dlpack(x: Any) -> _torch.Tensor:
    """A tensor on the same memory, to pass to a kernel. There are no CuPy arrays here."""
    if isinstance(x, _torch.Tensor):
        return x
    if not hasattr(x, "__dlpack__") and _watched.is_recorded([]):
        raise _errors.Error(
            _errors.explain(
                "a graph cannot follow a tensor through a DLPack capsule",
                "the tensor itself",
                "a capsule, whose values the graph would hold as a constant",
                "leave out to_dlpack()",
            )
        )
    return _torch.utils.dlpack.from_dlpack(x)


fromDlpack = from_dlpack


def __getattr__(name: str) -> Any:
    if name in _OLD_ALIASES:
        return _OLD_ALIASES[name]
    if name not in _SCALAR_TYPES:
        _missing.refuse("cupy", name)
    import numpy

    globals()[name] = getattr(numpy, name)
    return globals()[name]
