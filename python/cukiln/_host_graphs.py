"""Which way a host function's call goes while something watches: to its code, or into a graph."""

import warnings
from collections.abc import Callable
from typing import Any

from ._errors import Error, explain
from ._torch import calls, private, transforms, watchers
from ._torch import recording as launches
from ._torch.host import dry, flattening, recording
from ._torch.host.examples import Call, leaves_of, tensors_of, with_leaves
from ._torch.host.plan import Made, Plan, make
from ._torch.script import constants, fixed_shapes, node, onnx, tracer


class NoGraph(Error, NotImplementedError):
    """For this, Dynamo ends its graph."""


class InGraphs:
    """What a graph makes of one function."""

    def __init__(self, understudy: dry.Understudy, name: str) -> None:
        self._understudy = understudy
        self._name = name

    def _refuse(self, why: str, form: str = "a graph") -> NoGraph:
        return NoGraph(
            explain(
                f"{form} cannot hold the host function {self._name.rpartition(' ')[2]}()",
                "host code whose work follows from its arguments' shapes",
                f"host code that {why}",
                "call it outside the graph, or wrap it in a torch.library.custom_op"
                if form == "a graph"
                else "use torch.export, or launch its kernels from Python",
            )
        )

    def plan(self, call: Call, is_compiled: bool) -> Plan:
        try:
            with tracer.paused():
                made = make(self._understudy, self._name, call)
        except dry.Refusal as refusal:
            raise self._refuse(str(refusal)) from None
        except Exception as error:
            if not is_compiled:
                raise
            # If its arguments are wrong, the call between two graphs says so.
            raise self._refuse(f"raises, on tensors with no data: {error}") from None
        outputs = sum(isinstance(each, Made) for each in leaves_of(made.result))
        if outputs >= calls.MOST_OUTPUTS and (made.written or made.has_effect):
            made.no_node = f"has an effect beside its {outputs} results"
        if made.no_node and (is_compiled and not self._flattens(made)):
            raise self._refuse(made.no_node)
        return made

    def _flattens(self, made: Plan) -> bool:
        is_saved = private.is_exporting() or tracer.is_tracing()
        return is_saved and not made.positions and not made.no_flattening

    def record(self, made: Plan, call: Call) -> Any:
        if tracer.is_tracing():
            return self._trace(made, call)
        if self._flattens(made):
            return self._flatten(launches.Node, call)
        if made.no_node:
            raise self._refuse(made.no_node)
        library = self._understudy.original
        if library.state and private.is_exporting():
            warnings.warn(
                f"an exported program does not hold what host code keeps in '{library.state}': "
                "in another process that variable starts anew",
                stacklevel=4,
            )
        leaves = iter(recording.record(library, self._name, made, call))
        return with_leaves(made.result, lambda _: next(leaves))

    def _trace(self, made: Plan, call: Call) -> Any:
        if made.no_flattening:
            raise self._refuse(made.no_flattening, "a trace")
        fixed_shapes.require_example_shapes(
            explain(
                "this model was traced for other shapes",
                f"an input of shape {{}}: the trace holds the sizes that {self._name}() worked out",
                "one of shape {}",
                "pass inputs like the example, or trace the model again with these",
            )
        )
        return self._flatten(node.TracedNode, call)

    def _flatten(self, kind: type[launches.Node], call: Call) -> Any:
        try:
            return flattening.flatten(kind, self._understudy, self._name, call)
        except dry.Refusal as refusal:
            raise self._refuse(str(refusal)) from None

    def call(self, plain: Callable[..., Any], call: Call) -> Any:
        if notes := dry.current():
            if notes.understudy is not self._understudy:
                raise dry.Refusal("calls another extension's function")
            return self._understudy.copy().function(self._name)(*call[0], **call[1])
        tensors = tensors_of(call)
        # A plain trace holds an autograd.Function as a call into Python, which comes here again.
        if tracer.is_inside_function():
            with tracer.paused():
                return plain(*call[0], **call[1])
        if watchers.can_run_now(tensors) or transforms.are_involved(tensors) or onnx.is_exporting():
            return plain(*call[0], **call[1])
        is_compiled = watchers.is_compiling() and not private.is_exporting()
        try:
            made = self.plan(call, is_compiled)
        except TypeError:
            if not any(map(constants.is_traced, tensors)):
                raise
            # The tracer hands out sizes as tensors.
            call = with_leaves(
                call, lambda x: constants.guarded(x) if constants.is_traced(x) else x
            )
            made = self.plan(call, is_compiled)
        return self.record(made, call)
