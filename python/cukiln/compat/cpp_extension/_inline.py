"""`load_inline`: puts together the sources that PyTorch would, and loads them."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from cukiln import _native

from . import _direct, _originals
from ._flags import words_of
from ._importing import FUNCTIONS_MODULE
from ._jit import AnyPath, Flags, folder_for, include_flags, library_file, load_with_nvcc
from ._locks import locked
from ._stamps import write_if_changed

Texts = str | Sequence[str] | None


def load_inline(
    name: str,
    cpp_sources: Texts,
    cuda_sources: Texts = None,
    sycl_sources: Texts = None,
    functions: Texts | Mapping[str, str] = None,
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
    with_pytorch_error_handling: bool = True,
    keep_intermediates: bool = True,
    use_pch: bool = False,
    no_implicit_headers: bool = False,
    gil_not_used: bool = False,
) -> Any:
    """As `torch.utils.cpp_extension.load_inline`. `use_pch` makes no difference."""
    arguments = {key: value for key, value in locals().items() if key != "gil_not_used" or value}
    if torch.version.hip or with_sycl or sycl_sources:
        return _originals.load_inline(**arguments)
    cpp, cuda = _listed(cpp_sources), _listed(cuda_sources)
    cpp_has_module, cuda_has_module = (
        _native.mentions("\n".join(texts), "PYBIND11_MODULE") for texts in (cpp, cuda)
    )
    if functions is not None:
        module = FUNCTIONS_MODULE if cpp_has_module or cuda_has_module else "TORCH_EXTENSION_NAME"
        cpp += _bindings(module, functions, with_pytorch_error_handling, gil_not_used)
    folder = folder_for(name, build_directory)

    def directly() -> Any:
        common = include_flags(extra_include_paths)
        common += [_direct.NO_IMPLICIT_HEADERS] if no_implicit_headers else []
        cxx_flags = [*common, *words_of("extra_cflags", extra_cflags)]
        cuda_flags = [*common, *words_of("extra_cuda_cflags", extra_cuda_cflags)]
        return _direct.build(
            name,
            _direct.Part("main.cpp", cxx_flags, "\n".join(cpp)),
            _direct.Part("cuda.cu", cuda_flags if cuda else [], "\n".join(cuda)),
            words_of("extra_ldflags", extra_ldflags),
            verbose,
            library_file(folder, name, is_python_module),
        )

    def with_nvcc() -> Any:
        headers = [
            "torch/extension.h" if cuda_has_module else "torch/types.h",
            "cuda.h",
            "cuda_runtime.h",
        ]
        texts = {folder / "main.cpp": (["torch/extension.h"], cpp)}
        texts |= {folder / "cuda.cu": (headers, cuda)} if cuda else {}
        # Another process may have other sources for this name.
        with locked(folder / "cukiln" / "inline-sources"):
            for path, (implicit, lines) in texts.items():
                includes = [f"#include <{each}>" for each in implicit if not no_implicit_headers]
                write_if_changed(path, "\n".join([*includes, *lines]))
            return load_with_nvcc(
                name,
                list(map(str, texts)),
                extra_cflags,
                extra_cuda_cflags,
                extra_ldflags,
                extra_include_paths,
                folder,
                verbose,
                bool(with_cuda),
                is_python_module,
            )

    return _direct.directly_or(name, bool(cuda), directly, with_nvcc)


def _listed(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) and texts else list(texts or ())


def _bindings(
    module: str, functions: Texts | Mapping[str, str], wrapped: bool, gil_not_used: bool
) -> list[str]:
    if not isinstance(functions, str | Sequence | Mapping):
        raise ValueError(f"Expected 'functions' to be a list or dict, but was {type(functions)}")
    docs = functions if isinstance(functions, Mapping) else {f: f for f in _listed(functions)}
    options = ", pybind11::mod_gil_not_used()" if gil_not_used else ""
    lines = [f"PYBIND11_MODULE({module}, m{options}) {{"]
    for function, doc in docs.items():
        target = f"torch::wrap_pybind_function({function})" if wrapped else function
        lines.append(f'm.def("{function}", {target}, "{doc}");')
    return [*lines, "}"]
