"""Which way a launch goes while a graph may be made: into the graph, or to its device.

What only a graph needs is imported where it is used, to keep `import cukiln` short.
"""

from collections.abc import Sequence
from typing import Any

from . import _native
from ._torch import watchers
from ._torch.tensors import Tensor

_PLAIN = frozenset((int, bool, str, type(None)))


def runs_now(kernel: _native.Kernel, tensors: Sequence[Tensor]) -> bool:
    """Whether to run the kernel, and not to record or only check it. Raises where none will do."""
    from ._torch.script import onnx

    if onnx.is_exporting():
        onnx.require_symbolic(kernel)
        return True
    return watchers.can_run_now(tensors)


def record(
    kernel: _native.Kernel,
    subscript: Any,
    over: bool,
    arguments: tuple[Any, ...],
    roles: _native.Roles,
) -> None:
    """Adds a launch that has passed its checks to the graph that is being made."""
    from ._torch import recording
    from ._torch.script import node, tracer

    kind = node.TracedNode if tracer.is_tracing() else recording.Node
    recording.record(kind, kernel, subscript, over, arguments, roles)


def constant(value: Any) -> Any:
    """`value` for a kernel's source: each size in it is an int, to which the graph is then held."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is dict:
        return {key: constant(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return tuple(map(constant, value))
    from ._torch import constants, stand_ins
    from ._torch.script import constants as traced_constants

    if isinstance(value, stand_ins.SYMBOLIC):
        return constants.guarded(value)
    return traced_constants.guarded(value) if traced_constants.is_traced(value) else value
