"""Reading and writing networks: start-up, a large ONNX file that is mostly zeros, and millions of entries."""

import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from timing import BESOVCHECK, best_seconds, command_cost, print_table

import besovcheck
from besovcheck_reference.networks.layer import Layer

RANDOM = np.random.default_rng(0)


def python(code: str) -> tuple[str, ...]:
    return sys.executable, "-c", code


def start_up(folder: Path) -> Iterator[tuple[object, ...]]:
    torch = command_cost(*python("import torch"), repeats=3).seconds
    path = folder / "small.json"
    commands = {"build": ("bspline", "--dim", 2, "--eps", "1e-4", "-o", path), "inspect": (path, "--at=1,2")}
    for name, arguments in commands.items():
        seconds = command_cost(*BESOVCHECK, name, *arguments, repeats=5).seconds
        yield name, seconds, torch, seconds / torch


def random_layer(rows: int, columns: int, entries: int, weights: np.ndarray) -> Layer:
    places = RANDOM.choice(rows * columns, min(entries, rows * columns), replace=False)
    chosen = RANDOM.choice(weights, len(places))
    return Layer.from_coordinates(
        (rows, columns), *np.divmod(places, columns), chosen, RANDOM.choice(weights, rows)
    )


def random_network(sizes: list[int], entries: int, distinct: int) -> besovcheck.Network:
    weights = RANDOM.standard_normal(distinct, np.float32)
    shapes = zip(sizes[1:], sizes, strict=False)
    return besovcheck.Network(tuple(random_layer(*shape, entries, weights) for shape in shapes))


def saving_seconds(path: Path, *recipe: Any) -> tuple[int, float]:
    network, dtype = random_network(*recipe), None if path.suffix == ".json" else "float32"
    return network.size.nonzeros, best_seconds(lambda: besovcheck.save(network, path, dtype), 1)


def large_files(folder: Path) -> Iterator[tuple[object, ...]]:
    peers = {
        ".onnx": ("onnxruntime", "import onnxruntime; onnxruntime.InferenceSession({!r})"),
        ".json": ("json.load", "import json; json.load(open({!r}))"),
    }
    cases = [
        ("99% zeros.onnx", [2, 5000, 5000, 5000, 1], 250_000, 10**6),
        ("dense.onnx", [784, 1024, 1024, 1], 2**20, 10**7),
        ("wide and sparse.json", [2, *[90_000] * 15, 1], 250_000, 20),
    ]
    for name, *recipe in cases:
        path = folder / str(name)
        # A command inherits the peak memory of its parent, so the network is made elsewhere.
        with ProcessPoolExecutor(1) as elsewhere:
            saved = elsewhere.submit(saving_seconds, path, *recipe).result()
        peer, code = peers[path.suffix]
        ours, theirs = command_cost(*BESOVCHECK, "inspect", path), command_cost(*python(code.format(str(path))))
        assert ours.status == theirs.status == 0
        what = f"{name}, {path.stat().st_size / 1e6:.0f} MB"
        yield what, *saved, *ours[:2], peer, *theirs[:2], ours.seconds / theirs.seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(("command, small JSON", "s", "import torch, s", "ratio"), start_up(Path(scratch)))
        header = ("file", "non-zeros", "save, s", "inspect, s", "MB", "opened by", "s", "MB", "ratio")
        print_table(header, large_files(Path(scratch)))


if __name__ == "__main__":
    main()
