"""The target near many centres at once: a quadratic, and a bound on what that leaves out."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from besovcheck.provers.arithmetic import ROUNDING, TINY, Array, Floats, Rationals, require_finite
from besovcheck.provers.problem import Problem, spline_table
from besovcheck_reference.exact import nearest_float


@dataclass
class Quadratic:
    """h ↦ value + Σ slopes[i]·h_i + Σ bends[i, j]·h_i·h_j, within `rest` of the target for |h| ≤ the radii."""

    value: Any
    rest: Any
    slopes: dict[int, Any] = field(default_factory=dict)
    bends: dict[tuple[int, int], Any] = field(default_factory=dict)

    def bend(self, moves: Array) -> Any:
        return sum((bend * moves[i] * moves[j] for (i, j), bend in self.bends.items()), moves[0] * 0)

    def at(self, moves: Array) -> Any:
        return self.value + sum(slope * moves[i] for i, slope in self.slopes.items()) + self.bend(moves)


def expand(problem: Problem, centres: Array, radii: Array, rows: Array) -> Quadratic:
    """The target around each column of `centres`, on the piece that `rows` names, in the centres' arithmetic."""
    is_exact = centres.dtype == object
    zero = radii[0] * 0
    total = Quadratic(zero, zero)
    weights = (Rationals if is_exact else Floats).array(problem.terms.values())
    known: dict[tuple[int, int], tuple[Any, Any, Any, Any]] = {}
    for factors, weight in zip(problem.terms, weights, strict=True):
        term = Quadratic(zero + weight, zero)
        first = second = zero  # bounds on the term's linear and quadratic parts
        for axis, degree in factors:
            radius = radii[axis]
            if (axis, degree) not in known:
                known[axis, degree] = _factor(problem, degree, centres[axis], radius, rows[axis])
            value, slope, bend, tail = known[axis, degree]
            size, rise, curve, before = (
                abs(value),
                abs(slope) * radius,
                abs(bend) * radius * radius,
                abs(term.value),
            )
            bends = {pair: old * value for pair, old in term.bends.items()}
            bends |= {(other, axis): old * slope for other, old in term.slopes.items()}
            if degree > 1:
                bends[axis, axis] = term.value * bend
            slopes = {other: old * value for other, old in term.slopes.items()} | {axis: term.value * slope}
            rest = term.rest * (size + rise + curve + tail) + tail * (before + first + second)
            term = Quadratic(term.value * value, rest + first * curve + second * (rise + curve), slopes, bends)
            first, second = first * size + before * rise, second * size + first * rise + before * curve
        total.value, total.rest = total.value + term.value, total.rest + term.rest
        total.slopes |= {axis: total.slopes.get(axis, 0) + slope for axis, slope in term.slopes.items()}
        total.bends |= {pair: total.bends.get(pair, 0) + bend for pair, bend in term.bends.items()}
    return total


def operations(problem: Problem) -> int:
    """About how many array operations one expansion takes."""
    return sum(8 + len(factors) * (30 + len(factors) ** 2 // 6) for factors in problem.terms) + 8 * problem.degree


def _factor(problem: Problem, degree: int, centres: Array, radii: Array, rows: Array) -> tuple[Any, Any, Any, Any]:
    """The first three Taylor coefficients of one factor, and a bound on the sum of its later terms."""
    if problem.spline_degree is None:
        value, slope, bend = (math.comb(degree, j) * centres ** max(degree - j, 0) for j in range(3))
        return value, slope, bend, math.comb(degree, 3) * (abs(centres) + radii) ** max(degree - 3, 0) * radii**3
    offsets = centres - (rows - 1).astype(centres.dtype)
    coefficients = spline_table(degree, centres.dtype == object)[:, rows]
    value = slope = bend = third = radii * 0
    for power in range(degree, -1, -1):
        value, slope, bend = value * offsets + coefficients[power], slope * offsets + value, bend * offsets + slope
        if power >= 3:
            third = third * (abs(offsets) + radii) + math.comb(power, 3) * abs(coefficients[power])
    return value, slope, bend, third * radii**3


def rounding_of_target(problem: Problem, centres: Array, radii: Array, rows: Array, drift: Array) -> float:
    """A bound on what floats lose in `expand` and in sums of its terms, and on the effect of `drift` in places.

    Every number on the way is at most a few times the majorant: the target with all its coefficients made
    positive, at a reach of at least 1 past every centre.
    """
    if (spline := problem.spline_degree) is None:
        reach = np.maximum(1, abs(centres).max(axis=1) + 2 * radii.max(axis=1) + drift)
    else:
        # The pieces outside the support are 0 at any offset.
        offsets = np.where((rows > 0) & (rows < spline + 2), abs(centres - (rows - 1)) + 2 * radii, 0)
        reach = np.maximum(1, offsets.max(axis=1) + drift)
        heights = np.maximum(
            1, (reach[:, None] ** np.arange(spline + 1) @ abs(spline_table(spline, False))).max(axis=1)
        )
    majorant = unweighted = 0.0
    for factors, weight in problem.terms.items():
        size = math.prod(reach[axis] ** degree if spline is None else heights[axis] for axis, degree in factors)
        majorant += abs(nearest_float(weight)) * size
        unweighted += size
    require_finite([majorant, unweighted, radii.max() ** 3])
    count = 16 * (problem.degree + problem.dim**2 + len(problem.terms) + 4)
    return float(majorant * (count * ROUNDING + 2 * problem.degree * (drift / reach).max()) + TINY * unweighted)
