"""What `src/python/torch/host` asks of PyTorch, by these names."""

import functools
import importlib.util
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch

from ..._errors import Error, explain
from .. import private, watchers
from .codes import code_of_dtype as code_of_dtype
from .codes import code_of_layout
from .codes import codes_of_device as codes_of_device
from .codes import device_with as device_with
from .codes import dtype_with as dtype_with
from .codes import layout_with as layout_with
from .codes import memory_format_with as memory_format_with
from .helpers import QUICK as QUICK
from .helpers import find as find
from .helpers import written_by as written_by
from .unwritten import poison as poison
from .unwritten import require_written as require_written

Tensor = torch.Tensor
Generator = torch.Generator


class Facts(NamedTuple):
    rank: int
    lengths: list[int]
    """The sizes, and then any strides."""
    elements: int
    dtype: int
    layout: int
    device_type: int
    device_index: int
    is_contiguous: bool


def facts_of(tensor: Tensor) -> Facts:
    """For a tensor that the native module cannot read by itself."""
    with private.without_function_overrides():
        is_strided = tensor.layout == torch.strided
        return Facts(
            tensor.dim(),
            [*map(int, tensor.shape), *map(int, tensor.stride() if is_strided else ())],
            int(tensor.numel()),
            code_of_dtype(tensor.dtype),
            code_of_layout(tensor.layout),
            *codes_of_device(tensor.device),
            is_strided and tensor.is_contiguous(),
        )


def place_of(tensor: Tensor) -> tuple[int, int, int]:
    """What tells its storage from others, that storage's bytes, and its offset in those."""
    with private.without_function_overrides():
        offset = int(tensor.storage_offset()) * tensor.element_size()
        return private.key_of_storage(tensor), int(tensor.untyped_storage().nbytes()), offset


def call_plainly(function: Callable[..., Any], /, *values: Any, **named: Any) -> Any:
    with private.without_function_overrides():
        return function(*values, **named)


@functools.cache
def schemas() -> Path:
    found = importlib.util.find_spec("torchgen")
    folder = Path(found.origin).parent if found and found.origin else Path("torchgen")
    return folder / "packaged/ATen/native/native_functions.yaml"


def _header(name: str) -> str:
    path = Path(torch.__file__).parent / "include" / name
    return path.read_text(errors="replace") if path.exists() else ""


@functools.cache
def takes_int_for_float() -> bool:
    """From 3.1 on, pybind11 counts that as no conversion when it picks an overload."""
    version = re.findall(
        r"define PYBIND11_VERSION_M\w+OR (\d+)", _header("pybind11/detail/common.h")
    )
    return [*map(int, version)] >= [3, 1]


@functools.cache
def keeps_index_errors() -> bool:
    """Whether `wrap_pybind_function` makes one of `std::out_of_range`, as later releases do."""
    return "std::out_of_range" in _header("torch/csrc/Exceptions.h")


def has_gpu() -> bool:
    return torch.cuda.is_available()


def set_gpu(index: int) -> None:
    torch.cuda.set_device(index)


def message_of(error: BaseException) -> str:
    return str(error).encode(errors="replace").decode()


def describe(value: object) -> str:
    if value is None or isinstance(value, int | float):
        return repr(value)
    return "torch.Tensor" if isinstance(value, Tensor) else type(value).__name__


def require_no_graph(kernel: str) -> None:
    if watchers.is_recording():
        raise Error(
            explain(
                f"a graph would miss the launch of {kernel}() in host code",
                "a free function, for a trace or an export",
                "a method of a bound class, or an export to ONNX",
                "bind it as a free function, or wrap the call in a torch.library.custom_op",
            )
        )
