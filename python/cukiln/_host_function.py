"""A host function as Python calls it. What only a graph needs is imported where it is used."""

import pkgutil
from types import ModuleType
from typing import Any

from . import _native
from ._torch import dynamo
from ._torch.dynamo import is_dynamo_compiling
from ._torch.host import bindings, dry, hooks

_native.connect_host(hooks)


class HostFunction:
    """It is no Python function, which as a class's attribute would become a method."""

    def __init__(self, understudy: dry.Understudy, name: str) -> None:
        self._plain = understudy.original.function(name)
        self._understudy = understudy
        self._name = name
        self._token = dynamo.register(self)
        # How a pickle finds it again, which its owner sets.
        self._found_by: tuple[Any, ...] = ()
        self.__name__ = self.__qualname__ = self._plain.__name__
        self.__doc__ = self._plain.__doc__

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        if is_dynamo_compiling():
            from ._torch.host import dynamo as host_dynamo

            return host_dynamo.call(self._token, self._plain, arguments, named)
        if _native.is_watched():
            return dynamo.unseen(HostFunction._call_watched)(self, arguments, named)
        return self._plain(*arguments, **named)

    def _call_watched(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        return self._in_graphs().call(self._plain, (arguments, named))

    def _in_graphs(self) -> Any:
        from ._host_graphs import InGraphs

        return InGraphs(self._understudy, self._name)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._found_by

    def __copy__(self) -> "HostFunction":
        return self

    def __deepcopy__(self, memo: object) -> "HostFunction":
        return self

    def __repr__(self) -> str:
        return f"<host function {self.__name__}>"


def members_of(library: _native.HostLibrary) -> tuple[dict[str, Any], dict[str, Any]]:
    """The attributes of the library's module, and its operators, each by its name."""
    understudy = dry.Understudy(library)
    return bindings.members_of(library, lambda name: HostFunction(understudy, name))


def fill(module: ModuleType, members: dict[str, Any]) -> None:
    """A pickle holds its functions by their names, as it holds those of Python."""
    vars(module).update(members)
    pending = [*members.values()]
    for each in pending:
        if isinstance(each, HostFunction):
            each._found_by = pkgutil.resolve_name, (f"{module.__name__}:{each._name}",)
        pending += vars(each).values() if isinstance(each, ModuleType) else ()
