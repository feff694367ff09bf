"""Measure the host's time for a launch inside a TorchScript graph and under torch.compile."""

import sys

import command
from sections import graph_time, host_in_graph

SECTIONS = {
    "script": graph_time.measure_script,
    "compile": graph_time.measure_compile,
    "host": host_in_graph.measure,
}

if __name__ == "__main__":
    sys.exit(command.run(__doc__, SECTIONS, list(graph_time.LABELS)))
