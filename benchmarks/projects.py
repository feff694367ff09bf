"""Measure whole extensions: from their sources to a first result, and a training step.

Each PROJECT is a Python file with a `prepare(load, device, small)`. That builds an extension by
calling `load`, and returns a function that runs one step and gives a list of its result tensors.
"""

import argparse
import multiprocessing
import os
import runpy
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import torch

from report import Report
from sampling import interleave
from workload import WrongResult

OURS, THEIRS = "cukiln", "PyTorch"
STEPS = 5


def serve(project: Path, peer: str, folder: Path, parent: Connection) -> None:
    """Starts PyTorch and the GPU, and then waits to be timed: once cold, and then step by step."""
    os.environ |= {"CUKILN_NVCC": "never", "CUKILN_CACHE_DIR": f"{folder}/cache"}
    os.environ["TORCH_EXTENSIONS_DIR"] = f"{folder}/built"
    from torch.utils import cpp_extension

    from cukiln.compat import cpp_extension as drop_in

    sys.path.insert(0, str(project.parent))
    prepare = runpy.run_path(str(project))["prepare"]
    # The first backward that is given a gradient imports SymPy, which takes seconds.
    one = torch.ones(1, device="cuda", requires_grad=True)
    torch.autograd.grad(2 * one, one, one.detach())[0].item()
    spent = 0.0

    def timed(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        nonlocal spent
        start = time.perf_counter()
        result = function(*arguments, **named)
        torch.cuda.synchronize()
        spent += time.perf_counter() - start
        return result

    parent.send(None)
    parent.recv()
    load = drop_in.load if peer == OURS else cpp_extension.load
    step = prepare(partial(timed, load), "cuda", False)
    torch.save([each.detach().cpu() for each in timed(step)], folder / "results")
    parent.send(spent)
    while parent.recv():
        step()
        torch.cuda.synchronize()
        spent = 0.0
        timed(lambda: [len(step()) for _ in range(STEPS)])
        parent.send(spent / STEPS * 1e3)


class Peer:
    """One project under one `load`, in a process of its own."""

    def __init__(self, project: Path, peer: str, root: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self.folder = root / f"{project.stem}-{peer}"
        self.folder.mkdir()
        self.pipe, theirs = context.Pipe()
        context.Process(
            target=serve, args=(project, peer, self.folder, theirs), daemon=True
        ).start()
        theirs.close()

    def ask(self) -> float:
        self.pipe.send(True)
        return float(self.pipe.recv())


def difference(peers: dict[str, Peer]) -> float:
    """The largest norm of a result's difference, over its own."""
    ours, theirs = (torch.load(peers[name].folder / "results") for name in (OURS, THEIRS))
    if [each.shape for each in ours] != [each.shape for each in theirs]:
        raise WrongResult("the two builds give results of other shapes")
    pairs = [(a.double(), b.double()) for a, b in zip(ours, theirs, strict=True)]
    return float(torch.stack([(a - b).norm() / b.norm() for a, b in pairs]).max())


def measure(report: Report, projects: dict[str, dict[str, Peer]], together: bool) -> None:
    cold: dict[str, dict[str, list[float]]] = {name: {} for name in projects}
    for peers in projects.values():
        for peer in peers.values():
            peer.pipe.recv()
    for label in (OURS, THEIRS):
        for peers in projects.values() if together else ():
            peers[label].pipe.send(True)
        for name, peers in projects.items():
            with report.isolating(f"{name} by {label}"):
                cold[name][label] = [peers[label].pipe.recv() if together else peers[label].ask()]
    for name, peers in projects.items():
        with report.isolating(name):
            table = report.add_table(f"{name}_cold", f"{name}: to a first result", "s", cold[name])
            report.add_target(f"{name}, cold: cukiln / PyTorch", table.ratio(OURS, THEIRS), 0.1)
            report.add_target(f"{name}: difference of results", difference(peers), 0.01)
            table = report.add_table(name, f"{name}: a step", "ms", interleave(peers, Peer.ask, 9))
            report.add_target(f"{name}, step: cukiln / PyTorch", table.ratio(OURS, THEIRS), 1.03)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path, metavar="PROJECT")
    parser.add_argument("--together", action="store_true", help="build all projects at once")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the report")
    arguments = parser.parse_args()
    report = Report()
    with tempfile.TemporaryDirectory() as root:
        projects = {
            path.stem: {peer: Peer(path.resolve(), peer, Path(root)) for peer in (OURS, THEIRS)}
            for path in arguments.projects
        }
        measure(report, projects, arguments.together)
        for process in multiprocessing.active_children():
            process.terminate()
    if arguments.json:
        report.save(arguments.json)
    report.show()
    return 1 if report.failed else 0


if __name__ == "__main__":
    sys.exit(main())
