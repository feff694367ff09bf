"""A module's host functions, which compile at their first use."""

import importlib
import threading
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

from . import _native
from ._errors import ArgumentError, CompileError, explain

Function = Callable[..., Any]
T = TypeVar("T")

# The attributes of each extension that was built ahead, by the address of its archive.
_restored: dict[int, dict[str, Any]] = {}


def loaded(load: Callable[[], T]) -> T:
    """Calls what loads host code, once that can reach PyTorch."""
    importlib.import_module("cukiln._host_function")
    return load()


def members_of(load: Callable[[], _native.HostLibrary]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a library binds, and the operators that it defines, each by its name."""
    from . import _host_function  # Kernels alone do not pay for this import.

    return _host_function.members_of(load())


def fill(module: ModuleType, members: dict[str, Any]) -> None:
    from . import _host_function

    _host_function.fill(module, members)


def restore_extension(begin: int, end: int, module: ModuleType | None = None) -> None:
    """The file of an extension that was built ahead calls this, with where its archive lies."""
    if begin not in _restored:
        _restored[begin] = members_of(lambda: _native.load_portable(begin, end))[0]
    if module:
        fill(module, _restored[begin])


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

    def library(self) -> _native.HostLibrary | None:
        """A copy whose operators are not registered. Kernels may be used of any host code."""
        if not _native.may_have_function(self._module, ""):
            return None
        try:
            return loaded(lambda: _native.load_host(self._module))
        except CompileError as error:
            warnings.warn(f"this pickle carries no binary of its host code: {error}", stacklevel=3)
            return None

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
