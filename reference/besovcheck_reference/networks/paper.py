"""The constructions as the paper's Appendix A gives them."""

import math
from collections.abc import Sequence
from fractions import Fraction

from besovcheck_reference.networks.bounds import accuracy_divisor, teeth_for
from besovcheck_reference.networks.network import Network
from besovcheck_reference.networks.wires import Wire, assemble, carry, clip, in_pairs, inputs, relu, total

_HALF = Fraction(1, 2)


def square(teeth: int) -> Network:
    """x − Σ_{i≤n} g_i(x)/4^i, within 4^−(n+1) of x² on [0,1] (Yarotsky).

    >>> square(teeth=2)(Fraction(1, 8))
    Fraction(1, 32)
    """
    [x] = inputs(1)
    tooth = value = x
    for level in range(1, teeth + 1):
        rising = relu(tooth)
        tooth = 2 * rising - 4 * relu(tooth - _HALF) + 2 * relu(tooth - 1)
        value = (rising if level == 1 else relu(value)) - tooth / 4**level
    return assemble([x], value)


def product(dim: int, eps: Fraction) -> Network:
    """A tree of products of two, within ε of x_1 ⋯ x_d on [0,1]^d, with weights at most 1 (Schmidt-Hieber).

    >>> product(2, Fraction(1, 16))(Fraction(1, 2), Fraction(1, 2))
    Fraction(1, 4)
    """
    factors = inputs(dim)
    return assemble(factors, _product(factors, eps))


def bspline(dim: int, degree: int, eps: Fraction) -> Network:
    """Lemma 1's network: a clipped product of sums of truncated powers, each corrected to end at 0.

    >>> hat = bspline(1, 1, Fraction(1))
    >>> hat(Fraction(1, 3)), hat(3)
    (Fraction(1, 3), Fraction(0, 1))
    """
    accuracy = eps / accuracy_divisor(dim, degree)
    coordinates = inputs(dim)
    sums = [_truncated_powers(x, degree, accuracy) for x in coordinates]
    drift = assemble(coordinates[:1], sums[0][0])(degree + 1)
    factors = [clip(value - drift * carry(ramp, value.depth), 1) for value, ramp in sums]
    # Lemma 1 allows the hat three layers, which leaves no room for the last clip.
    return assemble(coordinates, factors[0] if dim == degree == 1 else clip(_product(factors, accuracy), 1))


def _truncated_powers(x: Wire, degree: int, accuracy: Fraction) -> tuple[Wire, Wire]:
    """The sum of truncated powers on x held to the support, and the ramp from 0 to 1 across the support."""
    span = degree + 1
    ramps = [clip((x - knot) / span, 1 - Fraction(knot, span)) for knot in range(span + 1)]
    powers = [
        (-1) ** knot * math.comb(span, knot) * _product([ramp] * degree, accuracy)
        for knot, ramp in enumerate(ramps)
    ]
    return Fraction(span**degree, math.factorial(degree)) * total(powers), ramps[0]


def _product(factors: Sequence[Wire], eps: Fraction) -> Wire:
    # Factors stay in [0,1], so the errors of the d − 1 products add.
    teeth = max(1, teeth_for(eps / max(1, len(factors) - 1)))

    def times(x: Wire, y: Wire) -> Wire:
        y = carry(y, x.depth)
        a, b = (x - y + 1) / 2, (x + y) / 2
        return _plus_parabola(a * 0, a, teeth) - _plus_parabola(1 - b, b, teeth) + Fraction(3, 4)

    return in_pairs(factors, times)


def _plus_parabola(base: Wire, x: Wire, teeth: int) -> Wire:
    """base + Σ_{k≤n} R_k(x) ≈ base + x(1−x), from teeth that shrink as they go. The base is never negative."""
    for level in range(1, teeth + 1):
        x = relu(x / 2) - relu(x - Fraction(2, 4**level))
        base = relu(base) + x if any(base.terms.values()) else x
    return base
