"""The example project as a wheel: its build beside PyTorch's, and its first result."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from command import Options
from report import Report
from sections.embedded import ARCHITECTURE, DEVICE, first_results

PROJECT = Path(__file__).parents[2] / "examples" / "package"
OURS, THEIRS = "cukiln build", "pip wheel, with PyTorch's build"
CAPABILITIES = "8.0", "9.0"

FOR_PYTORCH = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="softshrink",
    packages=["softshrink"],
    ext_modules=[CUDAExtension("softshrink._C", ["csrc/bindings.cpp", "csrc/shrink.cu"])],
    cmdclass={"build_ext": BuildExtension},
)"""

FIRST_USE = """
import softshrink
result = softshrink.shrink(x)
"""


def build(folder: Path, words: list[str]) -> float:
    """Returns the seconds that it took, and leaves the wheel unpacked in `folder`."""
    project = shutil.copytree(PROJECT, folder / "project")
    (project / "setup.py").write_text(FOR_PYTORCH)
    (project / "pyproject.toml").unlink()
    variables = {
        "TORCH_CUDA_ARCH_LIST": ";".join(CAPABILITIES),
        "CUKILN_CACHE_DIR": f"{folder}/cache",
    }
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", *words],
        cwd=project,
        env=os.environ | variables,
        check=True,
        capture_output=True,
    )
    spent = time.perf_counter() - start
    (wheel,) = project.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return spent


def measure(report: Report, options: Options) -> None:
    architectures = {f"sm_{each.replace('.', '')}" for each in CAPABILITIES} | {ARCHITECTURE}
    commands = {
        OURS: ["cukiln", "build", ".", "--arch", *architectures],
        THEIRS: ["pip", "wheel", "--no-build-isolation", "--no-deps", "-w", "dist", "."],
    }
    with tempfile.TemporaryDirectory() as root:
        folders = {label: Path(root, str(index)) for index, label in enumerate(commands)}
        seconds = {label: [build(folders[label], words)] for label, words in commands.items()}
        table = report.add_table("wheel_build", "A wheel's build", "s", seconds)
        report.add_target("A wheel's build: cukiln / PyTorch", table.ratio(OURS, THEIRS), 1 / 5)
        # What nvcc built has no kernels for the CPU.
        runnable = folders if DEVICE == "cuda" else {OURS: folders[OURS]}
        samples = first_results(
            {
                label: (folder, "", FIRST_USE, "torch.nn.functional.softshrink(x)")
                for label, folder in runnable.items()
            },
            options,
        )
    table = report.add_table("wheel_first", "A wheel: import to first result", "ms", samples)
    report.add_target("A wheel's first result, ms", table.figures[OURS].median, 10)
