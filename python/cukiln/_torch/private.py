"""Every private name of PyTorch's Python side that cukiln uses. `src/torch/shortcuts.cpp` has those
of libtorch.

A later PyTorch may lack any of them. One that an eager launch asks for therefore has a substitute.
Any other becomes a `Missing`, and the feature that needs it says so when it is used.
"""

import contextlib
import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import torch

from .._errors import Error, explain


class Missing:
    """Stands for a name that this PyTorch lacks, and raises at any use."""

    def __init__(self, name: str, feature: str) -> None:
        self._name = name
        self._feature = feature

    def __call__(self, *arguments: object, **named: object) -> NoReturn:
        raise Error(
            explain(
                f"cukiln cannot support {self._feature} with this PyTorch",
                f"a PyTorch that has {self._name}",
                f"PyTorch {torch.__version__}, which does not",
                "install a newer cukiln or an older PyTorch; plain launches work as they are",
            )
        )

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        self()

    def __bool__(self) -> bool:
        return False


def require(found: Any) -> Any:
    """`found`, for a use that a `Missing` would not notice."""
    return found() if isinstance(found, Missing) else found


# Each name that was asked for, and what needs it.
FEATURES: dict[str, str] = {}


def _find(name: str, feature: str, substitute: Any = None) -> Any:
    FEATURES[name] = feature
    try:
        return operator.attrgetter(name.removeprefix("torch."))(torch)
    except AttributeError:
        return Missing(name, feature) if substitute is None else substitute


def _getter(name: str, feature: str, substitute: Any = None) -> Callable[[torch.Tensor], Any]:
    """A function that reads this attribute of a tensor."""
    found = _find(f"torch.Tensor.{name}", feature, substitute)
    if found is substitute or isinstance(found, Missing):
        return found
    return operator.attrgetter(name)


# Eager launches.

_EAGER = "eager launches"
base = _getter("_base", _EAGER, lambda tensor: None)
address_of_implementation = _getter("_cdata", _EAGER, lambda tensor: 0)
is_zero_tensor = _find("torch.Tensor._is_zerotensor", _EAGER, lambda tensor: False)
parse_dispatch_key = _find("torch._C._dispatch_key_parse", _EAGER)
is_key_included = _find("torch._C._dispatch_tls_is_dispatch_key_included", _EAGER)
is_tracing = _find("torch._C._is_tracing", _EAGER, getattr(torch.jit, "is_tracing", lambda: False))
is_any_autocast_enabled = _find("torch._C._is_any_autocast_enabled", _EAGER, lambda: True)
keep_gpu_busy = _find("torch.cuda._sleep", _EAGER, lambda cycles: None)

# The name, in `torch.autograd.forward_ad`, of a number that is negative while no tensor is dual.
DUAL_LEVEL = "_current_level"


def has_own_dispatch(tensor: torch.Tensor) -> bool:
    """Whether its class takes over PyTorch's operators, as one that wraps other tensors does."""
    return type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__


# Host code.

without_function_overrides = _find(
    "torch._C.DisableTorchFunction", "host code on tensor subclasses"
)

_OPERATORS = "operators that host code defines or calls"
_KEYS = "host code that leaves out a dispatch key"
below_autograd = _find("torch._C._AutoDispatchBelowAutograd", _KEYS)
below_views = _find("torch._C._AutoDispatchBelowADInplaceOrView", _KEYS)
_KeyGuard = _find("torch._C._ExcludeDispatchKeyGuard", _KEYS)
_KeySwitch = _find("torch._C._SetExcludeDispatchKeyGuard", _KEYS)
_Key = _find("torch._C.DispatchKey", _KEYS)
_KeySet = _find("torch._C.DispatchKeySet", _KEYS)
destroy_library = _find("torch.library.Library._destroy", _OPERATORS)
schema_of = operator.attrgetter("_schema")


def without_key(name: str) -> Any:
    return _KeyGuard(_KeySet(parse_dispatch_key(name)))


@contextlib.contextmanager
def with_autograd() -> Iterator[None]:
    """Under a dispatch mode, as in a compiled graph's first run, an operator's kernel has none."""
    with _KeySwitch(_Key.AutogradFunctionality, False), _KeySwitch(_Key.ADInplaceOrView, False):
        yield


def has_fake_function(overload: Any) -> bool:
    """Whether `torch.library.register_fake` has given it one."""
    return (
        torch._library.simple_registry.singleton.find(overload.name()).fake_impl.kernel is not None
    )


def key_of_storage(tensor: torch.Tensor) -> int:
    return int(tensor.untyped_storage()._cdata)


_HOST_GRAPHS = "host functions in graphs"
_FAKE = "torch._subclasses.fake_tensor"
FakeMode = _find(f"{_FAKE}.FakeTensorMode", _HOST_GRAPHS)
without_modes = _find("torch.utils._python_dispatch._disable_current_modes", _HOST_GRAPHS)
# What an operator on fake tensors raises where it needs their values.
NEEDS_DATA = tuple(
    found
    for name in ("DataDependentOutputException", "DynamicOutputShapeException")
    if (found := _find(f"{_FAKE}.{name}", _HOST_GRAPHS))
)

# Autograd.

SingleLevelFunction = _find(
    "torch.autograd.function._SingleLevelFunction", "cukiln.trace and torch.func.grad"
)
is_forward_ad_enabled = _find("torch._C._is_fwd_grad_enabled", "a strict torch.export")


