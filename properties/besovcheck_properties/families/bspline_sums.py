"""Sums of tensor B-splines over several levels."""

import math
import random
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from besovcheck_properties.claims import Claim, Equal
from besovcheck_properties.implementation import Implementation, OutOfRangeError
from besovcheck_properties.oracles.spline_sums import Levels, along_axes, peak, value_at
from besovcheck_properties.oracles.truncated_powers import cardinal_bspline
from besovcheck_properties.property import Case, states
from besovcheck_properties.strategies.coefficients import Sizes, Space, spaces
from besovcheck_properties.strategies.numbers import integer_range
from besovcheck_properties.targets import Point
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import brief

_VALUES = "expansion_values"
_GRID = 2**12
_JUDGED = 6
"""The points of a call that are compared. The others are there because code may go by their number."""
_TOLERANCE = "(m+1)^d·d·(16(m+1) + 4·2^k) roundoffs of each level's largest coefficient, with k the finest level"

_states = partial(states, source="the bases M_{k,j} of Lemma 2", tolerance=_TOLERANCE)


def _cases(implementation: Implementation, most_levels: int = 4) -> st.SearchStrategy[Case]:
    def in_space(space: Space) -> st.SearchStrategy[Case]:
        levels = st.lists(st.sampled_from(space.levels), min_size=1, max_size=most_levels, unique=True)
        drawn = {"levels": levels.map(tuple), "count": st.integers(1, 12), "seed": st.integers(0, 2**16)}
        return st.fixed_dictionaries(drawn).map(lambda case: space.case(**case))

    return spaces(implementation.takes(_VALUES), degrees=(0, 3)).flatmap(in_space)


def _pinned(implementation: Implementation) -> list[Case]:
    takes = implementation.takes(_VALUES)
    dims, degrees, taken = (integer_range(takes, name, 0, 6) for name in ("dim", "degree", "level"))
    fixed: list[tuple[int, int, tuple[Any, ...], int]] = [
        (1, 3, (0, 6, 2, 5, 1), 70),
        (1, 0, (1, 6), 6),
        (2, 1, ((1, 0), (3, 4), (0, 2), (5, 1), (2, 2), (1, 5), (0, 0)), 8),
        (2, 2, (1, 4, 2), 6),
        (3, 1, ((1, 0, 2), (2, 3, 1), (0, 1, 0)), 6),
    ]
    return [
        {"dim": dim, "degree": degree, "levels": levels, "count": count, "seed": seed}
        for seed, (dim, degree, levels, count) in enumerate(fixed)
        if dim in dims and degree in degrees and all(np.sum(level) in taken for level in levels)
    ]


def _coefficients(takes: Declaration, source: random.Random, space: Space) -> Levels:
    """The levels are in turn full, and 0 but for a few entries, of which two are neighbours."""
    sizes, coefficients = Sizes.of(takes), {}
    values = [sign * sizes.nearest(Fraction(size)) for sign in (1, -1) for size in range(1, 9)]
    for number, level in enumerate(space.levels):
        array = np.zeros([2**k + space.degree for k in along_axes(level, space.dim)], object)
        few = source.choices(range(array.size), k=3)
        for place in [*few, few[0] - 1] if number % 2 else range(array.size):
            array.flat[place] = source.choice(values)
        coefficients[level] = array
    return coefficients


def _points(source: random.Random, coefficients: Levels, degree: int, count: int) -> list[Point]:
    """In the supports of the terms, a level at a time, and off the knots. Continuous sums are tried at corners."""
    levels, points = list(coefficients.items()), []
    for number in range(count):
        level, array = levels[(number + 1) % len(levels)]
        axes = zip(source.choice(np.argwhere(array).tolist()), along_axes(level, array.ndim), strict=True)
        ends = ((max(index - degree, 0) * _GRID >> k, min(index + 1, 2**k) * _GRID >> k) for index, k in axes)
        points.append(tuple(Fraction(source.randrange(*pair) | 1, _GRID) for pair in ends))
    corner = tuple(Fraction(1 - axis % 2) for axis in range(len(points[0])))
    return [*points, corner] if degree else points


def _tolerance(takes: Declaration, coefficients: Levels, dim: int, degree: int) -> Fraction:
    cells = max(2**k for level in coefficients for k in along_axes(level, dim))
    roundings: int = (degree + 1) ** dim * dim * (16 * (degree + 1) + 4 * cells)
    return roundings * takes.roundoff * sum(map(peak, coefficients.values()))


def _shown(point: Point) -> str:
    return f"({', '.join(map(brief, point))})"


@_states("bspline.expansion", needs=[_VALUES], given=_cases, pinned=_pinned)
def expansion(
    implementation: Implementation, dim: int, degree: int, levels: tuple[Any, ...], count: int, seed: int
) -> Iterator[Claim]:
    """On [0,1]^d an expansion has the value Σ_k Σ_j α_{k,j} Π_i N_m(2^{k_i} x_i − j_i)."""
    takes, source = implementation.takes(_VALUES), random.Random(seed)
    if takes.span("domain")[0] > 0 or takes.span("domain")[1] < 1:
        raise OutOfRangeError("needs all of [0,1] as its domain")
    coefficients = _coefficients(takes, source, Space(dim, degree, levels))
    points = _points(source, coefficients, degree, count)
    values = implementation.array(_VALUES, coefficients, degree, np.array(points, object), shape=(len(points),))
    tolerance = _tolerance(takes, coefficients, dim, degree)
    for point, found in [*zip(points, values, strict=True)][-_JUDGED:]:
        wanted = value_at(coefficients, degree, point)
        yield Equal(f"the expansion at {_shown(point)}", found, wanted, tolerance, at={"x": point})


@_states("bspline.tensor", needs=["tensor_bspline", _VALUES], given=partial(_cases, most_levels=1))
def tensor(
    implementation: Implementation, dim: int, degree: int, levels: tuple[Any], count: int, seed: int
) -> Iterator[Claim]:
    """One term of an expansion is M_{k,j}(x) = Π_i N_m(2^{k_i} x_i − j_i)."""
    source, [level] = random.Random(seed), levels
    scales = [2**k for k in along_axes(level, dim)]
    position = tuple(source.randrange(-degree, cells) for cells in scales)
    term = np.zeros([cells + degree for cells in scales], object)
    term[tuple(j + degree for j in position)] = 1
    points = _points(source, {level: term}, degree, min(count, 2))
    arguments = degree, level, position, np.array(points, object)
    values = implementation.array("tensor_bspline", *arguments, shape=(len(points),))
    tolerance = _tolerance(implementation.takes("tensor_bspline"), {level: term}, dim, degree)
    for point, found in zip(points, values, strict=True):
        factors = zip(scales, point, position, strict=True)
        wanted = math.prod(cardinal_bspline(degree, cells * x - j) for cells, x, j in factors)
        yield Equal(f"M at k = {level}, j = {position}, x = {_shown(point)}", found, wanted, tolerance)
