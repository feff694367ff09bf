"""The values in a node's plan, as docs/stored-format.md describes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import torch

from .. import private
from ..tensors import Tensor


class Inputs(NamedTuple):
    """What a node is given when it runs."""

    sizes: Sequence[Any]
    reads: Sequence[Tensor]
    writes: Sequence[Tensor]


Reader = Callable[[Inputs], Any]


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def dtype_named(name: str) -> torch.dtype:
    if not isinstance(dtype := getattr(torch, name), torch.dtype):
        raise TypeError(name)
    return dtype


@dataclass
class Writer:
    """Sorts values into a node's inputs, and gives the operand for each."""

    written: Sequence[Tensor] = ()
    sizes: list[Any] = field(default_factory=list)
    reads: list[Tensor] = field(default_factory=list)
    writes: list[Tensor] = field(default_factory=list)

    def operand(self, value: Any) -> Any:
        if isinstance(value, tuple | list):
            return [self.operand(item) for item in value]
        if isinstance(value, Tensor):
            return self._tensor(value)
        if isinstance(value, torch.SymBool):
            return bool(value)
        if isinstance(value, torch.SymFloat):
            # As a float, each new value would compile the graph again.
            self.reads.append(
                torch.ones((), dtype=torch.float64, device="cpu") * cast(float, value)
            )
            return {"item": len(self.reads) - 1}
        if isinstance(value, torch.SymInt):
            return self._size(value)
        if isinstance(value, float):
            return {"float": value.hex()}
        if isinstance(value, complex):
            return {"complex": [value.real.hex(), value.imag.hex()]}
        if isinstance(value, torch.dtype):
            return {"dtype": name_of(value)}
        return {"device": str(value)} if isinstance(value, torch.device) else value

    def _tensor(self, tensor: Tensor) -> Any:
        # A compiler may give a read its own copy, which would not see what is written.
        shared = any(tensor is out or private.is_alias_of(tensor, out) for out in self.written)
        inputs = self.writes if shared else self.reads
        index = next((at for at, known in enumerate(inputs) if known is tensor), len(inputs))
        inputs[index : index + 1] = [tensor]
        return {"write" if shared else "read": index}

    def _size(self, size: Any) -> Any:
        from torch.fx.experimental.symbolic_shapes import statically_known_true  # A slow import.

        # `recording.Node` says why.
        negated = statically_known_true(size >= 0)
        self.sizes.append(-size if negated else size)
        return {"size": len(self.sizes) - 1, "negated": negated}


def _constant(operand: Any) -> Any:
    if not isinstance(operand, dict):
        return operand
    ((kind, text),) = operand.items()
    if kind == "complex":
        return complex(*map(float.fromhex, text))
    makers: dict[str, Callable[[str], Any]] = {
        "float": float.fromhex,
        "dtype": dtype_named,
        "device": torch.device,
    }
    return makers[kind](text)


def reader_of(operand: Any) -> Reader:
    if isinstance(operand, list):
        readers = [reader_of(item) for item in operand]
        return lambda inputs: [read(inputs) for read in readers]
    slots = operand if isinstance(operand, dict) else {}
    index: Any
    if (index := slots.get("read")) is not None:
        return lambda inputs: inputs[1][index]
    if (index := slots.get("write")) is not None:
        return lambda inputs: inputs[2][index]
    if (index := slots.get("item")) is not None:
        return lambda inputs: inputs[1][index].item()
    if (index := slots.get("size")) is not None:
        sign = -1 if slots["negated"] else 1
        return lambda inputs: sign * inputs[0][index]
    value = _constant(operand)
    return lambda inputs: value
