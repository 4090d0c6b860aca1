"""Splines whose norms as functions are to be enclosed."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st

from besovcheck_properties.implementation import Implementation
from besovcheck_properties.property import Case, Pinned, Strategy
from besovcheck_properties.strategies.coefficients import Sizes, exponents, sketches, spaces
from besovcheck_properties.strategies.numbers import integer_range
from besovcheck_reference.declaration import Declaration
from besovcheck_reference.exact import Extended

Parameter = Callable[[Declaration, int], st.SearchStrategy[Any]]
"""A strategy that may depend on the declaration and on the degree."""


def splines(
    function: str, least_degree: int = 0, most_level: int = 3, most_dim: int = 1, **parameters: Parameter
) -> Strategy:
    """Cases with `degree`, `alpha` and the parameters. Past one variable they have `dim`, and mixed levels."""

    def given(implementation: Implementation) -> st.SearchStrategy[Case]:
        takes = implementation.takes(function)
        mixed = [False, True] if most_dim > 1 else [False]
        where = spaces(takes, mixed, (1, most_dim), (least_degree, 3), (0, most_level))
        values = Sizes.of(takes).values()
        others = {
            degree: st.fixed_dictionaries({name: kind(takes, degree) for name, kind in parameters.items()})
            for degree in range(least_degree, 4)
        }

        @st.composite
        def cases(draw: st.DrawFn) -> Case:
            space = draw(where)
            case = {"degree": space.degree, "alpha": draw(sketches(space, values)), **draw(others[space.degree])}
            return {"dim": space.dim, **case} if most_dim > 1 else case

        return cases()

    return given


def fine_hats(function: str, **parameters: Any) -> Pinned:
    """One hat at the finest level taken, where a wrong power of 2^k shows the most."""

    def pinned(implementation: Implementation) -> list[Case]:
        takes = implementation.takes(function)
        level, height = integer_range(takes, "level", 0, 6)[-1], Sizes.of(takes).nearest(Fraction(1))
        case = {"degree": 1, "alpha": ((level, Fraction(0), ((2**level // 2, height),)),), **parameters}
        taken = all(takes.span(name)[0] <= 1 <= takes.span(name)[1] for name in ("dim", "degree", "exponent"))
        return [case] if taken else []

    return pinned


def any_exponent(takes: Declaration, _: int) -> st.SearchStrategy[Extended]:
    return exponents(takes, Fraction(1, 4))


def convex_exponent(takes: Declaration, _: int) -> st.SearchStrategy[Extended]:
    return exponents(takes, Fraction(1))


def whole_exponent(takes: Declaration, _: int) -> st.SearchStrategy[Extended]:
    low, high = takes.span("exponent")
    return st.sampled_from([*(Fraction(p) for p in (2, 1, 3, 4) if low <= p <= high), math.inf])


def order(_: Declaration, degree: int) -> st.SearchStrategy[int]:
    return st.integers(1, degree)


def order_of_difference(_: Declaration, degree: int) -> st.SearchStrategy[int]:
    return st.integers(1, degree + 1)


def step(_: Declaration, __: int) -> st.SearchStrategy[Fraction]:
    """From far below a cell to past the whole interval."""
    return st.builds(lambda eighths, octave: Fraction(eighths, 8 << octave), st.integers(8, 15), st.integers(0, 9))


def smoothness(_: Declaration, degree: int) -> st.SearchStrategy[Fraction]:
    """0 < s < m."""
    return st.integers(1, 8 * degree - 1).map(lambda eighths: Fraction(eighths, 8))


def fraction(_: Declaration, __: int) -> st.SearchStrategy[Fraction]:
    """0 < s < 1."""
    return st.integers(1, 15).map(lambda sixteenths: Fraction(sixteenths, 16))
