"""Build a square, product or B-spline network, and write it to a file.

Where the file's format rounds a weight, the written network is certified, and the exit status is that of
`certify`: 1 if the guarantee is lost, 3 if that could not be decided.
"""

import argparse
import json
from typing import TYPE_CHECKING, Any

from besovcheck.printable import printable
from besovcheck_reference.errors import InputError

if TYPE_CHECKING:
    from besovcheck.report import Report
    from besovcheck_reference.networks.network import Network, Size

_DEFAULT_DIMS = {"square": 1, "product": 2, "bspline": 1}
_DEFAULT_DEGREE = 3
_OUTCOMES = {
    0: "the guarantee still holds",
    1: "THE GUARANTEE IS LOST; a .json file keeps it",
    3: "the guarantee could not be confirmed; a .json file keeps it",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", choices=list(_DEFAULT_DIMS))
    parser.add_argument("--dim", type=int, metavar="D", help="inputs (default: 2 for product, else 1)")
    parser.add_argument("--degree", type=int, metavar="M", help=f"of the B-spline (default: {_DEFAULT_DEGREE})")
    parser.add_argument("--eps", required=True, metavar="E", help="the error allowed: 0.001, 1e-3, 1/1000, 2^-10")
    parser.add_argument(
        "--style", choices=["compact", "paper"], default="compact", help="ours (default), or Appendix A's"
    )
    parser.add_argument(
        "--dtype", choices=["float64", "float32"], help="round the weights (default: exact in JSON, else float64)"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="a .json, .onnx, .safetensors, .pt or .npz file"
    )


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.writers import check_network_path, save

    check_network_path(arguments.output)
    degree = _degree(arguments)
    network, bound = _build(arguments, degree)
    written = save(network, arguments.output, arguments.dtype)
    report = None
    if written is not network:
        from besovcheck.certification import certify

        report = certify(written, arguments.target, degree=degree, eps=arguments.eps)
    (_print_json if arguments.json else _print_text)(arguments.output, written, bound, report)
    return 0 if report is None else report.exit_status


def _degree(arguments: argparse.Namespace) -> int | None:
    if arguments.target == "bspline":
        return _DEFAULT_DEGREE if arguments.degree is None else int(arguments.degree)
    if arguments.degree is not None:
        raise InputError(f"--degree is for bspline, not for {arguments.target}")
    return None


def _build(arguments: argparse.Namespace, degree: int | None) -> tuple["Network", "Size | None"]:
    """The network, and the paper's bound on its size if one is claimed."""
    from besovcheck_reference.networks import lemma1

    eps, style = arguments.eps, arguments.style
    dim = _DEFAULT_DIMS[arguments.target] if arguments.dim is None else arguments.dim
    if degree is not None:
        return lemma1.bspline_network(dim, degree, eps, style), lemma1.lemma1_bounds(dim, degree, eps)
    if arguments.target == "product":
        return lemma1.product_network(dim, eps, style), lemma1.product_bounds(
            dim, eps
        ) if style == "paper" else None
    if dim != 1:
        raise InputError(f"a square has one input, got --dim {dim}")
    return lemma1.square_network(eps, style), None


def _print_json(path: str, written: "Network", bound: "Size | None", report: "Report | None") -> None:
    document: dict[str, Any] = {"file": path, "inputs": written.inputs, "outputs": written.outputs}
    document |= written.size.as_json()
    document |= {"bound": bound and bound.as_json(), "rounded": report is not None}
    print(json.dumps({**document, "certificate": None if report is None else report.as_json()}))


def _print_text(path: str, written: "Network", bound: "Size | None", report: "Report | None") -> None:
    print(f"wrote {printable(path)}: {written.size}")
    if bound:
        print(f"the paper allows {bound}")
    if report is not None:
        print(f"weights were rounded, so the file was certified: {_OUTCOMES[report.exit_status]}")
        for result in report.results:
            print(f"  {result.id} {result.verdict}: {result.message}")
