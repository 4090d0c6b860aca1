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
from besovcheck.provers.slack import narrowed, widened
from besovcheck_properties.targets import Point
from besovcheck_reference.exact import nearest_float
from besovcheck_reference.networks.network import Network

Watcher = Callable[[Bracket], None]
"""Told of the best bounds so far, many times a second."""

_ALGEBRA_STEPS_PER_UNIT = 100
_CLOSE = Fraction(1, 100)
_SPARE_STEPS = 300_000
_HEAD_START = 25_000
_DENSE = 12
"""Weights for each unit, above which a network was trained and not constructed."""
_WORTH_SHARING = 2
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
    asked, best = narrowed(question), question.worst_of(points)
    if not asked.is_answered_by(best):
        with budget.enforced(), np.errstate(all="ignore"):
            for best in _improved(Problem.of(asked, budget), budget, best):  # noqa: B020
                watch(best)
                if asked.is_answered_by(best):
                    break
    return widened(question, best)


def sharpened(question: Question, best: Bracket, budget: Budget) -> Bracket:
    """Bounds nearer to the true error than the verdict needed, if a moment's more work buys them."""
    close = replace(question, eps=Fraction(0), width=_CLOSE)
    spare = Budget(_SPARE_STEPS, budget.deadline)
    if not close.is_answered_by(best):
        with spare.enforced(), np.errstate(all="ignore"):
            problem = Problem.of(close, spare)
            error = best.upper or best.lower
            suits_cells = problem.dim <= 2 and _least_cost_of_cells(problem, error) < _SPARE_STEPS / 16
            deciders = [prove_by_cells] * suits_cells + [sample_and_climb] * (problem.dim > 0)
            for found in chain.from_iterable(decider(problem, spare) for decider in deciders):
                if close.is_answered_by(best := best.tightened(widened(question, found))):
                    break
    with spare.enforced():
        # Errors often peak at simple fractions, which floats only come near.
        simpler = [tuple(x.limit_denominator(10**digits) for x in best.witness or ()) for digits in (1, 3, 6, 9)]
        best = best.tightened(widened(question, question.confirmed(simpler if best.witness else [], spare)))
    return best


def _improved(problem: Problem, budget: Budget, best: Bracket) -> Iterator[Bracket]:
    if not problem.dim:
        yield problem.at_its_point()
        return
    if problem.question.width is not None:
        # The goal depends on the lower bound, and the choice of prover on the goal.
        for sampled in sample_and_climb(problem, budget):
            yield (best := best.tightened(sampled))
    lanes = _lanes(problem, problem.question.goal(best.lower), budget)
    # On a trained network the boxes skip most of the domain, which gains more than a second core does.
    cells, may_share = lanes[0], budget.cores > 1 and not _is_trained(problem.network)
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
        if may_share and lane is cells and _is_worth_sharing(lane.seconds, found.progress, budget):
            from besovcheck.provers.sharing import prove_in_slabs

            may_share = False
            for found in prove_in_slabs(problem, budget, best):
                yield (best := best.tightened(found))


def _is_worth_sharing(seconds: float, progress: float, budget: Budget) -> bool:
    """Whether the cells should get all the cores: the others have had their chance, and the cells can finish."""
    left = seconds * (1 / progress - 1) if progress else math.inf
    can_finish = left < 1.5 * budget.cores * (budget.deadline - time.monotonic())
    return can_finish and max(_WORTH_SHARING, seconds) < left < 32 * seconds and seconds > 0.3


def _lanes(problem: Problem, goal: Fraction, budget: Budget) -> list[_Lane]:
    """Whichever decider is likeliest to answer soonest starts first. The cells are always the first lane."""
    is_low = problem.dim <= 2
    cells, boxes = prove_by_cells(problem, budget), prove_by_boxes(problem, budget)
    # On a true claim the search never ends the work. It must not eat a budget of steps.
    searching, part = search(problem, budget), budget.steps / 4
    if _is_trained(problem.network):
        return [
            _Lane(cells, 0 if is_low else _HEAD_START, 1 if is_low else 1 / 16),
            _Lane(searching, _HEAD_START if is_low else 0, 1 / 4 if is_low else 1 / 2, part),
            _Lane(boxes, _HEAD_START if is_low else 0),
        ]
    algebra = prove_by_algebra(replace(problem.question, eps=goal), budget)
    algebra_cost, cells_cost = (
        _ALGEBRA_STEPS_PER_UNIT * _units(problem.network),
        _least_cost_of_cells(problem, goal),
    )
    cells_lead = algebra_cost if is_low and problem.degree > 1 and cells_cost < algebra_cost else 0
    has_hope = cells_cost < budget.steps or not goal
    return [
        _Lane(cells, 0 if cells_lead else algebra_cost / 2, 4 if is_low else 1, math.inf if has_hope else 0),
        _Lane(algebra, cells_lead / 2, 16),
        _Lane(searching, (cells_lead + algebra_cost) / 4, 1, part),
        _Lane(boxes, algebra_cost, 1 / 4 if is_low else 1, part if has_hope else 0),
    ]


def _units(network: Network) -> int:
    return sum(layer.shape[0] for layer in network.layers)


def _is_trained(network: Network) -> bool:
    return sum(len(layer.codes) for layer in network.layers) > _DENSE * _units(network)


def _least_cost_of_cells(problem: Problem, error: Fraction) -> float:
    """A network needs about error^(−1/2) cells along each axis to follow a target that bends."""
    fewest = max(16 * nearest_float(error), 1e-100) ** (-min(problem.dim, 3) / 2) if problem.degree > 1 else 1
    return float(fewest + 500) * len(problem.network.layers) / 4
