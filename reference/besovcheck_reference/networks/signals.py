"""Squares and products of bounded values, from teeth of two units, with their errors accounted for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import zip_longest

from besovcheck_reference.networks.wires import Scalar, Wire, carry, relu, total

_HALF = Fraction(1, 2)

Teeth = Callable[[int], int]
"""The number of teeth that each round of multiplications gets. Rounds count from 0."""


@dataclass(frozen=True)
class Signal:
    """A wire that approximates a value. Both lie in [low, high].

    They differ by at most Σ_r gains[r]·4^−(n_r+1), where round r has n_r teeth.
    """

    wire: Wire
    low: Fraction
    high: Fraction
    gains: tuple[Fraction, ...] = ()

    @property
    def span(self) -> Fraction:
        return self.high - self.low

    @property
    def normalised(self) -> Wire:
        return (self.wire - self.low) / (self.span or 1)

    @property
    def reach(self) -> Fraction:
        return max(self.high, -self.low)

    def __add__(self, other: "Signal") -> "Signal":
        x, y = _level([self, other])
        return Signal(x.wire + y.wire, x.low + y.low, x.high + y.high, _mix((1, x), (1, y)))

    def affine(self, factor: Scalar, shift: Scalar = 0) -> "Signal":
        low, high = sorted((factor * self.low + shift, factor * self.high + shift))
        return Signal(factor * self.wire + shift, low, high, _mix((max(factor, -factor), self)))

    def carried(self, depth: int) -> "Signal":
        if depth <= self.wire.depth:
            return self
        return replace(self, wire=carry(self.normalised, depth) * self.span + self.low)


def squared(x: Signal, teeth: Teeth) -> Signal:
    """x², for x in [0,1]."""
    wire = _plus_squares(x.affine(0), [(Fraction(1), x.wire)], teeth(len(x.gains)))
    return Signal(wire, Fraction(0), Fraction(1), (*_mix((2, x)), Fraction(1)))


def multiplied(x: Signal, y: Signal, teeth: Teeth, plus: Signal | None = None) -> Signal:
    """xy + plus.

    On [0,1]², uv = b² − a² + a − 1/4 with a = (u−v+1)/2 and b = (u+v)/2. The errors of the two squares have one
    sign, so they differ by at most 4^−(n+1). The result lies between max(0, u+v−1) and min(u, v), so it stays
    within the range of the true product.
    """
    x, y, plus = _level([x, y, plus or x.affine(0)])
    u, v, area = x.normalised, y.normalised, x.span * y.span
    a, b = (u - v + 1) / 2, (u + v) / 2
    base = (
        plus
        + x.affine(y.low)
        + y.affine(x.low, -x.low * y.low)
        + Signal(a, Fraction(0), Fraction(1)).affine(area, -area / 4)
    )
    gains = _mix((y.reach, x), (x.reach, y), (1, plus))
    wire = _plus_squares(base, [(area, b), (-area, a)], teeth(len(gains)))
    corners = [first * second for first in (x.low, x.high) for second in (y.low, y.high)]
    return Signal(wire, plus.low + min(corners), plus.high + max(corners), (*gains, area))


def fewest_teeth(gains: Sequence[Fraction], eps: Fraction) -> list[int]:
    """Teeth for each round, at least one, that bring the error to ε with the least depth."""
    teeth = [1] * len(gains)
    errors = [gain / 16 for gain in gains]
    while sum(errors) > eps:
        worst = errors.index(max(errors))
        teeth[worst] += 1
        errors[worst] /= 4
    return teeth


def _plus_squares(base: Signal, squares: Sequence[tuple[Fraction, Wire]], teeth: int) -> Wire:
    """base + Σ weight·t², for each t in [0,1], at two units a square and one for the running sum.

    With q = η(t − 1/2) and the tooth t′ = 2t − 4q, t² = 2q + t′²/4. The last t² is taken as t.
    """
    weights, folded = [weight for weight, _ in squares], [t for _, t in squares]
    floor = base.low + sum(weight for weight in weights if weight < 0)
    # The running sum is scaled to about 1 by a power of two, which floats hold exactly.
    span = base.span + sum(map(abs, weights))
    scale: Fraction = Fraction(2) ** (span.numerator.bit_length() - span.denominator.bit_length() - 1)
    weights = [weight / scale for weight in weights]
    running = (base.wire - floor) / scale
    for _ in range(teeth):
        uppers = [relu(t - _HALF) for t in folded]
        folded = [2 * relu(t) - 4 * upper for t, upper in zip(folded, uppers, strict=True)]
        running = total([relu(running), *(2 * weight * q for weight, q in zip(weights, uppers, strict=True))])
        weights = [weight / 4 for weight in weights]
    return total([running, *(weight * t for weight, t in zip(weights, folded, strict=True))]) * scale + floor


def _level(signals: Sequence[Signal]) -> list[Signal]:
    depth = max(signal.wire.depth for signal in signals)
    return [signal.carried(depth) for signal in signals]


def _mix(*parts: tuple[Scalar, Signal]) -> tuple[Fraction, ...]:
    scaled = ([factor * gain for gain in signal.gains] for factor, signal in parts)
    return tuple(sum(column, Fraction(0)) for column in zip_longest(*scaled, fillvalue=Fraction(0)))
