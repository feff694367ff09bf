"""A kernel, as users hold it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, cast

from . import _graphs, _native
from ._errors import ArgumentError, explain
from ._torch import dynamo, embedding, making
from ._torch.devices import DeviceLike, DType
from ._torch.dynamo import is_dynamo_compiling

if TYPE_CHECKING:
    from ._module import Module

TemplateArgument = DType | int | bool | str


class Binary(NamedTuple):
    """A kernel compiled for one GPU architecture."""

    cubin: bytes
    ptx: str
    log: str
    registers: int
    shared_bytes: int

    def __repr__(self) -> str:
        return (
            f"<cukiln.Binary of {len(self.cubin)} bytes, {self.registers} registers, "
            f"{self.shared_bytes} shared bytes>"
        )


class Kernel:
    """One `__global__` function. Get it from `cukiln.kernel` or from a `Module`.

    It never changes, and any thread may launch it.
    """

    __module__ = "cukiln"

    def __init__(self, native: _native.Kernel, module: "Module") -> None:
        self._native = native
        self._module = module
        self._token = dynamo.register(self)

    @property
    def name(self) -> str:
        """The kernel's name, with its namespaces."""
        return self._native.name

    @property
    def module(self) -> "Module":
        """The module that holds the kernel and its globals."""
        return self._module

    def __getitem__(self, subscript: Any) -> Callable[..., None]:
        """`k[grid, block](*args)` or `k[grid, block, shared_bytes](*args)` launches the kernel.

        `grid` and `block` are an int or up to three. Arguments go by position or by name.
        """
        if is_dynamo_compiling():
            return dynamo.Launcher(self._token, subscript, False)
        return self._native[subscript]

    def over(self, n: Any, block: Any = 256) -> Callable[..., None]:
        """`k.over(n)(*args)` launches at least `n` threads. Both may be up to three ints."""
        if is_dynamo_compiling():
            return dynamo.Launcher(self._token, (n, block), True)
        return self._native.over((n, block))

    def _launcher(self, subscript: Any, over: bool) -> Callable[..., None]:
        return self._native.over(subscript) if over else self._native[subscript]

    def specialize(self, /, *values: TemplateArgument, **named: TemplateArgument) -> "Kernel":
        """This kernel with template arguments: each a dtype, int, bool or C++ text."""
        if is_dynamo_compiling() and (
            made := making.call(self._token, "specialize", values, named)
        ):
            return cast("Kernel", made)
        return Kernel(self._native.specialize(*_graphs.constant((values, named))), self._module)

    def configure(
        self,
        *,
        writes: Sequence[str] | None = None,
        strided: Sequence[str] | None = None,
        device: DeviceLike | None = None,
        cooperative: bool | None = None,
        cluster: int | Sequence[int] | None = None,
        max_child_launches: int | None = None,
        overlap: bool | None = None,
    ) -> "Kernel":
        """This kernel with other settings. What is left out stays as it was.

        Args:
            writes: The pointers and views that it writes. By default, its compiled code tells.
            strided: The pointers that may take a tensor which is not contiguous.
            device: Where a launch with no tensor goes.
            cooperative: By default, a launch is cooperative if the kernel waits for its grid.
            cluster: The blocks of a thread block cluster.
            max_child_launches: How many launches from inside the kernel may be pending at once.
            overlap: Whether a launch may start before the kernel in front of it has ended.
        """
        settings = {
            "writes": writes,
            "strided": strided,
            "device": device,
            "cooperative": cooperative,
            "cluster": cluster,
            "max_child_launches": max_child_launches,
            "overlap": overlap,
        }
        if is_dynamo_compiling() and (made := making.call(self._token, "configure", (), settings)):
            return cast("Kernel", made)
        return Kernel(self._native.configure(_graphs.constant(settings)), self._module)

    def compile(self, arch: str = "sm_90") -> Binary:
        """Compile now, for "cpu" or for a GPU architecture. That needs NVRTC, but no GPU."""
        return Binary(*self._native.compile(arch))

    def occupancy(
        self, block: int | Sequence[int], shared_bytes: int = 0, device: DeviceLike | None = None
    ) -> int:
        """How many such blocks one multiprocessor of `device` holds at once. On the CPU, 1."""
        if is_dynamo_compiling() and (
            found := making.call(self._token, "_occupancy", (block, shared_bytes, device), {})
        ):
            return cast(int, found[0])
        return self._occupancy(block, shared_bytes, device)[0]

    def _occupancy(self, block: Any, shared_bytes: Any, device: Any) -> tuple[int]:
        return (self._native.occupancy(*_graphs.constant((block, shared_bytes, device))),)

    def __call__(self, *arguments: object, **named: object) -> NoReturn:
        raise ArgumentError(
            explain(
                f"{self.name}() needs a grid and a block",
                "k[grid, block](...) or k.over(n)(...)",
                "k(...)",
                "say how many threads to launch",
            )
        )

    def __reduce__(self) -> tuple[Any, ...]:
        recipe = _native.store_kernel(self._native, embedding.architectures())
        return restore_kernel, (self._module, recipe)

    def __copy__(self) -> "Kernel":
        return self

    def __deepcopy__(self, memo: object) -> "Kernel":
        """Like a function, a kernel is its own copy."""
        return self

    # Python would otherwise iterate through __getitem__, for ever.
    __iter__ = None

    def __repr__(self) -> str:
        return f"<cukiln.Kernel {self.name}>"


def restore_kernel(module: "Module", recipe: str) -> Kernel:
    return Kernel(_native.restore_kernel(module._native, recipe), module)


restore_kernel.__module__ = "cukiln._stored"
