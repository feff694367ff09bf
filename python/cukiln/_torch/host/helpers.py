"""What host code calls by name: `aten`'s overloads, and helpers for what has no schema."""

import math
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import torch

from ... import _native
from ..._errors import LaunchError, explain
from .. import private
from ..tensors import dense_order
from . import classes, dry, function, generators, library

Tensor = torch.Tensor

# The context managers behind prelude/host/torch_dispatch_keys.h.
GUARDS: dict[str, Callable[..., Any]] = {
    "below_autograd": private.below_autograd,
    "below_views": private.below_views,
    "inference": torch.inference_mode,
    "without_key": private.without_key,
}


def _from_blob(
    address: int,
    sizes: list[int],
    strides: list[int] | None,
    dtype: torch.dtype,
    device: torch.device | None,
) -> Tensor:
    if strides is None:
        strides = [
            math.prod(max(size, 1) for size in sizes[after + 1 :]) for after in range(len(sizes))
        ]
    if len(strides) != len(sizes):
        raise RuntimeError(f"from_blob() got {len(sizes)} sizes and {len(strides)} strides")
    like = torch.empty(0, dtype=dtype, device=device or "cpu")
    return _native.exchange_memory(like, address, sizes, strides)


def _set_stream(address: int, index: int) -> None:
    own = torch.cuda.default_stream(index)
    torch.cuda.set_stream(torch.cuda.ExternalStream(address, index) if address else own)


def _alert_not_deterministic(caller: str) -> None:
    message = f"{caller} does not have a deterministic implementation"
    if torch.is_deterministic_algorithms_warn_only_enabled():
        warnings.warn(message, stacklevel=2)
    elif torch.are_deterministic_algorithms_enabled():
        raise RuntimeError(f"{message}, but you set 'torch.use_deterministic_algorithms(True)'")


def _enter(name: str, *arguments: Any) -> Any:
    guard = GUARDS[name](*arguments)
    guard.__enter__()
    return guard


def _refuse_launch(symbol: str, got: str) -> NoReturn:
    name = _native.demangle(symbol).partition("(")[0] or "a kernel"
    fix = "check its grid, block and shared memory, and that nvcc built it for this GPU"
    raise LaunchError(explain(f"{name}(): the launch failed", "one that the GPU accepts", got, fix))


def _is_dense(tensor: Tensor) -> bool:
    return tensor.permute(dense_order(tensor)).is_contiguous()


def _allocate_bytes(count: int, device: str = "cuda") -> Tensor:
    return torch.empty(count, dtype=torch.uint8, device=device)


_HELPERS: dict[str, Callable[..., Any]] = {
    "alert_not_deterministic": _alert_not_deterministic,
    "advance_philox": generators.advance,
    "allocate_bytes": lambda count: _allocate_bytes(
        count, "cuda" if torch.cuda.is_available() else "cpu"
    ),
    "allows_tf32": lambda: torch.backends.cuda.matmul.allow_tf32,
    "apply_function": function.apply,
    "blas_handle": lambda: torch.cuda.current_blas_handle() if torch.cuda.is_available() else 0,
    "call_operator": library.call,
    "conj": Tensor.conj,
    "cpu": Tensor.cpu,
    "cuda": lambda tensor: tensor.to("cuda"),
    "data": lambda tensor: tensor.data,
    "default_dtype": torch.get_default_dtype,
    "default_generator": generators.default,
    "enter": _enter,
    "from_blob": _from_blob,
    "get_item": Tensor.__getitem__,
    "get_num_threads": torch.get_num_threads,
    "increment_version": torch.autograd.graph.increment_version,
    "initial_seed": torch.Generator.initial_seed,
    "is_conj": Tensor.is_conj,
    "is_contiguous": Tensor.is_contiguous,
    "is_deterministic": torch.are_deterministic_algorithms_enabled,
    "is_grad_enabled": torch.is_grad_enabled,
    "is_leaf": lambda tensor: tensor.is_leaf,
    "is_non_overlapping_and_dense": _is_dense,
    "is_same": lambda first, second: first is second,
    "is_signed": Tensor.is_signed,
    "leave": lambda guard: guard.__exit__(None, None, None),
    "manual_seed": torch.manual_seed,
    "needs_input_grad": lambda context, index: context.needs_input_grad[1 + index],
    "new_class": classes.new,
    "pool_stream": lambda is_urgent, index: torch.cuda.Stream(index, -is_urgent).cuda_stream,
    "refuse_launch": _refuse_launch,
    "requires_grad": lambda tensor: tensor is not None and tensor.requires_grad,
    "requires_grad_": Tensor.requires_grad_,
    "saved_tensors": lambda context: context.saved_tensors,
    "set_grad_enabled": torch.set_grad_enabled,
    "set_item": Tensor.__setitem__,
    "set_stream": _set_stream,
    "storage_offset": Tensor.storage_offset,
    "tensor": torch.tensor,
    "warn": lambda message: warnings.warn(message, stacklevel=2),
}
_WITH_CPU_AS_CUDA: dict[str, Callable[..., Any]] = {
    "allocate_bytes": lambda count: _allocate_bytes(count, "cpu"),
    "cpu": Tensor.clone,
    "cuda": lambda tensor: tensor,
    "default_generator": lambda index: torch.default_generator,
}

# These take the same arguments as their overloads, and a third of the time.
QUICK = {
    "aten::empty.memory_format": torch.empty,
    **{
        f"aten::{name}": getattr(torch, name)
        for name in ("empty_like", "zeros", "zeros_like", "ones", "ones_like")
    },
}


def _overload(name: str) -> Any:
    packet, _, overload = name.removeprefix("aten::").partition(".")
    return getattr(getattr(torch.ops.aten, packet), overload or "default")


def find(name: str, takes_cpu_for_cuda: bool, is_dry: bool) -> Callable[..., Any]:
    if not name.startswith("aten::"):
        helper = (_HELPERS | _WITH_CPU_AS_CUDA if takes_cpu_for_cuda else _HELPERS)[name]
        return dry.for_helper(name, helper) if is_dry else helper
    found: Callable[..., Any] = getattr(_overload(name), private.OPERATOR_ENTRY, _overload(name))
    is_random = is_dry and torch.Tag.nondeterministic_seeded in _overload(name).tags
    return dry.with_effect(found) if is_random else found


def written_by(name: str) -> list[int]:
    """The indices of the arguments that it writes."""
    if not name.startswith("aten::"):
        return [0] if name == "set_item" else []
    parameters = private.schema_of(_overload(name)).arguments
    return [
        at for at, each in enumerate(parameters) if each.alias_info and each.alias_info.is_write
    ]
