"""A launch's node under `torch.jit.trace`."""

from typing import Any

import torch

from ... import _native
from ..recording import Node
from . import tracer

# PyTorch copies a string for each call, so a trace carries a longer recipe in a tensor, where the
# largest operator has a read slot to spare.
_LONGEST_STRING = 4096
_FEWEST_READS = 16


class TracedNode(Node):
    """A `Node` whose sizes are the tracer's, which it hands out as tensors."""

    def __init__(self, written: list[torch.Tensor]) -> None:
        super().__init__(written)
        self._sizes_in_graph: list[Any] = []

    @staticmethod
    def shape_of(tensor: torch.Tensor) -> list[int]:
        with tracer.paused():
            return list(tensor.shape)

    def with_fixed_strides(self, roles: _native.Roles) -> list[int]:
        """The tracer bakes in the strides that the caller passes as numbers."""
        return roles.strided

    def value(self, value: Any) -> Any:
        return self._traced_size(value) if tracer.is_size(value) else super().value(value)

    def _traced_size(self, size: torch.Tensor) -> _native.Input:
        """What the operator can work out from its own tensors saves TorchScript a node each."""
        value, divisor = tracer.split_cdiv(tracer.int_in_graph(size))
        for tensors, slot in ((self.writes, _native.Input.write), (self.reads, _native.Input.read)):
            for index, tensor in enumerate(tensors):
                if extent := tracer.as_extent(value, tensor):
                    return _native.Input.extent(slot(index, None), *extent, divisor)
        # With the divisor applied once more, this gives the example's value.
        self.sizes.append(tracer.value_of(size) * divisor)
        self._sizes_in_graph.append(value)
        return _native.Input.size(len(self.sizes) - 1, False, divisor)

    def with_binaries(self, recipe: str, is_traced: bool = True) -> str:
        with tracer.paused():
            return super().with_binaries(recipe, is_traced)

    def emit(self, kernel: _native.Kernel, recipe: str) -> None:
        if len(recipe) > _LONGEST_STRING and len(self.reads) < _FEWEST_READS:
            with tracer.paused():
                self.reads.append(torch.frombuffer(bytearray(recipe, "ascii"), dtype=torch.uint8))
            recipe = _native.identity_of(recipe)
        super().emit(kernel, recipe)
        tracer.finish_last_launch(self._sizes_in_graph)
        # A plain trace holds an autograd.Function as a call into Python, which launches again.
        has_side_effect = _native.has_side_effect(kernel, self.writes[0].device)
        if has_side_effect and not tracer.is_inside_function():
            tracer.keep_last_write(self.writes[0])
        for tensor in self.writes:
            tracer.define_anew(tensor)
