"""Puts together what a library's bindings have declared."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from ... import _native
from . import classes, library


def members_of(
    loaded: _native.HostLibrary, function_named: Callable[[str], Callable[..., Any]]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The module's attributes, and the operators that this has registered, each by its name."""
    members: dict[str, Any] = {}
    scopes: dict[str, Any] = {}
    schemas, kernels = [], []

    def put(path: str, value: Any) -> None:
        scope, _, name = path.rpartition(".")
        scopes[path] = value
        if scope in scopes:
            setattr(scopes[scope], name, value)
        else:
            members[path] = value

    for kind, *words in loaded.take_declarations():
        if kind == "operator":
            schemas.append((words[0], words[1]))
        elif kind == "kernel":
            space, name, key, function = words
            plain = loaded.function(function)
            kernels.append(library.Kernel(space, name, key, function_named(function), plain))
        else:
            put(words[0], ModuleType(words[0]) if kind == "module" else words[1])
        if kind == "member":
            scope, _, name = words[0].rpartition(".")
            scopes[scope].__members__[name] = words[1]
    for path in loaded.names():
        scope, _, name = path.rpartition(".")
        if isinstance(scopes.get(scope), type):
            classes.add_member(scopes[scope], name, loaded.function(path))
        elif not path.startswith("@"):
            put(path, function_named(path))
    names = library.register(schemas, kernels, loaded.takes_cpu_for_cuda)
    return members, {name.partition(".")[0]: library.packet_of(name) for name in names}
