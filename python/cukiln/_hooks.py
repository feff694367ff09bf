"""What the native module calls on PyTorch's Python side: `src/python/torch/state.cpp` reads it."""

from typing import Any

from ._errors import ArgumentError, CompileError, Error, LaunchError
from ._tensor_map import TensorMap
from ._torch.autograd import block_gradient, dual_level, has, is_grad_enabled, move_version
from ._torch.devices import Device, DType, default_gpu
from ._torch.private import address_of_implementation
from ._torch.tensors import Parameter, Tensor, memory_of
from ._torch.watchers import is_watched, watching_keys

__all__ = [
    "ArgumentError",
    "CompileError",
    "DType",
    "Device",
    "Error",
    "LaunchError",
    "Parameter",
    "Tensor",
    "TensorMap",
    "address_of_implementation",
    "block_gradient",
    "default_gpu",
    "dual_level",
    "has",
    "is_grad_enabled",
    "is_watched",
    "launch_watched",
    "memory_of",
    "move_version",
    "watching_keys",
]


def launch_watched(*call: Any) -> None:
    from . import _watched  # Not at the top, to keep `import cukiln` short.

    _watched.launch(*call)
