"""Gradients through a node whose host code makes them itself, with operators or a Function.

The node keeps autograd's own graph of the call, and gives out a handle. A second node takes that to
run the backward pass. A compiler may reuse any tensor's memory, so that graph gets copies.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from .. import private
from ..tensors import Tensor


def forward(
    call: Callable[[list[Tensor]], list[Any]],
    tensors: Sequence[Tensor],
    enabled: bool,
    reads: list[int],
    kept: bool,
) -> list[Any]:
    """`reads` are those of `tensors` that require grad. The handle of a `kept` graph is last."""
    own = [each.detach().clone() if kept else each.detach() for each in tensors]
    inputs = [own[index].requires_grad_() for index in reads]
    with private.with_autograd(), torch.set_grad_enabled(enabled):
        leaves = call(own)
    if not kept:
        return leaves
    given = dict(zip(map(id, own), tensors, strict=True))
    outputs = [each for each in leaves if isinstance(each, Tensor) and id(each) not in given]
    handle = torch.empty(1, dtype=torch.uint8, device="cpu")
    handle.untyped_storage().cukiln_graph = inputs, outputs  # type: ignore[attr-defined]
    copies = given | {id(each): each.detach().clone() for each in outputs}
    return [*(copies.get(id(each), each) for each in leaves), handle]


def backward(handle: Tensor, gradients: list[Tensor | None]) -> list[Tensor]:
    inputs, outputs = handle.untyped_storage().cukiln_graph  # type: ignore[attr-defined]
    # Host code may write a gradient that it is given.
    pairs = [
        (output, gradient.clone())
        for output, gradient in zip(outputs, gradients, strict=True)
        if gradient is not None
    ]
    found = torch.autograd.grad(
        [output for output, _ in pairs],
        inputs,
        [gradient for _, gradient in pairs],
        retain_graph=True,
        materialize_grads=True,
    )
    return [each.detach() for each in found]
