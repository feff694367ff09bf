import pickle
import pickletools
from importlib import resources
from pathlib import Path

import pytest

import cukiln
from processes import run_python


def test_importing_patches_nothing_and_starts_nothing():
    result = run_python("""
        import sys, torch
        owners = [torch, torch.Tensor, torch.jit, torch.autograd.Function, torch.nn.Module]
        before, modules = [dict(vars(owner)) for owner in owners], set(sys.modules)
        import cukiln
        print(all(v is vars(o)[k] for o, was in zip(owners, before) for k, v in was.items()))
        print([name for name in set(sys.modules) - modules if name.startswith("torch")])
        print(torch.cuda.is_initialized())
    """)
    assert result.stdout.splitlines() == ["True", "[]", "False"]


def test_pytorch_loads_its_libraries_before_the_native_module_does():
    result = run_python("""
        import sys
        sys.addaudithook(lambda event, values: event == "import" and print(values[0]))
        import cukiln
    """)
    names = result.stdout.split()
    assert names.index("torch._C") < names.index("cukiln._native")


def test_a_pytorch_that_is_too_old_is_named():
    result = run_python(
        """
        import sys, types
        sys.modules["torch"] = types.SimpleNamespace(__version__="2.9.1+cu128")
        import cukiln
        """,
        check=False,
    )
    assert "ImportError: this PyTorch is too old" in result.stderr
    assert "2.10 or later" in result.stderr


def test_type_hints_are_shipped():
    package = resources.files("cukiln")
    assert (package / "py.typed").is_file()
    assert (package / "_native.pyi").is_file()


def test_the_version_is_the_projects():
    project = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    assert f'\nversion = "{cukiln.__version__}"\n' in project


@pytest.mark.parametrize(
    "name",
    [
        "cukiln._autotune.autotune",
        "cukiln._debug.debug",
        "cukiln._devices.synchronize",
        "cukiln._kernel.Binary",
        "cukiln._module.kernel",
        "cukiln._module.load",
        "cukiln._module.module",
        "cukiln._sizes.cdiv",
        "cukiln._stored.restore_kernel",
        "cukiln._stored.restore_module",
        "cukiln._stored.restore_tuned",
        "cukiln._trace.trace",
        "cukiln.compat.cupy._raw.RawKernel",
        "cukiln.compat.cupy._raw.RawModule",
        "cukiln.ops._correlation.correlation",
    ],
)
def test_a_name_that_a_pickle_may_hold_stays_where_it_is(name):
    module, _, last = name.rpartition(".")
    pickled = f"c{module}\n{last}\n.".encode()
    assert pickletools.optimize(pickle.dumps(pickle.loads(pickled), 0)) == pickled
