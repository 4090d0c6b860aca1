"""Splines on [0,1] as exact polynomials, from truncated powers, and their norms from roots and antiderivatives.

The reference bounds Bernstein coefficients in floats.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any, Self

import numpy as np
from flint import arb, fmpq, fmpq_poly

from besovcheck_reference.exact import ExactArray, Extended, exact, to_fmpq


@dataclass(frozen=True)
class Piecewise:
    breaks: list[fmpq]
    pieces: list[fmpq_poly]

    @classmethod
    def spline(cls, degree: int, coefficients: Mapping[Any, Any]) -> Self:
        """Σ α_{k,j} N_m(2^k x − j).

        >>> Piecewise.spline(1, {1: [0, 1, 0]}).pieces
        [2*x, (-2)*x + 2]
        """
        cells = 2 ** max(coefficients)
        # What each knot adds to the polynomial on its left.
        added = [fmpq_poly()] * cells
        for level, array in coefficients.items():
            for knot in range(-degree, 2**level):
                splines = range(min(degree + 1, knot + degree) + 1)
                weight = sum((-1) ** i * math.comb(degree + 1, i) * array[knot - i + degree] for i in splines)
                term = fmpq_poly([-knot, 2**level]) ** degree * to_fmpq(weight) / math.factorial(degree)
                added[max(knot, 0) * cells >> level] += term
        pieces = [added[0]]
        for term in added[1:]:
            pieces.append(pieces[-1] + term)
        return cls([fmpq(knot, cells) for knot in range(cells + 1)], pieces)

    def derivative(self, order: int) -> "Piecewise":
        if not order:
            return self
        return Piecewise(self.breaks, [piece.derivative() for piece in self.pieces]).derivative(order - 1)

    def difference(self, order: int, step: Fraction) -> "Piecewise":
        """Δ_h^r f, on [0, 1 − rh]."""
        shifts = [to_fmpq(i * step) for i in range(order + 1)]
        moved = {knot - shift for knot in self.breaks for shift in shifts}
        breaks = sorted(knot for knot in moved if 0 <= knot <= 1 - shifts[-1])

        def piece(start: fmpq) -> fmpq_poly:
            terms = (self._piece(start + shift)(fmpq_poly([shift, 1])) for shift in shifts)
            return sum(((-1) ** i * math.comb(order, i) * term for i, term in enumerate(terms)), fmpq_poly())

        return Piecewise(breaks, [piece(start) for start in breaks[:-1]])

    def __call__(self, x: Fraction) -> Fraction:
        return exact(self._piece(to_fmpq(x))(to_fmpq(x)))

    def norm(self, p: Extended) -> arb:
        """The L^p norm at flint's working precision, for a whole p or ∞."""
        parts = zip(self.pieces, pairwise(self.breaks), strict=True)
        if isinstance(p, float):
            peaks = (abs(_at(piece, x)) for piece, ends in parts for x in _cuts(piece.derivative(), *ends))
            return reduce(arb.max, peaks, arb(0))
        total = arb(0)
        for piece, ends in parts:
            area = (piece ** int(p)).integral()
            # An even power has one sign, so it needs no roots.
            cuts = _cuts(piece if p % 2 else fmpq_poly(), *ends)
            total += sum(abs(_at(area, b) - _at(area, a)) for a, b in pairwise(cuts))
        return total if total.is_zero() else total.root(int(p))

    def _piece(self, x: fmpq) -> fmpq_poly:
        return self.pieces[min(bisect_right(self.breaks, x), len(self.pieces)) - 1]


def monomial(degree: int, level: int) -> dict[int, ExactArray]:
    """The coefficients of x^m at a level, by Marsden's identity."""
    products = (math.prod(range(j + 1, j + degree + 1)) for j in range(-degree, 2**level))
    return {level: np.array([Fraction(product, 2 ** (level * degree)) for product in products], object)}


def _cuts(polynomial: fmpq_poly, start: fmpq, stop: fmpq) -> list[arb]:
    """The ends of an interval, and between them the real roots, of which those outside are moved to an end."""
    found: Any = polynomial.complex_roots() if polynomial else []
    roots = [root.real for root, _ in found if root.imag.is_zero()]
    return [arb(start), *(root.max(arb(start)).min(arb(stop)) for root in sorted(roots, key=arb.mid)), arb(stop)]


def _at(polynomial: fmpq_poly, x: arb) -> arb:
    return reduce(lambda value, coefficient: value * x + coefficient, reversed(polynomial.coeffs()), arb(0))
