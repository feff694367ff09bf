"""The `torch.autograd.Function` that stands for one of C++."""

import functools
import re
from collections.abc import Callable
from typing import Any

import torch

from ... import _native

Tensors = list[torch.Tensor | None]


def half_of(context: object, name: str) -> Callable[..., Any]:
    """`forward` or `backward`, for the capsule of an `AutogradContext`."""
    return functools.partial(_native.library_of(context).function(f"@{name}"), context)


class _Function(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, context: object, *inputs: torch.Tensor | None) -> Any:
        outputs, saved, dirty, constant, materializes = half_of(context, "forward")()
        ctx.context = context
        ctx.save_for_backward(*saved)
        ctx.mark_dirty(*dirty)
        ctx.mark_non_differentiable(*(each for each in constant if each is not None))
        ctx.set_materialize_grads(materializes)
        return tuple(outputs)

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor | None) -> Any:
        return None, *half_of(ctx.context, "backward")(ctx, gradients)


@functools.cache
def _named(mangled: str) -> type[_Function]:
    """Errors and `grad_fn` then name the user's class."""
    name = _native.demangle(f"_ZTS{mangled.lstrip('*')}")
    return type(
        re.sub(r"^typeinfo name for |\(anonymous namespace\)::", "", name), (_Function,), {}
    )


def apply(mangled: str, context: object, inputs: Tensors) -> Any:
    return _named(mangled).apply(context, *inputs)
