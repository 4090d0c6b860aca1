"""Norms of splines that have a closed form, or that are sums of simpler norms."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb

from besovcheck_properties.claims import Claim, Holds
from besovcheck_properties.enclosed_norms import TOLERANCE, Enclosed, enclosed, ends_of
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.piecewise import Piecewise, monomial
from besovcheck_properties.oracles.sequence_norms import power
from besovcheck_properties.oracles.truncation_bounds import inverse
from besovcheck_properties.property import Case, Pinned, states
from besovcheck_properties.strategies import spline_cases as cases
from besovcheck_properties.strategies.coefficients import Sketch, arrays
from besovcheck_reference.exact import Extended, brief, to_fmpq

_SOBOLEV, _VARIATION, _MODULUS = "spline_sobolev_norm", "spline_total_variation", "spline_modulus"
_SEMINORM = "spline_besov_seminorm"

_states = partial(states, source="the definitions of the function spaces", tolerance=TOLERANCE)


def _fixed(function: str, names: str, *rows: str) -> Pinned:
    """The rows that the function takes. The degree and the level are ints, and the rest exact numbers or ∞."""

    def value(name: str, text: str) -> Any:
        return int(text) if name in ("degree", "level") else math.inf if text == "inf" else Fraction(text)

    def pinned(implementation: Implementation) -> list[Case]:
        takes = implementation.takes(function)
        spans = {name: takes.span(name) for name in ("degree", "level")} | dict.fromkeys(
            "pq", takes.span("exponent")
        )
        listed = (dict(zip(names.split(), row.split(), strict=True)) for row in rows)
        found = ({name: value(name, text) for name, text in row.items()} for row in listed)
        return [
            case
            for case in found
            if all(
                low <= case.get(name, low) <= high or case[name] == math.inf for name, (low, high) in spans.items()
            )
        ]

    return pinned


@_states(
    "embedding.sobolev_value",
    needs=[_SOBOLEV],
    given=cases.splines(_SOBOLEV, 1, 2, order=cases.order, p=cases.whole_exponent),
)
def sobolev_value(
    implementation: Implementation, degree: int, alpha: Sketch, order: int, p: Extended
) -> Iterator[Claim]:
    """The enclosure of ‖f‖_{W^l_p} holds the ℓ^p norm of the exact ‖f‖_p, …, ‖f^{(l)}‖_p."""
    coefficients = arrays(1, degree, alpha)
    spline = Piecewise.spline(degree, coefficients)

    def value() -> arb:
        norms = [spline.derivative(times).norm(p) for times in range(order + 1)]
        if isinstance(p, float):
            return reduce(arb.max, norms)
        total = sum((norm ** int(p) for norm in norms), arb(0))
        return total if total.is_zero() else total.root(int(p))

    yield from enclosed(implementation, _SOBOLEV, degree, coefficients, order, p, order=order).holds(value)


@_states("embedding.variation_value", needs=[_VARIATION], given=cases.splines(_VARIATION, 0, 2))
def variation_value(implementation: Implementation, degree: int, alpha: Sketch) -> Iterator[Claim]:
    """The enclosure of the total variation holds ‖f′‖_1, or at degree 0 the sum of the jumps' sizes."""
    coefficients = arrays(1, degree, alpha)
    spline = Piecewise.spline(degree, coefficients)

    def value() -> arb:
        if degree:
            return spline.derivative(1).norm(Fraction(1))
        return arb(sum(abs(after(0) - before(0)) for before, after in pairwise(spline.pieces)))

    yield from enclosed(implementation, _VARIATION, degree, coefficients, order=1).holds(value)


@_states(
    "embedding.power_modulus",
    needs=[_MODULUS],
    pinned=_fixed(
        _MODULUS,
        "degree level t p",
        *("1 0 1 1/2", "1 2 1/2 1/4", "1 1 3/4 1", "1 0 1 3", "1 3 3/1024 3/4", "1 1 3/16 inf"),
        *("2 0 1 1/2", "2 2 1/2 2", "2 1 5/256 1", "3 1 1 3/4", "3 0 7/64 4"),
    ),
)
def power_modulus(
    implementation: Implementation, degree: int, level: int, t: Fraction, p: Extended
) -> Iterator[Claim]:
    """ω_m(x^m, t)_p = m!·h^m (1 − mh)^{1/p} at h = min(t, 1/(m + 1/p)), for p < 1 too."""
    step = min(t, 1 / (degree + inverse(p)))

    def value() -> arb:
        length = power(1 - degree * step, inverse(p)) if inverse(p) else arb(1)
        return to_fmpq(math.factorial(degree) * step**degree) * length

    found = enclosed(implementation, _MODULUS, degree, monomial(degree, level), degree, t, p, order=degree)
    yield from found.holds(value)


@_states(
    "embedding.jump_seminorm",
    needs=[_SEMINORM],
    pinned=_fixed(
        _SEMINORM,
        "degree level s p q",
        *("0 1 1/4 2 2", "0 3 1/2 1 1/2", "0 2 3/4 1/2 1", "0 2 1/8 4 inf", "0 2 1/2 2 inf"),
        *("0 2 1/2 2 4", "0 1 3/4 2 inf", "0 1 1/4 inf 1"),
    ),
)
def jump_seminorm(
    implementation: Implementation, degree: int, level: int, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """For s < 1 the indicator of [0,c), c ≤ 1/2, has the seminorm c^{1/p−s} (1/((1/p − s)q) + 1/(sq))^{1/q}.
    That is infinite for s > 1/p, and for s = 1/p unless q = ∞."""
    coefficients, spare = {level: np.array([Fraction(1), *[Fraction(0)] * (2**level - 1)])}, inverse(p) - s
    if spare < 0 or (not spare and inverse(q)):
        name, _, upper = ends_of(implementation, _SEMINORM, degree, coefficients, s, p, q)
        yield Holds(f"the upper end of {name}", upper == math.inf, brief(upper), "inf")
        return

    def value() -> arb:
        integral = power(inverse(q) * (1 / spare + 1 / s), inverse(q)) if inverse(q) else 1
        return power(2, -level * spare) * integral

    yield from enclosed(implementation, _SEMINORM, degree, coefficients, s, p, q, order=1).holds(value)


def _is_sum(found: Enclosed, seminorm: Enclosed, rest: Fraction) -> Iterator[Claim]:
    yield from (found.narrow(), seminorm.narrow())
    yield found.at_least(seminorm.lower - seminorm.slack + rest)
    yield found.at_most(Fraction(seminorm.upper) + seminorm.slack + rest)


@_states(
    "embedding.whole_norms",
    needs=["spline_besov_norm", _SEMINORM, "spline_holder_norm", "spline_holder_seminorm"],
    pinned=_fixed("spline_besov_norm", "degree level s p q", "1 0 1/2 1 2", "2 1 3/2 1 inf", "3 0 9/4 1 1"),
)
def whole_norms(
    implementation: Implementation, degree: int, level: int, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """For x^m and m − 1 < s < m, the Besov norm at p = 1 adds 1/(m+1) to the seminorm. The Hölder norm adds the
    largest derivative, m!, to a seminorm of m!."""
    of = partial(enclosed, implementation, order=degree)
    spline, top = (degree, monomial(degree, level)), Fraction(math.factorial(degree))
    besov, seminorm = of("spline_besov_norm", *spline, s, p, q), of(_SEMINORM, *spline, s, p, q)
    yield from _is_sum(besov, seminorm, Fraction(1, degree + 1))
    yield from of("spline_holder_seminorm", *spline, s).holds(top)
    yield from of("spline_holder_norm", *spline, s).holds(2 * top)
