"""Learns from dry runs what a host function returns and writes, for any sizes."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

from ... import _native
from .. import constants, private
from ..tensors import Tensor, dense_order
from .dry import Notes, Refusal, Understudy
from .examples import Call, Examples, leaves_of, tensors_of, with_leaves

# No trial's tensor has more elements, unless the example's has: host code counts them in an int.
_MOST_ELEMENTS = 1 << 28


@dataclass(frozen=True)
class Made:
    """A new tensor among the results."""

    dtype: torch.dtype
    device: torch.device
    rank: int
    requires_grad: bool
    order: tuple[int, ...] = field(compare=False)
    """Its dimensions, from that of the largest stride. One that comes otherwise is copied."""


@dataclass(frozen=True)
class Given:
    """One of `tensors_of(call)` among the results."""

    index: int


class Integer:
    """Stands for an int among the results, which is fitted as a size is."""


@dataclass
class Plan:
    """All that a graph needs to know of one call. The sizes in it are a guess."""

    result: Any = None
    """As the function nests it, with the classes above for leaves, and any other value as it is."""
    positions: list[int] = field(default_factory=list)
    """Of the formulas' variables, among `lengths_of(call)`."""
    example: list[int] = field(default_factory=list)
    formulas: list[_native.Formula] = field(default_factory=list)
    written: set[int] = field(default_factory=set)
    has_effect: bool = False
    asks_for_gradients: bool = False
    no_node: str = ""
    """Why it cannot be one node, and below, why it cannot be flattened."""
    no_flattening: str = ""


class _Trial(NamedTuple):
    result: Any
    sizes: list[int]
    written: set[int]
    taken: set[int]
    largest: int
    no_node: str
    outcome: _native.Outcome
    notes: Notes


def _layout(tensor: Tensor) -> Any:
    return private.key_of_storage(tensor), tensor.shape, tensor.stride(), tensor.grad_fn


def _try(understudy: Understudy, name: str, call: Call, first: _Trial | None = None) -> _Trial:
    """A later trial looks only at launches that are given a tensor which the `first` left alone."""
    inputs = tensors_of(call)
    layouts = [_layout(each) for each in inputs]
    keys = [layout[0] for layout in layouts]
    if first is None:
        outcome, notes = understudy.run(name, *call)
    else:
        examined = {key for index, key in enumerate(keys) if index not in first.taken}
        outcome, notes = understudy.run(name, *call, examined, 20 * first.outcome.steps + 100)
    sizes: list[int] = []
    seen, reasons = set(keys), []

    def described(value: Any) -> Any:
        if type(value) is int:
            sizes.append(value)
            return Integer
        if not isinstance(value, Tensor):
            if not isinstance(value, bool | float | complex | str | torch.dtype | None):
                reasons.append(f"returns a {type(value).__name__}")
            return value
        for index, each in enumerate(inputs):
            if each is value:
                return Given(index)
        if value.layout != torch.strided or value.is_conj():
            reasons.append("returns a tensor that is not a plain and dense one")
            return None
        if private.key_of_storage(value) in seen:
            reasons.append("returns a view of an argument, or of another result")
        seen.add(private.key_of_storage(value))
        sizes.extend(value.shape)
        order = tuple(dense_order(value))
        return Made(value.dtype, value.device, value.dim(), value.requires_grad, order)

    result = with_leaves(outcome.result, described)
    if layouts != [_layout(each) for each in inputs]:
        reasons.append("resizes an argument, or changes it in a way that has a gradient")
    tensors = [*inputs, *(each for each in leaves_of(outcome.result) if isinstance(each, Tensor))]
    return _Trial(
        result,
        sizes,
        {index for index, key in enumerate(keys) if key in outcome.written},
        {index for index, key in enumerate(keys) if key in outcome.taken},
        max((each.numel() for each in tensors), default=1),
        next(iter(reasons), ""),
        outcome,
        notes,
    )


def make(understudy: Understudy, name: str, call: Call) -> Plan:
    """Raises `Refusal`, or what the function does. It guards on what no formula follows."""
    library = understudy.original
    if library.linked:
        raise Refusal(f"links {library.linked[0]}, whose launches cukiln cannot see")
    examples = Examples(call)
    with understudy.faking():
        first = _try(understudy, name, examples.at(examples.values))
        outcome = first.outcome
        plan = Plan(
            first.result,
            examples.positions,
            examples.values,
            written=set(first.written),
            has_effect=outcome.has_effect or bool(library.state),
            asks_for_gradients=first.notes.asks_for_gradients,
            no_node=first.no_node,
            no_flattening=outcome.obstacle,
        )
        if library.state:
            plan.no_flattening = f"may keep something in the variable '{library.state}'"
        elif library.writes_symbols:
            plan.no_flattening = "may set a kernel's variable"

        def trial(values: list[int], scaled: Any = None) -> list[int] | bool | None:
            try:
                other = _try(understudy, name, examples.at(values, scaled), first)
            except Refusal as refusal:
                return None if "steps" in str(refusal) else False
            except Exception:
                return None
            if other.result != first.result or other.no_node:
                return False
            plan.written |= other.written
            plan.has_effect |= other.outcome.has_effect
            return other.sizes

        if plan.no_node and examples.values:
            return plan
        growth = _MOST_ELEMENTS // max(first.largest, 1)
        plan.formulas, pinned, least = _native.fit_sizes(
            examples.values, first.sizes, growth, trial
        )
        floats = [each for each in examples.floats if trial(examples.values, each) != first.sizes]
    for variable in pinned:
        constants.guarded(examples.variable(variable))
    for variable in least.keys() - pinned:
        constants.guarded(examples.variable(variable) >= least[variable])
    for number in floats:
        constants.guarded(number)
    leaves = [each for each in leaves_of(plan.result) if each is not None]
    made = [each for each in leaves if isinstance(each, Made)]
    # Only a call that runs checks the numbers that the graph has taken for its results.
    plan.has_effect |= not (made or plan.written) or not all(
        isinstance(each, Made | Given) for each in leaves
    )
    if plan.written and any(each.requires_grad for each in made):
        plan.no_node = "both writes an argument and returns a tensor that has a gradient"
    return plan
