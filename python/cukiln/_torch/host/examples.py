"""A call's arguments as a dry run gets them: with plain numbers for their symbolic ones."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from .. import constants, stand_ins
from ..tensors import Tensor, dense_order, is_fake
from .dry import Refusal

Call = tuple[tuple[Any, ...], dict[str, Any]]
"""The arguments by position, and those by name."""

_PLAIN = (bool, int, float, complex, str, torch.dtype, torch.device, type(None))


def leaves_of(value: Any) -> Iterator[Any]:
    if not isinstance(value, tuple | list | dict):
        yield value
        return
    for item in value.values() if isinstance(value, dict) else value:
        yield from leaves_of(item)


def with_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {name: with_leaves(item, change) for name, item in value.items()}
    if isinstance(value, tuple | list):
        items = [with_leaves(item, change) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return change(value)


def tensors_of(call: Call) -> list[Tensor]:
    """Each one once, however often it is passed."""
    return list({id(each): each for each in leaves_of(call) if isinstance(each, Tensor)}.values())


def lengths_of(call: Call) -> list[Any]:
    """The sizes of its tensors, and then its ints."""
    tensors = [each for each in leaves_of(call) if isinstance(each, Tensor)]
    numbers = [each for each in leaves_of(call) if type(each) in (int, torch.SymInt)]
    return [*(size for tensor in tensors for size in tensor.shape), *numbers]


def _hint(number: Any) -> Any:
    if not isinstance(number, stand_ins.SYMBOLIC):
        return number
    if not number.node.has_hint():
        raise Refusal("would need a size or a number that depends on data")
    return number.node.hint


def _require_plain(value: Any) -> None:
    if not isinstance(value, Tensor):
        if not isinstance(value, (*_PLAIN, *stand_ins.SYMBOLIC)):
            raise Refusal(f"takes a {type(value).__name__}, which a graph cannot hold")
        return
    is_dense = value.layout == torch.strided and not (value.is_nested or value.is_conj())
    if not is_dense or (is_fake(value) and hasattr(value, "__tensor_flatten__")):
        raise Refusal("takes a tensor that is not a plain and dense one")


def _strides_for(shape: Sequence[int], tensor: Tensor) -> list[int]:
    """Those of `tensor` at another shape: in its order, and with its gaps."""
    sizes, strides = ([*map(_hint, each)] for each in (tensor.shape, tensor.stride()))
    made = list(strides)
    old_extent = new_extent = 1
    for at in reversed(dense_order(tensor, strides)):
        if strides[at] >= old_extent:
            made[at] = new_extent + strides[at] - old_extent
            old_extent, new_extent = strides[at] * max(sizes[at], 1), made[at] * max(shape[at], 1)
    return made


class Examples:
    """Its variables are the distinct symbolic values among `lengths_of(call)`."""

    def __init__(self, call: Call) -> None:
        for value in leaves_of(call):
            _require_plain(value)
        self._call = call
        self._lengths = lengths_of(call)
        self._positions: dict[Any, int] = {}
        for position, length in enumerate(self._lengths):
            if isinstance(length, torch.SymInt) and not length.node.expr.is_number:
                self._positions.setdefault(length.node.expr, position)
        self.positions = list(self._positions.values())
        self.values: list[int] = [_hint(self._lengths[at]) for at in self.positions]
        self.floats = [each for each in leaves_of(call) if isinstance(each, torch.SymFloat)]

    def variable(self, index: int) -> Any:
        return self._lengths[self.positions[index]]

    def at(self, values: Sequence[int], scaled: Any = None) -> Call:
        """For use under a fake mode. `scaled` is one of `floats`, to give another value."""
        known = dict(zip(self._positions, values, strict=True))
        made: dict[int, Tensor] = {}

        def number(value: Any) -> Any:
            if isinstance(value, torch.SymInt):
                return known.get(value.node.expr, _hint(value))
            if isinstance(value, torch.SymBool):
                return constants.guarded(value)
            return 2.5 * _hint(value) + 1 if value is scaled is not None else _hint(value)

        def example(value: Any) -> Any:
            if not isinstance(value, Tensor):
                return number(value)
            if id(value) not in made:
                shape = [number(size) for size in value.shape]
                made[id(value)] = torch.empty_strided(
                    shape, _strides_for(shape, value), dtype=value.dtype, device=value.device
                ).requires_grad_(value.requires_grad)
            return made[id(value)]

        result: Call = with_leaves(self._call, example)
        return result
