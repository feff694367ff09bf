"""Has setuptools build with cukiln, tag the wheel for any Python, and depend on cukiln."""

import platform
from typing import Any

import setuptools

from .. import __version__
from ._extensions import BuildExtension, is_portable

_setup = setuptools.setup


def setup(**attributes: Any) -> Any:
    """As `setuptools.setup`."""
    base: Any = attributes.pop("distclass", setuptools.Distribution)

    class Distribution(base):  # type: ignore[misc]
        def parse_config_files(self, *values: Any, **named: Any) -> None:
            # Those files overrule the arguments.
            super().parse_config_files(*values, **named)
            _adopt(self)

    return _setup(distclass=Distribution, **attributes)


def _adopt(distribution: Any) -> None:
    portable = [*map(is_portable, distribution.ext_modules or ())]
    if not any(portable):
        return
    required = [*(distribution.install_requires or ()), f"cukiln>={__version__}"]
    distribution.install_requires = distribution.metadata.install_requires = required
    commands = distribution.cmdclass = {**distribution.cmdclass}
    if not issubclass(commands.get("build_ext", object), BuildExtension):
        commands["build_ext"] = BuildExtension
    # A project's own often downloads a wheel that nvcc built.
    commands.pop("bdist_wheel", None)
    if all(portable):
        commands["bdist_wheel"] = _for_any_python(distribution.get_command_class("bdist_wheel"))


def _for_any_python(command: Any) -> Any:
    class bdist_wheel(command):  # type: ignore[misc]
        def get_tag(self) -> tuple[str, str, str]:
            library, version = platform.libc_ver()
            system = f"manylinux_{version.replace('.', '_')}" if library == "glibc" else "linux"
            return "py3", "none", f"{system}_{platform.machine()}"

    return bdist_wheel
