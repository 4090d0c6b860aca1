"""The `--report` option, for the commands that gather results."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from besovcheck.report import Report


def add_report_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report", action="append", default=[], metavar="FILE", help="save a .json, .xml, .md or .html report"
    )


def check_report_paths(arguments: argparse.Namespace) -> None:
    from besovcheck.reports import check_report_path

    for path in arguments.report:
        check_report_path(path)


def deliver(report: "Report", arguments: argparse.Namespace) -> int:
    """Save the report and print it, and return the exit status."""
    from besovcheck.reports import write_report
    from besovcheck.terminal import present

    for path in arguments.report:
        write_report(report, path)
    return present(report, arguments.json)
