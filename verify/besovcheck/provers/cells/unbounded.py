"""Replacing an unbounded box by a bounded one on which the error takes all the same values."""

import random
from collections.abc import Generator, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count

import numpy as np

from besovcheck.provers.arithmetic import Array, Rationals
from besovcheck.provers.cells.mesh import VERTICES, Mesh, count_first_cells
from besovcheck.provers.cells.walk import walk
from besovcheck.provers.interface import Bracket, Budget
from besovcheck.provers.problem import Problem, Sides, grid
from besovcheck_reference.exact import exact

_MOST_PIECES = 3**6
_MOST_ENTRIES = 50_000


def bounded(problem: Problem, budget: Budget) -> Generator[Bracket, None, Problem | None]:
    """Returns the bounded problem. If the error has no bound, yields a witness and returns None."""
    if problem.is_bounded:
        return problem
    endless = {axis for axis, side in enumerate(problem.sides) if any(isinstance(end, float) for end in side)}
    slopes = [Fraction(0)] * problem.dim
    if problem.spline_degree is None:
        for factors, weight in problem.terms.items():
            if any(axis in endless for axis, _ in factors):
                if len(factors) > 1 or factors[0][1] > 1:
                    yield from _far_witnesses(problem, budget)
                    return None
                slopes[factors[0][0]] = weight
        cuts = [[0] * all(isinstance(end, float) for end in side) for side in problem.sides]
    else:
        cuts = [[0, problem.spline_degree + 1] * (axis in endless) for axis in range(problem.dim)]
    pieces = grid(problem.sides, cuts, _MOST_PIECES)
    if pieces is None or (entries := sum(map(count_first_cells, pieces)) * problem.dim**2) > _MOST_ENTRIES:
        return None
    budget.spend(100 + 15 * entries)
    hull, slope = _Hull(), Rationals.array(slopes)
    first = Mesh.of(problem, pieces, problem.rationals)
    sieve = (lambda mesh: mesh) if any(slopes) else hull.sieve
    for mesh in walk(first, len(problem.network.layers), problem.rationals, budget, sieve):
        if mesh is not None:
            growth = np.where(mesh.places[-1] == 0, mesh.values[0] - slope @ mesh.places[:-1], 0)
            if growth.astype(bool).any():
                yield _along(problem, mesh, growth, budget)
                return None
            hull.add(mesh.places)
        yield Bracket()
    return problem.within(hull.sides())


class _Hull:
    """The smallest box around some points."""

    def __init__(self) -> None:
        self._corners: list[Array] = []

    def add(self, places: Array) -> None:
        points = places[:, places[-1] != 0]
        if points.size:
            points = np.column_stack([points[:-1] / points[-1], *self._corners])
            self._corners = [points.min(axis=1), points.max(axis=1)]

    def sieve(self, mesh: Mesh) -> Mesh | None:
        """Take in the cells along whose directions no unit of this layer grows, and return the others."""
        grows = mesh.places[-1] == 0
        grows[grows] = (mesh.values[:, grows] > Rationals.zero).any(axis=0)
        goes_on = grows[mesh.cells[VERTICES]].any(axis=0)
        self.add(mesh.places[:, np.flatnonzero(np.bincount(mesh.cells[VERTICES][:, ~goes_on].ravel()))])
        return mesh.only(np.flatnonzero(goes_on)) if goes_on.any() else None

    def sides(self) -> Sides:
        return tuple((exact(low), exact(high)) for low, high in zip(*self._corners, strict=True))


def _along(problem: Problem, mesh: Mesh, growth: Array, budget: Budget) -> Bracket:
    """A witness far enough along a direction in which the error grows."""
    direction = int(np.flatnonzero(growth.astype(bool))[0])
    vertices = mesh.cells[VERTICES]
    cell = vertices[:, (vertices == direction).any(axis=0).argmax()]
    start = mesh.places[:, cell[(mesh.places[-1, cell] != 0).argmax()]]
    origin = [exact(x / start[-1]) for x in start[:-1]]
    question = problem.question
    needed = question.eps + question.confirmed([problem.point(origin)], budget).lower
    distance = needed // abs(exact(growth[direction])) + 1
    place = [x + distance * exact(move) for x, move in zip(origin, mesh.places[:-1, direction], strict=True)]
    return replace(question.confirmed([problem.point(place)], budget), is_endless=True)


def _far_witnesses(problem: Problem, budget: Budget) -> Iterator[Bracket]:
    """A target that bends along an unbounded axis outruns any network at almost all distant points."""
    draws = random.Random(0)
    for doubling in count():
        bits = 2 ** min(doubling // 4, 20)
        place = []
        for low, high in problem.sides:
            start = Fraction(next((end for end in (low, high) if isinstance(end, Fraction)), 0))
            reach = high - low if isinstance(high - low, Fraction) else 2**bits * (1 if high > start else -1)
            place.append(start + Fraction(reach) * Fraction(draws.randint(1, 1023), 1024))
        budget.spend(problem.question.exact_cost(bits * problem.degree // 64))
        found = problem.question.confirmed([problem.point(place)], budget)
        yield replace(found, is_endless=True)
        if found.refutes(problem.question.eps):
            return
