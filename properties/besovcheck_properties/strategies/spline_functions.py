"""Tensor splines to decompose, small enough to sample in exact numbers."""

import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

from hypothesis import strategies as st

from besovcheck_properties.implementation import OutOfRangeError
from besovcheck_properties.oracles.spline_sums import cell_conditioning
from besovcheck_properties.property import Case
from besovcheck_properties.strategies.numbers import integer_range
from besovcheck_reference.declaration import Declaration

Factors = tuple[tuple[int, ...], ...]
"""For each axis, the coefficients of a spline in one variable."""

LARGEST = 8
"""No coefficient of a factor is larger."""
TOLERANCE = (
    "d·(16(m+1) + 2^k)·u·κ^d times the function's size, where κ = ‖G⁻¹‖_∞ for the Gram matrix G of the B-splines "
    "on one cell: what solving the normal equations along each axis can lose. Degrees where it passes 2^−10 of "
    "that size are not tried."
)


def relative_tolerance(takes: Declaration, degree: int, level: Sequence[int]) -> Fraction:
    roundings: int = len(level) * (16 * (degree + 1) + 2 ** max(level))
    return roundings * takes.roundoff * cell_conditioning(degree) ** len(level)


def spline_cases(
    takes: Declaration,
    samples: int,
    finer: int = 0,
    admits: Callable[[int, tuple[int, ...]], bool] = lambda degree, level: True,
    names: Sequence[str] = ("factors",),
) -> st.SearchStrategy[Case]:
    """A degree, a level of about so many samples at most, and for each name a spline `finer` levels finer."""
    levels, by_dim = integer_range(takes, "level", 0, 5), []
    for dim in integer_range(takes, "dim", 1, 3):
        shapes = [
            (degree, level)
            for degree in integer_range(takes, "degree", 0, 6)
            for level in itertools.product(levels, repeat=dim)
            if math.prod((degree + 1) << k for k in level) <= samples * (1 if dim > 1 else 2)
            and admits(degree, level)
            and relative_tolerance(takes, degree, level) <= Fraction(1, 2**10)
        ]
        by_dim += [st.sampled_from(shapes)] if shapes else []
    if not by_dim:
        raise OutOfRangeError("the declared ranges leave no decomposition that is small and well conditioned")

    @cache
    def of_shape(shape: tuple[int, tuple[int, ...]]) -> st.SearchStrategy[Case]:
        degree, level = shape
        factors = st.tuples(*(_coefficients(2 ** (k + finer) + degree) for k in level))
        return st.fixed_dictionaries(
            {"degree": st.just(degree), "level": st.just(level), **dict.fromkeys(names, factors)}
        )

    return st.one_of(by_dim).flatmap(of_shape)


def _coefficients(count: int) -> st.SearchStrategy[tuple[int, ...]]:
    # The simplest is the constant 1, which unlike 0 shows a fault in the other factors.
    return st.binary(min_size=count, max_size=count).map(
        lambda data: tuple((byte + LARGEST + 1) % (2 * LARGEST + 1) - LARGEST for byte in data)
    )
