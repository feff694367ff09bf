"""Keeps a compiler from deleting, merging or reordering launches that have a side effect.

PyTorch's own effects are for operators that write no tensor. So these launches all take one more
tensor to write, a token, which orders them; and a node that no pass deletes reads it after each.
"""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from .. import _native
from . import private
from .recording import AnyCall, refuse

# For the tracer of each graph, the token of its forward and of its backward. It is None after a
# launch that had no slot for one.
_tokens: "weakref.WeakKeyDictionary[Any, dict[bool, torch.Tensor | None]]" = (
    weakref.WeakKeyDictionary()
)


class _Pinned(dict[str, Any]):
    """A node's notes, whose side stays when AOTAutograd marks the whole forward as movable."""

    def __setitem__(self, key: str, value: Any) -> None:
        if key != private.SIDE or key not in self:
            super().__setitem__(key, value)


def _pin_last_node(tracer: Any, in_backward: bool) -> None:
    """A node that cannot be deleted would otherwise run in both, and its launch with it."""
    node = next(iter(reversed(tracer.graph.nodes)))
    side = private.BACKWARD_ONLY if in_backward else private.FORWARD_ONLY
    node.meta = _Pinned({**node.meta, private.SIDE: side})


@contextmanager
def in_turn(mode: Any, call: AnyCall) -> Iterator[None]:
    """Gives `call` the token if it needs one, for the block that emits it."""
    recorder = private.dispatch_mode(private.ModeKey.PROXY)
    if recorder is None or call.device.type == "meta" or not call.has_side_effect():
        yield
        return
    in_backward = private.is_tracing_backward(recorder.tracer.graph)
    tokens = _tokens.setdefault(recorder.tracer, {})
    has_room = call.has_room(len(call.writes) + 1)
    if in_backward in tokens and (tokens[in_backward] is None or not has_room):
        raise refuse(
            _native.kernel_of(call.recipe),
            "room for one more written tensor in each launch that has a side effect, to order them",
            "several such launches, and one that has as many tensors as a node holds",
            "make the inputs const or name the outputs with writes=, or split the kernel",
        )
    if not has_room:
        tokens[in_backward] = None
    elif in_backward not in tokens:
        with mode:
            tokens[in_backward] = torch.empty(1, dtype=torch.uint8, device=call.device)
        if in_backward:
            # Else a launch that needs no gradient could move to the forward.
            _pin_last_node(recorder.tracer, in_backward)
    if (token := tokens[in_backward]) is not None:
        call.writes.append(token)
    yield
    private.keep([private.value_in_graph(call.writes[-1])])
    _pin_last_node(recorder.tracer, in_backward)
