"""PyTorch's dtypes, layouts and devices, by the codes that host code knows them by."""

from typing import Any

import torch

from ..._errors import Error, explain

_DTYPES = dict(
    enumerate(
        [
            "uint8",
            "int8",
            "int16",
            "int32",
            "int64",
            "float16",
            "float32",
            "float64",
            "complex32",
            "complex64",
            "complex128",
            "bool",
            "qint8",
            "quint8",
            "qint32",
            "bfloat16",
            "quint4x2",
            "quint2x4",
            "bits1x8",
            "bits2x4",
            "bits4x2",
            "bits8",
            "bits16",
            "float8_e5m2",
            "float8_e4m3fn",
            "float8_e5m2fnuz",
            "float8_e4m3fnuz",
            "uint16",
            "uint32",
            "uint64",
        ]
    )
) | {44: "float8_e8m0fnu", 45: "float4_e2m1fn_x2"}
_UNDEFINED_DTYPE = 46
_LAYOUTS = (
    "strided",
    "sparse_coo",
    "sparse_csr",
    "_mkldnn",
    "sparse_csc",
    "sparse_bsr",
    "sparse_bsc",
    "jagged",
)
_FORMATS = ("contiguous_format", "preserve_format", "channels_last", "channels_last_3d")
_DEVICES = {0: "cpu", 1: "cuda", 9: "meta"}


def dtype_with(code: int) -> Any:
    return getattr(torch, _DTYPES[code])


def layout_with(code: int) -> Any:
    return getattr(torch, _LAYOUTS[code])


def memory_format_with(code: int) -> Any:
    return getattr(torch, _FORMATS[code])


def device_with(code: int, index: int) -> torch.device:
    return torch.device(_DEVICES[code]) if index < 0 else torch.device(_DEVICES[code], index)


def code_of_dtype(dtype: torch.dtype) -> int:
    return next(
        (code for code, name in _DTYPES.items() if str(dtype) == f"torch.{name}"), _UNDEFINED_DTYPE
    )


def codes_of_device(device: torch.device) -> tuple[int, int]:
    for code, name in _DEVICES.items():
        if device.type == name:
            return code, -1 if device.index is None else device.index
    raise Error(
        explain(
            "host code cannot use a device",
            "the CPU or an NVIDIA GPU",
            str(device),
            "move the tensor",
        )
    )


def code_of_layout(layout: torch.layout) -> int:
    return _LAYOUTS.index(str(layout).removeprefix("torch."))
