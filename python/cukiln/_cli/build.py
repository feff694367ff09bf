"""`cukiln build`"""

import argparse
import contextlib
import signal
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Makes one wheel for every Python and PyTorch, with no nvcc and no GPU."
    parser.add_argument("project", type=Path, help="a folder with a setup.py")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="where the wheel goes; ./dist by default"
    )
    parser.add_argument(
        "--arch",
        nargs="+",
        action="extend",
        default=[],
        help="what it has binaries for, such as sm_90 and cpu",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..packaging import _project  # The other commands do not need setuptools.

    try:
        with contextlib.redirect_stdout(sys.stderr):
            wheel = _project.build(arguments.project, arguments.output, arguments.arch)
    except KeyboardInterrupt:
        print("cukiln: interrupted, and no wheel was made", file=sys.stderr)
        return 128 + signal.SIGINT
    print(wheel)
    return 0
