"""Makes .venv, installs what a make target needs and lacks, and builds cukiln into it."""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from environment import ROOT, Environment

VENV = Environment(ROOT / ".venv")
NEWEST = Environment(ROOT / "build" / "newest")
WHEELS = ROOT / "build" / "wheel"
LIBRARIES = ROOT / "build" / "libraries"

TORCH = os.environ.get("TORCH") or "torch>=2.10"
BUILD = [TORCH, "numpy", "scikit-build-core>=1.0,<2", "nanobind>=3.0,<4"]
TEST = ["pillow", "pytest", "pytest-xdist", "hypothesis", "onnx", "setuptools>=74.1"]
CUTLASS = "nvidia-cutlass==4.2.0.0"
# Pinned, as each release formats and warns a little differently.
LINTERS = ["clang-format==21.1.8", "clang-tidy==21.1.6", "ruff==0.17.8", "mypy==2.5.0"]
NEEDS = {
    "demo": ["pillow"],
    "test": TEST,
    "newest": [],
    "wheel": ["auditwheel", "patchelf"],
    "lint": TEST + LINTERS,
}

# Compiles only where NVRTC and all the headers that the tests use are installed.
HEADER_PROBE = """
import cukiln
cukiln.kernel('''
#include <cooperative_groups.h>
#include <curand_kernel.h>
#include <mma.h>
__global__ void k() { namespace a = cooperative_groups; namespace b = nvcuda::wmma; }
''').compile()
"""


def has_usable_torch() -> bool:
    try:
        major, minor = metadata.version("torch").split(".")[:2]
    except metadata.PackageNotFoundError:
        return False
    return (int(major), int(minor)) >= (2, 10)


def build_tools() -> list[str]:
    tools = [tool for tool in ("cmake", "ninja") if shutil.which(tool) is None]
    has_json = Path("/usr/include/nlohmann/json.hpp").exists()
    return tools if has_json else [*tools, "nlohmann-json==3.12.0"]


def build_wheel(with_tests: bool) -> Path:
    """Compiles only what has changed since the last time."""
    print("Building cukiln; the first time takes a few minutes.", flush=True)
    shutil.rmtree(WHEELS, ignore_errors=True)
    options = {"CUKILN_TESTS": with_tests, "CUKILN_WERROR": bool(os.environ.get("STRICT"))}
    VENV.pip(
        *("wheel", "--quiet", "--no-build-isolation", "--no-deps", f"--wheel-dir={WHEELS}", "."),
        "--config-settings=build-dir=build/package",
        *(f"--config-settings=cmake.define.{name}={int(on)}" for name, on in options.items()),
    )
    (wheel,) = WHEELS.iterdir()
    return wheel


def install_cuda_headers(environment: Environment) -> None:
    if environment.python("-c", HEADER_PROBE, check=False).returncode == 0:
        return
    cuda = environment.python("-c", "import torch; print(torch.version.cuda)", check=False).stdout
    environment.install(["cukiln[cu12]" if cuda.startswith(b"12") else "cukiln[cu13]"])


def install_cutlass() -> None:
    """Only its headers are needed, and none of the packages that it depends on."""
    if not (LIBRARIES / "cutlass_library").is_dir():
        VENV.pip("install", "--quiet", "--no-deps", f"--target={LIBRARIES}", CUTLASS)


def main(target: str) -> None:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("cukiln needs Python 3.10 or later: make PYTHON=python3.12 ...")
    VENV.create(borrows=has_usable_torch())
    if target == "tools":
        VENV.install(build_tools() or ["pip"])
        return
    VENV.install(BUILD + build_tools() + NEEDS[target])
    wheel = build_wheel(with_tests=target != "demo")
    environment = NEWEST if target == "newest" else VENV
    if target == "newest":
        NEWEST.create(borrows=False)
        NEWEST.pip("install", "--quiet", "--upgrade", "torch", "numpy", *TEST)
    environment.pip("install", "--quiet", "--no-deps", "--force-reinstall", str(wheel))
    if target in ("test", "newest"):
        install_cuda_headers(environment)
    if target == "test":
        install_cutlass()


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except subprocess.CalledProcessError as error:
        sys.exit(f"This failed, for the reason above: {' '.join(error.cmd)}")
