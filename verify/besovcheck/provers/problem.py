"""A question in the form that the numerical deciders work on: one network, a smooth target and free axes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise, product
from typing import Any, Self

import numpy as np

from besovcheck.provers.arithmetic import Array, Floats, Rationals
from besovcheck.provers.difference import difference
from besovcheck.provers.interface import Bracket, Budget, Question
from besovcheck_properties.oracles.truncated_powers import cardinal_bspline
from besovcheck_properties.targets import OtherNetwork, Point, Polynomial, TensorBSpline
from besovcheck_reference.exact import Extended, exact, extended, nearest_float
from besovcheck_reference.networks.network import Network

Sides = tuple[tuple[Extended, Extended], ...]
"""A box over the free axes."""
Factors = tuple[tuple[int, int], ...]
"""The (free axis, degree) of each factor of a term."""


@dataclass(frozen=True)
class Problem:
    """The error is network − Σ weight · Π factors. A factor is a power of its axis, or the B-spline of it."""

    question: Question
    network: Network
    axes: tuple[int, ...]
    """The inputs that can vary and that something reads. The others are already put into the terms."""
    terms: dict[Factors, Fraction]
    spline_degree: int | None = None

    @classmethod
    def of(cls, question: Question, budget: Budget) -> Self:
        if isinstance(question.target, OtherNetwork):
            return cls.on(question, difference(question.network, question.target.network, budget))
        return cls.on(question, question.network)

    def within(self, sides: Sides) -> Self:
        """The same problem on a part of its box."""
        box = self.question.box
        for axis, side in zip(self.axes, sides, strict=True):
            box = box.with_side(axis, *side)
        return self.on(replace(self.question, box=box), self.network)

    @classmethod
    def on(cls, question: Question, network: Network) -> Self:
        """The problem for a network that already has any other network taken off it."""
        target, sides = question.target, question.box.sides
        matters = np.bincount(network.layers[0].columns, minlength=len(sides)) + isinstance(target, TensorBSpline)
        if isinstance(target, Polynomial) and target.terms:
            matters += np.array(list(target.terms)).any(axis=0)
        axes = tuple(axis for axis, (low, high) in enumerate(sides) if low < high and matters[axis])
        fixed = {axis: Fraction(low) for axis, (low, high) in enumerate(sides) if low == high}
        if isinstance(target, OtherNetwork):
            return cls(question, network, axes, {})
        if isinstance(target, Polynomial):
            terms: dict[Factors, Fraction] = {}
            for powers, weight in target.terms.items():
                factors = tuple((free, powers[axis]) for free, axis in enumerate(axes) if powers[axis])
                rest = math.prod(value ** powers[axis] for axis, value in fixed.items())
                terms[factors] = terms.get(factors, 0) + weight * rest
            return cls(question, network, axes, {key: weight for key, weight in terms.items() if weight})
        weight = math.prod((cardinal_bspline(target.degree, x) for x in fixed.values()), start=Fraction(1))
        factors = tuple((free, target.degree) for free in range(len(axes)))
        return cls(question, network, axes, {factors: weight}, target.degree)

    @property
    def dim(self) -> int:
        return len(self.axes)

    @cached_property
    def sides(self) -> Sides:
        sides = self.question.box.sides
        return tuple((extended(sides[axis][0]), extended(sides[axis][1])) for axis in self.axes)

    @cached_property
    def core(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Where most happens on each side: in the spline's support, or on a stretch of an unbounded side."""
        near, far = (-2, 2) if self.spline_degree is None else (0, self.spline_degree + 1)
        return tuple(
            (low, high)
            if self.spline_degree is None and isinstance(low, Fraction) and isinstance(high, Fraction)
            else (
                Fraction(max(low, min(near, high - (far - near)))),
                Fraction(min(high, max(far, low + (far - near)))),
            )
            for low, high in self.sides
        )

    @cached_property
    def floats(self) -> Floats:
        return Floats(self.network)

    @cached_property
    def rationals(self) -> Rationals:
        return Rationals(self.network)

    @cached_property
    def degree(self) -> int:
        return max((sum(degree for _, degree in factors) for factors in self.terms), default=0)

    @property
    def is_bounded(self) -> bool:
        return not any(isinstance(end, float) for side in self.sides for end in side)

    def at_its_point(self) -> Bracket:
        """The answer where there is no free axis."""
        found = self.question.worst_of([self.point([])])
        return replace(found, upper=found.lower, method="evaluation")

    def point(self, place: Iterable[Any]) -> Point:
        """The point of the box nearest to these free coordinates."""
        point = [min(max(Fraction(0), low), high) for low, high in self.question.box.sides]
        for axis, (low, high), x in zip(self.axes, self.sides, place, strict=True):
            point[axis] = min(max(exact(x), low), high)
        return tuple(map(exact, point))

    def inputs(self, places: Array, weights: Any = 1) -> Array:
        """The network's inputs, for columns of free coordinates in either arithmetic."""
        if self.dim == self.network.inputs:
            return places
        convert = Rationals.array if places.dtype == object else Floats.array
        inputs = np.outer(convert(self.point([0] * self.dim)), np.ones(places.shape[1], places.dtype) * weights)
        inputs[list(self.axes)] = places
        return inputs

    def pieces(self, most: int) -> Sequence[Sides] | None:
        """The box cut into parts on which the target is one polynomial, unless they are too many."""
        knots = () if self.spline_degree is None else range(self.spline_degree + 2)
        return grid(self.sides, [knots] * self.dim, most)

    def rows(self, pieces: Sequence[Sides]) -> Array:
        """For each axis and piece, its row of `spline_table`."""
        last = (self.spline_degree or 0) + 1
        return np.array([[math.floor(min(max(low, -1), last)) + 1 for low, _ in piece] for piece in pieces]).T

    def sums(self, places: Array, budget: Budget) -> Iterator[Array]:
        """Each layer's values before its ReLU, in plain floats."""
        values = self.inputs(places)
        for depth, layer in enumerate(self.floats.layers):
            budget.spend(5 + layer.cost * places.shape[1])
            values = self.floats.apply(depth, np.maximum(values, 0) if depth else values)
            yield values

    def estimates(self, places: Array, budget: Budget) -> Array:
        """The size of the error in plain floats."""
        factors = sum(map(len, self.terms)) * (1 + 2 * (self.spline_degree or 0))
        budget.spend(80 + factors * (2 + places.shape[1] / 200) + places.size / 20)
        for values in self.sums(places, budget):
            output = values[0]
        sizes: Array = np.nan_to_num(abs(output - self.target_at(places)))
        return sizes

    def target_at(self, places: Array) -> Array:
        total = np.zeros(places.shape[1])
        for factors, weight in self.terms.items():
            term: Any = nearest_float(weight)
            for axis, degree in factors:
                x = places[axis]
                term = term * (x**degree if self.spline_degree is None else _spline_at(degree, x))
            total += term
        return total


