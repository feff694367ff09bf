"""Puts a host function's call in a graph, as one node that runs its host code."""

from typing import Any

import torch

from ... import _native
from .. import calls, embedding, private
from ..tensors import Tensor
from . import node
from .examples import Call, leaves_of, lengths_of, tensors_of
from .node_call import NodeCall, recipe_for
from .operands import Writer, name_of
from .plan import Given, Integer, Made, Plan


def _emit(call: NodeCall) -> list[Tensor]:
    count, sizes = len(node.find(call.recipe).outputs), call.sizes or None
    if not (call.writes or call.has_side_effect()):
        return calls.as_list(calls.operator_for(None)(call.recipe, sizes, call.reads))
    result = calls.operator_for(count)(call.recipe, sizes, call.reads, call.writes)
    return calls.as_list(result)[:count]


def _output(writer: Writer, like: Any, shape: Any, order: Any) -> dict[str, Any]:
    shape = writer.operand(shape)
    return {
        "tensor": name_of(like.dtype),
        "on": str(like.device),
        "shape": shape,
        "order": [*order],
    }


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: NodeCall, made: list[Made], *inputs: Tensor) -> Any:
        *outputs, ctx.handle = _emit(call)
        ctx.inputs = [(Made(x.dtype, x.device, x.dim(), True, ()), x.shape) for x in inputs]
        pairs = zip(outputs, made, strict=True)
        ctx.mark_non_differentiable(*(output for output, each in pairs if not each.requires_grad))
        ctx.set_materialize_grads(False)
        return tuple(outputs)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> Any:
        writer = Writer()
        plan = {
            "arguments": writer.operand([ctx.handle, gradients]),
            "named": {},
            "results": [_output(writer, x, shape, range(x.rank)) for x, shape in ctx.inputs],
        }
        call = NodeCall(recipe_for(None, "backward", plan), writer.sizes, writer.reads, [])
        return None, None, *_emit(call)


def _modes(plan: Plan, reads: list[Tensor], is_kept: bool) -> dict[str, Any]:
    """What is on now, and will be off when a compiled graph runs."""
    modes: dict[str, Any] = {}
    if autocast := [each for each in ("cpu", "cuda") if torch.is_autocast_enabled(each)]:
        modes["autocast"] = [[each, name_of(torch.get_autocast_dtype(each))] for each in autocast]
    if is_kept or plan.asks_for_gradients:
        slots = [index for index, each in enumerate(reads) if each.requires_grad]
        modes["gradients"] = {"enabled": torch.is_grad_enabled(), "reads": slots, "kept": is_kept}
    return modes


def record(library: _native.HostLibrary, name: str, plan: Plan, call: Call) -> list[Any]:
    """Returns the leaves of the function's result."""
    tensors, lengths = tensors_of(call), lengths_of(call)
    variables = [lengths[position] for position in plan.positions]
    fitted = iter([formula(variables) for formula in plan.formulas])
    writer = Writer([tensors[index] for index in plan.written])
    arguments = writer.operand(call[0])
    named = {key: writer.operand(value) for key, value in call[1].items()}
    leaves, results = [], []
    for leaf in leaves_of(plan.result):
        if isinstance(leaf, Made):
            shape = [next(fitted) for _ in range(leaf.rank)]
            results.append(_output(writer, leaf, shape, leaf.order))
        else:
            leaf = tensors[leaf.index] if isinstance(leaf, Given) else leaf
            leaf = next(fitted) if leaf is Integer else leaf
            results.append(writer.operand(leaf))
        leaves.append(leaf)
    document = {"arguments": arguments, "named": named, "results": results}
    document["has_effect"] = plan.has_effect

    made = [leaf for leaf in leaves if isinstance(leaf, Made)]
    # An exported program runs under autograd as the function itself does.
    is_kept = any(each.requires_grad for each in made) and not private.is_exporting()
    if not private.is_exporting():
        document |= _modes(plan, writer.reads, is_kept)
    if is_kept:
        results.append({"tensor": "uint8", "on": "cpu", "shape": [1], "order": [0]})
    if current := embedding.for_graph():
        archive, checksum = current.once(
            library, lambda: _native.embed_library(library, current.architectures)
        )
        document["binaries"] = {"read": len(writer.reads), "checksum": checksum}
        writer.reads.append(current.carrier(archive))
    node_call = NodeCall(
        recipe_for(library, name, document), writer.sizes, writer.reads, writer.writes
    )
    if is_kept:
        trained = [each for each in writer.reads if each.requires_grad]
        outputs = iter(_Differentiable.apply(node_call, made, *trained))
    else:
        outputs = iter(_emit(node_call))
    return [next(outputs) if isinstance(leaf, Made) else leaf for leaf in leaves]
