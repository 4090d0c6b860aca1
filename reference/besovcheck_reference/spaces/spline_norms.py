"""Enclosures of the norms of a spline on [0,1], given its degree m and a dict from level to coefficients.

`width` is the relative width to aim at. An enclosure is always right, and is wider where the work runs out.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import Extended, brief, nearest_float
from besovcheck_reference.spaces.enclosure import INFINITE, Enclosure, weighted_lp
from besovcheck_reference.spaces.exact_spline import ExactSpline
from besovcheck_reference.spaces.exponents import exponent, positive
from besovcheck_reference.spaces.moduli import MAX_ORDER, Modulus
from besovcheck_reference.spaces.sequence_norms import Coefficients

NORM_WIDTH = 1e-5
MODULUS_WIDTH = 0.05
_EXPONENTS = Fraction(1, 16), Fraction(64)


@takes("exact")
def spline_lp_norm(m: int, coefficients: Coefficients, p: Any, *, width: Any = None) -> Enclosure:
    """(lower, upper) for ‖f‖_p on [0,1]^d, with Besov or mixed levels.

    The work grows like width^(−d/2), so past d = 1 the default width is 2%.

    >>> lower, upper = spline_lp_norm(1, {0: [0, 1]}, 2)
    >>> lower < 3**-0.5 < upper < lower + 1e-5
    True
    """
    spline = ExactSpline.of(m, coefficients)
    default = NORM_WIDTH if len(spline.levels) == 1 else 0.02
    return spline.lp_norm(float(_exponent(p, "p")), _width(default if width is None else width))


@takes("exact")
def spline_derivative_norm(
    m: int, coefficients: Coefficients, order: int, p: Any, *, width: Any = NORM_WIDTH
) -> Enclosure:
    """(lower, upper) for ‖f^{(l)}‖_p, which is infinite if a lower derivative jumps."""
    derivative = _on_the_line(m, coefficients).differentiated(require_integer("order", order, 0))
    return _lp_norm(derivative, float(_exponent(p, "p")), _width(width))


@takes("exact")
def spline_sobolev_norm(
    m: int, coefficients: Coefficients, order: int, p: Any, *, width: Any = NORM_WIDTH
) -> Enclosure:
    """(lower, upper) for ‖f‖_{W^l_p} = (Σ_{j≤l} ‖f^{(j)}‖_p^p)^{1/p}."""
    return _sobolev(
        _on_the_line(m, coefficients), require_integer("order", order, 0), float(_exponent(p, "p")), _width(width)
    )


@takes("exact")
def spline_total_variation(m: int, coefficients: Coefficients, *, width: Any = NORM_WIDTH) -> Enclosure:
    """(lower, upper) for ‖f′‖_1, or at degree 0 the sum of the jumps' sizes."""
    spline = _on_the_line(m, coefficients)
    # Steps have the variation of the broken line through their heights.
    line = (
        spline
        if spline.degree
        else ExactSpline(1, spline.levels, np.append(spline.coefficients, spline.coefficients[-1]))
    )
    return _lp_norm(line.derivative, 1, _width(width))


@takes("exact")
def spline_modulus(
    m: int, coefficients: Coefficients, order: int, t: Any, p: Any, *, width: Any = MODULUS_WIDTH
) -> Enclosure:
    """(lower, upper) for ω_r(f,t)_p = sup_{h≤t} ‖Δ_h^r f‖_p, where Δ is 0 unless x and x + rh lie in [0,1].

    >>> lower, upper = spline_modulus(1, {0: [0, 1]}, 1, "1/4", 1)
    >>> lower < 3 / 16 < upper
    True
    """
    order, t = require_integer("order", order, 1, MAX_ORDER), positive(t, "t")
    return Modulus(_on_the_line(m, coefficients), order, _exponent(p, "p"), _width(width)).at(t)


@takes("exact")
def spline_besov_seminorm(
    m: int, coefficients: Coefficients, s: Any, p: Any, q: Any, *, width: Any = MODULUS_WIDTH
) -> Enclosure:
    """(lower, upper) for |f|_{B^s_{p,q}} = (∫_0^∞ (t^−s ω_r(f,t)_p)^q dt/t)^{1/q}, with r = ⌊s⌋ + 1."""
    s = _smoothness(s)
    modulus = Modulus(_on_the_line(m, coefficients), math.floor(s) + 1, _exponent(p, "p"), _width(width))
    return modulus.seminorm(s, float(_exponent(q, "q")))


@takes("exact")
def spline_besov_norm(
    m: int, coefficients: Coefficients, s: Any, p: Any, q: Any, *, width: Any = MODULUS_WIDTH
) -> Enclosure:
    """(lower, upper) for ‖f‖_p + |f|_{B^s_{p,q}}."""
    seminorm = spline_besov_seminorm(m, coefficients, s, p, q, width=width)
    return seminorm.plus(spline_lp_norm(m, coefficients, p, width=width))


@takes("exact")
def spline_holder_seminorm(m: int, coefficients: Coefficients, s: Any, *, width: Any = MODULUS_WIDTH) -> Enclosure:
    """(lower, upper) for sup |f^{(l)}(x) − f^{(l)}(y)|/|x − y|^{s−l}, with l = ⌊s⌋ < s."""
    order, rest = divmod(_smoothness(s), 1)
    if not rest:
        raise InputError(f"a Hölder exponent must not be an integer, got {order}; use the Sobolev norm at p = inf")
    if (derivative := _on_the_line(m, coefficients).differentiated(order)) is None:
        return INFINITE
    return Modulus(derivative, 1, math.inf, _width(width)).seminorm(rest, math.inf)


@takes("exact")
def spline_holder_norm(m: int, coefficients: Coefficients, s: Any, *, width: Any = MODULUS_WIDTH) -> Enclosure:
    """(lower, upper) for max_{j≤⌊s⌋} ‖f^{(j)}‖_∞ plus the Hölder seminorm."""
    seminorm = spline_holder_seminorm(m, coefficients, s, width=width)
    return seminorm.plus(spline_sobolev_norm(m, coefficients, math.floor(_smoothness(s)), math.inf, width=width))


def _sobolev(spline: ExactSpline, order: int, p: float, width: float) -> Enclosure:
    norms = [
        _lp_norm(spline.differentiated(times), p, width) for times in range(min(order, spline.degree + 1) + 1)
    ]
    lower, upper = np.transpose(norms)
    return INFINITE if INFINITE in norms else weighted_lp(lower, upper, 1.0, p)


def _lp_norm(spline: ExactSpline | None, p: float, width: float) -> Enclosure:
    return INFINITE if spline is None else spline.lp_norm(p, width)


def _on_the_line(m: int, coefficients: Coefficients) -> ExactSpline:
    spline = ExactSpline.of(m, coefficients)
    if len(spline.levels) != 1:
        raise InputError(
            f"this norm is enclosed in one variable only, got {len(spline.levels)}; use the estimates"
        )
    return spline


def _exponent(value: Any, name: str) -> Extended:
    low, high = _EXPONENTS
    if not (low <= (number := exponent(value, name)) <= high or number == math.inf):
        raise InputError(f"{name} must be from {low} to {high}, or inf, got {brief(number)}")
    return number


def _smoothness(value: Any) -> Fraction:
    if (s := positive(value, "s")) >= MAX_ORDER:
        raise InputError(f"s must be below {MAX_ORDER}, got {brief(s)}")
    return s


def _width(value: Any) -> float:
    return min(max(nearest_float(positive(value, "width")), 1e-8), 1.0)
