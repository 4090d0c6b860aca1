"""The .nnet text format of Reluplex and the ACAS Xu networks."""

import reprlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from besovcheck_reference.errors import InputError
from besovcheck_reference.files import read_text
from besovcheck_reference.networks.network import Network

SUFFIXES = (".nnet",)
_NO_BOUND = 3.4e38  # converters write the largest float32 where an input has no bound


class _Lines:
    def __init__(self, text: str) -> None:
        numbered = enumerate(map(str.strip, text.split("\n")), start=1)
        self.rest: Iterator[tuple[int, str]] = (
            (number, line) for number, line in numbered if line.strip(",") and not line.startswith("//")
        )

    def take(self, what: str, count: int, kind: Callable[[str], Any] = float) -> list[Any]:
        number, line = next(self.rest, (0, ""))
        if not number:
            raise InputError(f"the file ends before {what}: it is cut short")
        try:
            values = list(map(kind, line.rstrip(", \t").split(",")))
        except ValueError:
            values = []
        if len(values) != count or "_" in line:
            raise InputError(
                f"line {number} should be {what}: {count} with commas between, got {reprlib.repr(line)}"
            )
        return values


def read(path: Path, inputs: object) -> Network:
    from besovcheck.loaders.lowering import tensors
    from besovcheck.loaders.lowering.batches import Input, lower
    from besovcheck.loaders.lowering.matrices import matmul

    lines = _Lines(text := read_text(path))
    depth, dim, outputs, _ = lines.take("the numbers of layers, inputs and outputs, and the width", 4, int)
    sizes = lines.take("the layers' sizes", depth + 1, int)
    if depth < 1 or min(sizes) < 1 or (sizes[0], sizes[-1]) != (dim, outputs):
        raise InputError(
            f"the layers' sizes {reprlib.repr(sizes)} do not go from {dim} inputs to {outputs} outputs"
        )
    lines.take("a flag that is not used", 1)
    lows, highs = (np.array(lines.take(f"the inputs' {ends}", dim)) for ends in ("minima", "maxima"))
    means, ranges = (
        np.array(lines.take(f"the {what}, the output's last", dim + 1)) for what in ("means", "ranges")
    )
    if not (lows <= highs).all() or not ranges[:-1].all():
        raise InputError("each input needs a minimum that is at most its maximum, and a range other than 0")
    layers = [
        (
            np.array([lines.take(f"a row of weights of layer {number}", columns) for _ in range(rows)]),
            np.array([lines.take(f"a bias of layer {number}", 1)[0] for _ in range(rows)]),
        )
        for number, (columns, rows) in enumerate(pairwise(sizes), start=1)
    ]
    for number, _ in lines.rest:
        raise InputError(f"line {number} comes after the last layer")
    before, _, last = text.rpartition("\n")
    if before.endswith(",") and last.strip() and "," not in last and not last.startswith("//"):
        raise InputError("the last number lacks the comma that ends the line before it: the file is cut short")
    lows[lows < -_NO_BOUND], highs[highs > _NO_BOUND] = -np.inf, np.inf

    def graph(given: list[tensors.Tensor]) -> list[tensors.Tensor]:
        value = tensors.divide(tensors.subtract(tensors.clip(given[0], lows, highs), means[:-1]), ranges[:-1])
        for place, (weight, bias) in enumerate(layers):
            value = tensors.add(matmul(weight, tensors.relu(value) if place else value), bias)
        return [tensors.add(tensors.multiply(value, ranges[-1]), means[-1])]

    network = lower(graph, [Input((dim,))])
    notes = []
    if np.isfinite([lows, highs]).any():
        notes.append(
            "Inputs are held to the file's minima and maxima, as its format asks, by an added first layer."
        )
    if means.any() or (ranges != 1).any():
        notes.append("The file's normalisation of inputs and outputs was folded into the weights.")
    return replace(network, notes=tuple(notes))
