"""The rates of Theorems 2 to 4, and the architectures that attain them.

Each upper rate is derived from the two terms that it balances, and not from a second copy of its formula.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb
from hypothesis import strategies as st

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Equal, Holds
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.grid_counts import grid_count
from besovcheck_properties.oracles.size_bounds import side_by_side
from besovcheck_properties.oracles.truncation_bounds import Regime, raised
from besovcheck_properties.property import Case, states
from besovcheck_properties.strategies.numbers import parameters
from besovcheck_properties.strategies.regression import Threshold, balls, sample_sizes
from besovcheck_reference.exact import Extended, brief, exact, to_fmpq

_HALF = Fraction(1, 2)
_ROUNDINGS = 32
_TOLERANCE = (
    f"An exponent is a formula of a few operations, and may be off by {_ROUNDINGS} roundings of its size or of 1. "
    "N and K pass through log n, and get that allowance in proportion to the bits of n. "
    "An irrational exponent may be off by 2^−200 in exact arithmetic too."
)


def _inverse(value: Extended) -> Fraction:
    return Fraction(0) if isinstance(value, float) else 1 / value


def _loss(dim: int, p: Extended, q: Extended) -> Fraction:
    """δ = d(1/p − 1/2)₊."""
    return dim * max(_inverse(p) - _HALF, Fraction(0))


def _mixed_loss(dim: int, p: Extended, q: Extended) -> Fraction:
    return _loss(1, p, q)


def _u(p: Extended, q: Extended) -> Fraction:
    return max((1 if p >= 2 else _HALF) - _inverse(q), Fraction(0))


def _cases(
    implementation: Implementation,
    function: str,
    threshold: Threshold,
    most_dim: int = 12,
    bits: int = 0,
    lowest: Fraction = Fraction(1, 4),
) -> st.SearchStrategy[Case]:
    takes = implementation.takes(function)
    more = {"n": sample_sizes(min(bits, 50) if takes.in_floats else bits)} if bits else {}
    return balls(takes, threshold, parameters(takes, "dim", 1, most_dim), lowest, **more)


def _rate(implementation: Implementation, function: str, *arguments: object) -> tuple[Fraction, Fraction]:
    power, log_power = implementation.array(function, *arguments, shape=(2,))
    return power, log_power


def _printed_or_proved(log_power: Fraction) -> Claim:
    return Holds("the power of log n", log_power in (2, 3), brief(log_power), "2 as printed, or 3 as proved")


def _slack(implementation: Implementation, size: Fraction | int, *functions: str) -> Fraction:
    return _ROUNDINGS * max(size, 1) * sum((implementation.takes(name).roundoff for name in functions), Fraction())


@states(
    "estimation.besov_balance",
    source="Theorem 2, proof",
    needs=["besov_rate", "besov_terms"],
    given=partial(_cases, function="besov_terms", threshold=_loss, bits=200),
    tolerance=_TOLERANCE,
)
def besov_balance(
    implementation: Implementation, n: int, dim: int, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """The prescribed N balances the squared error N^(−2s/d) against the variance N/n, and gives the rate."""
    terms = implementation.number("besov_terms", n, dim, s, p, q)
    slack = _slack(implementation, terms * n.bit_length(), "besov_terms")

    def balanced() -> arb:
        return (arb(n).log() / to_fmpq(1 + 2 * s / dim)).exp()

    yield AtLeast("N + 1", terms + 1, balanced, slack, may_tie=True)
    yield AtMost("N", terms, lambda: balanced() + 1, slack, may_tie=True)
    power, log_power = _rate(implementation, "besov_rate", dim, s, p, q)
    yield _printed_or_proved(log_power)
    # N = n^(1 − power) makes the variance n^−power.
    squared_error = 2 * s / dim * (1 - power)
    yield Equal("the power of n", power, squared_error, _slack(implementation, 1 + 2 * s, "besov_rate"))


def _least_level(
    implementation: Implementation, function: str, level: Fraction, n: int, bits: Callable[[Fraction], arb]
) -> Iterator[Claim]:
    """K is the least level from 1 up at which `bits`, which is log₂(n·variance/squared error), reaches log₂n."""
    slack, what = _slack(implementation, 8 * n.bit_length(), function), "log₂(n·variance/squared error)"
    yield Holds("K", level.denominator == 1 <= level, brief(level), "a whole number, at least 1")
    yield AtLeast(f"{what} at K", lambda: bits(level), lambda: arb(n).log_base(2), slack, may_tie=True)
    if level > 1:
        yield AtMost(f"{what} at K − 1", lambda: bits(level - 1), lambda: arb(n).log_base(2), slack, may_tie=True)


@states(
    "estimation.mixed_balance",
    source="Theorem 3, proof",
    needs=["mixed_rate", "mixed_level"],
    given=partial(_cases, function="mixed_level", threshold=_mixed_loss, bits=200),
    tolerance=_TOLERANCE,
)
def mixed_balance(
    implementation: Implementation, n: int, dim: int, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """With D = (log n)^(d−1), the prescribed K balances 2^(−2Ks) D^(2u) against 2^K D/n, and gives the rate."""
    u = _u(p, q)

    def bits(level: Fraction) -> arb:
        log_d = (dim - 1) * arb(n).log().log_base(2)
        return to_fmpq(level) + log_d - (to_fmpq(-2 * level * s) + to_fmpq(2 * u) * log_d)

    level = implementation.number("mixed_level", n, dim, s, p, q)
    yield from _least_level(implementation, "mixed_level", level, n, bits)
    power, log_power = _rate(implementation, "mixed_rate", dim, s, p, q)
    slack = _slack(implementation, (1 + 2 * s) * (dim + 2), "mixed_rate")
    # If the variance is the rate without its log²n, then 2^K = n^(1 − power)·(log n)^logs.
    logs = log_power - 2 - (dim - 1)
    yield Equal("the power of n", power, 2 * s * (1 - power), slack)
    yield Equal("the power of log n, less 2", log_power - 2, 2 * u * (dim - 1) - 2 * s * logs, slack)


def _second_threshold(dim: int, p: Extended, q: Extended) -> Fraction:
    return max(_loss(1, p, q), _u(p, q) * Fraction(1443, 1000))


@states(
    "estimation.dimension_free_balance",
    source="Theorem 3, second bound",
    needs=["dimension_free_rate", "dimension_free_level"],
    given=partial(_cases, function="dimension_free_level", threshold=_second_threshold, most_dim=1, bits=200),
    tolerance=_TOLERANCE,
)
def dimension_free_balance(
    implementation: Implementation, n: int, dim: int, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """With D = e^K, the second K balances 2^(−2Ks) D^(2u) against 2^K D/n, and gives the second rate."""

    def variance() -> arb:
        return (2 * arb(1).exp()).log_base(2)

    def accuracy() -> arb:
        return to_fmpq(2 * s) - arb(to_fmpq(2 * _u(p, q))).exp().log_base(2)

    level = implementation.number("dimension_free_level", n, s, p, q)
    yield from _least_level(
        implementation, "dimension_free_level", level, n, lambda k: to_fmpq(k) * (variance() + accuracy())
    )
    power, log_power = _rate(implementation, "dimension_free_rate", s, p, q)
    yield _printed_or_proved(log_power)
    slack = _slack(implementation, 1, "dimension_free_rate") + Fraction(1, 2**200)
    yield Equal("the power of n", power, lambda: accuracy() / (variance() + accuracy()), slack)


def _proposition3(dim: int, p: Extended, q: Extended) -> Fraction:
    return _inverse(p)


@states(
    "estimation.linear_gap",
    source="Proposition 3",
    needs=["besov_rate", "linear_rate"],
    given=partial(_cases, function="linear_rate", threshold=_proposition3, most_dim=1, lowest=Fraction(1)),
    pinned=lambda _: [{"dim": 1, "s": Fraction(1), "p": Fraction(1), "q": Fraction(1)}],
    tolerance=_TOLERANCE,
)
def linear_gap(implementation: Implementation, dim: int, s: Fraction, p: Extended, q: Extended) -> Iterator[Claim]:
    """Linear estimators are slower exactly when p < 2: they see only the smoothness s − δ that is left in L²."""
    deep, _ = _rate(implementation, "besov_rate", dim, s, p, q)
    linear, log_power = _rate(implementation, "linear_rate", s, p, q)
    yield Equal("the linear power of log n", log_power, 0)
    slack = _slack(implementation, 1, "besov_rate", "linear_rate")
    if p < 2:
        yield Holds("the linear power", linear < deep, brief(linear), f"below Theorem 2's {brief(deep)}")
    else:
        yield Equal("the linear power", linear, deep, slack)
    yield Equal("the linear power", linear, 1 - 1 / (2 * (s - _loss(1, p, q)) + 1), slack)


@states(
    "estimation.minimax",
    source="Theorems 3 and 4",
    needs=["mixed_rate", "minimax_rate"],
    given=partial(_cases, function="minimax_rate", threshold=_mixed_loss),
    tolerance=_TOLERANCE,
)
def minimax(implementation: Implementation, dim: int, s: Fraction, p: Extended, q: Extended) -> Iterator[Claim]:
    """Theorem 3 never beats Theorem 4. It meets it up to log²n exactly when d = 1, or p < 2 ≤ q."""
    upper, upper_logs = _rate(implementation, "mixed_rate", dim, s, p, q)
    lower, lower_logs = _rate(implementation, "minimax_rate", dim, s, p, q)
    slack = _slack(implementation, dim + 2, "mixed_rate", "minimax_rate")
    yield Equal("Theorem 4's power of n", lower, upper, slack)
    yield AtLeast("Theorem 4's power of log n", lower_logs, 0)
    per_axis = max(s + _HALF - _inverse(q), Fraction(0))
    yield Equal("Theorem 4's power of log n", lower_logs, (dim - 1) * per_axis / (s + _HALF), slack)
    if dim == 1 or p < 2 <= q:
        yield Equal("Theorem 4's power of log n", lower_logs, upper_logs - 2, slack)
    else:
        required = f"below Theorem 3's less 2, which is {brief(upper_logs - 2)}"
        yield Holds("Theorem 4's power of log n", lower_logs < upper_logs - 2, brief(lower_logs), required)


@states(
    "estimation.dimension",
    source="Theorems 2 and 3",
    needs=["mixed_rate", "besov_rate"],
    given=partial(_cases, function="mixed_rate", threshold=_loss, most_dim=40),
    tolerance=_TOLERANCE,
)
def dimension(implementation: Implementation, dim: int, s: Fraction, p: Extended, q: Extended) -> Iterator[Claim]:
    """Under mixed smoothness the power of n is that of d = 1, whatever d is. Theorem 2's falls with d."""
    mixed, _ = _rate(implementation, "mixed_rate", dim, s, p, q)
    line, _ = _rate(implementation, "besov_rate", 1, s, p, q)
    yield Equal("the mixed power", mixed, line, _slack(implementation, 1, "mixed_rate", "besov_rate"))
    if dim > 1:
        cursed, _ = _rate(implementation, "besov_rate", dim, s, p, q)
        yield Holds("Theorem 2's power", cursed < mixed, brief(cursed), f"below the mixed one, {brief(mixed)}")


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
        return _loss(1 if mixed else dim, p, q) + _HALF

    given = partial(_cases, function=function, threshold=clear_of_loss, most_dim=2, bits=16, lowest=Fraction(1))
    return {"given": given, "pinned": pinned, "tolerance": _TOLERANCE}


