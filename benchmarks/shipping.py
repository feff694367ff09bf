"""Measure what is built ahead: a wheel's build, its first result, and an embedded model."""

import sys

import command
from sections import embedded, wheels

SECTIONS = {
    "wheel": wheels.measure,
    "first": embedded.measure_first_result,
    "launch": embedded.measure_launch,
}

if __name__ == "__main__":
    sys.exit(command.run(__doc__, SECTIONS, []))
