"""`cukiln check`"""

import argparse
import json
import textwrap

from .. import Error, _native, load
from .._torch.host.hooks import schemas


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Compiles each kernel and the host code, with no GPU. Options may be repeated."
    )
    parser.add_argument("files", nargs="+", metavar="FILE")
    for flag, name, value, meaning in (
        ("--arch", "archs", "sm_90", "a GPU architecture, or cpu; by default sm_90"),
        ("--specialize", "specializations", "T=float32,TILE=16", "one set of template arguments"),
        ("-I", "include_dirs", "DIR", "a folder to search for headers"),
        ("-D", "defines", "NAME=VALUE", "a macro"),
        ("--flag", "flags", "FLAG", "a compiler flag, as in --flag=--use_fast_math"),
        ("--link", "link", "FILE", "a file to link with"),
    ):
        parser.add_argument(
            flag, dest=name, action="append", default=[], metavar=value, help=meaning
        )
    parser.add_argument("--json", action="store_true", help="print the verdicts as JSON")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    verdicts: list[dict[str, str]] = []

    def report(status: str, subject: str, target: str, details: str) -> None:
        lines = textwrap.dedent(details).strip()
        verdicts.append({"status": status, "subject": subject, "target": target, "details": lines})
        if not arguments.json:
            print(
                f"{status}: {subject}{'' if target == 'host' else f' for {target}'}{details}",
                end="\n\n",
                flush=True,
            )

    archs = arguments.archs or ["sm_90"]
    try:
        module = load(
            *arguments.files,
            include_dirs=arguments.include_dirs,
            flags=[*arguments.flags, *(f"-D{define}" for define in arguments.defines)],
            link=arguments.link,
        )
        _native.check_module(module._native, archs, arguments.specializations, schemas(), report)
    except Error as error:
        if not arguments.json:
            raise
        report("failed", " ".join(arguments.files), "", str(error))
    totals = {
        status: sum(each["status"] == status for each in verdicts)
        for status in ("passed", "unchecked", "failed")
    }
    if arguments.json:
        print(json.dumps({"ok": not totals["failed"], **totals, "verdicts": verdicts}, indent=2))
    else:
        print(", ".join(f"{count} {status}" for status, count in totals.items()))
    return 1 if totals["failed"] else 0
