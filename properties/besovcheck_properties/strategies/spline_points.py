"""Where to evaluate a B-spline: knots and their neighbours, end points, far outside, and anywhere between."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache

import numpy as np
from hypothesis import strategies as st

from besovcheck_properties.property import Case
from besovcheck_properties.strategies.numbers import clamp, integer_range, neighbours, reals, representable
from besovcheck_reference.declaration import Declaration

_MAX_DEGREE = 24
_MAX_LEVEL = 7
_MAX_FEATURES = 4


def degrees(takes: Declaration) -> range:
    return integer_range(takes, "degree", 0, max(_MAX_DEGREE, _least(takes, "degree")))


def _levels(takes: Declaration) -> range:
    return integer_range(takes, "level", 0, max(_MAX_LEVEL, _least(takes, "level")))


def _dims(takes: Declaration) -> range:
    return integer_range(takes, "dim", 1, max(_MAX_FEATURES, _least(takes, "dim")))


def _least(takes: Declaration, parameter: str) -> int:
    return int(max(0, takes.span(parameter)[0]))


def _telling(values: range, lowest: int) -> list[int]:
    """The few lowest values, where special cases hide, and the highest, where rounding does."""
    return sorted({*values[:lowest], values[-1]})


def taken(takes: Declaration, points: Iterable[Fraction]) -> tuple[Fraction, ...]:
    """The points as the function can be given them, without those outside its domain."""
    low, high = takes.span("domain")
    return tuple(x for x in (representable(takes, point) for point in points) if low <= x <= high)


def _far(takes: Declaration, degree: int) -> list[Fraction]:
    """Distances past the support. The largest leaves x^(m+2) finite, so a polynomial times 0 is still 0."""
    bits = min(100, np.finfo(takes.dtype).maxexp // (degree + 2) - 1) if takes.in_floats else 100
    return [Fraction(1), Fraction(3, 4), Fraction(1, 2**20), Fraction(10, 3), Fraction(2**bits, 3)]


def _outside(takes: Declaration, degree: int) -> list[Fraction]:
    return [x for distance in _far(takes, degree) for x in (-distance, degree + 1 + distance)]


def line_cases(takes: Declaration) -> st.SearchStrategy[Case]:
    """A degree, and a few points of the real line."""

    @cache
    def of_degree(degree: int) -> st.SearchStrategy[Case]:
        inside = reals(takes, *clamp(takes, "domain", 0, degree + 1), aims=range(1, degree + 1))
        around = reals(takes, *clamp(takes, "domain", -degree - 2, 2 * degree + 3), aims=(0, degree + 1))
        points = st.lists(inside | around, min_size=1, max_size=3).map(tuple)
        return st.fixed_dictionaries({"degree": st.just(degree), "x": points})

    return st.sampled_from(degrees(takes)).flatmap(of_degree)


def pinned_line_cases(takes: Declaration) -> list[Case]:
    cases: list[Case] = []
    for degree in _telling(degrees(takes), 8):
        knots = sorted({0, 1, (degree + 1) // 2, degree, degree + 1})
        groups = (
            [Fraction(9, 10), Fraction(degree + 1, 2), degree + Fraction(3, 4), degree + Fraction(9, 10)],
            _outside(takes, degree),
            [near for knot in knots for near in neighbours(takes, Fraction(knot))],
        )
        cases += [{"degree": degree, "x": x} for group in groups if (x := taken(takes, group))]
    return cases


def basis_cases(takes: Declaration) -> st.SearchStrategy[Case]:
    """A degree, a level, and one or two points of the unit cube."""

    @cache
    def of_shape(shape: tuple[int, int]) -> st.SearchStrategy[Case]:
        level, dim = shape
        knots = [Fraction(knot, 2**level) for knot in (1, 2**level // 2, 2**level // 3, 2**level - 1)]
        coordinate = reals(takes, *clamp(takes, "domain", 0, 1), aims=knots)
        points = st.lists(st.tuples(*[coordinate] * dim), min_size=1, max_size=2).map(tuple)
        return st.fixed_dictionaries(
            {"degree": st.sampled_from(degrees(takes)), "level": st.just(level), "x": points}
        )

    return st.tuples(st.sampled_from(_levels(takes)), st.sampled_from(_dims(takes))).flatmap(of_shape)


def pinned_basis_cases(takes: Declaration) -> list[Case]:
    cases: list[Case] = []
    for degree in _telling(degrees(takes), 4):
        for level in _telling(_levels(takes), 2):
            aims = [Fraction(1, 4), Fraction(0), Fraction(1), Fraction(9, 10), *neighbours(takes, Fraction(1, 2))]
            line = taken(takes, [*aims, neighbours(takes, Fraction(1))[1]])
            for dim in _dims(takes)[:2] if line else ():
                # Equal features first, then different ones: a fault may leak from one to the next, or swap them.
                mixed = [tuple(line[(row + axis) % len(line)] for axis in range(dim)) for row in range(len(line))]
                points = ((line[0],) * dim, *(mixed if dim == _dims(takes)[0] else mixed[:2]))
                cases.append({"degree": degree, "level": level, "x": points})
    return cases
