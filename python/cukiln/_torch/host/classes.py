"""Python's classes for those that host code binds."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, NoReturn


class _Instance:
    """`src/python/torch/host/instances.cpp` keeps the C++ object in its one slot."""

    __slots__ = ("__weakref__", "_instance")
    _instance: object

    def __init__(self, *arguments: object, **named: object) -> None:
        raise TypeError(f"{type(self).__name__}: No constructor defined!")

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle '{type(self).__name__}' object")


class _Enum(_Instance):
    __slots__ = ()
    __members__: ClassVar[dict[str, "_Enum"]]
    _is_number: ClassVar[bool]
    __int__: Callable[[], int]

    @property
    def name(self) -> str:
        return next((name for name, each in self.__members__.items() if each == self), "???")

    @property
    def value(self) -> int:
        return int(self)

    def __index__(self) -> int:
        return int(self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, _Enum) and (self._is_number or type(other) is type(self)):
            return int(self) == int(other)
        return self._is_number and int(self) == other

    def __hash__(self) -> int:
        return int(self)

    def __reduce__(self) -> Any:
        return type(self), (int(self),)

    def __str__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __repr__(self) -> str:
        return f"<{self}: {int(self)}>"


def new(name: str, is_enum: bool, is_number: bool) -> type:
    """An enum `is_number` unless it is an `enum class`."""
    members = {"__members__": {}, "_is_number": is_number} if is_enum else {}
    return type(name, (_Enum if is_enum else _Instance,), {"__slots__": (), **members})


def add_member(kind: Any, name: str, function: Callable[..., Any]) -> None:
    """A word before the name tells a static method, an operator, a getter or a setter."""
    role, _, name = name.rpartition(" ")

    @functools.wraps(function)
    def method(self: _Instance, /, *arguments: Any, **named: Any) -> Any:
        if name != "__init__":
            return function(self, *arguments, **named)
        self._instance = function(*arguments, **named)._instance
        return None

    @functools.wraps(function)
    def operator(self: _Instance, /, *arguments: Any) -> Any:
        try:
            return function(self, *arguments)
        except TypeError as error:
            if f"{name}(): incompatible function arguments" in str(error).partition("\n")[0]:
                return NotImplemented
            raise

    if name == "__eq__" and "__hash__" not in vars(kind):
        kind.__hash__ = None
    if role == "operator":
        setattr(kind, name, operator)
    elif role == "get":
        setattr(kind, name, property(function))
    elif role == "set":
        setattr(kind, name, getattr(kind, name).setter(function))
    else:
        setattr(kind, name, staticmethod(function) if role else method)
