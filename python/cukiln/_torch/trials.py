"""What tuning needs of PyTorch: copies of the tensors that its trials write, and a case's name."""

from typing import Any

import torch

from .. import _native
from . import private, stand_ins

# About 50 µs, in which the host queues a trial and its two events.
_HEAD_START_CYCLES = 100_000


def _as_tensor(array: Any) -> torch.Tensor:
    return array if isinstance(array, torch.Tensor) else _native.elements_of(array)


def _typed(array: Any) -> Any:
    """DLPack asks for no `dtype` and no `shape`."""
    return array if hasattr(array, "dtype") and hasattr(array, "shape") else _as_tensor(array)


def _is_array(argument: Any) -> bool:
    if isinstance(argument, torch.Tensor):
        return True
    return hasattr(argument, "__dlpack__") and not getattr(_typed(argument).dtype, "names", None)


class Copies:
    """The tensors that the trials write, and their values before."""

    def __init__(self, arguments: tuple[Any, ...], gpu: int) -> None:
        self._arguments = arguments
        self._gpu = gpu
        self._pairs: list[tuple[torch.Tensor, torch.Tensor]] = []

    def save(self, written: list[int]) -> None:
        # A write through `.data` is no business of autograd's.
        tensors = [_as_tensor(self._arguments[index]).data for index in written]
        self._pairs = [(tensor, tensor.clone()) for tensor in tensors]

    def restore(self) -> None:
        with torch.inference_mode():
            for tensor, copy in self._pairs:
                tensor.copy_(copy)
        if self._gpu >= 0:
            with torch.cuda.device(self._gpu):
                private.keep_gpu_busy(_HEAD_START_CYCLES)


def hardware(gpu: int) -> str:
    if gpu < 0:
        return f"{torch.get_num_threads()} threads"
    return torch.cuda.get_device_name(gpu) if gpu < torch.cuda.device_count() else ""


def _value(argument: Any, is_number: bool) -> Any:
    if _is_array(argument) and not is_number:
        return tuple(_typed(argument).shape)
    if isinstance(argument, tuple | list):
        return tuple(_value(item, True) for item in argument)
    if argument is None or isinstance(argument, int | float | complex):
        return argument
    return argument.item() if hasattr(argument, "item") else bytes(argument)


def describe(tuner: _native.Tuner, gpu: int, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """The key of `TunedKernel.best` for a launch."""
    dtypes = tuple(
        _typed(argument).dtype
        for index, argument in enumerate(arguments)
        if _is_array(argument) and not tuner.is_number(index)
    )
    values = tuple(_value(arguments[index], tuner.is_number(index)) for index in tuner.key)
    return torch.device("cuda", gpu) if gpu >= 0 else torch.device("cpu"), dtypes, values


def example(value: Any) -> Any:
    """A symbolic size as it is in the example, which is the best guess at a graph's key."""
    if isinstance(value, tuple | list):
        return tuple(map(example, value))
    known = stand_ins.hint(value) if isinstance(value, torch.SymInt) else None
    return value if known is None else known
