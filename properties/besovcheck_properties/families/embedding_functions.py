"""Norms of splines as functions: their values, the inequalities I8–I12, and their equivalence with coefficients.

Every such norm is an enclosure, and only an enclosure that lies wholly on the wrong side refutes.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import arb
from hypothesis import strategies as st

from besovcheck_properties.claims import AtLeast, Claim
from besovcheck_properties.enclosed_norms import TOLERANCE, enclosed
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.piecewise import Piecewise, monomial
from besovcheck_properties.oracles.sequence_norms import norm, power
from besovcheck_properties.property import Body, Case, Pinned, Property, Strategy, states
from besovcheck_properties.strategies import spline_cases as cases
from besovcheck_properties.strategies.accuracies import declared_cases
from besovcheck_properties.strategies.coefficients import Sketch, arrays, exponents
from besovcheck_properties.strategies.numbers import parameters
from besovcheck_reference.exact import Extended, to_fmpq
from besovcheck_reference.splines.decomposition import decompose
from besovcheck_reference.splines.expansion import Expansion

_LP, _DERIVATIVE, _MODULUS = "spline_lp_norm", "spline_derivative_norm", "spline_modulus"
_BESOV, _HOLDER = "spline_besov_seminorm", "spline_holder_seminorm"
_DEFINITIONS = "the definitions of the function spaces"

EMPIRICAL_FLOORS = {1: Fraction(1, 32), 2: Fraction(1, 256), 3: Fraction(1, 1024)}
"""By degree. Empirical, not derived: a tenth of the least ratios that a search found, 0.28, 0.042 and 0.011."""


def _states(
    id: str, source: str, needs: list[str], given: Strategy, pinned: Pinned | None = None
) -> Callable[[Body], Property]:
    return states(id, source=source, needs=needs, given=given, pinned=pinned, tolerance=TOLERANCE)


def _excess(r: Extended, p: Extended | int) -> Fraction:
    """(1/r − 1/p)₊."""
    return max(Fraction(1 / r) - Fraction(Fraction(1) / p), Fraction(0))


def _bernstein_constant(s: Fraction) -> arb:
    order = math.floor(s) + 1
    return power(2, Fraction(order)) * (1 / (1 - power(2, s - order)) + 1 / (1 - power(2, -s)))


@_states("embedding.lp_value", _DEFINITIONS, [_LP], cases.splines(_LP, p=cases.whole_exponent))
def lp_value(implementation: Implementation, degree: int, alpha: Sketch, p: Extended) -> Iterator[Claim]:
    """The enclosure of ‖f‖_p holds the exact integral or maximum."""
    coefficients = arrays(1, degree, alpha)
    spline = Piecewise.spline(degree, coefficients)
    yield from enclosed(implementation, _LP, degree, coefficients, p).holds(lambda: spline.norm(p))


@_states(
    "embedding.derivative_value",
    _DEFINITIONS,
    [_DERIVATIVE],
    cases.splines(_DERIVATIVE, 1, order=cases.order, p=cases.whole_exponent),
)
def derivative_value(
    implementation: Implementation, degree: int, alpha: Sketch, order: int, p: Extended
) -> Iterator[Claim]:
    """The enclosure of ‖f^{(l)}‖_p holds the exact integral or maximum."""
    coefficients = arrays(1, degree, alpha)
    derivative = Piecewise.spline(degree, coefficients).derivative(order)
    found = enclosed(implementation, _DERIVATIVE, degree, coefficients, order, p, order=order)
    yield from found.holds(lambda: derivative.norm(p))


def _opposite_spikes(implementation: Implementation) -> list[Case]:
    """They meet only at steps near 11/32, so a search over round steps finds half of the modulus."""
    shapes = declared_cases(implementation.takes(_MODULUS), ({"degree": m, "level": 5} for m in range(3)))
    alpha = ((5, Fraction(0), ((8, Fraction(1)), (19, Fraction(-1)))),)
    steps = {"order": 1, "t": Fraction(1, 2), "share": Fraction(11, 16), "p": math.inf}
    return [{"degree": shape["degree"], "alpha": alpha, **steps} for shape in shapes]


@_states(
    "embedding.modulus_value",
    _DEFINITIONS,
    [_MODULUS],
    cases.splines(
        _MODULUS, 1, 2, order=cases.order_of_difference, t=cases.step, share=cases.fraction, p=cases.whole_exponent
    ),
    _opposite_spikes,
)
def modulus_value(
    implementation: Implementation,
    degree: int,
    alpha: Sketch,
    order: int,
    t: Fraction,
    share: Fraction,
    p: Extended,
) -> Iterator[Claim]:
    """ω_r(f,t)_p is at least ‖Δ_h^r f‖_p for each h ≤ t, and at most t^r ‖f^{(r)}‖_p for r ≤ m."""
    coefficients = arrays(1, degree, alpha)
    spline = Piecewise.spline(degree, coefficients)
    found = enclosed(implementation, _MODULUS, degree, coefficients, order, t, p, order=order)
    differences = [spline.difference(order, step) for step in (t, share * min(t, Fraction(1, order)))]
    yield found.at_least(lambda: differences[0].norm(p).max(differences[1].norm(p)))
    if order <= degree:
        yield found.at_most(lambda: spline.derivative(order).norm(p) * to_fmpq(t**order))
    yield found.narrow()


def _powers(implementation: Implementation) -> st.SearchStrategy[Case]:
    takes = implementation.takes(_BESOV)
    return st.fixed_dictionaries(
        {
            "degree": parameters(takes, "degree", 1, 2),
            "level": parameters(takes, "level", 0, 3),
            "share": cases.fraction(takes, 0),
            "q": exponents(takes, Fraction(1, 4)),
        }
    )


@_states("embedding.besov_value", _DEFINITIONS, [_BESOV], _powers)
def besov_value(
    implementation: Implementation, degree: int, level: int, share: Fraction, q: Extended
) -> Iterator[Claim]:
    """For m − 1 < s < m, |x^m|_{B^s_{∞,q}} = m!·m^{s−m} (m/(s(m−s)q))^{1/q}, at whichever level x^m is written."""
    s, coefficients = degree - 1 + share, monomial(degree, level)

    def seminorm() -> arb:
        integral = 1 if isinstance(q, float) else power(degree / (s * (degree - s) * q), 1 / q)
        return math.factorial(degree) * power(degree, s - degree) * integral

    yield from enclosed(implementation, _BESOV, degree, coefficients, s, math.inf, q, order=degree).holds(seminorm)


@_states("embedding.level_norm", "I8", [_LP], cases.splines(_LP, most_dim=2, r=cases.any_exponent))
def level_norm(
    implementation: Implementation, dim: int, degree: int, alpha: Sketch, r: Extended
) -> Iterator[Claim]:
    """‖g_k‖_r ≤ (m+1)^{d(1/r−1)₊} 2^{−n/r} ‖α_k‖_r, with equality for r = ∞ and a constant."""
    coefficients = arrays(dim, degree, alpha[:1])

    def bound() -> arb:
        return power(degree + 1, dim * _excess(r, 1)) * norm(coefficients, Fraction(0), r, math.inf)

    found = enclosed(implementation, _LP, degree, coefficients, r)
    yield found.at_most(bound)
    if r == math.inf and not alpha[0][2]:
        yield found.at_least(bound)


@_states(
    "embedding.lebesgue",
    "I9: B^s_{p,q} ↪ L^r for s > δ, and ↪ C⁰ at r = ∞",
    [_LP],
    cases.splines(
        _LP, most_dim=2, margin=cases.fraction, p=cases.any_exponent, q=cases.any_exponent, r=cases.any_exponent
    ),
    cases.fine_hats(_LP, dim=1, margin=Fraction(1, 8), p=Fraction(1), q=Fraction(1), r=Fraction(1)),
)
def lebesgue(
    implementation: Implementation,
    dim: int,
    degree: int,
    alpha: Sketch,
    margin: Fraction,
    p: Extended,
    q: Extended,
    r: Extended,
) -> Iterator[Claim]:
    """For s > δ and ρ = min(1,r), ‖f‖_r ≤ c_r c_{p,r} (1 − 2^{−(s−δ)ρ})^{−κ/ρ} ‖α‖_{s,p,q}."""
    coefficients, mixed = arrays(dim, degree, alpha), isinstance(alpha[0][0], tuple)
    loss, axes, rho = (1 if mixed else dim) * _excess(p, r), dim if mixed else 1, Fraction(min(1, r))
    s = loss + 4 * margin

    def bound() -> arb:
        constant = power(degree + 1, dim * (_excess(r, 1) + _excess(r, p)))
        return constant * (1 - power(2, (loss - s) * rho)) ** to_fmpq(-axes / rho) * norm(coefficients, s, p, q)

    yield enclosed(implementation, _LP, degree, coefficients, r).at_most(bound)


@_states(
    "embedding.sobolev",
    "I10: B^l_{p,1} ↪ W^l_p, and B¹_{1,1} ⊂ BV",
    [_DERIVATIVE],
    cases.splines(_DERIVATIVE, 1, 5, order=cases.order, p=cases.convex_exponent),
)
def sobolev(
    implementation: Implementation, degree: int, alpha: Sketch, order: int, p: Extended
) -> Iterator[Claim]:
    """For p ≥ 1 and 1 ≤ l ≤ m, ‖f^{(l)}‖_p ≤ 2^l ‖α‖_{l,p,1}."""
    coefficients = arrays(1, degree, alpha)
    found = enclosed(implementation, _DERIVATIVE, degree, coefficients, order, p, order=order)
    yield found.at_most(lambda: 2**order * norm(coefficients, Fraction(order), p, Fraction(1)))


@_states(
    "embedding.modulus",
    "I11: W^l_p ↪ B^l_{p,∞}",
    [_MODULUS, _DERIVATIVE],
    cases.splines(_MODULUS, 1, order=cases.order, t=cases.step, p=cases.convex_exponent),
    cases.fine_hats(_MODULUS, order=1, t=Fraction(1, 64), p=math.inf),
)
def modulus(
    implementation: Implementation, degree: int, alpha: Sketch, order: int, t: Fraction, p: Extended
) -> Iterator[Claim]:
    """For p ≥ 1 and 1 ≤ l ≤ m, ω_{l+1}(f,t)_p ≤ 2 t^l ‖f^{(l)}‖_p."""
    coefficients = arrays(1, degree, alpha)
    derivative = enclosed(implementation, _DERIVATIVE, degree, coefficients, order, p, order=order)
    yield derivative.narrow()
    found = enclosed(implementation, _MODULUS, degree, coefficients, order + 1, t, p, order=order + 1)
    yield found.at_most(2 * t**order * (Fraction(derivative.upper) + derivative.slack))


@_states(
    "embedding.bernstein",
    "I12",
    [_MODULUS],
    cases.splines(_MODULUS, 1, s=cases.smoothness, t=cases.step, p=cases.convex_exponent),
    cases.fine_hats(_MODULUS, s=Fraction(3, 4), t=Fraction(1, 1024), p=math.inf),
)
def bernstein(
    implementation: Implementation, degree: int, alpha: Sketch, s: Fraction, t: Fraction, p: Extended
) -> Iterator[Claim]:
    """For p ≥ 1, 0 < s < m and l = ⌊s⌋+1, t^−s ω_l(f,t)_p ≤ 2^l (1/(1−2^{s−l}) + 1/(1−2^−s)) ‖α‖_{s,p,∞}."""
    coefficients, order = arrays(1, degree, alpha), math.floor(s) + 1
    found = enclosed(implementation, _MODULUS, degree, coefficients, order, t, p, order=order)
    yield found.at_most(lambda: power(t, s) * _bernstein_constant(s) * norm(coefficients, s, p, math.inf))


@_states("embedding.holder", "C^s = B^s_{∞,∞}", [_HOLDER, _BESOV], cases.splines(_HOLDER, 1, s=cases.fraction))
def holder(implementation: Implementation, degree: int, alpha: Sketch, s: Fraction) -> Iterator[Claim]:
    """For 0 < s < 1 |f|_{B^s_{∞,∞}} is sup |f(x) − f(y)|/|x − y|^s, which a broken line attains at knots."""
    coefficients = arrays(1, degree, alpha)
    spline = Piecewise.spline(degree, coefficients)
    cells = len(spline.pieces)
    heights = [spline(Fraction(knot, cells)) for knot in range(cells + 1)]
    rises = {
        gap: max(abs(a - b) for a, b in zip(heights, heights[gap:], strict=False)) for gap in range(1, cells + 1)
    }

    def at_knots() -> arb:
        quotients = (to_fmpq(rise) / power(Fraction(gap, cells), s) for gap, rise in rises.items())
        return reduce(arb.max, quotients)

    both = (
        enclosed(implementation, _HOLDER, degree, coefficients, s, order=1),
        enclosed(implementation, _BESOV, degree, coefficients, s, math.inf, math.inf, order=1),
    )
    for found in both:
        yield from found.holds(at_knots) if degree == 1 else (found.at_least(at_knots), found.narrow())
    for found, other in itertools.permutations(both):
        yield found.at_most(Fraction(other.upper) + other.slack)


@_states(
    "embedding.equivalence",
    "Eq. 14",
    [_BESOV, _LP],
    cases.splines(_BESOV, 1, 4, s=cases.smoothness, p=cases.convex_exponent, q=cases.convex_exponent),
    cases.fine_hats(_BESOV, s=Fraction(3, 4), p=Fraction(1), q=math.inf),
)
def equivalence(
    implementation: Implementation, degree: int, alpha: Sketch, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """For p, q ≥ 1 and 0 < s < m − 1 + 1/p, ‖f‖_{B^s_{p,q}} over the norm of f's decomposition stays within bounds
    that no level changes. The upper one is derived, as in I12; the lower one is empirical."""
    if s >= degree - 1 + Fraction(1 / p):
        return
    coefficients: dict[Any, Any] = arrays(1, degree, alpha)
    details = decompose(Expansion.from_arrays(degree, coefficients), 1, degree, max(coefficients), numbers="exact")
    seminorm = enclosed(implementation, _BESOV, degree, coefficients, s, p, q, order=math.floor(s) + 1)
    size = enclosed(implementation, _LP, degree, coefficients, p)
    yield seminorm.at_most(lambda: _bernstein_constant(s) * norm(details, s, p, q))
    yield size.at_most(lambda: norm(details, s, p, q) / (1 - power(2, -s)))
    yield from (seminorm.narrow(), size.narrow())
    yield AtLeast(
        "‖f‖, against an empirical share of its decomposition's norm,",
        Fraction(seminorm.upper + size.upper),
        lambda: to_fmpq(EMPIRICAL_FLOORS[degree]) * norm(details, s, p, q),
        seminorm.slack + size.slack,
    )
