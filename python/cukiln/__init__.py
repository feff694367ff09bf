"""Turn a plain CUDA kernel into a PyTorch operator that runs on the GPU and the CPU."""

import importlib as _importlib
import typing as _typing

# PyTorch comes first. Else the native module would load the system's libstdc++, which may be too
# old for a PyTorch from conda.
from . import _torch  # noqa: F401

# isort: split
from . import _hooks, _native
from ._autotune import TunedKernel, autotune
from ._debug import debug
from ._devices import synchronize
from ._embed import embed
from ._errors import ArgumentError, CompileError, Error, LaunchError
from ._kernel import Binary, Kernel
from ._module import Module, kernel, load, module
from ._sizes import cdiv
from ._tensor_map import TensorMap, tensor_map
from ._torch import calls as _calls
from ._torch import functional as _functional
from ._torch import operator as _operator
from ._trace import trace

_native.connect(_hooks)
_operator.register()
_functional.register()
_calls.register()

__version__ = "0.2.0"

__all__ = [
    "ArgumentError",
    "Binary",
    "CompileError",
    "Error",
    "Kernel",
    "LaunchError",
    "Module",
    "TensorMap",
    "TunedKernel",
    "autotune",
    "cdiv",
    "debug",
    "embed",
    "kernel",
    "load",
    "module",
    "synchronize",
    "tensor_map",
    "trace",
]

if _typing.TYPE_CHECKING:
    from . import ops as ops
else:

    def __getattr__(name: str) -> object:
        """`cukiln.ops` loads at its first use, as it reads its kernels' source."""
        if name == "ops":
            return _importlib.import_module("cukiln.ops")
        raise AttributeError(f"module 'cukiln' has no attribute {name!r}")
