from fractions import Fraction

import pytest
from flint import arb

from besovcheck.decide import decide
from besovcheck.engine import PROFILES, check
from besovcheck.provers.interface import Budget
from besovcheck_properties.claims import AtLeast, AtMost, Equal
from besovcheck_properties.property import states

TINY = Fraction(1, 2**900)


def two():
    return arb(2).sqrt() ** 2


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (AtMost("a", 1 + TINY, 1), "refuted"),
        (AtMost("a", 1 + TINY, 1, TINY), "passed"),
        (AtLeast("a", 1 - TINY, 1), "refuted"),
        (Equal("a", 1 - 2 * TINY, 1, TINY), "refuted"),
        (AtMost("a", two, 2 + TINY), "passed"),
        (AtMost("a", two, 2 - TINY, may_tie=True), "refuted"),
        (AtMost("a", two, 2, may_tie=True), "passed"),
        (AtMost("a", two, 2), "undecided"),
        (AtMost("a", lambda: arb("nan"), 2, may_tie=True), "undecided"),
    ],
)
def test_comparisons(claim, verdict):
    assert decide(claim, Budget()).verdict == verdict


@pytest.mark.parametrize(("claims", "verdict"), [(lambda: [1 / 0], "undecided"), (list, "skipped")])
def test_a_body_that_fails_or_claims_nothing_does_not_pass(claims, verdict):
    prop = states("square.any", source="", needs=[], pinned=lambda _: [{}])(lambda _: iter(claims()))
    assert check(prop, None, 0, PROFILES["quick"]).verdict == verdict
