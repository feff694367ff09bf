"""Finds the memory behind a tensor that is not an ordinary one, or says why there is none."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch

from . import private
from .devices import DeviceLike

Tensor = torch.Tensor
Parameter = torch.nn.Parameter

# Methods with which well-known subclasses give up a plain tensor: DTensor, the quantized ones,
# MaskedTensor and the sparse ones.
_WAYS_OUT = ("to_local", "dequantize", "get_data", "to_dense")


class Memory(NamedTuple):
    """What `src/python/tensor_library.h` calls a reading."""

    holder: Tensor | None
    is_copy: bool = False
    is_abstract: bool = False
    got: str = ""
    fix: str = ""


def tensors_in(arguments: Sequence[Any]) -> list[Tensor]:
    """Also those that stand for the numbers of a tuple."""

    def each(values: Sequence[Any]) -> Iterator[Tensor]:
        for value in values:
            if isinstance(value, Tensor):
                yield value
            elif isinstance(value, tuple | list):
                yield from (item for item in value if isinstance(item, Tensor))

    return list(each(arguments))


def with_tensors(arguments: Sequence[Any], change: Callable[[Tensor], Any]) -> tuple[Any, ...]:
    """`arguments`, with what `change` makes of each of `tensors_in(arguments)`."""

    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, Tensor) else value

    return tuple(
        tuple(map(changed, value)) if isinstance(value, tuple | list) else changed(value)
        for value in arguments
    )


def base_of(tensor: Tensor) -> Tensor:
    base = private.base(tensor)
    return tensor if base is None else base


def dense_order(tensor: Tensor, strides: Sequence[int] | None = None) -> list[int]:
    """Its dimensions, from that of the largest stride. `strides` may stand for symbolic ones."""
    if strides is None and tensor.is_contiguous():
        return list(range(tensor.dim()))
    steps = strides or tensor.stride()
    return sorted(range(tensor.dim()), key=lambda at: -steps[at])


def packed(value: Any) -> Any:
    """A dense tensor's values, side by side in memory. Anything else stays as it is."""
    if not isinstance(value, Tensor) or value.layout != torch.strided:
        return value
    return value.detach().resolve_conj().resolve_neg().contiguous()


def from_bytes(data: bytearray, dtype: torch.dtype, device: DeviceLike) -> Tensor:
    return torch.frombuffer(data, dtype=dtype).to(device, copy=True)


def is_fake(tensor: Tensor) -> bool:
    """Whether it has a shape and no values."""
    may_be = private.has_own_dispatch(tensor) or private.is_transform_wrapper(tensor)
    return tensor.is_meta or (may_be and private.is_fake(tensor))


def is_abstract(tensor: Tensor) -> bool:
    """Whether it stands for values that a launch cannot reach as they are."""
    return not tensor.is_nested and (private.is_transform_wrapper(tensor) or is_fake(tensor))


def _unreadable(tensor: Tensor) -> tuple[str, str] | None:
    """Why its memory is not simply its values, and how to fix that."""
    if tensor.is_nested:
        return "a nested tensor", "pass its .values(), or pad it"
    if tensor.layout != torch.strided:
        return f"a tensor of layout {tensor.layout}", "call .to_dense()"
    if tensor.is_quantized:
        return "a quantized tensor", "call .dequantize() or .int_repr()"
    if tensor.is_conj():
        return "a lazily conjugated tensor", "call .resolve_conj()"
    if tensor.is_neg():
        return "a lazily negated tensor", "call .resolve_neg()"
    if tensor.device.type not in ("cpu", "cuda"):
        return f"a tensor on {tensor.device}", "move it to the CPU or to an NVIDIA GPU"
    return None


def _wraps_others(tensor: Tensor) -> bool:
    if not private.has_own_dispatch(tensor):
        return False
    try:
        return tensor.untyped_storage().data_ptr() == 0
    except RuntimeError:
        return True


def describe_wrapper(tensor: Tensor) -> tuple[str, str]:
    """What a subclass that wraps other tensors is, and the call that gives a plain one."""
    kind = type(tensor)
    got = f"a {kind.__name__}, which wraps other tensors and has no memory of its own"
    for name in _WAYS_OUT:
        if getattr(kind, name, None) is not getattr(Tensor, name, None):
            return got, f"pass its .{name}(), and work out the grid and the sizes from that"
    inner = [f".{name}" for name in _inner_names(tensor)]
    return got, f"pass its {' or '.join(inner)}" if inner else "pass the tensor that it wraps"


def _inner_names(tensor: Any) -> list[str]:
    if hasattr(tensor, "__tensor_flatten__"):
        return list(tensor.__tensor_flatten__()[0])
    names = [*vars(tensor), *getattr(tensor, "__slots__", ())]
    return [name for name in names if isinstance(getattr(tensor, name, None), Tensor)]


def is_shard(tensor: Tensor) -> bool:
    """Whether it is a DTensor, whose sizes are not those of the memory on this device."""
    return hasattr(type(tensor), "to_local")


def with_memory(tensor: Tensor) -> Tensor:
    """Real zeros for a ZeroTensor, as the gradient of `sgn` is. A kernel may know its strides."""
    if not private.is_zero_tensor(tensor):
        return tensor
    zeros = torch.empty_strided(
        tensor.shape, tensor.stride(), dtype=tensor.dtype, device=tensor.device
    )
    zeros.untyped_storage().fill_(0)  # type: ignore[attr-defined]
    return zeros


def memory_of(tensor: Tensor) -> Memory:
    abstract = is_abstract(tensor)
    if words := _unreadable(tensor):
        return Memory(None, False, abstract, *words)
    got = f"a {type(tensor).__name__} of {tensor.dtype} whose memory cannot be reached"
    fix = "pass a plain tensor of a bool, integer, float or complex dtype"
    if abstract:
        return Memory(None, False, True, got, fix)
    if hasattr(type(tensor), "trigger_wait"):
        # The result of a functional collective, which is not there until it is waited for.
        return memory_of(tensor.trigger_wait())  # type: ignore[attr-defined]
    if _wraps_others(tensor):
        return Memory(None, False, False, *describe_wrapper(tensor))
    holder = with_memory(tensor)
    return Memory(holder, holder is not tensor, False, got, fix)
