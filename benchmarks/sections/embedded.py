"""Models that carry their binaries: the first result, and a launch beside a plain model's."""

import contextlib
import functools
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

import cukiln
from command import Options
from peers import in_graphs
from report import Report
from sampling import host_microseconds, interleave
from sections.graph_time import CALLS, LAUNCHES, graph_loop
from workload import Unavailable, source

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
ARCHITECTURE = "sm_{}{}".format(*torch.cuda.get_device_capability()) if DEVICE == "cuda" else "cpu"

TIMED = """
import time, torch, cukiln
x = torch.randn(1024, device={device!r})
expected = {expected}
{before}
expected.sum().item()
start = time.perf_counter()
{use}
result[0].item()
print((time.perf_counter() - start) * 1e3)
assert torch.equal(result, expected)
"""

LAUNCH_PICKLE = """
add = pickle.loads(open("add.pickle", "rb").read())
add[4, 256](result := torch.empty_like(x), x, x, 1024)
"""


class Model(torch.nn.Module):
    def __init__(self, function: Any) -> None:
        super().__init__()
        self.function = function

    def forward(self, *tensors: torch.Tensor) -> Any:
        return self.function(*tensors)


def first_results(
    ways: Mapping[str, tuple[Path, str, str, str]], options: Options
) -> dict[str, list[float]]:
    """Each way is a folder, code to run first, code to time, and its right `result`."""

    def sample(way: tuple[Path, str, str, str]) -> float:
        folder, before, use, expected = way
        code = TIMED.format(device=DEVICE, before=before, use=use, expected=expected)
        bare = {"PATH": str(folder), "CUKILN_CACHE_DIR": f"{folder}/empty"}
        return float(
            subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=os.environ | bare)
        )

    # Python compiles a package's files when it installs it, or else at the first import.
    for folder, *_ in ways.values():
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    return interleave(ways, sample, options.rounds or 3)


def measure_first_result(report: Report, options: Options) -> None:
    add = in_graphs.with_cukiln(source("add"))

    def twice(x: torch.Tensor) -> torch.Tensor:
        add(out := torch.empty_like(x), x, x)
        return out

    with tempfile.TemporaryDirectory() as root, cukiln.embed(ARCHITECTURE):
        folder, example = Path(root), (torch.randn(1024, device=DEVICE),)
        (folder / "add.pickle").write_bytes(pickle.dumps(cukiln.kernel(source("add"))))
        torch.export.save(torch.export.export(Model(twice), example), folder / "model.pt2")
        loading = "model = torch.export.load('model.pt2').module()"
        ways = {
            "A pickle, loaded and launched": (folder, "import pickle", LAUNCH_PICKLE, "x + x"),
            "An export that PyTorch has loaded": (folder, loading, "result = model(x)", "x + x"),
        }
        samples = first_results(ways, options)
    table = report.add_table("embedded_first", "An embedded kernel: first result", "ms", samples)
    for label, figure in table.figures.items():
        report.add_target(f"{label}, ms", figure.median, 10)


def measure_launch(report: Report, options: Options) -> None:
    if DEVICE != "cuda":
        raise Unavailable("there is no GPU")
    captures: dict[str, Any] = {
        "An export": lambda function, example: torch.export.export(
            Model(function), example
        ).module()
    }
    if hasattr(torch.jit, "trace"):
        captures["A trace"] = functools.partial(torch.jit.trace, check_trace=False)
    for name, capture in captures.items():
        loops = {}
        for label, scope in (
            ("embedded", cukiln.embed(ARCHITECTURE)),
            ("plain", contextlib.nullcontext()),
        ):
            with scope:
                loops[label] = graph_loop(in_graphs.with_cukiln(source("add")), capture)
        samples = interleave(
            loops, lambda loop: host_microseconds(loop, CALLS, DEVICE) / LAUNCHES, 200
        )
        table = report.add_table(name.lower().replace(" ", "_"), f"{name}: a launch", "µs", samples)
        report.add_target(f"{name}: embedded / plain", table.ratio("embedded", "plain"), 1)
