"""Arithmetic on sizes, which may be symbolic or traced."""

from typing import Any


def cdiv(a: Any, b: Any) -> Any:
    """`a / b` rounded up, for a positive `b`: of ints, and of symbolic and traced sizes."""
    if type(a) is not int or type(b) is not int:
        from ._torch.script import tracer  # Not at the top, to keep `import cukiln` short.

        if tracer.is_tracing() and all(
            type(size) is int or tracer.is_size(size) for size in (a, b)
        ):
            return tracer.cdiv(a, b)
    return (a + b - 1) // b