def quick_apply(function: type[torch.autograd.Function]) -> Callable[..., Any]:
    """`function.apply`, less its Python wrapper for `torch.func`."""
    if not SingleLevelFunction:
        return function.apply
    return super(SingleLevelFunction, function).apply  # type: ignore[no-any-return]


# Graphs.

_GRAPHS = "torch.compile and torch.export"
is_alias_of = _find("torch._C._is_alias_of", "graphs")
is_fake = _find("torch._subclasses.fake_tensor.is_fake", _GRAPHS)
ModeKey = _find("torch._C._TorchDispatchModeKey", _GRAPHS)
dispatch_mode = _find("torch._C._get_dispatch_mode", _GRAPHS)
pre_dispatch_mode = _find("torch._ops._get_dispatch_mode_pre_dispatch", _GRAPHS)
TracingContext = _find("torch._guards.TracingContext", _GRAPHS)

# The attribute that holds what an operator calls.
OPERATOR_ENTRY = "_op"
# The dispatch key of a tensor that stands for zeros.
ZEROS_KEY = "ZeroTensor"


def mark_constant(function: Callable[..., Any]) -> None:
    """`torch.compiler.assume_constant_result`, without its slow import of Dynamo."""
    function._dynamo_marked_constant = True  # type: ignore[attr-defined]


def is_exporting() -> bool:
    # Dynamo takes is_exporting() for true under torch.compile too, but reads the flag behind it.
    return torch.compiler.is_exporting() and getattr(torch.compiler, "_is_exporting_flag", True)


def exported_tensors() -> Any:
    """The tensors that have a node in the graph that `torch.export` is making, as a mapping."""
    recorder = pre_dispatch_mode(ModeKey.PROXY)
    return {} if recorder is None else recorder.tracer.tensor_tracker


def break_graph(message: str) -> None:
    """Only for code that Dynamo traces. Under `fullgraph=True`, its error has this message."""
    torch._dynamo.graph_break(msg=message)


# Graphs with no mutation.

_FUNCTIONAL = "torch._subclasses.functional_tensor"
FunctionalMode = _find(f"{_FUNCTIONAL}.FunctionalTensorMode", _GRAPHS)
FunctionalTensor = _find(f"{_FUNCTIONAL}.FunctionalTensor", _GRAPHS)
# What a functional tensor stands for at this point, and whether it is no view of any kind.
value_in_graph = _find(f"{_FUNCTIONAL}.FunctionalTensor.from_functional", _GRAPHS)
replace_value = _find(f"{_FUNCTIONAL}.FunctionalTensor.replace_", _GRAPHS)
is_whole = _find(f"{_FUNCTIONAL}.FunctionalTensor.is_base_tensor", _GRAPHS)
inference_base = operator.attrgetter("_inference_mode_base")
# An operator that takes a list of tensors and does nothing, and that no pass deletes.
keep = _find("torch._prims._sink_tokens", "a launch with a side effect in a graph")

# The note on a node that tells AOTAutograd which of its two graphs may hold it.
SIDE = "partitioner_tag"
FORWARD_ONLY = "must_be_in_forward"
BACKWARD_ONLY = "must_be_in_backward"


def node_of(tensor: torch.Tensor) -> Any:
    """The node that a functional tensor stands for, or None while no graph is being made."""
    recorder = dispatch_mode(ModeKey.PROXY)
    found = recorder and recorder.tracer.tensor_tracker.get(value_in_graph(tensor))
    return found.proxy.node if found else None


def is_tracing_backward(graph: torch.fx.Graph) -> bool:
    """AOTAutograd puts that note on every node when the forward ends."""
    return bool(next(iter(graph.nodes)).meta.get(SIDE) == "is_forward")


# torch.func.

_FUNC = "torch.vmap and torch.func"
are_transforms_active = _find("torch._C._are_functorch_transforms_active", _FUNC, lambda: False)
is_transform_wrapper = _find(
    "torch._C._functorch.is_functorch_wrapped_tensor",
    _FUNC,
    lambda tensor: torch.func.debug_unwrap(tensor, recurse=False) is not tensor,
)
current_transform = _find(
    "torch._functorch.pyfunctorch.retrieve_current_functorch_interpreter", _FUNC
)
transform_level = _find("torch._C._functorch.maybe_get_level", _FUNC)
unwrap_batched = _find("torch._C._functorch._unwrap_batched", _FUNC)
unwrap_for_grad = _find("torch._C._functorch._unwrap_for_grad", _FUNC)
unwrap_functional = _find("torch._C._functorch._unwrap_functional_tensor", _FUNC)
unwrap_if_dead = _find("torch._C._functorch.unwrap_if_dead", _FUNC)
single_level_functions = _find(
    "torch._functorch.utils.enable_single_level_autograd_function", _FUNC
)

# The dispatch key at which a call meets the innermost transform.
TRANSFORM_KEY = "FuncTorchDynamicLayerFrontMode"
# A thread that has one of these keys has a tracer, a dispatch mode or a transform.
WATCHING_KEYS = ("Tracer", "Python", "PreDispatch", TRANSFORM_KEY)

# TorchScript.

_SCRIPT = "torch.jit.trace"
tracing_state = _find("torch._C._get_tracing_state", _SCRIPT)
set_tracing_state = _find("torch._C._set_tracing_state", _SCRIPT)
traced_value = _find("torch._C._get_value_trace", _SCRIPT)
set_traced_value = _find("torch._C._set_value_trace", _SCRIPT)
IntType = _find("torch._C.IntType", _SCRIPT)
ListType = _find("torch._C.ListType", _SCRIPT)
TensorType = _find("torch._C.TensorType", _SCRIPT)
