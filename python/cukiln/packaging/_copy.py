"""Copies a project, so that nothing which its setup.py writes reaches the project itself."""

import os
import shutil
from pathlib import Path


def _mirrored(path: Path, root: Path) -> Path:
    return root / path.relative_to(path.anchor)


def copy_project(project: Path, root: Path) -> Path:
    """`root` stands for `/`. What lies around the project is linked, for `../README.md`."""
    for outer in reversed(project.parents):
        _mirrored(outer, root).mkdir()
        for path in outer.glob("*"):
            if not project.is_relative_to(path):
                _mirrored(path, root).symlink_to(_target(path, project, root))

    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if _is_needless(Path(folder, name), project, root)]

    copy = _mirrored(project, root)
    shutil.copytree(project, copy, symlinks=True, ignore=left_out)
    for folder, folders, files in os.walk(copy):
        for link in filter(Path.is_symlink, (Path(folder, name) for name in folders + files)):
            link.unlink()
            link.symlink_to(_target(project / link.relative_to(copy), project, root))
    if (project / ".git").exists():
        (copy / ".git").symlink_to(project / ".git")
    return copy


def _target(path: Path, project: Path, root: Path) -> Path:
    """What leads into the project, or to a folder above it, leads to the copy's."""
    real = Path(os.path.realpath(path))
    is_near = real.is_relative_to(project) or project.is_relative_to(real)
    return _mirrored(real, root) if is_near else real


def _is_needless(path: Path, project: Path, root: Path) -> bool:
    is_ours = path == root.parent or os.path.exists(path / "pyvenv.cfg")
    is_output = path.parent == project and path.name in ("build", "dist", ".git")
    is_special = not (path.is_symlink() or path.is_file() or path.is_dir())
    return is_ours or is_output or is_special or path.suffix == ".egg-info"
