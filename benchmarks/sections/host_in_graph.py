"""The host's time for a host function under `torch.compile`, and for a `custom_op` around it."""

from collections.abc import Callable

import torch

from command import Options
from cukiln.compat.cpp_extension import load_inline
from peers.nvcc_builds import build_inline_program
from report import Report
from sampling import host_microseconds, interleave
from workload import Loop, check

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
ELEMENTS = 1024
CALLS = 32
BY_HAND = "custom_op by hand"

Plus = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def graph_loop(plus: Plus) -> Loop:
    def chain(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        for _ in range(CALLS):
            a = plus(a, b)
        return a

    # Closures share their code, and with it Dynamo's cache.
    chain.__code__ = chain.__code__.replace()
    graph = torch.compile(chain, fullgraph=True, dynamic=True)
    a, b = (torch.randn(ELEMENTS, device=DEVICE) for _ in range(2))
    check(graph(a, b), a.double() + CALLS * b.double(), 1e-5)

    def loop(count: int) -> None:
        for _ in range(count):
            graph(a, b)

    return loop


def into_new(forward: Callable[..., None]) -> Plus:
    def plus(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        forward(out := torch.empty_like(a), a, b)
        return out

    return plus


def measure(report: Report, options: Options) -> None:
    extension = build_inline_program(load_inline)

    @torch.library.custom_op("around_host::plus", mutates_args=())
    def plus(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        return extension.plus(a, b)  # type: ignore[no-any-return]

    @torch.library.custom_op("around_host::forward", mutates_args=("out",))
    def forward(out: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> None:
        extension.forward(out, a, b)

    plus.register_fake(lambda a, b: torch.empty_like(a))
    pairs: dict[str, tuple[Plus, Plus]] = {
        "allocates": (extension.plus, plus),
        "writes": (into_new(extension.forward), into_new(forward)),
    }
    for does, ways in pairs.items():
        samples = interleave(
            {"cukiln": graph_loop(ways[0]), BY_HAND: graph_loop(ways[1])},
            lambda loop: host_microseconds(loop, 6, DEVICE) / CALLS,
            options.rounds or 100,
        )
        title = f"A host function that {does}, under torch.compile"
        table = report.add_table(f"host_{does}", title, "µs", samples)
        report.add_target(f"One that {does}: cukiln / by hand", table.ratio("cukiln", BY_HAND), 1)
