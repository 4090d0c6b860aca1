"""Show a network's size, and its exact outputs at chosen points."""

import argparse
import json
from fractions import Fraction

from besovcheck.printable import printable
from besovcheck_reference.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .json, .onnx, .pt, .safetensors, .npz or .nnet file")
    parser.add_argument(
        "--at",
        action="append",
        default=[],
        metavar="X1,X2,...",
        help="a point, exact as typed; may be repeated. Write --at=-1/3,2 if it starts with a minus",
    )


def main(arguments: argparse.Namespace) -> int:
    from besovcheck.loaders import load
    from besovcheck_reference.exact import exact, rounded, text

    points = [[exact(part, f"--at={point}") for part in point.split(",")] for point in arguments.at]
    network = load(arguments.file)
    for typed, point in zip(arguments.at, points, strict=True):
        if len(point) != network.inputs:
            raise InputError(
                f"--at={typed} gives {len(point)} coordinates, but the network takes {network.inputs}"
            )
    values, size = network.exact(points) if points else [], network.size
    if arguments.json:
        texts = [list(map(text, outputs)) for outputs in values]
        document = {"inputs": network.inputs, "outputs": network.outputs, **size.as_json(), "values": texts}
        print(json.dumps({**document, "notes": network.notes} if network.notes else document))
        return 0

    def shown(value: Fraction) -> str:
        return text(value) if value.denominator == 1 else f"{text(value)} ≈ {rounded(value, 10)}"

    rows = {
        "inputs": network.inputs,
        "outputs": network.outputs,
        "depth L": size.depth,
        "width W": size.width,
        "nonzeros S": size.nonzeros,
        "magnitude B": shown(size.magnitude),
    }
    for name, measure in rows.items():
        print(f"{name:<13}{measure}")
    for point, outputs in zip(points, values, strict=True):
        print(f"net({', '.join(map(text, point))}) = {', '.join(map(shown, outputs))}")
    for note in network.notes:
        print(f"note: {printable(note)}")
    return 0
