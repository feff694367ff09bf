"""`load`: builds an extension if it is out of date, and loads it."""

import dataclasses
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from cukiln._errors import ArgumentError, CompileError, explain

from . import _direct, _originals, _toolchain
from ._failures import explaining
from ._flags import words_of
from ._importing import import_library, unused_name
from ._libraries import search_path
from ._locks import locked
from ._objects import Objects
from ._request import Request, make_request, source_paths
from ._runner import Runner
from ._sources import is_cuda
from ._stamps import Stamp, digest
from ._symbols import is_linkable

Flags = Sequence[str] | None
AnyPath = str | os.PathLike[str]

_loaded: dict[Path, tuple[Stamp, Any]] = {}


def load(
    name: str,
    sources: AnyPath | Sequence[AnyPath],
    extra_cflags: Flags = None,
    extra_cuda_cflags: Flags = None,
    extra_sycl_cflags: Flags = None,
    extra_ldflags: Flags = None,
    extra_include_paths: Sequence[AnyPath] | None = None,
    build_directory: AnyPath | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    with_sycl: bool | None = None,
    is_python_module: bool = True,
    is_standalone: bool = False,
    keep_intermediates: bool = True,
) -> Any:
    """As `torch.utils.cpp_extension.load`. `sources` may also hold objects and libraries."""
    arguments = dict(locals())
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    paths = [os.fspath(path) for path in listed]
    if torch.version.hip or with_sycl or any(path.endswith(".sycl") for path in paths):
        return _originals.load(**arguments)
    if is_python_module and is_standalone:
        raise ValueError("`is_python_module` and `is_standalone` are mutually exclusive.")
    folder = folder_for(name, build_directory)

    def directly() -> Any:
        if is_standalone:
            raise CompileError("is_standalone=True is for a program of PyTorch's own C++")
        files = source_paths(paths)
        common = include_flags(extra_include_paths)
        cxx = _direct.Part("main.cpp", [*common, *words_of("extra_cflags", extra_cflags)])
        cuda = _direct.Part("cuda.cu", [*common, *words_of("extra_cuda_cflags", extra_cuda_cflags)])
        for path in files:
            if not is_linkable(path):
                (cuda if is_cuda(path) else cxx).paths.append(path)
        links = [*filter(is_linkable, files), *words_of("extra_ldflags", extra_ldflags)]
        file = library_file(folder, name, is_python_module)
        return _direct.build(name, cxx, cuda, links, verbose, file)

    flags = extra_cflags, extra_cuda_cflags, extra_ldflags, extra_include_paths
    return _direct.directly_or(
        name,
        any(map(is_cuda, paths)),
        directly,
        lambda: load_with_nvcc(
            name, paths, *flags, folder, verbose, bool(with_cuda), is_python_module, is_standalone
        ),
    )


def library_file(folder: Path, name: str, is_python_module: bool) -> Path | None:
    """Where a build with no nvcc leaves a library of operators, apart from those of nvcc's."""
    return None if is_python_module else folder / "cukiln" / f"{name}.so"


def include_flags(folders: Sequence[AnyPath] | None) -> list[str]:
    return [f"-I{os.fspath(path).strip()}" for path in folders or ()]


def load_with_nvcc(
    name: str,
    paths: list[str],
    extra_cflags: Flags,
    extra_cuda_cflags: Flags,
    extra_ldflags: Flags,
    extra_include_paths: Sequence[AnyPath] | None,
    folder: Path,
    verbose: bool,
    with_cuda: bool,
    is_python_module: bool,
    is_standalone: bool = False,
) -> Any:
    """Against PyTorch's own headers. Sources with no CUDA in them need only the host compiler."""
    common = include_flags(extra_include_paths)
    common += [] if is_standalone else ["-DTORCH_API_INCLUDE_EXTENSION_H"]
    request = make_request(
        paths,
        [*common, "-fPIC", *words_of("extra_cflags", extra_cflags)],
        [*common, *words_of("extra_cuda_cflags", extra_cuda_cflags)],
        words_of("extra_ldflags", extra_ldflags),
        with_cuda=with_cuda,
    )
    request.libraries.flags += _torch_libraries(request.with_cuda, is_standalone)
    with locked(folder / "cukiln"):
        return _build_and_load(name, request, folder, verbose, is_python_module, is_standalone)


def folder_for(name: str, build_directory: AnyPath | None) -> Path:
    if not isinstance(name, str) or name in ("", ".", "..") or "/" in name:
        fix = "name it as you would a Python module"
        raise ArgumentError(explain("cannot name the extension", "a name", repr(name), fix))
    return Path(build_directory or _toolchain.build_root() / name).absolute()


def _build_and_load(
    name: str,
    request: Request,
    folder: Path,
    verbose: bool,
    is_python_module: bool,
    is_standalone: bool,
) -> Any:
    key = digest(request, _toolchain.identity(request.with_cuda), is_python_module, is_standalone)
    stamp, result = _loaded.get(folder / name, (None, None))
    if stamp and stamp.holds(key):
        return result
    unique = name if is_standalone else unused_name(name)
    output = folder / (name if is_standalone else f"{unique}.so")
    record = folder / "cukiln" / f"{output.name}.json"
    stamp = Stamp.read(record)
    if not stamp.holds(key):
        started = time.time_ns()
        named = dataclasses.replace(request, macro_name=None if is_standalone else unique)
        runner = Runner(name, verbose)
        with explaining(name), runner.running():
            objects = Objects(named, folder / "cukiln" / unique, runner)
            _link(request, objects, output, runner, is_standalone)
        stamp = Stamp.of(key, output, objects.inputs, started)
        stamp.write(record)

    result = import_library(name, output) if is_python_module else str(output)
    if not is_python_module and not is_standalone:
        torch.ops.load_library(result)
    if not is_standalone:
        # Another process may replace the library without making this one's out of date.
        del stamp.files[str(output)]
        _loaded[folder / name] = stamp, result
    return result


def _torch_libraries(with_cuda: bool, is_standalone: bool) -> list[str]:
    names = ["c10", "torch_cpu", "torch", *(["c10_cuda", "torch_cuda"] if with_cuda else [])]
    ending = search_path([_toolchain.TORCH_LIB]) if is_standalone else ["-ltorch_python"]
    return [f"-L{_toolchain.TORCH_LIB}", *(f"-l{name}" for name in names), *ending]


def _link(
    request: Request, objects: Objects, output: Path, runner: Runner, is_standalone: bool
) -> None:
    flags = request.libraries.link_flags(request.with_cuda, objects.is_device_linked)
    command = [*_toolchain.cxx(), *([] if is_standalone else ["-shared"]), *objects.paths, *flags]
    runner.link("the link", output, command)
    # PyTorch builds in this folder too, and must not take the library for its own.
    (output.parent / ".ninja_log").unlink(missing_ok=True)
