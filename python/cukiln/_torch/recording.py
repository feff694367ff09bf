"""Puts a launch in a graph, as one node of a `cukiln::launch` operator."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, cast

import torch

from .. import _native
from .._errors import Error, explain
from . import embedding, operator, private, stand_ins


def _padded(tensors: list[torch.Tensor], count: int) -> list[torch.Tensor | None]:
    return [*tensors, *[None] * (count - len(tensors))]


def refuse(kernel: _native.Kernel, expected: str, got: str, fix: str) -> Error:
    what = f"a launch of {kernel.name}() cannot be recorded in a graph"
    return Error(explain(what, expected, got, fix))


def _with_node(tensor: torch.Tensor) -> torch.Tensor:
    """`torch.export` would take `x.data` for a constant, so this makes it `x.detach()`."""

    def layout(each: torch.Tensor) -> str:
        # Compared as text, symbolic sizes add no guard.
        return str((each.dtype, each.shape, each.stride(), each.storage_offset()))

    known = private.exported_tensors()
    if tensor not in known:
        for other in list(known):
            if private.is_alias_of(other, tensor) and layout(other) == layout(tensor):
                return other.detach()  # type: ignore[no-any-return]
    return tensor


class AnyCall(Protocol):
    """What `views` and `effects` need of a node: a launch's, or a host function's."""

    recipe: str
    writes: list[torch.Tensor]

    @property
    def device(self) -> torch.device: ...

    def has_side_effect(self) -> bool: ...

    def has_room(self, writes: int) -> bool: ...

    def add_views(self, views: list[tuple[int, int, torch.dtype, Any]]) -> None:
        """Each is a slot, its base's, a dtype, and an offset, a shape and the strides of both."""


@functools.lru_cache(256)
def _has_side_effect(recipe: str, device: torch.device) -> bool:
    return _native.has_side_effect(_native.kernel_of(recipe), device)


@dataclass
class Call:
    """The inputs of a node. They go to the smallest of the operators that has slots for them."""

    recipe: str
    sizes: list[Any]
    writes: list[torch.Tensor]
    reads: list[torch.Tensor]

    @staticmethod
    def of(called: Any, arguments: tuple[Any, ...]) -> "Call":
        recipe, sizes, *slots = arguments
        count = next(n for name, n, _ in operator.SHAPES if called.name() == f"cukiln::{name}")
        writes, reads = (
            [t for t in part if t is not None] for part in (slots[:count], slots[count:])
        )
        return Call(recipe, list(sizes or ()), writes, reads)

    @property
    def device(self) -> torch.device:
        return self.writes[0].device

    def has_side_effect(self) -> bool:
        return _has_side_effect(self.recipe, self.device)

    def add_views(self, views: list[tuple[int, int, torch.dtype, Any]]) -> None:
        node = Node([])
        node.sizes = self.sizes
        described = [_native.WrittenView(*each[:3], *node.value(each[3])) for each in views]
        self.recipe = _native.with_views(self.recipe, described)

    def _shapes(self, writes: int) -> list[tuple[str, int, int]]:
        return [
            each for each in operator.SHAPES if writes <= each[1] and len(self.reads) <= each[2]
        ]

    def has_room(self, writes: int) -> bool:
        return bool(self._shapes(writes))

    def operator(self) -> Any:
        return getattr(torch.ops.cukiln, self._shapes(len(self.writes))[0][0]).default

    def arguments(self) -> tuple[Any, ...]:
        _, write_slots, read_slots = self._shapes(len(self.writes))[0]
        slots = [*_padded(self.writes, write_slots), *_padded(self.reads, read_slots)]
        # An empty list would cost each call an allocation.
        return self.recipe, self.sizes or None, *slots


