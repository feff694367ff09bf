"""Registers the Python side of the `cukiln::launch` operators."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import torch

from .. import _native
from . import autograd, private

# Each operator's name, and how many tensors it can write and read.
SHAPES: list[tuple[str, int, int]] = []

LIBRARY = torch.library.Library("cukiln", "FRAGMENT")


@functools.cache
def _kernels() -> Any:
    from . import operator_kernels  # Not at the top, to keep `import cukiln` short.

    return operator_kernels


def _kernel(name: str, *first: Any) -> Callable[..., Any]:
    def call(*values: Any, **named: Any) -> Any:
        return getattr(_kernels(), name)(*first, *values, **named)

    return call


def _lend(schema: str, function: Callable[..., Any]) -> None:
    LIBRARY.impl(LIBRARY.define(schema), function, "CompositeImplicitAutograd")


def register() -> None:
    SHAPES.extend(_native.register_operator())
    # Through these `src/torch/node_autograd.cpp` reaches Python. No graph ever holds them.
    _lend("_has(Tensor tensor, int fact) -> bool", autograd.has)
    _lend("_move_version(Tensor(a!) tensor) -> ()", autograd.move_version)
    _lend(
        "_block_gradient(str kernel, Tensor[] tensors, Tensor(a!)[] written) -> ()",
        autograd.block_gradient,
    )
    for name, write_slots, read_slots in SHAPES:
        overload = getattr(torch.ops.cukiln, name).default
        LIBRARY.impl(name, _kernel("fake", overload, write_slots), "Meta")
        # The operator's own kernel sees to autograd, and must be able to reach it.
        LIBRARY.impl(name, torch.library.fallthrough_kernel, "Autograd")
        for key, kernel in (
            (private.TRANSFORM_KEY, "transformed"),
            (private.ZEROS_KEY, "given_zeros"),
        ):
            # PyTorch refuses a key that it does not have, and then no tensor has it either.
            with contextlib.suppress(RuntimeError):
                LIBRARY.impl(name, _kernel(kernel, overload, write_slots), key)
        if entry := getattr(overload, private.OPERATOR_ENTRY, None):
            slow = _kernel("dispatched", entry, write_slots)
            direct = _native.direct_call(slow, write_slots, read_slots)
            setattr(overload, private.OPERATOR_ENTRY, direct)
