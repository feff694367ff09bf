"""Builds a project's wheel in a copy of it, so that its own folder stays as it is."""

import os
import tempfile
import traceback
from collections.abc import Sequence
from pathlib import Path

from .. import _native
from .._errors import ArgumentError, Error, explain
from . import _architectures, _backend
from ._copy import copy_project
from ._extensions import write_whole


def _run_setup(output: Path) -> str:
    try:
        return str(_backend.build_wheel(str(output)))
    except Error:
        raise
    except SystemExit as ending:
        # setuptools makes an exit of Ctrl-C.
        if isinstance(ending.__context__, KeyboardInterrupt):
            raise ending.__context__ from None
        got = f"an exit with {ending.code!r}"
    except Exception as error:
        traceback.print_exc()
        got = repr(error)
    fix = "see what it has printed above; it is the file that a traceback calls <string>"
    raise Error(explain("setup.py made no wheel", "a call of setup() that builds one", got, fix))


def _build_copy(project: Path, work: Path) -> Path:
    root = work / "copy"
    os.chdir(copy_project(project, root))
    try:
        name = _run_setup(work / "wheel")
    except Error as error:
        raise type(error)(str(error).replace(str(root), "")) from None
    finally:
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
    return work / "wheel" / name


def build(project: Path, output: Path | None, architectures: Sequence[str]) -> Path:
    """Returns the wheel's path. This changes the process's folder and environment for good."""
    project, output = project.resolve(), (output or Path("dist")).resolve()
    if not any((project / name).is_file() for name in ("setup.py", "pyproject.toml")):
        expected, fix = (
            "a folder with a setup.py or a pyproject.toml",
            "give the folder that holds it",
        )
        raise ArgumentError(explain("there is nothing to build", expected, str(project), fix))
    nearest = next(each for each in (output, *output.parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        what, expected = "the wheel has nowhere to go", "a folder that you can write"
        raise ArgumentError(explain(what, expected, str(nearest), "give another with -o"))
    architectures = _architectures.asked_for(architectures) or _architectures.common()
    _native.require_architectures(architectures)
    os.environ[_architectures.VARIABLE] = " ".join(architectures)
    try:
        with tempfile.TemporaryDirectory(prefix="cukiln-") as folder:
            wheel = _build_copy(project, Path(folder).resolve())
            write_whole(output / wheel.name, wheel.read_bytes())
    except OSError as error:
        what, expected = "cannot copy the project or its wheel", "readable files, and room for them"
        fix = "move that file out of the project, or set TMPDIR to a larger folder"
        raise Error(explain(what, expected, str(error), fix)) from None
    return output / wheel.name
