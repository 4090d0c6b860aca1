"""Prove or refute that a network is within eps of a target on a whole domain.

The claim is about the real function that the stored weights define. Exit status: 0 proved, 1 refuted,
2 bad input, 3 undecided.
"""

import argparse
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from besovcheck.cli.report_options import add_report_option, check_report_paths, deliver

if TYPE_CHECKING:
    from besovcheck.certification import Progress
    from besovcheck.provers.interface import Bracket


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # A formula or a domain may start with a minus sign. argparse lets only numbers do so.
    parser._negative_number_matcher = re.compile("-[^-hn]")
    parser.add_argument("file", metavar="FILE", help="a network: .json, .onnx, .pt, .safetensors, .npz or .nnet")
    parser.add_argument("target", metavar="TARGET", help="square, product, bspline, polynomial or network")
    parser.add_argument(
        "operand",
        nargs="?",
        metavar="FORMULA|OTHER_FILE",
        help='a polynomial such as "x1*x2 - x1^2/3", or a network',
    )
    parser.add_argument("--eps", metavar="E", help="the error allowed: 0.001, 1e-3, 1/1000, 2^-10 or 0")
    parser.add_argument("--width", metavar="W", help="bracket the sup error itself this closely: 1%% or 0.01")
    parser.add_argument("--degree", type=int, metavar="M", help="of the B-spline (default: 3)")
    parser.add_argument(
        "--domain",
        action="append",
        metavar="LO:HI",
        help="one side for all inputs, or one for each: --domain=-1:1,0:inf (default: 0:1; for bspline -inf:inf)",
    )
    parser.add_argument("--timeout", default="60", metavar="SECONDS", help="then undecided (default: 60)")
    parser.add_argument(
        "-n", "--workers", type=int, metavar="N", help="processes for a long proof (default: cores)"
    )
    add_report_option(parser)


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.certification import certify

    check_report_paths(arguments)
    with _progress() as progress:
        report = certify(
            arguments.file,
            arguments.target,
            arguments.operand,
            eps=arguments.eps,
            degree=arguments.degree,
            domain=arguments.domain and ",".join(arguments.domain),
            width=arguments.width,
            timeout=arguments.timeout,
            workers=arguments.workers,
            curve=any(path.lower().endswith(".html") for path in arguments.report),
            progress=progress,
        )
    return deliver(report, arguments)


@contextmanager
def _progress() -> Iterator["Progress"]:
    """On standard error: a line that a terminal overwrites and then clears, or one every few seconds in a log."""
    from besovcheck.certification.wording import between

    is_terminal, started = sys.stderr.isatty(), time.monotonic()
    pause = 0.2 if is_terminal else 5
    due = first = started + max(pause, 1)

    def show(id: str, bracket: "Bracket") -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + pause
            known = between(bracket) if id == "error" else "no leak so far"
            covered = f", {bracket.progress:.0%} covered" * (0 < bracket.progress < 1)
            line = f"{now - started:.0f} s, {id}: {known}{covered}"
            print(f"\r{line}\x1b[K" if is_terminal else f"{line}\n", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if is_terminal and due > first:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
