"""Runs a `cukiln::call` node, and checks that the graph has guessed its results rightly."""

import contextlib
import ctypes
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import torch

from ... import _native
from ..._errors import Error, explain
from .. import private
from ..tensors import Tensor
from . import gradients, hooks
from .examples import leaves_of
from .operands import Inputs, dtype_named, reader_of

_IDENTITY_LENGTH = 73

# By their recipes' identities. Graphs may run at any later time, so they stay.
_nodes: dict[str, "Node"] = {}
# The libraries that were built from recipes, by their module's document.
_restored: dict[str, _native.HostLibrary] = {}


class _Output:
    def __init__(self, described: dict[str, Any]) -> None:
        self.dtype = dtype_named(described["tensor"])
        self.device = torch.device(described["on"])
        self.shape = reader_of(described["shape"])
        self.order = described["order"]
        self.is_in_order = self.order == sorted(self.order)

    def empty(self, inputs: Inputs) -> Tensor:
        shape = self.shape(inputs)
        if self.is_in_order:
            return torch.empty(shape, dtype=self.dtype, device=self.device)
        return torch.empty_permuted(shape, self.order, dtype=self.dtype, device=self.device)

    def fits(self, value: Any, inputs: Inputs) -> bool:
        is_tensor = isinstance(value, Tensor) and value.dtype is self.dtype
        return is_tensor and [*value.shape] == self.shape(inputs) and value.device == self.device

    def as_expected(self, value: Tensor, others: Sequence[Tensor], inputs: Inputs) -> Tensor:
        """A compiler counts on the layout, and on the memory being the tensor's own."""
        ordered = value if self.is_in_order else value.permute(self.order)
        if ordered.is_contiguous() and not value.storage_offset():
            for other in others:
                if private.is_alias_of(value, other):
                    break
            else:
                return value
        return self.empty(inputs).copy_(value)


def _view(described: dict[str, Any]) -> Callable[[Inputs], Tensor]:
    dtype = dtype_named(described["dtype"])
    layout = reader_of([described[key] for key in ("offset", "shape", "strides", "base_strides")])

    def view(inputs: Inputs) -> Tensor:
        base = inputs.writes[described["base"]]
        offset, shape, strides, base_strides = layout(inputs)
        pairs = zip(base.shape, base.stride(), base_strides, strict=True)
        if base.numel() and any(size > 1 and stride != known for size, stride, known in pairs):
            what = "a written view does not fit its base"
            fix = "lay the input out like the example"
            raise Error(explain(what, f"strides {base_strides}", str(base.stride()), fix))
        start = (base.storage_offset() * base.element_size() + offset) // dtype.itemsize
        made: Tensor = base.new_empty(0, dtype=dtype)
        made.set_(base.untyped_storage(), start, shape, strides)
        return made

    return view


