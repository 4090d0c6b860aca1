"""The linear rivals at their best: each is tuned on the true risk, which no real estimator can see."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cache

from besovcheck.experiments.problems import Problem
from besovcheck_reference.estimation.linear import KernelRidge, NadarayaWatson, SplineSieve
from besovcheck_reference.estimation.regressor import Regressor

Place = tuple[float, ...]
"""The base-2 logarithms of a length and, where there is one, of the cube root of a ridge."""

_STEPS = (1, 0.5, 0.25)
_RIDGES = (-8, 4)


def kernel_ridge(problem: Problem) -> Regressor:
    return _best(problem, lambda length, ridge: KernelRidge(2**length, 8**ridge), ridge=0)[1]


def nadaraya_watson(problem: Problem) -> Regressor:
    return _best(problem, lambda length: NadarayaWatson(2**length))[1]


def spline_sieve(problem: Problem) -> Regressor:
    def of_degree(degree: int) -> tuple[float, Regressor]:
        return _best(problem, lambda length, ridge: SplineSieve(math.ceil(2**-length), degree, 8**ridge), ridge=-2)

    return min(map(of_degree, (0, 1, 3)), key=lambda found: found[0])[1]


def _best(
    problem: Problem, build: Callable[..., Regressor], ridge: float | None = None
) -> tuple[float, Regressor]:
    """Scan the lengths from the cube's down to the spacing of the samples, then walk downhill in shrinking steps.

    The scan comes first because the risk can have two valleys: one that resolves a spike and one that ignores it.
    """
    count, dim = problem.x.shape
    finest = -math.ceil(math.log2(count) / dim) - 1
    limits = [(finest, 3)] if ridge is None else [(finest, 3), _RIDGES]

    @cache
    def risk(place: Place) -> float:
        return problem.risk(build(*place).fit(problem.x, problem.y).predict(problem.test_points))

    scan = [(length,) if ridge is None else (length, ridge) for length in range(0, finest, -1)]
    place: Place = min(scan, key=risk)
    for step in _STEPS:
        while risk(nearby := min(_around(place, step, limits), key=risk)) < risk(place):
            place = nearby
    return risk(place), build(*place)


def _around(place: Place, step: float, limits: Sequence[tuple[int, int]]) -> list[Place]:
    """The neighbours along each axis, and along the valley in which a longer kernel wants a smaller ridge."""
    moves = [move for move in itertools.product((-step, 0, step), repeat=len(place)) if abs(sum(move)) <= step]
    return [
        tuple(min(max(at + by, low), high) for at, by, (low, high) in zip(place, move, limits, strict=True))
        for move in moves
    ]
