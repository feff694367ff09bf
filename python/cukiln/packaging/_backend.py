"""The hooks that pip calls: setuptools' own, run in cukiln's surroundings."""

from collections.abc import Callable
from typing import Any

from . import _architectures


def _hook(name: str) -> Callable[..., Any]:
    def hook(*values: Any, **named: Any) -> Any:
        from setuptools import build_meta  # A setup.py that imports this package needs neither.

        from . import _surroundings

        with _surroundings.for_setup(_architectures.for_this_build()):
            # It lets setup.py import its neighbours, as `python setup.py` does.
            return getattr(build_meta.__legacy__, name)(*values, **named)

    hook.__name__ = hook.__qualname__ = name
    return hook


build_editable = _hook("build_editable")
build_sdist = _hook("build_sdist")
build_wheel = _hook("build_wheel")
get_requires_for_build_editable = _hook("get_requires_for_build_editable")
get_requires_for_build_sdist = _hook("get_requires_for_build_sdist")
get_requires_for_build_wheel = _hook("get_requires_for_build_wheel")
prepare_metadata_for_build_editable = _hook("prepare_metadata_for_build_editable")
prepare_metadata_for_build_wheel = _hook("prepare_metadata_for_build_wheel")
