"""`cukiln build`, and the two ways for an author to adopt it."""

import platform
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import cukiln
from processes import run_python
from shipping_cases import (
    DEVICES,
    EXAMPLE,
    GOLDEN,
    GPU,
    files_in,
    flip_byte_after,
    run_bare,
    run_module,
    unpack,
)

pytestmark = pytest.mark.slow

# As projects write it for PyTorch: it insists on a GPU and a toolkit, and reads around itself.
UNCHANGED = """
import subprocess, torch
from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension
from numbers_of_ours import TIMES

assert torch.cuda.is_available() and torch.cuda.get_device_capability() >= (7, 5)
assert b"release" in subprocess.check_output([CUDA_HOME + "/bin/nvcc", "-V"])
open("shipped/version.py", "w").write("made = True")
setup(
    name="shipped", version=open("../VERSION").read(), packages=["shipped"], package_data={"": ["*.so"]}, install_requires=["numpy"],
    ext_modules=[CUDAExtension("shipped._ops", ["operators.cu"], define_macros=[("TIMES", TIMES)],
                               extra_compile_args={"cxx": ["-O2"], "nvcc": ["-gencode=arch=compute_52,code=sm_52"]})],
    cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)},
)"""

USE_SHRINK = """
    import sys, torch, softshrink
    # With any Function written in Python, autograd's thread for the GPU may abort a process that ends at once.
    torch.autograd.set_multithreading_enabled(False)
    for device in sys.argv[1:]:
        for dtype in (torch.float32, torch.float64):
            x = torch.randn(1000, dtype=dtype, device=device, requires_grad=True)
            got, expected = softshrink.shrink(x, 0.25), torch.nn.functional.softshrink(x, 0.25)
            assert torch.equal(got, expected)
            weights = torch.randn_like(x)
            assert torch.equal(*(torch.autograd.grad(y, x, weights)[0] for y in (got, expected)))
"""

USE_OPERATORS = """
    for device in sys.argv[1:]:
        for dtype in (torch.float32, torch.float64):
            x = torch.randn(9, dtype=dtype, device=device)
            torch.ops.shipped.scale(y := x.clone(), 0.5)
            torch.testing.assert_close(y, 3 * x + 0.5)
        assert torch.ops.shipped.count() == 2
        x = torch.randint(9, (5000,), dtype=torch.int32, device=device)
        assert torch.equal(torch.ops.shipped.running_sum(x), x.cumsum(0).int())
"""


def build(project, output, *architectures, **settings):
    return run_module(
        "cukiln", "build", project, "-o", output, "--arch", *architectures, **settings
    )


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return Path(build(EXAMPLE, tmp_path_factory.mktemp("dist"), GPU, "cpu").stdout.strip())


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "a project's $(folder)"
    (folder / "shipped").mkdir(parents=True)
    (folder / "shipped" / "__init__.py").touch()
    (folder / "shipped" / "_ops.abi3.so").write_text("from an earlier build")
    (folder / "setup.py").write_text(UNCHANGED)
    (folder / "numbers_of_ours.py").write_text("TIMES = 3")
    (tmp_path / "VERSION").write_text("2.5")
    shutil.copy(Path(__file__).with_name("operators.cu"), folder)
    return folder


@pytest.mark.newest
def test_the_example_installs_and_runs_with_no_compiler(wheel, tmp_path):
    assert wheel.name.startswith("softshrink-1.0-py3-none-manylinux_")
    run_module("pip", "install", "--no-deps", "--no-index", "--target", tmp_path, wheel)
    assert run_bare(USE_SHRINK, tmp_path, *DEVICES).stderr.count("prebuilt") == 1 + 4 * len(DEVICES)
    assert f"Requires-Dist: cukiln>={cukiln.__version__}" in (
        tmp_path / "softshrink-1.0.dist-info/METADATA"
    ).read_text().replace(" >=", ">=")
    needed = subprocess.check_output(["ldd", tmp_path / "softshrink/_C.so"], text=True)
    assert not any(name in needed for name in ("torch", "c10", "python", "cuda", "not found"))


def test_a_wheels_functions_go_into_graphs(wheel, tmp_path):
    code = """
        import pickle, torch, softshrink
        assert pickle.loads(pickle.dumps(softshrink._C.forward)) is softshrink._C.forward
        class Model(torch.nn.Module):
            def forward(self, x):
                return softshrink.shrink(x.exp() - 1)
        graphs = [torch.compile(Model(), fullgraph=True, dynamic=True, backend="aot_eager")]
        for shapes in (None, [{0: torch.export.Dim.DYNAMIC}]):
            graphs.append(torch.export.export(Model(), (torch.randn(9),), dynamic_shapes=shapes).module())
        x = torch.randn(9)
        assert all(torch.equal(each(x), torch.nn.functional.softshrink(x.exp() - 1)) for each in graphs)
    """
    assert run_python(code, cwd=unpack(wheel, tmp_path)).returncode == 0


def test_a_damaged_binary_is_never_run_and_a_newer_format_is_named(wheel, tmp_path):
    library = unpack(wheel, tmp_path) / "softshrink/_C.so"
    whole = library.read_bytes()
    newer = whole.replace(
        f"cukiln-binaries 1 {cukiln.__version__}".encode(), b"cukiln-binaries 7 9.9.9"
    )
    for damaged, message in (
        (flip_byte_after(whole, b"\x7fELF", 500), "does not match its checksum: "),
        (flip_byte_after(whole, b" contents\n", 3), "an index that does not match"),
        (newer, 'pip install "cukiln>=9.9.9"'),
    ):
        library.write_bytes(damaged)
        assert message in run_bare(USE_SHRINK, tmp_path, "cpu", check=False).stderr


