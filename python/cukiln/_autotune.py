"""A kernel that tries its configs, and then launches the fastest."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, cast

from . import _graphs, _native
from ._errors import ArgumentError, explain
from ._kernel import Kernel
from ._torch import dynamo, making
from ._torch.dynamo import is_dynamo_compiling


def _resolved(value: Any, config: dict[str, Any]) -> Any:
    if isinstance(value, tuple):
        return tuple(_resolved(item, config) for item in value)
    return value(config) if callable(value) else value


class TunedKernel:
    """What `cukiln.autotune` returns. Any thread may launch it."""

    __module__ = "cukiln"

    def __init__(
        self, kernel: Kernel, configs: Sequence[Mapping[str, Any]], key: Sequence[str]
    ) -> None:
        from ._tuning import Tuning  # Not at the top, to keep `import cukiln` short.

        self._kernel = kernel
        self._configs = tuple(map(dict, configs))
        self._key = tuple(key)
        self._native = _native.Tuner(kernel._native, self._configs, self._key)
        self._tuning = Tuning(kernel._native, self._native, len(self._configs))
        # For each form of arguments with structs or lists, this kernel with that form.
        self._forms: dict[str, TunedKernel] = {}
        self._token = dynamo.register(self)

    @property
    def best(self) -> dict[tuple[Any, ...], dict[str, Any]]:
        """The winning config for each `(device, dtypes, key values)` that has been tuned."""
        tunings = [each._tuning for each in (self, *self._forms.copy().values())]
        return {
            case: dict(self._configs[index])
            for tuning in tunings
            for case, index in tuning.best.copy().items()
        }

    def __getitem__(self, subscript: Any) -> Callable[..., None]:
        """As for a `Kernel`. Grid, block and shared bytes may each be a function of the config."""
        if is_dynamo_compiling():
            return dynamo.Launcher(self._token, self._resolve(subscript), False)
        return functools.partial(self._launch, subscript, False)

    def over(self, n: Any, block: Any = 256) -> Callable[..., None]:
        """As for a `Kernel`. `n` and `block` may each be a function of the config."""
        if is_dynamo_compiling():
            return dynamo.Launcher(self._token, self._resolve((n, block)), True)
        return functools.partial(self._launch, (n, block), True)

    def _resolve(self, subscript: Any) -> tuple[Any, ...]:
        """The subscript under each config."""
        return tuple(_resolved(subscript, config) for config in self._configs)

    def _launch(self, subscript: Any, over: bool, /, *arguments: Any, **named: Any) -> None:
        if not named and self._launch_winner(subscript, over, arguments):
            return
        tuned, row = self._unfold(arguments, named)
        if row is arguments or not tuned._launch_winner(subscript, over, row):
            tuned._tuning.launch(self._resolve(subscript), over, row)

    def _launch_winner(self, subscript: Any, over: bool, arguments: tuple[Any, ...]) -> bool:
        return self._native.launch(self._configs, self._tuning.chosen, subscript, over, arguments)

    def _unfold(
        self, arguments: tuple[Any, ...], named: dict[str, Any]
    ) -> tuple["TunedKernel", tuple[Any, ...]]:
        native, form, row = self._kernel._native.unfold(arguments, named, False)
        if not form:
            return self, row
        if form not in self._forms:
            made = TunedKernel(Kernel(native, self._kernel.module), self._configs, self._key)
            self._forms.setdefault(form, made)
        return self._forms[form], row

    def _launcher(self, subscripts: tuple[Any, ...], over: bool) -> Callable[..., None]:
        """The slow way, given each config's subscript: a graph cannot hold the functions."""

        def launch(*arguments: Any, **named: Any) -> None:
            tuned, row = self._unfold(arguments, named)
            tuned._tuning.launch(subscripts, over, row)

        return launch

    def __call__(self, *arguments: object, **named: object) -> NoReturn:
        self._kernel(*arguments, **named)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_tuned, (self._kernel, self._configs, self._key)

    def __copy__(self) -> "TunedKernel":
        return self

    def __deepcopy__(self, memo: object) -> "TunedKernel":
        return self

    __iter__ = None

    def __repr__(self) -> str:
        return f"<cukiln.TunedKernel {self._kernel.name} with {len(self._configs)} configs>"


def restore_tuned(
    kernel: Kernel, configs: tuple[dict[str, Any], ...], key: tuple[str, ...]
) -> TunedKernel:
    return TunedKernel(kernel, configs, key)


restore_tuned.__module__ = "cukiln._stored"


def _tuned_for_graph(token: str, configs: Any, key: Any) -> TunedKernel:
    return autotune(dynamo.find(token), configs, key)


def autotune(
    k: Kernel, configs: Sequence[Mapping[str, Any]], key: Sequence[str] = ()
) -> TunedKernel:
    """`k`, made to time its configs at the first launch for each device, set of dtypes and key.

    Args:
        k: The kernel. Each config must give the same result.
        configs: Each entry is a template argument where `k` has one of that name, else a define.
        key: The parameters whose values, or for tensors whose shapes, call for another tuning.
    """

    def require(what: str, holds: bool, expected: str, value: object, fix: str) -> None:
        if not holds:
            got = f"{value!r}"[:200]
            raise ArgumentError(explain(f"autotune: {what} is not valid", expected, got, fix))

    require("the kernel", isinstance(k, Kernel), "a Kernel", k, "make one with cukiln.kernel")
    if is_dynamo_compiling() and (made := making.make(_tuned_for_graph, k._token, configs, key)):
        return cast(TunedKernel, made)
    listed = list(configs) if hasattr(configs, "__iter__") else [None]
    are_dicts = all(isinstance(config, Mapping) for config in listed)
    require("configs=", are_dicts, "a list of dicts", configs, 'write [{"TILE": 16}, {"TILE": 32}]')
    are_names = isinstance(key, list | tuple) and all(isinstance(name, str) for name in key)
    require("key=", are_names, "a list of parameters' names", key, 'write ["n"]')
    return TunedKernel(k, [_graphs.constant(dict(config or {})) for config in listed], key)
