"""Two floats that a norm is known to lie between."""

import math
import sys
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from besovcheck_reference.exact import nearest_float

Floats = NDArray[np.float64]

PAD = 2.0**-29
"""Covers the relative error of a sum of up to 2^23 terms ≥ 0, each from a few products and powers."""
UNDERFLOW = 2.0**-1000
"""Covers what is lost to underflow from numbers scaled to about 1."""


class Enclosure(NamedTuple):
    """lower ≤ the true value ≤ upper. Both are inf where the value is known to be infinite."""

    lower: float
    upper: float

    def plus(self, other: "Enclosure") -> "Enclosure":
        if not self.upper or not other.upper:
            return self if self.upper else other
        if math.inf in (self.lower, other.lower):
            return INFINITE
        return _outward(self.lower + other.lower, self.upper + other.upper)

    def times(self, factor: Fraction) -> "Enclosure":
        if not self.upper or not factor:
            return ZERO
        if self.lower == math.inf:
            return INFINITE
        lower, upper = (end if end == math.inf else nearest_float(Fraction(end) * factor) for end in self)
        return _outward(lower, upper)

    def __str__(self) -> str:
        return f"[{self.lower}, {self.upper}]"


ZERO, INFINITE = Enclosure(0.0, 0.0), Enclosure(math.inf, math.inf)


def _outward(lower: float, upper: float) -> Enclosure:
    return Enclosure(math.nextafter(lower, 0), math.nextafter(upper, math.inf))


def padded_root(lower: Floats, upper: Floats, p: float) -> tuple[Floats, Floats]:
    """Bounds on the p-th roots of two computed sums. For p = ∞ they are maxima, and need no root."""
    root = 1 / p if p < math.inf else 1
    with np.errstate(over="ignore"):
        low = np.minimum((lower * (1 - PAD)) ** root, sys.float_info.max) * (1 - PAD) - UNDERFLOW
        return np.maximum(low, 0), (upper * (1 + PAD) + UNDERFLOW) ** root * (1 + PAD) + UNDERFLOW


def weighted_lp(lower: Floats, upper: Floats, weights: Floats | float, p: float) -> Enclosure:
    """(Σ weights·values^p)^{1/p}, or the largest value for p = ∞, for values between two arrays."""
    if not 0 < (top := float(upper.max(initial=0))) < math.inf:
        return Enclosure(0.0, top)
    sums = [
        np.max(ends / top) if p == math.inf else np.sum(weights * (ends / top) ** p) for ends in (lower, upper)
    ]
    return Enclosure(*map(float, padded_root(np.array(sums[0]), np.array(sums[1]), p))).times(Fraction(top))
