"""Measure structs, lists and tensor maps as arguments, and the search for a kernel's writes."""

import sys

import command
from sections import kernel_time, nested_arguments, tensor_maps

SECTIONS = {
    "struct": nested_arguments.measure_struct,
    "writes": nested_arguments.measure_writes,
    "adam": nested_arguments.measure_adam,
    "tensor_maps": tensor_maps.measure,
    "cute": kernel_time.measure_cute,
}

if __name__ == "__main__":
    sys.exit(command.run(__doc__, SECTIONS, []))
