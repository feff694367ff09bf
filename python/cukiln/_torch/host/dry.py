"""Runs a host function with no data and no launch. `src/host/dry_run.h` says how."""

import functools
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn

import torch

from ... import _native
from ..._errors import Error
from .. import private
from . import function, library

Function = Callable[..., Any]

_lock = threading.RLock()
_thread = threading.local()


class Refusal(Error):
    """Its text ends the sentence "Its host code ..."."""


@dataclass
class Notes:
    """What helpers tell of the dry run that is under way."""

    understudy: "Understudy"
    is_flattening: bool
    obstacle: str = ""
    has_effect: bool = False
    asks_for_gradients: bool = False


def current() -> Notes | None:
    return getattr(_thread, "notes", None)


class Understudy:
    """A library, and the copy of it that makes its dry runs."""

    def __init__(self, loaded: _native.HostLibrary) -> None:
        self.original = loaded
        self._copy: _native.HostLibrary | None = None
        self._fake_mode: Any = None

    def copy(self) -> _native.HostLibrary:
        if self._copy is None or self._copy.is_broken:
            with unwatched():
                self._copy = self.original.dry_copy()
        return self._copy

    @contextmanager
    def faking(self) -> Iterator[None]:
        """Tensors that are made inside have no data, and belong to no graph."""
        # A variable of the host code's may hold one, so the mode is always the same.
        self._fake_mode = self._fake_mode or private.FakeMode(allow_non_fake_inputs=True)
        # PyTorch logs each operator that refuses its sizes, as many do in a trial.
        log = logging.getLogger(private.FakeMode.__module__)
        with _lock, unwatched():
            self.copy()
            was_disabled, log.disabled = log.disabled, True
            try:
                with self._fake_mode, torch.set_grad_enabled(torch.is_grad_enabled()):
                    yield
            finally:
                log.disabled = was_disabled

    def run(
        self,
        name: str,
        arguments: tuple[Any, ...],
        named: dict[str, Any],
        examined: set[int] | None = None,
        most_steps: int = 1 << 62,
        flatten: Function | None = None,
    ) -> tuple[_native.Outcome, Notes]:
        """Raises `Refusal` where no graph can hold the call, and else what the function raises."""
        with _lock:
            call = functools.partial(self.copy().function(name), *arguments, **named)
            _thread.notes = notes = Notes(self, flatten is not None)
            try:
                outcome = self.copy().dry_run(call, examined, most_steps, flatten)
            except private.NEEDS_DATA as error:
                raise Refusal(f"reads a tensor's values, with {error.func}") from None
            finally:
                _thread.notes = None
        if outcome.refusal:
            raise Refusal(outcome.refusal)
        outcome.obstacle = outcome.obstacle or notes.obstacle
        outcome.has_effect |= notes.has_effect
        return outcome, notes


@contextmanager
def unwatched() -> Iterator[None]:
    with private.without_modes(), private.without_function_overrides():
        yield


def _noting(function: Function, **news: Any) -> Function:
    def noted(*values: Any, **named: Any) -> Any:
        if notes := current():
            vars(notes).update(news)
        return function(*values, **named)

    return noted


def with_effect(function: Function) -> Function:
    return _noting(function, has_effect=True)


def _refusing(why: str) -> Function:
    def refuse(*values: Any) -> NoReturn:
        raise Refusal(why)

    return refuse


def _apply(mangled: str, context: object, inputs: function.Tensors) -> Any:
    """A flattened call holds a Function's forward alone."""
    notes = current()
    if notes and notes.is_flattening:
        return function.half_of(context, "forward")()[0]
    return function.apply(mangled, context, inputs)


def _call_operator(name: str, overload: str, *values: Any) -> Any:
    is_mutable = private.schema_of(library.overload_of(f"{name}.{overload}")).is_mutable
    if is_mutable and not library.is_of_host_code(name):
        raise Refusal(f"has the operator {name} write a tensor")
    return library.call(name, overload, *values)


_HELPERS: dict[str, Function] = {
    "advance_philox": _noting(
        lambda *values: (0, 0, False), has_effect=True, obstacle="draws from a generator"
    ),
    "apply_function": _apply,
    "blas_handle": lambda: 0,
    "call_operator": _noting(_call_operator, obstacle="calls an operator through the dispatcher"),
    "from_blob": _refusing("makes a tensor of memory, with from_blob"),
    "manual_seed": _refusing("seeds PyTorch's generators"),
    "pool_stream": lambda is_urgent, index: 0,
    "warn": lambda message: None,
}


def for_helper(name: str, helper: Function) -> Function:
    if name in ("requires_grad", "is_grad_enabled"):
        return _noting(helper, asks_for_gradients=True)
    if name == "initial_seed":
        return _noting(helper, obstacle="reads a generator's seed")
    return _HELPERS.get(name, helper)
