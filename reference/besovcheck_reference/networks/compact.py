"""Our own constructions: smaller than Appendix A's, and well behaved in floats."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from besovcheck_reference.networks.network import Network
from besovcheck_reference.networks.signals import Signal, Teeth, fewest_teeth, multiplied, squared
from besovcheck_reference.networks.wires import Wire, assemble, carry, in_pairs, inputs, relu

_ZERO, _ONE = Fraction(0), Fraction(1)
_MARGIN = Fraction(1, 128)
"""How far a one-dimensional factor may stray outside the range of N_m."""


def square(teeth: int) -> Network:
    """The interpolant of x² at the multiples of 2^−n, within 4^−(n+1) on [0,1], at three units a layer.

    >>> square(teeth=2)(Fraction(1, 8))
    Fraction(1, 32)
    """
    [x] = inputs(1)
    return assemble([x], squared(Signal(x, _ZERO, _ONE), lambda _: teeth).wire)


def product(dim: int, eps: Fraction) -> Network:
    """A tree of products of two, within ε of x_1 ⋯ x_d on [0,1]^d, at five units a product.

    >>> product(2, Fraction(1, 16))(Fraction(1, 2), Fraction(1, 2))
    Fraction(1, 4)
    """
    coordinates = inputs(dim)
    factors = [Signal(x, _ZERO, _ONE) for x in coordinates]
    return assemble(coordinates, _within(eps, lambda teeth: _product(factors, teeth)).wire)


def bspline(dim: int, degree: int, eps: Fraction) -> Network:
    """A Lemma 1 network from local polynomial pieces, behind a gate that is exactly 0 outside, in floats too.

    Each x is folded about the middle of the support, to its distance y from the nearer end. Since N_m(y) ≤ y,
    holding the product to [0, min y] adds no error.

    >>> cubic = bspline(1, 3, Fraction(1, 1000))
    >>> cubic(2), cubic(5)
    (Fraction(2, 3), Fraction(0, 1))
    """
    coordinates = inputs(dim)
    middle = Fraction(degree + 1, 2)
    distances = [middle - relu(x - middle) - relu(middle - x) for x in coordinates]
    gate = in_pairs(distances, _smaller) if dim > 1 else relu(distances[0])
    if dim == degree == 1:
        return assemble(coordinates, gate)
    ramps = [[relu(y - knot) for knot in range(math.ceil(middle))] for y in distances]
    if degree == 2:
        # A quadratic's first round is its widest, so it waits until the gate is down to one unit.
        ramps = [[carry(ramp, gate.depth - 1) for ramp in own] for own in ramps]
    # A factor's own error must also stay within the margin.
    least = fewest_teeth(_factor(ramps[0], degree, lambda _: 1).gains, _MARGIN)
    value = _within(eps, lambda teeth: _product([_factor(own, degree, teeth) for own in ramps], teeth), least)
    depth = max(gate.depth, value.wire.depth)
    return assemble(coordinates, _smaller(carry(gate, depth), value.carried(depth).wire))


def _within(eps: Fraction, build: Callable[[Teeth], Signal], least: Sequence[int] = ()) -> Signal:
    """Build once to learn how each round's error reaches the output, then again with the teeth that ε needs."""
    teeth = fewest_teeth(build(lambda _: 1).gains, eps)
    teeth[: len(least)] = map(max, teeth, least)
    return build(teeth.__getitem__)


def _product(factors: Sequence[Signal], teeth: Teeth) -> Signal:
    return in_pairs(factors, lambda x, y: multiplied(x, y, teeth))


def _smaller(x: Wire, y: Wire) -> Wire:
    """η(min(x, y)). Rounding is monotone, so this is exactly 0 in floats wherever x or y is at most 0."""
    return relu(relu(x) - relu(x - carry(y, x.depth)))


def _factor(ramps: Sequence[Wire], degree: int, teeth: Teeth) -> Signal:
    """N_m(y) from ramps[j] = η(y − j): the sum of its rises across two cells at a time."""
    if degree == 1:
        return Signal(ramps[0], _ZERO, _ONE)
    middle = Fraction(degree + 1, 2)
    ramps = [*ramps, ramps[0] * 0, ramps[0] * 0]
    pieces = []
    for knot in range(1, math.ceil(middle) + 1, 2):
        z = Signal(ramps[knot - 1] - ramps[knot + 1] - 1, -_ONE, min(_ONE, middle - knot))
        pieces.append(_piece(z, ramps[knot] - ramps[knot + 1], degree, knot, teeth))
    peak = _taylor(degree, middle)[0]
    return replace(sum(pieces[1:], pieces[0]), low=-_MARGIN, high=peak + _MARGIN)


def _piece(z: Signal, z_plus: Wire, degree: int, knot: int, teeth: Teeth) -> Signal:
    """N_m(knot + z) − N_m(knot − 1) for |z| ≤ 1, by Estrin's scheme in ⌈log₂ m⌉ rounds.

    Only the m-th derivative jumps at the knot, so one polynomial serves both cells, if its coefficient of
    z^(m−1) is piecewise linear.
    """
    *lower, last, leading = _taylor(degree, Fraction(knot))
    lower[0] -= _taylor(degree, Fraction(knot - 1))[0]
    jump = Fraction((-1) ** knot * math.comb(degree + 1, knot), math.factorial(degree))
    corners = [last + leading * at + jump * max(at, _ZERO) for at in (z.low, min(z.high, _ZERO), z.high)]
    top = Signal(last + leading * z.wire + jump * z_plus, min(corners), max(corners))
    terms = [z.affine(slope, constant) for constant, slope in zip(lower[::2], lower[1::2], strict=False)]
    terms.append(multiplied(z, top, teeth, z.affine(0, lower[-1])) if len(lower) % 2 else top)
    power = Signal(2 * z_plus - z.wire, _ZERO, _ONE)
    while len(terms) > 1:
        power = squared(power, teeth)
        pairs = [multiplied(power, high, teeth, low) for low, high in zip(terms[::2], terms[1::2], strict=False)]
        terms = pairs + terms[2 * len(pairs) :]
    return terms[0]


def _taylor(degree: int, at: Fraction) -> list[Fraction]:
    """The coefficients of z ↦ N_m(at + z) just left of z = 0."""
    weights = [(-1) ** knot * math.comb(degree + 1, knot) for knot in range(math.ceil(at))]
    return [
        sum((weight * (at - knot) ** (degree - power) for knot, weight in enumerate(weights)), _ZERO)
        * Fraction(math.comb(degree, power), math.factorial(degree))
        for power in range(degree + 1)
    ]
