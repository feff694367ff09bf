"""What a project, or the machine that builds it, may have that a wheel's build must cope with."""

import os
import platform
import signal
import zipfile

import pytest

from shipping_cases import files_in, run_bare, run_module, unpack

pytestmark = pytest.mark.slow

BINDING = """
int from_cuda();
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("macros", [] { return std::tuple(OF_HOST, from_cuda()); });
#ifdef __AVX512F__
  m.attr("is_native") = true;
#endif
}"""
SETUP = """
import os, signal, torch
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
extensions = [CUDAExtension("made", ["binding.cpp", "part.cu"], extra_compile_args={"cxx": ["-march=native"]})]
%s
setup(name="made", version="1", ext_modules=extensions, cmdclass={"build_ext": BuildExtension})
"""
MACROS = {"CFLAGS": "-specs=none -D OF_HOST=3", "NVCC_APPEND_FLAGS": "-ccbin=g++ -DOF_CUDA=4"}


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    (folder / "binding.cpp").write_text(BINDING)
    (folder / "part.cu").write_text("int from_cuda() { return OF_CUDA; }")
    return folder


def build(project, lines, *words, env=None, check=True):
    if lines is not None:
        (project / "setup.py").write_text(SETUP % lines)
    words = words or ("-o", project.parent / "dist", "--arch", "cpu")
    return run_module("cukiln", "build", project, *words, env=MACROS | (env or {}), check=check)


def test_the_environments_macros_count_and_the_builders_processor_does_not(project, tmp_path):
    site = unpack(build(project, "").stdout.strip(), tmp_path / "site")
    code = "import made; print(made.macros(), hasattr(made, 'is_native'))"
    assert run_bare(code, site).stdout == "(3, 4) False\n"
    library = (site / "made.so").read_bytes()
    assert b"-march=native" not in library
    assert platform.machine() != "x86_64" or b"-march=x86-64-v3" in library


def test_no_link_leads_a_write_back_into_the_project(project, tmp_path):
    (project / "version.txt").write_text("0")
    (project / "absolute").symlink_to(project / "version.txt")
    (project / "around").symlink_to("../project/version.txt")
    (project / "above").symlink_to(tmp_path)
    (project / "dangling").symlink_to("nowhere")
    (tmp_path / "beside").symlink_to(project)
    (tmp_path / "notes").write_text("read")
    (project / "outside").symlink_to("../notes")
    os.mkfifo(project / "pipe")
    lines = """
for path in ("absolute", "around", "above/project/version.txt", "../beside/version.txt"):
    open(path, "a").write("1")
assert [open(path).read() for path in ("version.txt", "outside")] == ["01111", "read"]"""
    build(project, lines)
    assert (project / "version.txt").read_text() == "0"


def test_setup_py_may_ask_about_each_gpu(project, tmp_path):
    lines = """
second = torch.cuda.get_device_properties(1)
assert (torch.cuda.device_count(), second.major, second.minor) == (2, 9, 0)
assert torch.cuda.get_device_name(1) == second.name"""
    result = build(project, lines, "-o", tmp_path / "dist", "--arch", "sm_80,sm_90 cpu")
    assert "building made for sm_80, sm_90, cpu" in result.stderr


def test_an_optional_extension_that_fails_is_left_out(project):
    (project / "broken.cu").write_text("PYBIND11_MODULE(broken, m) { typo(); }")
    result = build(project, 'extensions += [CUDAExtension("broken", ["broken.cu"], optional=True)]')
    assert "the optional extension 'broken' is left out" in result.stderr
    with zipfile.ZipFile(result.stdout.strip()) as wheel:
        assert [name for name in wheel.namelist() if name.endswith(".so")] == ["made.so"]


def test_a_project_needs_no_setup_py(project, tmp_path):
    (project / "pyproject.toml").write_text("""
    [project]
    name = "made"
    version = "1"
    [tool.setuptools]
    ext-modules = [{name = "made", sources = ["binding.cpp", "part.cu"]}]""")
    site = unpack(build(project, None).stdout.strip(), tmp_path / "site")
    assert run_bare("import made; print(made.macros())", site).stdout == "(3, 4)\n"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('extensions[0].libraries += ["z"]', "cannot apply the flag -lz\n  fix:      name that"),
        ('extensions[0].sources += ["lost.cu"]', "no readable file at {}/lost.cu"),
    ],
)
def test_an_error_names_the_real_project(project, lines, message):
    error = build(project, lines, check=False).stderr
    assert message.format(project) in error
    assert "Traceback" not in error


def test_a_bad_option_is_refused_before_the_build(project):
    error = build(project, "print('ran')", "-o", project / "part.cu" / "dist", check=False).stderr
    assert "cukiln: the wheel has nowhere to go" in error
    assert "ran" not in error.split()
    stale = {"TORCH_CUDA_ARCH_LIST": "3.5", "CUKILN_ARCH": None}
    error = build(project, "", "-o", project.parent, env=stale, check=False).stderr
    assert "cukiln: TORCH_CUDA_ARCH_LIST: NVRTC" in error


def test_ctrl_c_is_no_fault_of_the_project(project, tmp_path):
    lines = """
signal.signal(signal.SIGINT, signal.default_int_handler)
BuildExtension.run = lambda self: signal.raise_signal(signal.SIGINT)"""
    (project / "setup.py").write_text(SETUP % lines)
    before = files_in(project)
    result = build(project, None, check=False)
    assert result.returncode == 128 + signal.SIGINT
    assert result.stderr.endswith("cukiln: interrupted, and no wheel was made\n")
    assert files_in(project) == before
    assert not (tmp_path / "dist").exists()


def test_half_an_adoption_is_refused(project, tmp_path):
    (project / "setup.py").write_text(
        (SETUP % "").replace("torch.utils.cpp_extension", "cukiln.packaging")
    )
    offline = ("--no-build-isolation", "--no-deps", "--no-index", "-w", tmp_path)
    result = run_module("pip", "wheel", *offline, project, env=MACROS, check=False)
    assert "import setup from cukiln.packaging too" in result.stdout + result.stderr
    assert not [*tmp_path.glob("*.whl")]
