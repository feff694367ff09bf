"""What a launch's node becomes when a compiler takes the mutation out of a graph.

`torch.compile`, `run_decompositions` and AOTInductor all do that, to graphs of any age. PyTorch's
own rule does the work, once `views` and `effects` have given it a node that it gets right.
"""

from typing import Any

import torch

from . import private
from .operator import LIBRARY, SHAPES


def _functionalize(
    mode: Any, operator: Any, types: Any, arguments: tuple[Any, ...], named: dict[str, Any]
) -> Any:
    from . import effects, views  # Not at the top, to keep `import cukiln` short.
    from .recording import Call

    # Another subclass takes itself apart first, and the node then comes here again.
    if named or any(kind is not private.FunctionalTensor for kind in types):
        return mode.__torch_dispatch__(operator, types, arguments, named)
    call = Call.of(operator, arguments)
    with views.as_bases(mode, call), effects.in_turn(mode, call):
        mode.__torch_dispatch__(call.operator(), types, call.arguments(), {})
    return None


def register() -> None:
    for name, _, _ in SHAPES if private.FunctionalMode else []:
        torch.library.register_torch_dispatch(
            f"cukiln::{name}", private.FunctionalMode, _functionalize, lib=LIBRARY
        )
