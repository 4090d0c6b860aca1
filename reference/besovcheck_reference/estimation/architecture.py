"""The networks that Theorems 2 and 3 prescribe for a sample size, and what they cost in Proposition 4."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx, fmpz

from besovcheck_reference.approximation.schedule import mixed_quotas
from besovcheck_reference.counting.covering import log_covering_bound
from besovcheck_reference.counting.sparse_grid import dimension_factor, sparse_grid_size
from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.estimation.rates import Ball, dimension_free_ball, dimension_free_divisor
from besovcheck_reference.exact import brief, ceiling, ends, to_fmpq
from besovcheck_reference.networks.bounds import lemma1_size
from besovcheck_reference.networks.lemma1 import Number, bspline_network
from besovcheck_reference.networks.network import Size
from besovcheck_reference.spaces.exponents import gap, power, reciprocal

MAX_SAMPLE_BITS = 1000
MAX_BITS = 2**16
"""The longest that a prescribed B or 1/ε may be. They grow without bound as s comes down to δ."""
MAX_DIM = MAX_SMOOTHNESS = 1000


@dataclass(frozen=True)
class Architecture:
    """N Lemma 1 networks of accuracy ε side by side. Each constant that the paper leaves open is taken as 1."""

    terms: int
    level: int | None
    """K, under mixed smoothness."""
    degree: int
    """The least m with s < min(m, m − 1 + 1/p)."""
    eps: Fraction
    size: Size

    def __str__(self) -> str:
        level = "" if self.level is None else f"K={self.level} "
        return f"{level}N={self.terms} m={self.degree} ε={brief(self.eps)} {self.size}"


@takes("exact")
def besov_terms(n: int, dim: int, s: Number, p: Number, q: Number) -> int:
    """Theorem 2's N = ⌈n^{d/(2s+d)}⌉.

    >>> besov_terms(1000, 1, 1, 1, 1), besov_terms(1001, 1, 1, 1, 1)
    (10, 11)
    """
    ball = Ball.within("Theorem 2", dim, s, p, q, mixed=False)
    return _ceiling_power(_samples(n), ball.dim / (2 * ball.s + ball.dim))


@takes("exact")
def mixed_level(n: int, dim: int, s: Number, p: Number, q: Number) -> int:
    """Theorem 3's K = ⌈(log₂n + (2u−1)(d−1) log₂ log n)/(1+2s)⌉, and at least 1.

    >>> mixed_level(2**30, 5, 2, 2, 2), mixed_level(2**30, 5, 2, 2, "inf")
    (6, 10)
    """
    ball, n = Ball.within("Theorem 3", dim, s, p, q, mixed=True), _samples(n)
    logs = (2 * ball.u - 1) * (ball.dim - 1)
    if not logs:
        return _level(n, 1 + 2 * ball.s)
    return max(1, ceiling(lambda: (n * power(arb(n).log(), logs)).log_base(2) / to_fmpq(1 + 2 * ball.s)))


@takes("exact")
def dimension_free_level(n: int, s: Number, p: Number, q: Number) -> int:
    """K = ⌈log₂n/(1+2s+(1−2u)log₂e)⌉, for Theorem 3's second bound."""
    ball, n = dimension_free_ball(s, p, q), _samples(n)
    if 2 * ball.u == 1:
        return _level(n, 1 + 2 * ball.s)
    return ceiling(lambda: arb(n).log_base(2) / dimension_free_divisor(ball))


@takes("exact")
def besov_architecture(n: int, dim: int, s: Number, p: Number, q: Number) -> Architecture:
    """Theorem 2's class, from Proposition 1 with ε = N^{−s/d − (1/ν+1/d)(d/p−s)₊}/log N.

    >>> print(besov_architecture(10**6, 1, 1, 1, 1))
    N=100 m=2 ε=≈0.00217147 L=51 W=5000 S=12500100 B=18000000
    """
    ball, terms = Ball.within("Theorem 2", dim, s, p, q, mixed=False), besov_terms(n, dim, s, p, q)
    excess, spread = _excess(ball, ball.dim), _inverse_nu(ball) + Fraction(1, ball.dim)
    eps = _rounded_down(lambda: power(terms, -ball.s / ball.dim - spread * excess) / arb(terms).log().max(1))
    return _architecture(ball, terms, None, eps, spread * max(excess, Fraction(1)))