def grid(sides: Sides, cuts: Sequence[Iterable[int]], most: int) -> list[Sides] | None:
    """The parts of a box between the cuts on each axis, unless they are more than `most`."""
    spans = [
        list(pairwise([low, *(Fraction(cut) for cut in own if low < cut < high), high]))
        for (low, high), own in zip(sides, cuts, strict=True)
    ]
    return list(product(*spans)) if math.prod(map(len, spans)) <= most else None


@cache
def spline_table(degree: int, is_exact: bool) -> Array:
    """Column r holds the coefficients of t ↦ N_m(r − 1 + t) on [0,1]. The first and last columns are 0."""
    signs = [(-1) ** knot * math.comb(degree + 1, knot) for knot in range(degree + 2)]
    entries = (
        Fraction(
            math.comb(degree, power)
            * sum(signs[knot] * (cell - knot) ** (degree - power) for knot in range(cell + 1)),
            math.factorial(degree),
        )
        for power in range(degree + 1)
        for cell in range(-1, degree + 2)
    )
    return (Rationals if is_exact else Floats).array(entries).reshape(degree + 1, degree + 3)


def _spline_at(degree: int, x: Array) -> Array:
    held = np.fmin(np.fmax(x, -1), degree + 1)
    cells = np.floor(held)
    value: Array = np.zeros_like(x)
    for coefficients in spline_table(degree, False)[::-1, cells.astype(int) + 1]:
        value = value * (held - cells) + coefficients
    return value
