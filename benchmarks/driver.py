"""Builds a kernel with `nvcc -O3` and launches it straight through the CUDA driver."""

import ctypes
import functools
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch

from workload import CUTLASS, Loop, Unavailable, source_path


def find_nvcc() -> str:
    homes = (os.environ.get("CUDA_HOME"), "/usr/local/cuda")
    folders = [f"{home}/bin" for home in homes if home]
    found = shutil.which("nvcc") or shutil.which("nvcc", path=os.pathsep.join(folders))
    if found is None:
        raise Unavailable("nvcc is not installed")
    return found


def require_success(status: int, call: str) -> None:
    if status != 0:
        raise RuntimeError(f"{call} failed with CUDA error {status}")


def build_cubin(source: Path, arch: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder) / "kernel.cubin"
        options = ["-O3", "-cubin", f"-arch={arch}", "-o", str(cubin), f"-I{CUTLASS}"]
        subprocess.run([find_nvcc(), *options, str(source)], check=True)
        return cubin.read_bytes()


@functools.cache
def loop_library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/launch_loop.so"
        compiler = shlex.split(os.environ.get("CXX") or "c++")
        source = str(Path(__file__).with_name("launch_loop.cpp"))
        subprocess.run([*compiler, "-O2", "-shared", "-fPIC", "-o", library, source], check=True)
        return ctypes.CDLL(library)


@functools.cache
def driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def load_from(source: Path, name: str, arch: str) -> ctypes.c_void_p:
    """Load a kernel into PyTorch's context, which is current once a GPU tensor exists."""
    cubin = build_cubin(source, arch)
    module, function = ctypes.c_void_p(), ctypes.c_void_p()
    require_success(driver().cuModuleLoadData(ctypes.byref(module), cubin), "cuModuleLoadData")
    status = driver().cuModuleGetFunction(ctypes.byref(function), module, name.encode())
    require_success(status, "cuModuleGetFunction")
    return function


@functools.cache
def load_function(name: str) -> ctypes.c_void_p:
    major, minor = torch.cuda.get_device_capability()
    return load_from(source_path(name), name, f"sm_{major}{minor}")


def bare_loop(
    name: str,
    grid: tuple[int, int],
    block: tuple[int, int],
    tensors: Sequence[torch.Tensor],
    n: int,
) -> Loop:
    """A loop in C, on PyTorch's stream, over a kernel that takes pointers and then a size_t."""
    function = load_function(name)
    launch_loop = loop_library().launch_loop
    launch_kernel = ctypes.cast(driver().cuLaunchKernel, ctypes.c_void_p)
    shape = (ctypes.c_uint * 4)(*grid, *block)
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
    words = [*(tensor.data_ptr() for tensor in tensors), n]
    # An array of ctypes pointers keeps alive what they point to.
    pointers = [ctypes.pointer(ctypes.c_uint64(word)) for word in words]
    arguments = (ctypes.POINTER(ctypes.c_uint64) * len(words))(*pointers)

    def loop(count: int) -> None:
        status = launch_loop(
            launch_kernel, function, shape, stream, arguments, ctypes.c_long(count)
        )
        require_success(status, "cuLaunchKernel")

    return loop
