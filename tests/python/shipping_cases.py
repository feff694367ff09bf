"""What the tests of wheels and of embedded binaries share."""

import zipfile
from pathlib import Path

import torch

from processes import run_python

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "package"
GOLDEN = ROOT / "tests" / "golden" / "binaries-1"
GPU = (
    "sm_{}{}".format(*torch.cuda.get_device_capability()) if torch.cuda.is_available() else "sm_90"
)
DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


def run_bare(code, folder, *arguments, env=None, check=True):
    """In `folder`, with no compiler on the path and an empty cache. It may compile nothing."""
    bare = {"PATH": folder, "CXX": None, "CUKILN_CACHE_DIR": folder / "empty", "CUKILN_LOG": 1}
    result = run_python(code, *arguments, env=bare | (env or {}), cwd=folder, check=check)
    assert "cukiln: compiled" not in result.stderr
    assert "in the cache" not in result.stderr
    return result


def run_module(*words, env=None, cwd=None, check=True):
    code = "import runpy, sys; del sys.argv[0]; runpy.run_module(sys.argv[0], run_name='__main__', alter_sys=True)"
    return run_python(code, *words, env=env, cwd=cwd, check=check)


def unpack(wheel, folder):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def files_in(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def flip_byte_after(data, mark, distance):
    at = data.rindex(mark) + distance
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
