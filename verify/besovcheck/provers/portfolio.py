"""Choosing among the deciders: they take turns, by steps spent, until one of them answers."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain

import numpy as np

from besovcheck.provers.algebra import prove_by_algebra
from besovcheck.provers.boxes import prove_by_boxes
from besovcheck.provers.cells import prove_by_cells
from besovcheck.provers.interface import Bracket, Budget, Question
from besovcheck.provers.problem import Problem
from besovcheck.provers.search import sample_and_climb, search
from besovcheck_properties.targets import Point
from besovcheck_reference.exact import nearest_float

Watcher = Callable[[Bracket], None]
"""Told of the best bounds so far, many times a second."""

_ALGEBRA_STEPS_PER_UNIT = 200
_CLOSE = Fraction(1, 100)
_SPARE_STEPS = 300_000
_DENSE = 12
"""Weights for each unit, above which a network was trained and not constructed."""
_WORTH_SHARING = 3
"""Seconds of work left, below which starting more processes does not pay."""


@dataclass
class _Lane:
    decider: Iterator[Bracket]
    turn: float
    """The lane with the lowest turn goes next."""
    pace: float = 1
    """Steps that it gets for each step of turn."""
    seconds: float = 0


def bracket_error(
    question: Question, budget: Budget, points: Sequence[Point] = (), watch: Watcher = lambda _: None
) -> Bracket:
    """The best bounds on the sup error that the budget buys, stopping once they answer the question."""
    best = question.worst_of(points)
    if not question.is_answered_by(best):
        with budget.enforced(), np.errstate(all="ignore"):
            for best in _improved(Problem.of(question, budget), budget, best):  # noqa: B020
                watch(best)
                if question.is_answered_by(best):
                    break
    return best


def sharpened(question: Question, best: Bracket, budget: Budget) -> Bracket:
    """Bounds nearer to the true error than the verdict needed, if a moment's more work buys them."""
    close = replace(question, eps=Fraction(0), width=_CLOSE)
    spare = Budget(_SPARE_STEPS, budget.deadline)
    if not close.is_answered_by(best):
        with spare.enforced(), np.errstate(all="ignore"):
            problem = Problem.of(close, spare)
            deciders = [*[prove_by_cells] * _suits_cells(problem, best.lower, _SPARE_STEPS), sample_and_climb]
            for found in chain.from_iterable(decider(problem, spare) for decider in deciders):
                if close.is_answered_by(best := best.tightened(found)):
                    break
    return best


def _improved(problem: Problem, budget: Budget, best: Bracket) -> Iterator[Bracket]:
    if not problem.dim:
        yield problem.at_its_point()
        return
    lanes = _lanes(problem, budget)
    cells, may_share = lanes[0], budget.cores > 1
    while lanes:
        lane = min(lanes, key=lambda lane: lane.turn)
        spent, started = budget.spent, time.monotonic()
        if (found := next(lane.decider, None)) is None:
            lanes.remove(lane)
            continue
        lane.turn += (1 + budget.spent - spent) / lane.pace
        lane.seconds += time.monotonic() - started
        yield (best := best.tightened(found))
        if lane is cells and found.progress and lane.seconds > 0.3:
            left = lane.seconds * (1 / found.progress - 1)
            if left < budget.cores * (budget.deadline - time.monotonic()):
                # The cells are complete, and will finish in time.
                lane.pace = 16
                if may_share and left > max(_WORTH_SHARING, 2 * lane.seconds):
                    from besovcheck.provers.sharing import prove_in_slabs

                    may_share = False
                    for shared in prove_in_slabs(problem, budget, best):
                        yield (best := best.tightened(shared))


def _lanes(problem: Problem, budget: Budget) -> list[_Lane]:
    """Whichever decider is likeliest to answer soonest starts first. The cells are always the first lane."""
    layers = problem.network.layers
    units, weights = sum(layer.shape[0] for layer in layers), sum(len(layer.codes) for layer in layers)
    algebra_cost = _ALGEBRA_STEPS_PER_UNIT * max(units, weights / 4)
    is_trained, is_low = weights > _DENSE * units, problem.dim <= 2
    is_asked_for_the_error = problem.question.width is not None and not problem.question.eps
    if is_low and (
        is_trained
        or is_asked_for_the_error
        or (problem.degree > 1 and _suits_cells(problem, problem.question.eps, 4 * algebra_cost))
    ):
        cells, algebra, searching, boxes = 0.0, 2 * algebra_cost, algebra_cost / 2, 2 * algebra_cost
    elif is_trained:
        cells, algebra, searching, boxes = 50_000, 4 * algebra_cost, 0, 0
    else:
        cells, algebra, searching, boxes = algebra_cost / 4, 0, algebra_cost / 8, algebra_cost / 2
    return [
        _Lane(prove_by_cells(problem, budget), cells, 2 if is_low else 0.5),
        _Lane(prove_by_algebra(problem.question, budget), algebra, 0.5 if is_trained else 16),
        _Lane(search(problem, budget), searching),
        _Lane(prove_by_boxes(problem, budget), boxes, 0.25 if is_low and not is_trained else 1),
    ]


def _suits_cells(problem: Problem, error: Fraction, steps: float) -> bool:
    """A network needs about error^(−1/2) cells along each axis to follow a target that bends."""
    fewest = max(16 * nearest_float(error), 1e-100) ** (-min(problem.dim, 3) / 2) if problem.degree > 1 else 1
    return problem.dim <= 2 and bool(fewest * len(problem.network.layers) < steps)
