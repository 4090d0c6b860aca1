"""Errata X1–X3: three counts that do not hold as the paper prints them."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from besovcheck_properties.claims import AtLeast, AtMost, Claim
from besovcheck_properties.families.covering import LOG_TOLERANCE, X1_CLASS, outnumbered_by_none
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.grid_counts import grid_count
from besovcheck_properties.property import states


@states(
    "erratum.x1",
    source="Lemma 3",
    needs=["printed_log_covering_bound"],
    pinned=lambda _: [X1_CLASS],
    tolerance=LOG_TOLERANCE,
    expected="erratum X1: the grid of parameters ignores the range [−B,B]",
)
def covering_number(implementation: Implementation, **case: Any) -> Iterator[Claim]:
    """log N(t, Φ(L,W,S,B), ‖·‖_∞) ≤ S log(L·max(B,1)^{L−1}(W+1)^{2L}/t)."""
    yield outnumbered_by_none(implementation, "printed_log_covering_bound", **case)


@states(
    "erratum.x2",
    source="Theorem 1",
    needs=["printed_theorem1_terms"],
    pinned=lambda _: [{"dim": 5, "degree": 3, "level": 4}],
    expected="erratum X2: N leaves out a factor of up to about (m+1)^d",
)
def number_of_terms(implementation: Implementation, dim: int, degree: int, level: int) -> Iterator[Claim]:
    """The sparse grid of level K has at most N = (2 + 1/(1−2^{−ν})) 2^K D_{K*,d} terms."""
    printed = implementation.number("printed_theorem1_terms", dim, level)
    yield AtMost("the number of terms", grid_count(dim, degree, level), printed)


@states(
    "erratum.x3_budget",
    source="Lemma 2",
    needs=["printed_lemma2_level"],
    pinned=lambda _: [{"dim": 2, "degree": 3, "terms": 1024, "constant": Fraction(1)}],
    expected="erratum X3: with C₁ ≥ 1, level K alone has more than N terms",
)
def level_keeps_budget(
    implementation: Implementation, dim: int, degree: int, terms: int, constant: Fraction
) -> Iterator[Claim]:
    """With C₁ = 1, the level K = ⌈C₁ log₂N/d⌉ has at most N terms."""
    level = implementation.number("printed_lemma2_level", dim, terms, constant)
    yield AtMost(f"the number of terms of level {level}", (2 ** int(level) + degree) ** dim, terms)


@states(
    "erratum.x3_rate",
    source="Lemma 2",
    needs=["printed_lemma2_level"],
    pinned=lambda _: [{"dim": 1, "terms": 2**400, "constant": Fraction(9, 10)}],
    expected="erratum X3: with C₁ < 1 and δ = 0, the error is N^{(1−C₁)s/d} times the rate",
)
def level_keeps_rate(implementation: Implementation, dim: int, terms: int, constant: Fraction) -> Iterator[Claim]:
    """With C₁ = 9/10 and s = d, the error 2^{−Ks} of keeping the levels up to K is within 10^9 times N^{−s/d}."""
    level = implementation.number("printed_lemma2_level", dim, terms, constant)
    yield AtLeast("the rate over the error", Fraction(2 ** (int(level) * dim), terms), Fraction(1, 10**9))
