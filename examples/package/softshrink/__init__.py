"""Soft shrinkage, with a kernel for each pass."""

from typing import Any

import torch

from . import _C  # type: ignore[attr-defined]


class _Shrink(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, width: float) -> Any:
        ctx.save_for_backward(x)
        ctx.width = width
        return _C.forward(x, width)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> Any:
        return _C.backward(gradient.contiguous(), *ctx.saved_tensors, ctx.width), None


def shrink(x: torch.Tensor, width: float = 0.5) -> torch.Tensor:
    return _Shrink.apply(x.contiguous(), width)  # type: ignore[no-any-return]
