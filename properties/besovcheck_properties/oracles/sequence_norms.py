"""‖α‖_{s,p,q} straight from its definition, in mpmath's intervals. The reference uses numpy and Arb."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from flint import arb, ctx

from besovcheck_reference.exact import Extended, to_fmpq


def weights(level: int | tuple[int, ...], dim: int) -> tuple[int, int]:
    """(w, n): a level weighs 2^{sw − n/p}."""
    return (sum(level), sum(level)) if isinstance(level, tuple) else (level, level * dim)


def power(base: Fraction | int, exponent: Fraction) -> arb:
    return arb(to_fmpq(base)) ** to_fmpq(exponent)


def norm(coefficients: Mapping[Any, Any], s: Fraction, p: Extended, q: Extended) -> arb:
    """An enclosure at flint's working precision, for a dict from level to d-dimensional array of exact numbers.

    >>> norm({0: [3, -4], 1: [0, 0, 1]}, Fraction(3, 2), Fraction(2), Fraction(1)).contains(7)
    True
    """
    intervals = _intervals(ctx.prec)

    def enclose(value: Fraction | int) -> Any:
        return intervals.mpf(value.numerator) / value.denominator

    def lp(sizes: Iterable[tuple[Any, int]], exponent: Extended) -> Any:
        if isinstance(exponent, float):
            ends = [(size.a, size.b) for size, _ in sizes]
            return intervals.mpf([max(end) for end in zip(*ends, strict=True)])
        return sum(times * size ** enclose(exponent) for size, times in sizes) ** enclose(1 / exponent)

    terms = []
    for level, entries in coefficients.items():
        array = np.asarray(entries, dtype=object)
        weight, cells = weights(level, array.ndim)
        if sizes := Counter(entry.as_integer_ratio() for entry in array.flat if entry):
            scale = 2 ** enclose(s * weight - (0 if p == math.inf else cells / Fraction(p)))
            terms.append((scale * lp(((enclose(abs(Fraction(*a))), n) for a, n in sizes.items()), p), 1))
    if not terms:
        return arb(0)
    low, high = (arb((int(mantissa), int(exponent))) for _, mantissa, exponent, _ in lp(terms, q)._mpi_)
    return low.union(high)


@cache
def _intervals(bits: int) -> Any:
    """A context of our own, so that mpmath's global precision is left alone."""
    from mpmath.ctx_iv import MPIntervalContext

    context = MPIntervalContext()
    context.prec = bits
    return context
