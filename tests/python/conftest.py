import itertools
import os
import shutil
import tempfile

import pytest
import torch

import cukiln

ARCHITECTURES = ("sm_75", "sm_90", "sm_100")


def pytest_addoption(parser):
    parser.addoption(
        "--no-cross-compile", action="store_true", help="with no GPU, compile no kernel for one"
    )
    parser.addoption("--programs", type=int, default=12, help="random sources to try against nvcc")


def pytest_configure(config):
    config.pluginmanager.import_plugin("slow_tests")
    if os.environ.get("STRICT"):
        config.pluginmanager.import_plugin("no_skips")
    # Inductor would spend up to a minute in each process on finding the CPU's vector instructions.
    os.environ.setdefault("TORCHINDUCTOR_VEC_ISA_OK", "0")
    # A cache of the run's own, so that every kernel is really compiled.
    if "CUKILN_CACHE_DIR" not in os.environ:
        os.environ["CUKILN_CACHE_DIR"] = folder = tempfile.mkdtemp(prefix="cukiln-tests-")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    if item.get_closest_marker("torchscript") and not hasattr(torch.jit, "trace"):
        pytest.skip("this PyTorch has no TorchScript")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """Each backend in turn."""
    return torch.device("cuda", 0) if request.param == "cuda" else torch.device("cpu")


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


_modules = []
_make_module = cukiln.Module.__init__


def _note_module(self, native):
    _make_module(self, native)
    _modules.append([native, 0])


cukiln.Module.__init__ = _note_module


@pytest.fixture(autouse=True)
def _cross_compile(request):
    """With no GPU, NVRTC at least compiles every kernel that a test ran on both backends."""
    made_before = len(_modules)
    yield
    kernels = []
    for entry in _modules:
        instances = entry[0].instances()
        if len(instances) > entry[1]:
            kernels += instances
            entry[1] = len(instances)
    del _modules[made_before:]
    wanted = "device" in request.fixturenames and not torch.cuda.is_available()
    wanted &= not request.config.getoption("--no-cross-compile")
    if wanted and not request.node.get_closest_marker("no_cross_compile"):
        for kernel, arch in itertools.product(kernels, ARCHITECTURES):
            assert kernel.compile(arch)[0].startswith(b"\x7fELF")
