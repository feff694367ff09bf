"""A module's host functions, which compile at their first use."""

import threading
from collections.abc import Callable
from typing import Any

from . import _native
from ._errors import ArgumentError, explain

Function = Callable[..., Any]


def members_of(load: Callable[[], _native.HostLibrary]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a library binds, and the operators that it defines, each by its name."""
    from . import _host_function  # Kernels alone do not pay for this import.

    return _host_function.members_of(load())


class HostFunctions:
    def __init__(self, module: _native.Module) -> None:
        self._module = module
        self._lock = threading.RLock()
        self._functions: dict[str, Function] | None = None

    def all(self) -> dict[str, Function]:
        with self._lock:
            if self._functions is None:
                bound: dict[str, Any] = {}
                operators: dict[str, Any] = {}
                if _native.may_have_function(self._module, ""):
                    bound, operators = members_of(lambda: _native.load_host(self._module))
                callables = {name: each for name, each in bound.items() if callable(each)}
                self._functions = callables | operators
            return self._functions

    def find(self, name: str) -> Function | None:
        """As for a kernel, namespaces may be left out where that leaves no doubt."""
        if self._functions is None and not (name and _native.may_have_function(self._module, name)):
            return None
        functions = self.all()
        fits = (
            [name]
            if name in functions
            else [each for each in functions if each.endswith(f"::{name}")]
        )
        if len(fits) > 1:
            what = f"several host functions are called '{name}'"
            raise ArgumentError(explain(what, "one", ", ".join(fits), "give the whole name"))
        return functions[fits[0]] if fits else None
