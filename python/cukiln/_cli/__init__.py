"""The arguments of the `cukiln` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .. import Error, __version__, _native
from . import build, check, doctor, run


def run_cache_command(arguments: argparse.Namespace) -> int:
    print(_native.run_cache_command(arguments.action))
    return 0


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cukiln", description="CUDA kernels as PyTorch operators."
    )
    libraries = Path(_native.__file__).parent / "lib"
    question = parser.add_mutually_exclusive_group()
    for flag, answer, meaning in (
        ("--cmake-dir", libraries / "cmake" / "cukiln", "the folder for find_package(cukiln)"),
        ("--library", libraries / "libcukiln_torch.so", "the library that runs saved models"),
        ("--version", __version__, "cukiln's version"),
    ):
        question.add_argument(
            flag, dest="answer", action="store_const", const=answer, help=f"print {meaning}"
        )
    commands = parser.add_subparsers(dest="command")
    doctor.add_arguments(commands.add_parser("doctor", help="check this machine's setup"))
    check.add_arguments(
        commands.add_parser("check", help="compile the kernels and host code of files")
    )
    run.add_arguments(commands.add_parser("run", help="run a script with the drop-ins"))
    build.add_arguments(commands.add_parser("build", help="make a wheel of a setup.py project"))
    cache = commands.add_parser("cache", help="show the disk cache, empty it, or trim it")
    cache.add_argument("action", choices=["info", "clear", "prune"])
    cache.set_defaults(run=run_cache_command)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    """Returns the exit status."""
    parser = make_parser()
    arguments = parser.parse_args(words)
    if (arguments.answer is None) == (arguments.command is None):
        parser.error("give one command, or one of --cmake-dir, --library and --version")
    if arguments.answer is not None:
        print(arguments.answer)
        return 0
    try:
        return int(arguments.run(arguments))
    except Error as error:
        # A script's own error keeps its traceback.
        if getattr(arguments, "has_started", False):
            raise
        print(f"cukiln: {error}", file=sys.stderr)
        return 1
