"""Takes samples of several contenders in turn, so that drift in the machine hits all alike."""

import time
from collections.abc import Callable, Mapping
from typing import TypeVar

import torch

from workload import Loop, wait

Contender = TypeVar("Contender")


def interleave(
    loops: Mapping[str, Contender], timer: Callable[[Contender], float], rounds: int
) -> dict[str, list[float]]:
    """Time each loop once a round. A tenth more rounds come first, as warm-up."""
    labels = list(loops)
    samples: dict[str, list[float]] = {label: [] for label in labels}
    for number in range(-(rounds // 10 + 1), rounds):
        # Both orders, so that no contender always runs in the wake of the same one.
        for label in labels if number % 2 == 0 else reversed(labels):
            sample = timer(loops[label])
            if number >= 0:
                samples[label].append(sample)
    return samples


def host_microseconds(loop: Loop, count: int, device: str) -> float:
    """The host's time for one launch. The queue starts empty, and `count` must not fill it."""
    wait(device)
    start = time.perf_counter()
    loop(count)
    return (time.perf_counter() - start) / count * 1e6


def gpu_microseconds(loop: Loop, count: int) -> float:
    """The GPU's time for one launch, between two events."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    loop(1)  # Keeps the GPU busy while the host queues the rest.
    start.record()
    loop(count)
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / count * 1e3
