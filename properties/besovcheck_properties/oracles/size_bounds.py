"""The sizes that the paper allows, by counting doublings. The reference takes logarithms of enclosures."""

import itertools
from dataclasses import replace
from fractions import Fraction

import mpmath

from besovcheck_reference.exact import exact
from besovcheck_reference.networks.network import Size


def _doublings(value: Fraction | int) -> int:
    """⌈log₂ value⌉, for value ≥ 1."""
    return next(times for times in itertools.count() if value.denominator << times >= value.numerator)


def product(dim: int, eps: Fraction) -> Size:
    depth = _doublings(32 * 3**dim / eps) * _doublings(dim)
    return Size(depth, 6 * dim, 36 * depth * dim * dim, Fraction(1))


def lemma1(dim: int, degree: int, eps: Fraction) -> Size:
    """
    >>> print(lemma1(2, 3, Fraction(1, 100)))
    L=111 W=184 S=3758016 B=128
    """
    with mpmath.workprec(400):
        inverse_c = exact(1 + dim * (2 * mpmath.e) ** (degree + 1) / mpmath.sqrt(degree))
    depth = 3 + 2 * product(max(dim, degree), eps / inverse_c).depth
    width = dim * (6 * (degree + 1) ** 2 - 4)
    return Size(depth, width, depth * width * width, 2 * Fraction(degree + 1) ** degree)


def side_by_side(terms: int, dim: int, degree: int, eps: Fraction) -> Size:
    """Proposition 1's L, W and S, with the B of one block."""
    block = lemma1(dim, degree, eps)
    return replace(block, width=terms * block.width, nonzeros=terms * (block.nonzeros - block.width**2 + 1))
