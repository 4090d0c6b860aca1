"""The right side of the truncation's error inequality, and the constants of its order."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import mpmath
from flint import arb, ctx

from besovcheck_reference.exact import Extended, exact, to_fmpq

_HALF = Fraction(1, 2)


def inverse(exponent: Extended | int) -> Fraction:
    return Fraction(0) if exponent == math.inf else 1 / Fraction(exponent)


def raised(base: arb | Fraction | int, to: Fraction | int) -> arb:
    """For a positive base."""
    return (base if isinstance(base, arb) else arb(to_fmpq(base))) ** arb(to_fmpq(to))


def weight(level: Any) -> int:
    return sum(level) if isinstance(level, tuple) else int(level)


def _shrunk(base: arb, to: Fraction) -> arb:
    """base^to for a base in (0, 1]. Beside q = min(1,r) `to` is astronomical, so tiny results are widened."""
    value = raised(base, to)
    return value + arb(0, (1, -ctx.prec)) if abs(value) < 2 else arb(0).union(arb(1))


def combined(terms: Iterable[tuple[int | arb, arb]], inverse_exponent: Fraction) -> arb:
    """The ℓ^τ norm of positive numbers, each repeated at least once, given 1/τ."""
    if not (pairs := list(terms)):
        return arb(0)
    largest = reduce(arb.max, (term for _, term in pairs))
    if not inverse_exponent:
        return largest
    total = sum((times * _shrunk(term / largest, 1 / inverse_exponent) for times, term in pairs), arb(0))
    return largest * raised(total.max(1), inverse_exponent)


def layers_from(first: int, axes: int, ratio: arb) -> arb:
    """Σ ratio^(‖k‖₁ − first) over the k ∈ ℕ₀^axes with ‖k‖₁ ≥ first ≥ 1."""
    return sum((math.comb(first + i - 1, i) / (1 - ratio) ** (axes - i) for i in range(axes)), arb(0))


@dataclass(frozen=True)
class Regime:
    """Coefficients in b^s_{p,q} or mb^s_{p,q}, with the error in L^r."""

    dim: int
    degree: int
    mixed: bool
    s: Fraction
    p: Extended
    r: Extended
    q: Extended = math.inf

    @property
    def axes(self) -> int:
        """A level is this many integers."""
        return self.dim if self.mixed else 1

    @property
    def scale(self) -> int:
        """A level of weight w has 2^(scale·w) cells."""
        return 1 if self.mixed else self.dim

    @property
    def theta(self) -> Fraction:
        return max(inverse(self.p) - inverse(self.r), Fraction(0))

    @property
    def decay(self) -> Fraction:
        """s − δ."""
        return self.s - self.scale * self.theta

    @property
    def inverse_nu(self) -> Fraction:
        return 2 * self.scale * self.theta / self.decay

    @property
    def inverse_rho(self) -> Fraction:
        return max(inverse(self.r), Fraction(1))

    @property
    def inverse_tau(self) -> Fraction:
        return max(self.inverse_rho - inverse(self.q), Fraction(0))

    def layer_count(self, w: int) -> int:
        return math.comb(w + self.axes - 1, w)

    def nu_share(self, steps: int) -> arb:
        """2^(−ν·steps)."""
        return _shrunk(raised(2, -steps), 1 / self.inverse_nu) if self.theta else arb(0)

    def mixed_quotas(self, whole: int, nudge: Fraction = Fraction(0)) -> list[int]:
        """⌈2^(K − νi)⌉ for i = 1 … ⌈K/ν⌉, with each number moved by a relative `nudge` before it is rounded."""
        steps = range(1, math.ceil(whole * self.inverse_nu * (1 + nudge)) + 1)
        quotas = []
        with mpmath.workprec(1024):
            for bits in (whole - step / self.inverse_nu for step in steps):
                power = exact(2 ** (mpmath.mpf(bits.numerator) / bits.denominator)) if bits > -1 else _HALF
                quotas.append(math.ceil(power * (1 + nudge)))
        return quotas

    def c_r(self) -> arb:
        return raised(self.degree + 1, self.dim * (self.inverse_rho - 1))

    def c_pr(self) -> arb:
        return raised(self.degree + 1, self.dim * max(inverse(self.r) - inverse(self.p), Fraction(0)))

    def loss(self, w: int, quota: int) -> arb:
        """2^(−(s−δ)w)·(n+1)^(−θ)."""
        return raised(2, -self.decay * w) * raised(quota + 1, -self.theta)

    def total_loss(self, whole: int, quotas: Sequence[int]) -> arb:
        """The ℓ^τ norm of the losses over every level past K, to infinity."""
        terms = [(self.layer_count(w), self.loss(w, quota)) for w, quota in enumerate(quotas, start=whole + 1)]
        first = whole + len(quotas) + 1
        ratio = _shrunk(raised(2, -self.decay), 1 / self.inverse_tau) if self.inverse_tau else arb(0)
        return combined([*terms, (layers_from(first, self.axes, ratio), self.loss(first, 0))], self.inverse_tau)

    def geometric_factor(self) -> arb:
        """The ℓ^τ norm of 2^(−(s−δ)w/2) over all levels."""
        if not self.inverse_tau:
            return arb(1)
        return raised(1 - _shrunk(raised(2, -self.decay / 2), 1 / self.inverse_tau), -self.axes * self.inverse_tau)

    def dimension_factor(self, whole: int) -> arb:
        """D_{K,d}."""
        if self.dim == 1 or not whole:
            return arb(1)
        ratio = arb(whole) / (self.dim - 1)
        return (1 + 1 / ratio) ** whole * (1 + ratio) ** (self.dim - 1)
