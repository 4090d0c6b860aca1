"""Sharing a long proof by cells among processes, each of which takes one slab of the box at a time."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import IO, cast

import numpy as np

from besovcheck.provers.cells import prove_by_cells
from besovcheck.provers.interface import Bracket, Budget, Question
from besovcheck.provers.problem import Problem
from besovcheck_properties.targets import Box

_SLABS = 32


class _Worker:
    """A fresh interpreter, since a fork is unsafe beside threads and spawning would rerun the user's script."""

    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        )

    def ask(self, question: Question, seconds: float) -> Bracket:
        questions, answers = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        pickle.dump((question, seconds), questions)
        questions.flush()
        return cast(Bracket, pickle.load(answers))

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


def prove_in_slabs(problem: Problem, budget: Budget, best: Bracket) -> Iterator[Bracket]:
    """If a worker is lost this ends without an upper bound, and the caller goes on alone."""
    question, waiting = problem.question, _slabs(problem)
    uppers: list[Fraction] = []
    running: dict[Future[Bracket], tuple[_Worker, Question]] = {}
    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(budget.cores))
        idle = []
        for _ in range(min(budget.cores, _SLABS)):
            idle.append(_Worker())
            stack.callback(idle[-1].stop)
        while waiting or running:
            while waiting and idle:
                worker, part = (
                    idle.pop(),
                    replace(question, box=waiting.pop(), eps=question.goal(best.lower), width=None),
                )
                running[threads.submit(worker.ask, part, budget.deadline - time.monotonic())] = worker, part
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                (worker, part), found = running.pop(future), future.result()
                idle.append(worker)
                best = best.tightened(replace(found, upper=None, progress=0))
                if found.upper is not None and found.upper <= question.goal(best.lower):
                    uppers.append(found.upper)
                elif found.refutes(part.eps):
                    waiting.append(part.box)
                else:
                    return
            budget.spend(0)
            yield replace(best, progress=len(uppers) / _SLABS)
        yield Bracket(upper=max(uppers), method="cell")


def _slabs(problem: Problem) -> list[Box]:
    (low, high), (start, stop) = problem.sides[0], problem.core[0]
    cuts = [start + (stop - start) * Fraction(slab, _SLABS) for slab in range(1, _SLABS)]
    return [problem.question.box.with_side(problem.axes[0], *side) for side in pairwise([low, *cuts, high])]


def _serve() -> None:
    while True:
        question, seconds = pickle.load(sys.stdin.buffer)
        budget, best = Budget(deadline=time.monotonic() + seconds), Bracket()
        with budget.enforced(), np.errstate(all="ignore"):
            for found in prove_by_cells(Problem.of(question, budget), budget):
                if question.is_answered_by(best := best.tightened(found)):
                    break
        pickle.dump(best, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
