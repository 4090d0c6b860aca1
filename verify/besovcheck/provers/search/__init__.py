"""The search for large errors. It gives lower bounds only, each from an exact evaluation (docs/certify.md)."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from besovcheck.provers.arithmetic import Array
from besovcheck.provers.interface import Bracket, Budget
from besovcheck.provers.problem import Problem
from besovcheck.provers.search.aiming import Aimer
from besovcheck.provers.search.climbing import brood_size, climb
from besovcheck.provers.search.landscape import Landscape
from besovcheck_reference.exact import nearest_float

_RESTARTS = 12


def sample_and_climb(problem: Problem, budget: Budget) -> Iterator[Bracket]:
    """A fair lower bound at little cost."""
    land = Landscape(problem, budget)
    for _ in climb(land, land.samples(brood_size(land)), patience=1 + min(problem.dim, 4)):
        yield land.best


def search(problem: Problem, budget: Budget) -> Iterator[Bracket]:
    """Sample, look far out, aim by the weights, and then climb from fresh samples for longer and longer."""
    land = Landscape(problem, budget)
    for _ in _stages(land):
        yield land.best


def _stages(land: Landscape) -> Iterator[None]:
    samples = land.samples(brood_size(land))
    yield from climb(land, samples, patience=2)
    if land.reaches_far:
        # Far from the origin floats cancel, so these go straight to exact arithmetic.
        land.confirm_places(land.far_samples(8 * min(land.problem.dim, 8), 256))
        yield
        land.confirm(land.farthest_points())
        yield
        samples = np.hstack([samples, land.far_samples(64, 40)])
    yield from climb(land, np.hstack([_highest(land), land.samples(32)]), patience=2 + min(land.problem.dim, 8))
    for places in Aimer(land, samples).rounds(_highest(land)[:, 0]):
        if places.size:
            yield from _examine(land, places)
        yield
    for restart in range(_RESTARTS):
        yield from climb(land, land.samples(brood_size(land)), patience=8 + restart * land.problem.dim)


def _examine(land: Landscape, places: Array) -> Iterator[None]:
    """Confirm the places that look highest, and climb from them if one is a new record."""
    estimates, record = land.problem.estimates(places, land.budget), land.best.lower
    order = np.argsort(-estimates, kind="stable")
    count = max(np.count_nonzero(estimates > 1.001 * nearest_float(record)), 0 if land.floats_suffice else 16)
    # The highest may all be rounding noise.
    for chosen in (order[:count][:4], order[4:count]):
        if land.best.lower <= record * Fraction(11, 10):
            land.confirm_places(places[:, chosen])
            yield
    if land.best.lower > record:
        yield from climb(land, _highest(land), patience=4)


def _highest(land: Landscape) -> Array:
    witness = land.best.witness or land.problem.point([0] * land.problem.dim)
    return land.held(np.array([[nearest_float(witness[axis])] for axis in land.problem.axes]))
