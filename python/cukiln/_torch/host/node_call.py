"""A `cukiln::call` node while its graph is being made: its recipe, and its inputs."""

import hashlib
import json
import os
from dataclasses import dataclass
from typing import Any

import torch

from ... import _native
from .. import private
from ..tensors import Tensor
from . import node
from .operands import Writer, name_of

# What tells apart two libraries of one source, which may each have variables of their own.
_identities: dict[_native.HostLibrary, str] = {}
_recipes: dict[tuple[Any, str, str], str] = {}


def recipe_for(library: _native.HostLibrary | None, name: str, plan: dict[str, Any]) -> str:
    """PyTorch copies a string for each call, so only an export gets more than its identity."""
    text = json.dumps(plan, separators=(",", ":"))
    is_saved = private.is_exporting()
    if not is_saved and (library, name, text) in _recipes:
        return _recipes[library, name, text]
    if library is None:
        recipe = "backward:" + hashlib.sha256(text.encode()).hexdigest()
    else:
        has_state = library.state or library.has_variables
        identity = _identities.setdefault(library, os.urandom(12).hex()) if has_state else ""
        recipe = library.recipe(name, identity, text)
    _recipes[library, name, text] = node.add(recipe, node.Node(library, name, plan))
    return recipe if is_saved else _recipes[library, name, text]


@dataclass
class NodeCall:
    """The inputs of a node, for `effects` and `views` too."""

    recipe: str
    sizes: list[Any]
    reads: list[Tensor]
    writes: list[Tensor]

    @property
    def device(self) -> torch.device:
        return next((each.device for each in (*self.writes, *self.reads)), torch.device("cpu"))

    def has_side_effect(self) -> bool:
        return bool(node.find(self.recipe).plan.get("has_effect"))

    def has_room(self, writes: int) -> bool:
        return True

    def add_views(self, views: list[tuple[int, int, torch.dtype, Any]]) -> None:
        found, writer = node.find(self.recipe), Writer(sizes=self.sizes)
        keys = ("offset", "shape", "strides", "base_strides")
        described = [
            {"write": slot, "base": base, "dtype": name_of(dtype)}
            | dict(zip(keys, writer.operand(layout), strict=True))
            for slot, base, dtype, layout in views
        ]
        plan = found.plan | {"views": [*described, *found.plan.get("views", ())]}
        self.recipe = recipe_for(found.library, found.name, plan)
