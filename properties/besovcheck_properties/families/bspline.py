"""Cardinal B-splines, and the basis that they make on [0,1]."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Equal
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.truncated_powers import cardinal_bspline
from besovcheck_properties.property import states
from besovcheck_properties.strategies.spline_points import (
    basis_cases,
    line_cases,
    pinned_basis_cases,
    pinned_line_cases,
    taken,
)
from besovcheck_properties.targets import Point
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import ExactArray, brief

_TOLERANCE = (
    "16(m+1)u for each value, with u the unit roundoff: 8 roundings in each stage of a recurrence on numbers in "
    "[0,1], and 8 of an argument or knot of size m+1, where |N′| ≤ 1. A basis has 4·2^k·u more, for 2^k x − j."
)
_on_the_line = partial(
    states,
    source="the cardinal B-spline N_m of Lemma 1",
    needs=["bspline"],
    given=lambda implementation: line_cases(implementation.takes("bspline")),
    pinned=lambda implementation: pinned_line_cases(implementation.takes("bspline")),
    tolerance=_TOLERANCE,
)
_on_the_cube = partial(
    states,
    source="the bases M_{k,j} of Lemma 2",
    needs=["bspline_basis"],
    given=lambda implementation: basis_cases(implementation.takes("bspline_basis")),
    pinned=lambda implementation: pinned_basis_cases(implementation.takes("bspline_basis")),
    tolerance=_TOLERANCE,
)


def _tolerance(takes: Declaration, degree: int, cells: int = 0) -> Fraction:
    return (16 * (degree + 1) + 4 * cells) * takes.roundoff


def _values(implementation: Implementation, degree: int, x: Sequence[Fraction]) -> list[Fraction]:
    return list(implementation.array("bspline", degree, np.array(x, object), shape=(len(x),)))


def _name(degree: int, x: Fraction) -> str:
    return f"N_{degree}({brief(x)})"


def _is_convention(takes: Declaration, degree: int, x: Fraction, found: Fraction) -> bool:
    """N_0 may be closed on the right, and a shift may round an argument beside 0 to 0."""
    return degree == 0 and found in (0, 1) and (x == 1 or 0 < abs(x) <= takes.roundoff)


def _shiftable(takes: Declaration, degree: int, x: Sequence[Fraction]) -> list[Fraction]:
    """Each x moved into the support and onto a grid where doubling it and adding integers round nothing."""
    step = 2 ** (2 * degree + 3).bit_length() * takes.roundoff
    folded = (point % (degree + 1) for point in x)
    return [round(point / step) * step if step else point for point in folded]


@_on_the_line("bspline.values")
def values(implementation: Implementation, degree: int, x: Point) -> Iterator[Claim]:
    """N_m(x) = Σ_j (−1)^j C(m+1,j) (x−j)₊^m / m!. At m = 0 either value passes at x = 1."""
    takes = implementation.takes("bspline")
    for point, found in zip(x, _values(implementation, degree, x), strict=True):
        if not _is_convention(takes, degree, point, found):
            yield Equal(_name(degree, point), found, cardinal_bspline(degree, point), _tolerance(takes, degree))


@_on_the_line("bspline.support")
def support(implementation: Implementation, degree: int, x: Point) -> Iterator[Claim]:
    """N_m is exactly 0 outside [0, m+1], but for points that a rounding could move inside."""
    takes = implementation.takes("bspline")
    tolerance = _tolerance(takes, degree)
    # A point of the support is moved past each of its ends.
    moves = (Fraction(0), Fraction(-degree - 1), Fraction(degree + 1))
    moved = taken(takes, (point + move for point in x for move in (moves if 0 <= point <= degree + 1 else [0])))
    if outside := [point for point in moved if not 0 <= point <= degree + 1]:
        for point, found in zip(outside, _values(implementation, degree, outside), strict=True):
            is_close = -tolerance <= point <= degree + 1 + tolerance
            if not _is_convention(takes, degree, point, found):
                yield Equal(_name(degree, point), found, 0, tolerance if is_close else Fraction(0))


@_on_the_line("bspline.range")
def unit_range(implementation: Implementation, degree: int, x: Point) -> Iterator[Claim]:
    """0 ≤ N_m ≤ 1."""
    tolerance = _tolerance(implementation.takes("bspline"), degree)
    for point, found in zip(x, _values(implementation, degree, x), strict=True):
        yield AtLeast(_name(degree, point), found, 0, tolerance)
        yield AtMost(_name(degree, point), found, 1, tolerance)


def _identity(
    implementation: Implementation,
    degree: int,
    x: Point,
    what: str,
    terms: Callable[[Fraction], list[tuple[Fraction | int, Fraction]]],
    wanted: int = 0,
) -> Iterator[Claim]:
    """Σ weight·N_m(argument) = wanted, over the (weight, argument) pairs that `terms` gives for each point."""
    takes = implementation.takes("bspline")
    low, high = takes.span("domain")
    # The terms grow in number with the degree, so high degrees take fewer points.
    for point in _shiftable(takes, degree, x)[: 1 + 24 // (degree + 1)]:
        weights, arguments = zip(*terms(point), strict=True)
        if all(low <= argument <= high for argument in arguments) and (degree or 1 not in arguments):
            found = sum(map(Fraction.__mul__, _values(implementation, degree, arguments), weights), Fraction())
            tolerance = _tolerance(takes, degree) * sum(map(abs, weights))
            yield Equal(f"{what} at m = {degree}, x = {brief(point)}", found, wanted, tolerance)


@_on_the_line("bspline.symmetry")
def symmetry(implementation: Implementation, degree: int, x: Point) -> Iterator[Claim]:
    """N_m(x) = N_m(m+1−x), but for the end points of N_0."""
    what = "N_m(x) − N_m(m+1−x)"
    return _identity(implementation, degree, x, what, lambda point: [(1, point), (-1, degree + 1 - point)])


@_on_the_line("bspline.partition_of_unity")
def partition_of_unity(implementation: Implementation, degree: int, x: Point) -> Iterator[Claim]:
    """Σ_j N_m(x − j) = 1."""

    def shifts(point: Fraction) -> list[tuple[Fraction | int, Fraction]]:
        return [(1, point % 1 + cell) for cell in range(degree + 1)]

    return _identity(implementation, degree, x, "Σ_j N_m(x − j)", shifts, wanted=1)


@_on_the_line("bspline.two_scale")
def two_scale(implementation: Implementation, degree: int, x: Point) -> Iterator[Claim]:
    """N_m(x) = 2^−m Σ_i C(m+1,i) N_m(2x − i)."""

    def halves(point: Fraction) -> list[tuple[Fraction | int, Fraction]]:
        shifts = [shift for shift in range(degree + 2) if 0 <= 2 * point - shift <= degree + 1]
        return [(1, point), *((Fraction(-math.comb(degree + 1, i), 2**degree), 2 * point - i) for i in shifts)]

    return _identity(implementation, degree, x, "N_m(x) − 2^−m Σ_i C(m+1,i) N_m(2x − i)", halves)


def _basis(implementation: Implementation, degree: int, level: int, x: Sequence[Point]) -> ExactArray:
    shape = (len(x), len(x[0]), 2**level + degree)
    return implementation.array("bspline_basis", degree, level, np.array(x, object), shape=shape)


@_on_the_cube("bspline.basis")
def basis(implementation: Implementation, degree: int, level: int, x: Sequence[Point]) -> Iterator[Claim]:
    """For each point and feature, column j + m of the basis is N_m(2^k x − j), j = −m … 2^k − 1."""
    takes, found = implementation.takes("bspline_basis"), _basis(implementation, degree, level, x)
    tolerance = _tolerance(takes, degree, 2**level)
    for row, feature in np.ndindex(found.shape[:2]):
        scaled = x[row][feature] * 2**level
        cell = math.floor(scaled)
        for position, entry in enumerate(found[row, feature], start=-degree):
            if not entry and not cell - degree <= position <= cell:
                continue
            argument = scaled - position
            if not _is_convention(takes, degree, argument, entry):
                what = f"basis[{row}, {feature}, {position + degree}], which is {_name(degree, argument)},"
                yield Equal(what, entry, cardinal_bspline(degree, argument), tolerance)


@_on_the_cube("bspline.basis_partition_of_unity")
def basis_sum(implementation: Implementation, degree: int, level: int, x: Sequence[Point]) -> Iterator[Claim]:
    """The bases of a level sum to 1 on all of [0,1], but for the right ends of cells at m = 0."""
    tolerance = (degree + 2) * _tolerance(implementation.takes("bspline_basis"), degree, 2**level)
    found = _basis(implementation, degree, level, x)
    for row, feature in np.ndindex(found.shape[:2]):
        point = x[row][feature]
        if degree or not point or point * 2**level % 1:
            total = sum(filter(None, found[row, feature]), Fraction())
            yield Equal(f"the sum of basis[{row}, {feature}], at x = {brief(point)},", total, 1, tolerance)
