"""Builds a project's wheel in a copy of it, so that its own folder stays as it is."""

import os
import shutil
import tempfile
import traceback
from collections.abc import Sequence
from pathlib import Path

from .. import _native
from .._errors import ArgumentError, Error, explain
from . import _architectures, _backend
from ._extensions import write_whole


def _copy(project: Path, root: Path) -> Path:
    """What lies around the project is linked, as its setup.py may read `../README.md`."""
    outer, copy = Path(project.anchor), root
    for name in project.parts[1:]:
        copy.mkdir()
        for path in outer.glob("*"):
            if path.name != name:
                (copy / path.name).symlink_to(path)
        outer, copy = outer / name, copy / name

    def left_out(folder: str, names: list[str]) -> list[str]:
        def is_made(path: Path) -> bool:
            is_ours = path == root.parent or (path / "pyvenv.cfg").exists()
            is_output = path.parent == project and path.name in ("build", "dist", ".git")
            return is_ours or is_output or path.suffix == ".egg-info"

        return [name for name in names if is_made(Path(folder, name))]

    shutil.copytree(project, copy, symlinks=True, ignore=left_out)
    if (project / ".git").exists():
        (copy / ".git").symlink_to(project / ".git")
    return copy


def _run_setup(output: Path) -> str:
    try:
        return str(_backend.build_wheel(str(output)))
    except Error:
        raise
    except SystemExit as ending:
        got = f"an exit with {ending.code!r}"
    except Exception as error:
        traceback.print_exc()
        got = repr(error)
    fix = "see what it has printed above; it is the file that a traceback calls <string>"
    raise Error(explain("setup.py made no wheel", "a call of setup() that builds one", got, fix))


def build(project: Path, output: Path | None, architectures: Sequence[str]) -> Path:
    """Returns the wheel's path. This changes the process's folder and environment for good."""
    project = project.resolve()
    if not (project / "setup.py").is_file():
        raise ArgumentError(
            explain(
                "there is nothing to build",
                "a folder with a setup.py",
                str(project),
                "give the folder that holds it",
            )
        )
    output = (output or Path("dist")).resolve()
    architectures = architectures or _architectures.asked_for() or _architectures.common()
    _native.require_architectures(architectures)
    os.environ[_architectures.VARIABLE] = " ".join(architectures)
    with tempfile.TemporaryDirectory(prefix="cukiln-") as folder:
        work = Path(folder).resolve()
        os.chdir(_copy(project, work / "copy"))
        name = _run_setup(work / "wheel")
        os.chdir(project)
        if name.endswith("-any.whl"):
            raise Error(
                explain(
                    "the project has no extension to build",
                    "a CUDAExtension or a CppExtension in ext_modules",
                    f"the wheel {name}, of Python files alone",
                    "look in setup.py for the variable that turns them on, and set it",
                )
            )
        write_whole(output / name, (work / "wheel" / name).read_bytes())
    return output / name
