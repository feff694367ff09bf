"""The operators of a graph's node that calls a host function.

PyTorch takes a list of results only from an operator that writes nothing. So those that may write
each have a fixed number, and fill it up with empty tensors.
"""

import functools
from typing import Any

import torch

from . import private
from .operator import LIBRARY

# For each operator, how many tensors it returns.
_COUNTS: dict[str, int | None] = {"call": None} | {f"call_{n}": n for n in (0, 1, 2, 4, 16)}
MOST_OUTPUTS = 16


@functools.cache
def operator_for(outputs: int | None) -> Any:
    """The smallest for that many. With None, the one that writes nothing."""
    fits = (
        name for name, count in _COUNTS.items() if count is not None and count >= (outputs or 0)
    )
    return getattr(torch.ops.cukiln, "call" if outputs is None else next(fits)).default


def as_list(result: Any) -> list[torch.Tensor]:
    return [result] if isinstance(result, torch.Tensor) else list(result or ())


def _as_result(outputs: list[torch.Tensor], count: int | None) -> Any:
    if count is None:
        return outputs
    while len(outputs) < count:
        outputs.append(outputs[0].new_empty(0))
    return tuple(outputs) if count > 1 else outputs[0] if count else None


@functools.cache
def _nodes() -> Any:
    from .host import node  # Not at the top, to keep `import cukiln` short.

    return node


def _run(count: int | None, recipe: str, sizes: Any, reads: Any, writes: Any = ()) -> Any:
    return _as_result(_nodes().find(recipe, reads).run(sizes, reads, writes), count)


def _fake(count: int | None, mode: Any, operator: Any, types: Any, values: Any, named: Any) -> Any:
    inputs = _nodes().Inputs(values[1], (), ())
    with mode:
        return _as_result([each.empty(inputs) for each in _nodes().find(values[0]).outputs], count)


def _functionalize(mode: Any, operator: Any, types: Any, values: Any, named: Any) -> Any:
    from . import effects, views
    from .host.node_call import NodeCall

    # Another subclass takes itself apart first, and the node then comes here again.
    if any(kind is not private.FunctionalTensor for kind in types):
        return mode.__torch_dispatch__(operator, types, values, named)
    recipe, sizes, reads, writes = values
    call = NodeCall(recipe, list(sizes or ()), list(reads), list(writes))
    with views.as_bases(mode, call), effects.in_turn(mode, call):
        return mode.__torch_dispatch__(
            operator, types, (call.recipe, call.sizes or None, call.reads, call.writes), {}
        )


def register() -> None:
    for name, count in _COUNTS.items():
        head = f"{name}(str recipe, SymInt[]? sizes, Tensor[] reads"
        if count is None:
            LIBRARY.define(f"{head}) -> Tensor[]")
        else:
            LIBRARY.define(f"{head}, Tensor(a!)[] writes) -> ({', '.join(['Tensor'] * count)})")
        LIBRARY.impl(name, functools.partial(_run, count), "CompositeExplicitAutograd")
        # Host code makes what gradients there are.
        LIBRARY.impl(name, torch.library.fallthrough_kernel, "Autograd")
        rules = [(private.FakeMode, functools.partial(_fake, count))]
        for mode, rule in rules + [(private.FunctionalMode, _functionalize)] * (count is not None):
            if mode:
                torch.library.register_torch_dispatch(f"cukiln::{name}", mode, rule, lib=LIBRARY)
