"""The sizes that Proposition 1 and Theorem 1 allow a compiled network, and Theorem 5's rate."""

from fractions import Fraction

from flint import arb

from besovcheck_reference.approximation.schedule import Schedule
from besovcheck_reference.approximation.setting import Setting
from besovcheck_reference.declaration import takes
from besovcheck_reference.exact import Extended, ends, exact, to_fmpq
from besovcheck_reference.networks.bounds import lemma1_size
from besovcheck_reference.networks.network import Size
from besovcheck_reference.spaces.exponents import exponent, gap, positive, power, reciprocal


def network_bounds(schedule: Schedule, terms: int, eps: Fraction, norm: arb) -> Size:
    """L₀(ε), N·W₀ and ((L₀−1)W₀² + 1)N for the N terms kept, and B for coefficients of this norm, rounded up.

    No level is finer than G = 2·budget^(1/ν + 1/d), with d read as 1 in the mixed case. So the first layer is at
    most B₀(1 + d·max(G, m)), and the last at most B₀·max|α| ≤ B₀·G^((d/p − s)₊)·‖α‖.
    """
    setting, count = schedule.setting, max(terms, 1)
    block = lemma1_size(setting.dim, setting.degree, eps)
    finest = 2 * power(schedule.budget, setting.inverse_nu + Fraction(1, setting.scale))
    growth = max(setting.scale * reciprocal(setting.p) - setting.smoothness, Fraction(0))
    largest = (1 + setting.dim * finest.max(setting.degree)).max(power(finest, growth) * norm)
    magnitude = exact(ends((largest * to_fmpq(block.magnitude)).upper().ceil())[1])
    return Size(block.depth, count * block.width, ((block.depth - 1) * block.width**2 + 1) * count, magnitude)


@takes("exact")
def expansion_network_bounds(
    d: int, m: int, N: int, s: object, p: object, r: object, mixed: bool, kept: int, eps: object, norm: object
) -> Size:
    """The size allowed to a network of `kept` terms, out of a budget of N, whose coefficients have this norm."""
    schedule = Schedule.adaptive(Setting.read(d, m, s, p, r, mixed), N)
    return network_bounds(schedule, kept, positive(eps, "eps"), arb(to_fmpq(positive(norm, "norm"))))


@takes("exact")
def mixed_rate_exponent(p: Extended, q: Extended, r: Extended) -> Fraction:
    """γ = (1/min(1,r) − 1/q)₊: the mixed truncation's error is ≲ 2^(−Ks)·D_{K,d}^γ for all coefficients.

    >>> mixed_rate_exponent(1, 4, 2)
    Fraction(3, 4)
    """
    exponent(p, "p")
    return gap(min(exponent(r, "r"), Fraction(1)), exponent(q, "q"))


@takes("exact")
def printed_mixed_rate_exponent(p: Extended, q: Extended, r: Extended) -> Fraction:
    """Theorem 5's γ, which is (1/r − 1/q)₊ for p < r < ∞. That is too small for arbitrary coefficients (X4).

    >>> printed_mixed_rate_exponent(1, 4, 2)
    Fraction(1, 4)
    """
    is_adaptive = gap(exponent(p, "p"), exponent(r, "r")) > 0 and reciprocal(exponent(r, "r")) > 0
    return gap(exponent(r, "r"), exponent(q, "q")) if is_adaptive else mixed_rate_exponent(p, q, r)
