"""A source's kernels and globals, and the functions that make them."""

import operator
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, cast

from . import _graphs, _native
from ._errors import ArgumentError, Error
from ._host import HostFunctions
from ._kernel import Kernel
from ._torch import dynamo, embedding, making, tensors
from ._torch.devices import DeviceLike, DType, or_default
from ._torch.dynamo import is_dynamo_compiling
from ._torch.tensors import Tensor

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Options(TypedDict, total=False):
    defines: Mapping[str, str | int | float | DType | None]
    include_dirs: Sequence[str | os.PathLike[str]]
    headers: Mapping[str, str]
    flags: Sequence[str]
    link: Sequence[str | os.PathLike[str]]


class Settings(TypedDict, total=False):
    writes: Sequence[str]
    strided: Sequence[str]
    device: DeviceLike
    cooperative: bool
    cluster: int | Sequence[int]
    max_child_launches: int
    overlap: bool


class KernelOptions(Options, Settings, total=False):
    pass


class Module:
    """The kernels, host functions and globals of one source. Get it from `cukiln.module`."""

    __module__ = "cukiln"

    def __init__(self, native: _native.Module) -> None:
        self._native = native
        self._members: dict[str, Any] = {}
        self._compiled_names: set[str] = set()
        self._host = HostFunctions(native)
        self._has_value_kernel = native.has_kernel("value")
        self._token = dynamo.register(self)

    @property
    def names(self) -> list[str]:
        """The kernels' names, with their namespaces, in the source's order."""
        return self._native.names()

    def __getitem__(self, name: str) -> Any:
        """The kernel `name`, else that host function. Namespaces may be left out if it is clear."""
        if is_dynamo_compiling() and (
            found := making.call(self._token, "_member_for_graph", (name,), {})
        ):
            return found
        if name not in self._members:
            self._members[name] = self._find(name)
        return self._members[name]

    def _member_for_graph(self, name: str) -> Any:
        self._compiled_names.add(name)
        return self[name]

    def _find(self, name: str) -> Any:
        try:
            return Kernel(self._native.kernel(name), self)
        except ArgumentError as error:
            refusal = error
        if not self._has_kernel(name) and (function := self._host.find(name)):
            if hasattr(function, "_found_by"):
                function._found_by = operator.getitem, (self, name)
            return function
        raise refusal

    def _has_kernel(self, name: str) -> bool:
        return self._native.has_kernel(name)

    def _value(self, expression: str) -> Any:
        if is_dynamo_compiling() and (
            found := making.call(self._token, "_values", (expression,), {})
        ):
            return found[0]
        return self._values(expression)[0]

    def _values(self, expression: str) -> tuple[Any]:
        return (self._native.value(expression),)

    def __getattr__(self, name: str) -> Any:
        """That, as an attribute, and two names more.

        `functions` lists the host functions, and compiles them. `value("Traits<float>::kBytes")`
        gives the value of a constant expression.
        """
        if name.startswith("__") or name in (
            "_native",
            "_members",
            "_compiled_names",
            "_host",
            "_token",
            "_has_value_kernel",
        ):
            raise AttributeError(name)
        # Neither is an attribute of the class, as a kernel may have its name.
        if name == "functions" and not self._has_kernel(name):
            return list(self._host.all())
        if name == "value" and not self._has_value_kernel:
            return self._value
        if is_dynamo_compiling():
            return self[name]
        try:
            found = self[name]
        except ArgumentError as error:
            raise AttributeError(str(error)) from None
        # The next look-up finds it with no call. But Dynamo guards on what it did not find there.
        if name not in self._compiled_names:
            self.__dict__[name] = found
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(name for name in self.names if name.isidentifier())]

    def set_global(self, name: str, tensor: Tensor, device: DeviceLike | None = None) -> None:
        """Set a `__constant__` or `__device__` variable on `device`, or on all of them.

        The tensor has the variable's dtype and number of elements. This waits for earlier launches.
        """
        self._native.set_global(name, tensors.packed(tensor), device)

    def get_global(self, name: str, dtype: DType, device: DeviceLike | None = None) -> Tensor:
        """A flat copy of a variable on `device`: by default the current GPU, else the CPU."""
        device = or_default(device)
        return tensors.from_bytes(self._native.get_global(name, dtype, device), dtype, device)

    def __reduce__(self) -> tuple[Any, ...]:
        architectures = embedding.architectures()
        host = self._host.library() if architectures else None
        return restore_module, (_native.store_module(self._native, architectures, host),)

    def __copy__(self) -> "Module":
        return self

    def __deepcopy__(self, memo: object) -> "Module":
        """Like a Python module, it is its own copy: all copies of a model share its globals."""
        return self

    def __repr__(self) -> str:
        return f"<cukiln.Module of {', '.join(self.names) or 'no kernels'}>"


def restore_module(recipe: str) -> Module:
    return Module(_native.restore_module(recipe))


restore_module.__module__ = "cukiln._stored"


def _made_for_graph(maker: str, values: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Dynamo looks past `functools.cache`, so eager code may hold another of the same source."""
    makers: dict[str, Any] = {"module": module, "load": load, "kernel": kernel}
    made = makers[maker](*values, **options)
    if _native.has_variables((made.module if isinstance(made, Kernel) else made)._native):
        raise Error(
            f"cukiln.{maker}() was called inside a compiled function, which would get its own copy "
            "of the source's variables. Call it outside, and use the result inside."
        )
    return made


def module(source: str, **options: "Unpack[Options]") -> Module:
    """All kernels of `source`. Headers are read now; each kernel compiles at its first launch.

    Args:
        source: CUDA C++ text.
        **options: `defines` (macro to value), `include_dirs`, `headers` (name to text), `flags`
            (as nvcc or NVRTC spell them) and `link` (files that define what it only declares).
    """
    if is_dynamo_compiling() and (
        made := making.make(_made_for_graph, "module", (source,), options)
    ):
        return cast(Module, made)
    return Module(_native.Module(source, _graphs.constant(options)))


def load(*paths: str | os.PathLike[str], **options: "Unpack[Options]") -> Module:
    """The kernels and host functions of `.cu` and `.cpp` files, with the options of `module`."""
    if is_dynamo_compiling() and (made := making.make(_made_for_graph, "load", paths, options)):
        return cast(Module, made)
    return Module(_native.Module.load(paths, _graphs.constant(options)))


def kernel(source: str, name: str | None = None, **options: "Unpack[KernelOptions]") -> Kernel:
    """The kernel in `source`, which compiles at its first launch.

    Args:
        source: CUDA C++ text.
        name: Which kernel, where the source holds several.
        **options: Those of `cukiln.module`, and the settings of `Kernel.configure`.
    """
    if is_dynamo_compiling() and (
        made := making.make(_made_for_graph, "kernel", (source, name), options)
    ):
        return cast(Kernel, made)
    remaining: dict[str, Any] = _graphs.constant(options)
    settings = {key: remaining.pop(key) for key in Settings.__annotations__ if key in remaining}
    owner = Module(_native.Module(source, remaining))
    return Kernel(owner._native.kernel(name).configure(settings), owner)