class Node:
    """One recipe: a function, and the plan that says what it gets and should give."""

    def __init__(
        self, library: _native.HostLibrary | None, name: str, plan: dict[str, Any]
    ) -> None:
        """With no `library`, it runs the backward pass of another node."""
        self.library, self.name, self.plan = library, name, plan
        self._function = library.function(name) if library else gradients.backward
        self._arguments = reader_of(plan["arguments"])
        self._named = {key: reader_of(value) for key, value in plan["named"].items()}
        self._views = [(each["write"], _view(each)) for each in plan.get("views", ())]
        self._results = [
            _Output(each) if isinstance(each, dict) and "tensor" in each else reader_of(each)
            for each in plan["results"]
        ]
        self.outputs = [each for each in self._results if isinstance(each, _Output)]
        self._autocast = [(device, dtype_named(name)) for device, name in plan.get("autocast", ())]
        self._gradients = plan.get("gradients")

    def run(self, sizes: Any, reads: Sequence[Tensor], writes: Sequence[Tensor]) -> list[Tensor]:
        inputs = Inputs(sizes, reads, writes)
        if self._views:
            viewed = list(writes)
            inputs = Inputs(sizes, reads, viewed)
            for slot, view in self._views:
                viewed[slot] = view(inputs)
        if self._gradients or self._autocast:
            leaves = self._call_in_modes(inputs)
        elif torch.is_grad_enabled() and any(each.requires_grad for each in (*reads, *writes)):
            # An export runs so. Host code makes the gradients, under a dispatch mode too.
            with private.with_autograd():
                return self._checked(self._call(inputs), inputs)
        else:
            leaves = self._call(inputs)
        return self._checked(leaves, inputs)

    def _call(self, inputs: Inputs) -> list[Any]:
        arguments = self._arguments(inputs)
        named = self._named and {key: read(inputs) for key, read in self._named.items()}
        if self.library:
            result = self.library.call_reading(inputs.reads, self._function, arguments, named)
        else:
            result = self._function(*arguments)
        return [result] if type(result) is Tensor else list(leaves_of(result))

    def _call_in_modes(self, inputs: Inputs) -> list[Any]:
        """A compiled graph runs with gradients and autocast off."""
        with contextlib.ExitStack() as modes:
            for device, dtype in self._autocast:
                modes.enter_context(torch.autocast(device, dtype))
            if not self._gradients:
                return self._call(inputs)
            return gradients.forward(
                lambda reads: self._call(inputs._replace(reads=reads)),
                inputs.reads,
                **self._gradients,
            )

    def _checked(self, leaves: list[Any], inputs: Inputs) -> list[Tensor]:
        if len(leaves) != len(self._results):
            self._refuse(f"{len(self._results)} results", str(len(leaves)))
        outputs: list[Tensor] = []
        for index, expected in enumerate(self._results):
            value = leaves[index]
            if isinstance(expected, _Output):
                if not expected.fits(value, inputs):
                    self._refuse_tensor(expected.empty(inputs), value)
                others = [*inputs.reads, *inputs.writes, *outputs]
                outputs.append(expected.as_expected(value, others, inputs))
            elif not _is_same(value, known := expected(inputs)):
                self._refuse(_describe(known), _describe(value))
        return outputs

    def _refuse_tensor(self, expected: Tensor, value: Any) -> NoReturn:
        if isinstance(value, Tensor) and value.shape == expected.shape:
            fix = "pass the example's dtypes and device, or export the model again with these"
            raise Error(explain(self._surprise(), _describe(expected), _describe(value), fix))
        self._refuse(_describe(expected), _describe(value))

    def _refuse(self, expected: str, got: str) -> NoReturn:
        expected += ", by what it returned for other sizes"
        fix = "compile or export with fixed shapes, or call the function outside the graph"
        raise Error(explain(self._surprise(), expected, got, fix))

    def _surprise(self) -> str:
        return f"{self.name.rpartition(' ')[2]}() returned what its graph does not expect"


def _is_same(value: Any, known: Any) -> bool:
    if isinstance(value, Tensor) or isinstance(known, Tensor):
        return isinstance(value, Tensor) and isinstance(known, Tensor) and value.is_set_to(known)
    return repr(value) == repr(known)


def _describe(value: Any) -> str:
    if isinstance(value, Tensor):
        return f"a tensor of {value.dtype} and shape {tuple(value.shape)} on {value.device}"
    return repr(value)


def add(recipe: str, node: Node) -> str:
    """Returns the recipe's identity, which stands for all of it within this process."""
    _nodes.setdefault(recipe[:_IDENTITY_LENGTH], node)
    return recipe[:_IDENTITY_LENGTH]


@contextlib.contextmanager
def _reading_plan() -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        what = "the plan of a host function's call is damaged"
        raise Error(
            explain(what, "one that cukiln wrote", repr(error), "save the model again")
        ) from None


def _binaries(plan: Any, reads: Sequence[Tensor]) -> tuple[bytes, str]:
    """The archive that a running node carries, and its checksum."""
    if not (reads and "binaries" in plan):
        return b"", ""
    carrier = reads[plan["binaries"]["read"]].cpu().contiguous()
    return ctypes.string_at(carrier.data_ptr(), carrier.nbytes), plan["binaries"]["checksum"]


def find(recipe: str, reads: Sequence[Tensor] = ()) -> Node:
    if node := _nodes.get(recipe[:_IDENTITY_LENGTH]):
        return node
    _native.connect_host(hooks)
    text = _native.plan_of(recipe)
    module = recipe.split(":")[3]
    with _reading_plan():
        plan = json.loads(text)
        binaries = None if module in _restored else _binaries(plan, reads)
    if binaries:
        _restored[module] = _native.restore_library(recipe, *binaries)
    with _reading_plan():
        node = Node(_restored[module], _native.function_of(recipe), plan)
    add(recipe, node)
    return node
