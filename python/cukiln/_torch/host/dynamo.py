"""How `torch.compile` sees a host function: as two opaque calls, which plan it and record it.

Dynamo takes only tensors and sizes from such a call. So the first tells its plan's number by the
size of an empty tensor, and the rest of the result is a constant that the number leads to.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from .. import dynamo, private, watchers
from ..tensors import Tensor
from .examples import leaves_of, tensors_of, with_leaves
from .plan import Given, Integer, Made, Plan


class _Planned(NamedTuple):
    plan: Plan
    refusal: str = ""
    givens: tuple[int, ...] = ()
    """For each leaf of the result, which leaf of the arguments it is, or -1."""


_plans = [_Planned(Plan(), "Dynamo cannot pass these arguments to a host function")]


def _make_plan(token: str, arguments: tuple[Any, ...], named: dict[str, Any]) -> Tensor:
    # It is called again as the graph is traced further, or runs.
    if dynamo.is_dynamo_compiling() or watchers.can_run_now([]) or watchers.is_recording():
        return torch.empty(0, 0, device="cpu")
    call = arguments, named
    try:
        plan = dynamo.find(token)._in_graphs().plan(call, is_compiled=True)
    except NotImplementedError as error:
        _plans.append(_Planned(Plan(), str(error)))
    else:
        places = [id(each) for each in leaves_of(call)]
        givens = (
            places.index(id(tensors_of(call)[leaf.index])) if isinstance(leaf, Given) else -1
            for leaf in leaves_of(plan.result)
        )
        _plans.append(_Planned(plan, "", tuple(givens)))
    return torch.empty(len(_plans) - 1, 0, device="cpu")


def _record(
    token: str, number: int, arguments: tuple[Any, ...], named: dict[str, Any]
) -> tuple[Any, ...]:
    result = dynamo.find(token)._in_graphs().record(_plans[number].plan, (arguments, named))
    kinds = zip(leaves_of(_plans[number].plan.result), leaves_of(result), strict=True)
    is_real = watchers.can_run_now([])
    return tuple(
        leaf
        if isinstance(kind, Made) or isinstance(leaf, torch.SymInt) or (is_real and kind is Integer)
        else None
        for kind, leaf in kinds
    )


@dynamo.constant
def _allow() -> bool:
    for function in (_make_plan, _record):
        torch.compiler.allow_in_graph(function)
    torch.fx.node.has_side_effect(_record)
    return True


@dynamo.constant
def _refusal(number: int) -> str:
    return _plans[number].refusal


@dynamo.constant
def _constants(number: int) -> Any:
    """The result, with None for each leaf that may not be a constant; and its `givens`."""
    plan = _plans[number].plan
    formulas = iter(plan.formulas)

    def constant(leaf: Any) -> Any:
        if leaf is Integer:
            return next(formulas)(plan.example)
        for _ in range(leaf.rank if isinstance(leaf, Made) else 0):
            next(formulas)
        return None if isinstance(leaf, Made | Given) else leaf

    return with_leaves(plan.result, constant), _plans[number].givens


def _filled(result: Any, leaves: list[Any]) -> Any:
    if isinstance(result, tuple | list):
        items = [_filled(item, leaves) for item in result]
        return items if isinstance(result, list) else tuple(items)
    leaf = leaves.pop(0)
    return result if leaf is None else leaf


def call(
    token: str, plain: Callable[..., Any], arguments: tuple[Any, ...], named: dict[str, Any]
) -> Any:
    if dynamo.is_dynamo_compiling():
        _allow()
        number = _make_plan(token, arguments, named).size(0)
        if not _refusal(number):
            result, givens = _constants(number)
            leaves = _record(token, number, arguments, named)
            # A Function whose graph has one tensor under two names would lose its gradient.
            given = list(leaves_of((arguments, named)))
            pairs = zip(leaves, givens, strict=True)
            return _filled(result, [leaf if at < 0 else given[at] for leaf, at in pairs])
        private.break_graph(_refusal(number))
    return torch.compiler.disable(plain)(*arguments, **named)
