"""The quasi-interpolant P_k, and the decompositions that its differences make."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from besovcheck_properties.claims import Claim, Equal
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.level_results import read_levels
from besovcheck_properties.oracles.grid_counts import grid_levels
from besovcheck_properties.oracles.spline_sums import TensorSpline, summed
from besovcheck_properties.property import Strategy, states
from besovcheck_properties.strategies.spline_functions import (
    LARGEST,
    TOLERANCE,
    Factors,
    relative_tolerance,
    spline_cases,
)
from besovcheck_reference.exact import ExactArray

_OPERATOR = "quasi_interpolant"
_states = partial(states, source="Lemma 2, proof (DeVore and Popov)", needs=[_OPERATOR], tolerance=TOLERANCE)


def _cases(samples: int, function: str = _OPERATOR, **options: Any) -> Strategy:
    return lambda implementation: spline_cases(implementation.takes(function), samples, **options)


def _rough(degree: int, level: tuple[int, ...], factors: Factors) -> TensorSpline:
    """A spline one level finer, which P_k cannot reproduce."""
    return TensorSpline(degree, [k + 1 for k in level], factors)


def _projected(
    implementation: Implementation, f: Callable[[Any], Any], degree: int, level: tuple[int, ...]
) -> ExactArray:
    return implementation.array(_OPERATOR, f, len(level), degree, level, shape=tuple(2**k + degree for k in level))


def _tolerance(
    implementation: Implementation, degree: int, level: tuple[int, ...], function: str = _OPERATOR
) -> Fraction:
    return relative_tolerance(implementation.takes(function), degree, level) * Fraction(LARGEST) ** len(level)


def _agree(what: str, found: ExactArray, wanted: ExactArray, tolerance: Fraction) -> Claim:
    """At the entry where they differ most."""
    worst = np.unravel_index(np.argmax(np.abs(found - wanted)), found.shape)
    return Equal(f"entry {list(map(int, worst))} of {what}", found[worst], wanted[worst], tolerance)


@_states("decomposition.reproduces", given=_cases(100))
def reproduces(
    implementation: Implementation, degree: int, level: tuple[int, ...], factors: Factors
) -> Iterator[Claim]:
    """P_k gives back the coefficients of a spline of level k."""
    spline = TensorSpline(degree, level, factors)
    found = _projected(implementation, spline, degree, level)
    yield _agree("P_k f", found, spline.coefficients, _tolerance(implementation, degree, level))


@_states("decomposition.linear", given=_cases(40, finer=1, names=("factors", "others")))
def linear(
    implementation: Implementation, degree: int, level: tuple[int, ...], factors: Factors, others: Factors
) -> Iterator[Claim]:
    """P_k(2f − 3g) = 2·P_k f − 3·P_k g."""
    f, g = _rough(degree, level, factors), _rough(degree, level, others)
    found = _projected(implementation, lambda x: 2 * f(x) - 3 * g(x), degree, level)
    wanted = 2 * _projected(implementation, f, degree, level) - 3 * _projected(implementation, g, degree, level)
    yield _agree("P_k(2f − 3g)", found, wanted, 10 * _tolerance(implementation, degree, level))


@_states(
    "decomposition.local",
    given=_cases(100, finer=1, admits=lambda degree, level: 2 ** max(level) > 2 * degree + 2),
)
def local(
    implementation: Implementation, degree: int, level: tuple[int, ...], factors: Factors
) -> Iterator[Claim]:
    """A coefficient of P_k f is 0 if f is 0 within m cells of its B-spline's support."""
    axis = level.index(max(level))
    # Any position will do, so the spline's own coefficients pick it.
    index = sum(map(abs, factors[axis])) % (2 ** level[axis] + degree)
    first, last = index - 2 * degree, index + 1 + degree
    cleared = tuple(0 if 2 * first <= at < 2 * last + degree else c for at, c in enumerate(factors[axis]))
    f = _rough(degree, level, (*factors[:axis], cleared, *factors[axis + 1 :]))
    found = _projected(implementation, f, degree, level).take([index], axis)
    what = f"P_k f at index {index} of axis {axis}, with f = 0 on the cells {first} to {last - 1},"
    yield _agree(what, found, found * 0, _tolerance(implementation, degree, level))


def _telescopes(
    implementation: Implementation,
    function: str,
    f: TensorSpline,
    level: tuple[int, ...],
    last: int,
    levels: list[Any],
) -> Iterator[Claim]:
    dim, degree = len(level), f.degree
    details = read_levels(function, implementation.call(function, f, dim, degree, last), dim, degree, levels)
    below = {k: array for k, array in details.items() if np.less_equal(k, level).all()}
    tolerance = _tolerance(implementation, degree, level)
    tolerance += len(below) * 2**dim * _tolerance(implementation, degree, level, function)
    wanted = _projected(implementation, f, degree, level)
    yield _agree(f"the sum of the levels up to {level}", summed(below, degree, level), wanted, tolerance)
    # Lumping everything into the last level would telescope too.
    origin = (0,) * dim
    yield _agree("the first level", details[levels[0]], _projected(implementation, f, degree, origin), tolerance)


@_states(
    "decomposition.telescopes",
    needs=["decompose", _OPERATOR],
    given=_cases(64, "decompose", finer=1, admits=lambda _, level: len(set(level)) == 1),
)
def telescopes(
    implementation: Implementation, degree: int, level: tuple[int, ...], factors: Factors
) -> Iterator[Claim]:
    """In the Besov decomposition g_0 = P_0 f, and g_0 + … + g_K = P_K f."""
    f = _rough(degree, level, factors)
    return _telescopes(implementation, "decompose", f, level, level[0], list(range(level[0] + 1)))


@_states(
    "decomposition.mixed_telescopes",
    source="Theorem 5, proof",
    needs=["decompose_mixed", _OPERATOR],
    given=_cases(36, "decompose_mixed", finer=1, admits=lambda _, level: sum(level) * len(level) <= 6),
)
def mixed_telescopes(
    implementation: Implementation, degree: int, level: tuple[int, ...], factors: Factors
) -> Iterator[Claim]:
    """In the mixed decomposition g_0 = P_0 f, and the g_l with l ≤ k along every axis sum to P_k f."""
    f, levels = _rough(degree, level, factors), list(grid_levels(len(level), sum(level)))
    return _telescopes(implementation, "decompose_mixed", f, level, sum(level), levels)
