"""Erratum X4: Theorem 5's power of D_{K,d} is too small for arbitrary coefficients."""

import math
from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from besovcheck_properties.claims import AtMost, Claim
from besovcheck_properties.implementation import Implementation
from besovcheck_properties.oracles.truncation_bounds import Regime, raised
from besovcheck_properties.property import states

_REGIME = Regime(dim=3, degree=2, mixed=True, s=Fraction(3, 2), p=Fraction(1), r=Fraction(2), q=math.inf)


@states(
    "erratum.x4",
    source="Theorem 5",
    needs=["printed_mixed_rate_exponent"],
    pinned=lambda _: [{"level": 10**12, "constant": 10**9}],
    expected="erratum X4: for p < r, equal coefficients on one layer of levels add up, past D^{(1/r−1/q)₊}",
)
def equal_coefficients(implementation: Implementation, level: int, constant: int) -> Iterator[Claim]:
    """At d = 3, m = 2, s = 3/2, p = 1, q = ∞, r = 2, any coefficients are truncated with an error of at most
    10^9·2^{−Ks}·D_{K,d}^γ·‖α‖. The witness has every coefficient with ‖k‖₁ = K + 1 equal, and the others 0.
    """
    regime = _REGIME
    gamma = implementation.number("printed_mixed_rate_exponent", regime.p, regime.q, regime.r)

    def ratio() -> arb:
        # Let each coefficient be 2^(−s(K+1)), so that ‖α‖ ≤ (m+1)^(d/p). A level keeps at most 2^K bases, each of
        # integral at most 2^−(K+1), so half of its integral is dropped; and the L^r norm is at least the L¹ norm.
        error = regime.layer_count(level + 1) * raised(2, -regime.s) / 2
        size = raised(regime.degree + 1, regime.dim / Fraction(regime.p))
        return error / (size * raised(regime.dimension_factor(level), gamma))

    yield AtMost("the error over 2^{−Ks}·D^γ·‖α‖, from below,", ratio, constant)
