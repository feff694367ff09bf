"""Reads the flags that were written for PyTorch's builds."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence

from cukiln._errors import ArgumentError, explain

from . import _toolchain

_DRAFT_STANDARDS = {"98": 3, "0x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23, "2c": 26}


def words_of(what: str, flags: Iterable[str] | None) -> list[str]:
    """PyTorch pastes these flags into a ninja file for a shell. Here they are only unquoted."""
    if isinstance(flags, str):
        raise ArgumentError(explain(f"cannot read {what}", "a list", repr(flags), "put it in []"))
    # A path is one word as it stands.
    line = " ".join(shlex.quote(f) if os.path.isfile(f) else f for f in map(os.fspath, flags or ()))
    try:
        if "`" in line or "$(" in line:
            raise ValueError("a command to run")
        return shlex.split(line.replace("$$", "$"))
    except ValueError as error:
        raise ArgumentError(
            explain(
                f"cannot read {what}",
                "flags, with quotes that pair up",
                f"{line} ({str(error).lower()})",
                "no shell runs here: work the flags out in Python, and pass the result",
            )
        ) from None


def take(flags: Sequence[str], *names: str) -> tuple[list[str], list[str]]:
    """The values of an option, and the other flags. `-I` and its kin need no space or `=`."""
    values, others = [], []
    words = iter(flags)
    for word in words:
        name, _, value = word.partition("=")
        if word in names:
            values.append(next(words, ""))
        elif name in names:
            values.append(value)
        elif word[:2] in names:
            values.append(word[2:])
        elif re.fullmatch(r"-X\w+|--[\w-]+-options", word):  # Its value is another tool's flag.
            others += [word, next(words, "")]
        else:
            others.append(word)
    return values, others


def of_variable(name: str) -> list[str]:
    return words_of(name, [os.environ.get(name, "")])


def with_nvccs_variables(flags: Sequence[str]) -> list[str]:
    """As nvcc would see them. conda names its host compiler there, which changes no meaning."""
    before, after = (
        take(of_variable(f"NVCC_{end}_FLAGS"), "-ccbin", "--compiler-bindir")[1]
        for end in ("PREPEND", "APPEND")
    )
    return [*before, *flags, *after]


def with_standard(flags: Sequence[str]) -> list[str]:
    """The flags with one C++ standard, no older than PyTorch's headers need."""
    given, others = take(flags, "-std", "--std")
    dialect, _, year = (given or ["c++11"])[-1].partition("++")
    number = _DRAFT_STANDARDS.get(year) or (int(year) if year.isdigit() else 0)
    return [*others, f"-std={dialect if year else 'c'}++{max(number, _toolchain.standard())}"]


def with_absolute_includes(flags: Sequence[str], with_cuda: bool) -> list[str]:
    """Leaves out the folders that every build has as the system's."""
    given, others = take(flags, "-I", "--include-path")
    known = {os.path.realpath(folder) for folder in _toolchain.system_includes(with_cuda)}
    folders = [os.path.abspath(part) for folder in given for part in _folders_in(folder)]
    return [*(f"-I{path}" for path in folders if os.path.realpath(path) not in known), *others]


def _folders_in(value: str) -> list[str]:
    return [value] if os.path.isdir(value) else value.split(",")