def test_an_unchanged_project_builds_and_stays_as_it_was(project, tmp_path):
    before = files_in(project)
    no_toolkit = {"CUDA_HOME": tmp_path / "none", "CUDA_VISIBLE_DEVICES": ""}
    wheel = build(project, tmp_path / "dist", GPU, "cpu", env=no_toolkit).stdout.strip()
    assert files_in(project) == before
    site = unpack(wheel, tmp_path / "site")
    assert "Requires-Dist: numpy" in (site / "shipped-2.5.dist-info/METADATA").read_text()
    assert (site / "shipped/version.py").exists()
    assert str(tmp_path).encode() not in (site / "shipped/_ops.so").read_bytes()
    for loading in (
        "import shipped._ops",
        "torch.ops.load_library('shipped/_ops.so')",
        "ThreadPoolExecutor().submit(torch.ops.load_library, 'shipped/_ops.so').result()",
    ):
        start = f"\n    import sys, torch\n    from concurrent.futures import ThreadPoolExecutor\n    {loading}"
        run_bare(start + USE_OPERATORS, site, *DEVICES)


def test_a_device_that_it_was_not_built_for_compiles_or_says_what_is_missing(project, tmp_path):
    site = unpack(build(project, tmp_path / "dist", GPU).stdout.strip(), tmp_path / "site")
    shutil.rmtree(project)
    code = "\n    import sys, torch, shipped._ops" + USE_OPERATORS
    error = run_bare(code, site, "cpu", check=False).stderr
    assert f"for cpu is not among the binaries that were built ahead (for {GPU})" in error
    assert "apt install g++" in error
    run_python(code, "cpu", cwd=site)


@pytest.mark.gpu
def test_the_driver_compiles_the_ptx_of_an_earlier_gpu(project, tmp_path):
    site = unpack(build(project, tmp_path / "dist", "sm_75").stdout.strip(), tmp_path / "site")
    result = run_bare("\n    import sys, torch, shipped._ops" + USE_OPERATORS, site, "cuda")
    assert "for sm_75 prebuilt" in result.stderr


def test_a_build_that_fails_or_is_killed_leaves_nothing(project, tmp_path):
    with (project / "operators.cu").open("a") as source:
        source.write(
            "template <class T> __global__ void k(T* x) { *x %= 2; }\nvoid f(float* x) { k<<<1, 1>>>(x); }\n"
        )
        source.write('TORCH_LIBRARY_FRAGMENT(shipped, m) { m.def("f", [] { f(nullptr); }); }')
    before = files_in(project)
    failed = build(project, tmp_path / "dist", GPU, check=False)
    assert failed.returncode == 1
    assert "Error building extension 'shipped._ops'" in failed.stderr
    assert "*x %= 2" in failed.stderr
    assert "Traceback" not in failed.stderr
    killer = tmp_path / "killer"
    killer.write_text("#!/bin/sh\nkill -9 $PPID\n")
    killer.chmod(0o755)
    killed = build(
        project, tmp_path / "dist", GPU, check=False, env={"CXX": killer, "TMPDIR": tmp_path}
    )
    assert killed.returncode == -signal.SIGKILL
    assert files_in(project) == before
    assert not (tmp_path / "dist").exists()


@pytest.mark.parametrize(
    ("setup", "architecture", "message"),
    [
        (None, "cpu", "a folder with a setup.py"),
        ("raise SystemExit(3)", "cpu", "setup.py made no wheel"),
        ("raise RuntimeError('never run')", "9.0", 'write "sm_86"'),
        (
            "import setuptools; setuptools.setup(name='plain', packages=[])",
            "cpu",
            "no extension to build",
        ),
    ],
)
def test_what_cannot_be_built_is_refused(tmp_path, setup, architecture, message):
    if setup:
        (tmp_path / "setup.py").write_text(setup)
    result = build(tmp_path, tmp_path / "dist", architecture, check=False)
    assert (result.returncode, message in result.stderr) == (1, True), result.stderr


def pip_install(*words):
    offline = ("--no-build-isolation", "--no-deps", "--no-index")
    run_module("pip", "install", *offline, *words, env={"CUKILN_ARCH": "cpu"})


def test_pip_takes_this_way_by_the_build_backend(project, tmp_path):
    (project / "pyproject.toml").write_text(
        '[build-system]\nrequires = ["cukiln"]\nbuild-backend = "cukiln.packaging"\n'
    )
    pip_install("--target", tmp_path / "site", project)
    run_bare("\n    import sys, torch, shipped._ops" + USE_OPERATORS, tmp_path / "site", "cpu")


def test_an_editable_install_builds_in_place_by_the_names_in_setup_py(tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "project")
    (project / "softshrink/_C.abi3.so").write_text("from an earlier build")
    pip_install("--prefix", tmp_path / "prefix", "-e", project)
    assert {each.name for each in project.glob("softshrink/_C*")} == {"_C.so", "_C.abi3.so.old"}
    (packages,) = (tmp_path / "prefix").glob("**/*-packages")
    run_bare(f"\n    import site; site.addsitedir({str(packages)!r})" + USE_SHRINK, tmp_path, "cpu")


@pytest.mark.newest
@pytest.mark.skipif(platform.machine() != "x86_64", reason="built for the PyTorch of x86-64")
def test_the_golden_wheel_runs(tmp_path):
    """It is of operators.cu, for the CPU and sm_75."""
    (wheel,) = GOLDEN.glob("*.whl")
    code = "\n    import sys, torch, shipped._ops" + USE_OPERATORS
    assert "prebuilt" in run_bare(code, unpack(wheel, tmp_path), *DEVICES).stderr
