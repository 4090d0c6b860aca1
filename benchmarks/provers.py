"""Proving a bound 5% above the true error: besovcheck beside SCIP, HiGHS and Marabou (see solvers.py).

    pip install pyscipopt highspy maraboupy
    python benchmarks/provers.py [--limit SECONDS] [WORD ...]

Times are CPU seconds on one core, without imports. A solver that proves the bound is also asked about one 5%
below the true error, which is false. So a wrong answer of either kind is recorded.
"""

import argparse
import importlib
import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from multiprocessing.connection import Connection
from typing import NamedTuple

from solvers import SOLVERS, Task, ranged
from timing import print_table

from besovcheck import Network
from besovcheck.provers.interface import Budget, Question
from besovcheck.provers.portfolio import bracket_error
from besovcheck.provers.problem import Problem
from besovcheck_properties.targets import Box, Polynomial, Target, TensorBSpline
from besovcheck_reference.networks import compact, paper
from besovcheck_reference.networks.bounds import teeth_for

ABOVE, BELOW = Fraction(105, 100), Fraction(95, 100)


class Row(NamedTuple):
    name: str
    build: Callable[[], Network]
    target: Target
    finer: Callable[[Fraction], Network]
    error: Fraction | None = None
    """The true error, where a formula gives it."""


def square(teeth: int) -> Row:
    return Row(
        f"square, {teeth} teeth",
        lambda: paper.square(teeth),
        Polynomial.square(),
        lambda eps: compact.square(teeth_for(eps)),
        Fraction(1, 4 ** (teeth + 1)),
    )


def product(teeth: int) -> Row:
    error = Fraction(1, 4 ** (teeth + 1))
    return Row(
        f"product, {teeth} teeth",
        lambda: compact.product(2, error),
        Polynomial.product(2),
        lambda eps: compact.product(2, eps),
        error,
    )


def spline(style: str, dim: int, eps: str) -> Row:
    build = compact.bspline if style == "compact" else paper.bspline
    return Row(
        f"{style} ({dim}, 3, {eps})",
        lambda: build(dim, 3, Fraction(eps)),
        TensorBSpline(dim, 3),
        lambda finer: compact.bspline(dim, 3, finer),
    )


ROWS = [
    square(12),
    square(16),
    product(6),
    product(12),
    spline("Appendix A", 1, "1e-3"),
    spline("compact", 1, "1e-3"),
    spline("compact", 2, "1e-2"),
    spline("compact", 2, "1e-4"),
]


def ours(row: Row, box: Box, eps: Fraction) -> float:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        # A fresh network each time, so that nothing is cached.
        question, start = Question(row.build(), row.target, box, eps), time.process_time()
        if not bracket_error(question, Budget()).proves(eps):
            raise AssertionError(f"{row.name} was not proved")
        times.append(time.process_time() - start)
    return min(times)


def _solve(name: str, task: Task, threshold: float, answers: Connection) -> None:
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    os.chdir(tempfile.gettempdir())  # Marabou leaves a file behind when it fails
    module, search = SOLVERS[name]
    importlib.import_module(module)
    answers.send(None)
    start = time.process_time()
    answers.send((search(task, threshold), time.process_time() - start))


def ask(name: str, task: Task, eps: Fraction, limit: float) -> tuple[str, float]:
    """What a solver says, in a process of its own that is stopped at the limit."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=_solve, args=(name, task, float(eps), sender))
    process.start()
    sender.close()
    try:
        receiver.recv()
        if not receiver.poll(limit):
            return f"no answer in {limit:g} s", limit
        place, seconds = receiver.recv()
    except EOFError:
        return "failed", 0
    finally:
        process.kill()
        process.join()
    return "proved" if place is None else "found", seconds


def compare(row: Row, limit: float) -> list[object]:
    dim, is_spline = row.target.dim, isinstance(row.target, TensorBSpline)
    box = Box.everywhere(dim) if is_spline else Box.cube(dim)
    question = Question(row.build(), row.target, box, Fraction(0), Fraction(1, 1000))
    error = row.error or bracket_error(question, Budget()).lower
    seconds = ours(row, box, error * ABOVE)
    # The solvers need a bounded box, so for a spline they are spared all that lies outside the support.
    bounded = replace(question, box=Box.cube(dim, Fraction(0), Fraction(4 if is_spline else 1)))
    finer = ranged(bounded, row.finer(error / 50))
    task = Task(Problem.on(bounded, bounded.network), ranged(bounded, bounded.network), finer, float(error / 50))
    cells, proofs, waited = [], [], False
    for name in SOLVERS:
        answer, taken = ask(name, task, error * ABOVE, limit)
        if answer == "proved" and ask(name, task, error * BELOW, limit)[0] == "proved":
            answer = "proves a false bound too"
        proofs += [taken] * (answer == "proved")
        waited |= answer.startswith("no answer")
        cells.append(taken if answer == "proved" else "false counterexample" if answer == "found" else answer)
    ratio = (
        f"{min(proofs) / seconds:.0f}" if proofs else f"> {limit / seconds:.0f}" if waited else "no peer is right"
    )
    return [row.name, seconds, *cells, ratio]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", default=[""], help="only the rows whose names hold one of these")
    parser.add_argument("--limit", type=float, default=2, help="seconds for each solver (default: 2)")
    arguments = parser.parse_args()
    rows = [row for row in ROWS if any(word in row.name for word in arguments.words)]
    print_table(
        ["network", "besovcheck", *SOLVERS, "times faster"], (compare(row, arguments.limit) for row in rows)
    )


if __name__ == "__main__":
    main()
