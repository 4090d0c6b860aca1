"""`besovcheck certify` as a whole command, against its targets for time and memory.

python benchmarks/certify.py [WORD ...]     only the rows whose names hold one of the words
"""

import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from timing import BESOVCHECK, command_cost, print_table

from besovcheck import Network, reference
from besovcheck_reference.networks import compact, paper
from besovcheck_reference.networks.json_file import write_json


class Row(NamedTuple):
    name: str
    build: Callable[[], Network]
    claim: str
    seconds: float | None
    """The target. None stands for a third of the time that `import torch` takes."""


def trained() -> Network:
    """A 2-64-64-64-1 network, trained on x·y."""
    import torch

    import besovcheck

    torch.manual_seed(0)
    hidden = [part for size in (2, 64, 64) for part in (torch.nn.Linear(size, 64), torch.nn.ReLU())]
    module = torch.nn.Sequential(*hidden, torch.nn.Linear(64, 1))
    optimiser = torch.optim.Adam(module.parameters(), 1e-3)
    for _ in range(2000):
        points = torch.rand(256, 2)
        optimiser.zero_grad()
        (module(points)[:, 0] - points.prod(dim=1)).square().mean().backward()
        optimiser.step()
    return besovcheck.load(module)


def above(teeth: int) -> Fraction:
    """5% above the true error."""
    return Fraction(105, 100) / 4 ** (teeth + 1)


ROWS = [
    Row("small: square, 4 teeth", lambda: compact.square(4), "square --eps 1e-3", None),
    Row(
        "small: compact (1, 3, 1e-3)", lambda: reference.bspline_network(1, 3, "1e-3"), "bspline --eps 1e-3", None
    ),
    Row("square, 40 teeth", lambda: paper.square(40), f"square --eps {above(40)}", 5),
    Row("product, 25 teeth", lambda: compact.product(2, Fraction(1, 4**26)), f"product --eps {above(25)}", 5),
    Row("product, 16 factors", lambda: reference.product_network(16, "1e-9", "paper"), "product --eps 1e-9", 5),
    Row(
        "Appendix A (8, 3, 1e-9)",
        lambda: reference.bspline_network(8, 3, "1e-9", "paper"),
        "bspline --eps 1e-9",
        5,
    ),
    Row("compact (32, 3, 1e-12)", lambda: reference.bspline_network(32, 3, "1e-12"), "bspline --eps 1e-12", 2),
    Row("trained 2-64-64-64-1, to 1%", trained, "product --width 1%", 1),
]


def write(number: int, path: Path) -> None:
    write_json(ROWS[number].build(), path)


def measure(row: Row, folder: Path, torch_seconds: float) -> list[object]:
    # A child's peak memory starts at its parent's, so the building is done elsewhere.
    with ProcessPoolExecutor(1) as builder:
        builder.submit(write, ROWS.index(row), path := folder / "network.json").result()
    cost = command_cost(*BESOVCHECK, "certify", path, *row.claim.split(), repeats=3)
    target = row.seconds or torch_seconds / 3
    verdict = "proved" if cost.status == 0 else f"exit {cost.status}"
    return [row.name, verdict, cost.seconds, float(target), cost.seconds / target, cost.megabytes]


def main() -> None:
    rows = [row for row in ROWS if any(word in row.name for word in sys.argv[1:] or [""])]
    torch_seconds = command_cost(sys.executable, "-c", "import torch", repeats=3).seconds
    with tempfile.TemporaryDirectory() as folder:
        header = ["network", "verdict", "seconds", "target", "share of target", "MB"]
        print_table(header, (measure(row, Path(folder), torch_seconds) for row in rows))


if __name__ == "__main__":
    main()
