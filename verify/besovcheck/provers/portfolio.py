"""Choosing among the deciders: they take turns, by steps spent, until one of them answers."""

import math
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

_ALGEBRA_STEPS_PER_UNIT = 100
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
    steps: float = math.inf
    """The most that it may still spend."""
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
            suits_cells = problem.dim <= 2 and _least_cost_of_cells(problem, best.lower) < _SPARE_STEPS / 4
            deciders = [prove_by_cells, sample_and_climb] if suits_cells else [sample_and_climb]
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
        if lane.steps <= 0 or (found := next(lane.decider, None)) is None:
            lanes.remove(lane)
            continue
        lane.turn += (1 + budget.spent - spent) / lane.pace
        lane.steps -= budget.spent - spent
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
    question, layers = problem.question, problem.network.layers
    units, weights = sum(layer.shape[0] for layer in layers), sum(len(layer.codes) for layer in layers)
    algebra_cost = _ALGEBRA_STEPS_PER_UNIT * max(units, weights / 4)
    is_trained, is_low = weights > _DENSE * units, problem.dim <= 2
    cells_cost = _least_cost_of_cells(problem, question.eps) if question.eps else 0
    if is_low and (is_trained or (problem.degree > 1 and cells_cost < algebra_cost)):
        cells, algebra, searching, boxes = 0.0, 2 * algebra_cost, algebra_cost, 2 * algebra_cost
    elif is_trained:
        cells, algebra, searching, boxes = 50_000, 4 * algebra_cost, 0, 0
    else:
        cells, algebra, searching, boxes = algebra_cost / 2, 0, algebra_cost / 4, algebra_cost
    # On a true claim the search never ends the work, and the boxes seldom do. Neither may eat a budget of steps.
    part = budget.steps / 4
    is_hopeless = not is_trained and cells_cost > budget.steps
    return [
        _Lane(prove_by_cells(problem, budget), cells, 2 if is_low else 0.5, 0 if is_hopeless else math.inf),
        _Lane(prove_by_algebra(question, budget), algebra, 0.5 if is_trained else 16),
        _Lane(search(problem, budget), searching, 1, part),
        _Lane(
            prove_by_boxes(problem, budget),
            boxes,
            0.25 if is_low and not is_trained else 1,
            math.inf if is_trained else 0 if is_hopeless else part,
        ),
    ]


def _least_cost_of_cells(problem: Problem, error: Fraction) -> float:
    """A network needs about error^(−1/2) cells along each axis to follow a target that bends."""
    fewest = max(16 * nearest_float(error), 1e-100) ** (-min(problem.dim, 3) / 2) if problem.degree > 1 else 1
    return float(fewest + 500) * len(problem.network.layers) / 4
