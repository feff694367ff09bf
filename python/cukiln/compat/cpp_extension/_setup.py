"""The build command for setup.py."""

import copy
import os
import shutil
from pathlib import Path
from typing import Any

import torch
from setuptools import Extension
from setuptools.command.build_ext import build_ext
from torch.utils import cpp_extension

from . import _toolchain
from ._extensions import without_additions
from ._failures import explaining
from ._libraries import Libraries, search_path
from ._locks import locked
from ._objects import Objects
from ._request import Request, make_request
from ._runner import Runner
from ._sources import is_cuda
from ._symbols import is_linkable


class BuildExtension(cpp_extension.BuildExtension):
    """PyTorch's command, which still checks the compilers and links. This one compiles."""

    def build_extensions(self) -> None:
        sources = [os.fspath(path) for ext in self.extensions for path in ext.sources]
        if any(map(is_cuda, sources)) and not torch.version.hip:
            _toolchain.nvcc()
        super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        sources = [os.fspath(path) for path in ext.sources]
        ours = [path for path in sources if _is_ours(path)]
        uses_torch = "c10" in ext.libraries or any(map(is_cuda, ours))
        if not uses_torch or torch.version.hip or "sycl" in ext.libraries:
            super().build_extension(ext)
            return
        request = _request_for(self, ext, ours)
        folder = Path(self.build_temp, "cukiln", ext.name).absolute()
        runner = Runner(ext.name, verbose=True)
        with locked(folder):
            with explaining(ext.name), runner.running():
                objects = Objects(request, folder, runner)
            rest = copy.copy(ext)
            rest.sources = [path for path in sources if path not in ours]
            rest.extra_objects, rest.libraries, rest.library_dirs = objects.paths, [], []
            rest.depends = [*ext.depends, *objects.paths, *request.libraries.files]
            rest.language = "c++"
            rest.extra_link_args = _bundle(request.libraries, Path(self.get_ext_fullpath(ext.name)))
            rest.extra_link_args += request.libraries.link_flags(
                request.with_cuda, objects.is_device_linked
            )
            # PyTorch refuses to compile no sources.
            compile_rest = self.compiler.compile
            self.compiler.compile = lambda files, *a, **k: files and compile_rest(files, *a, **k)
            super().build_extension(rest)


def _is_ours(path: str) -> bool:
    """C and Cython stay with setuptools."""
    return is_cuda(path) or is_linkable(path) or path.endswith((".cpp", ".cc", ".cxx"))


def _flags_by_tool(ext: Extension) -> dict[str, list[str]]:
    given: Any = ext.extra_compile_args
    return given if isinstance(given, dict) else {"cxx": given, "nvcc": given}


def flags_of(command: build_ext, ext: Extension) -> tuple[list[str], list[str], list[str]]:
    """What the project asks of the host compiler, of nvcc and of the linker."""
    extra = _flags_by_tool(ext)
    compiler = command.compiler
    common = ["-g"] if command.debug else []
    for name, *value in [*ext.define_macros, *((m,) for m in ext.undef_macros), *compiler.macros]:
        common.append(f"-D{name}={1 if value[0] is None else value[0]}" if value else f"-U{name}")
    common += [f"-I{folder}" for folder in [*ext.include_dirs, *compiler.include_dirs]]
    link = [*map(os.fspath, ext.extra_objects), *(f"-L{folder}" for folder in ext.library_dirs)]
    link += [*(f"-l{name}" for name in ext.libraries), *ext.extra_link_args]
    # PyTorch leaves `dlink_libraries` out of the host's link.
    link += [flag for flag in extra.get("nvcc_dlink", []) if flag.startswith("-l")]
    cxx, nvcc = ([*common, *without_additions(extra.get(tool, []))] for tool in ("cxx", "nvcc"))
    return cxx, nvcc, link


def _request_for(command: BuildExtension, ext: Extension, sources: list[str]) -> Request:
    cxx, nvcc, link = flags_of(command, ext)
    device_link = _flags_by_tool(ext).get("nvcc_dlink", [])
    return make_request(
        sources,
        [*command.compiler.compiler_so[1:], *cxx],
        nvcc,
        link,
        with_cuda="cudart" in ext.libraries,
        device_link_flags=[flag for flag in device_link if not flag.startswith("-l")],
    )


def _bundle(libraries: Libraries, output: Path) -> list[str]:
    """Copies the project's own shared libraries beside the extension, as its folder may go."""
    folder = output.with_name(f"{output.name.partition('.')[0]}.libs")
    own = [Path(path) for path in libraries.shared if _is_in_project(Path(path))]
    for library in own:
        folder.mkdir(parents=True, exist_ok=True)
        # The loader asks for the library's own idea of its name, such as libx.so.1.
        for alias in library.parent.glob("*.so*"):
            if alias.resolve() == library.resolve():
                (folder / alias.name).unlink(missing_ok=True)
                shutil.copy(alias, folder)
        # A library that is linked by its path is later looked for only there.
        libraries.flags = [
            f"-l:{library.name}" if f == str(library) else f for f in libraries.flags
        ]
    return [f"-L{folder}", *search_path([f"$ORIGIN/{folder.name}"])] if own else []


def _is_in_project(path: Path) -> bool:
    return path.is_relative_to(Path.cwd()) and "site-packages" not in path.parts
