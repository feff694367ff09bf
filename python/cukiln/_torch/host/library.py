"""Registers the operators of a `TORCH_LIBRARY`, and calls operators for host code."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from .. import private
from . import codes

Function = Callable[..., Any]

_BY_CODE = {"ScalarType": codes.dtype_with, "MemoryFormat": codes.memory_format_with}

# Each operator's registrations, which last until other host code defines it anew.
_libraries: dict[str, list[torch.library.Library]] = {}


class Kernel(NamedTuple):
    space: str
    name: str
    key: str
    function: Function
    plain: Function
    """The same, but that it never goes into a graph."""


def _qualified(space: str, name: str) -> str:
    head = name.partition("(")[0].strip()
    return head if "::" in head else f"{space}::{head}"


def packet_of(name: str) -> Any:
    space, _, name = name.partition(".")[0].partition("::")
    return getattr(getattr(torch.ops, space), name)


def overload_of(name: str) -> Any:
    return getattr(packet_of(name), name.partition(".")[2] or "default")


def is_of_host_code(name: str) -> bool:
    return any(each.partition(".")[0] == name for each in _libraries)


def call(name: str, overload: str, *values: Any) -> Any:
    operator = overload_of(f"{name}.{overload}")
    pairs = list(zip(private.schema_of(operator).arguments, values, strict=True))
    return operator(
        *(value for each, value in pairs if not each.kwarg_only),
        **{each.name: value for each, value in pairs if each.kwarg_only},
    )


def _by_position(name: str, function: Function) -> Function:
    """The dispatcher leaves out defaults, and passes what follows a `*` by name."""

    @functools.cache
    def defaults() -> list[tuple[str, Any]]:
        def default(parameter: Any) -> Any:
            value, make = parameter.default_value, _BY_CODE.get(str(parameter.real_type))
            return make(value) if make and value is not None else value

        return [
            (each.name, default(each)) for each in private.schema_of(overload_of(name)).arguments
        ]

    def kernel(*values: Any, **named: Any) -> Any:
        return function(*values, *(named.get(*each) for each in defaults()[len(values) :]))

    return kernel


def _in_graph(
    kernels: dict[str, Function], mode: Any, operator: Any, types: Any, values: Any, named: Any
) -> Any:
    """Has the kernel put itself in the graph, unless the user has said what the operator does."""
    tensors = [
        each
        for value in (*values, *named.values())
        for each in (value if isinstance(value, list | tuple) else [value])
        if isinstance(each, torch.Tensor)
    ]
    key = "CUDA" if any(each.device.type == "cuda" for each in tensors) else "CPU"
    kernel = kernels.get(key) or kernels.get("CompositeExplicitAutograd")
    if kernel and not private.has_fake_function(operator):
        # A kernel for meta tensors serves where that cannot be done.
        with mode, contextlib.suppress(*[NotImplementedError] * ("Meta" in kernels)):
            return kernel(*values, **named)
    return mode.__torch_dispatch__(operator, types, values, named)


def register(
    schemas: Sequence[tuple[str, str]], kernels: Sequence[Kernel], takes_cpu_for_cuda: bool
) -> list[str]:
    """Each schema comes after its namespace. Returns the operators' names."""

    def library_for(name: str) -> torch.library.Library:
        made = torch.library.Library(name.partition("::")[0], "FRAGMENT")
        _libraries.setdefault(name, []).append(made)
        return made

    defined = [_qualified(*each) for each in schemas]
    for name, (_, schema) in zip(defined, schemas, strict=True):
        for old in reversed(_libraries.pop(name, [])):
            private.destroy_library(old)
        library_for(name).define(name.partition("::")[2] + schema[schema.index("(") :])

    by_name: dict[str, dict[str, Function]] = {}
    # Where the CPU is taken for CUDA, those for CUDA come last and take the place of its own.
    for each in sorted(kernels, key=lambda kernel: "CUDA" in kernel.key):
        name = _qualified(each.space, each.name)
        key = each.key.replace("CUDA", "CPU") if takes_cpu_for_cuda else each.key
        function = each.plain if key == "Meta" else each.function
        by_name.setdefault(name, {})[key] = _by_position(name, function)
    for name, keyed in by_name.items():
        library = library_for(name)
        for key, kernel in keyed.items():
            library.impl(name, kernel, key, allow_override=True)
        modes = (private.FakeMode, private.FunctionalMode) if name in defined else ()
        for mode in filter(None, modes):
            rule = functools.partial(_in_graph, keyed)
            torch.library.register_torch_dispatch(name, mode, rule, lib=library)
    return defined
