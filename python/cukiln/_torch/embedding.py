"""The state of `cukiln.embed`, and the constant tensors in which a graph carries binaries."""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from typing import Any, TypeVar

import torch

from . import private

T = TypeVar("T")


class Embedding:
    def __init__(self, architectures: tuple[str, ...]) -> None:
        self.architectures = architectures
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """PyTorch traces a model several times, and a model launches a kernel many times."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]  # type: ignore[no-any-return]

    def carrier(self, archive: bytes) -> torch.Tensor:
        def make() -> torch.Tensor:
            with private.without_modes():
                return torch.frombuffer(bytearray(archive), dtype=torch.uint8)

        return self.once(archive, make)


CURRENT: ContextVar[Embedding | None] = ContextVar("cukiln.embed", default=None)


def architectures() -> tuple[str, ...]:
    current = CURRENT.get()
    return current.architectures if current else ()


def for_graph(is_traced: bool = False) -> Embedding | None:
    """What `torch.compile` makes is never saved."""
    return CURRENT.get() if is_traced or private.is_exporting() else None
