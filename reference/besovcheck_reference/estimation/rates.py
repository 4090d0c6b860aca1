"""The rates of Theorems 2 to 4 and Proposition 3, as exponents of n and of log n."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Self

from flint import arb, ctx

from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.exact import Extended, brief, ends, exact, to_fmpq
from besovcheck_reference.networks.lemma1 import Number
from besovcheck_reference.spaces.exponents import exponent, gap, reciprocal

IRRATIONAL_BITS = 256
_HALF = Fraction(1, 2)


class Rate(NamedTuple):
    """n^−power · (log n)^log_power."""

    power: Fraction
    log_power: Fraction

    def __str__(self) -> str:
        return f"n^-{brief(self.power)}" + (f" log^{brief(self.log_power)} n" if self.log_power else "")


@dataclass(frozen=True)
class Ball:
    """The unit ball of B^s_{p,q}, or of its mixed counterpart, on [0,1]^d."""

    dim: int
    s: Fraction
    p: Extended
    q: Extended
    delta: Fraction
    """The smoothness that is lost in passing from L^p to L²: d(1/p − 1/2)₊, with d read as 1 if mixed."""

    @classmethod
    def within(cls, theorem: str, dim: int, s: Number, p: Number, q: Number, *, mixed: bool) -> Self:
        """Read the parameters exactly, and refuse a ball that does not embed compactly in L²."""
        dim, smoothness, inner = require_integer("dim", dim, 1), exact(s, "s"), exponent(p, "p")
        delta = (1 if mixed else dim) * gap(inner, 2)
        if smoothness <= delta:
            raise InputError(
                f"{theorem} needs s > {'' if mixed else 'd'}(1/p − 1/2)₊ = {brief(delta)}, "
                f"got s = {brief(smoothness)}"
            )
        return cls(dim, smoothness, inner, exponent(q, "q"), delta)

    @property
    def u(self) -> Fraction:
        """The power of D_{K,d} in the error of the sparse grid: (1 − 1/q)₊ for p ≥ 2, else (1/2 − 1/q)₊."""
        return gap(1 if self.p >= 2 else 2, self.q)


@takes("exact")
def besov_rate(dim: int, s: Number, p: Number, q: Number) -> Rate:
    """Theorem 2: the risk of the deep network is ≲ n^{−2s/(2s+d)} log²n. Its proof gives log³n (erratum X6).

    >>> print(besov_rate(1, 1, 1, 1))
    n^-2/3 log^2 n
    """
    ball = Ball.within("Theorem 2", dim, s, p, q, mixed=False)
    return Rate(2 * ball.s / (2 * ball.s + ball.dim), Fraction(2))


@takes("exact")
def linear_rate(s: Number, p: Number, q: Number) -> Rate:
    """Proposition 3: at d = 1 every linear estimator has a risk ≳ n^{−(2s−v)/(2s+1−v)}, v = 2/min(p,2) − 1.

    >>> print(linear_rate(1, 1, 1))
    n^-1/2
    """
    ball = Ball.within("Proposition 3", 1, s, p, q, mixed=False)
    given = f"got s = {brief(ball.s)}, p = {brief(ball.p)}, q = {brief(ball.q)}"
    if min(ball.p, ball.q) < 1:
        raise InputError(f"Proposition 3 needs p ≥ 1 and q ≥ 1, {given}")
    if ball.s <= reciprocal(ball.p) and not ball.s == ball.p == ball.q == 1:
        raise InputError(f"Proposition 3 needs s > 1/p or s = p = q = 1, {given}")
    v = 2 * ball.delta
    return Rate((2 * ball.s - v) / (2 * ball.s + 1 - v), Fraction(0))


@takes("exact")
def mixed_rate(dim: int, s: Number, p: Number, q: Number) -> Rate:
    """Theorem 3: under mixed smoothness the risk is ≲ n^{−2s/(2s+1)} (log n)^{2(d−1)(u+s)/(2s+1)} log²n.

    >>> print(mixed_rate(3, 2, 1, 2))
    n^-4/5 log^18/5 n
    """
    ball = Ball.within("Theorem 3", dim, s, p, q, mixed=True)
    return _mixed_form(ball, ball.u + ball.s, further_logs=2)


@takes("exact")
def minimax_rate(dim: int, s: Number, p: Number, q: Number) -> Rate:
    """Theorem 4: every estimator has a risk ≳ n^{−2s/(2s+1)} (log n)^{2(d−1)(s+1/2−1/q)₊/(2s+1)} on a mixed ball.

    >>> print(minimax_rate(3, 2, 1, 2))
    n^-4/5 log^8/5 n
    """
    ball = Ball.within("Theorem 4", dim, s, p, q, mixed=True)
    return _mixed_form(ball, max(ball.s + _HALF - reciprocal(ball.q), Fraction(0)), further_logs=0)


def _mixed_form(ball: Ball, per_axis: Fraction, further_logs: int) -> Rate:
    return Rate(2 * ball.s / (2 * ball.s + 1), 2 * (ball.dim - 1) * per_axis / (2 * ball.s + 1) + further_logs)


@takes("exact")
def dimension_free_rate(s: Number, p: Number, q: Number) -> Rate:
    """Theorem 3's second bound: ≲ n^{−(2s−2u·log₂e)/(2s+1+(1−2u)log₂e)} log²n, at every d.

    The power is irrational. It is rounded down in its 256th bit, which keeps the bound true.

    >>> round(float(dimension_free_rate(2, 1, 2).power), 4)
    0.6209
    """
    ball = dimension_free_ball(s, p, q)
    with ctx.workprec(IRRATIONAL_BITS):
        power = 2 * _spare_smoothness(ball) / dimension_free_divisor(ball)
        return Rate(Fraction(ends(power)[0]), Fraction(2))


def dimension_free_ball(s: Number, p: Number, q: Number) -> Ball:
    ball = Ball.within("Theorem 3", 1, s, p, q, mixed=True)
    with ctx.workprec(IRRATIONAL_BITS):
        if not _spare_smoothness(ball) > 0:
            raise InputError(
                f"Theorem 3's second bound needs s > u·log₂e with u = {brief(ball.u)}, got s = {brief(ball.s)}"
            )
    return ball


def dimension_free_divisor(ball: Ball) -> arb:
    """2s + 1 + (1 − 2u)log₂e, at flint's working precision."""
    return to_fmpq(2 * ball.s + 1) + to_fmpq(1 - 2 * ball.u) / arb.const_log2()


def _spare_smoothness(ball: Ball) -> arb:
    return to_fmpq(ball.s) - to_fmpq(ball.u) / arb.const_log2()
