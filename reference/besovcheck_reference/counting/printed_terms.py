"""The paper's two counts of terms, as printed. Neither holds (errata X2 and X3)."""

import math
from fractions import Fraction
from typing import Any

from flint import arb

from besovcheck_reference.counting.sparse_grid import dimension_factor
from besovcheck_reference.declaration import takes
from besovcheck_reference.errors import require_integer
from besovcheck_reference.exact import ceiling, to_fmpq
from besovcheck_reference.spaces.exponents import positive


@takes("exact")
def printed_theorem1_terms(dim: int, level: int) -> Fraction:
    """N = (2 + 1/(1−2^{−ν})) 2^K D_{K*,d} where p ≥ r, so that ν = ∞ and K* = K.

    >>> printed_theorem1_terms(5, 4)
    Fraction(12288, 1)
    """
    return dimension_factor(level, dim) * 3 * (1 << level)


@takes("exact")
def printed_lemma2_level(dim: int, terms: int, constant: Any) -> int:
    """K = ⌈C₁ log₂N/d⌉.

    >>> printed_lemma2_level(2, 1024, 1), printed_lemma2_level(2, 1025, 1)
    (5, 6)
    """
    terms, factor = require_integer("terms", terms, 1), positive(constant, "constant")
    factor /= require_integer("dim", dim, 1)
    if terms.bit_count() == 1:
        return math.ceil(factor * (terms.bit_length() - 1))
    return ceiling(lambda: arb(terms).log_base(2) * to_fmpq(factor))
