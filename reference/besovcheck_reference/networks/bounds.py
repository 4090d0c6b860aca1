"""The sizes that the paper allows its networks."""

from fractions import Fraction
from functools import cache

from flint import arb

from besovcheck_reference.exact import ceiling, to_fmpq
from besovcheck_reference.networks.network import Size


def ceiling_log2(value: Fraction | int) -> int:
    """⌈log₂ value⌉, exactly, for value ≥ 1."""
    return (-(-value.numerator // value.denominator) - 1).bit_length()


def teeth_for(eps: Fraction) -> int:
    """The least n ≥ 0 with 4^−(n+1) ≤ ε."""
    return max(0, (ceiling_log2(1 / eps) - 1) // 2)


def product_size(dim: int, eps: Fraction) -> Size:
    """L = ⌈log₂(3^d/ε) + 5⌉⌈log₂ d⌉, W = 6d, S = LW², B = 1."""
    depth = (ceiling_log2(3**dim / eps) + 5) * ceiling_log2(dim)
    return Size(depth, 6 * dim, depth * (6 * dim) ** 2, Fraction(1))


def lemma1_size(dim: int, degree: int, eps: Fraction) -> Size:
    """(L₀, W₀, S₀, B₀) of Lemma 1."""
    most = max(dim, degree)
    bits = ceiling(lambda: (_inverse_c(dim, degree) * to_fmpq(3**most / eps)).log_base(2))
    depth = 3 + 2 * (bits + 5) * ceiling_log2(most)
    width = 6 * dim * degree * (degree + 2) + 2 * dim
    return Size(depth, width, depth * width**2, Fraction(2 * (degree + 1) ** degree))


@cache
def accuracy_divisor(dim: int, degree: int) -> int:
    """⌈1/c⌉: Appendix A's products have the accuracy εc."""
    return ceiling(lambda: _inverse_c(dim, degree))


def _inverse_c(dim: int, degree: int) -> arb:
    e = arb(1).exp()
    return 1 + 2 * dim * e * (2 * e) ** degree / arb(degree).sqrt()
