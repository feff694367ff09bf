"""Debug mode's search for memory that host code allocates and never writes."""

from collections.abc import Sequence

import torch

from ..._errors import LaunchError, explain

Tensor = torch.Tensor


def _can_inspect(tensor: Tensor) -> bool:
    """A byte or a short integer has no value to spare for saying that it was never written."""
    is_plain = type(tensor) is Tensor and tensor.layout == torch.strided and not tensor.is_meta
    has_spare_value = tensor.element_size() > (1 if tensor.is_floating_point() else 2)
    is_captured = tensor.is_cuda and torch.cuda.is_current_stream_capturing()
    return is_plain and not is_captured and has_spare_value and tensor.numel() > 0


def _halves(tensor: Tensor) -> Tensor:
    """All of its storage, two bytes at a time."""
    return torch.empty(0, dtype=torch.int16, device=tensor.device).set_(tensor.untyped_storage())


def poison(tensor: Tensor, pattern: int) -> bool:
    """Fills a new tensor for debug mode. Returns whether it could."""
    if can := _can_inspect(tensor):
        _halves(tensor).fill_(pattern)
    return can


def require_written(tensor: Tensor, pattern: int) -> None:
    if not _can_inspect(tensor):
        return
    width = tensor.element_size() // 2
    strides: Sequence[int] = [*(stride * width for stride in tensor.stride()), 1]
    halves = _halves(tensor).as_strided(
        (*tensor.shape, width), strides, int(tensor.storage_offset()) * width
    )
    unwritten = (halves == pattern).all(-1)
    if count := int(unwritten.sum()):
        first = tuple(unwritten.nonzero()[0].tolist())
        raise LaunchError(
            explain(
                "a host function returns memory that was never written",
                f"a value in each element of its result of shape {tuple(tensor.shape)}",
                f"none in {count} of {tensor.numel()}, the first of them at {first}",
                "check the grid and the kernel's indices, or allocate it with torch::zeros",
            )
        )
