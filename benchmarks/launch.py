"""Measure what a launch costs, in cukiln and in each peer that is installed."""

import sys

import command
from sections import algorithms, cpu_time, host_time, kernel_time, memory_growth

PEERS = [
    "driver",
    "cukiln",
    "cukiln_tuned",
    "cuda_core",
    "torch",
    "load_inline",
    "cupy",
    "cupy_torch_stream",
    "cupy_anew",
    "cukiln_cupy",
    "cukiln_cupy_anew",
    "triton",
]
SECTIONS = {
    "host": host_time.measure,
    "kernels": kernel_time.measure,
    "algorithms": algorithms.measure,
    "cpu": cpu_time.measure,
    "memory": memory_growth.measure,
}

if __name__ == "__main__":
    sys.exit(command.run(__doc__, SECTIONS, PEERS))