@takes("exact")
def mixed_architecture(n: int, dim: int, s: Number, p: Number, q: Number) -> Architecture:
    """Theorem 3's class, from Theorem 1 with ε(m+1)^d (1+K*) D_{K*,d} 2^{K*(1/p−s)₊} = 2^{−Ks}.

    N counts the terms that Theorem 5 really keeps, which is more than Theorem 1 prints (erratum X2).

    >>> print(mixed_architecture(10**6, 2, 1, 2, 2))
    K=7 N=3945 m=2 ε=≈5.32628e-06 L=71 W=394500 S=2761503945 B=71010
    """
    ball, level = Ball.within("Theorem 3", dim, s, p, q, mixed=True), mixed_level(n, dim, s, p, q)
    excess, degree, inverse_nu = _excess(ball, 1), _degree(ball), _inverse_nu(ball)
    last = math.ceil(level * (1 + inverse_nu))
    _require_bits(last * max(excess, Fraction(1)))
    quotas = enumerate(mixed_quotas(level, inverse_nu), start=level + 1)
    terms = sparse_grid_size(ball.dim, degree, level)
    terms += sum(quota * math.comb(total + ball.dim - 1, total) for total, quota in quotas)
    overlap = (degree + 1) ** ball.dim * (1 + last) * dimension_factor(last, ball.dim)
    eps = _rounded_down(lambda: power(2, -level * ball.s - last * excess) / to_fmpq(overlap))
    return _architecture(ball, terms, level, eps, (inverse_nu + 1) * max(excess, Fraction(1)))


@takes("exact")
def network_entropy(n: int, dim: int, s: Number, p: Number, q: Number) -> float:
    """log N(1/n) in Proposition 4, by the corrected Lemma 3, for the networks that we really build.

    L, W and S are measured from the compact Lemma 1 network, which is far smaller than the paper allows. The
    result still grows like N log³n.
    """
    plan = besov_architecture(n, dim, s, p, q)
    block = bspline_network(dim, plan.degree, plan.eps)
    # A shift by j can fill every bias of the first layer.
    nonzeros = plan.terms * (block.size.nonzeros + block.layers[0].shape[0])
    width = plan.terms * block.size.width
    return log_covering_bound(block.size.depth, width, nonzeros, plan.size.magnitude, Fraction(1, _samples(n)))


@takes("exact")
def printed_entropy(n: int, dim: int, s: Number, p: Number, q: Number) -> float:
    """N log²n, the order of log N(1/n) that Theorem 2 needs. Its proof does not give that (erratum X6)."""
    return besov_terms(n, dim, s, p, q) * math.log(n) ** 2


def _architecture(ball: Ball, terms: int, level: int | None, eps: Fraction, growth: Fraction) -> Architecture:
    degree = _degree(ball)
    _require_bits(growth * terms.bit_length())
    block = lemma1_size(ball.dim, degree, eps)
    nonzeros = ((block.depth - 1) * block.width**2 + 1) * terms
    size = Size(block.depth, terms * block.width, nonzeros, block.magnitude * _ceiling_power(terms, growth))
    return Architecture(terms, level, degree, eps, size)


def _samples(n: int) -> int:
    if (count := require_integer("n", n, 2)).bit_length() > MAX_SAMPLE_BITS:
        raise InputError(f"n must be below 2^{MAX_SAMPLE_BITS}, got {brief(count)}")
    return count


def _degree(ball: Ball) -> int:
    if ball.dim > MAX_DIM or ball.s > MAX_SMOOTHNESS:
        raise InputError(f"an architecture needs dim ≤ {MAX_DIM} and s ≤ {MAX_SMOOTHNESS}")
    return math.floor(ball.s + gap(1, ball.p)) + 1


def _inverse_nu(ball: Ball) -> Fraction:
    """1/ν = 2δ/(s − δ)."""
    return 2 * ball.delta / (ball.s - ball.delta)


def _excess(ball: Ball, dim: int) -> Fraction:
    """(d/p − s)₊: how fast the coefficients may grow with the level."""
    return max(dim * reciprocal(ball.p) - ball.s, Fraction(0))


def _require_bits(bits: Fraction | int) -> None:
    if bits > MAX_BITS:
        raise InputError(f"the prescribed B or 1/ε has more than {MAX_BITS} bits; raise s or p, or lower n")


def _rounded_down(enclose: Callable[[], arb]) -> Fraction:
    with ctx.workprec(128):
        value = enclose()
        _require_bits(math.ceil(float(-value.log_base(2))))
        return Fraction(ends(value)[0])


def _level(n: int, divisor: Fraction) -> int:
    """⌈log₂n/divisor⌉. The quotient is rational only at a power of two."""
    if n.bit_count() == 1:
        return math.ceil((n.bit_length() - 1) / divisor)
    return ceiling(lambda: arb(n).log_base(2) / to_fmpq(divisor))


def _ceiling_power(base: int, to: Fraction | int) -> int:
    """⌈base^(a/b)⌉. The power is rational only if the base is a b-th power."""
    if base == 1:
        return 1
    if to.denominator < base.bit_length() and (root := fmpz(base).root(to.denominator)) ** to.denominator == base:
        return int(root**to.numerator)
    return ceiling(lambda: power(base, to))