def _holds_its_blocks(plan: Any, regime: Regime) -> Iterator[Claim]:
    dim, s, degree, size = regime.dim, regime.s, plan.degree, plan.size
    yield Holds("m", s < min(degree, degree - 1 + _inverse(regime.p)), str(degree), "s < min(m, m − 1 + 1/p)")
    blocks = side_by_side(plan.terms, dim, degree, exact(plan.eps))
    yield Equal("L", exact(size.depth), blocks.depth)
    yield Equal("W", exact(size.width), blocks.width)
    yield Equal("S", exact(size.nonzeros), blocks.nonzeros)
    growth = (regime.inverse_nu + Fraction(1, regime.scale)) * max(_excess(regime), Fraction(1))
    # The paper gives B only up to a constant, so it is held to its order from below, with room for a rounding.
    yield AtLeast("2B", 2 * exact(size.magnitude), lambda: raised(plan.terms, growth), may_tie=True)
    # The finest whole level scales the inputs by N^(1/d).
    yield AtLeast("B^d", exact(size.magnitude) ** dim, plan.terms * blocks.magnitude**dim)


def _excess(regime: Regime) -> Fraction:
    return max(regime.scale * _inverse(regime.p) - regime.s, Fraction(0))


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
    slack = _slack(implementation, (1 + decay) * n.bit_length(), "besov_architecture") * eps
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
    nudge = _slack(implementation, 64 * (1 + s) * n.bit_length(), "mixed_architecture")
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