class Node:
    """Sorts a launch's values into the inputs of a `cukiln::launch` node and constants.

    Tensors and symbolic sizes become inputs. All else goes into the recipe, with an `Input` in the
    place of each of those. This class serves `torch.compile`, `torch.export` and `make_fx`;
    `script.node.TracedNode` adds what TorchScript needs.
    """

    def __init__(self, written: list[torch.Tensor]) -> None:
        self.reads: list[torch.Tensor] = []
        self.sizes: list[Any] = []
        self.writes: list[torch.Tensor] = []
        self._written = written

    @staticmethod
    def shape_of(tensor: torch.Tensor) -> list[int]:
        return list(tensor.shape)

    def with_fixed_strides(self, roles: _native.Roles) -> list[int]:
        """The arguments whose strides the graph holds as constants."""
        return []

    def tensor(self, tensor: torch.Tensor, strides: tuple[int, ...] | None = None) -> _native.Input:
        # A compiler may give a read its own copy, which would not see what the kernel writes.
        shared = any(tensor is out or private.is_alias_of(tensor, out) for out in self._written)
        inputs = self.writes if shared else self.reads
        index = next((i for i, known in enumerate(inputs) if known is tensor), len(inputs))
        inputs[index : index + 1] = [tensor]
        return (_native.Input.write if shared else _native.Input.read)(index, strides)

    def value(self, value: Any) -> Any:
        if isinstance(value, tuple | list):
            return tuple(self.value(item) for item in value)
        if isinstance(value, torch.SymBool):
            value = torch.sym_ite(value, 1, 0)
        if isinstance(value, torch.SymFloat):
            # As a float, each new value would compile the graph again.
            value = torch.ones((), dtype=torch.float64, device="cpu") * cast(float, value)
        if isinstance(value, torch.SymInt):
            return self._symbolic_size(value)
        if isinstance(value, torch.Tensor):
            self.reads.append(value)
            return _native.Input.read(len(self.reads) - 1, None)
        return value

    def _symbolic_size(self, size: Any) -> _native.Input:
        from torch.fx.experimental.symbolic_shapes import statically_known_true  # A slow import.

        # Inductor fails an assertion where it must copy a written tensor whose number of elements
        # is among the node's inputs. It does not know that number's negative. Any other int stays
        # as it is, since the lowest has no negative.
        negated = statically_known_true(size >= 0)
        self.sizes.append(-size if negated else size)
        return _native.Input.size(len(self.sizes) - 1, negated, 1)

    def with_binaries(self, recipe: str, is_traced: bool = False) -> str:
        """Inside `cukiln.embed`, they are one more read."""
        if not (current := embedding.for_graph(is_traced)):
            return recipe
        reads, writes = (
            [stand_ins.for_tensor(tensor, shape_alone=True) for tensor in each]
            for each in (self.reads, self.writes)
        )
        types = tuple((each.dtype, each.dim()) for each in (*self.reads, *self.writes))
        recipe, archive = current.once(
            (recipe, types),
            lambda: _native.embed_node(
                recipe, reads, len(self.sizes), writes, current.architectures
            ),
        )
        self.reads.append(current.carrier(archive))
        return recipe

    def emit(self, kernel: _native.Kernel, recipe: str) -> None:
        call = Call(recipe, self.sizes, self.writes, self.reads)
        if torch.compiler.is_exporting():
            call.writes, call.reads = (
                [*map(_with_node, each)] for each in (self.writes, self.reads)
            )
        if not call.has_room(len(self.writes)):
            largest = (
                f"{writes} written and {reads} read" for _, writes, reads in operator.SHAPES[-2:]
            )
            raise refuse(
                kernel,
                f"at most {', or '.join(largest)} tensors",
                f"{len(self.writes)} written and {len(self.reads)} read",
                "make the inputs const or name the outputs with writes=, or split the kernel",
            )
        call.operator()(*call.arguments())


def record(
    kind: type[Node],
    kernel: _native.Kernel,
    subscript: Any,
    over: bool,
    arguments: tuple[Any, ...],
    roles: _native.Roles,
    fix: Callable[[int, _native.Input], _native.Input] | None = None,
) -> None:
    """With `fix`, every tensor's strides are fixed, and it adds more to that argument's slot."""
    node = kind([arguments[index] for index in roles.written])
    fixed = roles.tensors if fix else node.with_fixed_strides(roles)
    slots = {
        index: node.tensor(arguments[index], arguments[index].stride() if index in fixed else None)
        for index in roles.tensors
    }
    if fix:
        slots = {index: fix(index, slot) for index, slot in slots.items()}
    # An exported program works them out from its sizes, and has no guard on its inputs' strides.
    for index in roles.strided if torch.compiler.is_exporting() else []:
        slots[index] = slots[index].with_assumed_strides(node.value(arguments[index].stride()))
    operands = tuple(slots.get(index) or node.value(value) for index, value in enumerate(arguments))
    recipe = _native.record(kernel, node.value(subscript), over, operands, roles)
    node.emit(kernel, node.with_binaries(recipe))
