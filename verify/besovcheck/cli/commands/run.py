"""Check the properties against an implementation.

Without one, check what [tool.besovcheck] in pyproject.toml names, or else the reference. The exit status is 0 if
nothing is refuted or undecided, 1 for a refutation or a regression, 2 for bad input, 3 for something undecided.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from besovcheck.cli.report_options import add_report_option, check_report_paths, deliver
from besovcheck.profiles import PROFILES
from besovcheck_reference.errors import InputError
from besovcheck_reference.files import write_text

if TYPE_CHECKING:
    from besovcheck.report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("implementation", nargs="?", metavar="FILE.py|MODULE")
    add("--program", metavar="COMMAND", help="check a program that speaks the JSON-lines protocol")
    add("-k", default="", metavar="EXPR", help='select ids as pytest does: -k "bspline and not basis"')
    add("--profile", choices=PROFILES, help="15, 100 (ci, the default) or 1000 cases a property")
    add("--seed", type=int, metavar="N", help="fixes the cases (default 0)")
    add(
        "--timeout", type=float, metavar="SECONDS", help="when a call has hung (default 10, 30 or 300, by profile)"
    )
    add("-n", dest="workers", type=_workers, metavar="WORKERS", help="a number, or auto: as many as pay off")
    add("--tx", action="append", default=[], metavar="GATEWAY", help="a pytest-xdist gateway: ssh=HOST//chdir=DIR")
    add("--shard", metavar="I/N", help="run one of N parts, for `besovcheck merge`")
    add("--baseline", metavar="REPORT.json", help="fail on a regression against this report")
    add_report_option(parser)
    add("--scripts", metavar="FOLDER", help="save a script for each refutation, which needs no besovcheck")


def _workers(text: str) -> int | None:
    if text != "auto" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a number of workers or auto, got {text!r}")
    return None if text == "auto" else int(text)


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.runner import run
    from besovcheck.terminal import progress_bar

    check_report_paths(arguments)
    if arguments.scripts and Path(arguments.scripts).is_file():
        raise InputError(f"--scripts needs a folder, and {arguments.scripts} is a file")
    same_names = ("program", "profile", "seed", "timeout", "workers", "shard", "baseline")
    with progress_bar() as progress:
        report = run(
            arguments.implementation,
            select=arguments.k,
            gateways=arguments.tx,
            curves=any(path.lower().endswith(".html") for path in arguments.report),
            progress=progress,
            **{name: getattr(arguments, name) for name in same_names},
        )
    if arguments.scripts:
        _save_scripts(report, Path(arguments.scripts))
    return deliver(report, arguments)


def _save_scripts(report: "Report", folder: Path) -> None:
    for result in report.results:
        if "script" in result.details:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"cannot make {folder}: {error.strerror}") from error
            write_text(folder / f"repro_{result.id.replace('.', '_')}.py", result.details["script"])
