"""The architectures that attain the rates of Theorems 2 and 3, and their entropy."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Equal, Holds
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.grid_counts import grid_count
from besovcheck_properties.oracles.size_bounds import side_by_side
from besovcheck_properties.oracles.truncation_bounds import Regime, inverse, raised
from besovcheck_properties.property import Case, states
from besovcheck_properties.rate_cases import TOLERANCE, exponent_slack, loss, rate_cases
from besovcheck_reference.exact import Extended, exact, to_fmpq

_HALF = Fraction(1, 2)


def _architecture_cases(function: str, mixed: bool) -> dict[str, Any]:
    def pinned(implementation: Implementation) -> list[Case]:
        """s on both sides of d/p, and p on both sides of 1 and of 2."""
        takes = implementation.takes(function)
        (least_dim, most_dim), (low, high) = takes.span("dim"), takes.span("exponent")
        return [
            {"n": 5000, "dim": dim, "s": Fraction(s), "p": Fraction(p), "q": math.inf}
            for dim, s, p in ((2, "3/2", "1"), (1, "3/4", "1"), (2, "1/4", "2"), (1, "3", "1/2"), (2, "2", "4"))
            if least_dim <= dim <= most_dim and low <= Fraction(p) <= high
        ]

    def clear_of_loss(dim: int, p: Extended, q: Extended) -> Fraction:
        """The prescribed B has a length like 1/(s − δ)."""
        return loss(1 if mixed else dim, p, q) + _HALF

    given = partial(
        rate_cases, function=function, threshold=clear_of_loss, most_dim=2, bits=16, lowest=Fraction(1)
    )
    return {"given": given, "pinned": pinned, "tolerance": TOLERANCE}


def _holds_its_blocks(plan: Any, regime: Regime) -> Iterator[Claim]:
    dim, s, degree, size = regime.dim, regime.s, plan.degree, plan.size
    yield Holds("m", s < min(degree, degree - 1 + inverse(regime.p)), str(degree), "s < min(m, m − 1 + 1/p)")
    blocks = side_by_side(plan.terms, dim, degree, exact(plan.eps))
    yield Equal("L", exact(size.depth), blocks.depth)
    yield Equal("W", exact(size.width), blocks.width)
    yield Equal("S", exact(size.nonzeros), blocks.nonzeros)
    growth = (regime.inverse_nu + Fraction(1, regime.scale)) * max(_excess(regime), Fraction(1))
    # The paper gives B only up to a constant. The bounds on it leave room for B₀ and for a rounding.
    most = 2 * to_fmpq(blocks.magnitude)
    yield AtMost("B", exact(size.magnitude), lambda: most * raised(plan.terms, growth), may_tie=True)
    yield AtLeast("2B", 2 * exact(size.magnitude), lambda: raised(plan.terms, growth), may_tie=True)
    # The finest whole level scales the inputs by N^(1/d).
    yield AtLeast("B^d", exact(size.magnitude) ** dim, plan.terms * blocks.magnitude**dim)


def _excess(regime: Regime) -> Fraction:
    return max(regime.scale * inverse(regime.p) - regime.s, Fraction(0))


@states(
    "estimation.architecture",
    source="Theorem 2, Proposition 1",
    needs=["besov_architecture"],
    **_architecture_cases("besov_architecture", mixed=False),
)
def architecture(
    implementation: Implementation, n: int, dim: int, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """The prescribed class is that of N networks of Lemma 1, with a degree that resolves s, and with
    ε = N^{−s/d − (1/ν + 1/d)(d/p − s)₊}/log N or less."""
    plan = implementation.call("besov_architecture", n, dim, s, p, q)
    regime, eps = Regime(dim, plan.degree, False, s, p, Fraction(2)), exact(plan.eps)
    decay = s / dim + (regime.inverse_nu + Fraction(1, dim)) * _excess(regime)
    slack = exponent_slack(implementation, (1 + decay) * n.bit_length(), "besov_architecture") * eps
    yield AtMost("ε", eps, lambda: raised(plan.terms, -decay) / arb(plan.terms).log().max(1), slack, may_tie=True)
    yield from _holds_its_blocks(plan, regime)


@states(
    "estimation.mixed_architecture",
    source="Theorems 3 and 1",
    needs=["mixed_architecture"],
    **_architecture_cases("mixed_architecture", mixed=True),
)
def mixed_architecture(
    implementation: Implementation, n: int, dim: int, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """Under mixed smoothness the class is that of a network of Lemma 1 for each term that level K keeps, with
    ε(m+1)^d (1+K*) D_{K*,d} 2^{K*(1/p−s)₊} ≤ 2^{−Ks}."""
    plan = implementation.call("mixed_architecture", n, dim, s, p, q)
    regime, eps, whole = Regime(dim, plan.degree, True, s, p, Fraction(2)), exact(plan.eps), plan.level
    nudge = exponent_slack(implementation, 64 * (1 + s) * n.bit_length(), "mixed_architecture")
    fewest, most = (regime.mixed_quotas(whole, side * nudge) for side in (-1, 1))
    for compare, quotas in ((AtLeast, fewest), (AtMost, most)):
        later = sum(regime.layer_count(w) * quota for w, quota in enumerate(quotas, start=whole + 1))
        yield compare("N", plan.terms, grid_count(dim, plan.degree, whole) + later)
    last = whole + len(fewest)

    def allowed() -> arb:
        overlap: arb = (plan.degree + 1) ** dim * (1 + last) * regime.dimension_factor(last)
        return raised(2, -whole * s - last * _excess(regime)) / overlap

    yield AtMost("ε", eps, allowed, nudge * eps, may_tie=True)
    yield from _holds_its_blocks(plan, regime)


def _large_samples(implementation: Implementation) -> list[Case]:
    """The power of log n settles slowly, because each factor has a constant beside its logarithm."""
    spaces = [(1, 1, 1), (1, 2, 2), (2, 2, 1), (3, 1, 2)]
    return [{"n": 2**200, "dim": dim, "s": Fraction(s), "p": Fraction(p)} for dim, s, p in spaces]


def _log_power(
    implementation: Implementation, function: str, n: int, dim: int, s: Fraction, p: Fraction
) -> Callable[[], arb]:
    """The b in N·(log n)^b, from n to n², over which log n doubles and N grows by n^(d/(2s+d))."""
    small, large = (implementation.number(function, count, dim, s, p, p) for count in (n, n * n))
    return lambda: (
        (arb(to_fmpq(large)) / to_fmpq(small)).log_base(2) - arb(n).log_base(2) * to_fmpq(dim / (2 * s + dim))
    )


@states("estimation.entropy", source="Proposition 4", needs=["network_entropy"], pinned=_large_samples)
def entropy(implementation: Implementation, n: int, dim: int, s: Fraction, p: Fraction) -> Iterator[Claim]:
    """With real network sizes and the corrected Lemma 3, log N(1/n) grows like N log³n: 3 is the nearest power."""
    log_power = _log_power(implementation, "network_entropy", n, dim, s, p)
    yield AtLeast("the power of log n", log_power, 3 - _HALF)
    yield AtMost("the power of log n", log_power, 3 + _HALF)


@states(
    "erratum.x6",
    source="Theorem 2, proof",
    needs=["network_entropy", "printed_entropy"],
    pinned=_large_samples,
    expected="X6: the proof of Theorems 2 and 3 gives log³n, not log²n",
)
def x6(implementation: Implementation, n: int, dim: int, s: Fraction, p: Fraction) -> Iterator[Claim]:
    """The bound on log N(1/n) that the proof uses has the power of log n that Theorem 2 prints."""
    printed = _log_power(implementation, "printed_entropy", n, dim, s, p)
    found = _log_power(implementation, "network_entropy", n, dim, s, p)
    yield AtMost("the power of log n", found, lambda: printed() + to_fmpq(_HALF))
