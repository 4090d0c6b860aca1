"""The rates of Theorems 2 to 4.

Each upper rate is derived from the two terms that it balances, and not from a second copy of its formula.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from flint import arb

from besovcheck_properties.claims import AtLeast, AtMost, Claim, Equal, Holds
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.truncation_bounds import inverse
from besovcheck_properties.property import Case, states
from besovcheck_properties.rate_cases import TOLERANCE, exponent_slack, loss, rate_cases
from besovcheck_reference.exact import Extended, brief, to_fmpq

_HALF = Fraction(1, 2)


def _mixed_loss(dim: int, p: Extended, q: Extended) -> Fraction:
    return loss(1, p, q)


def _u(p: Extended, q: Extended) -> Fraction:
    return max((1 if p >= 2 else _HALF) - inverse(q), Fraction(0))


def _rate(implementation: Implementation, function: str, *arguments: object) -> tuple[Fraction, Fraction]:
    power, log_power = implementation.array(function, *arguments, shape=(2,))
    return power, log_power


def _printed_or_proved(log_power: Fraction) -> Claim:
    return Holds("the power of log n", log_power in (2, 3), brief(log_power), "2 as printed, or 3 as proved")


@states(
    "estimation.besov_balance",
    source="Theorem 2, proof",
    needs=["besov_rate", "besov_terms"],
    given=partial(rate_cases, function="besov_terms", threshold=loss, bits=200),
    tolerance=TOLERANCE,
)
def besov_balance(
    implementation: Implementation, n: int, dim: int, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """The prescribed N balances the squared error N^(−2s/d) against the variance N/n, and gives the rate."""
    terms = implementation.number("besov_terms", n, dim, s, p, q)
    slack = exponent_slack(implementation, terms * n.bit_length(), "besov_terms")

    def balanced() -> arb:
        return (arb(n).log() / to_fmpq(1 + 2 * s / dim)).exp()

    yield AtLeast("N + 1", terms + 1, balanced, slack, may_tie=True)
    yield AtMost("N", terms, lambda: balanced() + 1, slack, may_tie=True)
    power, log_power = _rate(implementation, "besov_rate", dim, s, p, q)
    yield _printed_or_proved(log_power)
    # N = n^(1 − power) makes the variance n^−power.
    squared_error = 2 * s / dim * (1 - power)
    yield Equal("the power of n", power, squared_error, exponent_slack(implementation, 1 + 2 * s, "besov_rate"))


def _least_level(
    implementation: Implementation, function: str, level: Fraction, n: int, bits: Callable[[Fraction], arb]
) -> Iterator[Claim]:
    """K is the least level from 1 up at which `bits`, which is log₂(n·variance/squared error), reaches log₂n."""
    slack, what = exponent_slack(implementation, 8 * n.bit_length(), function), "log₂(n·variance/squared error)"
    yield Holds("K", level.denominator == 1 <= level, brief(level), "a whole number, at least 1")
    yield AtLeast(f"{what} at K", lambda: bits(level), lambda: arb(n).log_base(2), slack, may_tie=True)
    if level > 1:
        yield AtMost(f"{what} at K − 1", lambda: bits(level - 1), lambda: arb(n).log_base(2), slack, may_tie=True)


def _beside_a_step(implementation: Implementation) -> list[Case]:
    """K = ⌈log₂n/3⌉ steps at n = 2^9."""
    cases = ({"n": n, "dim": 1} for n in (511, 512, 513))
    ball = {"s": Fraction(1), "p": math.inf, "q": math.inf}
    return [{**case, **ball} for case in cases if implementation.takes("mixed_level").span("dim")[0] <= 1]


@states(
    "estimation.mixed_balance",
    source="Theorem 3, proof",
    needs=["mixed_rate", "mixed_level"],
    given=partial(rate_cases, function="mixed_level", threshold=_mixed_loss, bits=200),
    pinned=_beside_a_step,
    tolerance=TOLERANCE,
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
    slack = exponent_slack(implementation, (1 + 2 * s) * (dim + 2), "mixed_rate")
    # If the variance is the rate without its log²n, then 2^K = n^(1 − power)·(log n)^logs.
    logs = log_power - 2 - (dim - 1)
    yield Equal("the power of n", power, 2 * s * (1 - power), slack)
    yield Equal("the power of log n, less 2", log_power - 2, 2 * u * (dim - 1) - 2 * s * logs, slack)


def _second_threshold(dim: int, p: Extended, q: Extended) -> Fraction:
    return max(loss(1, p, q), _u(p, q) * Fraction(1443, 1000))


@states(
    "estimation.dimension_free_balance",
    source="Theorem 3, second bound",
    needs=["dimension_free_rate", "dimension_free_level"],
    given=partial(rate_cases, function="dimension_free_level", threshold=_second_threshold, most_dim=1, bits=200),
    tolerance=TOLERANCE,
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
    slack = exponent_slack(implementation, 1, "dimension_free_rate") + Fraction(1, 2**200)
    yield Equal("the power of n", power, lambda: accuracy() / (variance() + accuracy()), slack)


def _proposition3(dim: int, p: Extended, q: Extended) -> Fraction:
    return inverse(p)


@states(
    "estimation.linear_gap",
    source="Proposition 3",
    needs=["besov_rate", "linear_rate"],
    given=partial(rate_cases, function="linear_rate", threshold=_proposition3, most_dim=1, lowest=Fraction(1)),
    pinned=lambda _: [{"dim": 1, "s": Fraction(1), "p": Fraction(1), "q": Fraction(1)}],
    tolerance=TOLERANCE,
)
def linear_gap(implementation: Implementation, dim: int, s: Fraction, p: Extended, q: Extended) -> Iterator[Claim]:
    """Linear estimators are slower exactly when p < 2: they see only the smoothness s − δ that is left in L²."""
    deep, _ = _rate(implementation, "besov_rate", dim, s, p, q)
    linear, log_power = _rate(implementation, "linear_rate", s, p, q)
    yield Equal("the linear power of log n", log_power, 0)
    slack = exponent_slack(implementation, 1, "besov_rate", "linear_rate")
    if p < 2:
        yield Holds("the linear power", linear < deep, brief(linear), f"below Theorem 2's {brief(deep)}")
    else:
        yield Equal("the linear power", linear, deep, slack)
    yield Equal("the linear power", linear, 1 - 1 / (2 * (s - loss(1, p, q)) + 1), slack)


@states(
    "estimation.minimax",
    source="Theorems 3 and 4",
    needs=["mixed_rate", "minimax_rate"],
    given=partial(rate_cases, function="minimax_rate", threshold=_mixed_loss),
    tolerance=TOLERANCE,
)
def minimax(implementation: Implementation, dim: int, s: Fraction, p: Extended, q: Extended) -> Iterator[Claim]:
    """Theorem 3 never beats Theorem 4. It meets it up to log²n exactly when d = 1, or p < 2 ≤ q."""
    upper, upper_logs = _rate(implementation, "mixed_rate", dim, s, p, q)
    lower, lower_logs = _rate(implementation, "minimax_rate", dim, s, p, q)
    slack = exponent_slack(implementation, dim + 2, "mixed_rate", "minimax_rate")
    yield Equal("Theorem 4's power of n", lower, upper, slack)
    yield AtLeast("Theorem 4's power of log n", lower_logs, 0)
    per_axis = max(s + _HALF - inverse(q), Fraction(0))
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
    given=partial(rate_cases, function="mixed_rate", threshold=loss, most_dim=40),
    tolerance=TOLERANCE,
)
def dimension(implementation: Implementation, dim: int, s: Fraction, p: Extended, q: Extended) -> Iterator[Claim]:
    """Under mixed smoothness the power of n is that of d = 1, whatever d is. Theorem 2's falls with d."""
    mixed, _ = _rate(implementation, "mixed_rate", dim, s, p, q)
    line, _ = _rate(implementation, "besov_rate", 1, s, p, q)
    yield Equal("the mixed power", mixed, line, exponent_slack(implementation, 1, "mixed_rate", "besov_rate"))
    if dim > 1:
        cursed, _ = _rate(implementation, "besov_rate", dim, s, p, q)
        yield Holds("Theorem 2's power", cursed < mixed, brief(cursed), f"below the mixed one, {brief(mixed)}")
