"""Approximate a function on [0,1]^d by a ReLU network of B-spline blocks, and write the network to a file.

The function takes an array of points of shape (n, d) and returns n values. It is taken to lie in the Besov space
B^s_{p,q}, or the mixed one, and the error is measured in L^r. The terms adapt to the function when p < r.
"""

import argparse
import json
from collections.abc import Callable
from typing import Any

from besovcheck.printable import printable
from besovcheck.streams import printing_to_stderr
from besovcheck_reference.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("function", metavar="FILE.py:FUNCTION", help="or MODULE:FUNCTION")
    parser.add_argument("--dim", type=int, required=True, metavar="D", help="the number of inputs")
    parser.add_argument("--degree", type=int, required=True, metavar="M", help="of the B-splines")
    parser.add_argument("--smoothness", required=True, metavar="S", help="below min(M, M - 1 + 1/P)")
    parser.add_argument("-p", default="2", metavar="P", help="the smoothness is in L^P (default: 2; inf allowed)")
    parser.add_argument("-q", default="2", metavar="Q", help="the levels are summed in l^Q (default: 2)")
    parser.add_argument("-r", default="2", metavar="R", help="the error is in L^R (default: 2)")
    parser.add_argument("--mixed", action="store_true", help="use the mixed space, on a sparse grid")
    parser.add_argument("--linear", action="store_true", help="keep whole levels only, as many as fit")
    parser.add_argument("--terms", type=int, required=True, metavar="N", help="the most B-splines to keep")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="a .json, .onnx, .safetensors, .pt or .npz file"
    )
    parser.add_argument("--timeout", default="60", metavar="SECONDS", help="for the proof (default: 60)")
    parser.add_argument("--plot", metavar="FILE", help="a .png, .svg or .pdf picture, in one or two dimensions")


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.approximation import approximate
    from besovcheck.approximation.picture import check_picture

    if arguments.plot is not None:
        check_picture(arguments.plot, arguments.dim)
    names = ("dim", "degree", "smoothness", "terms", "p", "q", "r", "mixed", "linear", "output", "timeout")
    with printing_to_stderr():
        result = approximate(_function(arguments.function), **{name: getattr(arguments, name) for name in names})
        if arguments.plot is not None:
            result.plot(arguments.plot)
    if arguments.json:
        print(json.dumps({**result.as_json(), "file": arguments.output, "plot": arguments.plot}))
    else:
        written = [path for path in (arguments.output, arguments.plot) if path is not None]
        print(f"{result}\nwrote {printable(' and '.join(written))}")
    return result.exit_status


def _function(reference: str) -> Callable[..., Any]:
    from besovcheck.importing import import_source
    from besovcheck.suggestions import did_you_mean

    source, _, name = reference.rpartition(":")
    if not source or not name.isidentifier():
        raise InputError(f"name the function as FILE.py:FUNCTION, got {reference!r}")
    module = import_source(source)
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        others = [other for other, member in vars(module).items() if callable(member)]
        raise InputError(f"{source} has no function {name}{did_you_mean(name, others)}")
    return function
