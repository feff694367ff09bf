"""Builds an extension with no nvcc and none of PyTorch's headers, or says why it goes to them."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from cukiln import _host, _native
from cukiln._errors import ArgumentError, CompileError, explain

from . import _progress
from ._flags import with_nvccs_variables
from ._importing import register
from ._libraries import Libraries
from ._symbols import is_shared, symbols_of
from ._targets import present_gpus

# Only `load_inline` includes PyTorch's headers for its sources.
NO_IMPLICIT_HEADERS = "-DCUKILN_NO_IMPLICIT_HEADERS"

_loaded: dict[str, tuple[str, ModuleType]] = {}


@dataclass
class Part:
    """An extension's sources of one language: one text, or files."""

    name: str
    flags: list[str]
    text: str = ""
    paths: list[str] = field(default_factory=list)


def _fallback() -> str:
    """What CUKILN_NVCC says, which is nothing for wherever it is needed."""
    choice = os.environ.get("CUKILN_NVCC", "")
    if choice not in ("", "never", "always"):
        raise ArgumentError(
            explain(
                "cannot read CUKILN_NVCC",
                "never or always",
                repr(choice),
                "set it to one of these, or unset it",
            )
        )
    return choice


def _links(flags: Sequence[str]) -> _native.Links:
    """Relocatable code is for the kernels to call, and all other code for the host."""
    libraries = Libraries.of(flags)
    needs = {path: symbols_of([path])[1] for path in libraries.files}
    for path, names in needs.items():
        # Their tensors are not those of cukiln's headers.
        if any(re.match(r"_ZN?K?(2at|3c10|5torch)|Py", name) for name in names):
            raise CompileError(f"{path} was built against PyTorch's headers")
    on_device = [
        path
        for path, names in needs.items()
        if not is_shared(path) and any("__cudaRegisterLinkedBinary" in name for name in names)
    ]
    on_host = [path for path in needs if path not in on_device]
    needs_cuda = any(
        name.startswith(("__cuda", "cuda")) for path in on_host for name in needs[path]
    )
    if libraries.shared:
        libraries.warn_of_missing_code(present_gpus())
    others = [flag for flag in libraries.flags if flag not in needs]
    return _native.Links(on_host, needs_cuda, on_device, others)


def read(name: str, cxx: Part, cuda: Part, link_flags: Sequence[str]) -> _native.Extension:
    macros = [f"-DTORCH_EXTENSION_NAME={name}", "-DTORCH_API_INCLUDE_EXTENSION_H"]
    try:
        if cuda.text or cuda.paths:
            cuda = replace(cuda, flags=with_nvccs_variables(cuda.flags))
        if cxx.paths or cuda.paths:
            macros.append(NO_IMPLICIT_HEADERS)
        cxx_sources, cuda_sources = (
            _native.Sources(part.name, part.text, part.paths, [*macros, *part.flags])
            for part in (cxx, cuda)
        )
        return _native.Extension(cxx_sources, cuda_sources, _links(link_flags))
    except (ArgumentError, TypeError) as error:
        # Such as a flag that only nvcc knows, or a path that is no Unicode.
        raise CompileError(str(error)) from None


def build(
    name: str, cxx: Part, cuda: Part, link_flags: Sequence[str], verbose: bool, file: Path | None
) -> Any:
    """The same module as the last time, unless something has changed.

    With a `file`, it is a library of operators: that file gets it, and its path is returned.
    """
    extension = read(name, cxx, cuda, link_flags)

    def load() -> _native.HostLibrary:
        with _progress.reporting(lambda: f"building {name}"):
            library = extension.load()
        if file:
            if not any(each.startswith("@") for each in library.names()):
                raise CompileError("is_python_module=False is for a library that defines operators")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(library.code())
        return library

    key = f"{extension.key()} {file} {os.environ.get('CUKILN_CPU_AS_CUDA', '')}"
    known, module = _loaded.get(name, ("", ModuleType(name)))
    if known != key:
        module = ModuleType(name)
        _host.fill(module, _host.members_of(load)[0])
        _loaded[name] = key, module
        if verbose:
            _progress.say(f"cukiln: loaded {name}, which needs no nvcc")
    if file:
        return str(file)
    register(name, module)
    return module


def _construct_in(error: CompileError) -> str:
    """One line: the first of the compiler's errors, else what cukiln says."""
    lines = str(error).splitlines()
    got = [line.split("got:")[1].strip() for line in lines[:3] if line.startswith("  got:")]
    return next(
        (line for line in lines if re.search(r"\berror\b", line)), ": ".join([lines[0], *got])
    )


def directly_or(
    name: str, has_cuda: bool, directly: Callable[[], Any], with_nvcc: Callable[[], Any]
) -> Any:
    fallback = _fallback()
    if fallback == "always":
        return with_nvcc()
    try:
        return directly()
    except CompileError as error:
        # What nvcc builds cannot run on the CPU.
        if fallback == "never" or (
            has_cuda and os.environ.get("CUKILN_CPU_AS_CUDA", "") not in ("", "0")
        ):
            raise CompileError(f"Error building extension '{name}':\n{error}") from None
        _progress.say(
            f"cukiln: building {name} the slow way, against PyTorch's headers: "
            f"{_construct_in(error)}"
        )
    return with_nvcc()
