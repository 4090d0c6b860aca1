"""Erratum X7: for p < 1 the quasi-interpolant is not bounded."""

import math
from collections.abc import Iterator
from fractions import Fraction

from besovcheck_properties.claims import Claim
from besovcheck_properties.enclosed_norms import enclosed
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.property import states
from besovcheck_properties.strategies.coefficients import arrays
from besovcheck_reference.exact import Extended


@states(
    "erratum.x7",
    source="Lemma 2, for p < 1",
    needs=["spline_besov_norm"],
    pinned=lambda _: [{"level": 7, "s": Fraction(1, 2), "p": Fraction(1, 4), "q": math.inf}],
    expected="erratum X7: for s < 1/p − 1, hats of integral 1 have norms that tend to 0 like 2^{k(s+1−1/p)}",
)
def bounded_projection(
    implementation: Implementation, level: int, s: Fraction, p: Extended, q: Extended
) -> Iterator[Claim]:
    """An integrable f has ‖f‖_{B^s_{p,q}} ≥ ‖P_0 f‖_∞/1000, where P_0 is the L² projection onto lines."""
    # The hat at ½ with the integral 1. It is symmetric, so its projection is the constant 1.
    hat = arrays(1, 1, ((level, Fraction(0), ((2 ** (level - 1), Fraction(2**level)),)),))
    yield enclosed(implementation, "spline_besov_norm", 1, hat, s, p, q).at_least(Fraction(1, 1000))
