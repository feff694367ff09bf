"""What pickles and wheels call to make their objects again. These names are part of the format."""

from ._autotune import restore_tuned
from ._host import restore_extension
from ._kernel import restore_kernel
from ._module import restore_module

__all__ = ["restore_extension", "restore_kernel", "restore_module", "restore_tuned"]
