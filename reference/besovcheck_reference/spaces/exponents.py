"""Exponents in (0, ∞], and powers of enclosures."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce

from flint import arb

from besovcheck_reference.errors import InputError
from besovcheck_reference.exact import Extended, brief, exact, extended, to_fmpq


def exponent(value: object, name: str) -> Extended:
    """An exponent in (0, ∞], exactly, or a refusal that names it."""
    number = extended(value, name)
    if number <= 0:
        raise InputError(f"{name} must be positive or inf, got {brief(number)}")
    return number


def positive(value: object, name: str) -> Fraction:
    """A finite number above 0, exactly, or a refusal that names it."""
    if (number := exact(value, name)) <= 0:
        raise InputError(f"{name} must be positive, got {brief(number)}")
    return number


def reciprocal(value: Extended | int) -> Fraction:
    """1/p, with 1/∞ = 0."""
    return Fraction(0) if value == math.inf else 1 / Fraction(value)


def gap(p: Extended | int, r: Extended | int) -> Fraction:
    """θ = (1/p − 1/r)₊."""
    return max(reciprocal(p) - reciprocal(r), Fraction(0))


def power(base: arb | Fraction | int, to: Fraction | int) -> arb:
    """base^to for base ≥ 0 and, where the base may be 0, to > 0. It is exact for to = 0 and 1."""
    ball = base if isinstance(base, arb) else arb(to_fmpq(base))
    if to in (0, 1):
        return ball if to else arb(1)
    if ball > 0:
        return ball ** arb(to_fmpq(to))
    return ball if ball.is_zero() else (ball.upper() ** arb(to_fmpq(to))).union(arb(0))


def lp_enclosure(sizes: Iterable[arb], p: Extended) -> arb:
    """The ℓ^p quasi-norm of numbers ≥ 0, at flint's working precision."""
    if isinstance(p, float):
        return reduce(arb.max, sizes, arb(0))
    return power(sum((power(size, p) for size in sizes), arb(0)), 1 / p)
