"""Describes extensions in setup.py, and builds each into one file."""

import os
import re
from pathlib import Path
from typing import Any

from setuptools import Extension
from setuptools.command.build_ext import build_ext

from .. import _host
from .._errors import CompileError, Error, explain
from ..compat.cpp_extension import _direct, _flags
from ..compat.cpp_extension._libraries import Libraries
from ..compat.cpp_extension._setup import flags_of
from ..compat.cpp_extension._sources import is_cuda
from ..compat.cpp_extension._symbols import is_linkable
from . import _architectures

# What setuptools passes to the host compiler, and matters.
_OF_PYTHON = ["-O2", "-DNDEBUG"]
_PREPROCESSORS = ("-D", "-U", "-I")


def _of_environment() -> list[str]:
    """setuptools passes these on too. Their other flags are most often a distribution's."""
    words = [w for name in ("CFLAGS", "CXXFLAGS", "CPPFLAGS") for w in _flags.of_variable(name)]
    pairs = zip(words, ["", *words], strict=False)
    return [w for w, before in pairs if w[:2] in _PREPROCESSORS or before in _PREPROCESSORS]


class _OfPyTorch(Extension):  # type: ignore[misc]
    pass


def CppExtension(name: str, sources: list[str], *args: Any, **kwargs: Any) -> Extension:
    """As `torch.utils.cpp_extension.CppExtension`."""
    return _OfPyTorch(name, [*map(os.fspath, sources)], *args, **kwargs)


def CUDAExtension(name: str, sources: list[str], *args: Any, **kwargs: Any) -> Extension:
    """As `torch.utils.cpp_extension.CUDAExtension`, but that it needs no toolkit."""
    kwargs.pop("dlink", None)
    kwargs["libraries"] = [*kwargs.get("libraries", ()), *kwargs.pop("dlink_libraries", ())]
    return CppExtension(name, sources, *args, **kwargs)


def is_portable(extension: Extension) -> bool:
    """Any other, such as one of Cython, is built as setuptools builds it, for this Python."""
    has_cuda = any(is_cuda(os.fspath(path)) for path in extension.sources)
    return isinstance(extension, _OfPyTorch) or "c10" in extension.libraries or has_cuda


def _hiding(library: Path) -> list[Path]:
    """What other builds of the extension have left beside it. Python would import those first."""
    tags = ("cpython-*", "abi3")
    return [path for tag in tags for path in library.parent.glob(f"{library.stem}.{tag}.so")]


class BuildExtension(build_ext):  # type: ignore[misc]
    """Builds with no nvcc. What it makes needs cukiln, and no compiler."""

    def __init__(self, *args: Any, **options_of_pytorchs: Any) -> None:
        super().__init__(*args)

    @classmethod
    def with_options(cls, **options: Any) -> type["BuildExtension"]:
        """PyTorch's options choose a build tool and a file's name, and have no meaning here."""
        return cls

    def get_ext_filename(self, fullname: str) -> str:
        # setuptools asks with the whole name, and with its last part.
        found = [each for each in self.extensions if f".{each.name}".endswith(f".{fullname}")]
        if found and all(map(is_portable, found)):
            return os.path.join(*fullname.split(".")) + ".so"
        return str(super().get_ext_filename(fullname))

    def build_extension(self, ext: Extension) -> None:
        if not is_portable(ext):
            super().build_extension(ext)
            return
        self._require_cukiln()
        architectures = _architectures.for_this_build()
        print(f"cukiln: building {ext.name} for {', '.join(architectures)}", flush=True)
        try:
            library = _host.loaded(lambda: self._compile(ext, architectures))
        except CompileError as error:
            if ext.optional:
                self.warn(f"the optional extension '{ext.name}' is left out:\n{error}")
                return
            raise CompileError(f"Error building extension '{ext.name}':\n{error}") from None
        path = Path(self.get_ext_fullpath(ext.name))
        write_whole(path, library)
        for other in _hiding(path):
            other.unlink()

    def copy_extensions_to_source(self) -> None:
        super().copy_extensions_to_source()
        for ext in filter(is_portable, self.extensions):
            path = Path(self.get_ext_fullpath(ext.name))
            for other in _hiding(path) if path.exists() else ():
                other.replace(f"{other}.old")
                self.warn(f"{other} would hide this build, and now ends in .old")

    def _require_cukiln(self) -> None:
        required = self.distribution.install_requires or ()
        if not any(re.match(r"(?i)cukiln(?![\w.-])", str(each)) for each in required):
            raise Error(
                explain(
                    "the wheel would need cukiln, and not say so",
                    "the setup() of cukiln.packaging beside its BuildExtension",
                    "that of setuptools",
                    "import setup from cukiln.packaging too",
                )
            )

    def _compile(self, ext: Extension, architectures: list[str]) -> bytes:
        cxx_flags, cuda_flags, links = flags_of(self, ext)
        cxx = _direct.Part("main.cpp", [*_OF_PYTHON, *_of_environment(), *cxx_flags])
        cuda = _direct.Part("cuda.cu", cuda_flags)
        for path in map(os.fspath, ext.sources):
            (links if is_linkable(path) else cuda.paths if is_cuda(path) else cxx.paths).append(
                path
            )
        for path in Libraries.of(links).shared:
            raise CompileError(
                explain(
                    "a wheel cannot hold a library that it links",
                    "sources, objects and static libraries",
                    path,
                    "link it statically, or use cukiln.compat.cpp_extension.BuildExtension",
                )
            )
        name = ext.name.rpartition(".")[2]
        return _direct.read(name, cxx, cuda, links).build_portable(name, architectures)


def write_whole(path: Path, content: bytes) -> None:
    """A process that is killed meanwhile leaves the old file, or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        part.write_bytes(content)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
