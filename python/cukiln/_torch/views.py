"""Takes written views out of PyTorch's hands, where a compiler would rebuild them wrongly.

PyTorch rebuilds one from its base with the base's dtype, at the example's storage offset, and gives
each of two detached views a copy of its own. So the node gets the base, and its recipe the view.
"""

import functools
import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from . import private
from .recording import AnyCall

# Every dtype's size divides it.
_WIDEST_ELEMENT = 16


def _base_of(tensor: torch.Tensor) -> torch.Tensor:
    """The base that PyTorch would copy. `detach()` and `view(dtype)` each start a new one."""
    inferring = torch.is_inference_mode_enabled()
    base = private.inference_base(tensor) if inferring else private.base(tensor)
    return tensor if base is None else base


def _slots_by_memory(writes: list[torch.Tensor]) -> list[list[int]]:
    groups: list[list[int]] = []
    for slot, tensor in enumerate(writes):
        shared = (each for each in groups if private.is_alias_of(writes[each[0]], tensor))
        if group := next(shared, None):
            group.append(slot)
        else:
            groups.append([slot])
    return groups


def _is_part(base: torch.Tensor) -> bool:
    """Whether the graph makes it from other memory by more than `detach()`.

    Inductor may give such a view memory of its own, and still copy it by the old offset.
    """
    node = private.node_of(base)
    while node is not None and getattr(node.target, "is_view", False):
        if node.target not in (torch.ops.aten.detach.default, torch.ops.aten.alias.default):
            return True
        node = node.args[0]
    return node is not None and node.target is operator.getitem and not private.is_whole(base)


def _is_rebuilt_rightly(view: torch.Tensor, base: torch.Tensor) -> bool:
    from torch.fx.experimental.symbolic_shapes import statically_known_true  # A slow import.

    # See `Node.value` for what Inductor makes of a base's number of elements.
    sizes = [size for size in view.shape if isinstance(size, torch.SymInt)]
    steps = [math.prod(base.shape[after:]) for after in range(1, base.dim() + 1)]
    return (
        _base_of(view) is base
        and view.dtype == base.dtype
        and all(statically_known_true(a == b) for a, b in zip(base.stride(), steps, strict=True))
        and statically_known_true(base.storage_offset() == 0)
        and not any(statically_known_true(size == base.numel()) for size in sizes)
    )


def _layout(tensor: torch.Tensor, start: Any = 0) -> tuple[Any, Any, Any]:
    """In the graph, with the offset counted from byte `start` of its memory.

    A tensor's own strides may be those from before an in-place operator.
    """
    value = private.value_in_graph(tensor)
    return value.shape, value.stride(), value.storage_offset() - start // tensor.element_size()


def _start(tensor: torch.Tensor) -> Any:
    return _layout(tensor)[2] * tensor.element_size()


def _end(tensor: torch.Tensor) -> Any:
    shape, strides, offset = _layout(tensor)
    last = sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    return (offset + last + 1) * tensor.element_size()


def _described(
    slots: tuple[int, int], view: torch.Tensor, base: torch.Tensor, start: Any
) -> tuple[int, int, torch.dtype, Any]:
    (shape, strides, _), (_, base_strides, _) = _layout(view), _layout(base)
    return *slots, view.dtype, (_start(view) - start, shape, strides, base_strides)


def _typed(memory: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    return memory if memory.dtype == like.dtype else memory.view(like.dtype)


def _gathered(bases: list[torch.Tensor]) -> tuple[torch.Tensor, Any]:
    """A copy of the memory that they share, and the byte of the original at which it starts."""
    start = functools.reduce(torch.sym_min, map(_start, bases)) // _WIDEST_ELEMENT * _WIDEST_ELEMENT
    end = functools.reduce(torch.sym_max, map(_end, bases), start)
    blocks = (end - start + _WIDEST_ELEMENT - 1) // _WIDEST_ELEMENT
    memory = bases[0].new_empty(blocks * (_WIDEST_ELEMENT // bases[0].element_size()))
    for base in bases:
        memory = _typed(memory, base).as_strided_scatter(base, *_layout(base, start))
    return memory, start


@contextmanager
def as_bases(mode: Any, call: AnyCall) -> Iterator[None]:
    """Puts bases in the write slots of `call`, for the block that emits it."""
    described: list[tuple[int, int, torch.dtype, Any]] = []
    copied: list[tuple[torch.Tensor, torch.Tensor, Any]] = []
    for slots in _slots_by_memory(call.writes):
        tensors = [call.writes[slot] for slot in slots]
        bases = list({id(base): base for base in map(_base_of, tensors)}.values())
        base = bases[0] if len(bases) == 1 else next(filter(private.is_whole, bases), None)
        if base is None or _is_part(base):
            with mode:
                base, start = _gathered(bases)
            copied += [(each, base, start) for each in bases]
        elif len(slots) == 1 and tensors[0] is base:
            continue
        elif (
            len(slots) == 1
            and torch.compiler.is_exporting()
            and _is_rebuilt_rightly(tensors[0], base)
        ):
            # What is saved then means the same to a reader that does not know of views. The copy,
            # which Inductor drops, is laid out like the example whatever the input.
            value = private.value_in_graph(base).clone(memory_format=torch.contiguous_format)
            private.replace_value(base, value)
            continue
        else:
            start = _start(base)
        # The first slot holds the base, and so becomes its own view last.
        for slot, view in reversed(list(zip(slots, tensors, strict=True))):
            if view is not base or slot != slots[0]:
                described.append(_described((slot, slots[0]), view, base, start))
            with mode:
                call.writes[slot] = base if slot == slots[0] else base.new_empty(0)
    if described:
        call.add_views(described)
    yield
    with mode:
        for tensor, memory, start in copied:
            tensor.copy_(_typed(memory, tensor).as_strided(*_layout(tensor, start)))
