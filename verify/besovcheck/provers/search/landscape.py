"""The error as a function to be climbed, estimated cheaply and confirmed exactly."""

import math
import sys
from fractions import Fraction

import numpy as np

from besovcheck.provers.arithmetic import Array
from besovcheck.provers.interface import Bracket, Budget
from besovcheck.provers.problem import Problem, Sides
from besovcheck_properties.targets import Point
from besovcheck_reference.exact import nearest_float

_SKEW = 1 - Fraction(1, 3**33)
"""Every float is a knot of a deep enough chain of teeth, where its error is 0. This factor moves off them."""
_STEPS_AT_ONCE = 50_000


class Landscape:
    """Places are columns of floats over the free axes. Nothing computed here is trusted until `confirm`."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self.random = np.random.Generator(np.random.PCG64(0))
        self.best = Bracket()
        self.floats_suffice = True
        (self.low, self.high), (self.core_low, core_high) = _float_ends(problem.sides), _float_ends(problem.core)
        self.span = core_high - self.core_low
        self.reaches_far = bool((self.high - self.low > 2 * self.span).any())
        self.column_cost = sum(layer.cost for layer in problem.floats.layers)

    def held(self, places: Array) -> Array:
        held: Array = np.fmin(np.fmax(places, self.low), self.high)
        return held

    def samples(self, count: int) -> Array:
        """Uniform places, and places near the ends and the middle, where products keep the most of an error."""
        shape = self.problem.dim, count
        shares = self.random.random(shape)
        anchors = np.where(np.arange(count) % 4 == 1, self.random.integers(0, 3, shape), np.arange(count) % 3) / 2
        nearby = anchors + (shares - 0.5) * 2.0 ** -self.random.integers(0, 12, count)
        shares = np.where(np.arange(count) % 2, nearby, shares)
        shares[:, :3] = 0, 0.5, 1
        return self.held(self.core_low + self.span * shares)

    def far_samples(self, count: int, bits: int) -> Array:
        """Samples with one or more coordinates sent out to any distance below 2^bits."""
        places = self.samples(count)
        distances = 2.0 ** (bits * self.random.random(count) ** 3) * self.random.normal(size=places.shape)
        return self.held(places + self._some_axes(count) * distances)

    def farthest_points(self) -> list[Point]:
        """A few points, each out along one axis past where any single weight can put a kink."""
        values = [value for layer in self.problem.network.layers for value in layer.values]
        self.budget.spend(len(values) / 3)
        distance = 4 ** max(
            abs(value.numerator.bit_length() - value.denominator.bit_length()) + 1 for value in values
        )
        places = self.samples(min(2 * self.problem.dim + 2, 32)).T.tolist()
        for number, place in enumerate(places):
            place[number // 2 % len(place)] = (-1) ** number * distance
        return [self.problem.point(place) for place in places]

    def mutated(self, parents: Array, count: int) -> Array:
        """Places that differ from a parent in a few coordinates, at any scale."""
        places = parents[:, self.random.integers(0, parents.shape[1], count)]
        scales = 2.0 ** (-48 * self.random.random(count) ** 2)
        moves = self.random.normal(size=places.shape) * scales * np.maximum(self.span, abs(places)) / 2
        return self.held(places + self._some_axes(count) * moves)

    def _some_axes(self, count: int) -> Array:
        draws = self.random.random((self.problem.dim, count))
        chosen: Array = (draws == draws.min(axis=0)) | (draws < self.random.random(count) ** 4)
        return chosen

    def heights(self, places: Array) -> Array:
        """The size of the error, or once floats have proved too coarse, a number that rises with it."""
        if self.floats_suffice:
            return self.problem.estimates(places, self.budget)
        points = [self.problem.point(Fraction(x) * _SKEW for x in place) for place in places.T.tolist()]
        return np.array(
            [
                math.log(size.numerator) - math.log(size.denominator) if size else -math.inf
                for size in self.confirm(points)
            ]
        )

    def confirm(self, points: list[Point]) -> list[Fraction]:
        """The size of the error at each point, exactly. The largest so far is kept in `best`."""
        question, sizes = self.problem.question, []
        at_once = max(1, int(_STEPS_AT_ONCE / (question.exact_cost(1) - question.exact_cost(0))))
        for start in range(0, len(points), at_once):
            batch = points[start : start + at_once]
            self.budget.spend(question.exact_cost(len(batch)))
            for found in question.errors_at(batch):
                sizes.append(found.lower)
                self.best = self.best.tightened(found)
        return sizes

    def confirm_places(self, places: Array) -> list[Fraction]:
        return self.confirm([self.problem.point(place) for place in places.T.tolist()])


def _float_ends(sides: Sides) -> Array:
    ends = np.array([[nearest_float(end) for end in side] for side in sides]).T[:, :, None]
    held: Array = np.clip(ends, -sys.float_info.max / 8, sys.float_info.max / 8)
    return held
