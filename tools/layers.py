"""Checks the layout: each folder uses only those above it, and PyTorch stays where it belongs."""

import graphlib
import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from python_names import PythonFile

# Each folder of src/ includes only itself and those above it.
FOLDERS = [
    "support",
    "source",
    "signature",
    "cache",
    "backend",
    "backend/cpu/rewrite",
    "backend/cpu",
    "backend/cuda/checks",
    "backend/cuda",
    "translate",
    "runtime",
    "host/text",
    "host",
    "stored",
    "tuning",
    "compat/cupy",
    "compat/cpp_extension",
    "commands",
    "programs",
    "torch",
    "torch/deploy",
    "python",
    "python/torch",
]
PART_OF = {"backend/cpu/checks": "backend/cpu", "python/torch/host": "python/torch"}

# A module imports only its own layer and those above it. The longest name that fits it counts.
LAYERS = [
    ["cukiln._errors", "cukiln._native"],
    ["cukiln._torch"],
    ["cukiln._torch.script"],
    ["cukiln.*"],  # Every other module at the top level.
    ["cukiln"],
    ["cukiln.ops", "cukiln.compat", "cukiln.packaging", "cukiln._cli", "cukiln.__main__"],
]
# `cukiln.ops` loads at its first use, when the package is whole.
LAZY_IMPORT = ("cukiln", "cukiln.ops")

MAY_IMPORT_TORCH = [
    "cukiln._torch",
    "cukiln.ops",
    "cukiln.compat",
    "cukiln.packaging",
    "cukiln._cli",
]
HOME_OF_PRIVATE_NAMES = "cukiln._torch.private"
# Of tensors, modules and operators, whose types a reader of the text cannot tell.
PRIVATE_ATTRIBUTES = {
    *("_base", "_cdata", "_grad", "_grad_fn", "_is_view", "_is_zerotensor", "_version"),
    *("_backward_hooks", "_typed_storage", "_view_func", "_make_subclass", "_local_tensor"),
    *("_buffers", "_modules", "_parameters", "_forward_hooks", "_forward_pre_hooks"),
    *("_op", "_opname", "_overloadpacket", "_schema"),
}


def folder_faults(root: Path) -> Iterator[str]:
    src = root / "src"

    def folder_of(path: Path) -> str:
        folder = path.parent.relative_to(src).as_posix()
        return PART_OF.get(folder, folder)

    for path in sorted(path for path in src.rglob("*") if path.suffix in (".h", ".cpp")):
        name, own = path.relative_to(root), folder_of(path)
        if own not in FOLDERS:
            yield f"{name}: its folder has no place among the FOLDERS of tools/layers.py"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            header = _included_by(line, path.parent, src)
            if header and folder_of(header) in FOLDERS[FOLDERS.index(own) + 1 :]:
                yield f"{name}:{number}: {own} includes {folder_of(header)}, which is below it"


def _included_by(line: str, folder: Path, src: Path) -> Path | None:
    """The header, if it is one of src/."""
    include = re.match(r'\s*#\s*include\s*["<](.+?)[">]', line)
    paths = [(start / include[1]).resolve() for start in (folder, src)] if include else []
    return next((path for path in paths if path.is_file() and path.is_relative_to(src)), None)


def _is_within(module: str, package: str) -> bool:
    return f"{module}.".startswith(f"{package}.")


def _layer_of(module: str) -> int:
    layers = {name: layer for layer, names in enumerate(LAYERS) for name in names}
    name = max((name for name in layers if _is_within(module, name)), key=len)
    return layers["cukiln.*" if name == "cukiln" != module else name]


def _modules_run_by(file: PythonFile, modules: set[str]) -> Iterator[tuple[int, str]]:
    """An import runs its module, and the packages around it that the importer is not itself in."""
    for use in file.imports():
        path = sorted((module for module in modules if _is_within(use.name, module)), key=len)
        for module in path:
            is_run = module == path[-1] or not _is_within(file.module, module)
            if is_run and module != file.module and (file.module, module) != LAZY_IMPORT:
                yield use.line, module


def _circles(imports: dict[str, set[str]]) -> Iterator[list[str]]:
    """Takes each circle out of `imports`, so that the next one shows."""
    while True:
        try:
            return graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
        yield circle
        for module, imported in pairwise(circle):
            imports[module].remove(imported)


def _torch_faults(file: PythonFile) -> Iterator[tuple[int, str]]:
    if not any(_is_within(file.module, package) for package in MAY_IMPORT_TORCH):
        for use in file.imports():
            if _is_within(use.name, "torch"):
                yield use.line, "a module at the top level imports torch"
    if file.module == HOME_OF_PRIVATE_NAMES:
        return
    for use in (*file.imports(), *file.attribute_paths()):
        owner, _, last = use.name.rpartition(".")
        if private := re.match(r"torch(\.\w+)*?\._(?!_)\w*", use.name):
            yield use.line, f"{private[0]} is private to PyTorch: reach it in _torch/private.py"
        elif last in PRIVATE_ATTRIBUTES and owner.startswith(("?", "self.")):
            yield use.line, f".{last} is private to PyTorch: reach it in _torch/private.py"


def python_faults(root: Path) -> Iterator[str]:
    search_root = root / "python"
    files = [PythonFile(path, search_root) for path in sorted(search_root.glob("cukiln/**/*.py"))]
    modules = {file.module for file in files} | {"cukiln._native"}
    imports = {}
    for file in files:
        faults = set(_torch_faults(file))
        used = set(_modules_run_by(file, modules))
        imports[file.module] = {module for _, module in used}
        for line, module in used:
            if _layer_of(module) > _layer_of(file.module):
                faults.add((line, f"{file.module} imports {module}, which is below it"))
        yield from (f"{file.path.relative_to(root)}:{n}: {text}" for n, text in sorted(faults))
    for circle in _circles(imports):
        yield f"an import circle: {' -> '.join(circle)}"


def faults(root: Path) -> list[str]:
    return [*folder_faults(root.resolve()), *python_faults(root)]


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).resolve().parents[1])) or 0)
