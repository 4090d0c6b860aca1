"""Measure how fast estimators converge, and hold the slopes against the theorems.

A slope agrees, disagrees or is inconclusive. None of these fails the command, which exits 0 when it completes.
"""

import argparse
import json
from typing import Any

from besovcheck.profiles import PROFILES
from besovcheck_reference.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--profile", choices=PROFILES, default="ci", help="seconds, minutes (ci, the default) or up to an hour")
    add("--seed", type=int, default=0, metavar="N", help="fixes the targets and the samples (default 0)")
    add(
        "--only",
        action="append",
        metavar="ID,...",
        help="spikes, smooth, blocks, bumps, heavisine, doppler, additive, tensor or approximation (default all)",
    )
    add("--estimator", action="append", default=[], metavar="FILE.py:NAME", help="add one with fit and predict")
    add("--sizes", type=_sizes, metavar="N1,N2,N3,...", help="sample sizes, in place of the profile's")
    add("--repeats", type=int, metavar="N", help="samples of each size, in place of the profile's")
    add("--smoothness", default="1", metavar="S", help="s of the spikes and of the approximation (default 1)")
    add("-p", default="1", metavar="P", help="their p (default 1)")
    add("-n", dest="workers", type=int, metavar="WORKERS", help="processes (default: one for each core, up to 8)")
    add(
        "--report",
        action="append",
        default=[],
        metavar="FILE",
        help="save a .json, .md or .html report, or the first plot as .png or .svg",
    )


def _sizes(text: str) -> list[int]:
    from besovcheck_reference.exact import exact

    try:
        sizes = [exact(part) for part in text.split(",")]
    except InputError:
        sizes = []
    if not sizes or any(size.denominator != 1 for size in sizes):
        raise argparse.ArgumentTypeError(f"expected whole numbers, as in 1000,1e4,2^15; got {text!r}")
    return list(map(int, sizes))


def _named(references: list[str]) -> dict[str, str]:
    """Each estimator under its own name, or under its file's too where two have the same."""
    names = [reference.rpartition(":")[2] for reference in references]
    return {
        name if names.count(name) == 1 else reference: reference
        for name, reference in zip(names, references, strict=True)
    }


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.experiments import rates
    from besovcheck.experiments.terminal import progress_on_stderr, show
    from besovcheck.experiments.writing import check_path

    for path in arguments.report:
        check_path(path)
    same_names = ("seed", "sizes", "repeats", "smoothness", "p", "workers")
    options: dict[str, Any] = {name: getattr(arguments, name) for name in same_names}
    if arguments.only:
        options["only"] = ",".join(arguments.only)
    with progress_on_stderr() as progress:
        report = rates(arguments.profile, estimators=_named(arguments.estimator), progress=progress, **options)
    for path in arguments.report:
        report.save(path)
    if arguments.json:
        print(json.dumps(report.as_json()))
    else:
        show(report)
    return 0
