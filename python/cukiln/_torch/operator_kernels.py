"""What the `cukiln::launch` operators do on tensors with no memory of their own."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from .. import _native
from . import autograd, private, stand_ins, transforms
from .tensors import Tensor, is_fake, with_memory


class _Call:
    """One call of an operator, checked, and seen as the launch that it stands for."""

    def __init__(
        self, write_slots: int, recipe: str, sizes: list[Any] | None, slots: Sequence[Tensor | None]
    ) -> None:
        self._slots = slots
        self._tensors = [tensor for tensor in slots if tensor is not None]
        examples = [stand_ins.for_tensor(tensor, shape_alone=True) for tensor in self._tensors]
        writes = sum(tensor is not None for tensor in slots[:write_slots])
        self.roles, self._positions = _native.check_node(
            recipe, examples[writes:], len(sizes or ()), examples[:writes]
        )
        # For each of the kernel's parameters: its tensor, or a tuple of any other number of them.
        self.arguments = tuple(
            self._tensors[at[0]] if len(at) == 1 else tuple(self._tensors[each] for each in at)
            for at in self._positions
        )

    def slots_for(self, arguments: Sequence[Any]) -> list[Tensor | None]:
        tensors = list(self._tensors)
        for positions, argument in zip(self._positions, arguments, strict=True):
            values = [argument] if len(positions) == 1 else argument
            for position, value in zip(positions, values, strict=True):
                tensors[position] = value
        remaining = iter(tensors)
        return [None if slot is None else next(remaining) for slot in self._slots]


def fake(overload: Any, write_slots: int, recipe: str, sizes: Any, *slots: Tensor | None) -> None:
    call = _Call(write_slots, recipe, sizes, slots)
    has_entry = hasattr(overload, private.OPERATOR_ENTRY)
    if not has_entry and autograd.wants_gradient([slot for slot in slots if slot is not None]):
        call.roles.require_allowed(call.arguments)
        private.Missing(f"OpOverload.{private.OPERATOR_ENTRY}", "gradients in graphs")()


def transformed(overload: Any, write_slots: int, recipe: str, sizes: Any, *slots: Any) -> None:
    call = _Call(write_slots, recipe, sizes, slots)
    transforms.launch(
        lambda: call.roles,
        call.arguments,
        lambda arguments: overload(recipe, sizes, *call.slots_for(arguments)),
    )


def given_zeros(overload: Any, write_slots: int, recipe: str, sizes: Any, *slots: Any) -> None:
    """PyTorch would expand one zero to a ZeroTensor's shape, which no pointer takes."""
    call = _Call(write_slots, recipe, sizes, slots)
    for index in call.roles.written:
        if private.is_zero_tensor(call.arguments[index]):
            call.roles.refuse(
                index,
                "a tensor with memory of its own",
                "one that stands for zeros",
                "pass a .clone()",
            )
    filled = [None if slot is None else with_memory(slot) for slot in slots]
    overload(recipe, sizes, *filled)


def dispatched(entry: Callable[..., Any], write_slots: int, *values: Any, **named: Any) -> Any:
    """What a call from Python does where it cannot go straight to the operator's kernel.

    That kernel applies the rule. It never sees fake tensors, and a compiler that traces the
    operator hides their gradients from its fake kernel, so for those the rule is applied here.
    """
    tensors = [value for value in values[2:] if isinstance(value, Tensor)]
    is_due = not (named or autograd.is_under_rule() or transforms.are_involved(tensors))
    if not (is_due and any(map(is_fake, tensors)) and not torch.compiler.is_exporting()):
        return entry(*values, **named)
    call = _Call(write_slots, values[0], values[1], values[2:])
    return autograd.in_place_of_launch(call.roles, call.arguments, lambda: entry(*values))
