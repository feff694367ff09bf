"""`cukiln.embed`"""

import contextlib
from collections.abc import Iterator

from . import _native
from ._errors import ArgumentError, explain
from ._torch import embedding


@contextlib.contextmanager
def embed(*architectures: str) -> Iterator[None]:
    """Has the traces, exports and pickles that this thread makes inside it carry their binaries.

    Args:
        architectures: What they are to run on with no compiler: "sm_80", "sm_90", "cpu".
    """
    for each in architectures:
        if not isinstance(each, str):
            fix = 'write cukiln.embed("sm_80", "sm_90")'
            raise ArgumentError(explain("that is no architecture", "a str", repr(each), fix))
    _native.require_architectures(architectures)
    outer = embedding.CURRENT.set(embedding.Embedding(architectures))
    try:
        yield
    finally:
        embedding.CURRENT.reset(outer)
