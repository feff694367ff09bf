"""Puts a host function's call in a graph as its operators and launches, one by one."""

import functools
from typing import Any

import torch

from ... import _native
from .. import autograd, recording
from ..tensors import Tensor, is_fake
from .dry import Understudy
from .examples import Call

# A parameter's bytes; or a tensor, an offset into it, and how many bytes follow that.
_Value = bytes | tuple[Tensor, int, int]


def _record(
    kind: type[recording.Node], kernel: _native.Kernel, subscript: Any, values: list[_Value]
) -> None:
    """The bytes may hold any size or stride, so each tensor must stay as it is now."""
    arguments = tuple(each if isinstance(each, bytes) else each[0] for each in values)
    stand_ins = tuple(
        each
        if isinstance(each, bytes)
        else _native.StandIn(torch.uint8, each.device, [0], [1], 0, False)
        for each in arguments
    )
    roles = _native.check(kernel, subscript, False, stand_ins, True)

    def fix(index: int, slot: _native.Input) -> _native.Input:
        value = values[index]
        assert not isinstance(value, bytes)
        tensor, offset, remaining = value
        shaped = slot.with_shape(tuple(kind.shape_of(tensor)))
        return shaped.with_address(tensor.dtype, offset, remaining)

    def record() -> None:
        recording.record(kind, kernel, subscript, False, arguments, roles, fix)

    if any(isinstance(each, Tensor) and is_fake(each) for each in arguments):
        autograd.in_place_of_launch(roles, arguments, record)
    else:
        record()


def flatten(kind: type[recording.Node], understudy: Understudy, name: str, call: Call) -> Any:
    outcome, _ = understudy.run(name, *call, flatten=functools.partial(_record, kind))
    return outcome.result
